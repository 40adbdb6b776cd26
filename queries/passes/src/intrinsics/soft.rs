//! Correctly rounded operations that a device lacks, computed on the bits of their operands.

use spvd_ir::{Builder, CastOp, Inst, Intrinsic, Refusal, Type, Value};

use super::{Call, floats};
use crate::{
    Api,
    expansion::{Built, FloatFormat, build_lanes, do_while, lane_of, multiply_high},
    formula::{Expr, formula},
};

/// How many bits of a result one estimate in `float`s gives. It may be some units off in its 24th.
const ESTIMATED_BITS: i64 = 16;

/// A float type, and the integers that hold its bits: 32 for the narrow ones too, so that they need no capability.
#[derive(Clone, Copy)]
struct Format {
    lane: Type,
    word: Type,
    /// The bits of a significand.
    precision: i64,
    bias: i64,
    infinity: i64,
}

/// A finite number other than zero is `significand * 2^exponent`, with the significand's top bit set.
#[derive(Clone, Copy)]
struct Parts<'a> {
    is_negative: Expr<'a>,
    is_zero: Expr<'a>,
    is_finite: Expr<'a>,
    is_nan: Expr<'a>,
    /// The bits without the sign.
    magnitude: Expr<'a>,
    significand: Expr<'a>,
    exponent: Expr<'a>,
}

fn width(value: Expr) -> i64 {
    value.ty().lane_bits().into()
}

impl Format {
    fn of(b: &Builder, ty: Type) -> Result<Self, Refusal> {
        let format = FloatFormat::of(b.pool, ty)?;
        Ok(Self {
            lane: ty.lane(),
            word: Type::Int(ty.lane_bits().max(32)),
            precision: i64::from(format.fraction_bits) + 1,
            bias: format.bias() as i64,
            infinity: format.infinity() as i64,
        })
    }

    fn leading_bit(self) -> i64 {
        1 << (self.precision - 1)
    }

    fn sign_position(self) -> i64 {
        i64::from(self.lane.lane_bits()) - 1
    }

    fn unpack(self, x: Expr) -> Parts {
        let bits = match self.lane.lane_bits() {
            16 => x.build(|b| floats::top_word(b, x.value).expect("it has a format")) >> 16,
            _ => x.cast(CastOp::Bitcast, self.word),
        };
        let magnitude = bits & (self.infinity | (self.leading_bit() - 1));
        let shift = (magnitude.leading_zeros() - (width(bits) - self.precision)).max(0);
        let biased = (magnitude >> (self.precision - 1)).resize(Type::I32);
        Parts {
            is_negative: bits.ne(magnitude),
            is_zero: magnitude.eq(0),
            is_finite: magnitude.lt(self.infinity),
            is_nan: magnitude.gt(self.infinity),
            magnitude,
            significand: (magnitude << shift) & (self.leading_bit() - 1) | self.leading_bit(),
            exponent: biased.max(1) - shift - (self.bias + self.precision - 1),
        }
    }

    /// The bits of the number nearest to `significand * 2^exponent`. The significand is positive, of any width.
    fn round<'a>(self, significand: Expr<'a>, exponent: Expr<'a>) -> Expr<'a> {
        let (zeros, dropped) = (significand.leading_zeros(), width(significand) - 1 - self.precision);
        let biased = exponent - zeros + (width(significand) - 1 + self.bias);
        let aligned = shift_right_sticky(significand << (zeros - 1), (-biased + 1).max(0));
        let half = aligned.constant(1) << (dropped - 1);
        let rounded = ((aligned + (half - 1) + ((aligned >> dropped) & 1)) >> dropped).resize(self.word);
        // The significand's top bit adds one to the exponent, and a carry out of it another.
        let bits = ((biased.max(1) - 1).resize(self.word) << (self.precision - 1)) + rounded;
        bits.unless(biased.gt(2 * self.bias), self.infinity)
    }

    fn pack<'a>(self, is_negative: Expr<'a>, magnitude: Expr<'a>) -> Expr<'a> {
        let bits = magnitude | is_negative.resize(self.word) << self.sign_position();
        if self.lane.lane_bits() > 16 {
            return bits.cast(CastOp::Bitcast, self.lane);
        }
        let (word, any) = (bits << 16, Value::Undef(bits.ty().with_lane(self.lane)));
        word.build(|b| floats::with_top_word(b, any, word.value).unwrap_or(any))
    }
}

/// Sets the lowest bit if any is lost, which is all that rounding needs to know of those.
fn shift_right_sticky<'a>(value: Expr<'a>, amount: Expr<'a>) -> Expr<'a> {
    let amount = amount.min(width(value) - 1);
    let shifted = value >> amount;
    shifted | (shifted << amount).ne(value)
}

/// The significand to round, one bit longer, of a result that is `near` or just below it, as `remainder` tells.
fn settle<'a>(near: Expr<'a>, remainder: Expr<'a>) -> Expr<'a> {
    (near - remainder.lt(0)) << 1 | remainder.ne(0)
}

