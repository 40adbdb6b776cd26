//! Integer inputs that a vertex and a pixel shader share. Vulkan demands `Flat` of the second and forbids it to the
//! first, so the pixel shaders get a variable of their own.

use rustc_hash::FxHashMap;
use spvd_ir::Refusal;
use spvd_lower::{
    Declaration, Stage,
    spirv::{self, BuiltIn, ExecutionModel, Op},
};

use super::layout::{Builder, Node};

/// The stages that reach a function or a variable.
type Stages = u8;
const VERTEX: Stages = 1;
const PIXEL: Stages = 1 << 1;
const COMPUTE: Stages = 1 << 2;

impl Builder<'_> {
    pub fn separate_flat_inputs(&mut self) {
        let stages = self.reaching_stages();
        if stages.is_empty() {
            return;
        }
        let mut copies = FxHashMap::default();
        for position in 0..self.functions.len() {
            let function = &self.functions[position];
            let (symbol, users) = (function.symbol, stages[function.id as usize]);
            for slot in function.placed.ids.clone().filter(|_| users & PIXEL != 0) {
                let id = self.function_ids[slot];
                let Node::Declaration { declaration, .. } = self.nodes[id as usize] else { continue };
                let is_shared = declaration.op == Op::Variable && stages[id as usize] & VERTEX != 0;
                if !is_shared || !Stage::must_be_flat(self.db.keys(), declaration) {
                    continue;
                }
                if users != PIXEL {
                    let message = format!(
                        "a pixel shader and another stage both call this function, and only the first needs {} to be Flat; inline the function or split the module",
                        describe(declaration)
                    );
                    return self.refuse(symbol, &Refusal::new(message));
                }
                self.function_ids[slot] = *copies.entry(id).or_insert_with(|| self.declare_again(declaration));
            }
        }
    }

    /// By id, or nothing unless the module has both vertex and pixel shaders.
    fn reaching_stages(&self) -> Vec<Stages> {
        let entries = self.functions.iter().filter_map(|function| match function.outline.entry_point.as_ref()?.model {
            ExecutionModel::Vertex => Some((function.id, VERTEX)),
            ExecutionModel::Fragment => Some((function.id, PIXEL)),
            _ => Some((function.id, COMPUTE)),
        });
        if ![VERTEX, PIXEL].iter().all(|&wanted| entries.clone().any(|(_, stage)| stage == wanted)) {
            return Vec::new();
        }
        let (mut stages, mut reached_by) = (vec![0; self.nodes.len()], vec![0; self.nodes.len()]);
        for (entry, stage) in entries {
            self.reach(entry, &mut reached_by).into_iter().for_each(|id| stages[id as usize] |= stage);
        }
        stages
    }
}

fn describe(input: &Declaration) -> String {
    let mut decorations = input.details.iter().flat_map(|details| &details.decorations);
    let builtin = decorations.find(|it| it.kind == spirv::Decoration::BuiltIn);
    match builtin.and_then(|it| BuiltIn::from_u32(it.operands[0])) {
        Some(builtin) => format!("the builtin {builtin:?}"),
        None => format!("`@{}`", input.details.as_ref().and_then(|it| it.name.as_deref()).unwrap_or_default()),
    }
}
