//! Follows the mark that `NonUniformResourceIndex` puts on a value to the indices of resources.
//!
//! Only one function is in sight. What comes into it is non-uniform if any function of the module lets a mark out,
//! which the layout decides. So no function depends on another's body.

use smallvec::SmallVec;
use spvd_ir::{Function, Inst, InstId, Op, Pool, Type, Value};

use super::spaces;

/// Whether invocations may differ in a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Uniformity {
    Uniform,
    /// It is computed from a parameter, a call's result or a variable, which a mark may have gone into.
    Unknown,
    NonUniform,
}

fn is_mark(pool: &Pool, inst: &Inst) -> bool {
    matches!(inst.op, Op::Intrinsic(name) if &pool[name] == "spv.resource.nonuniformindex")
}

/// Whether `inst` goes through memory that only this invocation sees.
fn uses_variable(pool: &Pool, function: &Function, inst: &Inst) -> bool {
    matches!(inst.op, Op::Load(_) | Op::Store(_) | Op::Intrinsic(_))
        && inst.args.first().is_some_and(|&at| matches!(function.type_of(pool, at), Type::Ptr(0 | spaces::PRIVATE)))
}

/// For each instruction, the worst of all that it is computed from.
fn propagate(pool: &Pool, function: &Function) -> Vec<Uniformity> {
    let mut users = vec![SmallVec::<[InstId; 4]>::new(); function.insts.len()];
    let mut pending = Vec::new();
    for (id, inst) in function.placed() {
        inst.args.iter().filter_map(|arg| arg.as_inst()).for_each(|arg| users[arg.index()].push(id));
        if is_mark(pool, inst) {
            pending.push((id, Uniformity::NonUniform));
        } else if matches!(inst.op, Op::Call(_))
            || inst.args.iter().any(|arg| matches!(arg, Value::Param(_)))
            || uses_variable(pool, function, inst)
        {
            pending.push((id, Uniformity::Unknown));
        }
    }
    let mut known = vec![Uniformity::Uniform; function.insts.len()];
    while let Some((id, uniformity)) = pending.pop() {
        if known[id.index()] < uniformity {
            known[id.index()] = uniformity;
            pending.extend(users[id.index()].iter().map(|&user| (user, uniformity)));
        }
    }
    known
}

/// The uniformity of each instruction, or nothing if no resource is bound with a run-time index.
pub(super) fn of_handles(pool: &Pool, function: &Function) -> Vec<Uniformity> {
    let is_indexed = |(_, inst): (InstId, &Inst)| {
        matches!((inst.op, inst.args.get(3)), (Op::Intrinsic(name), Some(index))
            if !index.is_constant() && pool[name].starts_with("spv.resource.handlefrom"))
    };
    if function.placed().any(is_indexed) { propagate(pool, function) } else { Vec::new() }
}

/// Whether a value that is marked as non-uniform goes into a call, a result or a variable.
pub fn lets_mark_out(pool: &Pool, function: &Function) -> bool {
    if !function.placed().any(|(_, inst)| is_mark(pool, inst)) {
        return false;
    }
    let known = propagate(pool, function);
    function.placed().any(|(id, inst)| {
        known[id.index()] == Uniformity::NonUniform
            && (matches!(inst.op, Op::Call(_) | Op::Return)
                || inst.ty == Type::Void && uses_variable(pool, function, inst))
    })
}
