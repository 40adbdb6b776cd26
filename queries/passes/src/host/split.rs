//! Makes every access to a local one of whole words, so that it can be promoted however it is copied and punned.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use spvd_ir::{
    Access, BinaryOp, Builder, CastOp, Function, Inst, InstId, Intrinsic, Layout, Op, Refusal, Rewrite, Step, Type,
    Value, rewrite,
};

use crate::{
    address::keeps_address,
    argument_alignment,
    chains::{from_words, to_words},
    expansion::{alignment_at, check_growth},
    promote::Addresses,
};

/// A longer copy or fill leaves its locals in memory.
const MAX_COPIED_BYTES: u64 = 1024;

/// A local, and an offset into it.
type Position = (InstId, u64);

/// So many bytes of a local that an instruction touches.
struct Touch {
    at: Position,
    size: u64,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    Typed(Type),
    /// With the other side, if that is in a local.
    Copy(Option<Position>),
    Fill {
        is_zero: bool,
    },
}

/// Gives whether there was anything to split.
pub(super) fn split_locals(layout: &Layout, function: &mut Function) -> Result<bool, Refusal> {
    let addresses = Addresses::new(layout, function, true);
    let (mut touches, mut kept) = (Vec::new(), FxHashSet::default());
    for (id, inst) in function.placed() {
        for (position, &arg) in inst.args.iter().enumerate() {
            let Some((local, _)) = addresses.local(arg) else { continue };
            let derives =
                (matches!(inst.op, Op::Gep(_)) || keeps_address(inst)) && addresses.local(Value::Inst(id)).is_some();
            match touch(layout, function, &addresses, inst, position) {
                Some(touch) => touches.push(touch),
                None if derives => {}
                None => _ = kept.insert(local),
            }
        }
    }
    touches.retain(|touch| !kept.contains(&touch.at.0));
    if touches.is_empty() {
        return Ok(false);
    }
    let floats = touches.iter().filter(|it| matches!(it.kind, Kind::Typed(ty) if ty.lane() == Type::F32));
    let splitter = Splitter {
        layout,
        locals: touches.iter().map(|touch| touch.at.0).collect(),
        floats: floats.flat_map(|it| (0..it.size).step_by(4).map(|at| (it.at.0, it.at.1 + at))).collect(),
        pointers: pointer_cells(layout.size(Type::Ptr(0)), &touches, &kept),
        addresses,
    };
    rewrite(layout.pool, function, |b, Step { inst, .. }| check_growth(b).map(|()| splitter.visit(b, inst)))?;
    Ok(true)
}

/// How `inst` uses the local that its argument at `position` leads into, unless that has to stay in memory for it.
fn touch(layout: &Layout, function: &Function, addresses: &Addresses, inst: &Inst, position: usize) -> Option<Touch> {
    let place =
        |pointer| addresses.local(pointer).and_then(|(local, offset)| Some((local, u64::try_from(offset).ok()?)));
    let length = || inst.args.get(2)?.as_unsigned().filter(|&length| length <= MAX_COPIED_BYTES);
    let (size, kind) = match (inst.op, position) {
        (Op::Load(_) | Op::Store(_), 0) => {
            let ty = inst.args.get(1).map_or(inst.ty, |&stored| function.type_of(layout.pool, stored));
            let is_bytes = ty == Type::Ptr(0) || ty.lane_bits() != 0 && ty.lane_bits().is_multiple_of(8);
            is_bytes.then(|| (layout.store_size(ty), Kind::Typed(ty)))?
        }
        (Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove), 0 | 1) => {
            (length()?, Kind::Copy(place(inst.args[1 - position])))
        }
        (Op::Intrinsic(Intrinsic::Memset), 0) => (length()?, Kind::Fill { is_zero: inst.args[1].is_zero() }),
        _ => return None,
    };
    Some(Touch { at: place(inst.args[position])?, size, kind })
}

