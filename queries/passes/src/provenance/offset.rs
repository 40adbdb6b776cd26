//! A pointer's distance from its root, as a constant plus multiples of run-time values.
//!
//! All arithmetic has 32 bits, which is exact for every access within 2 GiB of its root.

use smallvec::SmallVec;
use spvd_ir::{BinaryOp, Builder, CastOp, Flags, Function, Op, Pool, Type, Value};

use crate::address::VariableIndex;

/// How far up an index's definition to look.
const MAX_DEPTH: u32 = 6;
/// The range of a value that nothing is known of.
const ANY: (i64, i64) = (i32::MIN as i64, i32::MAX as i64);

/// `(value >> shift) * stride` bytes, where the shift drops only zeros.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Term {
    pub value: Value,
    /// How a `value` narrower than 32 bits is extended.
    pub signed: bool,
    pub shift: u32,
    pub stride: i64,
    /// The least and greatest that `value >> shift` can be.
    pub range: (i64, i64),
    /// Whether it looks like the index of an array, and so is likely to stay in it.
    pub is_index: bool,
    /// The length of that array, if the source names it.
    pub length: Option<u64>,
}

impl Term {
    pub fn new(value: Value, stride: i64) -> Self {
        Self { value, signed: true, shift: 0, stride, range: ANY, is_index: false, length: None }
    }

    /// Whether its range is too wide to keep it in an array.
    fn is_open(&self) -> bool {
        match self.length {
            Some(length @ 1..) => self.range.0 < 0 || self.range.1 as u64 >= length,
            _ => self.range.1.saturating_sub(self.range.0) >= 1 << 16,
        }
    }

