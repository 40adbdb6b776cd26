//! The directories in which Cargo builds, one for each workspace. They lie beside the entries, and are removed whole.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
    time::Duration,
};

use super::Cache;

const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 3600);

impl Cache {
    /// In each directory. A build makes it anew, and locks it.
    pub const BUILD_LOCK: &str = "spvd.lock";

    pub fn builds(&self) -> PathBuf {
        self.directory.join("cargo-builds")
    }

    /// Removes those that have long been idle.
    pub fn trim_builds(&self) {
        let _ = self.remove_builds(MAX_IDLE);
    }

    /// One that is in use stays.
    pub(super) fn remove_builds(&self, min_idle: Duration) -> io::Result<()> {
        for directory in fs::read_dir(self.builds()).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if let Ok(lock) = File::open(directory.join(Self::BUILD_LOCK))
                && lock.metadata()?.modified()?.elapsed().unwrap_or_default() >= min_idle
                && lock.try_lock().is_ok()
            {
                fs::remove_dir_all(directory)?;
            }
        }
        Ok(())
    }
}
