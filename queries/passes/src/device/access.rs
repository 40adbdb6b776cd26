//! Loads and stores at a device address, in the pieces that Vulkan has: aligned scalars and short vectors.

use spvd_ir::{Access, BinaryOp, Builder, CastOp, Layout, Refusal, Type, Value, refuse};

use crate::{
    Api,
    expansion::{Built, alignment_at, bits_at, check_growth, with_bits_at},
    spaces,
    target::is_machine_width,
};

pub(super) fn pointer(b: &mut Builder, address: Value) -> Value {
    b.cast(CastOp::IntToPtr, address, Type::Ptr(spaces::DEVICE_ADDRESS))
}

/// How a value is moved. Each part has its offset in bytes.
enum Parts {
    Whole,
    Members(Vec<(u64, Type)>),
    /// As an integer of this type, in narrower ones.
    Bits(Type, Vec<(u64, Type)>),
}

fn parts(layout: &Layout, ty: Type, align: u32) -> Result<Parts, Refusal> {
    /// Past this, a function would pass its limit of instructions anyway.
    const MAX_MEMBERS: u64 = 1 << 18;
    let (pool, lane_bits) = (layout.pool, ty.lane_bits());
    let has_byte_lanes = lane_bits != 0 && lane_bits.is_multiple_of(8);
    Ok(match pool.member_count(ty) {
        _ if layout.padding(ty).is_some() => Parts::Members(Vec::new()),
        _ if is_machine_width(lane_bits) && Api::Vulkan.has(ty) && align >= u32::from(lane_bits / 8) => Parts::Whole,
        Some(count @ ..=MAX_MEMBERS) if !ty.is_vector() || has_byte_lanes => {
            // A vector's lanes have no padding between them, unlike an array's elements.
            let offset =
                |index| if ty.is_vector() { index * u64::from(lane_bits / 8) } else { layout.offset(ty, index) };
            Parts::Members((0..count).filter_map(|index| Some((offset(index), pool.member(ty, index)?))).collect())
        }
        _ if let (1.., Ok(bits)) = (lane_bits, layout.bits(ty).try_into()) => {
            let (size, mut offset, mut words) = (layout.store_size(ty), 0, Vec::new());
            while offset < size {
                let bytes = u64::from(alignment_at(align, offset)).min(1 << (size - offset).ilog2()).min(8);
                words.push((offset, Type::Int(bytes as u16 * 8)));
                offset += bytes;
            }
            Parts::Bits(Type::Int(bits), words)
        }
        _ => refuse!("a shader cannot move a `{}` to or from a device address", pool.show(ty)),
    })
}

/// With the alignment that LLVM takes for `ty` if none is given.
fn aligned(layout: &Layout, ty: Type, access: Access) -> Access {
    Access { align: if access.align == 0 { layout.align(ty) as u32 } else { access.align }, ..access }
}

fn further(b: &mut Builder, address: Value, access: Access, offset: u64) -> (Value, Access) {
    (b.binary_with(BinaryOp::Add, address, offset), Access { align: alignment_at(access.align, offset), ..access })
}

pub(super) fn load(b: &mut Builder, layout: &Layout, address: Value, ty: Type, access: Access) -> Built {
    check_growth(b)?;
    let access = aligned(layout, ty, access);
    let load_part = |b: &mut Builder, (offset, part)| {
        let (address, access) = further(b, address, access, offset);
        load(b, layout, address, part, access)
    };
    Ok(match parts(layout, ty, access.align)? {
        Parts::Whole => {
            let pointer = pointer(b, address);
            b.load(ty, pointer, access)
        }
        Parts::Members(members) => {
            let members: Vec<Value> =
                members.into_iter().map(|member| load_part(b, member)).collect::<Result<_, _>>()?;
            b.construct(ty, members)
        }
        Parts::Bits(int, words) => {
            let mut bits = Value::zero(int);
            for (offset, word) in words {
                let word = load_part(b, (offset, word))?;
                bits = with_bits_at(b, bits, offset * 8, word);
            }
            b.bitcast(bits, ty)
        }
    })
}

pub(super) fn store(
    b: &mut Builder,
    layout: &Layout,
    address: Value,
    value: Value,
    access: Access,
) -> Result<(), Refusal> {
    check_growth(b)?;
    let ty = b.type_of(value);
    let access = aligned(layout, ty, access);
    let store_part = |b: &mut Builder, offset, part| {
        let (address, access) = further(b, address, access, offset);
        store(b, layout, address, part, access)
    };
    match parts(layout, ty, access.align)? {
        Parts::Whole => {
            let pointer = pointer(b, address);
            b.store(pointer, value, access);
        }
        Parts::Members(members) => {
            for ((offset, _), index) in members.into_iter().zip(0..) {
                let member = b.extract(value, index);
                store_part(b, offset, member)?;
            }
        }
        Parts::Bits(int, words) => {
            let bits = b.bitcast(value, int);
            for (offset, word) in words {
                let word = bits_at(b, bits, offset * 8, word);
                store_part(b, offset, word)?;
            }
        }
    }
    Ok(())
}
