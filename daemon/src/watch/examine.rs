//! Bringing a watch in line with what is on disk. No event is believed: each is only a reason to look.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
    time::Instant,
};

use spvd_client::{Diagnostic, Error, Event, Failure, Removal};

use super::{Interest, Suspicion, Watch, under};
use crate::{
    build::Builder,
    diagnostic, files,
    plan::{self, Recipe},
};

impl Watch {
    /// Looks at everything that the plan could match.
    pub(super) fn survey(&mut self, builder: &mut Builder) {
        let bases: BTreeSet<PathBuf> = self.plan.bases().map(Path::to_owned).collect();
        for base in &bases {
            self.examine(base, Suspicion::default(), builder);
        }
        let missing = self.plan.named_sources().filter_map(|file| Some((file, file.metadata().err()?)));
        for (file, error) in missing {
            let failure = |recipe: Recipe| recipe.failure(vec![plan::unreadable(file, &error)]).into();
            self.notices.extend(self.plan.recipes_for(file).map(failure));
        }
    }

    /// Looks at a file, or at a directory and all under it.
    pub(super) fn examine(&mut self, path: &Path, suspicion: Suspicion, builder: &mut Builder) {
        let noticed = Instant::now();
        if self.plan.is_anchor(path) {
            self.follow(path, Interest::Entry);
        }
        if self.plan.manifest.as_ref().is_some_and(|manifest| manifest.path == path) {
            self.examine_manifest(path, suspicion, builder);
        }
        let found = self.find(path);
        let mut files: BTreeSet<PathBuf> = under(&self.graph.readers, path).map(|(file, _)| file.clone()).collect();
        self.rivals.retain(|rival| !rival.starts_with(path) || found.contains(rival));
        let gone: Vec<_> = under(&self.graph.modules, path).filter(|(source, _)| !found.contains(*source)).collect();
        for source in gone.into_iter().map(|(source, _)| source.clone()).collect::<Vec<_>>() {
            files.remove(&source);
            if suspicion.may_be_gone {
                files.extend(self.remove(&source));
                // Others may still link it.
                files.insert(source);
            } else {
                self.follow(&source, Interest::Entry);
                self.unsettled.found_missing(&source);
            }
        }
        for source in found {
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
        let mut faults = Vec::new();
        let found = self.plan.find(path, |directory| {
            left.remove(directory);
            self.directories.insert(directory.to_owned(), ());
            faults
                .extend(self.observer.follow(directory, Interest::Contents).err().map(|e| unwatchable(directory, &e)));
        });
        for directory in left {
            self.directories.remove(&directory);
            self.observer.forget(&directory, Interest::Contents);
        }
        faults.extend(found.unlisted);
        self.complain(faults);
        found.files
    }

    /// Makes a module of a source if it is not one yet. Returns the files that must be read for it.
    fn add(&mut self, source: PathBuf) -> Vec<PathBuf> {
        if self.graph.modules.contains_key(&source) {
            return Vec::new();
        }
        let mut fresh = Vec::new();
        for recipe in self.plan.recipes_for(&source) {
            match self.graph.owner_of(recipe.output.path()).or(self.graph.modules.get(&source)) {
                None => fresh = self.graph.add(recipe),
                // A source that moved takes over as soon as its old path is believed gone.
                Some(owner) if !owner.recipe.source().exists() => drop(self.rivals.insert(source.clone())),
                Some(owner) if self.rivals.insert(source.clone()) => {
                    self.notices.push(recipe.failure(vec![plan::clash(&owner.recipe, &recipe)]).into());
                }
                Some(_) => {}
            }
        }
        if self.graph.modules.contains_key(&source) {
            self.rivals.remove(&source);
        }
        fresh
    }

    /// Gives a module up, to any rival for its output. Returns the files that must be read for the rival.
    fn remove(&mut self, source: &Path) -> Vec<PathBuf> {
        let Some(recipe) = self.graph.remove(source) else { return Vec::new() };
        let fresh = self.rivals.clone().into_iter().flat_map(|rival| self.add(rival)).collect();
        self.announce_removal(&recipe);
        fresh
    }

    fn announce_removal(&mut self, recipe: &Recipe) {
        if self.graph.owner_of(recipe.output.path()).is_none() {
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
        self.follow(file, Interest::Entry);
        // What is missing from the start is not in the middle of a save.
        suspicion.may_be_gone |= is_new && !self.is_ready;
        let mut text = self.read_settled(file, suspicion);
        if text.is_none() {
            return;
        }
        for input in inputs {
            if input.frontend.is_some() {
                builder.sources.translate(&input, &self.plan.caller, false);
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
    fn read_settled(&mut self, file: &Path, suspicion: Suspicion) -> Option<io::Result<Vec<u8>>> {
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

    /// Hears that a front end has finished with a source.
    pub fn translated(&mut self, name: &str, builder: &mut Builder) {
        self.follow_files_behind(name, builder);
        self.graph.update(name, builder.sources.version(name), Instant::now(), |_| false);
        self.forget_orphans();
    }

    fn follow_files_behind(&mut self, name: &str, builder: &Builder) {
        for file in self.graph.set_files(name, builder.sources.files_behind(name).cloned().collect()) {
            self.follow(&file, Interest::Entry);
            // It may have changed between its being read and its being watched.
            if builder.sources.has_missed_a_change(name, &file) {
                self.unsettled.stirred(file);
            }
        }
    }

    fn examine_manifest(&mut self, path: &Path, suspicion: Suspicion, builder: &mut Builder) {
        let Some(text) = self.read_settled(path, suspicion) else { return };
        let hash = text.ok().map(files::hash);
        if std::mem::replace(&mut self.manifest_hash, hash) == hash {
            return;
        }
        match self.plan.reloaded(&self.project).and_then(|plan| plan.recipes().map(|_| plan)) {
            Ok(plan) => self.adopt(plan, builder),
            Err(Error::Refused(diagnostics)) => self.complain(diagnostics),
            Err(error) => self.complain(vec![diagnostic::about(path, error)]),
        }
    }

    /// Changes to a new plan. Modules that it builds as before are left alone.
    fn adopt(&mut self, plan: plan::Plan, builder: &mut Builder) {
        tracing::info!(manifest = %plan.root.display(), "reloaded");
        let old = std::mem::replace(&mut self.plan, plan);
        let outdated: Vec<PathBuf> = (self.graph.modules.iter())
            .filter(|(source, module)| self.plan.recipes_for(source).next().as_ref() != Some(&*module.recipe))
            .map(|(source, _)| source.clone())
            .collect();
        let outdated: Vec<_> = outdated.iter().filter_map(|source| self.graph.remove(source)).collect();
        self.graph.orphans.extend(old.bases().map(Path::to_owned));
        for (directory, ()) in self.directories.extract_if(.., |directory, ()| !self.plan.enters(directory)) {
            self.observer.forget(&directory, Interest::Contents);
        }
        self.rivals.clear();
        (self.complaint, self.is_ready, self.summaries_are_stale) = (None, false, true);
        self.survey(builder);
        self.forget_orphans();
        outdated.iter().for_each(|recipe| self.announce_removal(recipe));
    }

    pub(super) fn follow(&mut self, path: &Path, interest: Interest) {
        if let Err(error) = self.observer.follow(path, interest) {
            self.complain(vec![unwatchable(path, &error)]);
        }
    }

    fn forget_orphans(&mut self) {
        while let Some(file) = self.graph.orphans.pop() {
            if !self.graph.readers.contains_key(&file) && !self.plan.is_anchor(&file) {
                self.observer.forget(&file, Interest::Entry);
            }
        }
    }

    /// Reports a fault of the project as a whole.
    pub(super) fn complain(&mut self, diagnostics: Vec<Diagnostic>) {
        if !diagnostics.is_empty() {
            let mut failure = Failure::default();
            let project = self.plan.manifest.as_ref().map_or(&self.plan.root, |manifest| &manifest.path);
            failure.module = project.file_name().unwrap_or_default().to_string_lossy().into_owned();
            failure.diagnostics = diagnostics;
            self.complaint = Some(Event::Failed(failure).into());
            self.notices.extend(self.complaint.clone());
        }
    }
}

pub fn unwatchable(path: &Path, error: &io::Error) -> Diagnostic {
    diagnostic::about(path, format_args!("cannot watch {}: {error}; --poll needs no events", path.display()))
}
