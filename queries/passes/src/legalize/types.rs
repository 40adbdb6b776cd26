//! What each stage makes of types and constants.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use spvd_ir::{Compound, ConstantKind, Pool, Type, Value};

use crate::Api;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Vectors,
    Integers,
    /// `i64` as two `i32`s.
    Halves,
}

pub(super) struct TypeMap<'a> {
    pub pool: &'a Pool,
    pub api: Api,
    stage: Stage,
    compounds: RefCell<FxHashMap<Type, Type>>,
}

impl<'a> TypeMap<'a> {
    pub fn new(pool: &'a Pool, api: Api, stage: Stage) -> Self {
        Self { pool, api, stage, compounds: RefCell::default() }
    }

    pub fn limb_bits(&self) -> u16 {
        if self.stage == Stage::Halves { 32 } else { 64 }
    }

    /// Whether `ty` is an integer that becomes an array of limbs.
    pub fn has_limbs(&self, ty: Type) -> bool {
        matches!(ty, Type::Int(bits) if bits > self.limb_bits())
    }

    pub fn changes(&self, ty: Type) -> bool {
        match (ty, self.stage) {
            (Type::Vector(..), Stage::Vectors) | (Type::Int(_), Stage::Integers) => !self.api.has(ty),
            (Type::I64, Stage::Halves) => true,
            (Type::Compound(_), _) => self.compound(ty) != ty,
            _ => false,
        }
    }

    pub fn ty(&self, ty: Type) -> Type {
        match ty {
            Type::Compound(_) => self.compound(ty),
            _ if !self.changes(ty) => ty,
            Type::Vector(lane, 1) => lane.into(),
            Type::Vector(lane, length) => self.pool.array(lane.into(), length.into()),
            _ if self.has_limbs(ty) => {
                self.pool.array(Type::Int(self.limb_bits()), ty.lane_bits().div_ceil(self.limb_bits()).into())
            }
            _ => Type::Int(self.api.widened(ty.lane_bits())),
        }
    }

    fn compound(&self, ty: Type) -> Type {
        if let Some(&known) = self.compounds.borrow().get(&ty) {
            return known;
        }
        let map = || match self.pool.compound(ty) {
            Some(&Compound::Array { element, length }) if self.changes(element) => {
                self.pool.array(self.ty(element), length)
            }
            Some(Compound::Struct { fields, packed }) if fields.iter().any(|&field| self.changes(field)) => {
                self.pool.structure(fields.iter().map(|&field| self.ty(field)).collect::<Vec<_>>(), *packed)
            }
            _ => ty,
        };
        let mapped = self.pool.once_if_wide("legal type", ty, || (self.api, self.stage as u8), map);
        self.compounds.borrow_mut().insert(ty, mapped);
        mapped
    }

    /// Whether `value` is a constant whose type changes.
    pub fn changes_constant(&self, value: Value) -> bool {
        value.is_constant() && self.changes(self.pool.constant_type(value))
    }

    /// A constant in its new type. Other values, and constant expressions, stay as they are.
    pub fn constant(&self, value: Value) -> Value {
        if !self.changes_constant(value) {
            return value;
        }
        let old = self.pool.constant_type(value);
        let new = self.ty(old);
        let from_limbs = |limbs: &[u64]| {
            let limbs = limbs.iter().copied().chain(std::iter::repeat(0)).take(old.lane_bits().div_ceil(64).into());
            self.pool.aggregate(new, limbs.map(|limb| Value::Int(64, limb)).collect::<Vec<_>>())
        };
        match (value, self.pool.constant_kind(value)) {
            // Even an undefined integer must have zeros above its own bits.
            (Value::Undef(_), _) if self.stage == Stage::Vectors => Value::Undef(new),
            (Value::Undef(_) | Value::Zero(_), _) => Value::zero(new),
            (Value::Int(64, bits), _) => self.pool.aggregate(new, [bits, bits >> 32].map(|half| Value::int(32, half))),
            (Value::Int(..64, bits), _) => Value::Int(new.lane_bits(), bits),
            (Value::Int(_, low), _) => from_limbs(&[low]),
            (_, Some(ConstantKind::WideInt(limbs))) => from_limbs(limbs),
            (_, Some(ConstantKind::Aggregate(members))) if matches!(old, Type::Vector(_, 1)) => members[0],
            (_, Some(ConstantKind::Aggregate(members))) => {
                self.pool.aggregate(new, members.iter().map(|&member| self.constant(member)).collect::<Vec<_>>())
            }
            _ => value,
        }
    }
}
