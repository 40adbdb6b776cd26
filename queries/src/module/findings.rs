//! What only shows once a module's functions are lowered, and changes how some of them must be.
//!
//! The layout then starts again with what it has found. Findings only grow, so that ends; most modules have none.

use rustc_hash::FxHashSet;
use spvd_ir::{Refusal, Symbol};
use spvd_lower::{Global, Outline, Role, Stage, Target};
use spvd_passes::ModuleFacts;

use super::layout::{ModuleBuilder, Node};
use crate::{
    database::Db,
    lowering::{self, Instance, TargetId},
};

#[derive(Default)]
pub(super) struct Findings {
    constants_are_global: bool,
    pub late_variables: Vec<Symbol>,
    /// The functions that may trap, by each name that they are called by, in the order of finding.
    trapping: Vec<Symbol>,
    is_trapping: FxHashSet<Symbol>,
    /// The functions with a compare-exchange that a pixel shader reaches.
    in_helpers: FxHashSet<Symbol>,
}

impl Findings {
    /// The target that was asked for, with what concerns all of the module.
    pub fn target<'db>(&self, db: &'db dyn Db, asked: TargetId<'db>) -> TargetId<'db> {
        if !self.constants_are_global && self.late_variables.is_empty() {
            return asked;
        }
        let (constants_are_global, late_variables) = (self.constants_are_global, self.late_variables.clone());
        TargetId::new(db, Target { constants_are_global, late_variables, ..asked.target(db).clone() })
    }
}

impl<'db> ModuleBuilder<'db> {
    /// Lowers a function with the findings that concern it.
    pub fn instantiate(&self, (symbol, role): (Symbol, Role)) -> Result<(Instance<'db>, &'db Outline), &'db Refusal> {
        let lower =
            |facts: &ModuleFacts| lowering::instantiate(self.db, (symbol, role), self.target_id, self.link, facts);
        let steps = match role {
            Role::Initializer => self.start_up.initializer.clone(),
            Role::Finalizer => self.start_up.finalizer.clone(),
            Role::Entry | Role::Callee => Vec::new(),
        };
        let mut facts =
            ModuleFacts { steps, runs_in_helpers: self.findings.in_helpers.contains(&symbol), trapping: Vec::new() };
        let unaware = lower(&facts)?;
        if self.findings.trapping.is_empty() {
            return Ok(unaware);
        }
        let callees = unaware.1.keys.iter().skip(1).filter_map(|&key| self.callee(key));
        facts.trapping = callees.chain([symbol]).filter(|callee| self.findings.is_trapping.contains(callee)).collect();
        match facts.trapping[..] {
            [] => return Ok(unaware),
            // A kernel inlines them, and so meets their callees too.
            _ if self.target.is_opencl() => facts.trapping.clone_from(&self.findings.trapping),
            // A shader cannot call itself.
            [only] if only == symbol => return Ok(unaware),
            _ => {}
        }
        lower(&facts)
    }

    fn callee(&self, key: spvd_lower::Key) -> Option<Symbol> {
        if let Global::Function(symbol, Role::Callee) = self.db.keys()[key] { Some(symbol) } else { None }
    }

    /// Looks over the placed functions, and tells whether the layout must start again.
    pub fn find_more(&mut self) -> bool {
        if !self.problems.is_empty() {
            return false;
        }
        let mut seen = FxHashSet::default();
        self.findings.late_variables.retain(|&variable| seen.insert(variable));
        self.findings.constants_are_global |= self.needs.casts_constants;
        let known = (self.findings.trapping.len(), self.findings.in_helpers.len());
        if self.needs.traps {
            self.find_trapping();
        }
        if self.needs.compares_and_exchanges {
            self.find_in_helpers();
        }
        known != (self.findings.trapping.len(), self.findings.in_helpers.len())
            || self.findings.constants_are_global != self.target.constants_are_global
            || self.findings.late_variables != self.target.late_variables
    }

    /// The positions of the functions that one calls, each with the name that it uses.
    fn calls(&self, caller: usize) -> impl Iterator<Item = (usize, Symbol)> {
        self.functions[caller].outline.keys.iter().skip(1).filter_map(|&key| {
            let Node::Function(position) = self.nodes[self.ids.of(key) as usize] else { return None };
            position.zip(self.callee(key))
        })
    }

    fn find_trapping(&mut self) {
        let mut callers = vec![Vec::new(); self.functions.len()];
        for caller in 0..self.functions.len() {
            self.calls(caller).for_each(|(callee, name)| callers[callee].push((caller, name)));
        }
        let mut pending: Vec<usize> = (0..callers.len()).filter(|&at| self.functions[at].outline.needs.traps).collect();
        while let Some(callee) = pending.pop() {
            // An exported function that nothing here calls may still call itself.
            let own = self.target.is_opencl().then_some(self.functions[callee].symbol);
            let own = own.filter(|_| self.functions[callee].outline.entry_point.is_none());
            for name in callers[callee].iter().map(|call| call.1).chain(own) {
                if self.findings.is_trapping.insert(name) {
                    self.findings.trapping.push(name);
                }
            }
            pending.extend(callers[callee].drain(..).map(|call| call.0));
        }
    }

    fn find_in_helpers(&mut self) {
        let is_pixel_shader = |&at: &usize| {
            self.functions[at].outline.entry_point.as_ref().is_some_and(|it| it.stage == Some(Stage::Pixel))
        };
        let mut pending: Vec<usize> = (0..self.functions.len()).filter(is_pixel_shader).collect();
        let mut is_seen = vec![false; self.functions.len()];
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut is_seen[at], true) {
                pending.extend(self.calls(at).map(|call| call.0));
                if self.functions[at].outline.needs.compares_and_exchanges {
                    self.findings.in_helpers.insert(self.functions[at].symbol);
                }
            }
        }
    }
}
