//! One Clang that compiles several shaders in turn, each when it is given.
//!
//! Its inputs are pipes, so it does no work while it waits, and it ends soon after spvd does, however that ends. It
//! has finished one input when it starts to read the next, which is kept full of blanks so that this shows.

use std::{
    collections::VecDeque,
    io::{self, PipeWriter, Write},
    process::{Child, Command},
};

use command_fds::{CommandFdExt, FdMapping};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::ClangError;

/// How many shaders one process takes. This bounds its memory, and the pipes that it holds open.
const BATCH: i32 = 24;
const FIRST_INPUT: i32 = 3;
/// How often a wait looks whether it is still wanted.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 5_000_000 };

pub(super) struct Process {
    child: Child,
    /// Each with its name. The last only shows that the one before is done.
    inputs: VecDeque<(String, PipeWriter)>,
}

impl Process {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (mut inputs, mut mappings) = (VecDeque::new(), Vec::new());
        for child_fd in FIRST_INPUT..=FIRST_INPUT + BATCH {
            let (reader, writer) = io::pipe()?;
            rustix::io::ioctl_fionbio(&writer, true)?;
            mappings.push(FdMapping { parent_fd: reader.into(), child_fd });
            inputs.push_back((format!("/dev/fd/{child_fd}"), writer));
        }
        command.args(inputs.iter().map(|input| &input.0)).fd_mappings(mappings).map_err(io::Error::other)?;
        Ok(Self { child: command.spawn()?, inputs })
    }

    pub fn can_take_more(&self) -> bool {
        self.inputs.len() > 1
    }

    /// Gives the name that Clang knows the text by, and whether Clang lived to finish it.
    pub fn compile(
        &mut self,
        text: &str,
        may_go_on: &dyn Fn() -> Result<(), ClangError>,
    ) -> Result<(String, bool), ClangError> {
        let (name, mut input) = self.inputs.pop_front().expect("it can take more");
        // The next must be full before this one ends.
        let next = &mut self.inputs[0].1;
        while next.write(&[b' '; 1 << 14]).is_ok() {}
        let (mut rest, mut is_alive) = (text.as_bytes(), true);
        while is_alive && !rest.is_empty() {
            match input.write(rest) {
                Ok(written) => rest = &rest[written..],
                Err(_) => is_alive = has_room(&input, may_go_on)?,
            }
        }
        drop(input);
        Ok((name, is_alive && has_room(next, may_go_on)?))
    }
}

/// Waits until Clang reads from a full pipe, and gives false if it has ended instead.
fn has_room(pipe: &PipeWriter, may_go_on: &dyn Fn() -> Result<(), ClangError>) -> Result<bool, ClangError> {
    loop {
        may_go_on()?;
        let mut watched = [PollFd::new(pipe, PollFlags::OUT)];
        match poll(&mut watched, Some(&TICK)) {
            Ok(0) | Err(rustix::io::Errno::INTR) => {}
            Ok(_) => return Ok(watched[0].revents() == PollFlags::OUT),
            Err(error) => return Err(io::Error::from(error).into()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
