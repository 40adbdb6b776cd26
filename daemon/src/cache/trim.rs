//! Keeping the cache within its limit.
//!
//! Whoever writes an entry appends a byte for each of its blocks to a ledger. So the ledger's length tells any process
//! how full the cache is, with no lock and no walk. A trim counts afresh.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use super::Cache;
use crate::{environment::Size, platform};

const BLOCK_BYTES: u64 = 4096;
/// A trim leaves this much of the limit in use, so that the next one is far off.
const TRIMMED_PERCENT: u64 = 75;

struct Entry {
    path: PathBuf,
    used: Option<SystemTime>,
    blocks: u64,
}

impl Cache {
    /// How many entries there are, and the room that they take.
    pub fn usage(&self) -> (usize, Size) {
        let entries = self.list();
        (entries.len(), Size(entries.iter().map(|entry| entry.blocks * BLOCK_BYTES).sum()))
    }

    pub fn clear(&self) -> io::Result<()> {
        self.trim_to(0).and(self.remove_builds(Duration::ZERO))
    }

    /// Removes the entries that were used longest ago, if the cache is over its limit.
    pub fn trim(&self) {
        let is_full = |ledger: fs::Metadata| ledger.len().saturating_mul(BLOCK_BYTES) > self.limit.0;
        if self.ledger().metadata().is_ok_and(is_full) {
            let _ = self.trim_to(self.limit.0 / BLOCK_BYTES * TRIMMED_PERCENT / 100);
        }
    }

    pub(super) fn count(&self, bytes: u64) {
        let blocks = vec![0; bytes.div_ceil(BLOCK_BYTES) as usize];
        let _ = match platform::never_waiting(File::options().append(true)).open(self.ledger()) {
            Ok(mut ledger) => ledger.write_all(&blocks),
            // The folder is new, or was restored without its ledger.
            Err(error) if error.kind() == ErrorKind::NotFound => self.trim_to(u64::MAX),
            Err(error) => Err(error),
        };
    }

    fn ledger(&self) -> PathBuf {
        self.entries().join("ledger")
    }

    fn trim_to(&self, allowed_blocks: u64) -> io::Result<()> {
        let mut entries = self.list();
        if entries.is_empty() && !self.ledger().exists() {
            return Ok(());
        }
        entries.sort_by_key(|entry| entry.used);
        let (mut blocks, mut outcome) = (entries.iter().map(|entry| entry.blocks).sum::<u64>(), Ok(()));
        for entry in entries {
            if blocks <= allowed_blocks && allowed_blocks > 0 {
                break;
            }
            // One that cannot be removed counts as gone, or every later write would walk the folder again.
            blocks -= entry.blocks;
            match fs::remove_file(&entry.path) {
                Err(error) if error.kind() != ErrorKind::NotFound => outcome = Err(error),
                _ => {}
            }
        }
        outcome.and(crate::files::replace_regular(&self.ledger(), &vec![0; blocks as usize], self.umask))
    }

    /// Only spvd's own folders are listed, since the user may have named a directory that holds other things.
    fn list(&self) -> Vec<Entry> {
        let shards = (0..16).filter_map(|digit| fs::read_dir(self.entries().join(format!("{digit:x}"))).ok());
        let describe = |file: fs::DirEntry| {
            let found = file.metadata().ok().filter(|found| !found.is_dir())?;
            Some(Entry { path: file.path(), used: found.modified().ok(), blocks: found.len().div_ceil(BLOCK_BYTES) })
        };
        shards.flatten().flatten().filter_map(describe).collect()
    }
}
