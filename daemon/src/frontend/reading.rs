//! What a source's text was made from.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use crate::{
    disk::{Disk, Look, Version},
    platform::Stamp,
};

#[derive(Default)]
pub struct Reading {
    /// Each file that was read, the source among them, and with `None` each that was looked for in vain.
    pub files: BTreeMap<PathBuf, Option<Version>>,
    /// Those of `files` that a command names but no depfile lists.
    pub scripts: BTreeSet<PathBuf>,
    /// The files that change in every run, so that the front end itself must be writing them.
    pub rewritten: BTreeSet<PathBuf>,
    /// The programs that ran, and the places on `PATH` where others would hide them. A watch does not follow these.
    pub tools: Vec<(PathBuf, Option<Stamp>)>,
    /// Whether the run succeeded, and nothing but these files decided its product.
    pub is_complete: bool,
}

impl Reading {
    /// The files that were read.
    pub fn found(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|(_, version)| version.is_some()).map(|(path, _)| path.as_path())
    }

    /// The files that are no longer as they were.
    pub fn outdated<'a>(&'a self, look: &mut Look) -> impl Iterator<Item = &'a PathBuf> {
        self.files.iter().filter(|(path, seen)| !look.confirms(path, seen.as_ref())).map(|(path, _)| path)
    }

    /// Whether another run would surely give the same.
    pub fn still_holds(&self, look: &mut Look) -> bool {
        self.is_complete
            && self.tools.iter().all(|(path, stamp)| look.stamp(path) == *stamp)
            && self.outdated(look).next().is_none()
    }

    /// The same files and the source as they are now, for a run that did not say what it read.
    pub fn afresh(&self, source: &Path, disk: &Disk) -> Self {
        let paths = self.files.keys().map(PathBuf::as_path).chain([source]);
        Self { files: paths.map(|path| (path.to_owned(), disk.version(path))).collect(), ..Self::default() }
    }
}
