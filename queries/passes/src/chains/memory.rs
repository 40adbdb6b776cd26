//! Loads and stores in one root, whatever their type and offset.
//!
//! An access that matches a member is one access chain. Any other is split into members, lanes and at last bytes,
//! until each piece lies within one scalar.

use std::sync::Arc;

use spvd_ir::{
    Access, BinaryOp, BufferType, Builder, IntPredicate, Layout, Op, Ordering, Refusal, Resource, RmwOp, Scope, Type,
    Value, refuse,
};

use super::{
    descend::{Cursor, Route},
    words::{from_words, mask, to_words},
};
use crate::{
    Shape, ShapeKind, Shapes,
    expansion::NOTHING,
    provenance::{Offset, Term, gcd},
};

/// How many bytes one load or store may move, if it has to be split.
const MAX_SPLIT_BYTES: u64 = 1 << 18;

#[derive(Clone, Copy)]
pub(crate) enum Base {
    Variable(Value),
    Buffer(Resource),
}

/// A root, as one access sees it.
pub(crate) struct Memory<'a> {
    pub layout: &'a Layout<'a>,
    pub base: Base,
    pub shape: Arc<Shape>,
    /// The type of pointers into it.
    pub pointer: Type,
    /// Whether it has an explicit layout, so that its arrays and structs are not the types that values have.
    pub is_block: bool,
    /// Which other invocations can write it.
    pub shared_with: Option<Scope>,
    pub access: Access,
}

/// A part of a value: its byte offset, its type, and the index of its first member or lane.
type Piece = (u64, Type, u32);

