//! The processes of Clang that wait for work. Starting one takes longer than most shaders do.

use std::{
    ffi::OsString,
    fmt::Write,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, TryRecvError};
use parking_lot::Mutex;

use super::{ClangError, Flags, Output, arguments, find, messages, process::Process};

/// More may be at work at once, but no more are kept.
const MAX_IDLE: usize = 16;

/// As with DXC, a module is for the oldest Vulkan unless the user names one. Clang knows none before 1.2.
const TRIPLE: &str = "target triple = \"spirv-unknown-vulkan1.1\"\n";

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
        // A host may say true with any bits.
        command.args((self.version >= find::STANDARD).then_some("-load-bool-from-mem=nonzero"));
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
        match result {
            Err(ClangError::Crashed(_, log)) if let Some(log) = messages::with_crash(&log) => Ok(self.refusal(log)),
            Ok(Output { ir: None, log }) => Ok(self.refusal(log)),
            other => other,
        }
    }

    fn refusal(&self, mut log: String) -> Output {
        if self.version < find::STANDARD {
            _ = writeln!(
                log,
                "{}this is Clang {}, which may be too old for it; {}",
                messages::HELP,
                self.version,
                find::ADVICE
            );
        }
        Output { ir: None, log }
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
            return Err(ClangError::Crashed(self.version, log));
        }
        // After an error, Clang writes nothing more.
        let ir = (!ir.is_empty()).then(|| with_own_head(&ir));
        if ir.is_some() && worker.process.can_take_more() {
            self.keep(worker);
        }
        Ok(Output { ir, log })
    }
}

/// Leaves out the lines that name the input, and so tell how many came before it, and puts in [`TRIPLE`].
fn with_own_head(ir: &[u8]) -> Vec<u8> {
    let is_of_head =
        |line: &&[u8]| ["; ModuleID", "source_filename", "target "].iter().any(|it| line.starts_with(it.as_bytes()));
    let head: Vec<_> = ir.split_inclusive(|&byte| byte == b'\n').take_while(is_of_head).collect();
    let layout = head.iter().copied().find(|line| line.starts_with(b"target datalayout")).unwrap_or_default();
    [layout, TRIPLE.as_bytes(), &ir[head.iter().map(|line| line.len()).sum()..]].concat()
}
