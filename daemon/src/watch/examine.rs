//! Bringing a watch in line with what is on disk. No event is believed: each is only a reason to look.

use std::{
    collections::BTreeSet,
    io, mem,
    path::{Path, PathBuf},
    time::Instant,
};

use spvd_client::{Event, Removal};

use super::{Interest, Step, Suspicion, Watch, faults::unwatchable, under};
use crate::{
    build::{Builder, Rerun},
    files,
    plan::{self, Recipe},
};

impl Watch {
    /// Looks at everything that the plan could match.
    pub(super) fn survey(&mut self, builder: &mut Builder) {
        let bases: BTreeSet<PathBuf> = self.plan.bases().map(Path::to_owned).collect();
        for base in &bases {
            self.examine(base, Suspicion::default(), builder);
        }
        let unfound = self.plan.named_sources().filter(|file| !file.is_file());
        for (file, error) in unfound.filter_map(|file| Some((file, files::read_finished(file, false).err()?))) {
            let failure = |recipe: Recipe| recipe.failure(vec![plan::unreadable(file, &error)]);
            self.faults.set_failures(file, self.plan.recipes_for(file).map(failure).collect());
        }
    }

    /// Looks at a file, or at a directory and all under it.
    pub(super) fn examine(&mut self, path: &Path, suspicion: Suspicion, builder: &mut Builder) {
        let noticed = Instant::now();
        if self.plan.is_anchor(path) {
            self.follow(path);
        }
        self.examine_manifest(path, suspicion, builder);
        let found = self.find(path);
        let mut files: BTreeSet<PathBuf> = under(&self.graph.readers, path).map(|(file, _)| file.clone()).collect();
        let known = under(&self.graph.sources, path).map(|(source, _)| source);
        let known = known.chain(under(&self.claimants, path).map(|(source, ())| source));
        let gone: BTreeSet<PathBuf> = known.filter(|source| !found.contains(*source)).cloned().collect();
        // Those with no module go first, or they would be given the outputs of the others.
        let (owners, rivals): (Vec<_>, Vec<_>) = gone.into_iter().partition(|it| self.graph.sources.contains_key(it));
        rivals.iter().for_each(|source| self.drop_claim(source));
        for source in owners {
            files.remove(&source);
            if suspicion.may_be_gone {
                files.extend(self.remove(&source));
                // Others may still link it.
                files.insert(source);
            } else {
                self.follow(&source);
                self.unsettled.found_missing(&source);
            }
        }
        // An owner that was away for a moment may have come back to a rival.
        let is_rival = |source: &&PathBuf| !found.is_empty() && !self.graph.sources.contains_key(*source);
        let rivals: Vec<PathBuf> = self.claimants.keys().filter(is_rival).cloned().collect();
        for source in found.into_iter().chain(rivals) {
            files.extend(self.add(source));
        }
        for file in files {
            self.read(&file, suspicion, noticed, builder);
        }
        self.forget_orphans();
    }

    /// The sources at or under `path`, with every directory on the way watched before it is listed.
    fn find(&mut self, path: &Path) -> BTreeSet<PathBuf> {
        let mut left: BTreeSet<PathBuf> = under(&self.directories, path).map(|(known, ())| known.clone()).collect();
        let mut entered = Vec::new();
        let mut found = self.plan.find(path, |directory| {
            left.remove(directory);
            self.directories.insert(directory.to_owned(), ());
            let fault = self.observer.follow(directory, Interest::Contents).err().map(|e| unwatchable(directory, &e));
            entered.push((directory.to_owned(), fault));
        });
        for directory in left {
            self.directories.remove(&directory);
            self.observer.forget(&directory, Interest::Contents);
            self.faults.clear(Step::Enter, &directory);
        }
        for (directory, fault) in entered {
            let faults = fault.into_iter().chain(found.unlisted.remove(&directory));
            self.faults.set(Step::Enter, &directory, faults.collect());
        }
        found.files
    }

    /// Makes the modules of a source that it does not have yet. Returns the files that must be read for them.
    fn add(&mut self, source: PathBuf) -> Vec<PathBuf> {
        if self.claimants.remove(&source).is_none() && self.graph.sources.contains_key(&source) {
            return Vec::new();
        }
        let (mut fresh, mut clashes, mut outputs) = (Vec::new(), Vec::new(), BTreeSet::new());
        for recipe in self.plan.recipes_for(&source) {
            let is_first = outputs.insert(recipe.output.path().to_owned());
            match self.graph.modules.get(recipe.output.path()) {
                None => fresh.extend(self.graph.add(recipe)),
                Some(owner) if is_first && owner.recipe.source() == source => {}
                Some(owner) => {
                    self.claimants.insert(source.clone(), ());
                    // A source that moved takes over as soon as its old path is believed gone.
                    if owner.recipe.source().exists() {
                        clashes.push(recipe.failure(vec![plan::clash(&owner.recipe, &recipe)]));
                    }
                }
            }
        }
        self.faults.set_failures(&source, clashes);
        fresh
    }

