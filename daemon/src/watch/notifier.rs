//! The system's file events, translated to the paths that a project knows its files by.
//!
//! Directories are watched one by one, by their real paths. A followed path leaves a trail: each symbolic link on its
//! way, and its end. An event at any of those, or one that moves a directory above them, is news of it. A file with
//! several hard links is watched itself too, since a write through one link is reported only to that link's directory.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher, WatcherKind,
    event::{AccessKind, AccessMode, CreateKind, ModifyKind, RenameMode},
};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Change, Inbox, Interest, Observer, under};
use crate::platform::{self, MAX_LINKS, Stamp};

pub struct Notifier {
    watcher: RecommendedWatcher,
    routes: Arc<Mutex<Routes>>,
    trails: FxHashMap<(PathBuf, Interest), Trail>,
    /// How many trails, and watched directories just below, need each directory watched.
    demand: FxHashMap<PathBuf, usize>,
}

/// From real paths to followed ones. Shared with the watcher's thread, so never held during a call to the watcher.
#[derive(Default)]
struct Routes {
    entries: BTreeMap<PathBuf, BTreeSet<(PathBuf, Interest)>>,
    contents: FxHashMap<PathBuf, BTreeSet<PathBuf>>,
    /// The followed paths of each file that has several hard links. The system has one watch for them all.
    links: FxHashMap<(u64, u64), BTreeSet<PathBuf>>,
    /// The directories whose watch is believed to be on what is now at that path.
    watched: BTreeMap<PathBuf, ()>,
}

#[derive(Clone, Default, PartialEq, Eq)]
struct Trail {
    entries: Vec<PathBuf>,
    contents: Option<PathBuf>,
    /// The identity of its end, if that has other hard links.
    linked: Option<(u64, u64)>,
}

impl Notifier {
    pub fn new(inbox: Arc<Inbox>) -> io::Result<Self> {
        let routes = Arc::new(Mutex::new(Routes::default()));
        let shared = routes.clone();
        // Opening and reading are left out, or the daemon would hear itself.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let handler = move |event| match event {
            Ok(event) => {
                // The loop needs the routes as soon as it wakes, so they are let go first.
                let (paths, change) = shared.lock().translate(&event);
                inbox.post(paths, change);
            }
            Err(error) => tracing::warn!("the watcher failed: {error}"),
        };
        let watcher = RecommendedWatcher::new(handler, config).map_err(io::Error::other)?;
        Ok(Self { watcher, routes, trails: FxHashMap::default(), demand: FxHashMap::default() })
    }

    fn lay(&mut self, key: &(PathBuf, Interest), trail: Trail) {
        trail.directories().for_each(|directory| self.need(directory));
        let old = self.trails.remove(key).unwrap_or_default();
        self.routes.lock().reroute(key, &old, &trail);
        old.directories().for_each(|directory| self.release(directory));
        if trail != Trail::default() {
            self.trails.insert(key.clone(), trail);
        }
    }

    fn need(&mut self, directory: &Path) {
        let demand = self.demand.entry(directory.to_owned()).or_default();
        *demand += 1;
        if let (1, Some(parent)) = (*demand, above(directory)) {
            self.need(parent);
        }
    }

    fn release(&mut self, directory: &Path) {
        if self.demand.get_mut(directory).is_some_and(|demand| std::mem::replace(demand, *demand - 1) == 1) {
            self.demand.remove(directory);
            self.routes.lock().watched.remove(directory);
            let _ = self.watcher.unwatch(directory);
            above(directory).into_iter().for_each(|parent| self.release(parent));
        }
    }

    /// Returns whether the watch is new, in which case something may have happened just before it.
    fn watch(&mut self, directory: &Path) -> io::Result<bool> {
        if self.routes.lock().watched.insert(directory.to_owned(), ()).is_some() {
            return Ok(false);
        }
        // Saves are seen even if this fails.
        let _ = above(directory).map(|parent| self.watch(parent));
        let _ = self.watcher.unwatch(directory);
        let Err(error) = self.watcher.watch(directory, RecursiveMode::NonRecursive) else { return Ok(true) };
        self.routes.lock().watched.remove(directory);
        match &error.kind {
            // A directory above the project need not be readable.
            ErrorKind::Io(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(false),
            kind if matches!(kind, ErrorKind::PathNotFound) || !directory.is_dir() => Ok(true),
            _ => Err(io::Error::other(error)),
        }
    }
}

impl Observer for Notifier {
    fn follow(&mut self, path: &Path, interest: Interest) -> io::Result<()> {
        let key = (path.to_owned(), interest);
        for _ in 0..MAX_LINKS {
            let trail = Trail::of(path, interest);
            let mut is_new = self.trails.get(&key) != Some(&trail);
            if is_new {
                self.lay(&key, trail.clone());
            }
            for directory in trail.directories() {
                is_new |= self.watch(directory)?;
            }
            if !is_new {
                break;
            }
        }
        Ok(())
    }

    fn forget(&mut self, path: &Path, interest: Interest) {
        self.lay(&(path.to_owned(), interest), Trail::default());
    }
}

