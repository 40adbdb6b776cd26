//! Follows `NonUniformResourceIndex` from a value to the indices of resources.
//!
//! Only one function is in sight. What comes into it is non-uniform if such a value escapes any function of the
//! module, which the layout decides. So no function depends on another's body.

use smallvec::SmallVec;
use spvd_ir::{Function, Inst, InstId, Intrinsic, Op, Pool, Type, Uniformity, Value};

use crate::spaces;

fn is_non_uniform(inst: &Inst) -> bool {
    inst.op == Op::Intrinsic(Intrinsic::NonUniformIndex)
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
        if is_non_uniform(inst) {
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
pub(crate) fn of_handles(pool: &Pool, function: &Function) -> Vec<Uniformity> {
    let is_indexed = |(_, inst): (InstId, &Inst)| {
        let index = match inst.op {
            Op::Intrinsic(Intrinsic::HandleFromBinding | Intrinsic::HandleFromImplicitBinding) => inst.args.get(3),
            Op::Resource(..) => inst.args.first(),
            _ => None,
        };
        index.is_some_and(|index| !index.is_constant())
    };
    if function.placed().any(is_indexed) { propagate(pool, function) } else { Vec::new() }
}

/// Whether a value that is marked as non-uniform goes into a call, a result or a variable.
pub fn non_uniform_escapes(pool: &Pool, function: &Function) -> bool {
    if !function.placed().any(|(_, inst)| is_non_uniform(inst)) {
        return false;
    }
    let known = propagate(pool, function);
    function.placed().any(|(id, inst)| {
        known[id.index()] == Uniformity::NonUniform
            && (matches!(inst.op, Op::Call(_) | Op::Return)
                || inst.ty == Type::Void && uses_variable(pool, function, inst))
    })
}
