//! A trap ends its invocation. SPIR-V cannot abort, so each function on the way returns.
//!
//! A shader tells its callers by a private flag. A kernel has no private variable outside a function, so there the
//! functions that may trap are inlined.

use std::borrow::Cow;

use spvd_ir::{
    BlockId, Builder, Failure, Function, Inst, Intrinsic, Layout, Op, Program, Refusal, Symbol, Type, Value,
};

use crate::{
    Api, Input,
    expansion::{NOTHING, expand_where},
    inline::inline_where,
};

pub(crate) fn inline_trapping(
    program: &dyn Program,
    layout: &Layout,
    trapping: &[Symbol],
    function: &mut Cow<Function>,
) -> Result<(), Failure> {
    if trapping.is_empty() {
        return Ok(());
    }
    inline_where(program, layout, function, &|_, _, callee| Ok(trapping.contains(&callee))).map_err(|failure| {
        match failure {
            Failure::Refused(refusal) => {
                let message =
                    "a kernel's function that may trap must be inlined, so it cannot be recursive, variadic or huge";
                Refusal { message: message.to_owned(), ..refusal }.into()
            }
            Failure::NeedsLink => failure,
        }
    })
}

fn calls_any(inst: &Inst, callees: &[Symbol]) -> bool {
    matches!(inst.op, Op::Call(callee) if callees.contains(&callee))
}

/// Returns at each trap, and after each call that has trapped. Tells whether the function has a trap.
///
/// `OpUnreachable` would let a driver delete the check that guards the trap.
pub(crate) fn unwind(input: &Input, function: &mut Cow<Function>) -> Result<bool, Refusal> {
    let (is_shader, mut traps) = (input.target.api == Api::Vulkan, false);
    let is_trap = |inst: &Inst| inst.op == Op::Intrinsic(Intrinsic::Trap) && inst.ty == Type::Void;
    let wanted = |_: &Function, inst: &Inst| is_trap(inst) || is_shader && calls_any(inst, &input.facts.trapping);
    expand_where(input.layout.pool, function, wanted, |b, inst| {
        let after = b.function.add_block();
        let result = if is_trap(inst) {
            traps = true;
            if is_shader && !input.is_entry {
                b.intrinsic(Intrinsic::SetTrapped, Type::Void, []);
            }
            NOTHING
        } else {
            let (result, leave) = (b.push(inst.clone()), b.function.add_block());
            let has_trapped = b.intrinsic(Intrinsic::HasTrapped, Type::BOOL, []);
            b.branch(has_trapped, leave, after);
            b.block = leave;
            result
        };
        return_zero(b);
        b.block = after;
        Ok(result)
    })?;
    Ok(traps)
}

fn return_zero(b: &mut Builder) {
    let result = b.function.result;
    b.emit(Op::Return, Type::Void, (result != Type::Void).then(|| Value::zero(result)));
}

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
