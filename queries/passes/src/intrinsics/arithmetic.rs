//! Overflow, saturation and ordering of integers.

use spvd_ir::{
    BinaryOp, Builder,
    IntPredicate::{Ne, Sgt, Slt, Ugt, Ult},
    Intrinsic::*,
    Type, Value,
};

use super::Call;
use crate::{
    Api,
    expansion::{Built, low_bits, multiply_high, negate_if, single_bit, zero_like},
};

fn is_signed(call: &Call) -> bool {
    matches!(
        call.intrinsic,
        SMin | SMax | SCmp | SAddWithOverflow | SSubWithOverflow | SMulWithOverflow | SAddSat | SSubSat | SShlSat
    )
}

fn is_negative(b: &mut Builder, value: Value) -> Value {
    b.icmp(Slt, value, zero_like(b, value))
}

pub(super) fn abs(b: &mut Builder, call: &Call) -> Built {
    let [value] = call.args();
    let negative = is_negative(b, value);
    Ok(negate_if(b, negative, value))
}

pub(super) fn min_max(b: &mut Builder, call: &Call) -> Built {
    let [left, right] = call.args();
    let less = b.icmp(if is_signed(call) { Slt } else { Ult }, left, right);
    Ok(if matches!(call.intrinsic, SMin | UMin) { b.select(less, left, right) } else { b.select(less, right, left) })
}

pub(super) fn three_way_compare(b: &mut Builder, call: &Call) -> Built {
    let ([left, right], ty) = (call.args(), call.inst.ty);
    let predicates = if is_signed(call) { [Slt, Sgt] } else { [Ult, Ugt] };
    let [less, greater] = predicates.map(|predicate| b.icmp(predicate, left, right));
    let greater = b.resize(greater, ty, false);
    Ok(b.select(less, b.pool.ones(ty), greater))
}

pub(super) fn with_overflow(b: &mut Builder, call: &Call) -> Built {
    let members = checked(b, call);
    Ok(b.construct(call.inst.ty, members))
}

pub(super) fn saturating(b: &mut Builder, call: &Call) -> Built {
    let ([left], ty) = (call.args(), call.inst.ty);
    let [result, overflowed] = checked(b, call);
    let limit = match call.intrinsic {
        USubSat => Value::zero(ty),
        UAddSat | UShlSat => b.pool.ones(ty),
        // Whenever one of the signed operations overflows, the true result has the sign of the left operand.
        _ => {
            let (negative, top) = (is_negative(b, left), ty.lane_bits() - 1);
            b.select(negative, single_bit(b.pool, ty, top), low_bits(b.pool, ty, top))
        }
    };
    Ok(b.select(overflowed, limit, result))
}

/// The wrapped result of the operation, and whether it overflowed.
fn checked(b: &mut Builder, call: &Call) -> [Value; 2] {
    let ([left, right], signed) = (call.args(), is_signed(call));
    let op = match call.intrinsic {
        SAddWithOverflow | UAddWithOverflow | SAddSat | UAddSat => BinaryOp::Add,
        SSubWithOverflow | USubWithOverflow | SSubSat | USubSat => BinaryOp::Sub,
        SMulWithOverflow | UMulWithOverflow => BinaryOp::Mul,
        SShlSat | UShlSat => BinaryOp::Shl,
        other => unreachable!("`{other}` cannot overflow"),
    };
    let result = b.binary(op, left, right);
    let overflowed = match op {
        BinaryOp::Add if !signed => b.icmp(Ult, result, left),
        BinaryOp::Sub if !signed => b.icmp(Ult, left, right),
        BinaryOp::Add | BinaryOp::Sub => {
            let went_down = b.icmp(Slt, result, left);
            let should_go_down = b.icmp(if op == BinaryOp::Add { Slt } else { Sgt }, right, zero_like(b, right));
            b.xor(went_down, should_go_down)
        }
        BinaryOp::Shl => {
            let restored = if signed { b.ashr(result, right) } else { b.lshr(result, right) };
            b.icmp(Ne, restored, left)
        }
        _ => product_overflows(b, call.api, [left, right], result, signed),
    };
    [result, overflowed]
}

fn product_overflows(b: &mut Builder, api: Api, factors: [Value; 2], product: Value, signed: bool) -> Value {
    let ty = b.type_of(product);
    let bits = ty.lane_bits();
    let widest = if api == Api::OpenCl { 64 } else { 32 };
    // An odd width has no halves.
    if bits <= widest / 2 || bits % 2 == 1 {
        let double = ty.with_lane(Type::Int(bits.saturating_mul(2).max(32)));
        let [left, right, product] = [factors[0], factors[1], product].map(|value| b.resize(value, double, signed));
        let exact = b.mul(left, right);
        return b.icmp(Ne, exact, product);
    }
    let [left, right] = factors;
    let mut high = multiply_high(b, left, right);
    let mut expected = Value::zero(ty);
    if signed {
        let sign_mask = |b: &mut Builder, value| b.binary_with(BinaryOp::AShr, value, u64::from(bits) - 1);
        for (factor, other) in [(left, right), (right, left)] {
            let mask = sign_mask(b, factor);
            let excess = b.and(mask, other);
            high = b.sub(high, excess);
        }
        expected = sign_mask(b, product);
    }
    b.icmp(Ne, high, expected)
}
