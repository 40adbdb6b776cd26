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
pub struct Debounce {
    close_expected_until: Option<Instant>,
    retry: Option<Duration>,
    /// It has been missing for long enough to be believed gone.
    pub may_be_gone: bool,
}

impl Debounce {
    pub fn presumes_open(&self) -> bool {
        self.close_expected_until.is_some_and(|until| Instant::now() < until)
    }
}

#[derive(Default)]
pub struct Debouncer(FxHashMap<PathBuf, (Instant, Debounce)>);

impl Debouncer {
    pub fn writing(&mut self, path: PathBuf) {
        let close_expected_until = Some(Instant::now() + CLOSE);
        self.0.insert(path, (Instant::now() + QUIET, Debounce { close_expected_until, ..Debounce::default() }));
    }

    pub fn recheck_soon(&mut self, path: PathBuf) {
        let debounce = self.0.get(&path).map(|(_, debounce)| *debounce).unwrap_or_default();
        self.0.insert(path, (Instant::now() + QUIET, debounce));
    }

    pub fn finished(&mut self, path: &Path) {
        self.0.remove(path);
    }

    pub fn found_open(&mut self, path: &Path, debounce: Debounce) {
        let retry = debounce.retry.map_or(FIRST_RETRY, |last| LONGEST_RETRY.min(last * 2));
        let debounce = Debounce { retry: Some(retry), may_be_gone: false, ..debounce };
        self.0.insert(path.to_owned(), (Instant::now() + retry, debounce));
    }

    pub fn found_missing(&mut self, path: &Path) {
        let debounce = Debounce { may_be_gone: true, ..Debounce::default() };
        self.0.entry(path.to_owned()).or_insert((Instant::now() + ABSENCE, debounce));
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.0.values().map(|(due, _)| *due).min()
    }

    pub fn take_due(&mut self) -> Vec<(PathBuf, Debounce)> {
        let now = Instant::now();
        self.0.extract_if(|_, (due, _)| *due <= now).map(|(path, (_, debounce))| (path, debounce)).collect()
    }
}