impl Memory<'_> {
    pub fn chain(&self, b: &mut Builder, cursor: &Cursor) -> Value {
        let root = match self.base {
            Base::Variable(variable) => variable,
            Base::Buffer(resource) => resource.emit(b),
        };
        b.emit(Op::Chain(self.shape.ty), self.pointer, [root].into_iter().chain(cursor.indices.iter().copied()))
    }

    fn read(&self, b: &mut Builder, cursor: &Cursor) -> Value {
        let pointer = self.chain(b, cursor);
        b.load(cursor.shape.ty, pointer, self.access)
    }

    fn write(&self, b: &mut Builder, cursor: &Cursor, value: Value) {
        let pointer = self.chain(b, cursor);
        b.store(pointer, value, self.access);
    }

    /// Whether one load or store of `shape`, with at most a bitcast, moves a value of type `ty`.
    fn matches(&self, shape: &Shape, ty: Type) -> bool {
        match shape.kind {
            ShapeKind::Address => false,
            _ if shape.ty == ty => ty.scalar().is_some() || (shape.is_plain && !self.is_block),
            _ => {
                let is_data = |ty: Type| ty.lane_bits() >= 8 && ty.lane_bits().is_power_of_two() && ty.lanes() <= 4;
                is_data(ty) && is_data(shape.ty) && self.layout.bits(ty) == self.layout.bits(shape.ty)
            }
        }
    }

    pub fn load(&self, b: &mut Builder, cursor: &Cursor, ty: Type) -> Result<Value, Refusal> {
        let size = self.layout.store_size(ty);
        cursor.reach(b, (size, ty), &|shape| self.matches(shape, ty), &mut |b, cursor| {
            let Some(cursor) = cursor else { return Ok(Value::Undef(ty)) };
            if cursor.offset.is_zero() && self.matches(&cursor.shape, ty) {
                let value = self.read(b, cursor);
                return Ok(b.bitcast(value, ty));
            }
            let Some(pieces) = self.pieces(cursor, ty)? else {
                let words = (0..size).step_by(4).map(|at| self.load_bytes(b, &moved(cursor, at), (size - at).min(4)));
                let words = words.collect::<Result<Vec<_>, _>>()?;
                let bits = from_words(b, &words, self.as_scalar(ty));
                return Ok(b.bitcast(bits, ty));
            };
            let mut members = Vec::new();
            for (offset, piece, _) in pieces {
                let value = self.load(b, &moved(cursor, offset), piece)?;
                if ty.is_vector() { members.extend(b.members(value)) } else { members.push(value) }
            }
            Ok(b.construct(ty, members))
        })
    }

    pub fn store(&self, b: &mut Builder, cursor: &Cursor, value: Value) -> Result<Value, Refusal> {
        let ty = b.type_of(value);
        let size = self.layout.store_size(ty);
        cursor.reach(b, (size, Type::Void), &|shape| self.matches(shape, ty), &mut |b, cursor| {
            let Some(cursor) = cursor.filter(|_| !value.is_undef()) else { return Ok(NOTHING) };
            if cursor.offset.is_zero() && self.matches(&cursor.shape, ty) {
                let value = b.bitcast(value, cursor.shape.ty);
                self.write(b, cursor, value);
            } else if let Some(pieces) = self.pieces(cursor, ty)? {
                for (offset, piece, first) in pieces {
                    let part = if ty.is_vector() && piece.is_vector() {
                        let lanes: Vec<_> =
                            (first..).take(piece.lanes().into()).map(|lane| b.extract(value, lane)).collect();
                        b.construct(piece, lanes)
                    } else {
                        b.extract(value, first)
                    };
                    self.store(b, &moved(cursor, offset), part)?;
                }
            } else {
                let bits = b.bitcast(value, self.as_scalar(ty));
                for (word, at) in to_words(b, bits).into_iter().zip((0..).step_by(4)) {
                    self.store_bytes(b, &moved(cursor, at), word, (size - at).min(4))?;
                }
            }
            Ok(NOTHING)
        })
    }

    /// A scalar, or the integer that a vector of lanes narrower than bytes is packed into.
    fn as_scalar(&self, ty: Type) -> Type {
        if ty.is_vector() { Type::Int(self.layout.bits(ty) as u16) } else { ty }
    }

    /// The members of an aggregate, or the lanes of a vector, grouped as memory seems to group them.
    fn pieces(&self, cursor: &Cursor, ty: Type) -> Result<Option<Vec<Piece>>, Refusal> {
        let (layout, pool) = (self.layout, self.layout.pool);
        if layout.store_size(ty) > MAX_SPLIT_BYTES || pool.member_count(ty).is_some_and(|count| count > MAX_SPLIT_BYTES)
        {
            refuse!("this access has to be split, and is larger than the limit of {MAX_SPLIT_BYTES} bytes for that");
        }
        match (ty, pool.member_count(ty)) {
            (Type::Int(_) | Type::Float(_), _) => Ok(None),
            (Type::Vector(..), _) if !ty.lane_bits().is_multiple_of(8) && layout.bits(ty) <= u16::MAX.into() => {
                Ok(None)
            }
            (Type::Vector(_, length), _) if ty.lane_bits().is_multiple_of(8) => {
                let (mut pieces, mut lane, lane_bits) = (Vec::new(), 0, u64::from(ty.lane_bits()));
                while lane < length {
                    let offset = u64::from(lane) * layout.store_size(ty.lane());
                    let found = data_at(&cursor.shape, cursor.offset.constant + offset as i64);
                    let sizes = found.into_iter().flat_map(|found| [found, found.lane()]).map(|it| layout.bits(it));
                    let counts =
                        sizes.filter(|bits| bits.is_multiple_of(lane_bits)).map(|bits| (bits / lane_bits) as u16);
                    let fitting = counts.filter(|&count| count <= 4 && count < length && count <= length - lane);
                    let lanes = fitting.max().unwrap_or(1);
                    pieces.push((offset, ty.repeated(lanes), lane.into()));
                    lane += lanes;
                }
                Ok(Some(pieces))
            }
            (Type::Compound(_), Some(count)) => Ok((0..count)
                .map(|index| Some((layout.offset(ty, index), pool.member(ty, index)?, index as u32)))
                .collect()),
            _ => refuse!("a shader cannot keep a value of type `{}` in memory", pool.show(ty)),
        }
    }

    /// Loads up to four bytes into the low end of a word.
    pub fn load_bytes(&self, b: &mut Builder, cursor: &Cursor, size: u64) -> Result<Value, Refusal> {
        cursor.reach(b, (size, Type::I32), &|_| false, &mut |b, cursor| {
            let Some(cursor) = cursor.filter(|cursor| holds_data(cursor)) else { return Ok(Value::i32(0)) };
            let Some((is_high, shift)) = position_in_scalar(b, cursor, size)? else {
                let half = size.div_ceil(2);
                let (low, high) =
                    (self.load_bytes(b, cursor, half)?, self.load_bytes(b, &moved(cursor, half), size - half)?);
                let high = b.binary_with(BinaryOp::Shl, high, 8 * half);
                return Ok(b.or(low, high));
            };
            let scalar = self.read(b, cursor);
            let words = to_words(b, scalar);
            let word = b.select(is_high, words[words.len() - 1], words[0]);
            let shifted = b.lshr(word, shift);
            Ok(if size == cursor.shape.size { shifted } else { b.and(shifted, mask(size)) })
        })
    }

    /// Stores the low `size` bytes of a word.
    pub fn store_bytes(&self, b: &mut Builder, cursor: &Cursor, word: Value, size: u64) -> Result<Value, Refusal> {
        cursor.reach(b, (size, Type::Void), &|_| false, &mut |b, cursor| {
            let Some(cursor) = cursor.filter(|cursor| holds_data(cursor)) else { return Ok(NOTHING) };
            let Some((is_high, shift)) = position_in_scalar(b, cursor, size)? else {
                let half = size.div_ceil(2);
                self.store_bytes(b, cursor, word, half)?;
                let high = b.binary_with(BinaryOp::LShr, word, 8 * half);
                return self.store_bytes(b, &moved(cursor, half), high, size - half);
            };
            let ty = cursor.shape.ty;
            if size == cursor.shape.size {
                let value = from_words(b, &[word], ty);
                self.write(b, cursor, value);
                return Ok(NOTHING);
            }
            if let (Base::Buffer(buffer), false) = (self.base, can_update_atomically(cursor)) {
                let (words, cursor) = self.as_array(buffer, cursor, Type::I32);
                return words.store_bytes(b, &cursor, word, size);
            }
            // The new bits, and the bits that they replace, in each word of the scalar.
            let word = b.and(word, mask(size));
            let [bits, replaced] = [word, mask(size)].map(|low| {
                let placed = b.shl(low, shift);
                [b.select(is_high, Value::i32(0), placed), b.select(is_high, placed, Value::i32(0))]
            });
            self.update(b, cursor, bits, replaced)?;
            Ok(NOTHING)
        })
    }

    /// The same position in the same buffer, declared once more as an array of `element`, for atomic operations.
    pub fn as_array(&self, mut buffer: Resource, cursor: &Cursor, element: Type) -> (Self, Cursor) {
        let (mut shape, mut offset) = (&self.shape, cursor.offset.clone());
        for &index in &cursor.indices {
            shape = match &shape.kind {
                ShapeKind::Sequence { element, host_stride, .. } => {
                    offset.terms.push(Term::new(index, *host_stride as i64));
                    element
                }
                ShapeKind::Struct(fields) => {
                    let field = &fields[index.as_unsigned().unwrap_or(0) as usize];
                    offset = offset.moved(field.host_offset as i64);
                    &field.shape
                }
                ShapeKind::Scalar | ShapeKind::Address => unreachable!("no index leads into a scalar"),
            };
        }
        let ty = BufferType { contents: self.layout.pool.array(element, 0), uniform: false, writable: true };
        buffer.binding.ty = ty.handle(self.layout.pool);
        let shape = Shapes::new(self.layout).buffer(ty);
        let cursor = Cursor::new(shape.clone(), 0, offset);
        (Self { base: Base::Buffer(buffer), shape, ..*self }, cursor)
    }

    /// Writes part of a scalar.
    fn update(&self, b: &mut Builder, cursor: &Cursor, bits: [Value; 2], replaced: [Value; 2]) -> Result<(), Refusal> {
        let (ty, kept) = (cursor.shape.ty, replaced.map(|word| b.not(word)));
        let is_atomic = can_update_atomically(cursor);
        let Some(scope) = self.shared_with.filter(|_| is_atomic || cursor.route != Route::Stray) else {
            let old = self.read(b, cursor);
            let mut words = to_words(b, old);
            for (index, word) in words.iter_mut().enumerate() {
                let rest = b.and(*word, kept[index]);
                *word = b.or(rest, bits[index]);
            }
            let new = from_words(b, &words, ty);
            self.write(b, cursor, new);
            return Ok(());
        };
        if !is_atomic {
            refuse!(
                "this writes part of a groupshared `{}`, which without a race is possible only in 32- and 64-bit integers",
                b.pool.show(ty)
            );
        }
        // Loading and storing the whole scalar would undo what another invocation writes to the rest of it meanwhile.
        let access = Access { ordering: Ordering::Monotonic, scope, ..Access::PLAIN };
        let pointer = self.chain(b, cursor);
        for (op, words) in [(RmwOp::And, kept), (RmwOp::Or, bits)] {
            let operand = from_words(b, &words, ty);
            b.emit(Op::AtomicRmw(op, access), ty, [pointer, operand]);
        }
        Ok(())
    }
}

