//! `memcpy`, `memmove` and `memset`.
//!
//! Where the destination's members are known, each is written with its own type. Otherwise a loop moves words.

use std::{cell::Cell, sync::Arc};

use spvd_ir::{Access, BinaryOp, Builder, Inst, IntPredicate, Intrinsic, Note, Refusal, Scope, Type, Value, refuse};

use super::{Rewriter, access::PARTIAL_BOOLEANS};
use crate::{
    Shape, ShapeKind,
    address::VariableIndex,
    chains::Route,
    chains::{Cursor, Datum, Memory, from_words},
    expansion::NOTHING,
    provenance::{Offset, Place, Pointer, Root, Term, gcd, to_i32},
};

/// Arrays of up to this many bytes are written without a loop.
const MAX_UNROLLED_BYTES: u64 = 256;

enum Source {
    Memory(Pointer),
    /// A word with the same value in each byte.
    Fill(Value),
}

struct Transfer {
    source: Source,
    access: Access,
    /// What the source promises that both addresses are multiples of.
    align: i64,
}

fn moved(pointer: &Pointer, by: &Offset) -> Pointer {
    let mut pointer = pointer.clone();
    pointer.places.iter_mut().for_each(|place| place.offset = place.offset.plus(by));
    pointer
}

impl Rewriter<'_> {
    /// destination, source or byte, length, volatile
    pub fn transfer(&mut self, b: &mut Builder, intrinsic: Intrinsic, inst: &Inst) -> Result<(), Refusal> {
        let [destination, source, length, volatile] = inst.args[..] else { unreachable!("its signature was checked") };
        if length.is_zero() {
            return Ok(());
        }
        let align_of = |wanted: u32| {
            let aligns = b.pool.notes(inst.notes).iter().map(|note| match *note {
                Note::ArgAlign { arg, align } if arg == wanted => align.into(),
                _ => 1,
            });
            aligns.max().unwrap_or(1).clamp(1, length.as_unsigned().map_or(4, |length| 1 << length.clamp(1, 4).ilog2()))
        };
        let aligns: [i64; 2] = [align_of(0), align_of(1)];
        let aligned = |b: &mut Builder, pointer, align| {
            let mut pointer = self.tracer.pointer(pointer)?;
            for place in &mut pointer.places {
                place.offset.widen_to(length.as_unsigned().unwrap_or(u64::MAX));
                let align = place.offset.credible_alignment(align);
                place.offset.assume_aligned(b, align);
            }
            Ok(pointer)
        };
        let destination = aligned(b, destination, aligns[0])?;
        let source = match intrinsic == Intrinsic::Memset {
            true => {
                let byte = b.resize(source, Type::I32, false);
                Source::Fill(b.binary_with(BinaryOp::Mul, byte, 0x0101_0101))
            }
            false => Source::Memory(aligned(b, source, aligns[1])?),
        };
        let places = destination.places.iter().chain(source.places());
        let align = places.map(|place| place.offset.alignment(8)).min().unwrap_or(1);
        let transfer =
            Transfer { source, access: Access { volatile: volatile == Value::TRUE, ..Access::PLAIN }, align };

        let overlap = |place: &Place| transfer.source.places().iter().any(|from| may_overlap(from.root, place.root));
        let is_move = intrinsic == Intrinsic::Memmove && destination.places.iter().any(overlap);
        let backward = if is_move { self.compare(b, IntPredicate::Ugt, &inst.args)? } else { Value::FALSE };
        self.each_place(b, &destination, Type::Void, &mut |this, b, place| {
            let (memory, cursor) = this.open(b, place, transfer.access, true)?;
            if this.stage_booleans(place).is_some() {
                refuse!("{PARTIAL_BOOLEANS}");
            }
            match length.as_unsigned().filter(|&length| !is_move && length <= i32::MAX as u64) {
                Some(length) => this.write_fixed(b, &transfer, (&memory, &cursor), length),
                None if let Some(stride) = struct_stride(b, &transfer, (&memory, place), length, is_move) => {
                    this.write_structs(b, &transfer, (&memory, &cursor), (length, stride), backward)
                }
                None => this.write_in_loop(b, &transfer, (&memory, &cursor), length, backward),
            }
        })?;
        Ok(())
    }

    fn write_fixed(
        &mut self,
        b: &mut Builder,
        transfer: &Transfer,
        (memory, cursor): (&Memory, &Cursor),
        length: u64,
    ) -> Result<Value, Refusal> {
        cursor.reach(b, (length, Type::Void), &|shape| shape.size <= length, &mut |b, cursor| match cursor {
            Some(cursor) if cursor.offset.terms.is_empty() => {
                let start = cursor.offset.constant;
                let whole = Cursor { offset: Offset::default(), ..cursor.clone() };
                self.write_members(
                    b,
                    transfer,
                    (memory, &whole),
                    &Offset::constant(-start),
                    (start, start + length as i64),
                )
            }
            Some(cursor) => self.write_in_loop(b, transfer, (memory, cursor), Value::i32(length as u32), Value::FALSE),
            None => Ok(NOTHING),
        })
    }

    /// Writes `length` bytes, `stride` at a time.
    fn write_structs(
        &mut self,
        b: &mut Builder,
        transfer: &Transfer,
        (memory, cursor): (&Memory, &Cursor),
        (length, stride): (Value, i64),
        backward: Value,
    ) -> Result<Value, Refusal> {
        let length = to_i32(b, length);
        let count = b.binary_with(BinaryOp::UDiv, length, stride as u64);
        b.repeat(count, |b, turn| {
            let term = Term { is_index: true, ..Term::new(in_direction(b, turn, count, backward), stride) };
            let at = Offset { constant: 0, terms: [term].into() };
            let source = match &transfer.source {
                Source::Memory(pointer) => Source::Memory(moved(pointer, &at)),
                &Source::Fill(word) => Source::Fill(word),
            };
            let one = Transfer { source, align: gcd(transfer.align, stride), ..*transfer };
            self.write_fixed(b, &one, (memory, &cursor.moved(&at)), stride as u64).map(drop)
        })?;
        Ok(NOTHING)
    }

    fn write_one(
        &mut self,
        b: &mut Builder,
        transfer: &Transfer,
        (memory, cursor): (&Memory, &Cursor),
        from: &Offset,
        datum: Datum,
    ) -> Result<Value, Refusal> {
        let value = match (&transfer.source, datum) {
            (Source::Memory(source), _) => {
                self.load(b, &moved(source, from), datum, Access { align: 1, ..transfer.access })?
            }
            (Source::Fill(word), Datum::Typed(ty)) if word.is_zero() => Value::zero(ty),
            (&Source::Fill(word), Datum::Typed(ty)) => {
                let lane = from_words(b, &[word; 2], ty.lane());
                b.splat(ty, lane)
            }
            (Source::Fill(word), _) => *word,
        };
        match datum {
            Datum::Bytes(size) => memory.store_bytes(b, cursor, value, size),
            _ => memory.store(b, cursor, value),
        }
    }

    /// Writes the bytes `start..end` of the member at `cursor`, whose first byte is at `from` in the source.
    fn write_members(
        &mut self,
        b: &mut Builder,
        transfer: &Transfer,
        (memory, cursor): (&Memory, &Cursor),
        from: &Offset,
        (start, end): (i64, i64),
    ) -> Result<Value, Refusal> {
        let shape = &cursor.shape;
        let (start, end) = (start.max(0), end.min(shape.size as i64));
        let moves_whole = shape.ty.scalar().is_some()
            || (shape.is_plain && !memory.is_block)
                && match &transfer.source {
                    Source::Memory(_) => shape.size <= MAX_UNROLLED_BYTES,
                    Source::Fill(word) => word.is_zero(),
                };
        let mut member = |b: &mut Builder, inner: &Arc<Shape>, index, at: &Offset, range| {
            let cursor = cursor.member(inner, Some(index));
            self.write_members(b, transfer, (memory, &cursor), &from.plus(at), range)
        };
        match &shape.kind {
            _ if start >= end => {}
            ShapeKind::Address if matches!(transfer.source, Source::Fill(_)) || cursor.route == Route::Stray => {}
            ShapeKind::Address => {
                refuse!(
                    "a shader can copy pointers and handles only as whole members, of a constant length, from or to one variable"
                )
            }
            _ if moves_whole && end - start == shape.size as i64 => {
                self.write_one(b, transfer, (memory, cursor), from, Datum::Typed(shape.ty))?;
            }
            ShapeKind::Scalar => {
                for at in (start..end).step_by(4) {
                    let (cursor, size) = (cursor.moved(&Offset::constant(at)), (end - at).min(4) as u64);
                    self.write_one(b, transfer, (memory, &cursor), &from.moved(at), Datum::Bytes(size))?;
                }
            }
            ShapeKind::Struct(fields) => {
                for (field, index) in fields.iter().zip(0..) {
                    let at = field.offset as i64;
                    member(b, &field.shape, Value::i32(index), &Offset::constant(at), (start - at, end - at))?;
                }
            }
            ShapeKind::Sequence { element, stride, .. } => {
                let stride = *stride as i64;
                // Only the first and last element can be written in part.
                let (first, last) = (start / stride, (end - 1) / stride);
                let is_long = (end - start) as u64 > MAX_UNROLLED_BYTES && last - first > 2;
                let whole = ((start + stride - 1) / stride)..((end - element.size as i64).div_euclid(stride) + 1);
                let looped = if is_long { whole } else { first..first };
                for index in (first..looped.start).chain(looped.end..=last) {
                    let at = index * stride;
                    member(b, element, Value::i32(index as u32), &Offset::constant(at), (start - at, end - at))?;
                }
                if is_long {
                    b.repeat(Value::i32((looped.end - looped.start) as u32), |b, count| {
                        let index = b.add(count, Value::i32(looped.start as u32));
                        let term = Term { range: (looped.start, looped.end - 1), ..Term::new(index, stride) };
                        member(b, element, index, &Offset { constant: 0, terms: [term].into() }, (0, stride)).map(drop)
                    })?;
                }
            }
        }
        Ok(NOTHING)
    }

    /// Writes `length` bytes in the largest units that the addresses allow, and what is left over byte by byte.
    fn write_in_loop(
        &mut self,
        b: &mut Builder,
        transfer: &Transfer,
        (memory, cursor): (&Memory, &Cursor),
        length: Value,
        backward: Value,
    ) -> Result<Value, Refusal> {
        let bytes = as_offset(b, length);
        let is_wide = cursor.shape.contains(&|shape| shape.ty.lane_bits() == 64);
        let widest = transfer.align.min(if is_wide { 8 } else { 4 });
        let small = bytes.alignment(widest);
        // Going backward, the leftover would have to come first.
        let large = if backward == Value::FALSE { widest } else { small };
        let length = to_i32(b, length);
        let mut done = Value::i32(0);
        for unit in [large, small].into_iter().take(if large == small { 1 } else { 2 }) {
            let shift = unit.trailing_zeros().into();
            let (first, all) =
                (b.binary_with(BinaryOp::LShr, done, shift), b.binary_with(BinaryOp::LShr, length, shift));
            let count = b.sub(all, first);
            b.repeat(count, |b, turn| {
                let turn = in_direction(b, turn, count, backward);
                let at = Offset::stepped(0, b.add(first, turn), unit);
                let datum = if unit < 4 {
                    Datum::Bytes(unit as u64)
                } else {
                    Datum::Typed(Type::I32.repeated(unit as u16 / 4))
                };
                self.write_one(b, transfer, (memory, &cursor.moved(&at)), &at, datum).map(drop)
            })?;
            done = b.and(length, Value::i32(-unit as u32));
        }
        Ok(NOTHING)
    }
}

