//! One output: its last good module, and the putting of a new one in place.

use std::{fs::File, io, mem, sync::Arc};

use spvd_client::{Diagnostic, Event, Update};
use spvd_queries::{Executed, Recomputed};

use super::{Audience, Module, Notice, Occasion, Provenance, Task, emit, validate};
use crate::{
    diagnostic, files,
    plan::Recipe,
    platform::{self, Stamp},
};

#[derive(Default)]
pub struct Record {
    generation: u64,
    good: Option<Good>,
    is_unwritten: bool,
    pub last: Option<Attempt>,
    /// The file that was just replaced. Freeing its blocks can take longer than the whole rebuild, so it is held
    /// open until the new one has been announced.
    pub displaced: Option<File>,
}

struct Good {
    module: Arc<Module>,
    recipe: Arc<Recipe>,
    validated: bool,
    /// The output file as it was left, to tell whether it is still there.
    stamp: Option<Stamp>,
}

/// A module, with the work that it took.
pub struct Built {
    pub module: Arc<Module>,
    pub executed: Executed,
    pub recomputed: Vec<Recomputed>,
}

impl From<Arc<Module>> for Built {
    fn from(module: Arc<Module>) -> Self {
        Self { module, executed: Executed::default(), recomputed: Vec::new() }
    }
}

/// The last build, good or not, as `spvctl explain` shows it.
pub struct Attempt {
    pub recipe: Arc<Recipe>,
    pub event: Event,
    pub recomputed: Vec<Recomputed>,
    /// For each input, its version and whether that is new in this build.
    pub inputs: Vec<(u64, bool)>,
}

impl Record {
    /// Publishes a build, or the reason that there is none.
    pub fn conclude(&mut self, task: &Task, provenance: &Provenance, build: Result<Built, Vec<Diagnostic>>) -> Notice {
        let mut recomputed = Vec::new();
        self.is_unwritten = false;
        let published = build.and_then(|mut build| {
            recomputed = mem::take(&mut build.recomputed);
            diagnostic::contain(&task.recipe.sources[0].name, || self.publish(task, provenance, build))
        });
        let (event, module) = match published {
            Ok((update, module)) => (Event::Built(update), Some(module)),
            Err(diagnostics) => (task.recipe.failure(diagnostics), None),
        };
        let before = self.last.take();
        let is_new = |version| before.as_ref().is_none_or(|before| before.inputs.iter().all(|old| old.0 != version));
        let inputs: Vec<_> = provenance.versions.iter().map(|version| (*version, is_new(*version))).collect();
        let is_routine = matches!(&event, Event::Built(update) if !update.changed)
            && before.is_some_and(|before| matches!(before.event, Event::Built(_)))
            && inputs[..task.recipe.sources.len()].iter().all(|(_, is_new)| !is_new);
        self.last = Some(Attempt { recipe: task.recipe.clone(), event: event.clone(), recomputed, inputs });
        Notice { event, module, is_routine }
    }

