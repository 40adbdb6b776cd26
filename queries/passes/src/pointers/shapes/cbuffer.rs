//! The ways in which Clang's versions spell the layout of a cbuffer.

use std::rc::Rc;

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
            let packed_after = |end: u64| {
                let start =
                    end.next_multiple_of(if member.scalar().is_some() { self.layout.size(member.lane()) } else { ROW });
                if start % ROW + size > ROW { start.next_multiple_of(ROW) } else { start }
            };
            if let Some(field) = fields.next_if(|field| field.position == position) {
                // Any other offset is one that the source asks for.
                field.host_offset = if packed_after(counted_end) == counted { packed_after(end) } else { counted };
                end = field.host_offset + field.shape.host_size();
            }
            (counted_end, counted, position) = (counted + size, counted + size, position + 1);
        }
    }

    /// `target("spirv.Layout", struct, size, offsets...)`, in which each element of an array starts a row of 16 bytes.
    pub(super) fn with_offsets(&self, ty: Type, offsets: &[u32], storage: Storage) -> Rc<Shape> {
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
    fn in_rows(&self, ty: Type, storage: Storage) -> (Rc<Shape>, u64) {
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
