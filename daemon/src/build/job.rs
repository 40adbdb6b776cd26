//! One explicit build, from reading its inputs to its last reply.

use std::{collections::BTreeSet, path::Path, sync::Arc, time::Instant};

use rustc_hash::FxHashSet;
use spvd_client::{
    Error, Event,
    protocol::{Detail, Reply},
};
use spvd_queries::Module;

use super::{Meter, Occasion, Report, Sources, Task, emit, summary, with_detail};
use crate::{
    files,
    plan::{Destination, Input, Plan, Recipe},
};

pub struct Job {
    pub plan: Plan,
    detail: Detail,
    occasion: Occasion,
    recipes: Vec<Arc<Recipe>>,
    /// The text of its one input from memory, until `load`.
    text: Option<Vec<u8>>,
    unreported: BTreeSet<usize>,
    modules: Vec<Option<Module>>,
    started: Instant,
    meter: Meter,
}

impl Job {
    pub fn new(plan: Plan, text: Option<Vec<u8>>, detail: Detail, occasion: Occasion) -> Result<Self, Error> {
        let started = Instant::now();
        let recipes = plan.recipes()?;
        let count = recipes.len();
        let (unreported, modules, meter) = ((0..count).collect(), vec![None; count], Meter::new(count));
        Ok(Self { plan, detail, occasion, recipes, text, unreported, modules, started, meter })
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.recipes.iter().flat_map(|recipe| recipe.inputs())
    }

    pub fn memory_name(&self) -> Option<&str> {
        self.recipes.first()?.inputs().find(|input| input.file.is_none()).map(|input| input.name.as_str())
    }

    /// Reads every input afresh, trusting no watcher, and starts the front ends.
    pub fn load(&mut self, sources: &mut Sources) {
        let (mut text, mut loaded) = (self.text.take(), FxHashSet::default());
        for input in self.inputs().filter(|input| loaded.insert(&input.name)) {
            match input.file {
                Some(_) => sources.load(input, &self.plan.caller),
                None => sources.set_file(input, files::within_limit(text.take().unwrap_or_default())),
            }
        }
    }

    /// What can be built now, each with its number in this job.
    pub fn tasks(&self, sources: &Sources) -> impl Iterator<Item = (usize, Task)> {
        self.unreported.iter().filter(|at| sources.are_ready(&self.recipes[**at])).map(|&at| {
            let recipe = self.recipes[at].clone();
            let (named, headers) = sources.prerequisites(&self.plan, &recipe);
            let prerequisites = named.iter().map(|file| &*file.path).chain(headers).map(Path::to_owned).collect();
            let caller = self.plan.caller.clone();
            (at, Task { recipe, caller, occasion: self.occasion, noticed: self.started, prerequisites })
        })
    }

    /// Takes in a report on one of its tasks, and passes on what the caller should hear.
    pub fn hear(&mut self, at: usize, report: Report, mut reply: impl FnMut(Reply)) {
        let progress = self.meter.advance(&report);
        if let Report::Finished(notice) = report {
            self.unreported.remove(&at);
            if self.detail > Detail::Failures || matches!(notice.event, Event::Failed(_)) {
                let event = self.recipes[at].localise(notice.event, &self.plan.caller.directory);
                reply(Reply::Event(with_detail(event, notice.module.as_ref(), self.detail)));
            }
            self.modules[at] = notice.module;
        }
        if let Some((done, total)) = progress {
            reply(Reply::Progress { done, total });
        }
    }

    pub fn is_reported(&self) -> bool {
        self.unreported.is_empty()
    }

    /// If every module was built, writes the summaries and passes on what belongs on standard output.
    pub fn finish(&self, sources: &Sources, reply: impl FnOnce(Reply)) -> Result<(), Error> {
        let built = self.recipes.iter().zip(&self.modules).map(|(recipe, module)| Some((&**recipe, module.as_ref()?)));
        let Some(built) = built.collect::<Option<Vec<_>>>() else { return Ok(()) };
        let mut stdout = summary::write(&self.plan, &built, sources).map_err(Error::Refused)?;
        for (recipe, module) in built.iter().filter(|(recipe, _)| recipe.output == Destination::Stdout) {
            stdout.extend_from_slice(&emit::render(module, recipe.settings.emit, &recipe.name));
        }
        if !stdout.is_empty() {
            reply(Reply::Output(stdout.into()));
        }
        Ok(())
    }
}
