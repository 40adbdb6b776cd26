//! Deciding when a build has gone on long enough to show its progress.

use std::time::{Duration, Instant};

use super::Report;

const PATIENCE: Duration = Duration::from_millis(300);
const INTERVAL: Duration = Duration::from_millis(50);

pub struct Meter {
    modules: usize,
    finished: usize,
    next: Instant,
}

impl Meter {
    pub fn new(modules: usize) -> Self {
        Self { modules, finished: 0, next: Instant::now() + PATIENCE }
    }

    /// Allows for modules that have come or gone meanwhile.
    pub fn set_remaining(&mut self, modules: usize) {
        self.modules = self.finished + modules;
    }

    pub fn is_finished(&self) -> bool {
        self.finished >= self.modules
    }

    /// How much is done and of how much, if it is time to say. It counts modules, or the functions of a lone one.
    pub fn advance(&mut self, report: &Report) -> Option<(u64, u64)> {
        self.finished += usize::from(matches!(report, Report::Finished(_) | Report::Skipped));
        let (done, total) = match *report {
            Report::Lowered { done, total } if self.modules == 1 => (done, total),
            _ => (self.finished, self.modules),
        };
        let now = Instant::now();
        (now >= self.next && self.finished < self.modules).then(|| {
            self.next = now + INTERVAL;
            (done as u64, total as u64)
        })
    }
}
