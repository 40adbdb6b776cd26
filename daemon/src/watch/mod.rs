//! A watched project: from news of its files to the modules that must be built.

mod debounce;
mod deletions;
mod examine;
mod faults;
mod graph;
mod inbox;
mod notifier;
mod poller;
mod reload;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    io,
    ops::Bound,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use debounce::{Debounce, Debouncer};
pub use deletions::Deletions;
use faults::{Faults, Step};
use graph::Graph;
pub use inbox::{Alarm, Trigger};
use inbox::{Change, Inbox};
use spvd_client::{Diagnostic, Error, Event, Project, WatchStatus, protocol::Caller};

use crate::{
    build::{
        Audience, Builder, Notice, Occasion, Requester, Sources, Task,
        guard::{Guard, Inputs, Verdict},
        summary,
    },
    diagnostic, environment, files,
    frontend::Lane,
    plan::{self, Destination, Plan, Recipe},
};

/// How long `ready` waits for a source that is open for writing. Its writer may never close it.
const WAIT_FOR_WRITERS: Duration = Duration::from_secs(1);
/// How long the summaries wait for front ends that are still at work.
const WAIT_FOR_FRONTENDS: Duration = Duration::from_secs(2);

/// A source of changes.
trait Observer: Send {
    /// From now on, reports changes of what `path` leads to. Call it again after each report, as the way may be new.
    fn follow(&mut self, path: &Path, interest: Interest) -> io::Result<()>;
    fn forget(&mut self, path: &Path, interest: Interest);
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Interest {
    /// The thing itself, which need not exist yet.
    Entry,
    /// A directory and each name in it.
    Contents,
}

pub struct Watch {
    pub project: Project,
    pub plan: Plan,
    pub is_ready: bool,
    pub audience: Audience,
    lane: Lane,
    writers_awaited_until: Instant,
    notices: Vec<Notice>,
    faults: Faults,
    graph: Graph,
    observer: Box<dyn Observer>,
    inbox: Arc<Inbox>,
    directories: BTreeMap<PathBuf, ()>,
    debouncer: Debouncer,
    /// Sources that may lack one of their modules, as another has its output or the plan is new.
    claimants: BTreeMap<PathBuf, ()>,
    manifest_hash: Option<u64>,
    /// The paths that the manifest on disk was refused for.
    obstacles: BTreeSet<PathBuf>,
    /// Since when the summaries have been out of date.
    summaries_are_stale: Option<Instant>,
    /// When to see whether the outputs are still there, as their directory has come or gone.
    outputs_due: Option<Instant>,
}

impl Watch {
    pub fn new(project: Project, plan: Plan, alarm: Arc<Alarm>, builder: &mut Builder) -> Result<Self, Error> {
        let reads_stdin = project.inputs.iter().any(|input| input == Path::new("-"));
        if reads_stdin || plan.output == Destination::Stdout || plan.summaries().contains(&&Destination::Stdout) {
            return Err(plan::usage("a watch reads and writes files, so it has no use for `-`"));
        }
        if let Err(error) = plan.root.metadata() {
            return Err(plan::refused(diagnostic::unreadable(
                files::shorten(&plan.caller.directory, &plan.root),
                &error,
            )));
        }
        if project.inputs.is_empty() {
            plan.recipes()?;
        } else if plan.is_single() || plan.has_summaries() {
            plan.check_destinations(&plan.scan().0)?;
        }
        let inbox = Arc::new(Inbox::new(alarm));
        let observer = match project.poll {
            true => poller::Poller::new(inbox.clone()).map(|poller| Box::new(poller) as Box<dyn Observer>),
            false => notifier::Notifier::new(inbox.clone()).map(|notifier| Box::new(notifier) as _),
        };
        let mut watch = Self {
            observer: observer.map_err(|error| plan::refused(faults::unwatchable(&plan.root, &error)))?,
            inbox,
            audience: Audience::Everyone,
            lane: Lane::new(plan.jobs),
            project,
            plan,
            notices: Vec::new(),
            faults: Faults::default(),
            is_ready: false,
            writers_awaited_until: Instant::now() + WAIT_FOR_WRITERS,
            graph: Graph::default(),
            directories: BTreeMap::new(),
            debouncer: Debouncer::default(),
            claimants: BTreeMap::new(),
            manifest_hash: None,
            obstacles: BTreeSet::new(),
            summaries_are_stale: Some(Instant::now()),
            outputs_due: None,
        };
        if let Some(manifest) = watch.plan.manifest.clone() {
            // Reading it again, now that it is watched, leaves no gap for a save to fall in.
            watch.follow(&manifest.path);
            watch.manifest_hash = files::read(&manifest.path).ok().map(|it| files::hash(it.bytes));
            watch.plan = watch.plan.reloaded(&watch.project)?;
        }
        watch.survey(builder);
        Ok(watch)
    }

