//! Floating-point intrinsics whose special cases no SPIR-V instruction shares.

use spvd_ir::{
    BinaryOp, Builder, CastOp, Flags,
    FloatPredicate::{Oeq, Oge, Ogt, Ole, Olt, Uno},
    IntPredicate::{Ne, Slt, Uge, Ult},
    Intrinsic, Op, Type, Value,
};

use super::Call;
use crate::expansion::{
    Built, FloatFormat, build_lanes, do_while, lane_of, low_bits, negate_if, single_bit, zero_like,
};
use crate::formula::formula;

/// The 32-bit word of each lane whose top bit is its sign. So halves and doubles need no integer capability.
pub(super) fn top_word(b: &mut Builder, value: Value) -> Built {
    let ty = b.type_of(value);
    FloatFormat::of(b.pool, ty)?;
    if ty.lane() == Type::F32 {
        return Ok(b.bitcast(value, ty.with_lane(Type::I32)));
    }
    build_lanes(b, ty.with_lane(Type::I32), |b, index| {
        let lane = lane_of(b, value, index);
        if ty.lane_bits() == 16 {
            let pair = b.splat(ty.repeated(2), lane);
            return Ok(b.bitcast(pair, Type::I32));
        }
        let words = b.bitcast(lane, Type::I32.repeated(2));
        Ok(b.extract(words, 1))
    })
}

/// `value` with another [`top_word`].
pub(super) fn with_top_word(b: &mut Builder, value: Value, word: Value) -> Built {
    let ty = b.type_of(value);
    if ty.lane() == Type::F32 {
        return Ok(b.bitcast(word, ty));
    }
    build_lanes(b, ty, |b, index| {
        let word = lane_of(b, word, index);
        if ty.lane_bits() == 16 {
            let pair = b.bitcast(word, ty.repeated(2));
            return Ok(b.extract(pair, 1));
        }
        let lane = lane_of(b, value, index);
        let words = b.bitcast(lane, Type::I32.repeated(2));
        let words = b.emit(Op::Insert(1), Type::I32.repeated(2), [words, word]);
        Ok(b.bitcast(words, ty.lane()))
    })
}

const SIGN: u64 = 1 << 31;

pub(super) fn has_sign(b: &mut Builder, value: Value) -> Built {
    let word = top_word(b, value)?;
    Ok(b.icmp(Slt, word, zero_like(b, word)))
}

pub(super) fn copy_sign(b: &mut Builder, call: &Call) -> Built {
    let [magnitude, sign] = call.args();
    let (kept, taken) = (top_word(b, magnitude)?, top_word(b, sign)?);
    let (kept, taken) = (b.binary_with(BinaryOp::And, kept, SIGN - 1), b.binary_with(BinaryOp::And, taken, SIGN));
    let word = b.or(kept, taken);
    with_top_word(b, magnitude, word)
}

pub(super) fn clear_sign(b: &mut Builder, call: &Call) -> Built {
    let [value] = call.args();
    let word = top_word(b, value)?;
    let word = b.binary_with(BinaryOp::And, word, SIGN - 1);
    with_top_word(b, value, word)
}

pub(super) fn flip_sign(b: &mut Builder, value: Value) -> Built {
    let word = top_word(b, value)?;
    let word = b.binary_with(BinaryOp::Xor, word, SIGN);
    with_top_word(b, value, word)
}

/// `minimum` and `maximum`, which pass a NaN on, and their `num` forms, which drop it. All put -0 below +0.
pub(super) fn min_max(b: &mut Builder, call: &Call) -> Built {
    let ([left, right], least) =
        (call.args(), matches!(call.intrinsic, Intrinsic::Minimum | Intrinsic::MinimumNum | Intrinsic::MinNum));
    let mut take_left = b.fcmp(if least { Olt } else { Ogt }, left, right);
    if !call.inst.flags.contains(Flags::NSZ) {
        let equal = b.fcmp(Oeq, left, right);
        let sign_decides = has_sign(b, if least { left } else { right })?;
        take_left = b.select(equal, sign_decides, take_left);
    }
    if !call.inst.flags.contains(Flags::NNAN) {
        let tested = if matches!(call.intrinsic, Intrinsic::Minimum | Intrinsic::Maximum) { left } else { right };
        let is_nan = b.fcmp(Uno, tested, tested);
        take_left = b.or(take_left, is_nan);
    }
    Ok(b.select(take_left, left, right))
}

