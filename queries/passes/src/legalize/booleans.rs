//! Removes each use of `i1` as a number. SPIR-V's Boolean has no bits, and no arithmetic or order.

use std::borrow::Cow;

use spvd_ir::{
    BinaryOp, Builder, CastOp, FloatPredicate, Function, Inst, IntPredicate, Op, Pool, Refusal, Type, Value,
};

use crate::expansion::{emit_like, expand_where};

pub(super) fn expand(pool: &Pool, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let wanted = |function: &Function, inst: &Inst| {
        let is_bool = |&value: &Value| function.type_of(pool, value).is_bool();
        match inst.op {
            Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => false,
            Op::ICmp(IntPredicate::Eq | IntPredicate::Ne) => false,
            Op::Binary(_) => inst.ty.is_bool(),
            Op::Cast(_) => inst.ty.is_bool() || is_bool(&inst.args[0]),
            Op::ICmp(_) | Op::Switch | Op::Alloca(..) => is_bool(&inst.args[0]),
            Op::Gep(_) | Op::ExtractElement => inst.args[1..].iter().any(is_bool),
            Op::InsertElement => is_bool(&inst.args[2]),
            _ => false,
        }
    };
    expand_where(pool, function, wanted, |b, inst| {
        Ok(match inst.op {
            Op::Binary(op) => arithmetic(b, op, inst.args[0], inst.args[1]),
            Op::ICmp(predicate) => order(b, predicate, inst.args[0], inst.args[1]),
            Op::Cast(_) if b.type_of(inst.args[0]) == inst.ty => inst.args[0],
            Op::Cast(op) if inst.ty.is_bool() => from_number(b, op, inst.args[0], inst.ty),
            Op::Cast(op) => to_number(b, op, inst.args[0], inst.ty),
            _ => with_numeric_indices(b, inst),
        })
    })
}

fn arithmetic(b: &mut Builder, op: BinaryOp, left: Value, right: Value) -> Value {
    match op {
        BinaryOp::Add | BinaryOp::Sub => b.xor(left, right),
        BinaryOp::Mul => b.and(left, right),
        BinaryOp::URem | BinaryOp::SRem => Value::zero(b.type_of(left)),
        // The only divisor is one, and the only shift amount is zero.
        _ => left,
    }
}

fn order(b: &mut Builder, predicate: IntPredicate, left: Value, right: Value) -> Value {
    use IntPredicate::*;
    // As a signed number, true is -1.
    let (low, high) = if matches!(predicate, Ult | Ule | Sgt | Sge) { (left, right) } else { (right, left) };
    let low_is_false = b.not(low);
    if matches!(predicate, Ult | Ugt | Slt | Sgt) { b.and(low_is_false, high) } else { b.or(low_is_false, high) }
}

fn from_number(b: &mut Builder, op: CastOp, value: Value, ty: Type) -> Value {
    let from = b.type_of(value);
    match op {
        CastOp::FpToUi => b.fcmp(FloatPredicate::Oge, value, b.pool.float(from, 1.0)),
        CastOp::FpToSi => b.fcmp(FloatPredicate::Ole, value, b.pool.float(from, -1.0)),
        CastOp::PtrToInt => {
            let address = b.cast(op, value, ty.with_lane(Type::I32));
            from_number(b, CastOp::Trunc, address, ty)
        }
        _ => {
            let lowest = b.binary_with(BinaryOp::And, value, 1);
            b.icmp(IntPredicate::Ne, lowest, Value::zero(from))
        }
    }
}

fn to_number(b: &mut Builder, op: CastOp, value: Value, ty: Type) -> Value {
    let if_true = match op {
        CastOp::SExt => b.pool.ones(ty),
        CastOp::UiToFp => b.pool.float(ty, 1.0),
        CastOp::SiToFp => b.pool.float(ty, -1.0),
        CastOp::IntToPtr => b.cast(op, Value::i32(1), ty),
        _ => b.pool.int(ty, 1),
    };
    b.select(value, if_true, Value::zero(ty))
}

/// An instruction whose indices, count or cases are Booleans, with `i32` in their place.
fn with_numeric_indices(b: &mut Builder, inst: &Inst) -> Value {
    let (first, extend) = match inst.op {
        Op::Gep(_) => (1, CastOp::SExt),
        Op::ExtractElement => (1, CastOp::ZExt),
        Op::InsertElement => (2, CastOp::ZExt),
        _ => (0, CastOp::ZExt),
    };
    let mut args = inst.args.clone();
    for arg in &mut args[first..] {
        if b.type_of(*arg) == Type::BOOL {
            *arg = to_number(b, extend, *arg, Type::I32);
        }
    }
    emit_like(b, inst, inst.ty, args)
}
