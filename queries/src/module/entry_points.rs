//! Each entry point's interface and execution modes, derived from what its call tree uses.

use spvd_lower::{
    EntryPoint, Mode, Version,
    spirv::{Op, StorageClass},
    string_words,
};

use super::{
    declarations::State,
    layout::{Builder, Node},
};

impl Builder<'_> {
    pub fn write_entry_points(&mut self) {
        // By id, the last entry point that reached it.
        let mut reached_by = vec![0; self.nodes.len()];
        for position in 0..self.functions.len() {
            let (id, outline) = (self.functions[position].id, self.functions[position].outline);
            if let Some(entry_point) = &outline.entry_point {
                let reached = self.reach(id, &mut reached_by);
                self.write_entry_point(id, &outline.name, entry_point, &reached);
            }
        }
    }

    /// The functions and variables that `entry` uses, however indirectly, in order of first use.
    fn reach(&self, entry: u32, reached_by: &mut [u32]) -> Vec<u32> {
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
                    declaration.dependencies().map(|key| self.ids[&key]).for_each(visit)
                }
                _ => {}
            }
            next += 1;
        }
        reached
    }

    fn write_entry_point(&mut self, id: u32, name: &str, entry_point: &EntryPoint, reached: &[u32]) {
        let mut modes: Vec<&Mode> = entry_point.modes.iter().collect();
        let mut interface = Vec::new();
        for &used in reached {
            let needs = match self.nodes[used as usize] {
                Node::Function(Some(position)) => Some(&self.functions[position].outline.needs),
                Node::Declaration { declaration, .. } => {
                    let is_stage_variable =
                        matches!(declaration.class(), Some(StorageClass::Input | StorageClass::Output));
                    if declaration.op == Op::Variable && (is_stage_variable || self.sections.version >= Version(4)) {
                        interface.push(used);
                    }
                    declaration.details.as_ref().map(|details| &details.needs)
                }
                _ => None,
            };
            for mode in needs.iter().flat_map(|needs| &needs.modes) {
                if !modes.contains(&mode) {
                    modes.push(mode);
                }
            }
        }
        let head = [entry_point.model as u32, id].into_iter().chain(string_words(name));
        self.sections.entry_points.push(Op::EntryPoint, head.chain(interface));
        for Mode(mode, operands) in modes {
            self.sections
                .execution_modes
                .push(Op::ExecutionMode, [id, *mode as u32].into_iter().chain(operands.iter().copied()));
        }
    }
}
