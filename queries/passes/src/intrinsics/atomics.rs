//! The `atomicrmw` operations that SPIR-V lacks, as compare-exchange loops.

use spvd_ir::{Access, BinaryOp, Builder, Inst, IntPredicate, Op, Ordering, RmwOp, Type, Value, refuse};

use super::intrinsic;
use crate::{
    Legal,
    expansion::{Built, do_while, zero_like},
};

/// A shader's float in memory cannot be exchanged as an integer, so it takes the float atomics of the extensions.
pub(super) fn is_native(op: RmwOp, legal: Legal) -> bool {
    use RmwOp::*;
    matches!(op, Xchg | Add | Sub | And | Or | Xor | Max | Min | UMax | UMin)
        || legal == Legal::Shader && matches!(op, FAdd | FMax | FMin)
}

pub(super) fn expand(b: &mut Builder, legal: Legal, op: RmwOp, access: Access, inst: &Inst) -> Built {
    let (pointer, operand, ty) = (inst.args[0], inst.args[1], inst.ty);
    if legal == Legal::Shader && op == RmwOp::FSub {
        let negated = b.emit(Op::FNeg, ty, [operand]);
        return Ok(b.emit(Op::AtomicRmw(RmwOp::FAdd, access), ty, [pointer, negated]));
    }
    let bits = u32::from(ty.lane_bits()) * u32::from(ty.lanes());
    if !matches!(bits, 8 | 16 | 32 | 64) || ty.is_float() != op.keyword().starts_with('f') {
        refuse!("`atomicrmw {}` is not supported on `{}`", op.keyword(), b.pool.show(ty));
    }
    let word = Type::Int(bits as u16);
    let first = b.load(word, pointer, Access { ordering: Ordering::Monotonic, ..access });
    let [seen] = do_while(b, [first], |b, [expected]| {
        let old = b.bitcast(expected, ty);
        let new = apply(b, legal, op, old, operand)?;
        let new = b.bitcast(new, word);
        let pair = b.pool.structure([word, Type::BOOL], false);
        let outcome = b.emit(Op::CmpXchg(access, Ordering::Monotonic), pair, [pointer, expected, new]);
        let (seen, exchanged) = (b.extract(outcome, 0), b.extract(outcome, 1));
        Ok(([seen], b.not(exchanged)))
    })?;
    Ok(b.bitcast(seen, ty))
}

/// The value that the operation leaves in memory.
fn apply(b: &mut Builder, legal: Legal, op: RmwOp, old: Value, operand: Value) -> Built {
    let ty = b.type_of(old);
    let by_intrinsic = |b: &mut Builder, name| intrinsic(b, legal, name, ty, [old, operand]);
    Ok(match op {
        RmwOp::FAdd => b.binary(BinaryOp::FAdd, old, operand),
        RmwOp::FSub => b.binary(BinaryOp::FSub, old, operand),
        RmwOp::FMax => by_intrinsic(b, "maxnum")?,
        RmwOp::FMin => by_intrinsic(b, "minnum")?,
        RmwOp::USubSat => by_intrinsic(b, "usub.sat")?,
        RmwOp::Nand => {
            let both = b.and(old, operand);
            b.not(both)
        }
        RmwOp::UIncWrap => {
            let (wraps, next) = (b.icmp(IntPredicate::Uge, old, operand), b.binary_with(BinaryOp::Add, old, 1));
            b.select(wraps, zero_like(b, old), next)
        }
        // Zero wraps around, and so exceeds the operand too.
        RmwOp::UDecWrap => {
            let previous = b.binary_with(BinaryOp::Sub, old, 1);
            intrinsic(b, legal, "umin", ty, [previous, operand])?
        }
        RmwOp::USubCond => {
            let (enough, difference) = (b.icmp(IntPredicate::Uge, old, operand), b.sub(old, operand));
            b.select(enough, difference, old)
        }
        // `fmaximum` and its kin.
        _ => by_intrinsic(b, &op.keyword()[1..])?,
    })
}
