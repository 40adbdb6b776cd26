//! Clang's processes.

use std::{
    ffi::OsString,
    fs::File,
    io::{Read, Seek, Write},
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::{ClangError, Flags, Output, arguments, messages};

pub(super) struct Pool {
    program: PathBuf,
    environment: Vec<(OsString, OsString)>,
    version: u32,
}

impl Pool {
    pub fn new(program: PathBuf, environment: Vec<(OsString, OsString)>, version: u32) -> Self {
        Self { program, environment, version }
    }

    pub fn compile(
        &self,
        flags: Flags,
        text: &str,
        limit: Duration,
        cancelled: &Receiver<()>,
    ) -> Result<Output, ClangError> {
        let (mut input, mut ir, mut log) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(text.as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(&self.program);
        command.args(arguments(flags)).args(["-o", "-", "-"]).env_clear().envs(self.environment.iter().cloned());
        let mut child = command.stdin(Stdio::from(input)).stdout(ir.try_clone()?).stderr(log.try_clone()?).spawn()?;
        let started = Instant::now();
        let status = loop {
            let error = match (child.try_wait()?, cancelled.recv_timeout(Duration::from_millis(1))) {
                (Some(status), _) => break status,
                (None, Err(RecvTimeoutError::Disconnected)) => ClangError::Cancelled,
                (None, _) if started.elapsed() > limit => ClangError::TimedOut(limit),
                (None, _) => continue,
            };
            child.kill()?;
            child.wait()?;
            return Err(error);
        };
        let read = |file: &mut File| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
        };
        let log = String::from_utf8_lossy(&read(&mut log)?).replace("<stdin>", messages::INPUT);
        match status.code() {
            Some(0) => Ok(Output { ir: Some(read(&mut ir)?), log }),
            Some(1) => Ok(Output { ir: None, log }),
            _ => Err(ClangError::Crashed(self.version, log.lines().next().unwrap_or_default().to_owned())),
        }
    }
}
