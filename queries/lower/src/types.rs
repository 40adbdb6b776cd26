//! IR types as keys.

use rspirv::spirv::{self, StorageClass};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvd_ir::{Compound, FloatKind, FunctionHeader, Param, Refusal, Type, refuse};

use crate::{Decoration, Global, Key, Word, context::Context};

/// SPIR-V's universal limits.
pub(crate) const MAX_MEMBERS: usize = 16383;
const MAX_PARAMS: usize = 255;

/// The types made so far. A function has few, and searching those is quicker than hashing.
#[derive(Default)]
pub(crate) struct KnownTypes {
    first: SmallVec<[(Type, Key); 8]>,
    rest: FxHashMap<Type, Key>,
}

impl KnownTypes {
    pub fn contains(&self, ty: Type) -> bool {
        self.first.iter().any(|known| known.0 == ty) || self.rest.contains_key(&ty)
    }
}

impl Context<'_> {
    /// The SPIR-V type of a value whose type is legal.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> Result<Key, Refusal> {
        match self.types.first.iter().find(|known| known.0 == ty) {
            Some(&(_, key)) => Ok(key),
            None => self.rarer_type(ty),
        }
    }

    #[inline(never)]
    fn rarer_type(&mut self, ty: Type) -> Result<Key, Refusal> {
        if let Some(&known) = self.types.rest.get(&ty) {
            return Ok(known);
        }
        let key = self.new_type(ty)?;
        match self.types.first.len() < self.types.first.inline_size() {
            true => self.types.first.push((ty, key)),
            false => _ = self.types.rest.insert(ty, key),
        }
        Ok(key)
    }

    fn new_type(&mut self, ty: Type) -> Result<Key, Refusal> {
        let (pool, kernel) = (self.pool, self.target.is_opencl());
        let global = match (ty, pool.compound(ty)) {
            (Type::Void, _) => Global::Void,
            (Type::BOOL, _) => Global::Bool,
            (Type::Int(bits @ (8 | 16 | 32 | 64)), _) => Global::Int { bits, signed: false },
            (Type::BF16, _) => return self.ty(Type::I16),
            (Type::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double)), _) => {
                Global::Float { bits: kind.bits() }
            }
            (Type::Vector(lane, length), _) if self.target.api.has(ty) => {
                Global::Vector { lane: self.ty(lane.into())?, length }
            }
            // SPIR-V has no empty array.
            (_, Some(Compound::Array { length: 0, .. })) => {
                Global::Struct { members: [].into(), decorations: [].into() }
            }
            (_, Some(&Compound::Array { element, length })) => {
                Global::Array { element: self.ty(element)?, length: Some(length), stride: None }
            }
            (_, Some(Compound::Struct { fields, packed })) => return self.struct_type(ty, fields, *packed && kernel),
            (Type::Ptr(_), _)
            | (_, Some(Compound::TypedPtr { .. } | Compound::Target { .. } | Compound::Opaque(_))) => {
                return if kernel { self.kernel_type(ty) } else { self.shader_type(ty) };
            }
            _ => refuse!("SPIR-V has no type like `{}`", pool.show(ty)),
        };
        Ok(self.key(global))
    }

    fn struct_type(&mut self, ty: Type, fields: &[Type], packed: bool) -> Result<Key, Refusal> {
        if fields.len() > MAX_MEMBERS {
            refuse!("a struct has {} members, and SPIR-V's limit is {MAX_MEMBERS}", fields.len());
        }
        let (pool, distinct) = (self.pool, self.pool.distinct_members(ty).unwrap_or_default());
        let distinct: Vec<Key> = distinct.iter().map(|&field| self.ty(field)).collect::<Result<_, _>>()?;
        let make = || {
            let members = fields.iter().map(|&field| self.ty(field)).collect::<Result<_, _>>()?;
            let decorations = packed.then(|| Decoration::new(spirv::Decoration::CPacked, [])).into_iter().collect();
            Ok(self.key(Global::Struct { members, decorations }))
        };
        pool.once_if_wide("key", ty, || (distinct, packed), make)
    }

    pub fn pointer_type(&self, class: StorageClass, pointee: Key) -> Key {
        self.key(Global::Pointer { class, pointee })
    }

    /// The storage class of a pointer type.
    pub fn class_of(&self, ty: Key) -> Option<StorageClass> {
        match *self.global(ty) {
            Global::Pointer { class, .. } | Global::PointerToNamed { class, .. } => Some(class),
            _ => None,
        }
    }

    /// The type of a member of a vector, array or struct type.
    pub fn member_type(&self, ty: Key, index: usize) -> Option<Key> {
        match self.global(ty) {
            Global::Vector { lane: member, .. } | Global::Array { element: member, .. } => Some(*member),
            Global::Struct { members, .. } | Global::Block { members, .. } => members.get(index).copied(),
            Global::Other { op: spirv::Op::TypeMatrix, operands, .. } if let Word::Global(column) = operands[0] => {
                Some(column)
            }
            _ => None,
        }
    }

    /// A function's result and parameter types. They follow from its header alone, so no caller depends on a body.
    pub fn signature(&mut self, function: &FunctionHeader) -> Result<(Key, Vec<Key>), Refusal> {
        if function.params.len() > MAX_PARAMS {
            refuse!("a function has {} parameters, and SPIR-V's limit is {MAX_PARAMS}", function.params.len());
        }
        let params = function.params.iter().map(|param| self.param_type(param)).collect::<Result<_, _>>()?;
        Ok((self.param_type(&function.result)?, params))
    }

    fn param_type(&mut self, param: &Param) -> Result<Key, Refusal> {
        match (self.pool.erase(param.ty), param.pointee) {
            (ty @ Type::Ptr(space), Some(pointee)) if self.target.is_physical(ty) => {
                self.kernel_pointer_type(space, pointee)
            }
            _ => self.ty(self.legal_type(param.ty)),
        }
    }
}
