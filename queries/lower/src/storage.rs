//! The types that the passes give to values and to memory, for signatures and variables.

use spvd_ir::{Refusal, Type, Value};
use spvd_passes as passes;

use crate::context::Context;

impl Context<'_> {
    /// The type that carries values of type `ty`.
    pub fn legal_type(&self, ty: Type) -> Type {
        passes::legal_type(self.pool, self.target.api, ty)
    }

    /// The type of a kernel's variable that holds a `ty`.
    pub fn storage_type(&self, ty: Type) -> Type {
        passes::storage_type(&self.layout, ty)
    }

    pub fn storage_constant(&self, value: Value) -> Result<Value, Refusal> {
        passes::storage_constant(&self.layout, value)
    }

    /// The alignment to ask for, or 0. A stand-in does not bring that of the type that it stands for.
    pub fn storage_alignment(&self, ty: Type, given: u32) -> u32 {
        if given == 0 && self.storage_type(ty) != ty { self.layout.align(ty) as u32 } else { given }
    }
}
