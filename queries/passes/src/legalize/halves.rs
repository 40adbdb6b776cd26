//! Spares a shader the `Int64` capability where 64-bit integers are only Clang's way to count and to index.
//!
//! They become pairs of 32-bit limbs. That is exact, and an upper limb that nothing reads goes away.

use spvd_ir::{BinaryOp::*, CastOp, Function, Inst, Op, Type};

use super::types::TypeMap;

/// Whether the function has `i64` values, and all are in operations that cost little on halves.
pub(super) fn are_enough(types: &TypeMap, function: &Function) -> bool {
    let is_long = |ty: Type| ty.lane() == Type::I64 || types.changes(ty);
    let uses_long = |inst: &Inst| {
        is_long(inst.ty)
            || inst.args.iter().any(|&arg| is_long(function.type_of(types.pool, arg)))
            || matches!(inst.op, Op::Alloca(ty, _) | Op::Chain(ty) if is_long(ty))
    };
    let (mut any, mut multiplies, mut shifts_down) = (false, false, false);
    for (_, inst) in function.placed().filter(|(_, inst)| uses_long(inst)) {
        any = true;
        match inst.op {
            Op::ExtractElement | Op::InsertElement if !is_long(inst.ty) => {}
            _ if inst.ty.is_vector() => return false,
            Op::Binary(Mul) => multiplies = true,
            Op::Binary(LShr | AShr) => shifts_down = true,
            Op::Binary(Add | Sub | Shl | And | Or | Xor) | Op::ICmp(_) | Op::Select | Op::Phi | Op::Freeze => {}
            Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => {}
            _ => return false,
        }
    }
    // The upper half of a product takes four multiplications, where a device with `Int64` may need one.
    any && !(multiplies && shifts_down) && !function.params.iter().chain([&function.result]).any(|&ty| is_long(ty))
}
