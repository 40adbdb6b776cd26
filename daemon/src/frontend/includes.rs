//! Where a rule's compiler may have looked for headers in vain. No depfile says, so it is worked out from the command.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use memchr::memmem;

use crate::files;

/// The variables that add to a C compiler's search.
pub const VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];
const OPTIONS: [&str; 5] = ["-I", "-isystem", "-iquote", "-idirafter", "--include-directory="];

/// The directories that follow `-I` and the like, whether or not they exist yet.
pub fn named_directories<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<&'a Path> {
    let (mut words, mut directories) = (words.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        let named = match OPTIONS.iter().find_map(|option| word.strip_prefix(option)) {
            Some("") => words.next(),
            joined => joined,
        };
        directories.extend(named.map(|name| Path::new(name.trim_matches(['"', '\'']))));
    }
    directories
}

/// The names in `__has_include("NAME")` and `__has_include(<NAME>)`.
pub fn tested_headers(text: &[u8]) -> impl Iterator<Item = PathBuf> {
    memmem::find_iter(text, "__has_include").filter_map(|at| {
        let line = text[at..].split(|byte| *byte == b'\n').next()?;
        Some(str::from_utf8(line.split(|byte| b"\"<>".contains(byte)).nth(1)?).ok()?.into())
    })
}

/// Each place where a new file could be found instead of one that was `read`, or be one that is `missing`.
pub fn rival_places(
    project: &Path,
    searched: &BTreeSet<PathBuf>,
    read: &BTreeSet<PathBuf>,
    source: &Path,
    missing: BTreeSet<PathBuf>,
) -> BTreeSet<PathBuf> {
    let beside = read.iter().filter_map(|file| file.parent());
    let all: BTreeSet<&Path> = beside.chain(searched.iter().map(PathBuf::as_path)).collect();
    let mut names = missing;
    for header in read.iter().filter(|file| *file != source) {
        let roots = header.ancestors().skip(1).filter(|ancestor| all.contains(ancestor));
        names.extend(roots.filter_map(|root| header.strip_prefix(root).ok()).map(Path::to_owned));
    }
    // No checkout adds headers to the compiler's own directories, and there can be hundreds of those.
    let is_users = |directory: &&Path| {
        directory.starts_with(project)
            || source.starts_with(directory)
            || searched.iter().any(|root| directory.starts_with(root))
    };
    let places = |directory| names.iter().map(move |name| files::absolute(directory, name));
    all.into_iter().filter(is_users).flat_map(places).filter(|place| !read.contains(place)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(names: &[&str]) -> BTreeSet<PathBuf> {
        names.iter().map(PathBuf::from).collect()
    }

    #[test]
    fn a_header_can_be_hidden_under_each_name_that_could_have_found_it() {
        let read = paths(&["/p/a.c", "/p/engine/common/n.h"]);
        let places =
            rival_places("/p".as_ref(), &paths(&["/p/game", "/p/engine"]), &read, "/p/a.c".as_ref(), paths(&[]));
        assert!(places.is_superset(&paths(&["/p/game/common/n.h", "/p/common/n.h", "/p/game/n.h"])), "{places:?}");
        assert!(places.is_disjoint(&read));
    }

    #[test]
    fn directories_and_tested_headers_are_found_in_text() {
        assert_eq!(named_directories("cc -I a -Ib -isystem 'c' d".split(' ')), ["a", "b", "c"].map(Path::new));
        let text = b"#ifdef __has_include\n#if __has_include(\"a.h\") && __has_include (<b/c.h>)\n";
        assert_eq!(tested_headers(text).collect::<BTreeSet<_>>(), paths(&["a.h", "b/c.h"]));
    }
}