/// The positions that only ever hold a whole pointer. Any other pointer is kept as its bits.
fn pointer_cells(width: u64, touches: &[Touch], kept: &FxHashSet<InstId>) -> BTreeSet<Position> {
    let is_pointer = |touch: &&Touch| touch.kind == Kind::Typed(Type::Ptr(0)) && touch.at.1.is_multiple_of(width);
    let mut cells: BTreeSet<Position> = touches.iter().filter(is_pointer).map(|touch| touch.at).collect();
    // The cells that a touch overlaps, each with the position that a copy pairs it with if it is copied whole.
    let overlapped = |cells: &BTreeSet<Position>, &Touch { at: (local, start), size, ref kind }: &Touch| {
        let near = cells.range((local, start.saturating_sub(width - 1))..(local, start + size));
        let describe = |&(_, offset): &Position| {
            let is_whole = offset >= start && offset + width <= start + size;
            let twin = match *kind {
                Kind::Copy(Some((other, from))) if is_whole && !kept.contains(&other) => {
                    Some((other, from + offset - start))
                }
                _ => None,
            };
            ((local, offset), is_whole, twin.filter(|twin| twin.1.is_multiple_of(width)))
        };
        near.map(describe).collect::<Vec<_>>()
    };
    let mut count = 0;
    while std::mem::replace(&mut count, cells.len()) != cells.len() {
        for touch in touches {
            cells.extend(overlapped(&cells, touch).into_iter().filter_map(|(_, _, twin)| twin));
        }
    }
    count = 0;
    while std::mem::replace(&mut count, cells.len()) != cells.len() {
        for touch in touches {
            for (cell, is_whole, twin) in overlapped(&cells, touch) {
                let fits = is_whole && matches!(touch.kind, Kind::Typed(Type::Ptr(0)) | Kind::Fill { is_zero: true });
                if !fits && !twin.is_some_and(|twin| cells.contains(&twin)) {
                    cells.remove(&cell);
                }
            }
        }
    }
    cells
}

struct Splitter<'a> {
    layout: &'a Layout<'a>,
    addresses: Addresses,
    locals: FxHashSet<InstId>,
    /// The words that are kept as floats.
    floats: FxHashSet<Position>,
    pointers: BTreeSet<Position>,
}