    fn publish(
        &mut self,
        task: &Task,
        provenance: &Provenance,
        build: Built,
    ) -> Result<(Update, Arc<Module>), Vec<Diagnostic>> {
        let module = build.module;
        let Recipe { name, shader, permutation, output, settings, .. } = &*task.recipe;
        let fault = |reason: String| vec![diagnostic::about(task.recipe.source(), reason)];
        if task.occasion == Occasion::Saved && module.is_empty() && self.would_lose_content(task, &module) {
            let reason = "the source defines nothing, as if it were cut short; to replace the last good module with \
                          an empty one, delete its output or build it by name";
            return Err(fault(reason.to_owned()));
        }
        let same = self.good.as_ref().filter(|good| good.renders_as(&task.recipe, &module));
        let (same, validated) = (same.is_some(), same.is_some_and(|good| good.validated));
        if settings.validate && !validated {
            validate::validate(&module, &task.caller).map_err(fault)?;
        }
        let path = output.path();
        let file = output.file().filter(|_| task.audience == Audience::Everyone);
        let was_on_disk = file.map_or(Ok(false), |_| self.store(task, provenance, &module, same)).map_err(|error| {
            self.is_unwritten = true;
            vec![diagnostic::about(path, format_args!("cannot write {}: {error}", path.display()))]
        })?;

        let mut update = Update::default();
        update.changed = if self.good.is_some() { !same } else { !was_on_disk };
        update.interface_changed = update.changed
            && self.good.as_ref().is_none_or(|good| {
                let (old, new) = (good.module.reflection(), module.reflection());
                !Arc::ptr_eq(&old, &new) && !old.same_interface(&new)
            });
        self.generation += 1;
        (update.module, update.output, update.generation) = (name.clone(), path.to_owned(), self.generation);
        (update.executed.parse, update.executed.lower) = (build.executed.parse, build.executed.lower);
        (update.executed.global, update.executed.layout) = (build.executed.global, build.executed.layout);
        (update.shader, update.permutation) = (shader.clone(), permutation.clone());
        update.warnings.clone_from(&provenance.warnings);
        update.digest = task.recipe.sources[0].needs_digest.then(|| module.digest().to_hex());
        update.micros = task.noticed.elapsed().as_micros() as u64;
        let validated = validated || settings.validate;
        self.good =
            Some(Good { module: module.clone(), recipe: task.recipe.clone(), validated, stamp: Stamp::of(path) });
        Ok((update, module))
    }

    fn would_lose_content(&self, task: &Task, empty: &Module) -> bool {
        let Some(on_disk) = Stamp::of(task.recipe.output.path()) else { return false };
        match &self.good {
            Some(good) => !good.module.is_empty(),
            None => on_disk.length > emit::render(empty, task.recipe.settings.emit, &task.recipe.name).len() as u64,
        }
    }

    /// Sees that the file holds the module, and returns whether it did already. `same` says that the last good
    /// module is the same.
    fn store(&mut self, task: &Task, provenance: &Provenance, module: &Module, same: bool) -> io::Result<bool> {
        let path = task.recipe.output.path();
        let render = || emit::render(module, task.recipe.settings.emit, &task.recipe.name);
        let before = Stamp::of(path);
        let is_held = match &self.good {
            Some(good) if before.is_some() && good.stamp == before => same,
            _ => before.is_some() && files::holds(path, &render()),
        };
        // Make would run the command for ever if it left the output older than what it is made from.
        let is_outdated = match task.occasion {
            Occasion::Once => true,
            Occasion::Asked => {
                let modified = |stamp: Option<Stamp>| stamp.and_then(|stamp| stamp.modified);
                let read = provenance.readings.iter().flat_map(|reading| reading.found());
                is_held && read.chain(task.manifest.as_deref()).any(|file| modified(Stamp::of(file)) > modified(before))
            }
            Occasion::Saved => false,
        };
        if !is_held || is_outdated && platform::touch(path).is_err() {
            let is_awaited = task.occasion == Occasion::Saved && path.is_file();
            self.displaced = is_awaited.then(|| File::open(path).ok()).flatten();
            files::replace(path, &render(), task.caller.umask)?;
        }
        Ok(is_held)
    }

    /// Whether a recipe's last good module could not be written, or its file has since been deleted or replaced.
    pub fn needs_writing(&self, recipe: &Recipe) -> bool {
        let built = self.last.as_ref().filter(|last| matches!(last.event, Event::Built(_))).and(self.good.as_ref());
        let is_gone = |good: &Good| good.stamp != Stamp::of(recipe.output.path()) || !good.recipe.is_like(recipe);
        self.is_unwritten || built.is_some_and(is_gone)
    }

    pub fn has_module(&self) -> bool {
        self.good.is_some()
    }

    /// Whether its file was left with this stamp.
    pub fn left(&self, stamp: Stamp) -> bool {
        self.good.as_ref().is_some_and(|good| good.stamp == Some(stamp))
    }
}

impl Good {
    fn renders_as(&self, recipe: &Recipe, module: &Module) -> bool {
        let (ours, theirs) = (self.module.words(), module.words());
        (&self.recipe.name, self.recipe.settings.emit) == (&recipe.name, recipe.settings.emit)
            && (std::ptr::eq(ours, theirs) || ours == theirs)
    }
}
