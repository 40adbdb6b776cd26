//! Paths to look at again, because a save of them may still be under way.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use rustc_hash::FxHashMap;

/// How long a file must lie still when nothing says that it was closed.
const QUIET: Duration = Duration::from_millis(50);
/// How long a file may be missing between an editor's backing it up and writing it anew.
pub const ABSENCE: Duration = Duration::from_millis(200);
/// How long to expect a promised close where there is no asking whether a file is open. Some writes have none.
const CLOSE: Duration = Duration::from_secs(10);
/// Linux announces a close a moment before it lets go of the file, so the first retry is quick.
const FIRST_RETRY: Duration = Duration::from_micros(50);
const LONGEST_RETRY: Duration = Duration::from_secs(1);

/// What is known of a path as it is looked at.
#[derive(Clone, Copy, Default)]
pub struct Suspicion {
    close_expected_until: Option<Instant>,
    retry: Option<Duration>,
    /// It has been missing for long enough to be believed gone.
    pub may_be_gone: bool,
}

impl Suspicion {
    pub fn presumes_open(&self) -> bool {
        self.close_expected_until.is_some_and(|until| Instant::now() < until)
    }
}

#[derive(Default)]
pub struct Unsettled(FxHashMap<PathBuf, (Instant, Suspicion)>);

impl Unsettled {
    pub fn writing(&mut self, path: PathBuf) {
        let close_expected_until = Some(Instant::now() + CLOSE);
        self.0.insert(path, (Instant::now() + QUIET, Suspicion { close_expected_until, ..Suspicion::default() }));
    }

    pub fn stirred(&mut self, path: PathBuf) {
        let suspicion = self.0.get(&path).map(|(_, suspicion)| *suspicion).unwrap_or_default();
        self.0.insert(path, (Instant::now() + QUIET, suspicion));
    }

    pub fn finished(&mut self, path: &Path) {
        self.0.remove(path);
    }

    pub fn found_open(&mut self, path: &Path, suspicion: Suspicion) {
        let retry = suspicion.retry.map_or(FIRST_RETRY, |last| LONGEST_RETRY.min(last * 2));
        let suspicion = Suspicion { retry: Some(retry), may_be_gone: false, ..suspicion };
        self.0.insert(path.to_owned(), (Instant::now() + retry, suspicion));
    }

    pub fn found_missing(&mut self, path: &Path) {
        let suspicion = Suspicion { may_be_gone: true, ..Suspicion::default() };
        self.0.entry(path.to_owned()).or_insert((Instant::now() + ABSENCE, suspicion));
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.0.values().map(|(due, _)| *due).min()
    }

    pub fn take_due(&mut self) -> Vec<(PathBuf, Suspicion)> {
        let now = Instant::now();
        self.0.extract_if(|_, (due, _)| *due <= now).map(|(path, (_, suspicion))| (path, suspicion)).collect()
    }
}
