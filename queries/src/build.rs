//! One build of one module: warm its queries on all threads, check its files, and emit it.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicUsize, Ordering},
};

use rustc_hash::FxHashSet;
use spvd_ir::Symbol;
use spvd_lower::{Code, Global, Role};
use spvd_passes::{ModuleFacts, Target};

use crate::{
    Cancellation, Diagnostic, Module, Pass, Progress, Request,
    database::{Database, Db},
    diagnostic::Problem,
    items, lowering,
    module::{
        Unit,
        emit::emit,
        link::{self, Link},
        target::target,
    },
    parallel::{self, Queue},
    passes::print_after,
    sources::{File, Item},
};

/// With less edited text than this, a build is too short to be worth spreading, reporting or cancelling.
const SHORT_BUILD_BYTES: usize = 64 << 10;

/// How far a module's files had come at some build.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    pub clock: u64,
    edited_bytes: usize,
}

pub(crate) struct Job<'a> {
    pub index: usize,
    request: &'a Request,
    sources: Vec<File>,
    libraries: Vec<File>,
    pub before: Option<Seen>,
    pub now: Seen,
    /// An estimate of the work to do.
    pub edited_bytes: usize,
}

impl<'a> Job<'a> {
    /// What a module costs, however little was edited, in the same unit.
    pub const OVERHEAD_BYTES: usize = 4 << 10;

    pub fn new(db: &Database, index: usize, request: &'a Request, before: Option<Seen>) -> Self {
        // A file that is named twice is linked once.
        let mut named = FxHashSet::default();
        let mut files = |names: &[String]| {
            names.iter().filter_map(|name| db.sources.file(name)).filter(|&file| named.insert(file)).collect()
        };
        let (sources, libraries): (Vec<File>, Vec<File>) = (files(&request.sources), files(&request.libraries));
        let edited_bytes = sources.iter().chain(&libraries).map(|&file| db.sources.source(db, file).edited_bytes).sum();
        let now = Seen { clock: db.sources.clock, edited_bytes };
        Self {
            index,
            request,
            sources,
            libraries,
            before,
            now,
            edited_bytes: edited_bytes - before.map_or(0, |seen| seen.edited_bytes),
        }
    }

    pub fn name(&self) -> &str {
        self.request.sources.first().map_or("", String::as_str)
    }

    pub fn files(&self) -> Vec<File> {
        [&self.sources[..], &self.libraries].concat()
    }

    fn unit<'db>(&self, db: &'db dyn Db) -> Unit<'db> {
        Unit::new(db, Link::new(db, &self.sources, &self.libraries), &self.request.options)
    }

    /// Gives nothing if it is cancelled.
    pub fn run(
        &self,
        db: &Database,
        threads: usize,
        cancellation: &Cancellation,
        report: &(impl Fn(Progress) + Sync),
    ) -> Option<Result<Module, Vec<Diagnostic>>> {
        if self.edited_bytes >= SHORT_BUILD_BYTES && !self.sources.is_empty() {
            self.warm(db, threads, cancellation, report);
            (!cancellation.is_cancelled()).then_some(())?;
        }
        Some(
            self.check(db)
                .and_then(|_| emit(db, self.unit(db)).clone().map_err(|problems| self.diagnose(db, &problems))),
        )
    }

    pub fn print_after(&self, db: &Database, pass: Pass) -> Result<String, Vec<Diagnostic>> {
        Ok(print_after(db, self.unit(db).link(db), self.check(db)?, pass))
    }

    /// The target, if the files are valid IR for it.
    fn check<'db>(&self, db: &'db Database) -> Result<&'db Target, Vec<Diagnostic>> {
        if self.sources.is_empty() {
            return Err(vec![Diagnostic::of_file("", "a module needs a source")]);
        }
        // IR for another target is full of things that are not supported, and the target is what to say.
        let chosen = target(db, self.unit(db)).as_ref();
        let chosen = chosen.map_err(|problem| self.diagnose(db, std::slice::from_ref(problem)))?;
        let mut diagnostics = Vec::new();
        for file in self.files() {
            let mut found = Diagnostic::of_outline(db, db.sources.source(db, file));
            found.extend(self.diagnose(db, items::syntax_problems(db, file)));
            found.sort_by_key(|diagnostic| (diagnostic.line, diagnostic.column));
            diagnostics.extend(found);
        }
        if diagnostics.is_empty() { Ok(chosen.id.target(db)) } else { Err(diagnostics) }
    }

    fn diagnose(&self, db: &Database, problems: &[Problem]) -> Vec<Diagnostic> {
        Diagnostic::of_problems(db, db.sources.source(db, self.sources[0]), problems)
    }

    /// Parses every item, and lowers the functions that the layout is about to ask for. Lowering comes first
    /// and parses as it goes, so that each body is still in the cache.
    fn warm(&self, db: &Database, threads: usize, cancellation: &Cancellation, report: &(impl Fn(Progress) + Sync)) {
        let unit = self.unit(db);
        let Ok(chosen) = target(db, unit) else { return };
        let (target, link) = (chosen.id, unit.link(db));
        let (known, done, least_ids) = (Mutex::new(FxHashSet::default()), AtomicUsize::new(0), AtomicUsize::new(0));
        // Queues the functions that are new, and gives how many are known.
        let lower = |db: &Database, globals: &mut dyn Iterator<Item = Global>, queue: &Queue<Work>| {
            let resolution = link::resolution(db, link);
            let function = |global| match global {
                Global::Function(symbol, role) => Some((resolution.resolve(symbol), role)),
                _ => None,
            };
            let mut functions: Vec<_> =
                globals.filter_map(function).filter(|_| resolution.problems.is_empty()).collect();
            let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
            functions.retain(|&function| known.insert(function));
            queue.extend(functions.into_iter().map(Work::Lower));
            known.len()
        };
        let items = link.files(db).flat_map(|file| items::checked_items(db, file));
        let work = [Work::FindRoots].into_iter().chain(items.map(Work::Parse)).collect();
        parallel::run(db, threads, cancellation, work, |db, work, queue| match work {
            Work::FindRoots => _ = lower(db, &mut link::roots(db, link, target.target(db)), queue),
            Work::Parse(item) => _ = items::parse(db, item),
            // The layout is about to refuse the module.
            Work::Lower(_) if least_ids.load(Ordering::Relaxed) > Code::MAX_BOUND as usize => {}
            Work::Lower(function) => {
                let Ok((_, outline)) = lowering::instantiate(db, function, target, link, ModuleFacts::NONE) else {
                    return;
                };
                least_ids.fetch_add(outline.least_ids as usize, Ordering::Relaxed);
                let used = outline.keys[1..].iter().map(|&key| &db.keys()[key]);
                let total = lower(db, &mut used.filter(|it| matches!(it, Global::Function(..))).cloned(), queue);
                report(Progress::Lowered { index: self.index, done: done.fetch_add(1, Ordering::Relaxed) + 1, total });
            }
        });
    }
}

enum Work {
    /// This reads every header, so the other threads start parsing meanwhile.
    FindRoots,
    Lower((Symbol, Role)),
    Parse(Item),
}
