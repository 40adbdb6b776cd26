//! What each entry point uses, however indirectly.

use smallvec::SmallVec;
use spvd_lower::Needs;

use super::{
    declarations::State,
    layout::{ModuleBuilder, Node},
};

/// With fewer entry points, each simply walks its call tree.
const MANY_ENTRY_POINTS: usize = 8;
/// A function that comes to more than this is walked through, so that no module's summaries are quadratic.
const MAX_SUMMARY: usize = 32;

/// The variables that a function reaches, and for each different `Needs` on the way one function that has it.
type Summary = SmallVec<[u32; 4]>;

pub(super) struct Reach {
    /// By id, the last walk that came to it.
    walks: Vec<u32>,
    walk: u32,
    /// By id, if many entry points may share a library.
    summaries: Vec<Option<Summary>>,
}

impl Reach {
    /// Its walks give every function.
    pub fn exact(module: &ModuleBuilder) -> Self {
        Self { walks: vec![0; module.nodes.len()], walk: 0, summaries: Vec::new() }
    }

    /// In its walks, a function may stand for others that have the same needs.
    pub fn summarised(module: &ModuleBuilder) -> Self {
        let entry_points = module.functions.iter().filter(|function| function.outline.entry_point.is_some());
        let summaries = if entry_points.count() < MANY_ENTRY_POINTS { Vec::new() } else { summarise(module) };
        Self { summaries, ..Self::exact(module) }
    }

    /// The functions and variables that `roots` use, in order of first use.
    pub fn from(&mut self, module: &ModuleBuilder, roots: impl IntoIterator<Item = u32>) -> Vec<u32> {
        self.walk += 1;
        let mut is_new = |id: &u32| std::mem::replace(&mut self.walks[*id as usize], self.walk) != self.walk;
        let (mut reached, mut next): (Vec<u32>, _) = (roots.into_iter().filter(&mut is_new).collect(), 0);
        let mut summarised = Vec::new();
        while let Some(&id) = reached.get(next) {
            match self.summaries.get(id as usize) {
                Some(Some(summary)) => summarised.extend_from_slice(summary),
                _ => reached.extend(uses(module, id).filter(&mut is_new)),
            }
            next += 1;
        }
        reached.extend(summarised.into_iter().filter(is_new));
        reached
    }
}

/// The functions that `id` names, and the declarations that are or lead to variables.
fn uses(module: &ModuleBuilder, id: u32) -> impl Iterator<Item = u32> {
    let (ids, declaration) = match module.nodes[id as usize] {
        Node::Function(Some(position)) => (&module.function_ids[module.functions[position].placed.ids.clone()], None),
        Node::Declaration { declaration, .. } => (&[][..], Some(declaration)),
        _ => (&[][..], None),
    };
    let declared = declaration.into_iter().flat_map(|it| it.dependencies()).map(|key| module.ids.of(key));
    let matters = |id| module.state(id).is_none_or(|state| state == State::Written { has_variable: true });
    ids.iter().copied().chain(declared).filter(move |&used| used != id && matters(used))
}

/// Callees before their callers. What lies on or above a cycle gets no summary.
fn summarise(module: &ModuleBuilder) -> Vec<Option<Summary>> {
    let (mut summaries, mut is_begun) = (vec![None; module.nodes.len()], vec![false; module.nodes.len()]);
    let mut known_needs: Vec<(&Needs, u32)> = Vec::new();
    let mut pending: Vec<(u32, bool)> = module.functions.iter().rev().map(|function| (function.id, false)).collect();
    while let Some((id, are_uses_done)) = pending.pop() {
        if !are_uses_done {
            if !std::mem::replace(&mut is_begun[id as usize], true) {
                pending.push((id, true));
                pending.extend(uses(module, id).map(|used| (used, false)));
            }
            continue;
        }
        let mut own = id;
        if let Node::Function(Some(position)) = module.nodes[id as usize] {
            let needs = &module.functions[position].outline.needs;
            match known_needs.iter().find(|known| known.0 == needs) {
                Some(known) => own = known.1,
                None => known_needs.extend((known_needs.len() < MAX_SUMMARY).then_some((needs, id))),
            }
        }
        let merge = |mut summary: Summary, used: u32| {
            for &item in summaries[used as usize].as_ref().map(Summary::as_slice)? {
                summary.extend((!summary.contains(&item)).then_some(item));
            }
            (summary.len() <= MAX_SUMMARY).then_some(summary)
        };
        summaries[id as usize] = uses(module, id).try_fold(Summary::from_slice(&[own]), merge);
    }
    summaries
}
