//! Building modules and putting them in place, for one command or for a daemon's whole life.

pub mod emit;
mod foreign;
pub mod guard;
mod job;
mod meter;
mod module;
mod record;
mod sources;
pub mod summary;
mod texts;
mod validate;

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

pub use job::Job;
pub use meter::Meter;
pub use module::Module;
use parking_lot::Mutex;
use record::Built;
pub use record::{Attempt, Record};
use rustc_hash::{FxHashMap, FxHashSet};
use sources::Provenance;
pub use sources::{Requester, Sources};
use spvd_client::{
    Diagnostic, Event,
    protocol::{Caller, Detail},
};
use spvd_queries::{Build, Cancellation, Progress};
use texts::Texts;

use crate::{
    cache::Cache,
    diagnostic,
    digest::Digest,
    disk::{Disk, Look},
    plan::Recipe,
    platform::Stamp,
    shared::Shared,
};

/// How many modules are built in one go, for each thread. Between such batches, other work gets its turn.
const BATCH_PER_THREAD: usize = 32;

/// One module to build now.
pub struct Task {
    pub recipe: Arc<Recipe>,
    pub caller: Arc<Caller>,
    pub occasion: Occasion,
    pub noticed: Instant,
    pub audience: Audience,
    /// The output must not be older than this, nor than what the module is made from.
    pub manifest: Option<PathBuf>,
    /// Whether to report it as outdated, with nothing written, if its files have changed since they were read.
    pub must_be_current: bool,
    /// Why its output must not be written.
    pub refusal: Option<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// `spvd build`, in a process of its own.
    Once,
    /// A client asked the daemon.
    Asked,
    /// A watched file was saved.
    Saved,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Audience {
    /// The output is written, and anyone may hear of it.
    Everyone,
    /// Only this watch's subscribers get the module, since the output is that of a watch with other options.
    Subscribers(u64),
}

/// An event with absolute paths, and the module that it announces.
#[derive(Clone)]
pub struct Notice {
    pub event: Event,
    pub module: Option<Arc<Module>>,
    /// A library changed, but not the part that this module uses.
    pub is_routine: bool,
}

impl From<Event> for Notice {
    fn from(event: Event) -> Self {
        Self { event, module: None, is_routine: false }
    }
}

/// Gives an update the words and reflection of its module, if the client wants them.
pub fn with_detail(mut event: Event, module: Option<&Module>, detail: Detail) -> Event {
    if let (Event::Built(update), Some(module), Detail::Modules) = (&mut event, module, detail) {
        update.words = module.words().to_vec();
        // A module that cannot be described is still worth having.
        update.reflection = diagnostic::contain(&update.module, || Ok(module.reflection())).unwrap_or_default();
    }
    event
}

#[expect(clippy::large_enum_variant, reason = "a report is passed on at once, and never stored")]
pub enum Report {
    Lowered {
        done: usize,
        total: usize,
    },
    Finished(Notice),
    /// Its inputs must be read again.
    Outdated,
    /// A pattern matched it, but it is a header and no module.
    Skipped,
}

pub struct Builder {
    pub sources: Sources,
    pub records: FxHashMap<(Audience, PathBuf), Arc<Mutex<Record>>>,
    /// The modules that have a front end, by all that decides them.
    modules: Shared<Module>,
    /// `None` for one on each core.
    threads: Option<NonZeroUsize>,
}

/// One call of `Builder::run`.
struct Batch<'a, R> {
    tasks: &'a [Task],
    records: Vec<Arc<Mutex<Record>>>,
    provenances: Vec<Provenance>,
    keys: Vec<Option<Digest>>,
    disk: &'a Disk,
    report: Mutex<R>,
}

impl Builder {
    /// Front ends keep their files under `scratch`.
    pub fn new(scratch: PathBuf) -> Self {
        Self {
            sources: Sources::new(scratch),
            records: FxHashMap::default(),
            modules: Shared::default(),
            threads: None,
        }
    }

    pub fn set_threads(&mut self, threads: Option<NonZeroUsize>) {
        self.threads = threads;
        if let Some(threads) = threads {
            self.sources.texts.compiler.set_threads(threads);
        }
    }

    /// How many of so many waiting modules to build in one go.
    pub fn batch_size(&self, waiting: usize) -> usize {
        if waiting <= BATCH_PER_THREAD {
            return waiting;
        }
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        waiting.min(BATCH_PER_THREAD * threads.map_or(1, NonZeroUsize::get))
    }

    pub fn record(&mut self, recipe: &Recipe, audience: Audience) -> Arc<Mutex<Record>> {
        let key = recipe.output.file().map_or(recipe.source(), |output| &output.path);
        self.records.entry((audience, key.to_owned())).or_default().clone()
    }

    /// Whether a file is just as this builder left it.
    fn wrote(&self, output: &Path, stamp: Stamp) -> bool {
        self.records.get(&(Audience::Everyone, output.to_owned())).is_some_and(|record| record.lock().left(stamp))
    }

