//! Keeping an output from taking the place of a file that a front end reads, which only running it can tell.
//!
//! Most outputs are new or are plainly spvd's own, and are written at once. Any other waits until every front end of its
//! project has said what it reads, and is then compared with those files by identity, through any link.

use std::{cell::OnceCell, path::Path};

use rustc_hash::FxHashMap;
use spvd_client::{Diagnostic, Emit};

use super::{Builder, Sources, emit};
use crate::{
    diagnostic, files,
    plan::{Identity, Input, Plan, Recipe},
    platform::{self, Stamp},
};

/// A project's inputs, as far as they are known now.
pub trait Inputs {
    fn all(&self) -> impl Iterator<Item = &Input>;
    /// Whether a front end read, or looked for, a file by this very path.
    fn involve(&self, path: &Path) -> bool;
    fn are_translated(&self) -> bool;
}

pub enum Verdict {
    Write,
    Wait,
    Refuse(Diagnostic),
}

/// Good for one moment.
pub struct Guard<'a, I> {
    plan: &'a Plan,
    inputs: &'a I,
    sources: &'a Sources,
    originals: OnceCell<FxHashMap<Identity, &'a Path>>,
}

impl<'a, I: Inputs> Guard<'a, I> {
    pub fn new(plan: &'a Plan, inputs: &'a I, sources: &'a Sources) -> Self {
        Self { plan, inputs, sources, originals: OnceCell::new() }
    }

    pub fn judge(&self, recipe: &Recipe, builder: &Builder) -> Verdict {
        let Some(output) = recipe.output.file().map(|file| file.path.as_path()) else { return Verdict::Write };
        let is_an_output = |found: std::fs::Metadata| {
            found.is_file()
                && !platform::is_linked(&found)
                && (builder.wrote(output, Stamp::from(&found))
                    || files::begins_with(output, &spirv::MAGIC_NUMBER.to_ne_bytes()))
        };
        if !self.inputs.involve(output) && output.symlink_metadata().map_or(true, is_an_output) {
            return Verdict::Write;
        }
        if !self.inputs.are_translated() {
            return Verdict::Wait;
        }
        let may_be_header = || {
            let is_others = output.metadata().is_ok_and(|found| found.len() > 0);
            recipe.settings.emit == Emit::C && is_others && !files::begins_with(output, emit::C_OPENING.as_bytes())
        };
        let reason = match self.check(output) {
            Err(reason) => reason,
            // A source may include it only with other macros, or past an error.
            Ok(()) if may_be_header() && self.inputs.all().any(|input| input.frontend.is_some()) => {
                "spvd did not write it, and a source may include it".to_owned()
            }
            Ok(()) => return Verdict::Write,
        };
        Verdict::Refuse(diagnostic::about(output, format_args!("cannot write {}: {reason}", output.display())))
    }

    /// Says why a file must not be written, if it must not.
    pub fn check(&self, path: &Path) -> Result<(), String> {
        match Identity::of(path).and_then(|identity| self.originals().get(&identity)) {
            Some(original) if *original == path => Err("this build reads it".to_owned()),
            Some(original) => Err(format!("it is {}, which this build reads", original.display())),
            None if self.inputs.involve(path) => Err("this build looks for a header there".to_owned()),
            None => Ok(()),
        }
    }

    fn originals(&self) -> &FxHashMap<Identity, &'a Path> {
        self.originals.get_or_init(|| {
            let (inputs, sources): (&'a I, &'a Sources) = (self.inputs, self.sources);
            let named = inputs.all().filter_map(|input| input.file.as_ref()).chain(&self.plan.manifest);
            let readings = inputs.all().filter_map(|input| sources.reading(&input.name));
            let read = readings
                .flat_map(|it| it.found().chain(it.tools.iter().filter_map(|(path, found)| found.map(|_| &**path))));
            let paths: rustc_hash::FxHashSet<&Path> = named.map(|file| file.path.as_path()).chain(read).collect();
            paths.into_iter().filter_map(|path| Some((Identity::of(path)?, path))).collect()
        })
    }
}
