//! Reduces the hard operations on integers past 64 bits to shifts, sums and comparisons of the same width.

use std::borrow::Cow;

use spvd_ir::{
    BinaryOp::{self, Add, And, LShr, Or, SDiv, SRem, Shl, Sub, UDiv, URem},
    Builder, CastOp, Function, Inst,
    IntPredicate::{Eq, Ne, Slt, Uge, Ult},
    Op, Pool, Refusal, Type, Value,
};

use crate::expansion::{Built, FloatFormat, do_while, emit_like, expand_where, low_bits, negate_if, single_bit};

fn is_wide(ty: Type) -> bool {
    matches!(ty, Type::Int(65..))
}

pub(super) fn simplify(pool: &Pool, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let wanted = |function: &Function, inst: &Inst| match inst.op {
        Op::Binary(UDiv | SDiv | URem | SRem) | Op::Cast(CastOp::FpToUi | CastOp::FpToSi) => is_wide(inst.ty),
        Op::Cast(CastOp::UiToFp | CastOp::SiToFp) | Op::Switch => is_wide(function.type_of(pool, inst.args[0])),
        _ => false,
    };
    expand_where(pool, function, wanted, |b, inst| match inst.op {
        Op::Binary(op) => divide(b, op, inst.args[0], inst.args[1]),
        Op::Cast(CastOp::FpToUi | CastOp::FpToSi) => from_float(b, inst.args[0], inst.ty),
        Op::Cast(op) => Ok(to_float(b, inst.args[0], inst.ty, op == CastOp::SiToFp)),
        _ => Ok(switch(b, inst)),
    })
}

/// Whether a value is negative, and its magnitude.
fn split_sign(b: &mut Builder, value: Value, signed: bool) -> (Value, Value) {
    let negative = if signed { b.icmp(Slt, value, Value::zero(b.type_of(value))) } else { Value::FALSE };
    (negative, negate_if(b, negative, value))
}

/// Long division, one bit a round. The dividend leaves at the top as the quotient enters at the bottom.
fn divide(b: &mut Builder, op: BinaryOp, dividend: Value, divisor: Value) -> Built {
    let (ty, signed) = (b.type_of(dividend), matches!(op, SDiv | SRem));
    let (dividend_negative, dividend) = split_sign(b, dividend, signed);
    let (divisor_negative, divisor) = split_sign(b, divisor, signed);
    let start = [dividend, Value::zero(ty), Value::i32(ty.lane_bits().into())];
    let [quotient, remainder, _] = do_while(b, start, |b, [quotient, remainder, rounds]| {
        // The remainder never exceeds the dividend's bits so far, so doubling it cannot overflow.
        let (next_bit, doubled) =
            (b.binary_with(LShr, quotient, u64::from(ty.lane_bits()) - 1), b.binary_with(Shl, remainder, 1));
        let remainder = b.or(doubled, next_bit);
        let (fits, reduced) = (b.icmp(Uge, remainder, divisor), b.sub(remainder, divisor));
        let (digit, shifted) = (b.select(fits, b.pool.int(ty, 1), Value::zero(ty)), b.binary_with(Shl, quotient, 1));
        let rounds = b.binary_with(Sub, rounds, 1);
        Ok(([b.or(shifted, digit), b.select(fits, reduced, remainder), rounds], b.icmp(Ne, rounds, Value::i32(0))))
    })?;
    if matches!(op, URem | SRem) {
        return Ok(negate_if(b, dividend_negative, remainder));
    }
    let negative = b.xor(dividend_negative, divisor_negative);
    Ok(negate_if(b, negative, quotient))
}

/// Shifts the magnitude into 63 bits, converts those and scales the result, which is exact.
///
/// What is shifted out sets the lowest bit. That lies below every float's rounding point, so rounding is right.
fn to_float(b: &mut Builder, value: Value, float: Type, signed: bool) -> Value {
    const KEPT_BITS: u16 = 55;
    let ty = b.type_of(value);
    let (negative, mut magnitude) = split_sign(b, value, signed);
    let mut scales = vec![b.select(negative, b.pool.float(float, -1.0), b.pool.float(float, 1.0))];
    for step in (3..=(ty.lane_bits() - KEPT_BITS - 1).ilog2()).rev().map(|power| 1 << power) {
        let large = b.icmp(Uge, magnitude, single_bit(b.pool, ty, KEPT_BITS + step));
        let lost = b.and(magnitude, low_bits(b.pool, ty, step));
        let inexact = b.icmp(Ne, lost, Value::zero(ty));
        let sticky = b.select(inexact, b.pool.int(ty, 1), Value::zero(ty));
        let shifted = b.binary_with(LShr, magnitude, step.into());
        let shifted = b.or(shifted, sticky);
        magnitude = b.select(large, shifted, magnitude);
        scales.push(b.select(large, b.pool.float(float, 2f64.powi(step.into())), b.pool.float(float, 1.0)));
    }
    let top = b.resize(magnitude, Type::I64, false);
    let converted = b.cast(CastOp::SiToFp, top, float);
    scales.into_iter().fold(converted, |product, scale| b.binary(BinaryOp::FMul, product, scale))
}

fn from_float(b: &mut Builder, mut value: Value, ty: Type) -> Built {
    if b.type_of(value) == Type::F16 {
        value = b.cast(CastOp::FpExt, value, Type::F32);
    }
    let format = FloatFormat::of(b.pool, b.type_of(value))?;
    let bits = b.bitcast(value, format.int);
    let magnitude = b.binary_with(And, bits, format.sign() - 1);
    let exponent = b.binary_with(LShr, magnitude, format.fraction_bits.into());
    let fraction = b.binary_with(And, bits, format.least_normal() - 1);
    let significand = b.binary_with(Or, fraction, format.least_normal());

    // At this exponent the significand is the value itself.
    let unit = format.bias() + u64::from(format.fraction_bits);
    let (up, down) = (b.binary_with(Add, exponent, unit.wrapping_neg()), b.sub(b.pool.int(format.int, unit), exponent));
    let lowered = b.lshr(significand, down);
    let [significand, up, lowered] = [significand, up, lowered].map(|value| b.resize(value, ty, false));
    let raised = b.shl(significand, up);
    let [below_unit, below_one] =
        [unit, format.bias()].map(|bound| b.icmp(Ult, exponent, b.pool.int(format.int, bound)));
    let whole = b.select(below_unit, lowered, raised);
    let whole = b.select(below_one, Value::zero(ty), whole);
    let negative = b.icmp(Ne, bits, magnitude);
    Ok(negate_if(b, negative, whole))
}

/// Switches on the number of the case that matches.
fn switch(b: &mut Builder, inst: &Inst) -> Value {
    let mut args = inst.args.clone();
    args[0] = Value::i32(0);
    for ((case, _), number) in inst.pairs().zip(1..) {
        let matches = b.icmp(Eq, inst.args[0], case);
        args[0] = b.select(matches, Value::i32(number), args[0]);
        args[2 * number as usize] = Value::i32(number);
    }
    emit_like(b, inst, Type::Void, args)
}
