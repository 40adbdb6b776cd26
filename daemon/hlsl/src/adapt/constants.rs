//! Literals, binary operators, and the values of constant expressions.

use std::rc::Rc;

use crate::types::{Scalar, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Arithmetic,
    Shift,
    Bitwise,
    Comparison,
    Logical,
}

pub(crate) struct BinaryOperator {
    pub text: &'static str,
    /// Higher binds tighter.
    pub precedence: u8,
    pub class: Class,
    pub on_integers: fn(i64, i64) -> Option<i64>,
}

const fn operator(
    text: &'static str,
    precedence: u8,
    class: Class,
    on_integers: fn(i64, i64) -> Option<i64>,
) -> BinaryOperator {
    BinaryOperator { text, precedence, class, on_integers }
}

static OPERATORS: [BinaryOperator; 18] = [
    operator("*", 9, Class::Arithmetic, |a, b| Some(a.wrapping_mul(b))),
    operator("/", 9, Class::Arithmetic, i64::checked_div),
    operator("%", 9, Class::Arithmetic, i64::checked_rem),
    operator("+", 8, Class::Arithmetic, |a, b| Some(a.wrapping_add(b))),
    operator("-", 8, Class::Arithmetic, |a, b| Some(a.wrapping_sub(b))),
    operator("<<", 7, Class::Shift, |a, b| Some(a.wrapping_shl(b as u32))),
    operator(">>", 7, Class::Shift, |a, b| Some(a.wrapping_shr(b as u32))),
    operator("<", 6, Class::Comparison, |a, b| Some((a < b).into())),
    operator(">", 6, Class::Comparison, |a, b| Some((a > b).into())),
    operator("<=", 6, Class::Comparison, |a, b| Some((a <= b).into())),
    operator(">=", 6, Class::Comparison, |a, b| Some((a >= b).into())),
    operator("==", 5, Class::Comparison, |a, b| Some((a == b).into())),
    operator("!=", 5, Class::Comparison, |a, b| Some((a != b).into())),
    operator("&", 4, Class::Bitwise, |a, b| Some(a & b)),
    operator("^", 3, Class::Bitwise, |a, b| Some(a ^ b)),
    operator("|", 2, Class::Bitwise, |a, b| Some(a | b)),
    operator("&&", 1, Class::Logical, |a, b| Some((a != 0 && b != 0).into())),
    operator("||", 0, Class::Logical, |a, b| Some((a != 0 || b != 0).into())),
];

impl BinaryOperator {
    pub fn from_text(text: &str) -> Option<&'static Self> {
        OPERATORS.iter().find(|known| known.text == text)
    }

    pub fn on_floats(&self, left: f64, right: f64) -> Option<f64> {
        match self.text {
            "*" => Some(left * right),
            "/" => Some(left / right),
            "+" => Some(left + right),
            "-" => Some(left - right),
            _ if self.class == Class::Comparison => {
                (self.on_integers)(left.partial_cmp(&right)? as i64, 0).map(|holds| holds as f64)
            }
            _ => None,
        }
    }
}

/// The lanes of a scalar, a vector or an array of those.
/// Only Booleans and 32-bit numbers have one, and each of those is exact as a double.
/// They are shared, since each mention of a table carries all of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Constant(pub Rc<[f64]>);

impl Constant {
    pub fn of(value: impl Into<f64>) -> Self {
        Self([value.into()].into())
    }

    pub fn as_scalar(&self) -> Option<f64> {
        self.0.as_array().map(|[only]| *only)
    }

    /// The part at `index`, if each has so many lanes.
    pub fn element(&self, index: &Self, lanes: u32) -> Option<Self> {
        let index = index.as_scalar().filter(|index| *index >= 0.0)? as usize;
        self.0.chunks_exact(lanes.max(1) as usize).nth(index).map(|lanes| Self(lanes.into()))
    }

    /// As HLSL converts: a scalar fills a vector, and a vector is cut short.
    pub fn convert(&self, ty: &Type) -> Option<Self> {
        let (scalar, lanes) = match *ty {
            Type::Scalar(scalar) | Type::Enum(_, scalar) => (scalar, 1),
            Type::Vector(scalar, lanes) => (scalar, lanes.into()),
            Type::Array(..) if let &(Type::Scalar(scalar) | Type::Vector(scalar, _)) = ty.without_arrays().0 => {
                (scalar, self.0.len())
            }
            _ => return None,
        };
        let lane = |index| narrow(self.as_scalar().or_else(|| self.0.get(index).copied())?, scalar);
        (0..lanes).map(lane).collect::<Option<_>>().map(Self)
    }

    /// `ty` is that of the operands, once converted.
    pub fn combine(&self, operator: &BinaryOperator, other: &Self, ty: &Type) -> Option<Self> {
        let scalar = ty.scalar()?;
        let lane = |(&left, &right): (&f64, &f64)| match scalar.is_float() {
            true => narrow(operator.on_floats(left, right)?, scalar),
            false => {
                let right = if operator.class == Class::Shift { right as i64 & 31 } else { right as i64 };
                narrow(f64::from((operator.on_integers)(left as i64, right)? as u32), scalar)
            }
        };
        self.convert(ty)?.0.iter().zip(&*other.convert(ty)?.0).map(lane).collect::<Option<_>>().map(Self)
    }
}

fn narrow(value: f64, scalar: Scalar) -> Option<f64> {
    let whole = (value.abs() <= f64::from(u32::MAX)).then_some(value as i64);
    match scalar {
        Scalar::Bool => Some((value != 0.0).into()),
        Scalar::Int | Scalar::MinInt => Some((whole? as i32).into()),
        Scalar::Uint | Scalar::MinUint => Some((whole? as u32).into()),
        Scalar::Float | Scalar::Half | Scalar::MinFloat => Some((value as f32).into()),
        _ => None,
    }
}

pub(crate) fn parse_integer(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16).ok(),
        [b'0', b'b' | b'B', ..] => u64::from_str_radix(&digits[2..], 2).ok(),
        [b'0', ..] => u64::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}

/// Whether a number is a float that has no suffix, and so takes the precision of what it meets.
pub(super) fn is_plain_float(text: &str) -> bool {
    parse_integer(text).is_none() && text.parse::<f64>().is_ok()
}

/// The type and value of a number. `half` is the type of one that ends in `h`.
pub(super) fn number(text: &str, half: Scalar) -> Option<(Scalar, f64)> {
    let Some(value) = parse_integer(text) else {
        let digits = text.trim_end_matches(['f', 'F', 'h', 'H', 'l', 'L']);
        let scalar = match &text[digits.len()..] {
            "" | "f" | "F" => Scalar::Float,
            "h" | "H" => half,
            _ => Scalar::Double,
        };
        return Some((scalar, digits.parse().ok()?));
    };
    // As on Windows, one `l` makes it no longer.
    let is_long = text.matches(['l', 'L']).count() == 2 || value > u32::MAX.into();
    let is_unsigned = text.contains(['u', 'U']) || value > if is_long { i64::MAX as u64 } else { i32::MAX as u64 };
    let scalar =
        [[Scalar::Int, Scalar::Uint], [Scalar::Int64, Scalar::Uint64]][usize::from(is_long)][usize::from(is_unsigned)];
    Some((scalar, value as f64))
}
