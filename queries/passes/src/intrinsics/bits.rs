//! Counting, reversing and funnelling bits. Any width is cut into words that the API has instructions for.

use std::ops::Range;

use spvd_ir::{BinaryOp, Builder, IntPredicate, Intrinsic, Refusal, Type, Value, refuse};

use super::Call;
use crate::{
    Api,
    expansion::{Built, bits_at, with_bits_at},
    formula::formula,
};

/// The width in which to work on the bits of an integer. Vulkan's bit instructions take 32 bits only.
pub(super) fn word_width(api: Api, bits: u16) -> u16 {
    match api {
        Api::OpenCl => api.widened(bits.min(64)),
        Api::Vulkan => 32,
    }
}

struct Word {
    value: Value,
    /// How many bits of the whole lie below it.
    below: u64,
    /// How many lie above it. Negative where the top word reaches past the whole.
    above: i64,
}

/// The type of the first argument's words, and those words, lowest first.
fn words(b: &mut Builder, call: &Call, width: u16) -> (Type, Vec<Word>) {
    let ([whole], bits) = (call.args(), call.inst.ty.lane_bits());
    let ty = call.inst.ty.with_lane(Type::Int(width));
    let words = (0..u64::from(bits)).step_by(width.into()).map(|below| Word {
        value: bits_at(b, whole, below, ty),
        below,
        above: i64::from(bits) - below as i64 - i64::from(width),
    });
    (ty, words.collect())
}

pub(super) fn count_ones(b: &mut Builder, call: &Call) -> Built {
    let (ty, words) = words(b, call, word_width(call.api, call.inst.ty.lane_bits()));
    let total = words.iter().fold(Value::zero(ty), |total, word| {
        let count = b.intrinsic(Intrinsic::CtPop, ty, [word.value]);
        b.add(total, count)
    });
    Ok(b.resize(total, call.inst.ty, false))
}

pub(super) fn count_zeros(b: &mut Builder, call: &Call) -> Built {
    let (bits, leading) = (call.inst.ty.lane_bits(), call.intrinsic == Intrinsic::Ctlz);
    let (ty, mut words) = words(b, call, word_width(call.api, bits));
    if !leading {
        words.reverse();
    }
    // The last word that is not zero decides.
    let total = words.iter().fold(b.pool.int(ty, bits.into()), |total, word| {
        let within = b.intrinsic(call.intrinsic, ty, [word.value, Value::FALSE]);
        let count = b.binary_with(BinaryOp::Add, within, if leading { word.above as u64 } else { word.below });
        let empty = b.icmp(IntPredicate::Eq, word.value, Value::zero(ty));
        b.select(empty, total, count)
    });
    Ok(b.resize(total, call.inst.ty, false))
}

/// `bitreverse` and `bswap`.
pub(super) fn reverse(b: &mut Builder, call: &Call) -> Built {
    let (bits, unit) = (call.inst.ty.lane_bits(), if call.intrinsic == Intrinsic::BSwap { 8 } else { 1 });
    if bits % unit != 0 {
        refuse!("`llvm.bswap` needs a whole number of bytes");
    }
    let native = call.api == Api::Vulkan && unit == 1;
    let (ty, words) = words(b, call, if native { 32 } else { call.api.widened(bits.min(64)) });
    Ok(words.iter().fold(Value::zero(call.inst.ty), |whole, word| {
        let reversed =
            if native { b.intrinsic(call.intrinsic, ty, [word.value]) } else { swap_units(b, word.value, unit) };
        let reversed = b.binary_with(BinaryOp::LShr, reversed, word.above.min(0).unsigned_abs());
        with_bits_at(b, whole, word.above.max(0) as u64, reversed)
    }))
}

/// Reverses the order of a word's groups of `unit` bits, by swapping ever larger neighbours.
fn swap_units(b: &mut Builder, mut word: Value, unit: u16) -> Value {
    for step in (unit.ilog2()..b.type_of(word).lane_bits().ilog2()).map(|power| 1 << power) {
        let lower_groups = u64::MAX / ((1 << step) + 1);
        let lower = b.binary_with(BinaryOp::And, word, lower_groups);
        let raised = b.binary_with(BinaryOp::Shl, lower, step);
        let upper = b.binary_with(BinaryOp::LShr, word, step);
        let lowered = b.binary_with(BinaryOp::And, upper, lower_groups);
        word = b.or(raised, lowered);
    }
    word
}

pub(super) fn funnel_shift(b: &mut Builder, call: &Call) -> Built {
    let ([high, low, amount], ty) = (call.args(), call.inst.ty);
    let (bits, leftwards) = (u64::from(ty.lane_bits()), call.intrinsic == Intrinsic::FShl);
    if bits == 1 {
        return Ok(if leftwards { high } else { low });
    }
    let amount = match bits.is_power_of_two() {
        true => b.binary_with(BinaryOp::And, amount, bits - 1),
        false => b.binary_with(BinaryOp::URem, amount, bits),
    };
    // The other side moves in two steps, since an amount of zero moves it by the whole width.
    let rest = b.sub(b.pool.int(ty, bits - 1), amount);
    let (kept, towards, other, away) =
        if leftwards { (high, BinaryOp::Shl, low, BinaryOp::LShr) } else { (low, BinaryOp::LShr, high, BinaryOp::Shl) };
    let kept = b.binary(towards, kept, amount);
    let other = b.binary_with(away, other, 1);
    let other = b.binary(away, other, rest);
    Ok(b.or(kept, other))
}

/// The expansions that take some instructions for each bit stop at this width.
fn each_bit(call: &Call) -> Result<Range<i64>, Refusal> {
    match call.inst.ty.lane_bits() {
        bits @ ..=128 => Ok(0..bits.into()),
        _ => refuse!("`{}` is not supported on over 128 bits", call.intrinsic),
    }
}

pub(super) fn carryless_multiply(b: &mut Builder, call: &Call) -> Built {
    let bits = each_bit(call)?;
    Ok(formula(b, call.api, call.args(), |[left, right]| {
        bits.fold(left.constant(0), |product, bit| product ^ (left << bit) & -((right >> bit) & 1)).value
    }))
}

/// `pext` and `pdep`.
pub(super) fn move_by_mask(b: &mut Builder, call: &Call) -> Built {
    let bits = each_bit(call)?;
    Ok(formula(b, call.api, call.args(), |[value, mask]| {
        let (mut result, mut passed) = (value.constant(0), value.constant(0));
        for bit in bits.map(|bit| value.constant(bit)) {
            let (from, to) = if call.intrinsic == Intrinsic::ExtractBits { (bit, passed) } else { (passed, bit) };
            let is_chosen = (mask >> bit) & 1;
            (result, passed) = (result | ((value >> from) & is_chosen) << to, passed + is_chosen);
        }
        result.value
    }))
}
