//! A watched project: from news of its files to the modules that must be built.

mod examine;
mod graph;
mod inbox;
mod notifier;
mod poller;
mod unsettled;

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    ops::Bound,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use graph::Graph;
pub use inbox::{Alarm, Trigger};
use inbox::{Inbox, Sighting};
use spvd_client::{Error, Event, Project, WatchStatus};
use unsettled::{Suspicion, Unsettled};

use crate::{
    build::{Builder, Notice, Occasion, Sources, Task, summary},
    files,
    plan::{self, Destination, Plan, Recipe},
};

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
    /// Events that no build gave rise to, for the loop to announce.
    pub notices: Vec<Notice>,
    pub is_ready: bool,
    graph: Graph,
    observer: Box<dyn Observer>,
    inbox: Arc<Inbox>,
    directories: BTreeMap<PathBuf, ()>,
    unsettled: Unsettled,
    /// Sources whose output another module has.
    rivals: BTreeSet<PathBuf>,
    manifest_hash: Option<u64>,
    complaint: Option<Notice>,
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
        }
        let inbox = Arc::new(Inbox::new(alarm));
        let observer = match project.poll {
            true => poller::Poller::new(inbox.clone()).map(|poller| Box::new(poller) as Box<dyn Observer>),
            false => notifier::Notifier::new(inbox.clone()).map(|notifier| Box::new(notifier) as _),
        };
        let mut watch = Self {
            observer: observer.map_err(|error| plan::refused(examine::unwatchable(&plan.root, &error)))?,
            inbox,
            project,
            plan,
            notices: Vec::new(),
            is_ready: false,
            graph: Graph::default(),
            directories: BTreeMap::new(),
            unsettled: Unsettled::default(),
            rivals: BTreeSet::new(),
            manifest_hash: None,
            complaint: None,
            summaries_are_stale: true,
        };
        if let Some(manifest) = watch.plan.manifest.clone() {
            // Reading it again, now that it is watched, leaves no gap for a save to fall in.
            watch.follow(&manifest.path, Interest::Entry);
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
        dirty.retain(|source| {
            let is_ready = |recipe| self.graph.has_read(recipe) && sources.are_ready(recipe);
            let module = self.graph.modules.get(source).filter(|module| is_ready(&module.recipe));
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
        self.graph.dirty.remove(recipe.source());
        if let Some(module) = self.graph.modules.get_mut(recipe.source()) {
            module.noticed = None;
        }
    }

    /// Keeps a notice about one of this watch's outputs, whoever built it, for later subscribers.
    /// Returns that module's recipe.
    pub fn remember(&mut self, output: &Path, notice: &Notice) -> Option<Arc<Recipe>> {
        let module = self.graph.owner_of_mut(output)?;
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
        let is_translating = || self.graph.inputs.keys().any(|name| sources.is_translating(name));
        if !self.graph.dirty.is_empty() || !self.is_ready && is_translating() {
            return;
        }
        let has_summaries = self.plan.reflect != Destination::Nowhere || self.plan.depfile != Destination::Nowhere;
        if std::mem::take(&mut self.summaries_are_stale) && has_summaries {
            let good =
                self.graph.modules.values().filter_map(|it| Some((&*it.recipe, it.good.as_ref()?.module.as_ref()?)));
            let good: Vec<_> = good.collect();
            if !good.is_empty()
                && let Err(diagnostics) = summary::write(&self.plan, &good, sources)
            {
                self.complain(diagnostics);
            }
        }
        if !std::mem::replace(&mut self.is_ready, true) {
            self.notices.push(Event::Ready.into());
        }
    }

    /// What a new subscriber must be told first.
    pub fn state(&self) -> impl Iterator<Item = &Notice> {
        self.graph.modules.values().flat_map(|module| module.good.iter().chain(&module.failure)).chain(&self.complaint)
    }

    pub fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        self.graph.modules.values().map(|module| &*module.recipe)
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
