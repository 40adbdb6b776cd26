//! A shader's variables, loads and stores.

use spvd_ir::{Inst, Refusal, Symbol, Type, Value, refuse};

use crate::{
    Declaration, Key,
    context::Context,
    writer::{Writer, Written},
};

impl Context<'_> {
    /// A pointer, handle or opaque type.
    pub fn shader_type(&mut self, ty: Type) -> Result<Key, Refusal> {
        refuse!("a shader has no value of type `{}`", self.pool.show(ty))
    }

    /// A global, a literal or a constant expression, and its type.
    pub fn shader_address(&mut self, _value: Value) -> Result<(Key, Key), Refusal> {
        refuse!("variables are not supported in shaders")
    }

    pub fn shader_variable(&mut self, _symbol: Symbol) -> Result<Declaration, Refusal> {
        refuse!("variables are not supported in shaders")
    }
}

impl Writer<'_> {
    pub fn shader_memory(&mut self, _inst: &Inst) -> Written {
        refuse!("memory is not supported in shaders")
    }
}
