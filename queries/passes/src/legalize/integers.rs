//! Moves integers of odd width into wider ones, or into limbs. The bits above their own are always zero.

use spvd_ir::{BinaryOp, Builder, CastOp, Function, Inst, MAX_INT_BITS, Op, Refusal, Type, Value, refuse};

use super::{
    limbs::{self, Limbs},
    retype::{Halfway, carry, retype},
    types::TypeMap,
};
use crate::expansion::{Built, emit_like, low_bits};

pub(super) fn widen(types: &TypeMap, function: &mut Function) -> Result<(), Refusal> {
    retype(types, function, |_, _| false, |b, halfway| expand(b, types, halfway))
}

fn expand(b: &mut Builder, types: &TypeMap, halfway: &Halfway) -> Built {
    let Halfway { inst, was } = halfway;
    if was.iter().chain([&inst.ty]).any(|ty| ty.lane_bits() > MAX_INT_BITS) {
        refuse!("this integer is wider than the limit of {MAX_INT_BITS} bits");
    }
    let bits = was.first().map_or(0, |ty| ty.lane_bits());
    Ok(match (inst.op, &inst.args[..]) {
        (Op::Binary(op), &[left, right]) if types.has_limbs(inst.ty) => {
            let (left, right) = (Limbs::of(b, left, bits), Limbs::of(b, right, bits));
            limbs::binary(b, op, left, &right).pack(b, bits)
        }
        (Op::Binary(op), &[left, right]) => binary(b, op, left, right, bits),
        (Op::ICmp(predicate), &[left, right]) if types.has_limbs(was[0]) => {
            let (left, right) = (Limbs::of(b, left, bits), Limbs::of(b, right, bits));
            limbs::compare(b, predicate, left, right)
        }
        (Op::ICmp(predicate), &[left, right]) => {
            let [left, right] = [left, right].map(|side| extend(b, side, bits, predicate.is_signed()));
            b.icmp(predicate, left, right)
        }
        // Limb by limb, those that are the same on both sides fold away.
        (Op::Select, &[condition, if_true, if_false]) if types.has_limbs(inst.ty) => {
            let pairs = b.members(if_true).into_iter().zip(b.members(if_false));
            let limbs: Vec<Value> = pairs.map(|(if_true, if_false)| b.select(condition, if_true, if_false)).collect();
            b.construct(types.ty(inst.ty), limbs)
        }
        (Op::Cast(op), &[value]) => cast(b, types, inst, op, value, was[0])?,
        // Poison may have any bits, also above its own.
        (Op::Freeze, &[value]) if inst.ty.is_int() => {
            let frozen = b.emit(Op::Freeze, b.type_of(value), [value]);
            match types.has_limbs(inst.ty) {
                true => Limbs::of(b, frozen, bits).pack(b, bits),
                false => wrap(b, frozen, bits),
            }
        }
        (Op::Gep(_) | Op::ExtractElement | Op::InsertElement | Op::Alloca(..), _) => {
            let mut inst = inst.clone();
            for (arg, &ty) in inst.args.iter_mut().zip(was).filter(|(_, ty)| matches!(ty, Type::Int(_))) {
                *arg = as_scalar(b, types, *arg, ty, matches!(inst.op, Op::Gep(_)));
            }
            carry(b, types, &Halfway { inst, was: was.clone() })?
        }
        _ => carry(b, types, halfway)?,
    })
}

/// Clears all but the lowest `bits`.
pub(super) fn wrap(b: &mut Builder, value: Value, bits: u16) -> Value {
    b.and(value, low_bits(b.pool, b.type_of(value), bits))
}

/// If `signed`, fills the room above the lowest `bits` with the sign.
pub(super) fn extend(b: &mut Builder, value: Value, bits: u16, signed: bool) -> Value {
    let room = if signed { b.type_of(value).lane_bits() - bits } else { 0 };
    let raised = b.binary_with(BinaryOp::Shl, value, room.into());
    b.binary_with(BinaryOp::AShr, raised, room.into())
}

/// A value that had the integer type `was`, as one machine integer: extended, or cut to its lowest limb.
fn as_scalar(b: &mut Builder, types: &TypeMap, value: Value, was: Type, signed: bool) -> Value {
    if types.has_limbs(was) { b.extract(value, 0) } else { extend(b, value, was.lane_bits(), signed) }
}

fn binary(b: &mut Builder, op: BinaryOp, left: Value, right: Value, bits: u16) -> Value {
    use BinaryOp::*;
    let left = extend(b, left, bits, matches!(op, SDiv | SRem | AShr));
    let right = extend(b, right, bits, matches!(op, SDiv | SRem));
    let result = b.binary(op, left, right);
    if matches!(op, UDiv | URem | LShr | And | Or | Xor) { result } else { wrap(b, result, bits) }
}

fn cast(b: &mut Builder, types: &TypeMap, inst: &Inst, op: CastOp, value: Value, from: Type) -> Built {
    let (to, signed) = (inst.ty, matches!(op, CastOp::SExt | CastOp::SiToFp));
    if op == CastOp::Bitcast && from != to {
        refuse!("SPIR-V has no type for `{}`", b.pool.show(if from.is_float() { from } else { to }));
    }
    if types.has_limbs(from) && types.has_limbs(to) {
        return Ok(Limbs::of(b, value, from.lane_bits()).resize(b, to.lane_bits(), signed));
    }
    let value = if from.is_int() { as_scalar(b, types, value, from, signed) } else { value };
    let scalar = if types.has_limbs(to) { Type::Int(types.limb_bits()) } else { types.ty(to) };
    let result = match from.is_int() && to.is_int() {
        true => b.resize(value, scalar, signed),
        false => emit_like(b, inst, scalar, [value]),
    };
    Ok(match to {
        Type::Int(bits) if types.has_limbs(to) => Limbs::single(b, result).resize(b, bits, signed),
        Type::Int(bits) if op != CastOp::ZExt => wrap(b, result, bits),
        _ => result,
    })
}
