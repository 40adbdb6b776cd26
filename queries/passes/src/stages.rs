//! Makes `discard` end its block, for targets on which it ends the invocation.

use std::borrow::Cow;

use spvd_ir::{Function, Inst, Op, Pool, Refusal, Type};

use crate::expansion::{NOTHING, expand_where};

/// Puts `unreachable` after each `llvm.spv.discard`, and drops what only it led to.
pub fn stop_at_discard(pool: &Pool, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let is_discard = |_: &Function, inst: &Inst| matches!(inst.op, Op::Intrinsic(name) if pool[name] == *"spv.discard");
    expand_where(pool, function, is_discard, |b, discard| {
        b.push(discard.clone());
        b.emit(Op::Unreachable, Type::Void, []);
        b.block = b.function.add_block();
        Ok(NOTHING)
    })
}
