//! A trap returns, since SPIR-V cannot abort. So a call that never returns in the IR may return here.

use std::borrow::Cow;

use spvd_ir::{BlockId, Function, Op, Type, Value};

/// Turns each `unreachable` that a call leads straight to into a return. A driver would otherwise delete the check
/// that guards the call.
pub fn return_after_calls(function: &mut Cow<Function>) {
    let ends_in = |block: BlockId, op: Op| function[function.terminator(block)].op == op;
    if !function.block_ids().any(|block| ends_in(block, Op::Unreachable)) {
        return;
    }
    let (mut follows_call, mut dead_ends) = (vec![false; function.blocks.len()], Vec::new());
    for block in function.block_ids() {
        if follows_call[block.index()]
            || function[block].insts.iter().any(|&id| matches!(function[id].op, Op::Call(_) | Op::Builtin(_)))
        {
            if ends_in(block, Op::Jump) {
                function.successors(block).for_each(|next| follows_call[next.index()] = true);
            }
            dead_ends.extend(ends_in(block, Op::Unreachable).then(|| function.terminator(block)));
        }
    }
    let result = (function.result != Type::Void).then(|| Value::zero(function.result));
    for id in dead_ends {
        let terminator = &mut function.to_mut()[id];
        (terminator.op, terminator.args) = (Op::Return, result.into_iter().collect());
    }
}
