//! The ways in which Clang's versions spell the layout of a cbuffer.

use std::sync::Arc;

use spvd_ir::{Compound, Type};

use super::{Field, Shape, Shapes, Storage, UNBOUNDED};

/// The bytes of one row of a cbuffer.
pub(super) const ROW: u64 = 16;

impl Shapes<'_> {
    /// `T` out of `<{ T, padding }>`, an element of a cbuffer's array.
    pub(super) fn without_padding(&self, ty: Type) -> Option<Type> {
        match self.layout.pool.compound(ty)? {
            Compound::Struct { fields, packed: true } if let [element, padding] = fields[..] => {
                self.layout.padding(padding).map(|_| element)
            }
            _ => None,
        }
    }

    /// The length and stride of `<{ [N x <{ T, padding }>], T }>`: an array whose last element has no padding.
    pub(super) fn peeled_array(&self, fields: &[Type]) -> Option<(u64, u64)> {
        let &[most, last] = fields else { return None };
        let &Compound::Array { element, length } = self.layout.pool.compound(most)? else { return None };
        (self.without_padding(element)? == last).then(|| (length.saturating_add(1), self.layout.size(element)))
    }

    /// An array whose stride is no multiple of a row, such as Clang 22's matrices, in a form that needs no such stride.
    pub(super) fn without_short_stride(&self, element: &Arc<Shape>, length: u64, stride: u64) -> Option<Arc<Shape>> {
        if stride.is_multiple_of(ROW) || !(1..=u32::MAX.into()).contains(&length) {
            return None;
        }
        if length == 1 {
            let strides = [stride, element.host_size().next_multiple_of(ROW)];
            return Some(self.sequence(Type::Void, None, element.clone(), 1, strides));
        }
        let lane = element.ty.lane();
        if !(lane.is_int() || lane.is_float()) || stride != element.size {
            return None;
        }
        let (size, lanes) = (self.layout.store_size(lane), length * u64::from(element.ty.lanes()));
        let (per_row, vector) = (ROW / size, |lanes: u64| self.shape(lane.repeated(lanes as u16), Storage::Uniform));
        if lanes <= per_row.min(4) {
            return Some(vector(lanes));
        }
        if per_row > 4 {
            return None;
        }
        let rows = self.sequence(Type::Void, None, vector(per_row), lanes / per_row, [ROW; 2]);
        if lanes.is_multiple_of(per_row) {
            return Some(rows);
        }
        let field = |shape, offset, position| Field { shape, offset, host_offset: offset, position };
        let rest = field(vector(lanes % per_row), rows.size, 1);
        Some(self.structure(Type::Void, vec![field(rows, 0, 0), rest], false))
    }

    /// Whether the data layout gives some vector in `ty` more bytes than its lanes have.
    pub(super) fn is_inflated(&self, ty: Type) -> bool {
        self.layout.pool.contains(ty, &|ty| ty.is_vector() && self.layout.size(ty) != self.layout.store_size(ty))
    }

    /// Clang 22 pads a cbuffer as if a `float3` had 12 bytes, though its data layout says 16, and then measures the
    /// arrays and structs around it by that layout. This gives the offsets that it means.
    pub(super) fn place_tightly(&self, members: &[Type], fields: &mut [Field]) {
        // Where the last member ends as Clang counts, the same with the padding after it, and where it really ends.
        let (mut counted_end, mut counted, mut end) = (0u64, 0u64, 0u64);
        let (mut fields, mut position) = (fields.iter_mut().peekable(), 0);
        for &member in members {
            if let Some(padding) = self.layout.padding(member) {
                counted += padding;
                continue;
            }
            let size = self.layout.store_size(member).min(UNBOUNDED);
            let packed_after = |end: u64, align: u64| {
                let start = end.next_multiple_of(if member.scalar().is_some() { align } else { ROW });
                if start % ROW + size > ROW { start.next_multiple_of(ROW) } else { start }
            };
            if let Some(field) = fields.next_if(|field| field.position == position) {
                // Clang aligns a vector as its data layout does, and HLSL as its lanes. Where Clang has counted right
                // so far, that cannot be told from a `packoffset`, and any other offset is one.
                let is_miscounted =
                    counted_end != end && packed_after(counted_end, self.layout.align(member)) == counted;
                field.host_offset =
                    if is_miscounted { packed_after(end, self.layout.size(member.lane())) } else { counted };
                end = field.host_offset + field.shape.host_size();
            }
            (counted_end, counted, position) = (counted + size, counted + size, position + 1);
        }
    }

    /// `target("spirv.Layout", struct, size, offsets...)`, in which each element of an array starts a row of 16 bytes.
    pub(super) fn with_offsets(&self, ty: Type, offsets: &[u32], storage: Storage) -> Arc<Shape> {
        let Some(Compound::Struct { fields: members, packed }) = self.layout.pool.compound(ty) else {
            return self.shape(ty, storage);
        };
        let (mut fields, mut end) = (self.fields(ty, members, storage), 0);
        for field in &mut fields {
            field.host_offset = offsets.get(field.position as usize).map_or(field.offset, |&offset| offset.into());
            field.shape = self.in_rows(members[field.position as usize], storage).0;
            // The data layout does not know how large a nested layout is.
            field.offset = field.offset.max(end);
            end = field.offset.saturating_add(field.shape.size);
        }
        self.structure(Type::Void, fields, *packed)
    }

    /// A member under `spirv.Layout`, with the bytes that the host gives it.
    fn in_rows(&self, ty: Type, storage: Storage) -> (Arc<Shape>, u64) {
        match self.layout.pool.compound(ty) {
            Some(&Compound::Array { element, length }) => {
                let (shape, size) = self.in_rows(element, storage);
                let strides = [self.layout.size(element).max(shape.size), size.next_multiple_of(ROW)];
                (self.sequence(Type::Void, None, shape, length, strides), strides[1].saturating_mul(length))
            }
            _ if let Some(("spirv.Layout", _, &[size, ..])) = self.layout.pool.target(ty) => {
                (self.shape(ty, storage), size.into())
            }
            _ => (self.shape(ty, storage), self.layout.store_size(ty)),
        }
    }
}
