//! The public face of the database.

use std::{
    num::NonZeroUsize,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use rustc_hash::FxHashMap;

use crate::{
    Diagnostic, Executed, Module, Pass, Recomputed, Request,
    build::{Job, Seen},
    database::Database,
    journal::Journal,
    parallel::{self, Threads},
    sources::Sources,
};

/// A module with more edited text than this gets all the threads to itself.
const LARGE_MODULE_BYTES: usize = 512 << 10;
/// Less garbage than this is never worth a cold build.
const MIN_GARBAGE: usize = 512;

/// The outcome of one request. A panic in the compiler becomes a diagnostic of that request alone.
#[derive(Debug)]
#[non_exhaustive]
pub struct Build {
    /// The module, or at least one reason why there is none.
    pub result: Result<Module, Vec<Diagnostic>>,
    /// What had to be computed.
    pub executed: Executed,
    /// Empty unless [`Compiler::set_explaining`] turned it on.
    pub recomputed: Vec<Recomputed>,
}

/// Stops builds from another thread. Its clones are the same switch.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Stops the builds that were given this. What they have computed is kept.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether `cancel` was called, on this or on a clone.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What [`Compiler::build_many`] reports, from any of its threads.
#[derive(Debug)]
#[non_exhaustive]
pub enum Progress {
    /// A large module is on its way.
    Lowered {
        /// Which request it is.
        index: usize,
        /// How many of its functions are lowered.
        done: usize,
        /// How many are known so far.
        total: usize,
    },
    /// A request is finished.
    Built {
        /// Which request it is.
        index: usize,
        /// Its outcome.
        build: Build,
    },
}

/// Holds sources and everything derived from them.
#[derive(Default)]
pub struct Compiler {
    db: Database,
    threads: Threads,
    explaining: bool,
    /// The state of the sources at each request's last build.
    seen: FxHashMap<Request, Seen>,
    /// How much of the database's growth came from rebuilds and removals, and so may be dead.
    garbage: usize,
}

impl Compiler {
    /// A compiler with no sources.
    pub fn new() -> Self {
        Self::default()
    }

    /// The default is every core. Threads start only for work that is worth them, and never change the output.
    pub fn set_threads(&mut self, threads: NonZeroUsize) {
        self.threads = Threads(Some(threads));
    }

    /// Whether builds fill in [`Build::recomputed`].
    pub fn set_explaining(&mut self, explaining: bool) {
        self.explaining = explaining;
    }

    /// Sets a source to a file's raw bytes, textual IR or bitcode, and returns whether that changed it.
    /// `name` is what diagnostics show.
    pub fn set_source(&mut self, name: &str, bytes: impl AsRef<[u8]> + Into<Vec<u8>>) -> bool {
        let (is_edit, size) = (self.db.sources.file(name).is_some(), self.db.size());
        let changed = self.db.edit(|sources, db| sources.set(db, name, bytes, self.threads));
        self.garbage += if is_edit { self.db.size() - size } else { 0 };
        changed
    }

    /// Forgets a source. A request that still names it fails.
    pub fn remove_source(&mut self, name: &str) {
        if let Some(file) = self.db.sources.file(name) {
            // What was derived from it is freed only with the database.
            self.garbage += self.db.sources.source(&self.db, file).text.len() / 256 + 1;
            self.db.edit(|sources, db| sources.remove(db, name));
        }
    }

    /// Builds one module, computing only what the edits since the last build have touched.
    pub fn build(&mut self, request: &Request) -> Build {
        let built = Mutex::new(None);
        self.build_many(std::slice::from_ref(request), &Cancellation::default(), |progress| {
            if let (Progress::Built { build, .. }, Ok(mut built)) = (progress, built.lock()) {
                *built = Some(build);
            }
        });
        built.into_inner().ok().flatten().expect("a build that is not cancelled is reported")
    }

    /// Builds on all threads. After a cancellation it returns soon, and the unfinished requests are not reported.
    pub fn build_many(&mut self, requests: &[Request], cancellation: &Cancellation, report: impl Fn(Progress) + Sync) {
        requests.iter().for_each(|request| self.require_sources(request));
        let job = |(index, request)| Job::new(&self.db, index, request, self.seen.get(request).copied());
        let jobs: Vec<Job> = requests.iter().enumerate().map(job).collect();
        let (size, finished) = (self.db.size(), Mutex::new(Vec::new()));
        let explaining = self.explaining;
        let run = |db: &Database, job: &Job, threads: usize| {
            Journal::begin(db, explaining);
            if let Some(build) = attempt(db, job, || job.run(db, threads, cancellation, &report)) {
                finished.lock().into_iter().for_each(|mut finished| finished.push(job.index));
                report(Progress::Built { index: job.index, build });
            }
        };

        let (alone, together): (Vec<&Job>, Vec<&Job>) =
            jobs.iter().partition(|job| jobs.len() == 1 || job.edited_bytes > LARGE_MODULE_BYTES);
        let threads = self
            .threads
            .for_text(together.iter().map(|job| job.edited_bytes + Job::OVERHEAD_BYTES).sum())
            .min(together.len());
        parallel::run(&self.db, threads, cancellation, together, |db, job, _| run(db, job, 1));
        for job in alone.into_iter().take_while(|_| !cancellation.is_cancelled()) {
            run(&self.db, job, self.threads.for_text(job.edited_bytes));
        }

        self.garbage += if jobs.iter().all(|job| job.before.is_some()) { self.db.size() - size } else { 0 };
        for index in finished.into_inner().unwrap_or_default() {
            self.seen.insert(requests[index].clone(), jobs[index].now);
        }
    }

    /// The IR of each function of the request's sources after `pass`, in LLVM's syntax. A pass that the target does not
    /// need leaves it as it was. It fails only if the sources are no valid IR.
    pub fn print_after(&mut self, request: &Request, pass: Pass) -> Result<String, Vec<Diagnostic>> {
        self.require_sources(request);
        Job::new(&self.db, 0, request, None).print_after(&self.db, pass)
    }

    fn require_sources(&mut self, request: &Request) {
        for name in request.sources.iter().chain(&request.libraries) {
            if self.db.sources.file(name).is_none() {
                self.db.edit(|sources, db| sources.require(db, name));
            }
        }
    }

    /// Drops what past edits left behind, if that has grown large, and returns whether it did.
    /// The next build of each module then starts cold. Call it when idle; it is cheap when it does nothing.
    pub fn collect_garbage(&mut self) -> bool {
        let is_due = self.garbage >= MIN_GARBAGE.max(self.db.size() / 2);
        if is_due {
            self.forget();
        }
        is_due
    }

    /// Drops all that was derived from the sources, to give back its memory. The sources stay.
    pub fn forget(&mut self) {
        let old: Sources = std::mem::take(&mut self.db).edit(|sources, _| std::mem::take(sources));
        for source in old.into_files().filter(|source| !source.is_removed()) {
            self.db.edit(|sources, db| match &source.unreadable {
                Some(reason) => sources.set_unreadable(db, &source.name, reason),
                None => sources.set_text(db, &source.name, source.text, source.format),
            });
        }
        self.seen.clear();
        self.garbage = 0;
    }
}

/// Runs a job, and turns what this thread's journal then holds into its outcome.
fn attempt(db: &Database, job: &Job, run: impl Fn() -> Option<Result<Module, Vec<Diagnostic>>>) -> Option<Build> {
    let result = loop {
        match catch_unwind(AssertUnwindSafe(&run)) {
            Ok(result) => break result?,
            // Another module's thread panicked in a query that this one waited for. Running it here shows why.
            Err(panic) if panic.is::<salsa::Cancelled>() => {}
            Err(panic) => {
                let cause = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or_else(|| panic.downcast_ref::<&str>().copied());
                let message = format!("internal error in spvd, please report it: {}", cause.unwrap_or("no message"));
                break Err(vec![Diagnostic::of_file(job.name(), &message)]);
            }
        }
    };
    let journal = Journal::take();
    let recomputed = journal.explain(db, &job.files(), job.before.map(|seen| seen.clock));
    Some(Build { result, executed: journal.executed(), recomputed })
}
