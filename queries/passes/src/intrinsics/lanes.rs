//! The intrinsics that vectorisers use to make a mask of lanes, and to compute with the lanes that it enables.

use spvd_ir::{BinaryOp, Builder, IntPredicate, Intrinsic, Op, Type, Value, refuse};

use super::Call;
use crate::expansion::{Built, build_lanes, check_growth, zero_like};

pub(super) fn divide(b: &mut Builder, call: &Call) -> Built {
    let [dividend, divisor, mask] = call.args();
    let op = match call.intrinsic {
        Intrinsic::MaskedSDiv => BinaryOp::SDiv,
        Intrinsic::MaskedUDiv => BinaryOp::UDiv,
        Intrinsic::MaskedSRem => BinaryOp::SRem,
        _ => BinaryOp::URem,
    };
    let divisor = b.select(mask, divisor, b.pool.int(call.inst.ty, 1));
    Ok(b.binary(op, dividend, divisor))
}

/// Whether `base + lane < limit`, with no overflow.
pub(super) fn below_limit(b: &mut Builder, call: &Call) -> Built {
    let ([base, limit], ty) = (call.args(), b.type_of(call.inst.args[0]));
    if !call.inst.ty.is_bool() || b.type_of(limit) != ty {
        refuse!("`{}` makes Booleans from two integers of one type", call.intrinsic);
    }
    let room = call.other(b, Intrinsic::USubSat, ty, [limit, base])?;
    let wide = Type::Int(ty.lane_bits().max(32));
    let room = b.resize(room, wide, false);
    build_lanes(b, call.inst.ty, |b, lane| Ok(b.icmp(IntPredicate::Ugt, room, b.pool.int(wide, lane.into()))))
}

pub(super) fn first(b: &mut Builder, call: &Call) -> Built {
    let (lanes, ty) = (b.members(call.inst.args[0]), call.inst.ty);
    Ok(lanes.iter().enumerate().rev().fold(b.pool.int(ty, lanes.len() as u64), |later, (index, &lane)| {
        let is_active = b.icmp(IntPredicate::Ne, lane, zero_like(b, lane));
        b.select(is_active, b.pool.int(ty, index as u64), later)
    }))
}

pub(super) fn last(b: &mut Builder, call: &Call) -> Built {
    let [values, mask, otherwise] = call.args();
    let lanes = b.members(values).into_iter().zip(b.members(mask));
    Ok(lanes.fold(otherwise, |earlier, (value, is_active)| b.select(is_active, value, earlier)))
}

pub(super) fn compress(b: &mut Builder, call: &Call) -> Built {
    let ([values, mask, mut result], mut next) = (call.args(), Value::i32(0));
    for (value, is_active) in b.members(values).into_iter().zip(b.members(mask)) {
        let placed = b.emit(Op::InsertElement, call.inst.ty, [result, value, next]);
        let step = b.resize(is_active, Type::I32, false);
        (result, next) = (b.select(is_active, placed, result), b.add(next, step));
        check_growth(b)?;
    }
    Ok(result)
}

pub(super) fn matching(b: &mut Builder, call: &Call) -> Built {
    let [values, wanted, mask] = call.args();
    let mut found = Value::zero(call.inst.ty);
    for one in b.members(wanted) {
        let everywhere = b.splat(b.type_of(values), one);
        let is_it = b.icmp(IntPredicate::Eq, values, everywhere);
        found = b.or(found, is_it);
    }
    Ok(b.and(found, mask))
}
