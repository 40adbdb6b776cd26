//! A watched project: from news of its files to the modules that must be built.

mod examine;
mod faults;
mod graph;
mod inbox;
mod notifier;
mod poller;
mod reload;
mod unsettled;

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    ops::Bound,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use faults::{Faults, Step};
use graph::{Graph, Tracked};
pub use inbox::{Alarm, Trigger};
use inbox::{Inbox, Sighting};
use spvd_client::{Error, Event, Project, WatchStatus, protocol::Caller};
use unsettled::{Suspicion, Unsettled};

use crate::{
    build::{Builder, Notice, Occasion, Sources, Task, summary},
    files, frontend,
    plan::{self, Destination, Plan, Recipe},
};

/// How long `ready` waits for a source that is open for writing. Its writer may never close it.
const WAIT_FOR_WRITERS: Duration = Duration::from_secs(1);

/// A source of sightings.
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
    writers_awaited_until: Instant,
    notices: Vec<Notice>,
    faults: Faults,
    graph: Graph,
    observer: Box<dyn Observer>,
    inbox: Arc<Inbox>,
    directories: BTreeMap<PathBuf, ()>,
    unsettled: Unsettled,
    /// Sources that may lack one of their modules, as another has its output or the plan is new.
    claimants: BTreeMap<PathBuf, ()>,
    manifest_hash: Option<u64>,
    /// The paths that the manifest on disk was refused for.
    obstacles: BTreeSet<PathBuf>,
    summaries_are_stale: bool,
}

impl Watch {
    pub fn new(project: Project, plan: Plan, alarm: Arc<Alarm>, builder: &mut Builder) -> Result<Self, Error> {
        let reads_stdin = project.inputs.iter().any(|input| input == Path::new("-"));
        if reads_stdin || [&plan.output, &plan.reflect, &plan.depfile].contains(&&Destination::Stdout) {
            return Err(plan::usage("a watch reads and writes files, so it has no use for `-`"));
        }
        if let Err(error) = plan.root.metadata() {
            return Err(plan::refused(plan::unreadable(files::shorten(&plan.caller.directory, &plan.root), &error)));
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
            project,
            plan,
            notices: Vec::new(),
            faults: Faults::default(),
            is_ready: false,
            writers_awaited_until: Instant::now() + WAIT_FOR_WRITERS,
            graph: Graph::default(),
            directories: BTreeMap::new(),
            unsettled: Unsettled::default(),
            claimants: BTreeMap::new(),
            manifest_hash: None,
            obstacles: BTreeSet::new(),
            summaries_are_stale: true,
        };
        if let Some(manifest) = watch.plan.manifest.clone() {
            // Reading it again, now that it is watched, leaves no gap for a save to fall in.
            watch.follow(&manifest.path);
            watch.manifest_hash = files::read(&manifest.path).ok().map(files::hash);
            watch.plan = watch.plan.reloaded(&watch.project)?;
        }
        watch.survey(builder);
        Ok(watch)
    }

    /// Whether watching this project, which has the same root and output, would change nothing.
    pub fn does_the_same(&self, project: &Project, plan: &Plan) -> bool {
        let paths = |plan: &Plan| {
            let manifest = plan.manifest.as_ref().map(|manifest| manifest.path.clone());
            (manifest, plan.reflect.path().to_owned(), plan.depfile.path().to_owned())
        };
        let ours = &self.project;
        (&ours.options, ours.poll, ours.inputs.get(1..)) == (&project.options, project.poll, project.inputs.get(1..))
            && paths(&self.plan) == paths(plan)
    }

    /// Whether it runs programs, and in another environment than this caller's.
    pub fn runs_tools_unlike(&self, caller: &Caller) -> bool {
        let runs_tools = |recipe: &Recipe| recipe.settings.validate || recipe.inputs().any(|it| it.frontend.is_some());
        frontend::environment(&self.plan.caller) != frontend::environment(caller) && self.recipes().any(runs_tools)
    }

    /// Looks at all that was sighted, or has come due.
    pub fn catch_up(&mut self, builder: &mut Builder) {
        for (path, sighting) in self.inbox.take() {
            match sighting {
                Sighting::Writing => self.unsettled.writing(path),
                Sighting::Stirred => self.unsettled.stirred(path),
                Sighting::Finished => {
                    self.unsettled.finished(&path);
                    self.examine(&path, Suspicion::default(), builder);
                }
            }
        }
        for (path, suspicion) in self.unsettled.take_due() {
            self.examine(&path, suspicion, builder);
        }
    }

    /// When there is next something to do, with no more news.
    pub fn deadline(&self) -> Option<Instant> {
        if self.graph.dirty.is_empty() { self.unsettled.deadline() } else { Some(Instant::now()) }
    }

    /// The modules to build now. Each stays dirty until `built` hears of it, so a cancelled one is offered again.
    pub fn tasks(&mut self, sources: &Sources) -> Vec<Task> {
        let mut dirty = std::mem::take(&mut self.graph.dirty);
        let mut tasks = Vec::new();
        // One that must wait for an input becomes dirty again when the input comes.
        dirty.retain(|output| {
            let is_ready = |recipe| self.graph.has_read(recipe) && sources.are_ready(recipe);
            let module = self.graph.modules.get(output).filter(|module| is_ready(&module.recipe));
            tasks.extend(module.map(|module| Task {
                recipe: module.recipe.clone(),
                caller: self.plan.caller.clone(),
                occasion: Occasion::Saved,
                noticed: module.noticed.unwrap_or_else(Instant::now),
                prerequisites: Vec::new(),
            }));
            module.is_some()
        });
        self.graph.dirty = dirty;
        tasks
    }

    pub fn built(&mut self, recipe: &Recipe) {
        self.graph.dirty.remove(recipe.output.path());
        if let Some(module) = self.graph.modules.get_mut(recipe.output.path()) {
            module.noticed = None;
        }
    }

    /// Keeps a notice about one of this watch's outputs, whoever built it, for later subscribers.
    /// Returns that module's recipe.
    pub fn remember(&mut self, output: &Path, notice: &Notice) -> Option<Arc<Recipe>> {
        let module = self.graph.modules.get_mut(output)?;
        if notice.module.is_some() {
            (module.good, module.failure) = (Some(notice.clone()), None);
            self.summaries_are_stale = true;
        } else {
            module.failure = Some(notice.clone());
        }
        Some(module.recipe.clone())
    }

    /// Does what follows a round of builds: writes the summaries, and says when the first round is over.
    pub fn conclude(&mut self, sources: &Sources) {
        let is_awaited = |(name, tracked): (&String, &Tracked)| {
            sources.is_translating(name) || tracked.version.is_none() && Instant::now() < self.writers_awaited_until
        };
        if !self.graph.dirty.is_empty() || !self.is_ready && self.graph.inputs.iter().any(is_awaited) {
            return;
        }
        if std::mem::take(&mut self.summaries_are_stale) && self.plan.has_summaries() {
            let good = self.graph.in_order().filter_map(|it| Some((&*it.recipe, it.good.as_ref()?.module.as_ref()?)));
            let good: Vec<_> = good.collect();
            self.faults.clear(Step::Summarise, &self.plan.root);
            if !good.is_empty()
                && let Err(diagnostics) = summary::write(&self.plan, &good, sources)
            {
                self.faults.set(Step::Summarise, &self.plan.root, diagnostics);
            }
        }
        if !std::mem::replace(&mut self.is_ready, true) {
            self.notices.push(Event::Ready.into());
        }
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
