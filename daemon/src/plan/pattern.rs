//! Which files are sources.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher, GlobSet};
use spvd_client::Diagnostic;

use crate::files;

#[derive(Debug)]
pub struct Pattern {
    /// The directory where matches lie.
    pub base: PathBuf,
    filter: Filter,
    /// The warning to give if nothing matches.
    pub if_unmatched: Diagnostic,
}

#[derive(Debug)]
enum Filter {
    /// At any depth, a file with one of these extensions.
    Extensions(Vec<String>),
    Glob {
        matcher: GlobMatcher,
        depth: usize,
    },
}

impl Pattern {
    pub fn tree(base: PathBuf, extensions: Vec<String>, if_unmatched: Diagnostic) -> Self {
        Self { base, filter: Filter::Extensions(extensions), if_unmatched }
    }

    /// `None` if it has no wildcard, and so names one file.
    pub fn glob(
        directory: &Path,
        glob: &str,
        if_unmatched: impl FnOnce() -> Diagnostic,
    ) -> Result<Option<Self>, globset::Error> {
        let Some(wildcard) = glob.find(['*', '?', '[', '{']) else {
            return Ok(None);
        };
        let (base, rest) = glob.split_at(glob[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        let matcher = GlobBuilder::new(rest).literal_separator(true).build()?.compile_matcher();
        let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
        Ok(Some(Self {
            base: files::absolute(directory, Path::new(base)),
            filter: Filter::Glob { matcher, depth },
            if_unmatched: if_unmatched(),
        }))
    }

    pub fn matches(&self, file: &Path) -> bool {
        let Some(below) = self.below(file) else { return false };
        match &self.filter {
            _ if below.file_name().is_none_or(files::is_temporary) => false,
            Filter::Extensions(all) => below.extension().is_some_and(|found| all.iter().any(|one| found == &**one)),
            Filter::Glob { matcher, .. } => matcher.is_match(below),
        }
    }

    /// Whether a match could lie in `directory`, or deeper.
    pub fn enters(&self, directory: &Path) -> bool {
        self.below(directory).is_some_and(|below| match self.filter {
            Filter::Extensions(_) => true,
            Filter::Glob { depth, .. } => below.components().count() < depth,
        })
    }

    /// The part of `path` under the base, unless some of it is hidden.
    pub fn below<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let is_hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
        path.strip_prefix(&self.base).ok().filter(|below| !below.components().any(is_hidden))
    }
}

/// What a table's patterns pass over.
#[derive(Default)]
pub struct Exclusions {
    directory: PathBuf,
    globs: GlobSet,
}

impl Exclusions {
    pub fn new(directory: &Path, globs: &[String]) -> Result<Self, globset::Error> {
        let mut set = GlobSet::builder();
        for glob in globs {
            set.add(
                GlobBuilder::new(glob.trim_start_matches("./").trim_end_matches('/'))
                    .literal_separator(true)
                    .build()?,
            );
        }
        Ok(Self { directory: directory.to_owned(), globs: set.build()? })
    }

    /// Whether a file, or a directory above it, is excluded.
    pub fn has(&self, file: &Path) -> bool {
        let relative = || {
            let below = |(up, ancestor)| Some(Path::new(&"../".repeat(up)).join(file.strip_prefix(ancestor).ok()?));
            self.directory.ancestors().enumerate().find_map(below).unwrap_or_default()
        };
        !self.globs.is_empty() && relative().ancestors().any(|path| self.globs.is_match(path))
    }
}
