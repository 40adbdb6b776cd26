//! Versions of files, remembered so that a header with a thousand users is read once for each change.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::{
    digest::Digest,
    files::{self, Contents},
    platform::Stamp,
};

/// All is forgotten when the files take more than this.
const MAX_HELD_BYTES: usize = 32 << 20;
const OVERHEAD_BYTES: usize = 256;

/// What a file held when it was read.
#[derive(Clone, Copy, Debug)]
pub struct Version {
    pub digest: Digest,
    pub stamp: Stamp,
    /// It was read within a tick of being written, so another write could leave the same stamp.
    is_racy: bool,
}

impl Version {
    /// For a file that is too large to hash on the way from a save to its module.
    pub fn by_stamp(stamp: Stamp) -> Self {
        Self { digest: Digest::default(), stamp, is_racy: false }
    }

    pub fn vouches_for(&self, stamp: &Stamp) -> bool {
        !self.is_racy && self.stamp == *stamp
    }
}

#[derive(Default)]
pub struct Disk(Mutex<Held>);

#[derive(Default)]
struct Held {
    files: FxHashMap<PathBuf, (Version, Arc<[u8]>)>,
    bytes: usize,
}

impl Disk {
    /// A regular file as it is now.
    pub fn read(&self, path: &Path) -> io::Result<(Version, Arc<[u8]>)> {
        let stamp = Stamp::from(&files::regular(path.metadata()?)?);
        if let Some(held) = self.0.lock().files.get(path).filter(|(version, _)| version.vouches_for(&stamp)) {
            return Ok(held.clone());
        }
        Ok(self.note(path, &files::read_regular(path)?))
    }

    /// `None` if it cannot be read.
    pub fn version(&self, path: &Path) -> Option<Version> {
        self.read(path).ok().map(|(version, _)| version)
    }

    /// Takes in a file that someone else has just read.
    pub fn note(&self, path: &Path, contents: &Contents) -> (Version, Arc<[u8]>) {
        let Contents { bytes, stamp, read_at } = contents;
        let version = Version { digest: Digest::of(bytes), stamp: *stamp, is_racy: stamp.changed_since(*read_at) };
        let (file, mut held) = ((version, Arc::from(&bytes[..])), self.0.lock());
        if held.bytes > MAX_HELD_BYTES {
            *held = Held::default();
        }
        held.bytes += bytes.len() + OVERHEAD_BYTES;
        if let Some((_, old)) = held.files.insert(path.to_owned(), file.clone()) {
            held.bytes -= old.len() + OVERHEAD_BYTES;
        }
        file
    }
}

/// One look at the disk, which asks about each path once.
pub struct Look<'a> {
    disk: &'a Disk,
    stamps: FxHashMap<PathBuf, Option<Stamp>>,
    digests: FxHashMap<PathBuf, Option<Digest>>,
}

impl<'a> Look<'a> {
    pub fn new(disk: &'a Disk) -> Self {
        Self { disk, stamps: FxHashMap::default(), digests: FxHashMap::default() }
    }

    pub fn stamp(&mut self, path: &Path) -> Option<Stamp> {
        remembered(&mut self.stamps, path, || Stamp::of(path))
    }

    pub fn digest(&mut self, path: &Path) -> Option<Digest> {
        remembered(&mut self.digests, path, || self.disk.version(path).map(|version| version.digest))
    }

    /// Whether a file still holds what it held, or is still not there.
    pub fn confirms(&mut self, path: &Path, seen: Option<&Version>) -> bool {
        match (self.stamp(path), seen) {
            (None, _) => seen.is_none(),
            (Some(stamp), Some(seen)) if seen.vouches_for(&stamp) => true,
            _ => self.digest(path) == seen.map(|seen| seen.digest),
        }
    }
}

fn remembered<T: Copy>(answers: &mut FxHashMap<PathBuf, T>, path: &Path, ask: impl FnOnce() -> T) -> T {
    answers.get(path).copied().unwrap_or_else(|| *answers.entry(path.to_owned()).or_insert(ask()))
}
