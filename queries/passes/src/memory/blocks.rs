//! `memset`, `memmove` and `memcpy` as loads and stores.

use spvd_ir::{
    Access, BinaryOp, Builder, CastOp, Inst, IntPredicate, Intrinsic, Layout, Op, Refusal, Space, Type, Value,
};

use super::address_type;
use crate::expansion::{alignment_at, argument_alignment};

/// The most units that are handled without a loop.
const MAX_UNROLLED: u64 = 8;
/// The most bytes that one load or store handles.
const MAX_UNIT: u32 = 16;

const CONSTANT: Space = 2;
const GENERIC: Space = 4;

/// Whether the two sides of a copy can share bytes.
#[derive(Clone, Copy)]
pub(crate) enum Overlap {
    Never,
    /// Perhaps, and both can be cast to pointers of this type.
    Within(Type),
}

/// A kernel's `memset` or `memmove`, for which SPIR-V has no instruction.
pub(super) fn expand(b: &mut Builder, layout: &Layout, call: &Inst) -> Result<(), Refusal> {
    let overlap = match [call.args[0], call.args[1]].map(|pointer| b.type_of(pointer)) {
        _ if call.op == Op::Intrinsic(Intrinsic::Memset) => Overlap::Never,
        [first, second] if first == second => Overlap::Within(first),
        spaces if spaces.contains(&Type::Ptr(GENERIC)) && !spaces.contains(&Type::Ptr(CONSTANT)) => {
            Overlap::Within(Type::Ptr(GENERIC))
        }
        // Different kinds of memory never overlap.
        _ => {
            b.push(Inst { op: Op::Intrinsic(Intrinsic::Memcpy), ..call.clone() });
            return Ok(());
        }
    };
    expand_bulk(b, layout, call, overlap)
}

pub(crate) fn expand_bulk(b: &mut Builder, layout: &Layout, call: &Inst, overlap: Overlap) -> Result<(), Refusal> {
    let is_fill = call.op == Op::Intrinsic(Intrinsic::Memset);
    if call.args[2].is_zero() || call.args[2].is_undef() {
        return Ok(());
    }
    let length = b.resize(call.args[2], address_type(layout, b.type_of(call.args[0])), false);
    let pointers = if is_fill { 0..1 } else { 0..2 };
    let align = pointers.map(|position| argument_alignment(b.pool, call, position)).fold(MAX_UNIT, u32::min);
    let unit = Unit { bytes: align, volatile: !call.args[3].is_zero() };
    if is_fill { fill(b, call.args[0], call.args[1], length, unit) } else { move_bytes(b, call, length, unit, overlap) }
}

/// What one load or store handles. It is aligned to its size.
#[derive(Clone, Copy)]
struct Unit {
    bytes: u32,
    volatile: bool,
}

impl Unit {
    fn ty(self) -> Type {
        Type::Int(self.bytes.min(4) as u16 * 8).repeated(self.bytes.div_ceil(4) as u16)
    }

    fn access(self) -> Access {
        Access { volatile: self.volatile, ..Access::aligned(self.bytes) }
    }

    fn at(self, b: &mut Builder, base: Value, index: Value) -> Value {
        b.emit(Op::Gep(self.ty()), b.type_of(base), [base, index])
    }

    /// How many fit in `length` bytes.
    fn count(self, b: &mut Builder, length: Value) -> Value {
        b.binary_with(BinaryOp::LShr, length, self.bytes.ilog2().into())
    }
}

/// The indices below `count`, if it is a small constant.
fn unrolled(count: Value) -> Option<impl Iterator<Item = Value>> {
    let Value::Int(bits, count @ ..=MAX_UNROLLED) = count else { return None };
    Some((0..count).map(move |index| Value::Int(bits, index)))
}

/// Stores whole units, and then what is left in smaller ones.
fn fill(b: &mut Builder, target: Value, byte: Value, length: Value, unit: Unit) -> Result<(), Refusal> {
    let byte = b.resize(byte, Type::I8, false);
    let word = b.resize(byte, unit.ty().lane(), false);
    let word = b.binary_with(BinaryOp::Mul, word, 0x0101_0101);
    let pattern = b.splat(unit.ty(), word);
    let store = |b: &mut Builder, index| {
        let address = unit.at(b, target, index);
        b.store(address, pattern, unit.access());
        Ok::<_, Refusal>(())
    };
    let count = unit.count(b, length);
    match unrolled(count) {
        Some(mut indices) => indices.try_for_each(|index| store(b, index))?,
        None => b.repeat(count, store)?,
    }
    let left = b.binary_with(BinaryOp::And, length, u64::from(unit.bytes) - 1);
    if left.is_zero() {
        return Ok(());
    }
    let (end, bytes) = (unit.at(b, target, count), if left.is_constant() { unit.bytes / 2 } else { 1 });
    fill(b, end, byte, left, Unit { bytes, ..unit })
}

fn move_bytes(b: &mut Builder, call: &Inst, length: Value, unit: Unit, overlap: Overlap) -> Result<(), Refusal> {
    let (target, source) = (call.args[0], call.args[1]);
    let unit = Unit { bytes: alignment_at(unit.bytes, length.as_unsigned().unwrap_or(1)), ..unit };
    let load = |b: &mut Builder, index| {
        let address = unit.at(b, source, index);
        (index, b.load(unit.ty(), address, unit.access()))
    };
    let store = |b: &mut Builder, (index, value)| {
        let address = unit.at(b, target, index);
        b.store(address, value, unit.access());
    };
    let count = unit.count(b, length);
    if let Some(indices) = unrolled(count) {
        let loaded: Vec<_> = indices.map(|index| load(b, index)).collect();
        loaded.into_iter().for_each(|loaded| store(b, loaded));
        return Ok(());
    }
    let Overlap::Within(shared) = overlap else {
        return b.repeat(count, |b, index| {
            let loaded = load(b, index);
            store(b, loaded);
            Ok(())
        });
    };
    let [to, from] = [target, source].map(|pointer| {
        let pointer = b.cast(CastOp::AddrSpace, pointer, shared);
        b.cast(CastOp::PtrToInt, pointer, b.type_of(length))
    });
    let (forwards, last) = (b.icmp(IntPredicate::Ult, to, from), b.binary_with(BinaryOp::Sub, count, 1));
    b.repeat(count, |b, step| {
        let from_end = b.sub(last, step);
        let index = b.select(forwards, step, from_end);
        let loaded = load(b, index);
        store(b, loaded);
        Ok(())
    })
}