    /// Gives up the modules of a source, to any rivals for their outputs. Returns the files that must be read for those.
    fn remove(&mut self, source: &Path) -> Vec<PathBuf> {
        self.drop_claim(source);
        let outputs = self.graph.sources.get(source).cloned().unwrap_or_default();
        let removed: Vec<_> = outputs.iter().filter_map(|output| self.graph.remove(output)).collect();
        let fresh = self.claimants.clone().into_keys().flat_map(|claimant| self.add(claimant)).collect();
        removed.iter().for_each(|recipe| self.announce_removal(recipe));
        fresh
    }

    fn drop_claim(&mut self, source: &Path) {
        if self.claimants.remove(source).is_some() {
            self.faults.set_failures(source, Vec::new());
        }
    }

    /// Says nothing of a module that lives on, from another source or in another output.
    pub(super) fn announce_removal(&mut self, recipe: &Recipe) {
        if !self.writes(recipe.output.path()) && !self.graph.sources.contains_key(recipe.source()) {
            let mut removal = Removal::default();
            (removal.module, removal.output) = (recipe.name.clone(), recipe.output.path().to_owned());
            self.notices.push(Event::Removed(removal).into());
            self.summaries_are_stale = true;
        }
    }

    /// Gives a file to the inputs that are made from it, unless a save of it is under way.
    fn read(&mut self, file: &Path, mut suspicion: Suspicion, noticed: Instant, builder: &mut Builder) {
        let Some(readers) = self.graph.readers.get(file) else { return };
        let inputs: Vec<_> = readers.iter().filter_map(|name| self.graph.inputs.get(name)).collect();
        let is_new = inputs.iter().all(|tracked| tracked.version.is_none());
        let inputs: Vec<_> = inputs.into_iter().map(|tracked| tracked.input.clone()).collect();
        self.follow(file);
        // What is missing from the start is not in the middle of a save.
        suspicion.may_be_gone |= is_new && !self.is_ready;
        let mut text = self.read_settled(file, suspicion);
        if text.is_none() {
            return;
        }
        for input in inputs {
            if input.frontend.is_some() {
                let tracked = self.graph.inputs.get_mut(&input.name);
                let is_first = tracked.is_some_and(|tracked| !mem::replace(&mut tracked.was_translated, true));
                let rerun = if is_first { Rerun::UnlessAllIsKnown } else { Rerun::IfFilesChanged };
                builder.sources.translate(&input, &self.plan.caller, rerun);
                self.follow_files_behind(&input.name, builder);
            } else if let Some(text) = text.take() {
                builder.sources.set_file(&input, text);
            }
            let version = builder.sources.version(&input.name);
            // Saving the same text again is how a user asks for another try at an output.
            self.graph.update(&input.name, version, noticed, |recipe| builder.record(recipe).lock().needs_writing());
        }
    }

    /// `None`, with another look arranged, if the file is open for writing or has only just gone or been emptied.
    pub(super) fn read_settled(&mut self, file: &Path, suspicion: Suspicion) -> Option<io::Result<Vec<u8>>> {
        match files::read_finished(file, suspicion.presumes_open()).transpose() {
            None => self.unsettled.found_open(file, suspicion),
            Some(Err(error)) if error.kind() == io::ErrorKind::NotFound && !suspicion.may_be_gone => {
                self.unsettled.found_missing(file);
            }
            // Some editors empty a file, close it, and open it again to write.
            Some(Ok(bytes)) if bytes.is_empty() && !suspicion.may_be_gone => self.unsettled.found_missing(file),
            settled => return settled,
        }
        None
    }

    /// Tries again all that failed, since its cause may lie in nothing that is watched, such as a missing compiler.
    pub fn retry(&mut self, builder: &mut Builder) {
        let mut files = BTreeSet::new();
        for (output, module) in &mut self.graph.modules {
            if module.failure.take().is_some() {
                self.graph.dirty.insert(output.clone());
                for input in module.recipe.inputs() {
                    self.graph.inputs.entry(input.name.clone()).and_modify(|tracked| tracked.was_translated = false);
                }
                files.extend(module.recipe.files().map(|file| file.path.clone()));
            }
        }
        files.iter().for_each(|file| self.examine(file, Suspicion::default(), builder));
        self.summaries_are_stale = true;
    }

    /// Hears that a front end has finished with a source.
    pub fn translated(&mut self, name: &str, builder: &mut Builder) {
        self.follow_files_behind(name, builder);
        self.graph.update(name, builder.sources.version(name), Instant::now(), |_| false);
        self.forget_orphans();
    }

    fn follow_files_behind(&mut self, name: &str, builder: &Builder) {
        for file in self.graph.set_files(name, builder.sources.files_behind(name).cloned().collect()) {
            self.follow(&file);
            // It may have changed between its being read and its being watched.
            if builder.sources.has_missed_a_change(name, &file) {
                self.unsettled.stirred(file);
            }
        }
    }

    pub(super) fn follow(&mut self, path: &Path) {
        let fault = self.observer.follow(path, Interest::Entry).err().map(|error| unwatchable(path, &error));
        self.faults.set(Step::Follow, path, fault.into_iter().collect());
    }

    pub(super) fn forget_orphans(&mut self) {
        while let Some(file) = self.graph.orphans.pop() {
            let is_wanted = self.graph.readers.contains_key(&file) || self.obstacles.contains(&file);
            if !is_wanted && !self.plan.is_anchor(&file) {
                self.observer.forget(&file, Interest::Entry);
                self.faults.clear(Step::Follow, &file);
            }
        }
    }
}
