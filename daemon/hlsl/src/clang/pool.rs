//! The processes of Clang that wait for work. Starting one takes longer than most shaders do.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, TryRecvError};
use parking_lot::Mutex;

use super::{ClangError, Flags, Output, arguments, messages, process::Process};

/// More may be at work at once, but no more are kept.
const MAX_IDLE: usize = 16;

pub(super) struct Pool {
    program: PathBuf,
    environment: Vec<(OsString, OsString)>,
    version: u32,
    /// The most recently used last.
    idle: Mutex<Vec<Worker>>,
}

struct Worker {
    flags: Flags,
    process: Process,
    /// Files, unlike pipes, never make it wait.
    ir: Tail,
    log: Tail,
}

/// A file that is read as it grows.
struct Tail {
    file: File,
    read: u64,
}

impl Tail {
    fn new() -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, read: 0 })
    }

    /// The writer shares the file's position, which this leaves at the end.
    fn rest(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(self.read))?;
        self.read += self.file.read_to_end(&mut bytes)? as u64;
        Ok(bytes)
    }
}

impl Pool {
    pub fn new(program: PathBuf, environment: Vec<(OsString, OsString)>, version: u32) -> Self {
        Self { program, environment, version, idle: Mutex::default() }
    }

    fn start(&self, flags: Flags) -> io::Result<Worker> {
        let (ir, log, mut command) = (Tail::new()?, Tail::new()?, Command::new(&self.program));
        command.args(arguments(flags)).args(["-o", "-"]).env_clear().envs(self.environment.iter().cloned());
        command.stdin(Stdio::null()).stdout(ir.file.try_clone()?).stderr(log.file.try_clone()?);
        Ok(Worker { flags, process: Process::start(command)?, ir, log })
    }

    /// Has a process ready for the next shader, unless one is.
    pub fn prestart(&self, flags: Flags) {
        if self.idle.lock().iter().all(|worker| worker.flags != flags)
            && let Ok(worker) = self.start(flags)
        {
            self.keep(worker);
        }
    }

    fn keep(&self, worker: Worker) {
        let mut idle = self.idle.lock();
        idle.push(worker);
        if idle.len() > MAX_IDLE {
            idle.remove(0);
        }
    }

    pub fn compile(
        &self,
        flags: Flags,
        text: &str,
        limit: Duration,
        cancelled: &Receiver<()>,
    ) -> Result<Output, ClangError> {
        let started = Instant::now();
        let may_go_on = || match cancelled.try_recv() {
            Err(TryRecvError::Disconnected) => Err(ClangError::Cancelled),
            _ if started.elapsed() > limit => Err(ClangError::TimedOut(limit)),
            _ => Ok(()),
        };
        let waiting = {
            let mut idle = self.idle.lock();
            idle.iter().rposition(|worker| worker.flags == flags).map(|position| idle.remove(position))
        };
        let result = match waiting.map(|worker| self.run(worker, text, &may_go_on)) {
            // Whatever ended a process that had waited, or had worked before, may not be this shader's doing.
            None | Some(Err(ClangError::Crashed(..))) => self.run(self.start(flags)?, text, &may_go_on),
            Some(result) => result,
        };
        self.prestart(flags);
        result
    }

    fn run(
        &self,
        mut worker: Worker,
        text: &str,
        may_go_on: &dyn Fn() -> Result<(), ClangError>,
    ) -> Result<Output, ClangError> {
        let (name, has_survived) = worker.process.compile(text, may_go_on)?;
        let (ir, log) =
            (worker.ir.rest()?, String::from_utf8_lossy(&worker.log.rest()?).replace(&name, messages::INPUT));
        if !has_survived {
            let cause = log.lines().find(|line| !line.starts_with("PLEASE") && !line.starts_with(messages::INPUT));
            return Err(ClangError::Crashed(
                self.version,
                cause.filter(|line| *line != "Stack dump:").unwrap_or("it gave no reason").into(),
            ));
        }
        // After an error, Clang writes nothing more.
        let ir = (!ir.is_empty()).then(|| without_name(ir));
        if ir.is_some() && worker.process.can_take_more() {
            self.keep(worker);
        }
        Ok(Output { ir, log })
    }
}

/// Leaves out the first lines, which name the input and so tell how many came before it.
fn without_name(mut ir: Vec<u8>) -> Vec<u8> {
    let lines = ir.split_inclusive(|&byte| byte == b'\n');
    let named = lines.take_while(|line| line.starts_with(b"; ModuleID") || line.starts_with(b"source_filename"));
    ir.drain(..named.map(<[u8]>::len).sum::<usize>());
    ir
}