    pub fn has_outputs_of(&self, plan: &Plan) -> bool {
        let is_manifest = self.project.inputs.is_empty();
        self.plan.root == plan.root && (is_manifest || self.plan.output.path() == plan.output.path())
    }

    /// Whether watching this project, which has the same root and output, would change nothing.
    pub fn does_the_same(&self, project: &Project, plan: &Plan) -> bool {
        let paths = |plan: &Plan| {
            let manifest = plan.manifest.as_ref().map(|manifest| manifest.path.clone());
            (manifest, plan.summaries().map(|summary| summary.path().to_owned()))
        };
        let options = |project: &Project, plan: &Plan| {
            let (mut options, absolute) =
                (project.options.clone(), |path: &PathBuf| files::absolute(&plan.caller.directory, path));
            options.source.include = options.source.include.iter().map(absolute).collect();
            (options, project.poll, project.inputs.iter().map(absolute).collect::<Vec<_>>())
        };
        options(&self.project, &self.plan) == options(project, plan) && paths(&self.plan) == paths(plan)
    }

    /// Whether it runs programs, and in another environment than this caller's.
    pub fn runs_tools_unlike(&self, caller: &Caller) -> bool {
        let runs_tools = |recipe: &Recipe| recipe.settings.validate || recipe.inputs().any(|it| it.frontend.is_some());
        environment::lasting(&self.plan.caller) != environment::lasting(caller) && self.recipes().any(runs_tools)
    }

    /// A watch that comes to write the outputs, or stops doing so, builds everything for its new audience.
    pub fn set_audience(&mut self, audience: Audience) {
        if std::mem::replace(&mut self.audience, audience) != audience {
            self.graph.dirty.extend(self.graph.modules.keys().cloned());
        }
    }

    fn requester(&self) -> Requester {
        Requester { caller: self.plan.caller.clone(), lane: self.lane }
    }

    /// Looks at all that was reported, or has come due.
    pub fn catch_up(&mut self, builder: &mut Builder) {
        for (path, change) in self.inbox.take() {
            if path == self.output_directory() {
                self.follow_outputs();
                self.outputs_due = Some(Instant::now() + debounce::ABSENCE);
            }
            match change {
                Change::InProgress => self.debouncer.writing(path),
                Change::Unspecified => self.debouncer.recheck_soon(path),
                Change::Complete => {
                    self.debouncer.finished(&path);
                    self.examine(&path, Debounce::default(), builder);
                }
            }
        }
        for (path, debounce) in self.debouncer.take_due() {
            self.examine(&path, debounce, builder);
        }
        if self.outputs_due.take_if(|due| *due <= Instant::now()).is_some() {
            self.restore_outputs(builder);
        }
    }

    /// When there is next something to do, with no more news.
    pub fn deadline(&self) -> Option<Instant> {
        let now = (!self.graph.dirty.is_empty()).then(Instant::now);
        let summaries = self.summaries_are_stale.filter(|_| self.is_ready).map(|since| since + WAIT_FOR_FRONTENDS);
        [now, summaries, self.outputs_due, self.debouncer.deadline()].into_iter().flatten().min()
    }

