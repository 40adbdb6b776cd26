//! One Clang that is started ahead, and compiles one shader from its standard input.

use std::{
    io::{self, Write},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use super::ClangError;

pub(super) struct Process(Child);

impl Process {
    pub fn start(mut command: Command) -> io::Result<Self> {
        command.arg("-").stdin(Stdio::piped()).spawn().map(Self)
    }

    pub fn can_take_more(&self) -> bool {
        self.0.stdin.is_some()
    }

    /// Gives the name that Clang knows the text by, and whether Clang lived to finish it.
    pub fn compile(
        &mut self,
        text: &str,
        may_go_on: &dyn Fn() -> Result<(), ClangError>,
    ) -> Result<(String, bool), ClangError> {
        let is_written = self.0.stdin.take().is_some_and(|mut input| input.write_all(text.as_bytes()).is_ok());
        loop {
            may_go_on()?;
            match self.0.try_wait()? {
                Some(status) => return Ok(("<stdin>".into(), is_written && matches!(status.code(), Some(0 | 1)))),
                None => thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
