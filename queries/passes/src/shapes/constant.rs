//! Initializers, in the shapes that their variables are declared with.

use spvd_ir::{ConstantKind, Layout, Refusal, Type, Value, refuse};

use super::{Shape, ShapeKind, Shapes};
use crate::{address::holds_address, spaces};

/// How large an initializer may be, if it has to be laid out anew.
const MAX_RESHAPED_BYTES: u64 = 1 << 26;

impl Shapes<'_> {
    /// The constant of type `shape.ty` that has the bytes of `value`.
    pub fn constant(&self, shape: &Shape, value: Value) -> Result<Value, Refusal> {
        let ty = self.layout.pool.constant_type(value);
        let size = shape.size.max(self.layout.size(ty));
        match value {
            Value::Undef(_) => Ok(Value::Undef(shape.ty)),
            _ if value.is_zero() => Ok(Value::zero(shape.ty)),
            _ if ty == shape.ty && !holds_address(self.layout.pool, ty) => Ok(value),
            _ if size > MAX_RESHAPED_BYTES => {
                refuse!("this initializer is larger than the limit of {MAX_RESHAPED_BYTES} bytes")
            }
            _ => {
                let mut bytes = vec![0; size as usize];
                write(self.layout, &mut bytes, 0, value)?;
                Ok(self.read(shape, &bytes))
            }
        }
    }

    fn read(&self, shape: &Shape, bytes: &[u8]) -> Value {
        let part = |shape, offset: u64| self.read(shape, &bytes[offset as usize..]);
        let members: Vec<Value> = match &shape.kind {
            ShapeKind::Address => return Value::zero(shape.ty),
            ShapeKind::Scalar => {
                let bits = bytes[..shape.size as usize].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                return match shape.ty {
                    Type::Float(kind) => Value::Float(kind, bits),
                    ty => Value::int(ty.lane_bits(), bits),
                };
            }
            ShapeKind::Sequence { element, length, stride, .. } => {
                (0..*length).map(|index| part(element, index * stride)).collect()
            }
            ShapeKind::Struct(fields) => fields.iter().map(|field| part(&field.shape, field.offset)).collect(),
        };
        self.layout.pool.aggregate(shape.ty, members)
    }
}

/// Sets the bits of `value`, from bit `start` on.
fn write(layout: &Layout, bytes: &mut [u8], start: u64, value: Value) -> Result<(), Refusal> {
    let ty = layout.pool.constant_type(value);
    let limbs = match (&value, layout.pool.constant_kind(value)) {
        (Value::Zero(_) | Value::Undef(_), _) => return Ok(()),
        // A logical pointer can never be loaded back, so its load is what gets refused.
        _ if ty.is_ptr() && ty.lane() != Type::Ptr(spaces::DEVICE_ADDRESS) => return Ok(()),
        (Value::Int(_, bits) | Value::Float(_, bits), _) => std::slice::from_ref(bits),
        (_, Some(ConstantKind::WideInt(limbs))) => limbs,
        (_, Some(ConstantKind::Aggregate(members))) => {
            return members.iter().zip(0..).try_for_each(|(&member, index)| {
                let offset = if ty.is_vector() { index * layout.bits(ty.lane()) } else { layout.offset(ty, index) * 8 };
                write(layout, bytes, start + offset, member)
            });
        }
        _ => refuse!("a shader's initializer cannot hold a constant expression"),
    };
    let is_set = |bit: &u64| limbs.get(*bit as usize / 64).is_some_and(|limb| limb >> (bit % 64) & 1 != 0);
    (0..layout.bits(ty)).filter(is_set).for_each(|bit| bytes[(start + bit) as usize / 8] |= 1 << ((start + bit) % 8));
    Ok(())
}
