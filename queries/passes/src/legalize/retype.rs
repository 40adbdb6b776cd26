//! The walk of the stages that change types.

use smallvec::SmallVec;
use spvd_ir::{Builder, Function, Inst, Intrinsic, Op, Refusal, Rewrite, Type, Value, refuse, rewrite};

use super::types::TypeMap;
use crate::expansion::{Built, check_growth};

/// An instruction halfway: its arguments have their new types, but its result type is still the old one.
pub(super) struct Halfway {
    pub inst: Inst,
    /// The old type of each argument.
    pub was: SmallVec<[Type; 4]>,
}

pub(super) fn is_needed(types: &TypeMap, function: &Function) -> bool {
    function.params.iter().chain([&function.result]).any(|&ty| types.changes(ty))
        || function.placed().any(|(_, inst)| {
            names_changed_type(types, inst) || inst.args.iter().any(|&arg| types.changes_constant(arg))
        })
}

fn names_changed_type(types: &TypeMap, inst: &Inst) -> bool {
    types.changes(inst.ty) || matches!(inst.op, Op::Alloca(ty, _) | Op::Chain(ty) if types.changes(ty))
}

/// Has `expand` replace each instruction that touches a changed type, or that is `also_wanted`.
pub(super) fn retype(
    types: &TypeMap,
    function: &mut Function,
    also_wanted: impl Fn(&Inst, &[Type]) -> bool,
    mut expand: impl FnMut(&mut Builder, &Halfway) -> Built,
) -> Result<(), Refusal> {
    let old_params = function.params.clone();
    for ty in function.params.iter_mut().chain([&mut function.result]) {
        *ty = types.ty(*ty);
    }
    rewrite(types.pool, function, |b, step| {
        let old_type =
            |&arg: &Value| if let Value::Param(index) = arg { old_params[index as usize] } else { b.type_of(arg) };
        let was: SmallVec<_> = b.function[step.id].args.iter().map(old_type).collect();
        let inst = &step.inst;
        if !(names_changed_type(types, inst) || was.iter().any(|&ty| types.changes(ty)) || also_wanted(inst, &was)) {
            return Ok(Rewrite::Keep);
        }
        let args = inst.args.iter().map(|&arg| types.constant(arg)).collect();
        let value = expand(b, &Halfway { inst: Inst { args, ..*inst }, was })?;
        check_growth(b)?;
        Ok(Rewrite::Replace(value))
    })
}

/// Rebuilds an instruction that only moves values about, whatever they are.
pub(super) fn carry(b: &mut Builder, types: &TypeMap, Halfway { inst, was }: &Halfway) -> Built {
    let changed = || {
        let ty = was.iter().copied().find(|&ty| types.changes(ty)).unwrap_or(inst.ty);
        types.pool.show(ty)
    };
    let op = match inst.op {
        Op::Alloca(ty, align) => Op::Alloca(types.ty(ty), align),
        Op::Chain(ty) => Op::Chain(types.ty(ty)),
        Op::Intrinsic(intrinsic) if intrinsic != Intrinsic::Memcpy => {
            refuse!("`{intrinsic}` is not supported on `{}`", changed())
        }
        Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg(access, _)
            if access.is_atomic() =>
        {
            refuse!("SPIR-V has no atomic operations on `{}`", changed())
        }
        op => op,
    };
    let carried = Inst { op, ty: types.ty(inst.ty), ..inst.clone() };
    Ok(b.fold(&carried).unwrap_or_else(|| b.push(carried)))
}
