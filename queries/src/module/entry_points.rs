//! Each entry point's interface and execution modes, derived from what its call tree uses.

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::Refusal;
use spvd_lower::{
    Decoration, EntryPoint, Interface, Mode, Needs, Stage, Stages, Version, needs_own_copy,
    spirv::{self, Op, StorageClass},
    string_words,
};

use super::{
    layout::{ModuleBuilder, Node},
    reach::Reach,
};

impl ModuleBuilder<'_> {
    pub fn write_entry_points(&mut self) {
        self.separate_shared_variables();
        let mut reach = Reach::summarised(self);
        let mut decorated = FxHashSet::default();
        for position in 0..self.functions.len() {
            let (id, outline) = (self.functions[position].id, self.functions[position].outline);
            if let Some(entry_point) = &outline.entry_point {
                let reached = reach.from(self, [id]);
                let mut needs = self.needs_of(&reached);
                if let Some(stage) = entry_point.stage {
                    if let Err(refusal) =
                        self.fit_stage(stage, &entry_point.modes, &reached, &mut needs, &mut decorated)
                    {
                        self.refuse(self.functions[position].symbol, &refusal);
                    }
                    self.needs.include(&needs);
                }
                self.write_entry_point(id, &outline.name, entry_point, &reached, &needs);
            }
        }
    }

    /// Gives a stage its own copy of each variable that it cannot share with another.
    fn separate_shared_variables(&mut self) {
        let Some(stages) = self.reaching_stages() else { return };
        let mut copies = FxHashMap::default();
        for position in 0..self.functions.len() {
            let function = &self.functions[position];
            let (symbol, callers) = (function.symbol, stages[function.id as usize]);
            for slot in function.placed.ids.clone() {
                let id = self.function_ids[slot];
                let Node::Declaration { declaration, .. } = self.nodes[id as usize] else { continue };
                if declaration.op != Op::Variable {
                    continue;
                }
                match needs_own_copy(self.db.keys(), declaration, stages[id as usize], callers) {
                    Ok(true) => {
                        self.function_ids[slot] = *copies.entry(id).or_insert_with(|| self.declare_again(declaration));
                    }
                    Ok(false) => {}
                    Err(refusal) => return self.refuse(symbol, &refusal),
                }
            }
        }
    }

    /// By id, if the module has several stages.
    fn reaching_stages(&self) -> Option<Vec<Stages>> {
        let entries = self.functions.iter().filter_map(|it| Some((it.id, it.outline.entry_point.as_ref()?.stage?)));
        let (_, first) = entries.clone().next()?;
        entries.clone().find(|&(_, stage)| stage != first)?;
        let (mut stages, mut reach) = (vec![Stages::NONE; self.nodes.len()], Reach::exact(self));
        let mut distinct: Vec<Stage> = Vec::new();
        entries.clone().for_each(|(_, stage)| distinct.extend((!distinct.contains(&stage)).then_some(stage)));
        for stage in distinct {
            for id in reach.from(self, entries.clone().filter(|entry| entry.1 == stage).map(|entry| entry.0)) {
                stages[id as usize] = stages[id as usize].with(stage);
            }
        }
        Some(stages)
    }

    /// Checks what a shader reaches against its stage, and adds what the stage asks for to `needs`.
    fn fit_stage(
        &mut self,
        stage: Stage,
        modes: &[Mode],
        reached: &[u32],
        needs: &mut Needs,
        decorated: &mut FxHashSet<(u32, spirv::Decoration)>,
    ) -> Result<(), Refusal> {
        let mut interface = Interface::new(self.db.keys(), self.target, stage, modes, needs);
        interface.admit_operations()?;
        for &id in reached {
            let Node::Declaration { declaration, .. } = self.nodes[id as usize] else { continue };
            if declaration.op == Op::Variable
                && let Some(kind) = interface.admit_variable(declaration)?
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
        let head = [entry_point.model() as u32, id].into_iter().chain(string_words(name));
        self.sections.entry_points.push(Op::EntryPoint, head.chain(interface));
        let further = needs.modes.iter().filter(|mode| !entry_point.modes.contains(mode));
        for Mode(mode, operands) in entry_point.modes.iter().chain(further) {
            self.sections
                .execution_modes
                .push(Op::ExecutionMode, [id, *mode as u32].into_iter().chain(operands.iter().copied()));
        }
    }
}
