//! The functions of C's libm, and of the crate of that name, whose own code would need doubles and tables.

use std::f64::consts::LN_2;

use spvd_ir::{Access, BinaryOp, Builder, Header, Inst, Intrinsic, Op, Type, Value};

use super::source_name;
use crate::{
    Api,
    formula::{Expr, formula},
};

#[derive(Clone, Copy)]
pub(super) enum Routine {
    /// With how many floats it takes.
    Same(Intrinsic, usize),
    /// Of a float and an `i32`.
    Scale,
    /// It gives a pair, or writes through two pointers.
    SinCos,
    Unary(fn(Expr) -> Expr),
    Binary(for<'a> fn(Expr<'a>, Expr<'a>) -> Expr<'a>),
}

use Routine::*;

/// By the name for doubles. That for floats ends in `f`.
const ROUTINES: [(&str, Routine); 44] = [
    ("sin", Same(Intrinsic::Sin, 1)),
    ("cos", Same(Intrinsic::Cos, 1)),
    ("tan", Same(Intrinsic::Tan, 1)),
    ("asin", Same(Intrinsic::ASin, 1)),
    ("acos", Same(Intrinsic::ACos, 1)),
    ("atan", Same(Intrinsic::ATan, 1)),
    ("atan2", Same(Intrinsic::ATan2, 2)),
    ("sinh", Same(Intrinsic::SinH, 1)),
    ("cosh", Same(Intrinsic::CosH, 1)),
    ("tanh", Same(Intrinsic::TanH, 1)),
    ("exp", Same(Intrinsic::Exp, 1)),
    ("exp2", Same(Intrinsic::Exp2, 1)),
    ("exp10", Same(Intrinsic::Exp10, 1)),
    ("log", Same(Intrinsic::Log, 1)),
    ("log2", Same(Intrinsic::Log2, 1)),
    ("log10", Same(Intrinsic::Log10, 1)),
    ("pow", Same(Intrinsic::Pow, 2)),
    ("sqrt", Same(Intrinsic::Sqrt, 1)),
    ("fabs", Same(Intrinsic::FAbs, 1)),
    ("floor", Same(Intrinsic::Floor, 1)),
    ("ceil", Same(Intrinsic::Ceil, 1)),
    ("trunc", Same(Intrinsic::Trunc, 1)),
    ("round", Same(Intrinsic::Round, 1)),
    ("roundeven", Same(Intrinsic::RoundEven, 1)),
    ("rint", Same(Intrinsic::RoundEven, 1)),
    ("nearbyint", Same(Intrinsic::RoundEven, 1)),
    ("fmin", Same(Intrinsic::MinNum, 2)),
    ("fmax", Same(Intrinsic::MaxNum, 2)),
    ("fminimum", Same(Intrinsic::Minimum, 2)),
    ("fmaximum", Same(Intrinsic::Maximum, 2)),
    ("copysign", Same(Intrinsic::CopySign, 2)),
    ("fma", Same(Intrinsic::Fma, 3)),
    ("ldexp", Scale),
    ("scalbn", Scale),
    ("sincos", SinCos),
    ("fmod", Binary(|x, y| x.build(|b| b.binary(BinaryOp::FRem, x.value, y.value)))),
    ("fdim", Binary(|x, y| (x - y).unless(x.le(y), 0.0))),
    ("hypot", Binary(hypot)),
    ("cbrt", Unary(cbrt)),
    ("expm1", Unary(expm1)),
    ("log1p", Unary(log1p)),
    ("asinh", Unary(asinh)),
    ("acosh", Unary(acosh)),
    ("atanh", Unary(atanh)),
];

/// The routine that a function is, if it also has that routine's types.
pub(super) fn find(header: &Header) -> Option<Routine> {
    let function = header.function()?;
    let float = function.params.first().map(|param| param.ty).filter(|ty| matches!(*ty, Type::F32 | Type::F64))?;
    let path = if header.name.contains("libm") { source_name(&header.name) } else { String::new() };
    let name = match path.strip_prefix("libm::math::") {
        Some(path) => path.rsplit("::").next()?,
        None if header.defined => return None,
        None => &header.name,
    };
    let name = if float == Type::F32 { name.strip_suffix('f')? } else { name };
    let routine = ROUTINES.iter().find(|row| row.0 == name)?.1;
    let (params, result): (Vec<_>, _) = (function.params.iter().map(|param| param.ty).collect(), function.result.ty);
    let fits = match routine {
        Same(_, count) => params == vec![float; count] && result == float,
        Unary(_) => params == [float] && result == float,
        Binary(_) => params == [float; 2] && result == float,
        Scale => params == [float, Type::I32] && result == float,
        SinCos if result == Type::Void => params == [float, Type::Ptr(0), Type::Ptr(0)],
        SinCos => params == [float] && !path.is_empty() && matches!(result, Type::Compound(_)),
    };
    fits.then_some(routine)
}

