//! The passes that make a function fit to be written.

use std::borrow::Cow;

use spvd_ir::{Function, Header, Refusal, Symbol, Type, Value};

use crate::{Role, context::Context};

pub(crate) fn prepare<'f>(
    _context: &Context,
    _function: (Symbol, Role),
    _header: &Header,
    body: &'f Function,
) -> Result<Cow<'f, Function>, Refusal> {
    Ok(Cow::Borrowed(body))
}

impl Context<'_> {
    /// The type that carries values of type `ty`.
    pub fn legal_type(&self, ty: Type) -> Type {
        ty
    }

    pub fn legal_constant(&self, value: Value) -> Result<Value, Refusal> {
        Ok(value)
    }

    /// The type of a kernel's variable that holds a `ty`.
    pub fn storage_type(&self, ty: Type) -> Type {
        ty
    }

    pub fn storage_constant(&self, value: Value) -> Result<Value, Refusal> {
        Ok(value)
    }
}
