//! The inputs of all modules: where each came from, and whether it is ready to be built.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Instant, SystemTime},
};

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_client::{Diagnostic, protocol::Caller};

use super::Texts;
use crate::{
    diagnostic::{self, Severity},
    digest::Digest,
    disk::{Look, Version},
    files::{self, Contents},
    frontend::{Finished, Lane, Order, Produces, Product, Reading, Runner, Translator},
    plan::{Input, Plan, Recipe, UserPath},
    platform::Stamp,
};

pub struct Sources {
    pub texts: Texts,
    pub runner: Runner,
    entries: FxHashMap<Arc<str>, Source>,
    last_version: u64,
}

struct Source {
    state: State,
    /// Differs after every change that its modules must answer with an event.
    version: u64,
    reading: Arc<Reading>,
    warnings: Vec<Diagnostic>,
    /// The files that are known to have changed since `reading`, as the run that is under way should find them.
    expected: FxHashMap<PathBuf, Option<Digest>>,
    length: usize,
    /// Its front end failed only because it has no entry point.
    is_header: bool,
    used: Instant,
    /// When its file was last saved, or its module asked for by name.
    wanted: SystemTime,
}

enum State {
    /// The compiler has its text.
    Read(Option<Digest>),
    Translating,
    Translated(Arc<Product>, Box<Order>),
    Failed(Vec<Diagnostic>),
}

/// On whose behalf front ends run.
#[derive(Clone)]
pub struct Requester {
    pub caller: Arc<Caller>,
    pub lane: Lane,
}

/// What a module is about to be made from.
#[derive(Default)]
pub struct Provenance {
    /// Of each input.
    pub versions: Vec<u64>,
    pub readings: Vec<Arc<Reading>>,
    pub warnings: Vec<Diagnostic>,
}

impl Sources {
    pub fn new(scratch: PathBuf) -> Self {
        Self { texts: Texts::default(), runner: Runner::new(scratch), entries: FxHashMap::default(), last_version: 0 }
    }

    /// Reads an input as it is now, trusting no watcher, or has its front end do so unless nothing can have changed.
    pub fn load(&mut self, input: &Input, requester: &Requester, look: &mut Look) {
        let Some(file) = &input.file else { return };
        let Some(frontend) = &input.frontend else { return self.set_file(input, files::read(&file.path)) };
        let has_started = self.runner.has_started(&input.name);
        let source = self.entry(&input.name);
        source.note_save(look.stamp(&file.path));
        let will_do = match source.state {
            // Should a header have changed under that run, it is noticed before its module is written.
            State::Translating if has_started && frontend.translator.lists_its_inputs() => {
                source.expects(&file.path) == Some(look.digest(&file.path))
            }
            State::Translating => false,
            _ => source.reading.still_holds(look),
        };
        if !will_do {
            source.expected.insert(file.path.clone(), look.digest(&file.path));
            self.translate(input, None, requester);
        }
    }

    pub fn set_memory(&mut self, input: &Input, text: Vec<u8>, requester: &Requester) {
        match files::within_limit(text) {
            Ok(text) if input.frontend.is_some() => self.translate(input, Some(text.into()), requester),
            text => self.set_text(input, text.map_err(|error| diagnostic::unreadable(Path::new(&input.typed), &error))),
        }
    }

    pub fn set_file(&mut self, input: &Input, read: io::Result<Contents>) {
        let Some(file) = &input.file else { return };
        let stamp = read.as_ref().ok().map(|contents| contents.stamp);
        self.set_text(
            input,
            read.map(|contents| contents.bytes).map_err(|error| diagnostic::unreadable(&file.path, &error)),
        );
        let source = self.entry(&input.name);
        source.note_save(stamp);
        // A pipe's stamp does not describe what was read from it.
        let version = stamp.filter(|stamp| stamp.length == source.length as u64 && stamp.length > 0);
        let files = version.map(|stamp| (file.path.clone(), Some(Version::by_stamp(stamp)))).into_iter().collect();
        source.reading = Arc::new(Reading { files, ..Reading::default() });
    }

    fn set_text(&mut self, input: &Input, text: Result<Vec<u8>, Diagnostic>) {
        let length = text.as_ref().map_or(0, Vec::len);
        let digest = text.as_ref().ok().filter(|_| input.needs_digest).map(|bytes| Digest::of(bytes));
        let is_edited = text.map(|bytes| self.texts.set(&input.name, bytes));
        self.last_version += 1;
        let (version, source) = (self.last_version, self.entry(&input.name));
        let (is_same, state) = match (is_edited, &source.state) {
            // A byte-order mark changes a file, though not its text.
            (Ok(false), State::Read(known)) if length == source.length => (true, State::Read(digest.or(*known))),
            (Ok(_), _) => (false, State::Read(digest)),
            (Err(fault), before) => {
                (matches!(before, State::Failed(faults) if faults[0] == fault), State::Failed(vec![fault]))
            }
        };
        (source.state, source.length) = (state, length);
        if !is_same {
            source.version = version;
        }
    }

