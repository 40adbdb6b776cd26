//! Noticing that outputs were deleted, as by `make clean`.
//!
//! One watcher serves every project. It hears only of deletions, so writing an output wakes no thread.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::{debounce::ABSENCE, inbox::Alarm};

pub struct Deletions {
    alarm: Arc<Alarm>,
    /// Made when it is first needed.
    watcher: Option<RecommendedWatcher>,
    directories: FxHashSet<PathBuf>,
    /// When to look at the outputs. Each deletion puts it off, so that `rm -r` finds nothing new in its way.
    due: Arc<Mutex<Option<Instant>>>,
}

impl Deletions {
    pub fn new(alarm: Arc<Alarm>) -> Self {
        Self { alarm, watcher: None, directories: FxHashSet::default(), due: Arc::default() }
    }

    /// Follows a file that has been written.
    pub fn follow(&mut self, file: &Path) {
        // It may have gone before its directory was watched.
        if self.watch_directory_of(file) {
            *self.due.lock() = Some(Instant::now() + ABSENCE);
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        *self.due.lock()
    }

    /// Whether it is time to look at the outputs. If so, `files` are all that is followed from now on.
    pub fn take_due<'a>(&mut self, files: impl Iterator<Item = &'a Path>) -> bool {
        if self.due.lock().take_if(|due| *due <= Instant::now()).is_none() {
            return false;
        }
        for directory in self.directories.drain() {
            let _ = self.watcher.as_mut().map(|watcher| watcher.unwatch(&directory));
        }
        files.for_each(|file| _ = self.watch_directory_of(file));
        true
    }

    /// Returns whether the watch is new. Without one, an output is still made again at the next save or request.
    fn watch_directory_of(&mut self, file: &Path) -> bool {
        let Some(directory) = file.parent().filter(|directory| !self.directories.contains(*directory)) else {
            return false;
        };
        if self.watcher.is_none() {
            let (due, alarm) = (self.due.clone(), self.alarm.clone());
            let handler = move |_: notify::Result<Event>| {
                *due.lock() = Some(Instant::now() + ABSENCE);
                alarm.wake();
            };
            let config = Config::default().with_event_kinds(EventKindMask::REMOVE);
            self.watcher = RecommendedWatcher::new(handler, config).ok();
        }
        self.watcher.as_mut().is_some_and(|watcher| watcher.watch(directory, RecursiveMode::NonRecursive).is_ok())
            && self.directories.insert(directory.to_owned())
    }
}
