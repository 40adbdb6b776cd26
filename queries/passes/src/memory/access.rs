//! Splits loads and stores into plain pieces that touch exactly the bytes of the whole.

use spvd_ir::{Access, Builder, Refusal, Type, Value, refuse};

use super::{address_type, storage::Storage};
use crate::expansion::{Built, alignment_at, bits_at, check_growth, with_bits_at};

/// How a value lies in memory.
enum Parts {
    /// SPIR-V loads and stores it as it is.
    Whole,
    /// So many members or lanes, each at its own address.
    Members(u32),
    /// An integer of this type, which is cut into words.
    Bits(Type),
}

fn parts(storage: &Storage, ty: Type) -> Result<Parts, Refusal> {
    let layout = storage.layout;
    Ok(match layout.pool.member_count(ty) {
        _ if storage.is_plain(ty) => Parts::Whole,
        Some(count) if !ty.is_vector() || layout.bits(ty.lane()).is_multiple_of(8) => {
            Parts::Members(count.try_into().unwrap_or(u32::MAX))
        }
        _ if ty.is_int() => match layout.bits(ty).try_into() {
            Ok(bits) => Parts::Bits(Type::Int(bits)),
            Err(_) => refuse!("`{}` is too large to load or store", layout.pool.show(ty)),
        },
        _ => Parts::Whole,
    })
}

/// The offset and type of each word that covers the bytes of an integer, the largest first.
fn words(int: Type) -> impl Iterator<Item = (u64, Type)> {
    let (size, mut offset) = (u64::from(int.lane_bits().div_ceil(8)), 0);
    std::iter::from_fn(move || {
        let bytes = 1 << (size - offset).checked_ilog2()?.min(3);
        offset += bytes;
        Some((offset - bytes, Type::Int(bytes as u16 * 8)))
    })
}

#[derive(Clone, Copy)]
struct Address<'a> {
    storage: &'a Storage<'a>,
    base: Value,
    offset: u64,
    /// Of the whole, at `base`.
    access: Access,
}

impl<'a> Address<'a> {
    fn new(storage: &'a Storage, ty: Type, base: Value, access: Access) -> Self {
        let align = if access.align == 0 { storage.layout.align(ty) as u32 } else { access.align };
        Self { storage, base, offset: 0, access: Access { align, ..access } }
    }

    fn further(self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }

    /// A vector's lanes have no padding between them, unlike an array's elements.
    fn member(self, ty: Type, index: u32) -> Self {
        let (layout, index) = (self.storage.layout, u64::from(index));
        self.further(if ty.is_vector() { layout.store_size(ty.lane()) * index } else { layout.offset(ty, index) })
    }

    fn address(self, b: &mut Builder) -> (Value, Access) {
        let offset = b.pool.int(address_type(self.storage.layout, b.type_of(self.base)), self.offset);
        (b.offset(self.base, offset), Access { align: alignment_at(self.access.align, self.offset), ..self.access })
    }

    fn load_whole(self, b: &mut Builder, ty: Type) -> Value {
        let (pointer, access) = self.address(b);
        b.load(ty, pointer, access)
    }

    fn store_whole(self, b: &mut Builder, value: Value) {
        let (pointer, access) = self.address(b);
        b.store(pointer, value, access);
    }

    fn load(self, b: &mut Builder, ty: Type) -> Built {
        check_growth(b)?;
        if self.storage.layout.store_size(ty) == 0 {
            return Ok(Value::zero(ty));
        }
        Ok(match parts(self.storage, ty)? {
            Parts::Whole => self.load_whole(b, ty),
            Parts::Members(count) => {
                let members = (0..count).map(|index| {
                    self.member(ty, index).load(b, b.pool.member(ty, index.into()).expect("the member exists"))
                });
                let members: Vec<Value> = members.collect::<Result<_, _>>()?;
                b.construct(ty, members)
            }
            Parts::Bits(int) => {
                let bits = words(int).fold(Value::zero(int), |bits, (offset, word)| {
                    let word = self.further(offset).load_whole(b, word);
                    with_bits_at(b, bits, offset * 8, word)
                });
                b.bitcast(bits, ty)
            }
        })
    }

    fn store(self, b: &mut Builder, value: Value) -> Result<(), Refusal> {
        check_growth(b)?;
        let ty = b.type_of(value);
        match parts(self.storage, ty)? {
            _ if self.storage.layout.store_size(ty) == 0 => {}
            Parts::Whole => self.store_whole(b, value),
            // Padding may take any value, so a constant goes in one piece, however long its arrays.
            Parts::Members(_) if value.is_constant() && !ty.is_vector() => {
                self.store_whole(b, self.storage.constant(value)?);
            }
            Parts::Members(count) => {
                for index in 0..count {
                    let member = b.extract(value, index);
                    self.member(ty, index).store(b, member)?;
                }
            }
            Parts::Bits(int) => {
                let bits = b.bitcast(value, int);
                for (offset, word) in words(int) {
                    let word = bits_at(b, bits, offset * 8, word);
                    self.further(offset).store_whole(b, word);
                }
            }
        }
        Ok(())
    }
}

pub(super) fn load(b: &mut Builder, storage: &Storage, ty: Type, pointer: Value, access: Access) -> Built {
    Address::new(storage, ty, pointer, access).load(b, ty)
}

pub(super) fn store(
    b: &mut Builder,
    storage: &Storage,
    value: Value,
    pointer: Value,
    access: Access,
) -> Result<(), Refusal> {
    Address::new(storage, b.type_of(value), pointer, access).store(b, value)
}
