//! `--poll`: looking at every file in turn, for mounts that give no events.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, Inbox, Interest, Observer};
use crate::platform::Stamp;

const INTERVAL: Duration = Duration::from_millis(100);
/// A change is reported once it has stood for one round, so that its writer has had time to finish. It is reported
/// again after the coarsest clock of any file system has ticked, in case a second save left the same stamp.
const REPORT_AFTER_ROUNDS: [u32; 2] = [1, 25];

type Interests = Mutex<FxHashSet<(PathBuf, Interest)>>;

/// Its thread ends when it is dropped.
pub struct Poller(Arc<Interests>);

impl Poller {
    pub fn new(inbox: Arc<Inbox>) -> io::Result<Self> {
        let interests = Arc::default();
        let weak = Arc::downgrade(&interests);
        thread::Builder::new().name("poll".to_owned()).spawn(move || poll(&weak, &inbox))?;
        Ok(Self(interests))
    }
}

impl Observer for Poller {
    fn follow(&mut self, path: &Path, interest: Interest) -> io::Result<()> {
        self.0.lock().insert((path.to_owned(), interest));
        Ok(())
    }

    fn forget(&mut self, path: &Path, interest: Interest) {
        self.0.lock().remove(&(path.to_owned(), interest));
    }
}

#[derive(PartialEq, Eq)]
enum Snapshot {
    Missing,
    Directory { identity: (u64, u64) },
    File(Stamp),
}

fn poll(interests: &Weak<Interests>, inbox: &Inbox) {
    let mut seen: FxHashMap<PathBuf, (Snapshot, u32)> = FxHashMap::default();
    while let Some(interests) = interests.upgrade().map(|interests| interests.lock().clone()) {
        let mut now = FxHashMap::default();
        for (path, interest) in interests {
            let entries = (interest == Interest::Contents).then(|| fs::read_dir(&path).into_iter().flatten().flatten());
            for path in entries.into_iter().flatten().map(|entry| entry.path()).chain([path]) {
                now.entry(path).or_insert_with_key(|path| {
                    let snapshot = snapshot(path);
                    let unchanged = seen.get(path).filter(|(before, _)| *before == snapshot);
                    (snapshot, unchanged.map_or(0, |(_, rounds)| rounds.saturating_add(1)))
                });
            }
        }
        let due = now.iter().filter(|(_, (_, rounds))| REPORT_AFTER_ROUNDS.contains(rounds));
        inbox.post(due.map(|(path, _)| path.clone()).collect(), Change::Complete);
        seen = now;
        thread::sleep(INTERVAL);
    }
}

fn snapshot(path: &Path) -> Snapshot {
    match path.metadata() {
        Ok(found) if found.is_dir() => Snapshot::Directory { identity: Stamp::from(&found).identity },
        Ok(found) => Snapshot::File(Stamp::from(&found)),
        Err(_) => Snapshot::Missing,
    }
}
