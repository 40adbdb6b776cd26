//! Changing a watch over to a new manifest.

use std::{
    mem,
    path::{Path, PathBuf},
    time::Instant,
};

use rustc_hash::FxHashSet;
use spvd_client::Error;

use super::{Debounce, Faults, Interest, Step, WAIT_FOR_WRITERS, Watch};
use crate::{
    build::Builder,
    diagnostic, files,
    plan::{Obstacles, Plan, Recipe},
};

impl Watch {
    /// Reads the manifest again if news of `path` is news of it, or of what it was refused for.
    pub(super) fn examine_manifest(&mut self, path: &Path, debounce: Debounce, builder: &mut Builder) {
        let Some(manifest) = &self.plan.manifest else { return };
        let (is_itself, may_be_mended) = (manifest.path == path, self.obstacles.iter().any(|it| it.starts_with(path)));
        if !is_itself && !may_be_mended {
            return;
        }
        if !is_itself && !debounce.may_be_gone && !path.exists() {
            return self.debouncer.found_missing(path);
        }
        let manifest = manifest.path.clone();
        let debounce = if is_itself { debounce } else { Debounce::default() };
        let Some(text) = self.read_settled(&manifest, debounce) else { return };
        let hash = text.ok().map(|contents| files::hash(contents.bytes));
        if mem::replace(&mut self.manifest_hash, hash) != hash {
            // Each save gets its answer, even if that is the same.
            self.faults.clear(Step::Reload, &manifest);
        } else if self.obstacles.is_empty() {
            return;
        }
        let before = mem::take(&mut self.obstacles);
        match self.reload() {
            Ok(plan) => self.adopt(plan, builder),
            Err(Error::Refused(diagnostics)) => self.faults.set(Step::Reload, &manifest, diagnostics),
            Err(error) => self.faults.set(Step::Reload, &manifest, vec![diagnostic::about(&manifest, error)]),
        }
        for obstacle in self.obstacles.clone() {
            self.follow(&obstacle);
            // It may have gone before it was watched.
            if !before.contains(&obstacle) {
                self.debouncer.recheck_soon(obstacle);
            }
        }
        self.graph.orphans.extend(before);
    }

    fn reload(&mut self) -> Result<Plan, Error> {
        let plan = self.plan.reloaded(&self.project)?;
        let (recipes, Obstacles { diagnostics, paths }) = plan.scan();
        self.obstacles = paths;
        if !diagnostics.is_empty() {
            return Err(Error::Refused(diagnostics));
        }
        plan.check_destinations(&recipes).map(|()| plan)
    }

    /// Changes to a new plan. Modules that it builds as before are left alone.
    fn adopt(&mut self, plan: Plan, builder: &mut Builder) {
        tracing::info!(manifest = %plan.root.display(), "reloaded");
        self.graph.orphans.push(self.output_directory().to_owned());
        let old = mem::replace(&mut self.plan, plan);
        let new = self.graph.sources.keys().flat_map(|source| self.plan.recipes_for(source));
        let is_kept = |new: &Recipe| self.graph.modules.get(new.output.path()).is_some_and(|old| *old.recipe == *new);
        let kept: FxHashSet<PathBuf> = new.filter(is_kept).map(|recipe| recipe.output.path().to_owned()).collect();
        let outputs = self.recipes().map(|recipe| recipe.output.path());
        let outdated: Vec<PathBuf> = outputs.filter(|output| !kept.contains(*output)).map(Path::to_owned).collect();
        let outdated: Vec<_> = outdated.iter().filter_map(|output| self.graph.remove(output)).collect();
        self.graph.orphans.extend(old.bases().map(Path::to_owned));
        for (directory, ()) in self.directories.extract_if(.., |directory, ()| !self.plan.enters(directory)) {
            self.observer.forget(&directory, Interest::Contents);
        }
        self.claimants = self.graph.sources.keys().map(|source| (source.clone(), ())).collect();
        (self.faults, self.is_ready, self.summaries_are_stale) = (Faults::default(), false, Some(Instant::now()));
        self.writers_awaited_until = Instant::now() + WAIT_FOR_WRITERS;
        self.survey(builder);
        self.forget_orphans();
        self.announce_removals(&outdated);
    }
}