pub(super) fn is_class(b: &mut Builder, call: &Call) -> Built {
    let ([value], mask) = (call.args(), call.constant(1));
    let format = FloatFormat::of(b.pool, b.type_of(value))?;
    let bits = b.bitcast(value, format.int);
    let magnitude = b.binary_with(BinaryOp::And, bits, format.sign() - 1);
    let (normal, infinity) = (format.least_normal(), format.infinity());
    let quiet = infinity + normal / 2;
    // Each class is a range of magnitudes, with one bit of the mask for each sign.
    let classes = [
        (0..1, 6, 5),
        (1..normal, 7, 4),
        (normal..infinity, 8, 3),
        (infinity..infinity + 1, 9, 2),
        (infinity + 1..quiet, 0, 0),
        (quiet..format.sign(), 1, 1),
    ];
    let mut found = Value::zero(call.inst.ty);
    for (range, positive, negative) in classes {
        let (tested, start) = match (mask >> positive & 1, mask >> negative & 1) {
            (0, 0) => continue,
            (1, 0) => (bits, range.start),
            (0, 1) => (bits, range.start + format.sign()),
            _ => (magnitude, range.start),
        };
        let distance = b.binary_with(BinaryOp::Sub, tested, start);
        let inside = b.icmp(Ult, distance, b.pool.int(format.int, range.end - range.start));
        found = b.or(found, inside);
    }
    Ok(found)
}

/// Works on the bits alone, so that subnormal numbers survive a device that flushes them.
pub(super) fn frexp(b: &mut Builder, call: &Call) -> Built {
    let [value] = call.args();
    let ty = b.type_of(value);
    let format = FloatFormat::of(b.pool, ty)?;
    let bits = b.bitcast(value, format.int);
    let magnitude = b.binary_with(BinaryOp::And, bits, format.sign() - 1);
    let leading = call.other(b, Intrinsic::Ctlz, format.int, [magnitude, Value::FALSE])?;
    let shift =
        call.other(b, Intrinsic::USubSat, format.int, [leading, b.pool.int(format.int, format.exponent_bits.into())])?;
    let normalized = b.shl(magnitude, shift);

    let biased = b.binary_with(BinaryOp::LShr, normalized, format.fraction_bits.into());
    let biased = b.sub(biased, shift);
    let exponent = b.binary_with(BinaryOp::Sub, biased, format.bias() - 1);
    let exponent = b.resize(exponent, b.pool.member(call.inst.ty, 1).expect("the signature was checked"), true);

    let sign = b.xor(bits, magnitude);
    let fraction = b.binary_with(BinaryOp::And, normalized, format.least_normal() - 1);
    let fraction = b.binary_with(BinaryOp::Or, fraction, (format.bias() - 1) << format.fraction_bits);
    let fraction = b.or(fraction, sign);

    // Zero wraps around, and so joins the infinities and NaNs.
    let before = b.binary_with(BinaryOp::Sub, magnitude, 1);
    let special = b.icmp(Uge, before, b.pool.int(format.int, format.infinity() - 1));
    let fraction = b.select(special, bits, fraction);
    let members = [b.bitcast(fraction, ty), b.select(special, zero_like(b, exponent), exponent)];
    Ok(b.construct(call.inst.ty, members))
}

/// Gives `ldexp` the 32-bit exponent that SPIR-V takes. Any larger one has the effect of the largest.
pub(super) fn ldexp(b: &mut Builder, call: &Call) -> Built {
    let [value, mut exponent] = call.args();
    let (given, wanted) = (b.type_of(exponent), call.inst.ty.with_lane(Type::I32));
    if given.lane_bits() > 32 {
        let most = low_bits(b.pool, given, 31);
        let least = b.not(most);
        exponent = call.other(b, Intrinsic::SMin, given, [exponent, most])?;
        exponent = call.other(b, Intrinsic::SMax, given, [exponent, least])?;
    }
    let exponent = b.resize(exponent, wanted, true);
    call.other(b, Intrinsic::Ldexp, call.inst.ty, [value, exponent])
}

pub(super) fn modf(b: &mut Builder, call: &Call) -> Built {
    let [value] = call.args();
    let ty = b.type_of(value);
    let whole = call.other(b, Intrinsic::Trunc, ty, [value])?;
    // An infinity is whole too, but the difference would be a NaN.
    let is_whole = b.fcmp(Oeq, value, whole);
    let difference = b.binary(BinaryOp::FSub, value, whole);
    let fraction = b.select(is_whole, Value::zero(ty), difference);
    let fraction = call.other(b, Intrinsic::CopySign, ty, [fraction, value])?;
    Ok(b.construct(call.inst.ty, [fraction, whole]))
}

