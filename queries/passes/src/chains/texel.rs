//! Accesses through a pointer into an image, which read and write whole texels.

use spvd_ir::{Builder, Intrinsic, Op, Refusal, Resource, Type, Value, refuse};

use crate::{
    provenance::{Offset, Place},
    spaces,
};

/// What an access moves.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Datum {
    Typed(Type),
    /// Fewer than four bytes, in the low end of a word.
    Bytes(u64),
    /// A handle, as it is kept in memory.
    Handle,
}

/// The channels of each SPIR-V image format, by its number. An unknown format may have all four.
const CHANNELS: [u16; 42] = [
    4, 4, 4, 1, 4, 4, 2, 2, 3, 1, 4, 4, 2, 2, 1, 1, 4, 2, 2, 1, 1, 4, 4, 4, 1, 2, 2, 2, 1, 1, 4, 4, 4, 1, 4, 2, 2, 2,
    1, 1, 1, 1,
];

pub(crate) struct Texel {
    image: Resource,
    coordinate: Value,
    offset: Offset,
    channel: Type,
    channels: u16,
}

impl Texel {
    /// The texel that `place` is in, if it is in an image.
    pub fn at(b: &mut Builder, place: &Place) -> Result<Option<Self>, Refusal> {
        let Some((coordinate, image)) = place.coordinate.and_then(|at| Some((at, place.resource(b)?))) else {
            return Ok(None);
        };
        match b.pool.target(image.binding.ty) {
            Some(("spirv.Image" | "spirv.SignedImage", &[channel], &[_, _, _, _, _, format, ..]))
                if !channel.is_vector() && matches!(channel.lane_bits(), 16 | 32 | 64) =>
            {
                let channels = CHANNELS.get(format as usize).copied().unwrap_or(4);
                Ok(Some(Self { image, coordinate, offset: place.offset.clone(), channel, channels }))
            }
            _ => refuse!("`{}` has no elements to point to", b.pool.show(image.binding.ty)),
        }
    }

    fn call(&self, b: &mut Builder, intrinsic: Intrinsic, ty: Type, texel: Option<Value>) -> Value {
        let image = self.image.emit(b);
        b.intrinsic(intrinsic, ty, [image, self.coordinate].into_iter().chain(texel))
    }

    /// The type that an access moves, the same bits as channels, and the index of the first of those.
    fn span(&self, b: &mut Builder, datum: Datum) -> Result<(Type, Type, Value), Refusal> {
        let channel_bits = u32::from(self.channel.lane_bits());
        if let Datum::Typed(ty) = datum
            && let bits @ 1.. = u32::from(ty.lane_bits()) * u32::from(ty.lanes())
            && bits.is_multiple_of(channel_bits)
            && bits <= 4 * channel_bits
        {
            let (mut offset, size) = (self.offset.clone(), i64::from(channel_bits / 8));
            offset.assume_aligned(b, size);
            if offset.constant % size == 0 {
                return Ok((ty, self.channel.repeated((bits / channel_bits) as u16), offset.in_units(b, size)));
            }
        }
        refuse!("an access to a texel must cover whole channels of type `{}`", b.pool.show(self.channel))
    }

    pub fn load(&self, b: &mut Builder, datum: Datum) -> Result<Value, Refusal> {
        let (ty, channels, first) = self.span(b, datum)?;
        let texel = self.call(b, Intrinsic::LoadTexel, self.channel.repeated(4), None);
        let lanes = (0..channels.lanes()).map(|lane| match b.add(first, Value::i32(lane.into())) {
            Value::Int(_, index @ ..4) => b.extract(texel, index as u32),
            Value::Int(..) => Value::Undef(self.channel),
            index => b.emit(Op::ExtractElement, self.channel, [texel, index]),
        });
        let lanes: Vec<Value> = lanes.collect();
        let value = if channels.is_vector() { b.construct(channels, lanes) } else { lanes[0] };
        Ok(b.bitcast(value, ty))
    }

    pub fn store(&self, b: &mut Builder, datum: Datum, value: Value) -> Result<Value, Refusal> {
        let ((_, channels, first), whole) = (self.span(b, datum)?, self.channel.repeated(4));
        let value = b.bitcast(value, channels);
        let lanes = b.members(value);
        let texel = if first.is_zero() && channels.lanes() >= self.channels {
            b.construct(whole, lanes.into_iter().chain(std::iter::repeat(Value::zero(self.channel))).take(4))
        } else {
            let old = self.call(b, Intrinsic::LoadTexel, whole, None);
            lanes.into_iter().zip(0..).fold(old, |texel, (lane, position)| match b.add(first, Value::i32(position)) {
                Value::Int(_, index @ ..4) => b.emit(Op::Insert(index as u32), whole, [texel, lane]),
                Value::Int(..) => texel,
                index => b.emit(Op::InsertElement, whole, [texel, lane, index]),
            })
        };
        Ok(self.call(b, Intrinsic::StoreTexel, Type::Void, Some(texel)))
    }

    /// A pointer for an atomic operation on a `ty`.
    pub fn pointer(&self, b: &mut Builder, ty: Type) -> Result<Value, Refusal> {
        if ty != self.channel || self.channels != 1 || !self.offset.is_zero() {
            refuse!(
                "an atomic operation on a texel needs an image format with one channel of type `{}`",
                b.pool.show(ty)
            );
        }
        Ok(self.call(b, Intrinsic::TexelPointer, Type::Ptr(spaces::BUFFER), None))
    }
}