    /// Hears what one of the files behind an input now holds, and has its front end run again if that is news.
    pub fn notice(&mut self, input: &Input, file: &Path, now: Option<Version>, requester: &Requester) {
        let Some(source) = self.entries.get_mut(&input.name) else { return };
        let (digest, is_own) = (now.map(|version| version.digest), input.is_file(file));
        // A run that is yet to start will read the new text, and one that is running may itself write what it names.
        let is_taken_care_of = matches!(source.state, State::Translating)
            && !is_own
            && (!self.runner.has_started(&input.name) || source.reading.scripts.contains(file));
        if is_taken_care_of || source.expects(file) == Some(digest) {
            return;
        }
        source.note_save(now.filter(|_| is_own).map(|version| version.stamp));
        source.expected.insert(file.to_owned(), digest);
        self.translate(input, None, requester);
    }

    /// Moves an input ahead of those that were saved or asked for earlier.
    pub fn prefer(&mut self, name: &Arc<str>) {
        self.entry(name).wanted = SystemTime::now();
    }

    fn translate(&mut self, input: &Input, text: Option<Arc<[u8]>>, Requester { caller, lane }: &Requester) {
        let Some(frontend) = input.frontend.clone() else { return };
        let path = input.file.as_ref().map_or_else(|| caller.directory.join(&input.typed), |file| file.path.clone());
        let source = self.entry(&input.name);
        source.state = State::Translating;
        let (previous, wanted) = (source.reading.clone(), source.wanted);
        let order = Order { frontend, caller: caller.clone(), input: path, text, previous, lane: *lane, wanted };
        self.runner.order(&input.name, order);
    }

    /// Takes in a front end's result, and gives the name of its source unless it came too late.
    pub fn accept(&mut self, finished: Finished) -> Option<Arc<str>> {
        let (name, order, translation) = self.runner.accept(finished)?;
        self.last_version += 1;
        let (version, source) = (self.last_version, self.entry(&name));
        (source.version, source.expected) = (version, FxHashMap::default());
        (source.reading, source.warnings) = (Arc::new(translation.reading), translation.warnings);
        source.is_header = translation.is_header;
        source.length = translation.product.as_ref().map_or(0, |product| product.bytes.len());
        source.state = match translation.product {
            Ok(product) => State::Translated(product, Box::new(Order { previous: Arc::default(), ..order })),
            Err(diagnostics) => State::Failed(diagnostics),
        };
        Some(name)
    }

    fn entry(&mut self, name: &Arc<str>) -> &mut Source {
        let used = Instant::now();
        let new = || Source {
            state: State::Translating,
            version: 0,
            reading: Arc::default(),
            warnings: Vec::new(),
            expected: FxHashMap::default(),
            length: 0,
            is_header: false,
            used,
            wanted: SystemTime::UNIX_EPOCH,
        };
        let source = self.entries.entry(name.clone()).or_insert_with(new);
        source.used = used;
        source
    }

    fn state(&self, name: &str) -> Option<&State> {
        self.entries.get(name).map(|source| &source.state)
    }

    /// `None` until the source has been read or translated.
    pub fn version(&self, name: &str) -> Option<u64> {
        self.entries.get(name).filter(|source| !matches!(source.state, State::Translating)).map(|source| source.version)
    }

    pub fn is_translating(&self, name: &str) -> bool {
        matches!(self.state(name), Some(State::Translating))
    }

    pub fn has_failed(&self, name: &str) -> bool {
        matches!(self.state(name), Some(State::Failed(_)))
    }

    pub fn is_header(&self, name: &str) -> bool {
        self.entries.get(name).is_some_and(|source| source.is_header)
    }

