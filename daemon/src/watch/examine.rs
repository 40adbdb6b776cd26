//! Bringing a watch in line with what is on disk. No event is believed: each is only a reason to look.

use std::{
    collections::BTreeSet,
    io, mem,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use spvd_client::{Event, Removal};

use super::{Debounce, Interest, Step, Watch, faults::unwatchable, under};
use crate::{
    build::{Audience, Builder, Sources},
    diagnostic,
    disk::Look,
    files::{self, Contents},
    plan::{self, Recipe},
};

impl Watch {
    /// Looks at everything that the plan could match.
    pub(super) fn survey(&mut self, builder: &mut Builder) {
        self.follow_outputs();
        let bases: BTreeSet<PathBuf> = self.plan.bases().map(Path::to_owned).collect();
        for base in &bases {
            self.examine(base, Debounce::default(), builder);
        }
        let unfound = self.plan.named_sources().filter(|file| !file.is_file());
        for (file, error) in unfound.filter_map(|file| Some((file, files::read_finished(file, false).err()?))) {
            let failure = |recipe: Recipe| recipe.failure(vec![diagnostic::unreadable(file, &error)]);
            self.faults.set_failures(file, self.plan.recipes_for(file).into_iter().map(failure).collect());
        }
    }

    /// Looks at a file, or at a directory and all under it.
    pub(super) fn examine(&mut self, path: &Path, debounce: Debounce, builder: &mut Builder) {
        let noticed = Instant::now();
        if self.plan.is_anchor(path) {
            self.follow(path);
        }
        self.examine_manifest(path, debounce, builder);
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
            if debounce.may_be_gone {
                files.extend(self.remove(&source));
                // Others may still link it.
                files.insert(source);
            } else {
                self.follow(&source);
                self.debouncer.found_missing(&source);
            }
        }
        // An owner that was away for a moment may have come back to a rival.
        let is_rival = |source: &&PathBuf| !found.is_empty() && !self.graph.sources.contains_key(*source);
        let rivals: Vec<PathBuf> = self.claimants.keys().filter(is_rival).cloned().collect();
        for source in found.into_iter().chain(rivals) {
            files.extend(self.add(source));
        }
        for file in files {
            self.read(&file, debounce, noticed, builder);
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
            match self.graph.owner(&recipe) {
                None => fresh.extend(self.graph.add(recipe)),
                Some(owner) if is_first && *owner.recipe == recipe => {}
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
        let removed: Vec<_> = outputs.values().filter_map(|output| self.graph.remove(output)).collect();
        let fresh = self.claimants.clone().into_keys().flat_map(|claimant| self.add(claimant)).collect();
        self.announce_removals(&removed);
        fresh
    }

    fn drop_claim(&mut self, source: &Path) {
        if self.claimants.remove(source).is_some() {
            self.faults.set_failures(source, Vec::new());
        }
    }

    /// Says nothing of a module that lives on, from another source or in another output.
    pub(super) fn announce_removals(&mut self, removed: &[Arc<Recipe>]) {
        let sources: BTreeSet<&Path> = removed.iter().map(|recipe| recipe.source()).collect();
        let siblings =
            sources.into_iter().filter_map(|source| self.graph.sources.get(source)).flat_map(|it| it.values());
        let living = siblings.map(|output| &self.graph.modules[output].recipe);
        let living: BTreeSet<(&Path, &str)> = living.map(|recipe| (recipe.source(), &*recipe.name)).collect();
        for recipe in removed.iter().filter(|recipe| !living.contains(&(recipe.source(), &recipe.name))) {
            if !self.graph.modules.contains_key(recipe.output.path()) {
                let mut removal = Removal::default();
                (removal.module, removal.output) = (recipe.name.clone(), recipe.output.path().to_owned());
                self.notices.push(Event::Removed(removal).into());
                self.summaries_are_stale.get_or_insert_with(Instant::now);
            }
        }
    }

    /// Gives a file to the inputs that are made from it, unless a save of it is under way.
    fn read(&mut self, file: &Path, mut debounce: Debounce, noticed: Instant, builder: &mut Builder) {
        let Some(readers) = self.graph.readers.get(file) else { return };
        let readers: Vec<Arc<str>> = readers.iter().cloned().collect();
        // What is missing from the start is not in the middle of a save.
        debounce.may_be_gone |= !self.is_ready && readers.iter().all(|name| !self.graph.inputs[name].was_read);
        self.follow(file);
        let Some(text) = self.read_settled(file, debounce) else { return };
        let (workshop, requester) = (builder.sources.runner.workshop.clone(), self.requester());
        let is_translated = readers.iter().any(|name| self.graph.inputs[name].input.frontend.is_some());
        let now = text.as_ref().ok().filter(|_| is_translated).map(|contents| workshop.disk.note(file, contents).0);
        let (mut text, mut look) = (Some(text), Look::new(&workshop.disk));
        for name in readers {
            let Some(tracked) = self.graph.inputs.get_mut(&name) else { continue };
            let (is_first, is_own) = (!mem::replace(&mut tracked.was_read, true), tracked.input.is_file(file));
            match &tracked.input.frontend {
                None => text.take().into_iter().for_each(|text| builder.sources.set_file(&tracked.input, text)),
                Some(_) if is_first => {
                    builder.sources.load(&tracked.input, &requester, &mut look);
                    if !builder.sources.is_translating(&name) && !self.follow_reading(&name, &builder.sources) {
                        continue;
                    }
                }
                Some(_) => builder.sources.notice(&tracked.input, file, now, &requester),
            }
            let (version, audience) = (builder.sources.version(&name), self.audience);
            if version.is_none() {
                self.graph.translating.insert(name.clone());
            }
            // Saving the same text again is how a user asks for another try at an output.
            let is_missed = |recipe: &Recipe| {
                is_own
                    && audience == Audience::Everyone
                    && builder.record(recipe, audience).lock().needs_writing(recipe)
            };
            self.graph.update(&name, version, noticed, is_missed);
        }
    }

    /// `None`, with another look arranged, if the file is open for writing or has only just gone or been emptied.
    pub(super) fn read_settled(&mut self, file: &Path, debounce: Debounce) -> Option<io::Result<Contents>> {
        match files::read_finished(file, debounce.presumes_open()).transpose() {
            None => self.debouncer.found_open(file, debounce),
            Some(Err(error)) if error.kind() == io::ErrorKind::NotFound && !debounce.may_be_gone => {
                self.debouncer.found_missing(file);
            }
            // Some editors empty a file, close it, and open it again to write.
            Some(Ok(contents)) if contents.bytes.is_empty() && !debounce.may_be_gone => {
                self.debouncer.found_missing(file)
            }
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
                    self.graph.inputs.entry(input.name.clone()).and_modify(|tracked| tracked.was_read = false);
                }
                files.extend(module.recipe.files().map(|file| file.path.clone()));
            }
        }
        files.iter().for_each(|file| self.examine(file, Debounce::default(), builder));
        self.restore_outputs(builder);
        self.summaries_are_stale.get_or_insert_with(Instant::now);
    }

    /// Has each good module built again whose output is no longer as it was left, as after `git clean`.
    pub fn restore_outputs(&mut self, builder: &mut Builder) {
        if self.audience != Audience::Everyone {
            return;
        }
        if self.summary_files().any(|file| !file.exists()) && !self.faults.has(Step::Summarise, &self.plan.root) {
            self.summaries_are_stale.get_or_insert_with(Instant::now);
        }
        for (output, module) in self.graph.modules.iter().filter(|(_, it)| it.good.is_some() && it.failure.is_none()) {
            if builder.record(&module.recipe, self.audience).lock().needs_writing(&module.recipe) {
                self.graph.dirty.insert(output.clone());
            }
        }
    }

    /// Where the outputs lie.
    pub(super) fn output_directory(&self) -> &Path {
        let output = self.plan.output.path();
        output.parent().filter(|_| self.plan.is_single()).unwrap_or(output)
    }

    /// Only their directory is followed, since news of each output would be an echo of each build.
    pub(super) fn follow_outputs(&mut self) {
        let directory = self.output_directory().to_owned();
        let _ = self.observer.follow(&directory, Interest::Entry);
    }

    /// Hears that a front end has finished with a source.
    pub fn translated(&mut self, name: &Arc<str>, sources: &Sources) {
        if !self.uses(name) {
            return;
        }
        self.graph.translating.remove(name);
        let version = sources.version(name).filter(|_| self.follow_reading(name, sources));
        self.graph.update(name, version, Instant::now(), |_| false);
        self.forget_orphans();
    }

    /// Follows what a front end read and missed. Returns false, with another look arranged, if its result is not to be
    /// believed: a file has changed since, or it failed while one was in the middle of a save.
    fn follow_reading(&mut self, name: &Arc<str>, sources: &Sources) -> bool {
        let Some(reading) = sources.reading(name) else { return false };
        for file in self.graph.set_files(name, reading.files.keys()) {
            self.follow(&file);
        }
        let outdated: Vec<_> = reading.outdated(&mut Look::new(&sources.runner.workshop.disk)).cloned().collect();
        let is_premature = sources.has_failed(name) && reading.files.keys().any(|file| self.debouncer.has(file));
        let is_believed = outdated.is_empty() && !is_premature;
        outdated.into_iter().for_each(|file| self.debouncer.recheck_soon(file));
        is_believed
    }

    pub(super) fn follow(&mut self, path: &Path) {
        let fault = self.observer.follow(path, Interest::Entry).err().map(|error| unwatchable(path, &error));
        self.faults.set(Step::Follow, path, fault.into_iter().collect());
    }

    pub(super) fn forget_orphans(&mut self) {
        while let Some(file) = self.graph.orphans.pop() {
            let is_wanted = self.graph.readers.contains_key(&file) || self.obstacles.contains(&file);
            if !is_wanted && !self.plan.is_anchor(&file) && file != self.output_directory() {
                self.observer.forget(&file, Interest::Entry);
                self.faults.clear(Step::Follow, &file);
            }
        }
    }
}
