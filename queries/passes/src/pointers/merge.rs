//! Pointers and handles that are chosen at run time, as the integers that say which root and where in it.

use spvd_ir::{BinaryOp, BufferType, Builder, IntPredicate, Op, Refusal, Type, Value, refuse};

use super::Rewriter;
use crate::{
    chains::Datum,
    expansion::NOTHING,
    provenance::{Offset, Place, Pointer, Root, gcd, to_i32},
    shapes::STORED_HANDLE,
    spaces,
};

/// Whether a place that stands for several needs an integer for its index.
fn has_open_index(place: &Place) -> bool {
    !matches!(place.index, Value::Int(..))
}

/// How many of the low bits of an address of type `ty` are its offset. The others tell its root.
pub(crate) fn offset_bits(ty: Type) -> u64 {
    if ty == Type::I64 { 32 } else { 24 }
}

/// The low bits of a root's own address. A pointer a little before the root then borrows nothing from the others.
pub(crate) const ROOT_OFFSET: u32 = 1 << 16;

impl Rewriter<'_> {
    /// A number for a pointer, which means something only within the function. It is 0 for null.
    pub fn address_bits(&mut self, b: &mut Builder, pointer: Value, ty: Type) -> Result<Value, Refusal> {
        let (pointer, mut bits) = (self.tracer.pointer(pointer)?, None);
        for place in &pointer.places {
            let (root, offset) = match place.root {
                Root::Null => (place.index, place.offset.in_units(b, 1)),
                _ => (self.root_bits(b, place, ty)?, place.offset.moved(ROOT_OFFSET.into()).in_units(b, 1)),
            };
            let [root, offset] = [root, offset].map(|word| b.resize(word, ty, false));
            let base = b.binary_with(BinaryOp::Shl, root, offset_bits(ty));
            let (here, is_here) = (b.add(base, offset), self.is_at(b, &pointer, place));
            bits = Some(bits.map_or(here, |other| b.select(is_here, here, other)));
        }
        Ok(bits.unwrap_or(Value::zero(ty)))
    }

    /// The high bits of an address of type `ty`, which are not all zero.
    fn root_bits(&mut self, b: &mut Builder, place: &Place, ty: Type) -> Result<Value, Refusal> {
        const TAG_BITS: u64 = 12;
        let tag = self.tag_of(place.root) + 1;
        if tag >> TAG_BITS.min(u64::from(ty.lane_bits()) - offset_bits(ty)) != 0
            || ty != Type::I64 && !place.index.is_zero()
        {
            refuse!("this function has too many variables or resources to tell them apart in the bits of a pointer");
        }
        let index = to_i32(b, place.index);
        let index = b.binary_with(BinaryOp::Shl, index, TAG_BITS);
        Ok(b.or(index, Value::i32(tag)))
    }

    /// The number that stands for `root` in this function.
    pub fn tag_of(&mut self, root: Root) -> u32 {
        let next = self.tags.len() as u32;
        *self.tags.entry(root).or_insert(next)
    }

    fn tag(&mut self, pointer: &Pointer) -> Value {
        pointer.tag.unwrap_or_else(|| Value::i32(pointer.places.first().map_or(0, |place| self.tag_of(place.root))))
    }

    /// The integers that pick `pointer` out of `merged`, which covers it.
    pub fn take_apart(&mut self, b: &mut Builder, pointer: &Pointer, merged: &Pointer) -> Result<Vec<Value>, Refusal> {
        let mut parts = Vec::new();
        if merged.places.len() > 1 {
            parts.push(self.tag(pointer));
        }
        for general in &merged.places {
            let place = pointer.places.iter().find(|place| place.root == general.root);
            if has_open_index(general) {
                parts.push(place.map_or(Value::i32(0), |place| to_i32(b, place.index)));
            }
            if let step @ 1.. = general.offset.step() {
                parts.push(place.map_or(Value::i32(0), |place| {
                    let distance = place.offset.moved(-general.offset.constant);
                    let unit = gcd(distance.step(), step);
                    let units = distance.in_units(b, unit);
                    if unit == step { units } else { b.binary_with(BinaryOp::SDiv, units, (step / unit) as u64) }
                }));
            }
            if let Some(ty) = general.coordinate.map(|coordinate| b.type_of(coordinate)) {
                let coordinate = place.and_then(|place| place.coordinate).unwrap_or(Value::zero(ty));
                if b.type_of(coordinate) != ty {
                    refuse!("these pointers into one image have coordinates of different types");
                }
                parts.push(coordinate);
            }
        }
        Ok(parts)
    }

    /// The reverse of [`Self::take_apart`].
    pub fn put_together(mut merged: Pointer, parts: impl IntoIterator<Item = Value>) -> Pointer {
        let mut parts = parts.into_iter();
        let mut next = || parts.next().expect("there is a part for each that was taken out");
        merged.tag = (merged.places.len() > 1).then(&mut next);
        for place in &mut merged.places {
            if has_open_index(place) {
                place.index = next();
            }
            if let step @ 1.. = place.offset.step() {
                place.offset = Offset::stepped(place.offset.constant, next(), step);
            }
            place.coordinate = place.coordinate.map(|_| next());
        }
        merged
    }

    pub fn select(&mut self, b: &mut Builder, args: &[Value], merged: Pointer) -> Result<Pointer, Refusal> {
        let [if_true, if_false] = [self.tracer.pointer(args[1])?, self.tracer.pointer(args[2])?];
        let sides = self.take_apart(b, &if_true, &merged)?.into_iter().zip(self.take_apart(b, &if_false, &merged)?);
        let parts: Vec<Value> = sides.map(|(if_true, if_false)| b.select(args[0], if_true, if_false)).collect();
        Ok(Self::put_together(merged, parts))
    }

    /// Whether `pointer` has the root of `place`.
    pub fn is_at(&mut self, b: &mut Builder, pointer: &Pointer, place: &Place) -> Value {
        let (tag, wanted) = (self.tag(pointer), self.tag_of(place.root));
        b.icmp(IntPredicate::Eq, tag, Value::i32(wanted))
    }

    /// Pointers with different roots are unequal, and are ordered by their tags.
    pub fn compare(&mut self, b: &mut Builder, predicate: IntPredicate, args: &[Value]) -> Result<Value, Refusal> {
        use IntPredicate::*;
        let [left, right] = [self.tracer.pointer(args[0])?, self.tracer.pointer(args[1])?];
        // What has no root is an integer, and has an integer's order.
        let is_number = |place: &Place| place.root == Root::Null && !matches!(predicate, Eq | Ne);
        if left.places.iter().chain(&right.places).any(is_number) {
            let ty = Type::Int(self.tracer.shapes.layout.rules.pointer_bits(0) as u16);
            let (left, right) = (self.address_bits(b, args[0], ty)?, self.address_bits(b, args[1], ty)?);
            return Ok(b.icmp(predicate, left, right));
        }
        let signed = [(Ugt, Sgt), (Uge, Sge), (Ult, Slt), (Ule, Sle)].into_iter().find(|pair| pair.0 == predicate);
        let predicate = signed.map_or(predicate, |pair| pair.1);
        let tags = [self.tag(&left), self.tag(&right)];
        let mut result = b.icmp(predicate, tags[0], tags[1]);
        for place in &left.places {
            let same_binding = |other: &&Place| match (place.root, other.root) {
                (Root::Resource(a, first), Root::Resource(b, second)) => a == b && first.is_none() != second.is_none(),
                _ => false,
            };
            if place.coordinate.is_some() || right.places.iter().any(|other| same_binding(&other)) {
                refuse!("a shader cannot compare these pointers into a resource");
            }
            let Some(other) = right.places.iter().find(|other| other.root == place.root) else { continue };
            let [indices, offsets] = [
                [place, other].map(|place| to_i32(b, place.index)),
                [place, other].map(|place| place.offset.in_units(b, 1)),
            ];
            let same_index = b.icmp(Eq, indices[0], indices[1]);
            let [by_offset, by_index] = [offsets, indices].map(|[left, right]| b.icmp(predicate, left, right));
            let within = b.select(same_index, by_offset, by_index);
            let (here, there) = (self.is_at(b, &left, place), self.is_at(b, &right, place));
            let both = b.and(here, there);
            result = b.select(both, within, result);
        }
        Ok(result)
    }

    /// Loads a handle, which is one of `merged`.
    pub fn load_handle(&mut self, b: &mut Builder, from: Value, mut merged: Pointer) -> Result<Pointer, Refusal> {
        if merged.places.len() <= 1 && !merged.places.iter().any(has_open_index) {
            return Ok(merged);
        }
        let from = self.tracer.pointer(from)?;
        let stored = self.load(b, &from, Datum::Handle, spvd_ir::Access::PLAIN)?;
        let (code, index) = (b.extract(stored, 0), b.extract(stored, 1));
        let mut tag = None;
        for place in &mut merged.places {
            let (is_this, this) =
                (b.icmp(IntPredicate::Eq, code, code_of(place)?), Value::i32(self.tag_of(place.root)));
            tag = Some(tag.map_or(this, |other| b.select(is_this, this, other)));
            if has_open_index(place) {
                place.index = index;
            }
        }
        merged.tag = tag.filter(|_| merged.places.len() > 1);
        Ok(merged)
    }

    /// Stores a handle, unless every load of it is known without.
    pub fn store_handle(&mut self, b: &mut Builder, to: Value, handle: Value) -> Result<Value, Refusal> {
        let (ty, to, handle) = (b.type_of(handle), self.tracer.pointer(to)?, self.tracer.pointer(handle)?);
        let mut is_needed = false;
        for place in &to.places {
            let Root::Variable(variable) = place.root else {
                refuse!("a shader cannot keep a resource handle in a buffer")
            };
            if matches!(variable, Value::Global(_, space) if !matches!(space, 0 | spaces::PRIVATE)) {
                refuse!("a shader can keep a resource handle only in a local or private variable");
            }
            if let (Value::Global(holder, _), Some(BufferType { uniform: true, .. })) =
                (variable, BufferType::of(b.pool, ty))
            {
                let is_stored = |binding| handle.places.iter().any(|place| place.root == Root::Resource(binding, None));
                self.declared.iter_mut().filter(|it| is_stored(**it)).for_each(|it| it.holder = Some(holder));
            }
            let held = self.tracer.held(variable);
            let mut choices = held.iter().filter(|held| held.binding.ty == ty).map(|held| (held.binding, held.index));
            is_needed |= choices.next().is_some_and(|first| first.1.is_none() || choices.any(|other| other != first));
        }
        let mut stored = None;
        for place in handle.places.iter().filter(|_| is_needed) {
            let (index, is_this) = (to_i32(b, place.index), self.is_at(b, &handle, place));
            let this = [code_of(place)?, index];
            stored = Some(
                stored.map_or(this, |other: [Value; 2]| [0, 1].map(|part| b.select(is_this, this[part], other[part]))),
            );
        }
        let Some(stored) = stored else { return Ok(NOTHING) };
        let stored = b.emit(Op::Construct, STORED_HANDLE, stored);
        self.store(b, &to, Datum::Handle, stored, spvd_ir::Access::PLAIN)
    }

    /// Keeps an offset from growing with each `getelementptr` of a long chain.
    pub fn shorten(b: &mut Builder, pointer: &mut Pointer) {
        for offset in pointer.places.iter_mut().map(|place| &mut place.offset).filter(|offset| offset.terms.len() > 8) {
            let step = offset.step();
            *offset = Offset::stepped(offset.constant.rem_euclid(step), offset.in_units(b, step), step);
        }
    }

    /// The types of the integers that stand for a phi of `merged`.
    pub fn part_types(&mut self, b: &mut Builder, merged: &Pointer) -> Result<Vec<Type>, Refusal> {
        Ok(self.take_apart(b, &Pointer::default(), merged)?.into_iter().map(|part| b.type_of(part)).collect())
    }
}

fn code_of(place: &Place) -> Result<Value, Refusal> {
    match place.root {
        Root::Resource(binding, _) if let Some(code) = binding.code() => Ok(Value::i32(code)),
        _ => refuse!("a handle that is kept in memory must have a set below 1024 and a binding below 2097152"),
    }
}
