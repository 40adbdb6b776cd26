//! Becoming the one daemon of a socket, and ending cleanly.

use std::{
    env,
    fs::{self, File, TryLockError},
    io::{self, BufRead, BufReader, Write},
    num::NonZeroUsize,
    panic,
    process::{self, Command, Stdio},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{bounded, unbounded};
use parking_lot::Mutex;
use spvd_client::{
    Error, Project, Status,
    protocol::platform::{Listener, Socket, create_private_directory},
};
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use super::{event_loop::Daemon, housekeeping::Housekeeping, server::Server};
use crate::{build::Builder, environment::Size, files, once, plan, platform, watch::Alarm};

/// How long another daemon that holds the lock may take to begin listening, or to finish ending.
const HANDOVER: Duration = Duration::from_secs(5);
/// For work that no watch needs, unless `SPVD_MEMORY` says otherwise.
const DEFAULT_MEMORY: Size = Size(256 << 20);

#[derive(clap::Args)]
pub struct ServeArguments {
    /// Exit after this long with no watch, subscriber or build; 0 never exits
    #[arg(long, value_name = "SECONDS", env = "SPVD_IDLE_TIMEOUT", default_value = "600", value_parser = seconds)]
    idle_timeout: Duration,
    /// Run at most N threads or front ends at once, unless a client says otherwise [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run in the background, and return once the daemon is listening
    #[arg(long)]
    detach: bool,
    /// This is the process that --detach started
    #[arg(long, hide = true)]
    detached: bool,
}

fn seconds(text: &str) -> Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

/// `spvd serve`.
pub fn serve(arguments: ServeArguments) -> Result<(), Error> {
    let memory = memory_limit()?;
    let start = || {
        if arguments.detach && !arguments.detached {
            return detach().map(|()| None);
        }
        let endpoint = Endpoint::take()?;
        if arguments.detached {
            platform::leave_session();
            writeln!(io::stderr())?;
            platform::close_stderr()?;
        }
        Ok(Some(endpoint))
    };
    let Some(endpoint) = start().map_err(|error| Error::Start(error.to_string()))? else { return Ok(()) };
    let idle_timeout = Some(arguments.idle_timeout).filter(|timeout| !timeout.is_zero());
    run(Some(endpoint), arguments.jobs, memory, |daemon| {
        daemon.idle_timeout = idle_timeout;
        Ok(())
    })
}

/// `spvd watch`.
pub fn watch(project: Project, json: bool) -> Result<(), Error> {
    let (caller, memory) = (once::caller()?, memory_limit()?);
    let endpoint =
        Endpoint::take().inspect_err(|error| eprintln!("warning: watching, but serving no clients: {error}")).ok();
    run(endpoint, project.jobs, memory, |daemon| daemon.watch_in_foreground(project, caller, json))
}

fn memory_limit() -> Result<Size, Error> {
    let named = env::var("SPVD_MEMORY").ok().filter(|text| !text.is_empty());
    named
        .map_or(Ok(DEFAULT_MEMORY), |text| text.parse())
        .map_err(|reason| plan::usage(format!("SPVD_MEMORY: {reason}")))
}

/// Starts this command again as a process that holds nothing of its starter's. Its first line is empty if it is up.
fn detach() -> io::Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command.args(env::args_os().skip(1)).arg("--detached");
    platform::detach(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()));
    let (mut child, mut line) = (command.spawn()?, String::new());
    child.stderr.take().map(|stderr| BufReader::new(stderr).read_line(&mut line)).transpose()?;
    if line == "\n" {
        return Ok(());
    }
    let status = child.wait()?;
    let reason = line.trim_end().split_once("daemon: ").map(|(_, reason)| reason.to_owned());
    Err(io::Error::other(reason.unwrap_or_else(|| format!("it ended with {status}"))))
}

/// The right to a socket, which the system takes back however the process ends.
struct Endpoint {
    socket: Socket,
    lock: File,
    listener: Listener,
    log: Arc<File>,
}

impl Endpoint {
    fn take() -> io::Result<Self> {
        let socket = Socket::locate(None)?;
        let at_socket = |error| io::Error::other(format!("{}: {error}", socket.path().display()));
        let (lock, deadline) = (socket.open_beside("lock")?, Instant::now() + HANDOVER);
        loop {
            let locked = lock.try_lock();
            if socket.connect().map_err(at_socket)?.is_some() {
                return Err(at_socket(io::Error::other("another daemon is listening there")));
            }
            match locked {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => thread::sleep(Duration::from_millis(5)),
                Err(error) => return Err(at_socket(io::Error::other(format!("cannot take its lock: {error}")))),
            }
        }
        let (log, listener) = (Arc::new(socket.open_beside("log")?), socket.listen().map_err(at_socket)?);
        let _ = fs::remove_dir_all(socket.beside("scratch"));
        create_private_directory(&socket.beside("scratch"))?;
        Ok(Self { socket, lock, listener, log })
    }
}

fn run(
    endpoint: Option<Endpoint>,
    threads: Option<NonZeroUsize>,
    memory: Size,
    prepare: impl FnOnce(&mut Daemon) -> Result<(), Error>,
) -> Result<(), Error> {
    files::never_wait();
    let ((wake, woken), (sender, messages)) = (bounded(1), unbounded());
    let alarm = Arc::new(Alarm::new(wake));
    let signalled = alarm.clone();
    platform::on_termination(move || signalled.stop_process())?;
    let mut builder =
        Builder::new(endpoint.as_ref().map_or_else(env::temp_dir, |endpoint| endpoint.socket.beside("scratch")));
    builder.sources.texts.compiler.set_explaining(true);
    let status = Arc::new(Mutex::new(endpoint.as_ref().map(|it| status(&it.socket)).unwrap_or_default()));
    let housekeeping = Housekeeping::new(memory, endpoint.as_ref().map(|it| it.log.clone()));
    let threads = threads.or(thread::available_parallelism().ok());
    let mut daemon = Daemon::new(builder, alarm.clone(), messages, status.clone(), threads, housekeeping);
    let mut held = None;
    if let Some(Endpoint { socket, lock, listener, log }) = endpoint {
        start_logging(log);
        platform::allow_many_files();
        Server { messages: sender.clone(), alarm, status }.start(listener)?;
        held = Some((socket, lock));
    }
    // A working directory could not be unmounted, and its deletion would go unreported.
    let _ = env::set_current_dir("/");
    let outcome = prepare(&mut daemon).map(|()| daemon.run(&woken));
    let printer = daemon.shut_down();
    if let Some((socket, _lock)) = held {
        let _ = (socket.remove(), fs::remove_dir_all(socket.beside("scratch")));
        tracing::info!("stopped");
    }
    printer.inspect(|printer| printer.finish());
    outcome
}

fn status(socket: &Socket) -> Status {
    let mut status = Status::default();
    (status.pid, status.version) = (process::id(), env!("CARGO_PKG_VERSION").to_owned());
    (status.socket, status.log) = (socket.path().to_owned(), socket.beside("log"));
    status
}

fn start_logging(log: Arc<File>) {
    let level = env::var("SPVD_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::INFO);
    // salsa would log every query.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    tracing_subscriber::registry().with(fmt::layer().with_writer(log).with_target(false)).with(ours).init();
    let show = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        tracing::error!("{panic}");
        show(panic);
    }));
    tracing::info!(pid = process::id(), version = env!("CARGO_PKG_VERSION"), "started");
}