fn to_float(integer: Expr) -> Expr {
    integer.cast(CastOp::SiToFp, Type::F32)
}

fn to_nearest_integer(float: Expr, lane: Type) -> Expr {
    let integer = float.call_on_device(Intrinsic::RoundEven, []).cast(CastOp::FpToSi, Type::I32);
    integer.cast(CastOp::SExt, lane)
}

fn power_of_two(exponent: i64) -> f64 {
    2f64.powi(exponent as i32)
}

/// Long division by estimated digits. Each remainder is small, so it is right though its terms wrap.
pub(super) fn divide(b: &mut Builder, api: Api, inst: &Inst) -> Built {
    let format = Format::of(b, inst.ty)?;
    Ok(formula(b, api, [inst.args[0], inst.args[1]], |operands| {
        let [x, y] = operands.map(|operand| format.unpack(operand));
        let (divisor, all) = (to_float(y.significand), format.precision + 1);
        let (mut quotient, mut remainder) = (x.significand.constant(0), x.significand);
        for done in (0..all).step_by(ESTIMATED_BITS as usize) {
            let bits = ESTIMATED_BITS.min(all - done);
            let digit = to_nearest_integer(to_float(remainder) / divisor * power_of_two(bits), format.word);
            (quotient, remainder) = ((quotient << bits) + digit, (remainder << bits) - digit * y.significand);
        }
        let magnitude = format
            .round(settle(quotient, remainder), x.exponent - y.exponent - (all + 1))
            .unless(x.is_zero | !y.is_finite, 0)
            .unless(!x.is_finite | y.is_zero, format.infinity);
        let is_nan = x.is_nan | y.is_nan | x.is_zero & y.is_zero | !(x.is_finite | y.is_finite);
        format.pack(x.is_negative ^ y.is_negative, magnitude).unless(is_nan, f64::NAN).value
    }))
}

/// The device's estimate, lengthened by Newton's steps on the exact remainder.
pub(super) fn square_root(b: &mut Builder, call: &Call) -> Built {
    let format = Format::of(b, call.inst.ty)?;
    Ok(formula(b, call.api, call.args(), |[operand]| {
        let (x, all) = (format.unpack(operand), format.precision + 1);
        let is_odd = (x.exponent - all) & 1;
        let radicand = x.significand << is_odd;
        let estimate = to_float(radicand).call_on_device(Intrinsic::Sqrt, []);
        let estimate_of = |bits: i64| estimate * (power_of_two(bits) / power_of_two(all).sqrt());
        let remainder_of = |root, bits: i64| {
            let shift = 2 * bits - all;
            (if shift < 0 { radicand >> -shift } else { radicand << shift }) - Expr::squared(root)
        };

        let mut bits = all.min(ESTIMATED_BITS + 1);
        let mut root = to_nearest_integer(estimate_of(bits), format.word);
        while bits < all {
            let more = (all - bits).min(bits - 4).min(ESTIMATED_BITS);
            let step = to_float(remainder_of(root, bits)) / estimate_of(bits) * power_of_two(more - 1);
            (root, bits) = ((root << more) + to_nearest_integer(step, format.word), bits + more);
        }
        let magnitude = format.round(settle(root, remainder_of(root, all)), (x.exponent - all).ashr(1) - 1);
        let is_own_root = x.is_zero | x.magnitude.eq(format.infinity) & !x.is_negative;
        format
            .pack(x.is_negative, magnitude)
            .unless(x.is_nan | x.is_negative, f64::NAN)
            .unless(is_own_root, operand)
            .value
    }))
}

/// `frem`: shifts the dividend up to its exponent, as many bits at a time as a word has room for.
pub(super) fn remainder(b: &mut Builder, api: Api, inst: &Inst) -> Built {
    let format = Format::of(b, inst.ty)?;
    build_lanes(b, inst.ty, |b, index| {
        let operands = [0, 1].map(|position| lane_of(b, inst.args[position], index));
        let [dividend, divisor, distance, exponent, is_negative, is_kept, is_nan] =
            formula(b, api, operands, |operands| {
                let [x, y] = operands.map(|operand| format.unpack(operand));
                let (distance, is_nan) = ((x.exponent - y.exponent).max(0), !x.is_finite | y.is_nan | y.is_zero);
                [x.significand, y.significand, distance, y.exponent, x.is_negative, x.magnitude.lt(y.magnitude), is_nan]
                    .map(|part| part.value)
            });
        let [left, _] = do_while(b, [dividend, distance], |b, [left, distance]| {
            Ok(formula(b, api, [left, distance, divisor], |[left, distance, divisor]| {
                let step = distance.min(width(left) - format.precision);
                let distance = distance - step;
                ([((left << step) % divisor).value, distance.value], distance.gt(0).value)
            }))
        })?;
        let parts = [operands[0], left, exponent, is_negative, is_kept, is_nan];
        Ok(formula(b, api, parts, |[x, left, exponent, is_negative, is_kept, is_nan]| {
            let magnitude = format.round(left, exponent).unless(left.eq(0), 0);
            format.pack(is_negative, magnitude).unless(is_kept, x).unless(is_nan, f64::NAN).value
        }))
    })
}

