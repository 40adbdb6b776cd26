//! What the passes that replace one instruction by many have in common.

use std::borrow::Cow;

use spvd_ir::{
    BinaryOp, BlockId, Builder, Function, Inst, Note, Op, Pool, Refusal, Rewrite, Step, Type, Value, refuse, rewrite,
};

/// The most instructions that expansion may grow a function to.
const MAX_INSTRUCTIONS: usize = 1 << 20;

pub(crate) type Built = Result<Value, Refusal>;

/// The result of what has none.
pub(crate) const NOTHING: Value = Value::Undef(Type::Void);

/// Replaces each instruction that is `wanted`. If none is, the function is not even cloned.
pub(crate) fn expand_where(
    pool: &Pool,
    function: &mut Cow<Function>,
    wanted: impl Fn(&Function, &Inst) -> bool,
    mut expand: impl FnMut(&mut Builder, &Inst) -> Built,
) -> Result<(), Refusal> {
    if !function.placed().any(|(_, inst)| wanted(function, inst)) {
        return Ok(());
    }
    rewrite(pool, function.to_mut(), |b, Step { inst, .. }| {
        if !wanted(b.function, inst) {
            return Ok(Rewrite::Keep);
        }
        let value = expand(b, inst)?;
        check_growth(b)?;
        Ok(Rewrite::Replace(value))
    })
}

pub(crate) fn check_growth(b: &Builder) -> Result<(), Refusal> {
    if b.function.insts.len() > MAX_INSTRUCTIONS {
        refuse!("expanding this takes the function past the limit of {MAX_INSTRUCTIONS} instructions");
    }
    Ok(())
}

/// Removes the `Converge` that was just appended for the instruction at hand, if it has one, and gives its token.
pub(crate) fn take_token(b: &mut Builder) -> Option<Value> {
    let converge = b.function[b.block].insts.last().copied().filter(|&last| b.function[last].op == Op::Converge)?;
    b.function[b.block].insts.pop();
    Some(b.function[converge].args[0])
}

/// Appends `inst`, with its flags and notes, on other types and arguments.
pub(crate) fn emit_like(b: &mut Builder, inst: &Inst, ty: Type, args: impl IntoIterator<Item = Value>) -> Value {
    let like = Inst { flags: inst.flags, notes: inst.notes, ..Inst::new(inst.op, ty, args, inst.origin) };
    b.fold(&like).unwrap_or_else(|| b.push(like))
}

/// A vector of type `ty` whose lanes `lane` builds, or the one lane if `ty` is a scalar.
pub(crate) fn build_lanes(b: &mut Builder, ty: Type, mut lane: impl FnMut(&mut Builder, u32) -> Built) -> Built {
    if !ty.is_vector() {
        return lane(b, 0);
    }
    let lanes = (0..ty.lanes().into()).map(|index| check_growth(b).and_then(|()| lane(b, index)));
    let lanes: Vec<Value> = lanes.collect::<Result<_, _>>()?;
    Ok(b.construct(ty, lanes))
}

/// One lane of a vector. A scalar stands for every lane.
pub(crate) fn lane_of(b: &mut Builder, value: Value, index: u32) -> Value {
    if b.type_of(value).is_vector() { b.extract(value, index) } else { value }
}

pub(crate) fn zero_like(b: &Builder, value: Value) -> Value {
    Value::zero(b.type_of(value))
}

/// Only the bit at `position`, in every lane of an integer type of any width.
pub(crate) fn single_bit(pool: &Pool, ty: Type, position: u16) -> Value {
    let limbs = std::iter::repeat_n(0, (position / 64).into()).chain([1 << (position % 64)]);
    pool.splat(ty, pool.wide_int(ty.lane_bits(), limbs))
}

/// The lowest `count` bits, in every lane of an integer type of any width.
pub(crate) fn low_bits(pool: &Pool, ty: Type, count: u16) -> Value {
    let limbs = std::iter::repeat_n(u64::MAX, (count / 64).into()).chain([(1 << (count % 64)) - 1]);
    pool.splat(ty, pool.wide_int(ty.lane_bits(), limbs))
}

/// The bits of `value` from `start` on, as the integer type `ty`.
pub(crate) fn bits_at(b: &mut Builder, value: Value, start: u64, ty: Type) -> Value {
    let shifted = b.binary_with(BinaryOp::LShr, value, start);
    b.resize(shifted, ty, false)
}

/// `whole` with the bits of `piece` set from `start` on.
pub(crate) fn with_bits_at(b: &mut Builder, whole: Value, start: u64, piece: Value) -> Value {
    let piece = b.resize(piece, b.type_of(whole), false);
    let shifted = b.binary_with(BinaryOp::Shl, piece, start);
    b.or(whole, shifted)
}