    /// `value >> shift`, times `factor`.
    fn times(&self, b: &mut Builder, factor: i64) -> Value {
        let value = narrow(b, self.value, self.signed, MAX_DEPTH);
        let kept = factor.trailing_zeros().min(self.shift);
        let value = b.binary_with(BinaryOp::AShr, value, (self.shift - kept).into());
        b.mul(value, Value::i32((factor >> kept) as u32))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Offset {
    pub constant: i64,
    pub terms: SmallVec<[Term; 1]>,
}

pub(crate) fn gcd(a: i64, b: i64) -> i64 {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.min(i64::MAX as u64) as i64
}

impl Offset {
    pub fn constant(constant: i64) -> Self {
        Self { constant, terms: SmallVec::new() }
    }

    /// `constant + steps * stride`
    pub fn stepped(constant: i64, steps: Value, stride: i64) -> Self {
        Self { constant, terms: (stride != 0).then(|| Term::new(steps, stride)).into_iter().collect() }
    }

    pub fn is_zero(&self) -> bool {
        self.constant == 0 && self.terms.is_empty()
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.moved(other.constant);
        sum.terms.extend_from_slice(&other.terms);
        sum
    }

    /// Wraps as the run-time arithmetic does, which also keeps every sum of offsets from overflowing.
    pub fn moved(&self, bytes: i64) -> Self {
        Self { constant: (self.constant.wrapping_add(bytes) as i32).into(), terms: self.terms.clone() }
    }

    /// What every run-time part is a multiple of, or 0 if there is none.
    pub fn step(&self) -> i64 {
        self.terms.iter().fold(0, |step, term| gcd(step, term.stride))
    }

    /// The largest power of two, up to `limit`, that it is a multiple of.
    pub fn alignment(&self, limit: i64) -> i64 {
        gcd(gcd(self.step(), self.constant), limit)
    }

    /// Whether the two can be equal.
    pub fn may_equal(&self, other: &Self) -> bool {
        let (step, distance) = (gcd(self.step(), other.step()), self.constant - other.constant);
        if step == 0 { distance == 0 } else { distance % step == 0 }
    }

    /// What holds of both: a remainder and a step, with no value for the number of steps.
    pub fn joined(&self, other: &Self) -> Self {
        let step = gcd(gcd(self.step(), other.step()), self.constant - other.constant);
        let remainder = if step == 0 { self.constant } else { self.constant.rem_euclid(step) };
        Self::stepped(remainder, Value::Undef(Type::I32), step)
    }

    /// Its least and greatest value.
    pub fn range(&self) -> (i64, i64) {
        self.terms.iter().fold((self.constant, self.constant), |(low, high), term| {
            let ends = [term.range.0, term.range.1].map(|end| end.saturating_mul(term.stride));
            (low.saturating_add(ends[0].min(ends[1])), high.saturating_add(ends[0].max(ends[1])))
        })
    }

    /// Whether only array indices keep its range from being known.
    pub fn is_indexed(&self) -> bool {
        let mut open = self.terms.iter().filter(|term| term.is_open()).peekable();
        open.peek().is_some() && open.all(|term| term.is_index)
    }

    /// An access that is wider than the element that an index names may well run out of the array.
    pub fn widen_to(&mut self, size: u64) {
        self.terms.iter_mut().for_each(|term| term.is_index &= size <= term.stride.unsigned_abs());
    }

    /// Its value divided by `unit`, rounded down. `unit` must divide [`Self::step`].
    pub fn in_units(&self, b: &mut Builder, unit: i64) -> Value {
        let sum = self.terms.iter().fold(Value::i32(0), |sum, term| {
            let part = term.times(b, term.stride / unit);
            b.add(sum, part)
        });
        b.add(sum, Value::i32(self.constant.div_euclid(unit) as u32))
    }

    /// As much of a promised alignment as the strides bear out. Clang promises that of a packed struct's first member
    /// for every element of an array, even if the struct's size is no multiple of it.
    pub fn credible_alignment(&self, promised: i64) -> i64 {
        let strides = self.terms.iter().map(|term| term.stride);
        strides.filter(|stride| !stride.unsigned_abs().is_power_of_two()).fold(promised, gcd)
    }

    /// Uses the promise that it is a multiple of the power of two `align`.
    pub fn assume_aligned(&mut self, b: &mut Builder, align: i64) {
        let unit = self.alignment(align);
        if self.step() % align != 0 {
            let steps = self.in_units(b, unit);
            let shift = (align / unit).trailing_zeros();
            let term = Term { shift, is_index: self.is_indexed(), ..Term::new(steps, align) };
            *self = Self { constant: 0, terms: [term].into() };
        }
    }

    /// Adds an index, with as much as can be seen of its factors and range.
    pub fn add_index(&mut self, pool: &Pool, function: &Function, index: VariableIndex, is_unsigned: bool) {
        let VariableIndex { value, stride, length } = index;
        let mut term = Term { is_index: stride > 1 || length.is_some(), length, ..Term::new(value, stride) };
        let mut least = if is_unsigned { 0 } else { ANY.0 };
        for _ in 0..MAX_DEPTH {
            let Some(inst) = function.definition(term.value) else { break };
            let constant = inst.args.get(1).and_then(|right| right.as_signed()).filter(|right| right.abs() < 1 << 24);
            let is_exact = inst.flags.intersects(if term.signed { Flags::NSW } else { Flags::NUW });
            let is_wide = inst.ty.lane_bits() >= 32 && length.is_none();
            let mut add = |term: &Term, constant: i64| {
                least = least.saturating_sub(constant).max(ANY.0).min(if least == ANY.0 { least } else { ANY.1 });
                *self = self.moved(constant.wrapping_mul(term.stride));
            };
            match (inst.op, constant) {
                (Op::Cast(CastOp::ZExt), _) => (term.signed, least) = (false, least.max(0)),
                (Op::Cast(CastOp::SExt), _) if term.signed => {}
                (Op::Binary(BinaryOp::Add), Some(constant)) if is_wide => {
                    add(&term, constant);
                    term.signed |= !is_exact || constant < 0;
                }
                (Op::Binary(BinaryOp::Or), Some(constant @ 0..)) if is_wide && inst.flags.contains(Flags::DISJOINT) => {
                    add(&term, constant);
                }
                (Op::Binary(op @ (BinaryOp::Mul | BinaryOp::Shl)), Some(constant @ 1..)) if is_wide && is_exact => {
                    let factor = if op == BinaryOp::Mul { constant } else { 1 << constant.min(32) };
                    let Some(stride) = term.stride.checked_mul(factor).filter(|&stride| stride <= ANY.1) else { break };
                    (term.stride, least) = (stride, if least >= 0 { 0 } else { ANY.0 });
                }
                _ => break,
            }
            term.value = inst.args[0];
        }
        if length.is_none() && function.type_of(pool, term.value).lane_bits() >= 32 {
            term.shift = trailing_zeros(function, term.value, MAX_DEPTH).min(8);
        }
        let (low, high) = range(pool, function, term.value, term.signed);
        term.range = (low.max(least).min(high) >> term.shift, high >> term.shift);
        term.stride = ((term.stride << term.shift) as i32).into();
        match term.value {
            Value::Int(..) => *self = self.moved(term.range.0.wrapping_mul(term.stride)),
            _ if term.stride == 0 => {}
            _ => self.terms.push(term),
        }
    }
}

fn trailing_zeros(function: &Function, value: Value, depth: u32) -> u32 {
    let Some(inst) = function.definition(value).filter(|_| depth > 0) else {
        return value.as_unsigned().map_or(0, u64::trailing_zeros);
    };
    let of = |arg: usize| trailing_zeros(function, inst.args[arg], depth - 1);
    match inst.op {
        Op::Binary(BinaryOp::Shl) => of(0) + inst.args[1].as_unsigned().map_or(0, |shift| shift.min(64) as u32),
        Op::Binary(BinaryOp::Mul) => of(0) + of(1),
        Op::Binary(BinaryOp::And) => of(0).max(of(1)),
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or | BinaryOp::Xor) => of(0).min(of(1)),
        Op::Cast(CastOp::ZExt | CastOp::SExt) => of(0),
        Op::Select => of(1).min(of(2)),
        _ => 0,
    }
}

/// The least and greatest that `value` can be as an `i32`.
fn range(pool: &Pool, function: &Function, value: Value, signed: bool) -> (i64, i64) {
    let bits = function.type_of(pool, value).lane_bits();
    let known = |value: Value| match signed || bits >= 32 {
        true => value.as_signed().map(|value| i64::from(value as i32)),
        false => value.as_unsigned().map(|value| value as i64),
    };
    let seen = match function.definition(value) {
        None => known(value).map(|value| (value, value)),
        Some(inst) => match (inst.op, inst.args.get(1).and_then(|&right| known(right))) {
            (Op::Binary(BinaryOp::And), Some(mask @ 0..)) => Some((0, mask)),
            (Op::Binary(BinaryOp::URem), Some(divisor @ 1..)) => Some((0, divisor - 1)),
            (Op::Select, Some(first)) => known(inst.args[2]).map(|second| (first.min(second), first.max(second))),
            _ => None,
        },
    };
    seen.unwrap_or(match bits {
        32.. => ANY,
        _ if signed => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
        _ => (0, (1 << bits) - 1),
    })
}

/// `value` as an `i32`. Wide arithmetic is redone in 32 bits where it can be, so that an index needs no 64-bit type.
pub(crate) fn narrow(b: &mut Builder, value: Value, signed: bool, depth: u32) -> Value {
    use BinaryOp::*;
    let wide = b.function.definition(value).filter(|inst| inst.ty.lane_bits() > 32 && depth > 0).cloned();
    let Some(inst) = wide else { return b.resize(value, Type::I32, signed) };
    let arg = |b: &mut Builder, position: usize| narrow(b, inst.args[position], signed, depth - 1);
    match inst.op {
        Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)) => narrow(b, inst.args[0], op == CastOp::SExt, depth - 1),
        Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor | Shl))
            if op != Shl || inst.args[1].as_unsigned().is_some_and(|shift| shift < 32) =>
        {
            let (left, right) = (arg(b, 0), arg(b, 1));
            b.binary(op, left, right)
        }
        Op::Select => {
            let (if_true, if_false) = (arg(b, 1), arg(b, 2));
            b.select(inst.args[0], if_true, if_false)
        }
        _ => b.resize(value, Type::I32, signed),
    }
}

/// An index or length as an `i32`.
pub(crate) fn to_i32(b: &mut Builder, value: Value) -> Value {
    narrow(b, value, false, MAX_DEPTH)
}
