//! Arithmetic on integers that are held in several limbs. Folding leaves little of it where an operand is constant.

use spvd_ir::{
    BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor},
    Builder, IntPredicate, Type, Value,
};

use super::integers::{extend, wrap};
use crate::expansion::{multiply_high, zero_like};

/// An integer in pieces of one type, lowest first.
pub(super) struct Limbs {
    limbs: Vec<Value>,
    bits: u16,
}

impl Limbs {
    pub fn of(b: &mut Builder, array: Value, bits: u16) -> Self {
        Self { limbs: b.members(array), bits }
    }

    pub fn single(b: &Builder, limb: Value) -> Self {
        Self { limbs: vec![limb], bits: b.type_of(limb).lane_bits() }
    }

    /// The array that holds the lowest `bits`.
    pub fn pack(mut self, b: &mut Builder, bits: u16) -> Value {
        let width = self.width(b);
        self.limbs.truncate(bits.div_ceil(width).into());
        let top = self.limbs.len() - 1;
        self.limbs[top] = wrap(b, self.limbs[top], bits_in_top(bits, width));
        b.construct(b.pool.array(Type::Int(width), self.limbs.len() as u64), self.limbs)
    }

    pub fn resize(mut self, b: &mut Builder, bits: u16, signed: bool) -> Value {
        let fill = self.extend(b, signed);
        self.limbs.resize(bits.div_ceil(self.width(b)).into(), fill);
        self.pack(b, bits)
    }

    /// The bits of one limb.
    fn width(&self, b: &Builder) -> u16 {
        b.type_of(self.limbs[0]).lane_bits()
    }

    /// Extends the value through its top limb, and gives what each further limb would hold.
    fn extend(&mut self, b: &mut Builder, signed: bool) -> Value {
        let (top, width) = (self.limbs.len() - 1, self.width(b));
        self.limbs[top] = extend(b, self.limbs[top], bits_in_top(self.bits, width), signed);
        if signed { b.binary_with(AShr, self.limbs[top], u64::from(width) - 1) } else { Value::Int(width, 0) }
    }
}

fn bits_in_top(bits: u16, width: u16) -> u16 {
    (bits - 1) % width + 1
}

/// Any operation but division. The result may have bits set above its own.
pub(super) fn binary(b: &mut Builder, op: BinaryOp, mut left: Limbs, right: &Limbs) -> Limbs {
    let fill = left.extend(b, op == AShr);
    let pairs = left.limbs.iter().copied().zip(right.limbs.iter().copied());
    let limbs = match op {
        And | Or | Xor => pairs.map(|(left, right)| b.binary(op, left, right)).collect(),
        Add | Sub => {
            let mut carry = zero_like(b, fill);
            pairs.map(|(left, right)| with_carry(b, op, left, right, &mut carry)).collect()
        }
        Mul => multiply(b, &left.limbs, &right.limbs),
        Shl | LShr | AShr => shift(b, op == Shl, left.limbs, right.limbs[0], fill),
        _ => unreachable!("`{}` was reduced to simpler operations", op.keyword()),
    };
    Limbs { limbs, bits: left.bits }
}

/// Adds or subtracts `right` and then `carry`, which becomes the number of times that wrapped around.
fn with_carry(b: &mut Builder, op: BinaryOp, left: Value, right: Value, carry: &mut Value) -> Value {
    let ty = b.type_of(left);
    let operands = [right, std::mem::replace(carry, Value::zero(ty))];
    operands.into_iter().filter(|operand| !operand.is_zero()).fold(left, |total, operand| {
        let result = b.binary(op, total, operand);
        let wrapped = b.icmp(IntPredicate::Ult, if op == Add { result } else { total }, operand);
        let wrapped = b.select(wrapped, b.pool.int(ty, 1), Value::zero(ty));
        *carry = b.add(*carry, wrapped);
        result
    })
}

fn multiply(b: &mut Builder, left: &[Value], right: &[Value]) -> Vec<Value> {
    let zero = zero_like(b, left[0]);
    let mut product = vec![zero; left.len()];
    for (row, &factor) in left.iter().enumerate() {
        let mut carry = zero;
        for (total, &other) in product[row..].iter_mut().zip(right) {
            let (low, high) = (b.mul(factor, other), multiply_high(b, factor, other));
            *total = with_carry(b, Add, low, *total, &mut carry);
            carry = b.add(carry, high);
        }
    }
    product
}

/// Moves whole limbs, one bit of the amount at a time, and then the bits within them.
fn shift(b: &mut Builder, leftwards: bool, mut limbs: Vec<Value>, amount: Value, fill: Value) -> Vec<Value> {
    // From here on, everything moves towards the first limb.
    if leftwards {
        limbs.reverse();
    }
    let (count, width) = (limbs.len(), u64::from(b.type_of(fill).lane_bits()));
    let at = |limbs: &[Value], index: usize| limbs.get(index).copied().unwrap_or(fill);
    for distance in (0..=(count - 1).ilog2()).map(|power| 1 << power) {
        let bit = b.binary_with(And, amount, width * distance as u64);
        let moves = b.icmp(IntPredicate::Ne, bit, zero_like(b, bit));
        limbs = (0..count).map(|index| b.select(moves, at(&limbs, index + distance), limbs[index])).collect();
    }
    let (towards, away) = if leftwards { (Shl, LShr) } else { (LShr, Shl) };
    let within = b.binary_with(And, amount, width - 1);
    let rest = b.binary_with(Xor, within, width - 1);
    for index in (0..count).filter(|_| !within.is_zero()) {
        // The neighbour moves in two steps, since SPIR-V has no shift by the whole width.
        let entering = b.binary_with(away, at(&limbs, index + 1), 1);
        let (staying, entering) = (b.binary(towards, limbs[index], within), b.binary(away, entering, rest));
        limbs[index] = b.or(staying, entering);
    }
    if leftwards {
        limbs.reverse();
    }
    limbs
}

/// The highest limbs that differ decide.
pub(super) fn compare(b: &mut Builder, predicate: IntPredicate, mut left: Limbs, mut right: Limbs) -> Value {
    use IntPredicate::*;
    let unsigned = match predicate {
        Slt => Ult,
        Sle => Ule,
        Sgt => Ugt,
        Sge => Uge,
        other => other,
    };
    left.extend(b, predicate.is_signed());
    right.extend(b, predicate.is_signed());
    let top = left.limbs.len() - 1;
    (1..=top).fold(b.icmp(unsigned, left.limbs[0], right.limbs[0]), |lower, index| {
        let (left, right) = (left.limbs[index], right.limbs[index]);
        let (equal, here) =
            (b.icmp(Eq, left, right), b.icmp(if index == top { predicate } else { unsigned }, left, right));
        b.select(equal, lower, here)
    })
}