impl Splitter<'_> {
    fn position(&self, pointer: Value) -> Option<Position> {
        let (local, offset) = self.addresses.local(pointer)?;
        self.locals.contains(&local).then_some((local, offset as u64))
    }

    fn visit(&self, b: &mut Builder, inst: &Inst) -> Rewrite {
        let position = |index: usize| self.position(*inst.args.get(index)?);
        let (to, from) = (position(0), position(1));
        match (inst.op, to) {
            (Op::Load(_), Some(at)) => return Rewrite::Replace(self.load(b, at, inst.ty)),
            (Op::Store(_), Some(at)) => self.store(b, at, inst.args[1]),
            (Op::Intrinsic(Intrinsic::Memset), Some(at)) => {
                let byte = b.resize(inst.args[1], Type::I32, false);
                let word = b.binary_with(BinaryOp::Mul, byte, 0x0101_0101);
                for (offset, ty) in self.pieces(at, inst) {
                    let value = if ty.is_ptr() { Value::Zero(ty) } else { from_words(b, &[word], ty) };
                    self.store(b, (at.0, at.1 + offset), value);
                }
            }
            (Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove), _) if let Some(at) = to.or(from) => {
                self.copy(b, inst, [to, from], &self.pieces(at, inst));
            }
            _ => return Rewrite::Keep,
        }
        Rewrite::Remove
    }

    /// The offset and the type of each piece in which a copy or a fill at `(local, start)` is done.
    fn pieces(&self, (local, start): Position, inst: &Inst) -> Vec<(u64, Type)> {
        let (length, mut offset, mut pieces) = (inst.args[2].as_unsigned().unwrap_or(0), 0, Vec::new());
        while offset < length {
            let at = (local, start + offset);
            let ty = match (4 - at.1 % 4).min(length - offset) {
                _ if self.pointers.contains(&at) => Type::Ptr(0),
                4 => self.word_type(at),
                2 | 3 => Type::I16,
                _ => Type::I8,
            };
            pieces.push((offset, ty));
            offset += self.layout.store_size(ty);
        }
        pieces
    }

    /// All is read before anything is written, so the two sides may overlap.
    fn copy(&self, b: &mut Builder, inst: &Inst, [to, from]: [Option<Position>; 2], pieces: &[(u64, Type)]) {
        let in_memory = |b: &mut Builder, side: usize, offset: u64| {
            let align = alignment_at(argument_alignment(b.pool, inst, side), offset);
            (b.offset(inst.args[side], Value::i32(offset as u32)), Access::aligned(align))
        };
        let read = |&(offset, ty): &(u64, Type)| match from {
            Some((local, start)) => self.load(b, (local, start + offset), ty),
            None => {
                let (pointer, access) = in_memory(b, 1, offset);
                b.load(ty, pointer, access)
            }
        };
        for (value, &(offset, _)) in pieces.iter().map(read).collect::<Vec<_>>().into_iter().zip(pieces) {
            match to {
                Some((local, start)) => self.store(b, (local, start + offset), value),
                None => {
                    let (pointer, access) = in_memory(b, 0, offset);
                    b.store(pointer, value, access);
                }
            }
        }
    }

    fn word_type(&self, at: Position) -> Type {
        if self.floats.contains(&at) { Type::F32 } else { Type::I32 }
    }

    fn address_type(&self) -> Type {
        Type::Int(self.layout.rules.pointer_bits(0) as u16)
    }

    fn load_word(&self, b: &mut Builder, at: Position) -> Value {
        let pointer = pointer_to(b, at);
        let word = b.load(self.word_type(at), pointer, Access::PLAIN);
        b.bitcast(word, Type::I32)
    }

    fn load(&self, b: &mut Builder, (local, start): Position, ty: Type) -> Value {
        match ty {
            Type::Ptr(_) if self.pointers.contains(&(local, start)) => {
                let pointer = pointer_to(b, (local, start));
                b.load(ty, pointer, Access::PLAIN)
            }
            Type::Ptr(_) => {
                let bits = self.load(b, (local, start), self.address_type());
                b.cast(CastOp::IntToPtr, bits, ty)
            }
            Type::Vector(_, length) => {
                let stride = self.layout.store_size(ty.lane());
                let lanes: Vec<_> = (0..length.into())
                    .map(|lane: u64| self.load(b, (local, start + lane * stride), ty.lane()))
                    .collect();
                b.construct(ty, lanes)
            }
            _ => {
                let (end, skipped) = (start + self.layout.store_size(ty), start % 4);
                let word = |at: u64| {
                    let low = self.load_word(b, (local, at - skipped));
                    let low = b.binary_with(BinaryOp::LShr, low, 8 * skipped);
                    if skipped == 0 || end <= at - skipped + 4 {
                        return low;
                    }
                    let high = self.load_word(b, (local, at - skipped + 4));
                    let high = b.binary_with(BinaryOp::Shl, high, 32 - 8 * skipped);
                    b.or(low, high)
                };
                let words: Vec<_> = (start..end).step_by(4).map(word).collect();
                from_words(b, &words, ty)
            }
        }
    }

    fn store(&self, b: &mut Builder, (local, start): Position, value: Value) {
        match b.type_of(value) {
            Type::Ptr(_) if self.pointers.contains(&(local, start)) => {
                let pointer = pointer_to(b, (local, start));
                b.store(pointer, value, Access::PLAIN);
            }
            Type::Ptr(_) => {
                let bits = b.cast(CastOp::PtrToInt, value, self.address_type());
                self.store(b, (local, start), bits);
            }
            ty @ Type::Vector(..) => {
                for (lane, index) in b.members(value).into_iter().zip(0..) {
                    self.store(b, (local, start + index * self.layout.store_size(ty.lane())), lane);
                }
            }
            ty => {
                let (end, skipped) = (start + self.layout.store_size(ty), start % 4);
                for (word, at) in to_words(b, value).into_iter().zip((start..end).step_by(4)) {
                    let mask = (u64::from(u32::MAX) >> (32 - 8 * (end - at).min(4))) << (8 * skipped);
                    let low = b.binary_with(BinaryOp::Shl, word, 8 * skipped);
                    self.merge(b, (local, at - skipped), low, mask as u32);
                    if mask >> 32 != 0 {
                        let high = b.binary_with(BinaryOp::LShr, word, 32 - 8 * skipped);
                        self.merge(b, (local, at - skipped + 4), high, (mask >> 32) as u32);
                    }
                }
            }
        }
    }

    /// Writes the bits of `mask`. No others are set in `bits`.
    fn merge(&self, b: &mut Builder, at: Position, mut bits: Value, mask: u32) {
        if mask != u32::MAX {
            let old = self.load_word(b, at);
            let old = b.emit(Op::Freeze, Type::I32, [old]);
            let others = b.and(old, Value::i32(!mask));
            bits = b.or(others, bits);
        }
        let (pointer, word) = (pointer_to(b, at), b.bitcast(bits, self.word_type(at)));
        b.store(pointer, word, Access::PLAIN);
    }
}

fn pointer_to(b: &mut Builder, (local, offset): Position) -> Value {
    b.offset(Value::Inst(local), Value::i32(offset as u32))
}
