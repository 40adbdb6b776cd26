//! Finds cycles of calls, which a shader cannot have.

use spvd_ir::{Op, Program, Refusal};

use super::layout::{ModuleBuilder, Node};
use crate::lowering::World;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Never,
    Open,
    Done,
}

impl ModuleBuilder<'_> {
    pub fn refuse_recursion(&mut self) {
        if let Some((caller, callee)) = (!self.target.is_opencl()).then(|| self.find_cycle()).flatten() {
            let (caller, callee) = (&self.functions[caller], &self.functions[callee]);
            let world = World::new(self.db, None, Some(self.link));
            let is_callee = |symbol| *world.header(symbol).name == *callee.outline.name;
            let mut insts = world.body(caller.symbol).into_iter().flatten().flat_map(|body| body.placed());
            // The call may stand in a function that was inlined, and then the caller itself is the place.
            let call = insts.find(|(_, inst)| matches!(inst.op, Op::Call(symbol) if is_callee(symbol)));
            let message = format!("`@{}` is recursive, and a shader cannot recurse", callee.outline.name);
            self.refuse(caller.symbol, &Refusal { message, origin: call.map(|(_, call)| call.origin) });
        }
    }

    /// The positions of the caller and the callee of a call that closes a cycle.
    fn find_cycle(&self) -> Option<(usize, usize)> {
        let callees = |caller: usize| {
            let function = &self.functions[caller];
            // Every function lists itself first, and was refused already if it calls itself.
            let others = self.function_ids[function.placed.ids.clone()].iter().skip(1);
            others.filter_map(|&id| if let Node::Function(at) = self.nodes[id as usize] { at } else { None })
        };
        let mut visits = vec![Visit::Never; self.functions.len()];
        for root in 0..self.functions.len() {
            let mut stack = Vec::from_iter((visits[root] == Visit::Never).then(|| (root, callees(root))));
            while let Some((caller, rest)) = stack.last_mut() {
                visits[*caller] = Visit::Open;
                match rest.next() {
                    Some(callee) if visits[callee] == Visit::Open => return Some((*caller, callee)),
                    Some(callee) if visits[callee] == Visit::Never => stack.push((callee, callees(callee))),
                    Some(_) => {}
                    None => {
                        visits[*caller] = Visit::Done;
                        stack.pop();
                    }
                }
            }
        }
        None
    }
}