    /// A warning for each file that was passed over as a header though no input includes it, and so may be a shader.
    pub fn unused_headers<'a>(
        &self,
        headers: impl Iterator<Item = &'a Recipe>,
        inputs: impl Iterator<Item = &'a Input>,
    ) -> Vec<Diagnostic> {
        let mut headers: BTreeMap<&Path, &Recipe> = headers.map(|recipe| (recipe.source(), recipe)).collect();
        if !headers.is_empty() {
            let included = |input: &'a Input| {
                self.reading(&input.name).into_iter().flat_map(|it| it.found()).filter(|file| !input.is_file(file))
            };
            let names: FxHashSet<_> = inputs.flat_map(included).map(Path::file_name).collect();
            headers.retain(|path, _| !names.contains(&path.file_name()));
        }
        let warn = |recipe: &Recipe| {
            let reason = self.failures(recipe).into_iter().next()?.message;
            Some(Severity::Warning.at(&recipe.sources[0].typed, 1, 1, format_args!("this file is skipped: {reason}")))
        };
        headers.into_values().filter_map(warn).collect()
    }

    pub fn are_ready(&self, recipe: &Recipe) -> bool {
        recipe.inputs().all(|input| self.version(&input.name).is_some())
    }

    pub fn wanted(&self, recipe: &Recipe) -> Option<SystemTime> {
        self.entries.get(&recipe.sources[0].name).map(|source| source.wanted)
    }

    /// Why the recipe's inputs could not be had. Empty if they all could.
    pub fn failures(&self, recipe: &Recipe) -> Vec<Diagnostic> {
        let states = recipe.inputs().filter_map(|input| self.state(&input.name));
        states
            .flat_map(|state| if let State::Failed(diagnostics) = state { &diagnostics[..] } else { &[] })
            .cloned()
            .collect()
    }

    pub fn provenance(&self, recipe: &Recipe) -> Provenance {
        let mut provenance = Provenance::default();
        for source in recipe.inputs().filter_map(|input| self.entries.get(&input.name)) {
            provenance.versions.push(source.version);
            provenance.readings.push(source.reading.clone());
            provenance.warnings.extend_from_slice(&source.warnings);
        }
        provenance
    }

    /// The first of the recipe's inputs that is a module already.
    pub fn spirv(&self, recipe: &Recipe) -> Option<&Product> {
        recipe.inputs().find_map(|input| match self.state(&input.name)? {
            State::Translated(product, order) if order.frontend.translator.produces() == Produces::Spirv => {
                Some(&**product)
            }
            _ => None,
        })
    }

    /// All that decides a module, if it has a front end.
    pub fn module_key(&self, recipe: &Recipe) -> Option<Digest> {
        let digest = |input: &Input| match self.state(&input.name).filter(|_| input.needs_digest)? {
            State::Read(digest) => *digest,
            State::Translated(product, _) => Some(product.digest),
            State::Translating | State::Failed(_) => None,
        };
        let digests: Vec<Digest> = recipe.inputs().map(digest).collect::<Option<_>>()?;
        Some(Digest::of_value(("module", digests, recipe.sources.len(), &recipe.settings.options)))
    }

    /// Gives the compiler what the recipe's front ends made. It never sees the IR of a module that is found ready-made.
    pub fn supply(&mut self, recipe: &Recipe) {
        for input in recipe.inputs() {
            if let Some(State::Translated(product, order)) = self.entries.get(&input.name).map(|source| &source.state) {
                if let Translator::Cargo(_) = order.frontend.translator {
                    self.texts.lend_parts(&input.name, &spvd_rust::files_of(&product.bytes));
                    continue;
                }
                let is_one_of_many = order.frontend.translator.rule().is_none() || !recipe.permutation.is_empty();
                self.texts.lend(&input.name, &product.bytes, is_one_of_many);
            }
        }
    }

    /// One of the compiler's diagnostics, at the place in the user's source if the front end can tell it.
    pub fn locate(&self, fault: &spvd_queries::Diagnostic) -> Diagnostic {
        let (input, part) = self.texts.owner(&fault.file);
        let traced = match self.state(input) {
            Some(State::Translated(product, order)) => order.trace(product, part, fault, &self.runner.workshop),
            _ => None,
        };
        traced.unwrap_or_else(|| diagnostic::from_compiler(fault))
    }

    pub fn reading(&self, name: &str) -> Option<&Arc<Reading>> {
        self.entries.get(name).map(|source| &source.reading)
    }

    /// What a module is made from: the files that its plan names, and the others that its front ends read.
    pub fn prerequisites<'a>(&'a self, plan: &'a Plan, recipe: &'a Recipe) -> (Vec<&'a UserPath>, Vec<&'a Path>) {
        let named: Vec<&UserPath> = recipe.files().chain(&plan.manifest).collect();
        let read = recipe.inputs().filter_map(|input| self.reading(&input.name)).flat_map(|reading| reading.found());
        let headers = read.filter(|path| named.iter().all(|file| file.path != *path)).collect();
        (named, headers)
    }

    /// Each source's name, length and time of last use.
    pub fn usage(&self) -> impl Iterator<Item = (&Arc<str>, usize, Instant)> {
        self.entries.iter().map(|(name, source)| (name, source.length, source.used))
    }

    pub fn remove(&mut self, name: &str) {
        self.runner.cancel(name);
        self.entries.remove(name);
        self.texts.remove(name);
    }
}

impl Source {
    /// What its next product is believed to be made from, of a file. `None` if nothing is known of that one.
    fn expects(&self, file: &Path) -> Option<Option<Digest>> {
        let read = || Some(self.reading.files.get(file)?.map(|version| version.digest));
        self.expected.get(file).copied().or_else(read)
    }

    fn note_save(&mut self, stamp: Option<Stamp>) {
        if let Some(saved) = stamp.and_then(|stamp| stamp.modified) {
            self.wanted = self.wanted.max(saved.min(SystemTime::now()));
        }
    }
}
