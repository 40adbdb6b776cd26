//! Building modules and putting them in place, for one command or for a daemon's whole life.

mod emit;
mod job;
mod meter;
mod record;
mod sources;
pub mod summary;
mod validate;

use std::{path::PathBuf, sync::Arc, time::Instant};

pub use job::Job;
pub use meter::Meter;
use parking_lot::Mutex;
pub use record::{Attempt, Record};
use rustc_hash::FxHashMap;
pub use sources::{Rerun, Sources};
use spvd_client::{
    Event,
    protocol::{Caller, Detail},
};
use spvd_queries::{Cancellation, Module, Progress};

use crate::{diagnostic, plan::Recipe};

/// One module to build now.
pub struct Task {
    pub recipe: Arc<Recipe>,
    pub caller: Arc<Caller>,
    pub occasion: Occasion,
    pub noticed: Instant,
    /// The files that the output must not be older than.
    pub prerequisites: Vec<PathBuf>,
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

/// An event with absolute paths, and the module that it announces.
#[derive(Clone)]
pub struct Notice {
    pub event: Event,
    pub module: Option<Module>,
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

pub enum Report {
    Lowered { done: usize, total: usize },
    Finished(Notice),
}

pub struct Builder {
    pub sources: Sources,
    pub records: FxHashMap<PathBuf, Arc<Mutex<Record>>>,
}

impl Builder {
    /// Front ends keep their files under `scratch`.
    pub fn new(scratch: PathBuf) -> Self {
        Self { sources: Sources::new(scratch), records: FxHashMap::default() }
    }

    pub fn record(&mut self, recipe: &Recipe) -> Arc<Mutex<Record>> {
        let key = recipe.output.place().map_or(recipe.source(), |output| &output.path);
        self.records.entry(key.to_owned()).or_default().clone()
    }

    /// Builds tasks whose sources are ready, and reports on each by its index as soon as its output is in place.
    /// After a cancellation, some are never reported.
    pub fn run(&mut self, tasks: &[Task], cancellation: &Cancellation, report: impl FnMut(usize, Report) + Send) {
        let report = Mutex::new(report);
        let records: Vec<_> = tasks.iter().map(|task| self.record(&task.recipe)).collect();
        let versions: Vec<Vec<u64>> = (tasks.iter())
            .map(|task| task.recipe.inputs().map(|input| self.sources.version(&input.name).unwrap_or(0)).collect())
            .collect();
        let conclude = |at: usize, build| {
            // The record stays locked so that events about one output keep the order of its generations.
            let mut record = records[at].lock();
            let notice = record.conclude(&tasks[at], &versions[at], build);
            report.lock()(at, Report::Finished(notice));
            record.displaced = None;
        };
        let (mut requests, mut requested) = (Vec::new(), Vec::new());
        for (at, task) in tasks.iter().enumerate() {
            let failures = self.sources.failures(&task.recipe);
            if failures.is_empty() {
                requests.push(task.recipe.request());
                requested.push(at);
            } else {
                conclude(at, Err(failures));
            }
        }
        self.sources.compiler.build_many(&requests, cancellation, |progress| match progress {
            Progress::Built { index, build } => conclude(requested[index], Ok(build)),
            Progress::Lowered { index, done, total } => {
                report.lock()(requested[index], Report::Lowered { done, total })
            }
            _ => {}
        });
    }
}
