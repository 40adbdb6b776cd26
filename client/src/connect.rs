//! Finding a daemon, or starting one, and exchanging messages with it.

use std::{
    env,
    io::{self, BufReader, Read, Write},
    path::PathBuf,
    process::{Command, Stdio},
    sync::Arc,
    time::Duration,
};

use crate::{
    Error,
    protocol::{
        self, Greeting, Opening, Reply, Request,
        platform::{self, Socket, Stream},
    },
};

const GREETING_PATIENCE: Duration = Duration::from_secs(5);
const STOP_PATIENCE: Duration = Duration::from_secs(30);

/// Where the daemon is. Start from `Config::default()`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// The default is `SPVD_SOCKET`, or else the user's own socket.
    pub socket: Option<PathBuf>,
    /// The `spvd` to start. The default is the one beside this program, or else the one on `PATH`.
    pub daemon: Option<PathBuf>,
    /// Whether to start a daemon when none is running. The default is to start one.
    pub start: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self { socket: None, daemon: None, start: true }
    }
}

impl Config {
    pub(crate) fn program(&self) -> PathBuf {
        let name = format!("spvd{}", env::consts::EXE_SUFFIX);
        let beside = || env::current_exe().ok().map(|us| us.with_file_name(&name)).filter(|path| path.is_file());
        self.daemon.clone().or_else(beside).unwrap_or_else(|| name.into())
    }

    pub(crate) fn connect(&self) -> Result<Connection, Error> {
        let socket = Socket::locate(self.socket.as_deref())?;
        match Connection::open(&socket)? {
            Some(connection) => Ok(connection),
            None if self.start => self.start_daemon(&socket),
            None => Err(Error::NotRunning),
        }
    }

    fn start_daemon(&self, socket: &Socket) -> Result<Connection, Error> {
        // Of many clients at once, the first starts the daemon and the others then find it.
        let turn = socket.open_beside("start").map_err(|error| Error::Start(error.to_string()))?;
        turn.lock()?;
        if let Some(connection) = Connection::open(socket)? {
            return Ok(connection);
        }
        let program = self.program();
        let started = Command::new(&program)
            .args(["serve", "--detach"])
            .env("SPVD_SOCKET", socket.path())
            .stdin(Stdio::null())
            .output();
        // A caller that ignores SIGCHLD cannot wait for the command, which may have worked all the same.
        Connection::open(socket)?.ok_or_else(|| {
            let started = match started {
                Ok(started) => started,
                Err(error) => return Error::Start(format!("cannot run {}: {error}", program.display())),
            };
            let complaint = String::from_utf8_lossy(&started.stderr);
            Error::Start(match complaint.trim().trim_start_matches("error: ") {
                "" => format!("{} ended with {}", program.display(), started.status),
                complaint => complaint.to_owned(),
            })
        })
    }

    /// Returns once the daemon, of whatever version, is gone.
    pub(crate) fn stop_daemon(&self) -> Result<(), Error> {
        let Some(stream) = Socket::locate(self.socket.as_deref())?.connect()? else { return Ok(()) };
        platform::set_patience(&stream, Some(STOP_PATIENCE));
        // The daemon never closes this connection: the system does, when the process ends.
        match Opening::Stop.write(&stream).and_then(|()| io::copy(&mut (&stream).take(1 << 16), &mut io::sink())) {
            Err(error) if !is_hang_up(&error) => Err(name_timeout(error).into()),
            _ => Ok(()),
        }
    }
}

/// A connection that has been greeted, and is good for one request.
pub(crate) struct Connection {
    reader: BufReader<Shared>,
    pub(crate) daemon: Greeting,
}

/// The stream of a connection, for use from another thread.
#[derive(Clone)]
pub(crate) struct Shared(Arc<Stream>);

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

impl Shared {
    /// Has the daemon end a subscription, which wakes the thread that reads it.
    pub(crate) fn unsubscribe(&self) {
        let _ = (&*self.0).write_all(&[0]);
    }
}

impl Connection {
    /// `None` if there is no daemon, or only one that is ending.
    fn open(socket: &Socket) -> Result<Option<Self>, Error> {
        let Some(stream) = socket.connect()?.map(Arc::new) else { return Ok(None) };
        let mut reader = BufReader::new(Shared(stream.clone()));
        platform::set_patience(&stream, Some(GREETING_PATIENCE));
        let answer = Opening::Greeting(Greeting::ours()).write(&*stream).and_then(|()| Opening::read(&mut reader));
        platform::set_patience(&stream, None);
        match answer {
            Ok(Opening::Greeting(daemon)) if daemon.is_understood() => Ok(Some(Self { reader, daemon })),
            Ok(Opening::Greeting(daemon)) => Err(Error::Version(daemon.to_string())),
            Ok(Opening::Stop) => Ok(None),
            Err(error) if is_hang_up(&error) => Ok(None),
            Err(error) => Err(name_timeout(error).into()),
        }
    }

    pub(crate) fn shared(&self) -> Shared {
        self.reader.get_ref().clone()
    }

    pub(crate) fn receive(&mut self) -> io::Result<Reply> {
        protocol::receive(&mut self.reader)
    }

    /// Sends the request, and passes on every reply but the last.
    pub(crate) fn call(&mut self, request: &Request, mut hear: impl FnMut(Reply)) -> Result<(), Error> {
        if self.daemon.is_first_release() && request.needs_supplement() {
            return Err(Error::Version(self.daemon.to_string()));
        }
        protocol::send(&*self.reader.get_ref().0, request)?;
        loop {
            match self.receive()? {
                Reply::Done => return Ok(()),
                Reply::Usage(reason) => return Err(Error::Usage(reason)),
                Reply::Refused(diagnostics) => return Err(Error::Refused(diagnostics)),
                reply => hear(reply),
            }
        }
    }
}

fn is_hang_up(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionReset | UnexpectedEof)
}

fn name_timeout(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::WouldBlock => io::Error::new(io::ErrorKind::TimedOut, "it does not answer"),
        _ => error,
    }
}
