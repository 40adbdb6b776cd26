//! Each entry point's interface and execution modes, derived from what its call tree uses.

use rustc_hash::FxHashSet;
use spvd_ir::Refusal;
use spvd_lower::{
    Decoration, EntryPoint, Mode, Needs, Stage, Version,
    spirv::{self, Op, StorageClass},
    string_words,
};

use super::{
    declarations::State,
    layout::{Builder, Node},
};

impl Builder<'_> {
    pub fn write_entry_points(&mut self) {
        self.separate_flat_inputs();
        // By id, the last entry point that reached it.
        let mut reached_by = vec![0; self.nodes.len()];
        let mut decorated = FxHashSet::default();
        for position in 0..self.functions.len() {
            let (id, outline) = (self.functions[position].id, self.functions[position].outline);
            if let Some(entry_point) = &outline.entry_point {
                let reached = self.reach(id, &mut reached_by);
                let mut needs = self.needs_of(&reached);
                if !self.target.is_kernel() {
                    if let Err(refusal) = self.fit_stage(entry_point, &reached, &mut needs, &mut decorated) {
                        self.refuse(self.functions[position].symbol, &refusal);
                    }
                    self.needs.include(&needs);
                }
                self.write_entry_point(id, &outline.name, entry_point, &reached, &needs);
            }
        }
    }

    /// The functions and variables that `entry` uses, however indirectly, in order of first use.
    pub fn reach(&self, entry: u32, reached_by: &mut [u32]) -> Vec<u32> {
        let (mut reached, mut next) = (vec![entry], 0);
        reached_by[entry as usize] = entry;
        while let Some(&id) = reached.get(next) {
            let visit = |id: u32| {
                let matters = self.state(id).is_none_or(|state| state == State::Written { has_variable: true });
                if matters && std::mem::replace(&mut reached_by[id as usize], entry) != entry {
                    reached.push(id);
                }
            };
            match self.nodes[id as usize] {
                Node::Function(Some(position)) => {
                    self.function_ids[self.functions[position].placed.ids.clone()].iter().copied().for_each(visit);
                }
                Node::Declaration { declaration, .. } => {
                    declaration.dependencies().map(|key| self.ids.of(key)).for_each(visit)
                }
                _ => {}
            }
            next += 1;
        }
        reached
    }

    /// Checks what a shader reaches against its stage, and adds what the stage asks for to `needs`.
    fn fit_stage(
        &mut self,
        entry_point: &EntryPoint,
        reached: &[u32],
        needs: &mut Needs,
        decorated: &mut FxHashSet<(u32, spirv::Decoration)>,
    ) -> Result<(), Refusal> {
        let mut stage = Stage::new(self.db.keys(), self.target, entry_point, needs);
        stage.admit_operations()?;
        for &id in reached {
            let Node::Declaration { declaration, .. } = self.nodes[id as usize] else { continue };
            if declaration.op == Op::Variable
                && let Some(kind) = stage.admit_variable(declaration)?
                && decorated.insert((id, kind))
            {
                self.sections.decorate(id, &Decoration::new(kind, []));
            }
        }
        Ok(())
    }

    fn needs_of(&self, reached: &[u32]) -> Needs {
        let mut needs = Needs::default();
        for &id in reached {
            match self.nodes[id as usize] {
                Node::Function(Some(position)) => needs.include(&self.functions[position].outline.needs),
                Node::Declaration { declaration, .. } => {
                    declaration.details.iter().for_each(|details| needs.include(&details.needs))
                }
                _ => {}
            }
        }
        needs
    }

    fn write_entry_point(&mut self, id: u32, name: &str, entry_point: &EntryPoint, reached: &[u32], needs: &Needs) {
        let lists_all = self.sections.version >= Version(4);
        let interface = reached.iter().copied().filter(|&used| {
            matches!(self.nodes[used as usize], Node::Declaration { declaration, .. } if declaration.op == Op::Variable
                && (lists_all || matches!(declaration.class(), Some(StorageClass::Input | StorageClass::Output))))
        });
        let head = [entry_point.model as u32, id].into_iter().chain(string_words(name));
        self.sections.entry_points.push(Op::EntryPoint, head.chain(interface));
        let further = needs.modes.iter().filter(|mode| !entry_point.modes.contains(mode));
        for Mode(mode, operands) in entry_point.modes.iter().chain(further) {
            self.sections
                .execution_modes
                .push(Op::ExecutionMode, [id, *mode as u32].into_iter().chain(operands.iter().copied()));
        }
    }
}