/// The upper half of an unsigned product, computed in the operands' own, even width.
pub(crate) fn multiply_high(b: &mut Builder, left: Value, right: Value) -> Value {
    let ty = b.type_of(left);
    let half = ty.lane_bits() / 2;
    let halves = |b: &mut Builder, value| {
        (b.and(value, low_bits(b.pool, ty, half)), b.binary_with(BinaryOp::LShr, value, half.into()))
    };
    let multiply_add = |b: &mut Builder, left, right, addend| {
        let product = b.mul(left, right);
        b.add(product, addend)
    };
    let ((left_low, left_high), (right_low, right_high)) = (halves(b, left), halves(b, right));
    let lowest = b.mul(left_low, right_low);
    let carry = b.binary_with(BinaryOp::LShr, lowest, half.into());
    let first = multiply_add(b, left_high, right_low, carry);
    let (first_low, first_high) = halves(b, first);
    let second = multiply_add(b, left_low, right_high, first_low);
    let second_high = b.binary_with(BinaryOp::LShr, second, half.into());
    let high = multiply_add(b, left_high, right_high, first_high);
    b.add(high, second_high)
}

/// `-value` where `condition` holds, and `value` elsewhere.
pub(crate) fn negate_if(b: &mut Builder, condition: Value, value: Value) -> Value {
    let negated = b.sub(zero_like(b, value), value);
    b.select(condition, negated, value)
}

/// Builds a loop that runs at least once. From the carried values, `body` gives their next ones and whether to go on.
pub(crate) fn do_while<const N: usize>(
    b: &mut Builder,
    initial: [Value; N],
    body: impl FnOnce(&mut Builder, [Value; N]) -> Result<([Value; N], Value), Refusal>,
) -> Result<[Value; N], Refusal> {
    let (before, header, after) = (b.block, b.function.add_block(), b.function.add_block());
    b.jump(header);
    b.block = header;
    let carried = initial.map(|value| b.phi(b.type_of(value), [(value, before)]));
    let (next, again) = body(b, carried)?;
    for (phi, value) in carried.into_iter().zip(next) {
        b.add_incoming(phi, value, b.block);
    }
    b.branch(again, header, after);
    b.block = after;
    Ok(next)
}

/// Puts what `build` appends, which must not branch, at the start of the function, once `map` has changed the arguments
/// of all else.
pub(crate) fn prepend<R>(
    pool: &Pool,
    function: &mut Function,
    build: impl FnOnce(&mut Builder) -> R,
    map: impl Fn(&R, Value) -> Value,
) {
    let (origin, block) = (function[function.terminator(BlockId::ENTRY)].origin, function.add_block());
    let built = build(&mut Builder { pool, function, block, origin });
    let first = function.blocks.pop().expect("it was added above").insts;
    function.map_args(|arg| map(&built, arg));
    function[BlockId::ENTRY].insts.splice(0..0, first);
}

/// The alignment that a call promises for one of its pointers.
pub fn argument_alignment(pool: &Pool, call: &Inst, position: usize) -> u32 {
    let promised = pool.notes(call.notes).iter().find_map(|note| match *note {
        Note::ArgAlign { arg, align } if arg as usize == position => Some(align),
        _ => None,
    });
    promised.unwrap_or(1).max(1)
}

/// The alignment of an address that lies `offset` bytes past one with the alignment `align`.
pub(crate) fn alignment_at(align: u32, offset: u64) -> u32 {
    1 << (u64::from(align.max(1)) | offset).trailing_zeros()
}

/// How the bits of a float are shared out.
#[derive(Clone, Copy)]
pub(crate) struct FloatFormat {
    /// The integer type of the same size and shape.
    pub int: Type,
    pub fraction_bits: u16,
    pub exponent_bits: u16,
}

impl FloatFormat {
    pub fn of(pool: &Pool, ty: Type) -> Result<Self, Refusal> {
        let (fraction_bits, exponent_bits) = match ty.lane() {
            Type::F16 => (10, 5),
            Type::BF16 => (7, 8),
            Type::F32 => (23, 8),
            Type::F64 => (52, 11),
            other => refuse!("SPIR-V has no type for `{}`", pool.show(other)),
        };
        Ok(Self { int: ty.with_lane(Type::Int(ty.lane_bits())), fraction_bits, exponent_bits })
    }

    pub fn bias(self) -> u64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The bits of the smallest normal number.
    pub fn least_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    pub fn infinity(self) -> u64 {
        self.sign() - self.least_normal()
    }

    pub fn sign(self) -> u64 {
        1 << (self.fraction_bits + self.exponent_bits)
    }
}