/// `fma`. It goes lane by lane, since only a scalar `i64` can do without `Int64`.
pub(super) fn multiply_add(b: &mut Builder, call: &Call) -> Built {
    let format = Format::of(b, call.inst.ty)?;
    build_lanes(b, call.inst.ty, |b, index| {
        let operands = call.args::<3>().map(|arg| lane_of(b, arg, index));
        Ok(formula(b, call.api, operands, |operands @ [left, right, addend]| {
            let [x, y, z] = operands.map(|operand| format.unpack(operand));
            let product = full_product(format, x.significand, y.significand);
            // Both terms start two bits below the top, which leaves room for their sum and its sign.
            let [product_room, addend_room] = [2, 1].map(|factors| width(product) - 2 - factors * format.precision);
            let (product_exponent, addend_exponent) =
                (x.exponent + y.exponent - product_room, z.exponent - addend_room);
            let exponent = product_exponent.max(addend_exponent).unless(z.is_zero, product_exponent);
            let aligned = shift_right_sticky(product << product_room, exponent - product_exponent);
            let other = z.significand.resize(product.ty()) << addend_room;
            let other = shift_right_sticky(other, (exponent - addend_exponent).max(0)).unless(z.is_zero, 0);

            let is_negative = x.is_negative ^ y.is_negative;
            let sum = aligned + other.unless(is_negative ^ z.is_negative, -other);
            let magnitude = format.round(sum.unless(sum.lt(0), -sum), exponent);
            let is_product_exact = x.is_zero | y.is_zero | !(x.is_finite & y.is_finite);
            format
                .pack(is_negative ^ sum.lt(0), magnitude)
                .unless(sum.eq(0), 0.0)
                .unless(!z.is_finite, addend)
                .unless(is_product_exact, left * right + addend)
                .value
        }))
    })
}

/// The product of two significands, in as many words as it takes.
fn full_product<'a>(format: Format, left: Expr<'a>, right: Expr<'a>) -> Expr<'a> {
    let (low, bits) = (left * right, width(left));
    if 2 * format.precision < bits {
        return low;
    }
    let (high, wide) = (left.build(|b| multiply_high(b, left.value, right.value)), Type::Int(2 * bits as u16));
    high.resize(wide) << bits | low.resize(wide)
}

/// `ldexp`, whose instruction is undefined for a large exponent or result.
pub(super) fn scale(b: &mut Builder, call: &Call) -> Built {
    let format = Format::of(b, call.inst.ty)?;
    Ok(formula(b, call.api, call.args(), |[operand, exponent]| {
        let (x, enough) = (format.unpack(operand), 4 * format.bias);
        let magnitude = format.round(x.significand, x.exponent + exponent.min(enough).max(-enough));
        format.pack(x.is_negative, magnitude).unless(x.is_zero | !x.is_finite, operand).value
    }))
}

/// Converts to a `float` whose lowest bit that is kept is set if any was lost, so that it can be rounded again.
pub(crate) fn round_to_odd(op: CastOp, from: Expr) -> Expr {
    let bits = from.ty().lane_bits();
    if from.ty().lane() == Type::F64 {
        let near = from.cast(op, Type::F32);
        let (back, word) = (near.cast(CastOp::FpExt, Type::F64), near.cast(CastOp::Bitcast, Type::I32));
        let toward_zero = word - back.abs().gt(from.abs()).resize(Type::I32);
        return word.unless(back.ne(from), toward_zero | 1).cast(CastOp::Bitcast, Type::F32);
    }
    if from.ty().is_float() || bits <= 24 {
        return from.cast(op, Type::F32);
    }
    // Clearing low bits rounds a negative number down, which serves as well: either way the result is the odd neighbour.
    let magnitude = if op == CastOp::SiToFp { from ^ from.ashr(i64::from(bits) - 1) } else { from };
    let lost_bits = (-magnitude.leading_zeros() + (i64::from(bits) - 16)).max(0);
    let unit = from.constant(1) << lost_bits;
    from.unless((from & (unit - 1)).ne(0), from & -unit | unit).cast(op, Type::F32)
}

/// `fptrunc` of a double to a half. Hardware has no such instruction, and Mesa's stand-in overflows to a NaN.
pub(super) fn double_to_half(b: &mut Builder, api: Api, inst: &Inst) -> Built {
    Ok(formula(b, api, [inst.args[0]], |[x]| round_to_odd(CastOp::FpTrunc, x).cast(CastOp::FpTrunc, Type::F16).value))
}
