//! Which files feed which inputs of which modules, so that a save costs only what it touches.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    build::{Notice, Sources, guard::Inputs},
    plan::{Input, Recipe},
};

/// Modules go by the path of their output, and inputs by their name in the compiler.
#[derive(Default)]
pub struct Graph {
    pub modules: FxHashMap<PathBuf, Watched>,
    /// The modules that each file is the source of, in the order that they came.
    pub sources: BTreeMap<PathBuf, BTreeMap<u64, PathBuf>>,
    /// The module that defines each symbol of C or Rust.
    symbols: FxHashMap<String, PathBuf>,
    modules_made: u64,
    pub inputs: FxHashMap<Arc<str>, Tracked>,
    /// The inputs whose front ends are at work.
    pub translating: FxHashSet<Arc<str>>,
    /// The inputs that each file is read for.
    pub readers: BTreeMap<PathBuf, FxHashSet<Arc<str>>>,
    /// Modules to build as soon as their inputs are there.
    pub dirty: BTreeSet<PathBuf>,
    /// Modules that become dirty when no front end is at work, and all that those read is known.
    pub deferred: Vec<PathBuf>,
    /// Files that have lost their last reader, and need no more watching.
    pub orphans: Vec<PathBuf>,
}

pub struct Watched {
    pub recipe: Arc<Recipe>,
    number: u64,
    /// When the oldest change that is not yet built was seen.
    pub noticed: Option<Instant>,
    /// Whether its last build found it to be a header and no module.
    pub is_header: bool,
    pub good: Option<Notice>,
    /// The failure of its last build.
    pub failure: Option<Notice>,
}

pub struct Tracked {
    pub input: Input,
    pub users: BTreeSet<PathBuf>,
    /// The version that its users have been told of. `None` until this watch has read it whole.
    pub version: Option<u64>,
    /// Whether this watch has read it, or had its front end do so. What an earlier run left may be out of date.
    pub was_read: bool,
    files: BTreeSet<PathBuf>,
}

impl Graph {
    /// Every module, in the order of their sources.
    pub fn in_order(&self) -> impl Iterator<Item = &Watched> {
        self.sources.values().flat_map(BTreeMap::values).filter_map(|output| self.modules.get(output))
    }

    /// The module that has a recipe's output, or its symbol.
    pub fn owner(&self, recipe: &Recipe) -> Option<&Watched> {
        self.modules.get(recipe.output.path()).or_else(|| self.modules.get(self.symbols.get(&recipe.symbol()?)?))
    }

    /// Returns the files of the inputs that are new with this module.
    pub fn add(&mut self, recipe: Recipe) -> Vec<PathBuf> {
        let (output, mut fresh) = (recipe.output.path().to_owned(), Vec::new());
        for input in recipe.inputs() {
            if !self.inputs.contains_key(&input.name) {
                let (users, files) = Default::default();
                let tracked = Tracked { input: input.clone(), users, version: None, was_read: false, files };
                self.inputs.insert(input.name.clone(), tracked);
                let own = input.file.iter().map(|file| &file.path);
                self.set_files(&input.name, own.clone());
                fresh.extend(own.cloned());
            }
            if let Some(tracked) = self.inputs.get_mut(&input.name) {
                tracked.users.insert(output.clone());
            }
        }
        self.modules_made += 1;
        let number = self.modules_made;
        self.sources.entry(recipe.source().to_owned()).or_default().insert(number, output.clone());
        self.symbols.extend(recipe.symbol().map(|symbol| (symbol, output.clone())));
        self.dirty.insert(output.clone());
        let noticed = Some(Instant::now());
        self.modules.insert(
            output,
            Watched { recipe: Arc::new(recipe), number, noticed, is_header: false, good: None, failure: None },
        );
        fresh
    }

    /// Gives its recipe, unless no one was ever told of it because it is only a header.
    pub fn remove(&mut self, output: &Path) -> Option<Arc<Recipe>> {
        let Watched { recipe, number, is_header, .. } = self.modules.remove(output)?;
        if let Some(symbol) = recipe.symbol() {
            self.symbols.remove(&symbol);
        }
        let siblings = self.sources.get_mut(recipe.source())?;
        siblings.remove(&number);
        if siblings.is_empty() {
            self.sources.remove(recipe.source());
        }
        self.dirty.remove(output);
        for Input { name, .. } in recipe.inputs() {
            if self.inputs.get_mut(name).is_some_and(|input| input.users.remove(output) && input.users.is_empty()) {
                self.set_files(name, []);
                self.inputs.remove(name);
                self.translating.remove(name);
            }
        }
        (!is_header).then_some(recipe)
    }

    /// Says which files an input is made from, and returns those that had no reader before.
    pub fn set_files<'a>(
        &mut self,
        name: &Arc<str>,
        files: impl IntoIterator<Item = &'a PathBuf, IntoIter: Clone>,
    ) -> Vec<PathBuf> {
        let (files, mut fresh) = (files.into_iter(), Vec::new());
        let Some(tracked) = self.inputs.get_mut(name).filter(|it| !it.files.iter().eq(files.clone())) else {
            return fresh;
        };
        let files: BTreeSet<PathBuf> = files.cloned().collect();
        for dropped in tracked.files.difference(&files) {
            if self.readers.get_mut(dropped).is_some_and(|readers| readers.remove(name) && readers.is_empty()) {
                self.orphans.extend(self.readers.remove_entry(dropped).map(|(file, _)| file));
            }
        }
        for file in files.difference(&tracked.files) {
            let readers = self.readers.entry(file.clone()).or_default();
            fresh.extend(readers.is_empty().then(|| file.clone()));
            readers.insert(name.clone());
        }
        tracked.files = files;
        fresh
    }

    /// Notes that an input was read at `noticed`. Its users become dirty if its version is new, if they still owe a
    /// build, or if they `want`.
    pub fn update(
        &mut self,
        name: &str,
        version: Option<u64>,
        noticed: Instant,
        mut want: impl FnMut(&Recipe) -> bool,
    ) {
        let Some(tracked) = self.inputs.get_mut(name) else { return };
        let is_new = std::mem::replace(&mut tracked.version, version) != version;
        for user in tracked.users.iter().filter(|_| is_new || version.is_some()) {
            if let Some(module) =
                self.modules.get_mut(user).filter(|it| is_new || it.noticed.is_some() || want(&it.recipe))
            {
                module.noticed.get_or_insert(noticed);
                self.dirty.extend(version.map(|_| user.clone()));
            }
        }
    }

    /// Takes a module off the list until one of its inputs is heard of again.
    pub fn postpone(&mut self, recipe: &Recipe, sources: &Sources) {
        self.dirty.remove(recipe.output.path());
        if let Some(module) = self.modules.get_mut(recipe.output.path()) {
            module.noticed.get_or_insert_with(Instant::now);
        }
        // Someone else may have started its front end.
        let names = recipe.inputs().map(|input| &input.name);
        self.translating.extend(names.filter(|name| sources.is_translating(name)).cloned());
    }

    pub fn has_read(&self, recipe: &Recipe) -> bool {
        recipe.inputs().all(|input| self.inputs.get(&input.name).is_some_and(|tracked| tracked.version.is_some()))
    }
}

impl Inputs for Graph {
    fn all(&self) -> impl Iterator<Item = &Input> {
        self.inputs.values().map(|tracked| &tracked.input)
    }

    fn involve(&self, path: &Path) -> bool {
        self.readers.contains_key(path)
    }

    fn are_translated(&self) -> bool {
        self.translating.is_empty()
    }
}
