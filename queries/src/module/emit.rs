//! The last step: copy the sections and the fragments, and patch the fragments' ids.

use std::sync::Arc;

use spvd_lower::{Code, Fragment, Role, spirv};
use spvd_webgpu::Adapted;

use super::{
    Unit,
    layout::{ModuleLayout, Placed, check_bound, layout},
    sections::Sections,
    target::target,
};
use crate::{
    Module, TargetEnv,
    database::Db,
    diagnostic::{Location, Problem},
    lowering,
    output::Interface,
};

#[salsa::tracked(no_eq)]
pub(crate) fn emit<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Result<Module, Vec<Problem>> {
    let layout = layout(db, unit).as_ref().map_err(Vec::clone)?;
    let chosen = target(db, unit).as_ref().map_err(|problem| vec![problem.clone()])?;
    let functions = Functions::new(db, layout, layout.functions.iter());
    check_bound(functions.bound)?;
    let (strip, is_webgpu) = (unit.options(db).strip, chosen.env == Some(TargetEnv::WEBGPU));
    let write = |part, out: &mut Vec<u32>| functions.write(part, out);
    let words = assemble(&layout.sections, functions.bound as u32, !strip || is_webgpu, functions.words(), write);
    let (words, interface) = match is_webgpu.then(|| spvd_webgpu::adapt(&words, strip)) {
        None => (words, interface(db, unit).clone()),
        Some(Ok(Adapted { words, interface })) => (words, Arc::new(Interface::new(move || interface.clone()))),
        Some(Err(refusal)) => {
            let location = refusal.offset.and_then(|offset| functions.locate(db, layout, words.len() - offset));
            return Err(vec![Problem::new(location.unwrap_or(Location::Module), refusal.message)]);
        }
    };
    Ok(Module {
        words: Arc::new(words),
        env: chosen.env.unwrap_or(TargetEnv::universal(layout.sections.version)),
        is_shader: !chosen.id.target(db).is_opencl(),
        is_empty: layout.is_empty,
        with_code: Arc::default(),
        interface,
    })
}

/// What reflection reads. It is a query of its own so that most edits keep the reflection already made from it.
#[salsa::tracked(no_eq)]
fn interface<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Arc<Interface> {
    let Ok(layout) = layout(db, unit) else { return Arc::default() };
    let entries =
        Functions::new(db, layout, layout.functions.iter().filter(|placed| placed.instance.role(db) == Role::Entry));
    let mut parts: [Vec<u32>; 3] = Default::default();
    for part in [Part::Names, Part::Annotations, Part::Body] {
        entries.write(part, &mut parts[part as usize]);
    }
    let (sections, bound) = (layout.sections.clone(), entries.bound as u32);
    Arc::new(Interface::new(move || assemble(&sections, bound, true, 0, |part, out| out.extend(&parts[part as usize]))))
}

/// What each function adds to a module.
#[derive(Clone, Copy)]
enum Part {
    Names,
    Annotations,
    Body,
}

/// The logical layout of a module, in one place.
fn assemble(
    sections: &Sections,
    bound: u32,
    named: bool,
    more_words: usize,
    write: impl Fn(Part, &mut Vec<u32>),
) -> Vec<u32> {
    const GENERATOR: u32 = 0;
    let header = [spirv::MAGIC_NUMBER, sections.version.word(), GENERATOR, bound, 0];
    let mut out = Vec::with_capacity(
        header.len() + sections.all().map(|section| section.words.len()).sum::<usize>() + more_words,
    );
    out.extend(header);
    sections.leading().iter().for_each(|section| out.extend(&section.words));
    if named {
        out.extend(&sections.names.words);
        write(Part::Names, &mut out);
    }
    out.extend(&sections.annotations.words);
    write(Part::Annotations, &mut out);
    out.extend(&sections.globals.words);
    write(Part::Body, &mut out);
    out
}

/// Fragments, each with its first local id and the ids of its keys.
struct Functions<'db> {
    fragments: Vec<(&'db Fragment, u32, &'db [u32])>,
    bound: u64,
    non_uniform_escapes: bool,
}

impl<'db> Functions<'db> {
    fn new(db: &'db dyn Db, layout: &'db ModuleLayout, functions: impl Iterator<Item = &'db Placed<'db>>) -> Self {
        let mut bound = u64::from(layout.first_local);
        let number = |placed: &Placed<'db>| {
            let fragment = lowering::finished(db, placed.instance).expect("the layout holds only lowered functions");
            let first_local = bound as u32;
            bound += u64::from(fragment.locals);
            (fragment, first_local, &layout.ids[placed.ids.clone()])
        };
        Self { fragments: functions.map(number).collect(), bound, non_uniform_escapes: layout.non_uniform_escapes }
    }

    fn words(&self) -> usize {
        self.fragments
            .iter()
            .map(|(fragment, ..)| fragment.names.len() + fragment.annotations.len() + fragment.body.len())
            .sum()
    }

    /// Where a word came from, by its distance from the module's end.
    fn locate(&self, db: &'db dyn Db, layout: &ModuleLayout<'db>, mut from_end: usize) -> Option<Location> {
        for ((fragment, ..), placed) in self.fragments.iter().zip(&layout.functions).rev() {
            if let Some(offset) = fragment.body.len().checked_sub(from_end) {
                let function = Location::Item(placed.instance.symbol(db));
                return Some(fragment.origin_at(offset).map_or(function, Location::Instruction));
            }
            from_end -= fragment.body.len();
        }
        None
    }

    fn write(&self, part: Part, out: &mut Vec<u32>) {
        for &(fragment, first_local, ids) in &self.fragments {
            let parts: [&Code; 3] = [&fragment.names, &fragment.annotations, &fragment.body];
            parts[part as usize].write(out, first_local, ids);
            if self.non_uniform_escapes && matches!(part, Part::Annotations) {
                fragment.if_non_uniform.write(out, first_local, ids);
            }
        }
    }
}
