//! Which types OpenCL lays out as LLVM does, and stand-ins for the rest.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use spvd_ir::{Compound, ConstantKind, Layout, Pool, Refusal, Type, Value};

use crate::{Api, target::is_machine_width};

/// A type in SPIR-V, and the alignment that OpenCL gives it.
#[derive(Clone, Copy)]
struct Stored {
    ty: Type,
    align: u64,
}

pub(super) struct Storage<'a> {
    pub layout: &'a Layout<'a>,
    pool: &'a Pool,
    compounds: RefCell<FxHashMap<Type, Stored>>,
}

impl<'a> Storage<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        Self { layout, pool: layout.pool, compounds: RefCell::default() }
    }

    /// Whether SPIR-V has the type in memory, with the same size and offsets.
    pub fn is_plain(&self, ty: Type) -> bool {
        self.ty(ty) == ty
    }

    pub fn ty(&self, ty: Type) -> Type {
        self.stored(ty).ty
    }

    fn stored(&self, ty: Type) -> Stored {
        if !self.pool.is_aggregate(ty) {
            return self.leaf(ty);
        }
        if let Some(&known) = self.compounds.borrow().get(&ty) {
            return known;
        }
        let stored = match self.pool.compound(ty) {
            Some(&Compound::Array { element, length: length @ 1.. }) => {
                let element = self.stored(element);
                Stored { ty: self.pool.array(element.ty, length), ..element }
            }
            Some(Compound::Struct { fields, packed }) => {
                let rules = || self.layout.rules.clone();
                self.pool.once_if_wide("stored type", ty, rules, || self.structure(ty, fields, *packed))
            }
            _ => self.padded(ty),
        };
        self.compounds.borrow_mut().insert(ty, stored);
        stored
    }

    fn leaf(&self, ty: Type) -> Stored {
        let natural = self.layout.store_size(ty).next_power_of_two();
        let exists = Api::OpenCl.has(ty) && !ty.is_bool();
        let size = self.layout.size(ty);
        match ty {
            _ if ty.scalar().is_none() || exists && size == natural => Stored { ty, align: natural },
            Type::Int(_) if matches!(size, 1 | 2 | 4 | 8) => Stored { ty: Type::Int(size as u16 * 8), align: size },
            _ => self.padded(ty),
        }
    }

    fn structure(&self, ty: Type, fields: &[Type], packed: bool) -> Stored {
        let (mut end, mut align) = (0u64, 1);
        for (&field, index) in fields.iter().zip(0..) {
            let stored = self.stored(field);
            let (offset, field_align) = (self.layout.offset(ty, index), if packed { 1 } else { stored.align });
            if stored.ty != field || end.checked_next_multiple_of(field_align) != Some(offset) {
                return self.padded(ty);
            }
            (end, align) = (offset.saturating_add(self.layout.size(field)), align.max(field_align));
        }
        if end.checked_next_multiple_of(align) == Some(self.layout.size(ty)) {
            Stored { ty, align }
        } else {
            self.padded(ty)
        }
    }

    /// A packed struct of the pieces of `ty`.
    fn padded(&self, ty: Type) -> Stored {
        let fields: Vec<Type> = self.pieces(ty).into_iter().map(|(_, field)| field).collect();
        Stored { ty: self.pool.structure(fields, true), align: 1 }
    }

    /// The fields of a packed stand-in, each with the index of the member that it holds, or none for padding.
    /// A scalar or vector is all one member.
    fn pieces(&self, ty: Type) -> Vec<(Option<u64>, Type)> {
        let members = match self.pool.compound(ty) {
            Some(Compound::Struct { fields, .. }) => {
                fields.iter().zip(0..).map(|(&field, index)| (self.layout.offset(ty, index), self.ty(field))).collect()
            }
            Some(_) => Vec::new(),
            None if self.keeps_lanes(ty) => vec![(0, self.pool.array(ty.lane(), ty.lanes().into()))],
            None => vec![(0, self.pool.array(Type::I8, self.layout.store_size(ty)))],
        };
        let padding = |from: u64, to: u64| (to > from).then(|| (None, self.pool.array(Type::I8, to - from)));
        let (mut pieces, mut end) = (Vec::new(), 0);
        for ((offset, member), index) in members.into_iter().zip(0..) {
            pieces.extend(padding(end, offset));
            pieces.push((Some(index), member));
            end = offset.saturating_add(self.layout.size(member));
        }
        pieces.extend(padding(end, self.layout.size(ty)));
        pieces
    }

    /// Whether `ty` is a vector that lies in memory like an array of its lanes.
    fn keeps_lanes(&self, ty: Type) -> bool {
        let bits = self.layout.bits(ty.lane());
        ty.is_vector() && is_machine_width(bits as u16) && self.layout.size(ty.lane()) * 8 == bits
    }

    pub fn constant(&self, value: Value) -> Result<Value, Refusal> {
        let ty = self.pool.constant_type(value);
        let stored = self.ty(ty);
        match value {
            _ if stored == ty => return Ok(value),
            _ if value.is_zero() => return Ok(Value::zero(stored)),
            Value::Undef(_) => return Ok(Value::Undef(stored)),
            Value::Int(_, bits) if stored.is_int() => return Ok(Value::Int(stored.lane_bits(), bits)),
            _ => {}
        }
        let members: Vec<Value> = match (self.pool.compound(ty), self.pool.constant_kind(value)) {
            (_, Some(ConstantKind::Expr(..))) => return Err(self.unknown_bits(ty)),
            (Some(Compound::Array { .. }), Some(ConstantKind::Aggregate(members))) => {
                members.iter().map(|&member| self.constant(member)).collect::<Result<_, _>>()?
            }
            (_, kind) => {
                let members = if let Some(ConstantKind::Aggregate(members)) = kind { &members[..] } else { &[value] };
                let piece = |(member, field)| match member {
                    None => Ok(Value::Zero(field)),
                    Some(index) if self.pool.is_aggregate(ty) => self.constant(members[index as usize]),
                    Some(_) if self.keeps_lanes(ty) => Ok(self.pool.aggregate(field, members)),
                    Some(_) => Ok(self.pool.aggregate(field, self.bytes(ty, members)?)),
                };
                self.pieces(ty).into_iter().map(piece).collect::<Result<_, Refusal>>()?
            }
        };
        Ok(self.pool.aggregate(stored, members))
    }

    /// The bytes of a scalar or vector. Its lanes follow each other bit by bit.
    fn bytes(&self, ty: Type, lanes: &[Value]) -> Result<Vec<Value>, Refusal> {
        let (mut bytes, width) = (vec![0; self.layout.store_size(ty) as usize], usize::from(ty.lane_bits()));
        for (index, lane) in lanes.iter().enumerate() {
            let limbs = match (lane, self.pool.constant_kind(*lane)) {
                (Value::Int(_, bits), _) => std::slice::from_ref(bits),
                (Value::Float(_, bits), _) if width <= 64 => std::slice::from_ref(bits),
                (Value::Undef(_), _) => &[],
                (_, Some(ConstantKind::WideInt(limbs))) => limbs,
                _ => return Err(self.unknown_bits(ty)),
            };
            for bit in 0..width.min(limbs.len() * 64) {
                let position = index * width + bit;
                bytes[position / 8] |= (limbs[bit / 64] >> (bit % 64) & 1) << (position % 8);
            }
        }
        Ok(bytes.into_iter().map(|byte| Value::Int(8, byte)).collect())
    }

    fn unknown_bits(&self, ty: Type) -> Refusal {
        Refusal::new(format!("SPIR-V cannot express this initializer of type `{}`", self.pool.show(ty)))
    }
}
