//! The compiler's sources: where each came from, and whether it is ready to be built.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use rustc_hash::FxHashMap;
use spvd_client::{Diagnostic, protocol::Caller};
use spvd_queries::Compiler;

use crate::{
    files,
    frontend::{Finished, Order, Reading, Runner, Surroundings},
    plan::{self, Input, Place, Plan, Recipe},
};

pub struct Sources {
    pub compiler: Compiler,
    pub runner: Runner,
    entries: FxHashMap<String, Source>,
    last_version: u64,
}

struct Source {
    state: State,
    /// Differs after every change that its modules must answer with an event.
    version: u64,
    /// Empty unless a front end makes it.
    reading: Reading,
    surroundings: Option<Surroundings>,
    length: usize,
    used: Instant,
}

#[derive(PartialEq, Eq)]
enum State {
    Loaded,
    Translating,
    Failed(Vec<Diagnostic>),
}

/// When a front end runs again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rerun {
    IfFilesChanged,
    /// Also after a failure, without a depfile, and if its surroundings have changed.
    UnlessAllIsKnown,
}

impl Sources {
    pub fn new(scratch: PathBuf) -> Self {
        Self { compiler: Compiler::new(), runner: Runner::new(scratch), entries: FxHashMap::default(), last_version: 0 }
    }

    /// Reads an input as it is now, or has its front end do so.
    pub fn load(&mut self, input: &Input, caller: &Arc<Caller>) {
        let Some(file) = &input.file else { return };
        match &input.frontend {
            None => self.set_file(input, files::read(&file.path)),
            Some(_) => self.translate(input, caller, Rerun::UnlessAllIsKnown),
        }
    }

    pub fn set_file(&mut self, input: &Input, read: io::Result<Vec<u8>>) {
        let path = input.file.as_ref().map_or(Path::new(&input.name), |file| &file.path);
        self.set(&input.name, read.map_err(|error| vec![plan::unreadable(path, &error)]));
    }

    pub fn translate(&mut self, input: &Input, caller: &Arc<Caller>, rerun: Rerun) {
        let (Some(file), Some(frontend)) = (&input.file, &input.frontend) else { return };
        let source = self.entry(&input.name);
        let known = source.reading.keys().chain([&file.path]);
        let expected: Reading = known.map(|path| (path.clone(), files::fingerprint(path))).collect();
        let order = Order { frontend: frontend.clone(), caller: caller.clone(), input: file.path.clone(), expected };
        let is_known = || frontend.lists_its_inputs() && source.surroundings == Some(order.surroundings());
        if order.expected == source.reading && (rerun == Rerun::IfFilesChanged || is_known()) {
            return;
        }
        (source.reading, source.surroundings) = (order.expected.clone(), None);
        if let Err(error) = file.path.metadata() {
            self.runner.cancel(&input.name);
            return self.set_file(input, Err(error));
        }
        source.state = State::Translating;
        self.runner.order(&input.name, order);
    }

    /// Takes in a front end's result, and gives the name of its source unless it came too late.
    pub fn accept(&mut self, finished: Finished) -> Option<String> {
        let (name, translation) = self.runner.accept(finished)?;
        let source = self.entry(&name);
        (source.reading, source.surroundings) = (translation.reading, translation.surroundings);
        self.set(&name, translation.ir);
        Some(name)
    }

    fn set(&mut self, name: &str, text: Result<Vec<u8>, Vec<Diagnostic>>) {
        let length = text.as_ref().map_or(0, Vec::len);
        let (changed, state) = match text {
            Ok(bytes) => (self.compiler.set_source(name, bytes), State::Loaded),
            Err(diagnostics) => (false, State::Failed(diagnostics)),
        };
        self.last_version += 1;
        let (version, source) = (self.last_version, self.entry(name));
        // A byte-order mark changes a file, though not its text.
        if changed || length != source.length || state != source.state {
            (source.state, source.version, source.length) = (state, version, length);
        }
    }

    fn entry(&mut self, name: &str) -> &mut Source {
        let used = Instant::now();
        let new = || Source {
            state: State::Translating,
            version: 0,
            reading: Reading::new(),
            surroundings: None,
            length: 0,
            used,
        };
        let source = self.entries.entry(name.to_owned()).or_insert_with(new);
        source.used = used;
        source
    }

    /// `None` until the source has been read or translated.
    pub fn version(&self, name: &str) -> Option<u64> {
        self.entries.get(name).filter(|source| source.state != State::Translating).map(|source| source.version)
    }

    pub fn is_translating(&self, name: &str) -> bool {
        self.entries.get(name).is_some_and(|source| source.state == State::Translating)
    }

    pub fn are_ready(&self, recipe: &Recipe) -> bool {
        recipe.inputs().all(|input| self.version(&input.name).is_some())
    }

    /// Why the recipe's inputs could not be had. Empty if they all could.
    pub fn failures(&self, recipe: &Recipe) -> Vec<Diagnostic> {
        let states = recipe.inputs().filter_map(|input| Some(&self.entries.get(&input.name)?.state));
        states
            .flat_map(|state| if let State::Failed(diagnostics) = state { &diagnostics[..] } else { &[] })
            .cloned()
            .collect()
    }

    /// The files that a source's front end read, the source among them.
    pub fn files_behind(&self, name: &str) -> impl Iterator<Item = &PathBuf> {
        self.entries.get(name).into_iter().flat_map(|source| source.reading.keys())
    }

    /// What a module is made from: the files that its plan names, and the others that its front ends read.
    pub fn prerequisites<'a>(&'a self, plan: &'a Plan, recipe: &'a Recipe) -> (Vec<&'a Place>, Vec<&'a Path>) {
        let named: Vec<&Place> = recipe.files().chain(&plan.manifest).collect();
        let read = recipe.inputs().flat_map(|input| self.files_behind(&input.name));
        let headers = read.filter(|path| named.iter().all(|file| file.path != **path)).map(PathBuf::as_path).collect();
        (named, headers)
    }

    pub fn has_missed_a_change(&self, name: &str, file: &Path) -> bool {
        self.entries.get(name).is_some_and(|source| source.reading.get(file) != Some(&files::fingerprint(file)))
    }

    /// Each source's name, length and time of last use.
    pub fn usage(&self) -> impl Iterator<Item = (&str, usize, Instant)> {
        self.entries.iter().map(|(name, source)| (name.as_str(), source.length, source.used))
    }

    pub fn remove(&mut self, name: &str) {
        self.runner.cancel(name);
        self.entries.remove(name);
        self.compiler.remove_source(name);
    }
}
