//! Finding a product in the cache with no front end run at all, by the files that earlier runs read and missed.

use std::{
    hash::Hash,
    path::{Path, PathBuf},
    sync::Arc,
};

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::{Product, Reading, Workshop};
use crate::{cache::Cache, digest::Digest};

/// How many states of its headers are kept for one text of a source, as for that many branches.
const MAX_RUNS: usize = 16;

/// The runs of one front end on one text.
pub struct History<'a> {
    cache: &'a Cache,
    key: Digest,
    /// Paths are kept as seen from here, so that they fit another checkout.
    base: &'a Path,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Run {
    files: Vec<File>,
    product: Digest,
    /// The base, if the product mentions it.
    only_in: Option<PathBuf>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct File {
    path: Relative,
    /// Where it was, if it may be no part of the checkout, as a system's header is not.
    absolute: Option<PathBuf>,
    digest: Option<Digest>,
    is_script: bool,
}

/// A path as seen from a base: so many directories up, and then down.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Relative(usize, PathBuf);

impl Relative {
    pub fn new(base: &Path, path: &Path) -> Self {
        let below = |(up, ancestor)| Some(Self(up, path.strip_prefix(ancestor).ok()?.to_owned()));
        base.ancestors().enumerate().find_map(below).unwrap_or_else(|| Self(0, path.to_owned()))
    }

    /// Whether the path and its base share more than the root, as the parts of one checkout do.
    pub fn is_nearby(&self, base: &Path) -> bool {
        base.ancestors().nth(self.0).is_some_and(|shared| shared.parent().is_some()) && self.1.is_relative()
    }

    pub fn spelling(&self) -> PathBuf {
        std::iter::repeat_n(Path::new(".."), self.0).chain([&*self.1]).collect()
    }

    fn resolve(&self, base: &Path) -> Option<PathBuf> {
        Some(base.ancestors().nth(self.0)?.join(&self.1))
    }
}

impl<'a> History<'a> {
    /// `recipe` is all that decides the product besides the files that are read, with no absolute path in it.
    pub fn new(cache: &'a Cache, base: &'a Path, recipe: impl Hash) -> Self {
        Self { cache, key: Digest::of_value(("history", recipe)), base }
    }

    /// The product of a run whose files are all as they were.
    pub fn recall(&self, workshop: &Workshop) -> Option<(Arc<Product>, Reading)> {
        let runs: Vec<Run> = self.cache.get(self.key)?;
        let mut here = runs.iter().filter(|run| run.only_in.as_ref().is_none_or(|base| base == self.base));
        here.find_map(|run| {
            let reading = self.confirm(run, workshop)?;
            Some((workshop.products.find(run.product, Some(self.cache))?, reading))
        })
    }

    fn confirm(&self, run: &Run, workshop: &Workshop) -> Option<Reading> {
        let mut reading = Reading { is_complete: true, ..Reading::default() };
        for file in &run.files {
            let moved = file.path.resolve(self.base);
            // It is not known which of the two places the front end would look in, so both must fit and are followed.
            if let (Some(_), Some(moved)) = (&file.absolute, &moved) {
                let version = workshop.disk.version(moved);
                let may_be_absent = version.is_none() && !file.path.is_nearby(self.base);
                if version.map(|version| version.digest) != file.digest && !may_be_absent {
                    return None;
                }
                reading.files.extend((!may_be_absent).then(|| (moved.clone(), version)));
            }
            let path = file.absolute.clone().or(moved)?;
            let version = workshop.disk.version(&path);
            if version.map(|version| version.digest) != file.digest {
                return None;
            }
            reading.scripts.extend(file.is_script.then(|| path.clone()));
            reading.files.insert(path, version);
        }
        Some(reading)
    }

    /// Adds a run. `moves` says whether a file outside the base is sure to move with the checkout.
    pub fn record(&self, reading: &Reading, product: &Product, moves: impl Fn(&Path) -> bool) {
        let file = |(path, version): (&PathBuf, &Option<crate::disk::Version>)| File {
            path: Relative::new(self.base, path),
            absolute: (!path.starts_with(self.base) && !moves(path)).then(|| path.clone()),
            digest: version.map(|version| version.digest),
            is_script: reading.scripts.contains(path),
        };
        let base = memmem::Finder::new(self.base.as_os_str().as_encoded_bytes());
        let mentions_base = base.find(&product.bytes).is_some() || base.find(product.log.as_bytes()).is_some();
        let only_in = mentions_base.then(|| self.base.to_owned());
        let run = Run { files: reading.files.iter().map(file).collect(), product: product.key, only_in };
        let mut runs: Vec<Run> = self.cache.get(self.key).unwrap_or_default();
        runs.retain(|old| (&old.files, &old.only_in) != (&run.files, &run.only_in));
        runs.insert(0, run);
        runs.truncate(MAX_RUNS);
        self.cache.put(self.key, &runs);
    }
}
