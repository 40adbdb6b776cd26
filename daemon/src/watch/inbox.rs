//! Where news of files waits for the daemon's loop, and how it interrupts a build that it makes pointless.

use std::{
    mem,
    path::PathBuf,
    process,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use crossbeam_channel::Sender;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use spvd_queries::Cancellation;

/// How long a stopped daemon may take to end, as when a disk does not answer.
const GRACE: Duration = Duration::from_secs(5);

/// What was seen to happen at a path. It is only ever a reason to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It was closed, renamed or deleted: look now.
    Complete,
    /// It is being written, and the system will say when it is closed.
    InProgress,
    /// Something happened, and nothing more may be heard: look soon.
    Unspecified,
}

/// What may stop the work in hand.
pub enum Trigger {
    /// A save of one of these files.
    Saves(FxHashSet<PathBuf>),
    /// Any other work at all.
    Anything,
}

/// Wakes the loop, or cancels its build, from other threads.
pub struct Alarm {
    wake: Sender<()>,
    armed: Mutex<Option<(Trigger, Cancellation)>>,
    /// Whether other work has come since it was armed.
    rung: AtomicBool,
    stopping: AtomicBool,
}

impl Alarm {
    pub fn new(wake: Sender<()>) -> Self {
        Self { wake, armed: Mutex::new(None), rung: AtomicBool::new(false), stopping: AtomicBool::new(false) }
    }

    /// Does work that `trigger`, or a stop, cancels.
    pub fn guard(&self, trigger: Trigger, work: impl FnOnce(&Cancellation)) {
        let cancellation = Cancellation::default();
        self.rung.store(false, Ordering::Relaxed);
        *self.armed.lock() = Some((trigger, cancellation.clone()));
        if !self.is_stopping() {
            work(&cancellation);
        }
        *self.armed.lock() = None;
    }

    /// Says that there is other work, such as the files in `saved`.
    pub fn ring<'a>(&self, saved: impl IntoIterator<Item = &'a PathBuf>) {
        self.rung.store(true, Ordering::Relaxed);
        match &*self.armed.lock() {
            Some((Trigger::Saves(files), _)) if !saved.into_iter().any(|file| files.contains(file)) => {}
            Some((_, cancellation)) => cancellation.cancel(),
            None => {}
        }
    }

    pub fn wake(&self) {
        let _ = self.wake.try_send(());
    }

    pub fn has_rung(&self) -> bool {
        self.rung.load(Ordering::Relaxed)
    }

    pub fn stop(&self) {
        self.stopping.store(true, Ordering::SeqCst);
        self.armed.lock().iter().for_each(|(_, cancellation)| cancellation.cancel());
        self.wake();
    }

    /// Has the loop end the process, and ends it from here if the loop cannot.
    pub fn stop_process(&self) -> ! {
        self.stop();
        thread::sleep(GRACE);
        process::exit(1)
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::SeqCst)
    }
}

/// Keeps the latest change of each path, so that a flood of events costs bounded memory.
pub struct Inbox {
    changes: Mutex<FxHashMap<PathBuf, Change>>,
    alarm: Arc<Alarm>,
}

impl Inbox {
    pub fn new(alarm: Arc<Alarm>) -> Self {
        Self { changes: Mutex::default(), alarm }
    }

    pub fn post(&self, paths: Vec<PathBuf>, change: Change) {
        if paths.is_empty() {
            return;
        }
        // Held while ringing, so that a save never cancels the build that it caused.
        let mut changes = self.changes.lock();
        self.alarm.ring(paths.iter().filter(|_| change == Change::Complete));
        for path in paths {
            let latest = changes.entry(path).or_insert(change);
            if change != Change::Unspecified {
                *latest = change;
            }
        }
        drop(changes);
        self.alarm.wake();
    }

    pub fn take(&self) -> FxHashMap<PathBuf, Change> {
        mem::take(&mut self.changes.lock())
    }
}

#[cfg(test)]
mod tests {
    use spvd_queries::{Compiler, Request};

    use super::*;

    #[test]
    fn only_a_finished_save_of_an_input_cancels_its_build() {
        let alarm = Arc::new(Alarm::new(crossbeam_channel::bounded(1).0));
        let (inbox, mut compiler) = (Inbox::new(alarm.clone()), Compiler::new());
        compiler.set_source("a.ll", "");
        for (path, change, cancels) in
            [("b.ll", Change::Complete, false), ("a.ll", Change::InProgress, false), ("a.ll", Change::Complete, true)]
        {
            let reported = AtomicBool::new(false);
            alarm.guard(Trigger::Saves(["a.ll".into()].into_iter().collect()), |cancellation| {
                inbox.post(vec![path.into()], change);
                compiler
                    .build_many(&[Request::new(["a.ll"])], cancellation, |_| reported.store(true, Ordering::SeqCst));
            });
            assert_eq!(reported.into_inner(), !cancels, "{path} {change:?}");
        }
    }
}
