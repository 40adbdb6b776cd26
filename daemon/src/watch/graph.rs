//! Which files feed which inputs of which modules, so that a save costs only what it touches.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    build::Notice,
    plan::{Input, Recipe},
};

/// Modules go by the path of their output, and inputs by their name in the compiler.
#[derive(Default)]
pub struct Graph {
    pub modules: FxHashMap<PathBuf, Watched>,
    /// The modules that each file is the source of.
    pub sources: BTreeMap<PathBuf, Vec<PathBuf>>,
    pub inputs: FxHashMap<String, Tracked>,
    /// The inputs that each file is read for.
    pub readers: BTreeMap<PathBuf, FxHashSet<String>>,
    /// Modules to build as soon as their inputs are there.
    pub dirty: BTreeSet<PathBuf>,
    /// Files that have lost their last reader, and need no more watching.
    pub orphans: Vec<PathBuf>,
}

pub struct Watched {
    pub recipe: Arc<Recipe>,
    /// When the oldest change that is not yet built was seen.
    pub noticed: Option<Instant>,
    pub good: Option<Notice>,
    /// The failure of its last build.
    pub failure: Option<Notice>,
}

pub struct Tracked {
    pub input: Input,
    pub users: BTreeSet<PathBuf>,
    /// The version that its users have been told of. `None` until this watch has read it whole.
    pub version: Option<u64>,
    /// Whether this watch has had its front end run. What an earlier run left may be out of date.
    pub was_translated: bool,
    files: BTreeSet<PathBuf>,
}

impl Graph {
    /// Every module, in the order of their sources.
    pub fn in_order(&self) -> impl Iterator<Item = &Watched> {
        self.sources.values().flatten().filter_map(|output| self.modules.get(output))
    }

    /// Returns the files of the inputs that are new with this module.
    pub fn add(&mut self, recipe: Recipe) -> Vec<PathBuf> {
        let (output, mut fresh) = (recipe.output.path().to_owned(), Vec::new());
        for input in recipe.inputs() {
            if !self.inputs.contains_key(&input.name) {
                let (users, files) = Default::default();
                let tracked = Tracked { input: input.clone(), users, version: None, was_translated: false, files };
                self.inputs.insert(input.name.clone(), tracked);
                fresh.extend(self.set_files(&input.name, input.file.iter().map(|file| file.path.clone()).collect()));
            }
            if let Some(tracked) = self.inputs.get_mut(&input.name) {
                tracked.users.insert(output.clone());
            }
        }
        self.sources.entry(recipe.source().to_owned()).or_default().push(output.clone());
        self.dirty.insert(output.clone());
        let noticed = Some(Instant::now());
        self.modules.insert(output, Watched { recipe: Arc::new(recipe), noticed, good: None, failure: None });
        fresh
    }

    pub fn remove(&mut self, output: &Path) -> Option<Arc<Recipe>> {
        let recipe = self.modules.remove(output)?.recipe;
        let siblings = self.sources.get_mut(recipe.source())?;
        siblings.retain(|sibling| sibling != output);
        if siblings.is_empty() {
            self.sources.remove(recipe.source());
        }
        self.dirty.remove(output);
        for Input { name, .. } in recipe.inputs() {
            if self.inputs.get_mut(name).is_some_and(|input| input.users.remove(output) && input.users.is_empty()) {
                self.set_files(name, BTreeSet::new());
                self.inputs.remove(name);
            }
        }
        Some(recipe)
    }

    /// Says which files an input is made from, and returns those that are new to it.
    pub fn set_files(&mut self, name: &str, files: BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let Some(tracked) = self.inputs.get_mut(name) else { return Vec::new() };
        for dropped in tracked.files.difference(&files) {
            if self.readers.get_mut(dropped).is_some_and(|readers| readers.remove(name) && readers.is_empty()) {
                self.orphans.extend(self.readers.remove_entry(dropped).map(|(file, _)| file));
            }
        }
        let added: Vec<PathBuf> = files.difference(&tracked.files).cloned().collect();
        for file in &added {
            self.readers.entry(file.clone()).or_default().insert(name.to_owned());
        }
        tracked.files = files;
        added
    }

    /// Notes that an input was read at `noticed`. Its users become dirty if its version is new, or if they `want`.
    pub fn update(
        &mut self,
        name: &str,
        version: Option<u64>,
        noticed: Instant,
        mut want: impl FnMut(&Recipe) -> bool,
    ) {
        let Some(tracked) = self.inputs.get_mut(name) else { return };
        let is_new = std::mem::replace(&mut tracked.version, version) != version;
        for user in &tracked.users {
            if let Some(module) = self.modules.get_mut(user).filter(|module| is_new || want(&module.recipe)) {
                module.noticed.get_or_insert(noticed);
                self.dirty.insert(user.clone());
            }
        }
    }

    pub fn has_read(&self, recipe: &Recipe) -> bool {
        recipe.inputs().all(|input| self.inputs.get(&input.name).is_some_and(|tracked| tracked.version.is_some()))
    }
}