pub(super) fn sincos(b: &mut Builder, call: &Call) -> Built {
    let [angle] = call.args();
    let [sine, cosine] =
        [Intrinsic::Sin, Intrinsic::Cos].map(|function| call.other(b, function, b.type_of(angle), [angle]));
    Ok(b.construct(call.inst.ty, [sine?, cosine?]))
}

/// Takes whole quarter turns off exactly, so that the zeros and ones come out exact too.
pub(super) fn sincospi(b: &mut Builder, call: &Call) -> Built {
    let ([half_turns], ty) = (call.args(), b.type_of(call.inst.args[0]));
    FloatFormat::of(b.pool, ty)?;
    let members = formula(b, call.api, [half_turns], |[x]| {
        let within = x - (x * 0.5).call(Intrinsic::RoundEven, []) * 2.0;
        let quarters = (within * 2.0).call(Intrinsic::RoundEven, []);
        let angle = (within - quarters * 0.5) * std::f64::consts::PI;
        let [sine, cosine] = [Intrinsic::Sin, Intrinsic::Cos].map(|function| angle.call(function, []));
        let (is_opposite, zero) = (quarters.abs().eq(2.0), x.constant(0.0));
        let turned_sine = sine.unless(is_opposite, zero - sine).unless(quarters.abs().eq(1.0), cosine * quarters);
        let turned_cosine =
            cosine.unless(is_opposite, zero - cosine).unless(quarters.abs().eq(1.0), zero - sine * quarters);
        [turned_sine.unless(turned_sine.eq(0.0), zero.with_sign_of(x)).value, turned_cosine.value]
    });
    Ok(b.construct(call.inst.ty, members))
}

/// `lround`, `lrint` and their `ll` forms.
pub(super) fn round_to_integer(b: &mut Builder, call: &Call) -> Built {
    let [value] = call.args();
    let rounding = if call.intrinsic == Intrinsic::LRound { Intrinsic::Round } else { Intrinsic::RoundEven };
    let rounded = call.other(b, rounding, b.type_of(value), [value])?;
    Ok(b.cast(CastOp::FpToSi, rounded, call.inst.ty))
}

pub(super) fn saturate_to_integer(b: &mut Builder, call: &Call) -> Built {
    let ([value], ty, signed) = (call.args(), call.inst.ty, call.intrinsic == Intrinsic::FpToSiSat);
    let (float, value_bits) = (b.type_of(value), ty.lane_bits() - u16::from(signed));
    // A power of two is exact in every float type, or else an infinity that no finite number reaches.
    let bound = 2f64.powi(value_bits.into());
    let (lower_bound, least) =
        if signed { (-bound, single_bit(b.pool, ty, value_bits)) } else { (0.0, Value::zero(ty)) };
    let limits = [
        (b.fcmp(Oge, value, b.pool.float(float, bound)), low_bits(b.pool, ty, value_bits)),
        (b.fcmp(Ole, value, b.pool.float(float, lower_bound)), least),
        (b.fcmp(Uno, value, value), Value::zero(ty)),
    ];
    // SPIR-V leaves the behaviour undefined where a number does not fit, and not only the result.
    let fitting = limits.iter().fold(value, |value, &(reached, _)| b.select(reached, Value::zero(float), value));
    let converted = b.cast(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, fitting, ty);
    Ok(limits.into_iter().fold(converted, |result, (reached, limit)| b.select(reached, limit, result)))
}

/// Squares and multiplies. `pow` would not do: Vulkan leaves it undefined for a negative base.
pub(super) fn powi(b: &mut Builder, call: &Call) -> Built {
    let ([base, exponent], ty) = (call.args(), call.inst.ty);
    let (one, zero) = (b.pool.float(ty, 1.0), zero_like(b, exponent));
    let step = |b: &mut Builder, [product, square, remaining]: [Value; 3]| {
        let odd = b.resize(remaining, Type::BOOL, false);
        let multiplied = b.binary(BinaryOp::FMul, product, square);
        let halved = b.binary_with(BinaryOp::LShr, remaining, 1);
        [b.select(odd, multiplied, product), b.binary(BinaryOp::FMul, square, square), halved]
    };
    let negative = b.icmp(Slt, exponent, zero);
    let mut state = [one, base, negate_if(b, negative, exponent)];
    while state[2].as_unsigned().is_some_and(|remaining| remaining != 0) {
        state = step(b, state);
    }
    if !state[2].is_zero() {
        state = do_while(b, state, |b, state| {
            let next = step(b, state);
            Ok((next, b.icmp(Ne, next[2], zero)))
        })?;
    }
    let reciprocal = b.binary(BinaryOp::FDiv, one, state[0]);
    Ok(b.select(negative, reciprocal, state[0]))
}