impl Routine {
    pub fn expand(self, b: &mut Builder, call: &Inst) -> Value {
        let (x, like) = (call.args[0], |intrinsic| Inst { op: Op::Intrinsic(intrinsic), ..call.clone() });
        match self {
            Same(intrinsic, _) => b.push(like(intrinsic)),
            Scale => b.push(like(Intrinsic::Ldexp)),
            Unary(compute) => formula(b, Api::Vulkan, [x], |[x]| compute(x).value),
            Binary(compute) => formula(b, Api::Vulkan, [x, call.args[1]], |[x, y]| compute(x, y).value),
            SinCos => {
                let both = [Intrinsic::Sin, Intrinsic::Cos].map(|intrinsic| b.intrinsic(intrinsic, b.type_of(x), [x]));
                call.args[1..].iter().zip(both).for_each(|(&to, value)| b.store(to, value, Access::PLAIN));
                if call.ty == Type::Void { Value::Undef(call.ty) } else { b.construct(call.ty, both) }
            }
        }
    }
}

/// An intrinsic, left for the later passes to expand as the target's options say.
fn of(intrinsic: Intrinsic, x: Expr) -> Expr {
    x.build(|b| b.intrinsic(intrinsic, b.type_of(x.value), [x.value]))
}

/// How many terms of a series in a number below a quarter reach the type's precision.
fn terms(x: Expr) -> u32 {
    if x.ty() == Type::F32 { 7 } else { 13 }
}

fn hypot<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let (x, y) = (x.abs(), y.abs());
    let (large, small) = (x.unless(y.gt(x), y), y.unless(y.gt(x), x));
    let length = large * of(Intrinsic::Sqrt, (small / large).squared() + 1.0);
    length.unless(small.eq(0.0), large).unless(x.eq(f64::INFINITY) | y.eq(f64::INFINITY), f64::INFINITY)
}

fn cbrt(x: Expr) -> Expr {
    let size = x.abs();
    let guess = of(Intrinsic::Exp2, of(Intrinsic::Log2, size) * (1.0 / 3.0));
    let root = guess - (guess - size / guess.squared()) * (1.0 / 3.0);
    root.with_sign_of(x).unless(size.eq(0.0) | size.eq(f64::INFINITY), x)
}

fn expm1(x: Expr) -> Expr {
    let series = (2..=terms(x)).rev().fold(x.constant(1.0), |rest, n| rest * x * (1.0 / f64::from(n)) + 1.0) * x;
    (of(Intrinsic::Exp, x) - 1.0).unless(x.abs().lt(0.25), series)
}

fn log1p(x: Expr) -> Expr {
    let ratio = x / (x + 2.0);
    let series =
        (0..terms(x)).rev().fold(x.constant(0.0), |rest, n| rest * ratio.squared() + 2.0 / f64::from(2 * n + 1));
    of(Intrinsic::Log, x + 1.0).unless(ratio.abs().lt(0.25), series * ratio)
}

/// Past this, adding 1 to a square changes nothing, and the square may overflow.
const HUGE: f64 = 1e9;

fn asinh(x: Expr) -> Expr {
    let size = x.abs();
    let near = log1p(size + size.squared() / (of(Intrinsic::Sqrt, size.squared() + 1.0) + 1.0));
    near.unless(size.gt(HUGE), of(Intrinsic::Log, size) + LN_2).with_sign_of(x)
}

fn acosh(x: Expr) -> Expr {
    let above = x - 1.0;
    let near = log1p(above + of(Intrinsic::Sqrt, above * (x + 1.0)));
    near.unless(x.gt(HUGE), of(Intrinsic::Log, x) + LN_2).unless(x.lt(1.0), f64::NAN)
}

fn atanh(x: Expr) -> Expr {
    let size = x.abs();
    (log1p(size * 2.0 / (size.constant(1.0) - size)) * 0.5).with_sign_of(x)
}
