//! Keeping a build from writing over what it reads, or over something else that it writes.

use std::{
    path::{Component, Path, PathBuf, is_separator},
    sync::Arc,
};

use spvd_client::Error;

use super::{Destination, Plan, Recipe, UserPath, usage};
use crate::platform::{MAX_LINKS, Stamp};

impl Plan {
    /// Checks the files that the command names for writing, however their paths are spelled.
    pub fn check_destinations(&self, recipes: &[Arc<Recipe>]) -> Result<(), Error> {
        let output = self.output.file().filter(|_| self.is_single());
        let mut written: Vec<(Identity, &UserPath)> = Vec::new();
        for file in output.into_iter().chain(self.summaries().into_iter().filter_map(Destination::file)) {
            if matches!(file.shown.to_string_lossy().rsplit(is_separator).next(), Some("" | "." | "..")) {
                return Err(usage(format!("{} names a directory, where a file is needed", file.shown.display())));
            }
            written.extend(Identity::of(&file.path).map(|identity| (identity, file)));
        }
        if written.is_empty() {
            return Ok(());
        }
        let writer_of = |file: &UserPath| {
            let identity = Identity::of(&file.path)?;
            written.iter().find(|(other, _)| *other == identity).map(|(_, writer)| writer.shown.display())
        };
        let inputs = recipes.iter().flat_map(|recipe| recipe.files()).chain(&self.manifest);
        if let Some(writer) = inputs.filter_map(writer_of).next() {
            return Err(usage(format!("{writer} would be overwritten, but is an input")));
        }
        let repeated = (written.iter().enumerate())
            .filter(|(at, (identity, _))| written[..*at].iter().any(|(other, _)| other == identity))
            .map(|(_, (_, file))| file.shown.display());
        let modules = recipes.iter().filter(|_| output.is_none()).filter_map(|recipe| recipe.output.file());
        match repeated.chain(modules.filter_map(writer_of)).next() {
            Some(writer) => Err(usage(format!("{writer} would be written twice, with different contents"))),
            None => Ok(()),
        }
    }
}

/// A file, whatever path leads to it.
#[derive(PartialEq, Eq, Hash)]
pub enum Identity {
    Inode((u64, u64)),
    RealPath(PathBuf),
}

impl Identity {
    /// `None` for a device or a pipe, which may well be named twice.
    pub fn of(path: &Path) -> Option<Self> {
        let found = path.metadata().or_else(|_| {
            let real = real_path(path, MAX_LINKS);
            real.metadata().map_err(|_| real)
        });
        match found {
            Ok(found) if !found.is_file() => None,
            Ok(found) if cfg!(unix) => Some(Self::Inode(Stamp::from(&found).identity)),
            Ok(_) => path.canonicalize().ok().map(Self::RealPath),
            Err(real) => Some(Self::RealPath(real)),
        }
    }
}

/// Where an absolute path will lead once its missing directories are made.
fn real_path(path: &Path, links: usize) -> PathBuf {
    let (mut real, mut parts) = (PathBuf::new(), path.components());
    while let Some(part) = parts.next() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        if let (Ok(target), 1..) = (real.read_link(), links) {
            return real_path(&real.with_file_name(target).join(parts), links - 1);
        }
    }
    real
}