    /// How many modules are to be built, or are waiting for a front end.
    pub fn backlog(&self) -> usize {
        self.graph.dirty.len() + self.graph.translating.len()
    }

    pub fn is_busy(&self) -> bool {
        self.backlog() > 0
    }

    /// A batch of modules to build now, those first that were last saved or asked for. Each stays dirty until `built`
    /// hears of it, so a cancelled one is offered again.
    pub fn tasks(&mut self, builder: &Builder) -> Vec<Task> {
        let sources = &builder.sources;
        if self.graph.translating.is_empty() {
            self.graph.dirty.extend(self.graph.deferred.drain(..));
        }
        self.graph.dirty.retain(|output| self.graph.modules.contains_key(output));
        let mut dirty: Vec<_> = self.graph.dirty.iter().map(|output| (output, &self.graph.modules[output])).collect();
        dirty.sort_by_cached_key(|(_, module)| Reverse(sources.wanted(&module.recipe)));
        let (guard, size) = (Guard::new(&self.plan, &self.graph, sources), builder.batch_size(dirty.len()));
        let (mut tasks, mut waiting, mut deferred) = (Vec::new(), Vec::new(), Vec::new());
        for (output, module) in dirty {
            let recipe = &module.recipe;
            // One that must wait for an input becomes dirty again when the input comes.
            if !self.graph.has_read(recipe) || !sources.are_ready(recipe) {
                waiting.push(recipe.clone());
                continue;
            }
            // A checkout may take a source away with what it needs. That is a removal, not a failure.
            if !recipe.source().exists() {
                self.debouncer.found_missing(recipe.source());
                waiting.push(recipe.clone());
                continue;
            }
            let refusal = match (self.audience == Audience::Everyone).then(|| guard.judge(recipe, builder)) {
                None | Some(Verdict::Write) => None,
                Some(Verdict::Refuse(reason)) => Some(reason),
                Some(Verdict::Wait) => {
                    deferred.push(output.clone());
                    waiting.push(recipe.clone());
                    continue;
                }
            };
            tasks.push(Task {
                recipe: recipe.clone(),
                caller: self.plan.caller.clone(),
                occasion: Occasion::Saved,
                noticed: module.noticed.unwrap_or_else(Instant::now),
                audience: self.audience,
                manifest: None,
                must_be_current: false,
                refusal,
            });
            if tasks.len() == size {
                break;
            }
        }
        self.graph.deferred.append(&mut deferred);
        for recipe in waiting {
            self.graph.postpone(&recipe, sources);
        }
        tasks
    }

    pub fn built(&mut self, recipe: &Recipe, is_header: bool) {
        self.graph.dirty.remove(recipe.output.path());
        if let Some(module) = self.graph.modules.get_mut(recipe.output.path()) {
            (module.noticed, module.is_header) = (None, is_header);
            module.failure.take_if(|_| is_header);
        }
    }

    /// Keeps a notice about one of this watch's modules, whoever built it, for later subscribers.
    /// Returns the watch's own recipe for it.
    pub fn remember(&mut self, recipe: &Recipe, notice: &Notice) -> Option<Arc<Recipe>> {
        let module = self.graph.modules.get_mut(recipe.output.path()).filter(|module| module.recipe.is_like(recipe))?;
        if notice.module.is_some() {
            (module.good, module.failure) = (Some(notice.clone()), None);
            self.summaries_are_stale.get_or_insert_with(Instant::now);
        } else {
            module.failure = Some(notice.clone());
        }
        Some(module.recipe.clone())
    }

