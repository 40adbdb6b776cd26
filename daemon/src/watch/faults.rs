//! The faults of a watch that no build gave rise to. Each stands, for later subscribers too, until it is cleared.

use std::{
    collections::BTreeMap,
    io, mem,
    path::{Path, PathBuf},
};

use spvd_client::{Diagnostic, Event, Failure};

use crate::{build::Notice, diagnostic, plan::Plan};

/// What could not be done with a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Reload,
    Summarise,
    Follow,
    Enter,
}

#[derive(Default)]
pub struct Faults {
    of_project: BTreeMap<(Step, PathBuf), Vec<Diagnostic>>,
    /// A failure for each module that a source should give and does not, being missing or in a clash.
    of_sources: BTreeMap<PathBuf, Vec<Event>>,
    new_diagnostics: Vec<Diagnostic>,
    new_failures: Vec<Event>,
}

impl Faults {
    /// Records how a step went: well, if there are no diagnostics. The same fault again is no news.
    pub fn set(&mut self, step: Step, path: &Path, diagnostics: Vec<Diagnostic>) {
        replace(&mut self.of_project, (step, path.to_owned()), diagnostics, &mut self.new_diagnostics);
    }

    pub fn clear(&mut self, step: Step, path: &Path) {
        self.set(step, path, Vec::new());
    }

    pub fn has(&self, step: Step, path: &Path) -> bool {
        self.of_project.contains_key(&(step, path.to_owned()))
    }

    pub fn set_failures(&mut self, source: &Path, failures: Vec<Event>) {
        replace(&mut self.of_sources, source.to_owned(), failures, &mut self.new_failures);
    }

    /// What has not been announced yet.
    pub fn take_news(&mut self, plan: &Plan) -> Vec<Notice> {
        let project = project_failure(plan, mem::take(&mut self.new_diagnostics));
        self.new_failures.drain(..).chain(project).map(Notice::from).collect()
    }

    pub fn standing(&self, plan: &Plan) -> impl Iterator<Item = Notice> {
        // They make one event, since a subscriber keeps only the newest failure under each name.
        let project = project_failure(plan, self.of_project.values().flatten().cloned().collect());
        self.of_sources.values().flatten().cloned().chain(project).map(Notice::from)
    }
}

fn replace<K: Ord, T: Clone + PartialEq>(standing: &mut BTreeMap<K, Vec<T>>, key: K, now: Vec<T>, news: &mut Vec<T>) {
    let before = standing.remove(&key).unwrap_or_default();
    if now != before {
        news.extend_from_slice(&now);
    }
    if !now.is_empty() {
        standing.insert(key, now);
    }
}

fn project_failure(plan: &Plan, diagnostics: Vec<Diagnostic>) -> Option<Event> {
    (!diagnostics.is_empty()).then(|| {
        let mut failure = Failure::default();
        let project = plan.manifest.as_ref().map_or(&plan.root, |manifest| &manifest.path);
        failure.module = project.file_name().unwrap_or_default().to_string_lossy().into_owned();
        failure.diagnostics = diagnostics;
        Event::Failed(failure)
    })
}

pub fn unwatchable(path: &Path, error: &io::Error) -> Diagnostic {
    diagnostic::about(path, format_args!("cannot watch {}: {error}; --poll needs no events", path.display()))
}
