//! Exponentials, logarithms and trigonometry for every argument, from a device's functions of ordinary ones.
//!
//! The special cases are those of C's Annex F. Elsewhere the precision is the device's.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use spvd_ir::{
    BinaryOp, Builder, CastOp, Inst,
    Intrinsic::{self, *},
    Op, Type,
};

use super::{Call, floats};
use crate::{
    Api,
    expansion::{Built, multiply_high},
    formula::{Expr, formula},
};

/// Below this, the second term of each function's series is lost in a `float`.
const TINY: f64 = 1.0 / 4096.0;

/// The bits of 1/2π, after a word of zeros for the whole part.
const TURNS_PER_RADIAN: [i64; 7] = [0, 0x28BE_60DB, 0x9391_054A, 0x7F09_D5F4, 0x7D4D_3770, 0x36D8_A566, 0x4F10_E410];

/// For each exponential, the arguments from which a `float` overflows and up to which it is zero.
const EXPONENT_LIMITS: [(Intrinsic, (f64, f64)); 3] =
    [(Exp, (88.722_84, -104.0)), (Exp2, (128.0, -150.0)), (Exp10, (38.531_84, -45.2))];

/// Narrower floats are computed as `float`s.
pub(super) fn expand(b: &mut Builder, call: &Call) -> Built {
    let (first, last) = (call.inst.args[0], call.inst.args[call.inst.args.len() - 1]);
    Ok(formula(b, call.api, [first, last], |[x, last]| {
        let x = x.cast(CastOp::FpExt, Type::F32);
        let result = match call.intrinsic {
            Pow => pow(x, last.cast(CastOp::FpExt, Type::F32)),
            ATan2 => atan2(x, last.cast(CastOp::FpExt, Type::F32)),
            function => of_one_argument(function, x).unless(x.is_nan(), f64::NAN),
        };
        result.cast(CastOp::FpTrunc, call.inst.ty.lane()).value
    }))
}

fn of_one_argument(function: Intrinsic, x: Expr) -> Expr {
    let device = || x.call_on_device(function, []);
    if let Some((overflow, underflow)) = function.find_in(&EXPONENT_LIMITS) {
        return device().unless(x.eq(0.0), 1.0).unless(x.ge(overflow), f64::INFINITY).unless(x.le(underflow), 0.0);
    }
    if let Log | Log2 | Log10 = function {
        let finite = device().unless(x.eq(1.0), 0.0).unless(x.eq(f64::INFINITY), x);
        return finite.unless(x.eq(0.0), f64::NEG_INFINITY).unless(x.lt(0.0), f64::NAN);
    }
    let size = x.abs();
    let signed = |magnitude: f64| x.constant(magnitude).with_sign_of(x);
    let result = match function {
        Sin | Cos | Tan => {
            let angle = x.unless(size.gt(PI), reduce_angle(size) * signed(1.0));
            angle.call_on_device(function, []).unless(size.eq(f64::INFINITY), f64::NAN)
        }
        ASin => device().unless(size.eq(1.0), signed(FRAC_PI_2)).unless(size.gt(1.0), f64::NAN),
        ACos => return device().unless(x.eq(1.0), 0.0).unless(x.eq(-1.0), PI).unless(size.gt(1.0), f64::NAN),
        ATan => device().unless(size.gt(2f64.powi(26)), signed(FRAC_PI_2)),
        // The device's formulas overflow before these do.
        TanH => device().unless(size.gt(10.0), signed(1.0)),
        SinH | CosH => {
            let root = (size.unless(size.gt(100.0), 100.0) * 0.5).call_on_device(Exp, []);
            let large = root * 0.5 * root;
            device().unless(size.gt(80.0), if function == SinH { large.with_sign_of(x) } else { large })
        }
        _ => unreachable!("`{function}` is no function of one argument"),
    };
    result.unless(size.lt(TINY), if let Cos | CosH = function { x.constant(1.0) } else { x })
}

/// The same angle between -π and π, which is all that Vulkan's precision covers. Only those bits of 1/2π take part
/// that give neither whole turns nor less than 2^-32 of one.
fn reduce_angle(size: Expr) -> Expr {
    let bits = size.cast(CastOp::Bitcast, Type::I32);
    let (significand, position) = (bits & 0x7f_ffff | 0x80_0000, (bits >> 23) - (150 - 32));
    let is_word = [1, 2, 3, 4].map(|index| (position >> 5).eq(index));
    let [first, second, third] = [0, 1, 2].map(|offset| {
        let words = is_word.into_iter().zip(&TURNS_PER_RADIAN[offset + 1..]);
        words.fold(bits.constant(TURNS_PER_RADIAN[offset]), |word, (is_it, &other)| word.unless(is_it, other))
    });
    let (high, low) = (first.call(FShl, [second, position]), second.call(FShl, [third, position]));
    let turns = significand * high + low.build(|b| multiply_high(b, significand.value, low.value));
    turns.cast(CastOp::SiToFp, Type::F32) * (TAU / 2f64.powi(32))
}

fn atan2<'a>(y: Expr<'a>, x: Expr<'a>) -> Expr<'a> {
    let (height, width) = (y.abs(), x.abs());
    let is_steep = height.gt(width);
    let (less, more) = (height.unless(is_steep, width), width.unless(is_steep, height));
    // The device's division is undefined for the largest divisors.
    let ratio = less.build(|b| {
        let division = Inst::new(Op::Binary(BinaryOp::FDiv), b.type_of(less.value), [less.value, more.value], b.origin);
        super::expand(b, Api::Vulkan, &division).expect("floats can be divided")
    });
    let angle = ratio.call_on_device(ATan, []).unless(ratio.lt(TINY), ratio);
    let angle = angle.unless(less.eq(more), FRAC_PI_4).unless(more.eq(0.0), 0.0);
    let angle = angle.unless(is_steep, angle.constant(FRAC_PI_2) - angle);
    let is_leftward = x.build(|b| floats::has_sign(b, x.value).expect("a float has a sign"));
    let angle = angle.unless(is_leftward, angle.constant(PI) - angle);
    angle.with_sign_of(y).unless(x.is_nan() | y.is_nan(), f64::NAN)
}

fn pow<'a>(base: Expr<'a>, exponent: Expr<'a>) -> Expr<'a> {
    let size = base.abs();
    let (is_infinite, grows) = (exponent.abs().eq(f64::INFINITY), size.gt(1.0).eq(exponent.gt(0.0)));
    let power = of_one_argument(Exp2, exponent * of_one_argument(Log2, size));
    let power = power.unless(is_infinite, base.constant(0.0).unless(grows, f64::INFINITY)).unless(size.eq(1.0), 1.0);

    let is_whole = |x: Expr<'a>| x.call(Trunc, []).eq(x);
    let (is_integer, is_even) = (is_whole(exponent), is_whole(exponent * 0.5));
    let has_no_root = base.lt(0.0) & size.lt(f64::INFINITY) & !is_integer;
    power
        .unless(is_integer & !is_even, power.with_sign_of(base))
        .unless(has_no_root | base.is_nan() | exponent.is_nan(), f64::NAN)
        .unless(base.eq(1.0) | exponent.eq(0.0), 1.0)
}