    /// Does what follows a round of builds: writes the summaries, and says when the first round is over.
    pub fn conclude(&mut self, sources: &Sources) {
        let has_writers = || {
            Instant::now() < self.writers_awaited_until
                && self.graph.inputs.values().any(|input| input.version.is_none())
        };
        let is_translating = !self.graph.translating.is_empty();
        if !self.graph.dirty.is_empty() || !self.is_ready && (is_translating || has_writers()) {
            return;
        }
        let is_due = |since: &mut Instant| !is_translating || since.elapsed() >= WAIT_FOR_FRONTENDS;
        if self.summaries_are_stale.take_if(is_due).is_some()
            && self.plan.has_summaries()
            && self.audience == Audience::Everyone
        {
            let good = self.graph.in_order().filter_map(|it| Some((&*it.recipe, it.good.as_ref()?.module.as_deref()?)));
            let good: Vec<_> = good.collect();
            let failed = self.graph.in_order().filter(|module| module.good.is_none() && !module.is_header);
            let failed: Vec<_> = failed.map(|module| &*module.recipe).collect();
            self.faults.clear(Step::Summarise, &self.plan.root);
            // A project that is being deleted is not made again.
            if !good.is_empty()
                && self.plan.root.exists()
                && let Err(diagnostics) = summary::write(&self.plan, &good, &failed, &self.graph, sources)
            {
                self.faults.set(Step::Summarise, &self.plan.root, diagnostics);
            }
        }
        if !std::mem::replace(&mut self.is_ready, true) {
            self.notices.push(Event::Ready.into());
        }
    }

    /// Whether all is built but what waits for a project's own rule, which may take any time.
    pub fn has_had_first_round(&self) -> bool {
        let is_ruled = |name| {
            let frontend = self.graph.inputs.get(name).and_then(|tracked| tracked.input.frontend.as_ref());
            frontend.is_none_or(|frontend| frontend.translator.rule().is_some())
        };
        self.graph.dirty.is_empty() && self.graph.translating.iter().all(is_ruled)
    }

    /// About the project as a whole.
    pub fn warnings(&self, sources: &Sources) -> Vec<Diagnostic> {
        let headers = self.graph.in_order().filter(|module| module.is_header).map(|module| &*module.recipe);
        let mut warnings =
            self.plan.unmatched(self.graph.sources.keys().chain(self.claimants.keys()).map(PathBuf::as_path));
        warnings.extend(sources.unused_headers(headers, self.graph.all()));
        warnings
    }

    /// Events that no build gave rise to, for the loop to announce.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        let mut notices = self.faults.take_news(&self.plan);
        notices.append(&mut self.notices);
        notices
    }

    /// What a new subscriber must be told first.
    pub fn state(&self) -> impl Iterator<Item = Notice> {
        let builds = self.graph.in_order().flat_map(|module| module.good.iter().chain(&module.failure));
        builds.cloned().chain(self.faults.standing(&self.plan))
    }

    pub fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        self.graph.in_order().map(|module| &*module.recipe)
    }

    pub fn summary_files(&self) -> impl Iterator<Item = &Path> {
        self.plan.summaries().into_iter().filter_map(Destination::file).map(|file| file.path.as_path())
    }

    /// Its outputs and summaries.
    pub fn written_files(&self) -> impl Iterator<Item = &Path> {
        self.graph.modules.keys().map(PathBuf::as_path).chain(self.summary_files())
    }

    pub fn writes(&self, output: &Path) -> bool {
        self.graph.modules.contains_key(output)
    }

    pub fn uses(&self, source: &str) -> bool {
        self.graph.inputs.contains_key(source)
    }

    pub fn status(&self) -> WatchStatus {
        let mut status = WatchStatus::default();
        (status.path, status.output) = (self.plan.root.clone(), self.plan.output.path().to_owned());
        status.modules = self.graph.modules.len();
        status
    }
}

/// The entries at or under a path, which lie together in path order.
fn under<'a, T>(map: &'a BTreeMap<PathBuf, T>, path: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a T)> {
    map.range::<Path, _>((Bound::Included(path), Bound::Unbounded)).take_while(move |(key, _)| key.starts_with(path))
}
