//! One explicit build, from reading its inputs to its last reply.

use std::{
    collections::BTreeSet,
    mem,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_client::{
    Error,
    protocol::{Detail, Reply},
};

use super::{
    Audience, Builder, Meter, Module, Occasion, Report, Requester, Sources, Task, emit,
    guard::{Guard, Inputs, Verdict},
    summary, with_detail,
};
use crate::{
    disk::Look,
    frontend::Lane,
    plan::{Destination, Input, Plan, Recipe},
};

/// How often a module is begun again while its files keep changing under it.
const MAX_RESTARTS: u8 = 3;

pub struct Job {
    pub plan: Plan,
    requester: Requester,
    detail: Detail,
    occasion: Occasion,
    recipes: Vec<Arc<Recipe>>,
    /// The text of its one input from memory, until it is loaded.
    text: Option<Vec<u8>>,
    /// Each unreported module is, by its number, in just one of these four.
    unloaded: Vec<usize>,
    awaiting_input: FxHashMap<Arc<str>, Vec<usize>>,
    awaiting_all_inputs: Vec<usize>,
    ready: BTreeSet<usize>,
    translating: FxHashSet<Arc<str>>,
    /// The files that its front ends read or looked for.
    involved: FxHashSet<PathBuf>,
    restarts: Vec<u8>,
    modules: Vec<Option<Arc<Module>>>,
    skipped: Vec<usize>,
    has_failed: bool,
    pub unreported: usize,
    started: Instant,
    meter: Meter,
}

impl Job {
    /// `reply` hears the plan's warnings.
    pub fn new(
        plan: Plan,
        text: Option<Vec<u8>>,
        detail: Detail,
        occasion: Occasion,
        reply: impl FnMut(Reply),
    ) -> Result<Self, Error> {
        let (started, recipes) = (Instant::now(), plan.recipes()?);
        plan.unmatched(recipes.iter().map(|recipe| recipe.source())).into_iter().map(Reply::Warning).for_each(reply);
        let count = recipes.len();
        Ok(Self {
            requester: Requester { caller: plan.caller.clone(), lane: Lane::new(plan.jobs) },
            plan,
            detail,
            occasion,
            recipes,
            text,
            unloaded: (0..count).collect(),
            awaiting_input: FxHashMap::default(),
            awaiting_all_inputs: Vec::new(),
            ready: BTreeSet::new(),
            translating: FxHashSet::default(),
            involved: FxHashSet::default(),
            restarts: vec![0; count],
            modules: vec![None; count],
            skipped: Vec::new(),
            has_failed: false,
            unreported: count,
            started,
            meter: Meter::new(count),
        })
    }

    pub fn recipes(&self) -> &[Arc<Recipe>] {
        &self.recipes
    }

    pub fn memory_name(&self) -> Option<&str> {
        self.recipes.first()?.inputs().find(|input| input.file.is_none()).map(|input| &*input.name)
    }

    /// Whether it can go on without waiting for a front end.
    pub fn has_work(&self) -> bool {
        !self.unloaded.is_empty() || !self.ready.is_empty()
    }

    /// Reads the inputs that it has not read, or that have changed since, and starts their front ends.
    pub fn load(&mut self, sources: &mut Sources) {
        let (workshop, unloaded) = (sources.runner.workshop.clone(), mem::take(&mut self.unloaded));
        let (mut look, mut loaded) = (Look::new(&workshop.disk), FxHashSet::default());
        let recipes: Vec<_> = unloaded.iter().map(|at| self.recipes[*at].clone()).collect();
        for input in recipes.iter().flat_map(|recipe| recipe.inputs()).filter(|input| loaded.insert(&input.name)) {
            if self.plan.is_single() {
                sources.prefer(&input.name);
            }
            match input.file {
                Some(_) => sources.load(input, &self.requester, &mut look),
                None => sources.set_memory(input, self.text.take().unwrap_or_default(), &self.requester),
            }
            if sources.is_translating(&input.name) {
                self.translating.insert(input.name.clone());
            } else if input.frontend.is_some() {
                self.note_reading(&input.name, sources);
            }
        }
        sources.runner.dispatch();
        self.ready.extend(unloaded);
    }

    /// Hears that a front end has finished with a source, which may be anyone's.
    pub fn translated(&mut self, name: &str, sources: &Sources) {
        let waiting = self.awaiting_input.remove(name);
        if self.translating.remove(name) || waiting.is_some() {
            self.note_reading(name, sources);
        }
        self.ready.extend(waiting.into_iter().flatten());
        if self.translating.is_empty() {
            self.ready.extend(self.awaiting_all_inputs.drain(..));
        }
    }

    fn note_reading(&mut self, name: &str, sources: &Sources) {
        for path in sources.reading(name).into_iter().flat_map(|reading| reading.files.keys()) {
            if !self.involved.contains(path) {
                self.involved.insert(path.clone());
            }
        }
    }

    /// A batch of what can be built now, each with its number in this job. It is offered again until it is reported.
    pub fn tasks(&mut self, builder: &Builder) -> Vec<(usize, Task)> {
        let (guard, size) = (Guard::new(&self.plan, self, &builder.sources), builder.batch_size(self.ready.len()));
        let (mut tasks, mut waiting) = (Vec::new(), Vec::new());
        for &at in &self.ready {
            let recipe = &self.recipes[at];
            if let Some(input) = recipe.inputs().find(|input| builder.sources.version(&input.name).is_none()) {
                waiting.push((at, Some(input.name.clone())));
                continue;
            }
            match guard.judge(recipe, builder) {
                Verdict::Wait => waiting.push((at, None)),
                Verdict::Write => tasks.push((at, self.task(at))),
                Verdict::Refuse(reason) => tasks.push((at, Task { refusal: Some(reason), ..self.task(at) })),
            }
            if tasks.len() == size {
                break;
            }
        }
        for (at, input) in waiting {
            self.ready.remove(&at);
            match input {
                Some(name) => self.awaiting_input.entry(name).or_default().push(at),
                None => self.awaiting_all_inputs.push(at),
            }
        }
        tasks
    }

    fn task(&self, at: usize) -> Task {
        Task {
            recipe: self.recipes[at].clone(),
            caller: self.plan.caller.clone(),
            occasion: self.occasion,
            noticed: self.started,
            audience: Audience::Everyone,
            manifest: self.plan.manifest.as_ref().map(|manifest| manifest.path.clone()),
            must_be_current: self.restarts[at] < MAX_RESTARTS && self.memory_name().is_none(),
            refusal: None,
        }
    }

    /// Takes in a report on one of its tasks, and passes on what the caller should hear.
    pub fn hear(&mut self, at: usize, report: Report, mut reply: impl FnMut(Reply)) {
        let progress = self.meter.advance(&report);
        match report {
            Report::Finished(notice) => {
                self.ready.remove(&at);
                self.unreported -= 1;
                if self.detail > Detail::Failures || !notice.event.diagnostics().is_empty() {
                    let event = self.recipes[at].localise(notice.event, &self.plan.caller.directory);
                    reply(Reply::Event(with_detail(event, notice.module.as_deref(), self.detail)));
                }
                self.has_failed |= notice.module.is_none();
                self.modules[at] = notice.module;
            }
            Report::Outdated => {
                self.ready.remove(&at);
                self.restarts[at] += 1;
                self.unloaded.push(at);
            }
            Report::Skipped => {
                self.skipped.push(at);
                self.ready.remove(&at);
                self.unreported -= 1;
            }
            Report::Lowered { .. } => {}
        }
        if let Some((done, total)) = progress {
            reply(Reply::Progress { done, total });
        }
    }

    /// If every module was built, writes the summaries and passes on what belongs on standard output.
    pub fn finish(&self, sources: &Sources, mut reply: impl FnMut(Reply)) -> Result<(), Error> {
        let skipped = self.skipped.iter().map(|at| &*self.recipes[*at]);
        sources.unused_headers(skipped, self.all()).into_iter().map(Reply::Warning).for_each(&mut reply);
        if self.has_failed {
            return Ok(());
        }
        let modules = self.recipes.iter().zip(&self.modules);
        let built: Vec<_> = modules.filter_map(|(recipe, module)| Some((&**recipe, module.as_deref()?))).collect();
        let mut stdout = summary::write(&self.plan, &built, &[], self, sources).map_err(Error::Refused)?;
        for (recipe, module) in built.iter().filter(|(recipe, _)| recipe.output == Destination::Stdout) {
            stdout.extend_from_slice(&emit::render(module, recipe.settings.emit, &recipe.name));
        }
        if !stdout.is_empty() {
            reply(Reply::Output(stdout.into()));
        }
        Ok(())
    }
}

impl Inputs for Job {
    fn all(&self) -> impl Iterator<Item = &Input> {
        self.recipes.iter().flat_map(|recipe| recipe.inputs())
    }

    fn involve(&self, path: &Path) -> bool {
        self.involved.contains(path)
    }

    fn are_translated(&self) -> bool {
        self.translating.is_empty()
    }
}
