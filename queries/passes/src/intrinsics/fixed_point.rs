//! Products and quotients of fixed-point numbers. They are computed in twice the width, and round down.

use spvd_ir::{BinaryOp, Builder, IntPredicate, Intrinsic::*, Type, Value, refuse};

use super::Call;
use crate::expansion::{Built, low_bits};

pub(super) fn expand(b: &mut Builder, call: &Call) -> Built {
    let (ty, scale) = (call.inst.ty, call.constant(2));
    let signed = matches!(call.intrinsic, SMulFix | SMulFixSat | SDivFix | SDivFixSat);
    if scale > ty.lane_bits().into() {
        refuse!("`{}` has more bits after the point than in all", call.intrinsic);
    }
    let wide = ty.with_lane(Type::Int(2 * ty.lane_bits()));
    let [left, right] = call.args().map(|value| b.resize(value, wide, signed));
    let mut result = if let SMulFix | UMulFix | SMulFixSat | UMulFixSat = call.intrinsic {
        let product = b.mul(left, right);
        b.binary_with(if signed { BinaryOp::AShr } else { BinaryOp::LShr }, product, scale)
    } else {
        let dividend = b.binary_with(BinaryOp::Shl, left, scale);
        if signed { divide_down(b, dividend, right) } else { b.binary(BinaryOp::UDiv, dividend, right) }
    };
    if let SMulFixSat | UMulFixSat | SDivFixSat | UDivFixSat = call.intrinsic {
        let most = low_bits(b.pool, wide, ty.lane_bits() - u16::from(signed));
        result = call.other(b, if signed { SMin } else { UMin }, wide, [result, most])?;
        if signed {
            let least = b.not(most);
            result = call.other(b, SMax, wide, [result, least])?;
        }
    }
    Ok(b.resize(result, ty, false))
}

fn divide_down(b: &mut Builder, dividend: Value, divisor: Value) -> Value {
    let (quotient, ty) = (b.binary(BinaryOp::SDiv, dividend, divisor), b.type_of(dividend));
    let (multiple, signs) = (b.mul(quotient, divisor), b.xor(dividend, divisor));
    let is_inexact = b.icmp(IntPredicate::Ne, multiple, dividend);
    let is_negative = b.icmp(IntPredicate::Slt, signs, Value::zero(ty));
    let was_rounded_up = b.and(is_inexact, is_negative);
    let excess = b.resize(was_rounded_up, ty, false);
    b.sub(quotient, excess)
}
