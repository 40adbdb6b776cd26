//! Where news of files waits for the daemon's loop, and how it interrupts a build that it makes pointless.

use std::{
    mem,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use crossbeam_channel::Sender;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use spvd_queries::Cancellation;

/// What was seen to happen at a path. It is only ever a reason to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sighting {
    /// It was closed, renamed or deleted: look now.
    Finished,
    /// It is being written, and the system will say when it is closed.
    Writing,
    /// Something happened, and nothing more may be heard: look soon.
    Stirred,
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

    pub fn has_rung(&self) -> bool {
        self.rung.load(Ordering::Relaxed)
    }

    pub fn stop(&self) {
        self.stopping.store(true, Ordering::SeqCst);
        self.armed.lock().iter().for_each(|(_, cancellation)| cancellation.cancel());
        let _ = self.wake.try_send(());
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::SeqCst)
    }
}

/// Keeps the latest sighting of each path, so that a flood of events costs bounded memory.
pub struct Inbox {
    sightings: Mutex<FxHashMap<PathBuf, Sighting>>,
    alarm: Arc<Alarm>,
}

impl Inbox {
    pub fn new(alarm: Arc<Alarm>) -> Self {
        Self { sightings: Mutex::default(), alarm }
    }

    pub fn post(&self, paths: Vec<PathBuf>, sighting: Sighting) {
        if paths.is_empty() {
            return;
        }
        // Held while ringing, so that a save never cancels the build that it caused.
        let mut sightings = self.sightings.lock();
        self.alarm.ring(paths.iter().filter(|_| sighting == Sighting::Finished));
        for path in paths {
            let latest = sightings.entry(path).or_insert(sighting);
            if sighting != Sighting::Stirred {
                *latest = sighting;
            }
        }
        drop(sightings);
        let _ = self.alarm.wake.try_send(());
    }

    pub fn take(&self) -> FxHashMap<PathBuf, Sighting> {
        mem::take(&mut self.sightings.lock())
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
        for (path, sighting, cancels) in [
            ("b.ll", Sighting::Finished, false),
            ("a.ll", Sighting::Writing, false),
            ("a.ll", Sighting::Finished, true),
        ] {
            let reported = AtomicBool::new(false);
            alarm.guard(Trigger::Saves(["a.ll".into()].into_iter().collect()), |cancellation| {
                inbox.post(vec![path.into()], sighting);
                compiler
                    .build_many(&[Request::new(["a.ll"])], cancellation, |_| reported.store(true, Ordering::SeqCst));
            });
            assert_eq!(reported.into_inner(), !cancels, "{path} {sighting:?}");
        }
    }
}