/// A stray index must not cost a shader the device feature for 64-bit atomics.
fn can_update_atomically(cursor: &Cursor) -> bool {
    cursor.shape.ty == Type::I32 || (cursor.shape.ty == Type::I64 && cursor.route != Route::Stray)
}

/// An index that might lead to data or to a handle next to it is taken to lead to the data.
fn holds_data(cursor: &Cursor) -> bool {
    cursor.route == Route::Direct || !matches!(cursor.shape.kind, ShapeKind::Address)
}

fn moved(cursor: &Cursor, bytes: u64) -> Cursor {
    cursor.moved(&Offset::constant(bytes as i64))
}

/// The scalar or vector that starts at a constant offset into `shape`.
fn data_at(shape: &Shape, offset: i64) -> Option<Type> {
    match &shape.kind {
        _ if offset == 0 && shape.ty.scalar().is_some() => Some(shape.ty),
        ShapeKind::Sequence { element, stride, .. } => data_at(element, offset.rem_euclid(*stride as i64)),
        ShapeKind::Struct(fields) => {
            let field = fields[..fields.partition_point(|field| field.offset as i64 <= offset)].last()?;
            data_at(&field.shape, offset - field.offset as i64)
        }
        ShapeKind::Scalar | ShapeKind::Address => None,
    }
}

/// If `size` bytes lie within one word of a scalar: whether it is the high word, and the bit that they start at.
fn position_in_scalar(b: &mut Builder, cursor: &Cursor, size: u64) -> Result<Option<(Value, Value)>, Refusal> {
    let Cursor { shape, offset, .. } = cursor;
    let room = gcd(offset.step(), shape.size.min(4) as i64);
    let fits =
        (offset.constant >= 0 || offset.step() != 0) && offset.constant.rem_euclid(room.max(1)) + size as i64 <= room;
    match shape.kind {
        ShapeKind::Scalar if fits => {
            let bytes = offset.in_units(b, 1);
            let is_high = if shape.size > 4 { b.icmp(IntPredicate::Uge, bytes, Value::i32(4)) } else { Value::FALSE };
            let within = if shape.size > 4 { b.and(bytes, Value::i32(3)) } else { bytes };
            Ok(Some((is_high, b.binary_with(BinaryOp::Shl, within, 3))))
        }
        ShapeKind::Address => refuse!("a shader cannot use the bytes of a pointer or a resource handle"),
        _ if size == 1 => refuse!("this access lies outside its variable"),
        _ => Ok(None),
    }
}
