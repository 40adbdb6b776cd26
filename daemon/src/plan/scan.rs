//! Finding a plan's modules on disk.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use spvd_client::{Diagnostic, Error};

use super::{Pattern, Plan, Recipe, group::Claim};
use crate::diagnostic;

/// The sources that a walk found, and the directories that it could not list.
#[derive(Default)]
pub struct Found {
    pub files: BTreeSet<PathBuf>,
    pub unlisted: BTreeMap<PathBuf, Diagnostic>,
}

/// What on disk keeps a plan from being built: clashing sources, and directories that cannot be listed.
#[derive(Default)]
pub struct Obstacles {
    pub diagnostics: Vec<Diagnostic>,
    /// Only a change at one of these can clear the way.
    pub paths: BTreeSet<PathBuf>,
}

impl Plan {
    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter().map(|(pattern, _)| pattern)
    }

    /// The groups that have a file among their sources.
    pub(super) fn claims<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = Claim<'a>> {
        let below = Path::new(file.file_name().unwrap_or_default());
        let named = self.named.get(file).into_iter().flatten().map(move |&group| Claim { group, below });
        let matched = self
            .patterns
            .iter()
            .filter(move |(pattern, group)| pattern.matches(file) && !self.groups[*group].exclude.has(file));
        // A pattern comes first, since it knows the file's directory.
        matched.filter_map(|(pattern, group)| Some(Claim { group: *group, below: pattern.below(file)? })).chain(named)
    }

    /// A warning for each pattern that matches none of these sources.
    pub fn unmatched<'a>(&self, sources: impl Iterator<Item = &'a Path> + Clone) -> Vec<Diagnostic> {
        let unmatched = self.patterns().filter(|pattern| !sources.clone().any(|source| pattern.matches(source)));
        unmatched.map(|pattern| pattern.if_unmatched.clone()).collect()
    }

    /// Whether a path matters even while nothing is there: it is a base, or the manifest.
    pub fn is_anchor(&self, path: &Path) -> bool {
        self.named.contains_key(path)
            || self.patterns().any(|pattern| pattern.base == path)
            || self.manifest.as_ref().is_some_and(|manifest| manifest.path == path)
    }

    /// Where walks start: each pattern's directory, and each named source.
    pub fn bases(&self) -> impl Iterator<Item = &Path> {
        self.patterns().map(|pattern| pattern.base.as_path()).chain(self.named_sources())
    }

    /// The sources that are named outright, and so ought to exist.
    pub fn named_sources(&self) -> impl Iterator<Item = &Path> {
        self.named.keys().map(PathBuf::as_path)
    }

    /// Every module, in the order of their sources, if they can all be built.
    pub fn recipes(&self) -> Result<Vec<Arc<Recipe>>, Error> {
        let (recipes, obstacles) = self.scan();
        if !obstacles.diagnostics.is_empty() {
            return Err(Error::Refused(obstacles.diagnostics));
        }
        self.check_destinations(&recipes).map(|()| recipes)
    }

    /// Every module that can be found, in the order of their sources.
    pub fn scan(&self) -> (Vec<Arc<Recipe>>, Obstacles) {
        let mut found = Found { files: self.named_sources().map(Path::to_owned).collect(), ..Found::default() };
        self.patterns().for_each(|pattern| self.walk(&pattern.base, &mut |_| {}, &mut found));
        let recipes: Vec<_> = found.files.iter().flat_map(|file| self.recipes_for(file)).map(Arc::new).collect();
        let (paths, diagnostics) = found.unlisted.into_iter().unzip();
        let (mut obstacles, mut outputs, mut symbols) =
            (Obstacles { diagnostics, paths }, HashMap::new(), HashMap::new());
        for recipe in &recipes {
            let namesake = recipe.symbol().and_then(|symbol| symbols.insert(symbol, recipe));
            if let Some(owner) = outputs.insert(recipe.output.path(), recipe).or(namesake) {
                obstacles.diagnostics.push(clash(owner, recipe));
                obstacles.paths.extend([owner, recipe].map(|recipe| recipe.source().to_owned()));
            }
        }
        obstacles.diagnostics.dedup();
        (recipes, obstacles)
    }

    /// The sources at or under `path`. `entering` hears of each directory before it is listed.
    pub fn find(&self, path: &Path, mut entering: impl FnMut(&Path)) -> Found {
        let mut found = Found::default();
        self.walk(path, &mut entering, &mut found);
        found
    }

    fn walk(&self, path: &Path, entering: &mut impl FnMut(&Path), found: &mut Found) {
        let mut pending = vec![(path.to_owned(), None)];
        while let Some((path, kind)) = pending.pop() {
            let Some(kind) = kind.or_else(|| Some(path.symlink_metadata().ok()?.file_type())) else { continue };
            let Some(target) =
                (if kind.is_symlink() { path.metadata().ok().map(|m| m.file_type()) } else { Some(kind) })
            else {
                continue;
            };
            if target.is_file() && self.claims(&path).next().is_some() {
                found.files.insert(path);
            } else if target.is_dir() && self.enters(&path) && !(kind.is_symlink() && self.is_loop(&path)) {
                entering(&path);
                match fs::read_dir(&path) {
                    Ok(entries) => {
                        pending.extend(entries.flatten().map(|entry| (entry.path(), entry.file_type().ok())))
                    }
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    Err(error) => drop(found.unlisted.insert(path.clone(), diagnostic::unreadable(&path, &error))),
                }
            }
        }
    }

    pub fn enters(&self, directory: &Path) -> bool {
        self.patterns().any(|pattern| pattern.enters(directory))
    }

    /// Whether a link leads back to a directory that the walk is inside.
    fn is_loop(&self, link: &Path) -> bool {
        let Ok(target) = link.canonicalize() else { return true };
        let mut walked = link.ancestors().skip(1).take_while(|ancestor| self.enters(ancestor));
        walked.any(|ancestor| ancestor.canonicalize().is_ok_and(|real| real.starts_with(&target)))
    }
}

pub fn clash(owner: &Recipe, other: &Recipe) -> Diagnostic {
    let shown = |recipe: &Recipe| recipe.sources[0].file.as_ref().map(|file| file.shown.clone()).unwrap_or_default();
    let (first, second) = (shown(owner), shown(other));
    let shared = match other.symbol() {
        Some(symbol) if owner.output.path() != other.output.path() => format!("the symbol `{symbol}`"),
        _ => format!("the output {}", owner.output.shown().display()),
    };
    let advice = "rename one, or tell them apart with a manifest's `name`";
    diagnostic::about(
        &second,
        format!("two modules have {shared}: {} and {}; {advice}", first.display(), second.display()),
    )
}