impl Routes {
    fn reroute(&mut self, key: &(PathBuf, Interest), old: &Trail, new: &Trail) {
        for entry in &old.entries {
            if self.entries.get_mut(entry).is_some_and(|keys| keys.remove(key) && keys.is_empty()) {
                self.entries.remove(entry);
            }
        }
        if let Some(directory) = &old.contents
            && self.contents.get_mut(directory).is_some_and(|paths| paths.remove(&key.0) && paths.is_empty())
        {
            self.contents.remove(directory);
        }
        if let Some(identity) = &old.linked
            && self.links.get_mut(identity).is_some_and(|paths| paths.remove(&key.0) && paths.is_empty())
        {
            self.links.remove(identity);
        }
        if let Some(identity) = new.linked {
            self.links.entry(identity).or_default().insert(key.0.clone());
        }
        for entry in &new.entries {
            self.entries.entry(entry.clone()).or_default().insert(key.clone());
        }
        if let Some(directory) = &new.contents {
            self.contents.entry(directory.clone()).or_default().insert(key.0.clone());
        }
    }

    fn translate(&mut self, event: &Event) -> (Vec<PathBuf>, Change) {
        if event.need_rescan() {
            tracing::warn!("events were lost, so everything is read again");
            return (self.displace(Path::new("")), Change::Complete);
        }
        let writing = match RecommendedWatcher::kind() {
            WatcherKind::Inotify => Change::InProgress,
            _ => Change::Unspecified,
        };
        let (change, displaces) = match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => (Change::Complete, false),
            // Each half of a rename has had its own event.
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => {
                return (Vec::new(), Change::Unspecified);
            }
            EventKind::Modify(ModifyKind::Data(_)) => (writing, false),
            EventKind::Create(CreateKind::File) => (writing, true),
            EventKind::Create(CreateKind::Folder) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                (Change::Complete, true)
            }
            _ => (Change::Unspecified, false),
        };
        let mut paths = Vec::new();
        for real in &event.paths {
            match displaces {
                true => paths.extend(self.displace(real)),
                false => paths.extend(self.entries.get(real).into_iter().flatten().map(|(path, _)| path.clone())),
            }
            if !displaces
                && self.watched.contains_key(real)
                && let Some(stamp) = Stamp::of(real)
            {
                paths.extend(self.links.get(&stamp.identity).into_iter().flatten().cloned());
            }
            if let (Some(directory), Some(name)) = (real.parent(), real.file_name())
                && !name.as_encoded_bytes().starts_with(b".")
            {
                paths.extend(self.contents.get(directory).into_iter().flatten().map(|path| path.join(name)));
            }
        }
        // No one will close a link.
        let is_new_link = displaces && change == writing && !paths.is_empty() && event.paths[0].is_symlink();
        (paths, if is_new_link { Change::Complete } else { change })
    }

    /// What is at `real` has been replaced: its watches are void, and all that led through it must be followed anew.
    fn displace(&mut self, real: &Path) -> Vec<PathBuf> {
        let void: Vec<PathBuf> = under(&self.watched, real).map(|(directory, ())| directory.clone()).collect();
        for directory in void {
            self.watched.remove(&directory);
        }
        under(&self.entries, real).flat_map(|(_, keys)| keys).map(|(path, _)| path.clone()).collect()
    }
}

impl Trail {
    fn of(path: &Path, interest: Interest) -> Self {
        let mut trail = Self::default();
        let (mut real, mut rest) = (PathBuf::new(), path.to_owned());
        'path: while trail.entries.len() < MAX_LINKS {
            let mut parts = rest.components();
            while let Some(part) = parts.next() {
                match part {
                    Component::CurDir => {}
                    Component::ParentDir => drop(real.pop()),
                    Component::Prefix(_) | Component::RootDir => real.push(part),
                    Component::Normal(name) => {
                        real.push(name);
                        match fs::read_link(&real) {
                            Err(error) if is_absent(&error) => {
                                // A deleted directory that is still someone's working directory says nothing itself,
                                // so a missing path is awaited in every directory above it.
                                trail.entries.extend(real.ancestors().map(Path::to_owned));
                                return trail;
                            }
                            Err(_) => {}
                            Ok(target) => {
                                trail.entries.push(real.clone());
                                real.pop();
                                rest = target.join(parts);
                                continue 'path;
                            }
                        }
                    }
                }
            }
            trail.contents = (interest == Interest::Contents).then(|| real.clone());
            let linked = real.metadata().ok().filter(|found| found.is_file() && platform::is_linked(found));
            trail.linked = linked.map(|found| Stamp::from(&found).identity);
            trail.entries.push(real);
            break;
        }
        trail
    }

    /// What must be watched for it.
    fn directories(&self) -> impl Iterator<Item = &Path> {
        let itself = self.linked.and(self.entries.last()).map(PathBuf::as_path);
        self.entries.iter().filter_map(|entry| entry.parent()).chain(self.contents.as_deref()).chain(itself)
    }
}

/// The directory whose watch tells that this one was moved. Only inotify can watch the root without all that is in it.
fn above(directory: &Path) -> Option<&Path> {
    directory.parent().filter(|_| RecommendedWatcher::kind() == WatcherKind::Inotify)
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