impl Source {
    fn places(&self) -> &[Place] {
        if let Self::Memory(pointer) = self { &pointer.places } else { &[] }
    }
}

/// A length, with what can be seen of its factors.
fn as_offset(b: &Builder, length: Value) -> Offset {
    let mut bytes = Offset::default();
    bytes.add_index(b.pool, b.function, VariableIndex { value: length, stride: 1, length: None }, true);
    bytes
}

fn in_direction(b: &mut Builder, turn: Value, count: Value, backward: Value) -> Value {
    let last = b.sub(count, Value::i32(1));
    let mirrored = b.sub(last, turn);
    b.select(backward, mirrored, turn)
}

/// The stride of a groupshared array of structs, if `length` is a whole number of them. Words would cut across their
/// members, and part of a groupshared scalar cannot always be written.
fn struct_stride(
    b: &Builder,
    transfer: &Transfer,
    (memory, to): (&Memory, &Place),
    length: Value,
    is_move: bool,
) -> Option<i64> {
    if memory.shared_with != Some(Scope::Workgroup) {
        return None;
    }
    let bytes = as_offset(b, length);
    let mut unit = gcd(bytes.step(), bytes.constant);
    // What is moved in one turn must not overlap where it goes, unless exactly.
    for from in transfer.source.places().iter().filter(|from| is_move && from.root == to.root) {
        unit = gcd(unit, gcd(gcd(from.offset.step(), to.offset.step()), from.offset.constant - to.offset.constant));
    }
    let found = Cell::new(None);
    memory.shape.contains(&|shape| {
        if let ShapeKind::Sequence { element, stride, .. } = &shape.kind
            && matches!(element.kind, ShapeKind::Struct(_))
        {
            found.set(Some(*stride as i64).filter(|&stride| stride <= i32::MAX.into() && unit % stride == 0));
        }
        found.get().is_some()
    });
    found.get()
}

fn may_overlap(a: Root, b: Root) -> bool {
    a == b || matches!((a, b), (Root::Resource(a, _), Root::Resource(b, _)) if a == b)
}