    /// Builds tasks whose sources are ready, and reports on each by its index as soon as its output is in place.
    /// After a cancellation, some are never reported.
    pub fn run(&mut self, tasks: &[Task], cancellation: &Cancellation, report: impl FnMut(usize, Report) + Send) {
        let workshop = self.sources.runner.workshop.clone();
        let batch = Batch {
            tasks,
            records: tasks.iter().map(|task| self.record(&task.recipe, task.audience)).collect(),
            provenances: tasks.iter().map(|task| self.sources.provenance(&task.recipe)).collect(),
            keys: tasks.iter().map(|task| self.sources.module_key(&task.recipe)).collect(),
            disk: &workshop.disk,
            report: Mutex::new(report),
        };
        // Of tasks that come to the same module, the first is compiled and the others then find it.
        let (mut first, mut repeats, mut keys) = (Vec::new(), Vec::new(), FxHashSet::default());
        for at in (0..tasks.len()).take_while(|_| !cancellation.is_cancelled()) {
            let recipe = &tasks[at].recipe;
            // A save that takes the entry point from a module that is in use is news.
            let was_built = || batch.records[at].lock().has_module() && recipe.output.path().exists();
            if recipe.may_be_header
                && self.sources.is_header(&recipe.sources[0].name)
                && !(tasks[at].occasion == Occasion::Saved && was_built())
            {
                batch.report.lock()(at, Report::Skipped);
                continue;
            }
            match self.ready_made(&tasks[at], batch.keys[at]) {
                Some(outcome) => batch.conclude(at, outcome.map(Built::from)),
                None if batch.keys[at].is_none_or(|key| keys.insert(key)) => first.push(at),
                None => repeats.push(at),
            }
        }
        self.compile(&batch, &first, cancellation);
        repeats.retain(|at| {
            let found = batch.keys[*at].and_then(|key| self.modules.get(key));
            found.map(|module| batch.conclude(*at, Ok(module.into()))).is_none()
        });
        self.compile(&batch, &repeats, cancellation);
    }

    /// A task's outcome, if it takes no compiling.
    fn ready_made(&self, task: &Task, key: Option<Digest>) -> Option<Result<Arc<Module>, Vec<Diagnostic>>> {
        let recipe = &*task.recipe;
        let mut failures = self.sources.failures(recipe);
        failures.extend(task.refusal.clone().filter(|_| failures.is_empty()));
        if !failures.is_empty() {
            return Some(Err(failures));
        }
        if let Some(product) = self.sources.spirv(recipe) {
            let module = match recipe.inputs().count() {
                1 => Module::foreign(&product.bytes, &recipe.settings.options),
                _ => Err("what another compiler produces as SPIR-V cannot be linked".to_owned()),
            };
            return Some(module.map(Arc::new).map_err(|reason| vec![diagnostic::about(recipe.source(), reason)]));
        }
        let key = key?;
        let cached = || Some(self.modules.insert(key, Arc::new(Module::Stored(task.cache()?.get(key)?))));
        self.modules.get(key).or_else(cached).map(Ok)
    }

    fn compile<R: FnMut(usize, Report) + Send>(&mut self, batch: &Batch<R>, chosen: &[usize], cancel: &Cancellation) {
        if chosen.is_empty() || cancel.is_cancelled() {
            return;
        }
        self.sources.texts.make_room();
        chosen.iter().for_each(|at| self.sources.supply(&batch.tasks[*at].recipe));
        let requests: Vec<_> = chosen.iter().map(|at| self.sources.texts.request(&batch.tasks[*at].recipe)).collect();
        let refused = Mutex::new(Vec::new());
        self.sources.texts.compiler.build_many(&requests, cancel, |progress| match progress {
            Progress::Built { index, build: Build { result: Ok(module), executed, recomputed, .. } } => {
                let (at, module) = (chosen[index], Arc::new(Module::Compiled(module)));
                batch.conclude(at, Ok(Built { module: module.clone(), executed, recomputed }));
                if let Some(key) = batch.keys[at] {
                    batch.tasks[at].store_in_cache(key, &self.modules.insert(key, module));
                }
            }
            Progress::Built { index, build: Build { result: Err(faults), .. } } => {
                refused.lock().push((chosen[index], faults));
            }
            Progress::Lowered { index, done, total } => {
                batch.report.lock()(chosen[index], Report::Lowered { done, total })
            }
            _ => {}
        });
        for (at, faults) in refused.into_inner() {
            let mut located: Vec<_> = faults.iter().map(|fault| self.sources.locate(fault)).collect();
            located.dedup();
            batch.conclude(at, Err(located));
        }
    }
}

impl<R: FnMut(usize, Report)> Batch<'_, R> {
    fn conclude(&self, at: usize, outcome: Result<Built, Vec<Diagnostic>>) {
        let (task, provenance, mut look) = (&self.tasks[at], &self.provenances[at], Look::new(self.disk));
        // Written now, it would be newer than a save that it knows nothing of.
        if task.must_be_current && provenance.readings.iter().any(|it| it.outdated(&mut look).next().is_some()) {
            return self.report.lock()(at, Report::Outdated);
        }
        // The record stays locked so that events about one output keep the order of its generations.
        let mut record = self.records[at].lock();
        let notice = record.conclude(task, provenance, outcome);
        self.report.lock()(at, Report::Finished(notice));
        record.displaced = None;
    }
}

impl Task {
    /// The cache, if each of its front ends may use it.
    fn cache(&self) -> Option<Cache> {
        let mut frontends = self.recipe.inputs().filter_map(|input| input.frontend.as_ref());
        frontends.all(|frontend| frontend.translator.is_cached()).then(|| Cache::of(&self.caller))?
    }

    fn store_in_cache(&self, key: Digest, module: &Module) {
        if let Some(cache) = self.cache()
            && let Ok(Some(stored)) = diagnostic::contain(&self.recipe.name, || Ok(module.to_stored()))
        {
            cache.put(key, &stored);
        }
    }
}
