//! Timing a command, and showing that beside a peer's time.

use std::{
    process::Command,
    time::{Duration, Instant},
};

/// How long a command takes, if it succeeds.
pub fn timed(command: &mut Command) -> Option<Duration> {
    let start = Instant::now();
    command.output().expect("the command starts").status.success().then(|| start.elapsed())
}

/// A time in milliseconds, and how many times shorter than the peer's it is.
pub fn beside(ours: Duration, peer: Duration) -> String {
    format!("{:9.1} {:6.1}x", ours.as_secs_f64() * 1e3, peer.div_duration_f64(ours))
}
