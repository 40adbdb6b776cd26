//! Running someone else's program so that it can neither hang a build nor outlive it.

use std::{
    io,
    process::{Command, ExitStatus},
    thread,
    time::Duration,
};

use crossbeam_channel::{Receiver, bounded, select};

use crate::platform;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub enum Unfinished {
    CannotRun(io::Error),
    Superseded,
    TimedOut(Duration),
}

impl Unfinished {
    pub fn describe(&self, program: &str) -> String {
        match self {
            Self::CannotRun(error) => format!("cannot run `{program}`: {error}"),
            Self::Superseded => format!("`{program}` was superseded"),
            Self::TimedOut(timeout) => format!("`{program}` timed out after {timeout:?}"),
        }
    }
}

/// Kills the program, with its children, when its time is up or the other end of `superseded` is dropped.
pub fn run(command: &mut Command, timeout: Duration, superseded: &Receiver<()>) -> Result<ExitStatus, Unfinished> {
    platform::lead_family(command);
    let mut child = command.spawn().map_err(Unfinished::CannotRun)?;
    let (leader, (announce, ended)) = (child.id(), bounded(1));
    thread::scope(|scope| {
        scope.spawn(move || announce.send(child.wait()));
        let reason = select! {
            recv(ended) -> status => return status.map_err(io::Error::other).flatten().map_err(Unfinished::CannotRun),
            recv(superseded) -> _ => Unfinished::Superseded,
            default(timeout) => Unfinished::TimedOut(timeout),
        };
        platform::kill_family(leader);
        Err(reason)
    })
}
