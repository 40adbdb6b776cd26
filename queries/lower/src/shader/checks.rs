//! What an intrinsic's signature leaves open, because an image's type or SPIR-V itself decides it.

use spvd_ir::{Inst, Refusal, Type, refuse};

use crate::writer::Writer;

/// Refuses a call whose types do not fit.
pub(super) fn expect(fits: bool) -> Result<(), Refusal> {
    if !fits {
        refuse!("this call does not have the argument and result types that its builtin takes");
    }
    Ok(())
}

impl Writer<'_> {
    /// Refuses a call unless its result and arguments have these types.
    pub(super) fn expect_types(&self, call: &Inst, result: Type, params: &[Type]) -> Result<(), Refusal> {
        expect(call.ty == result && call.args.iter().map(|&arg| self.type_of(arg)).eq(params.iter().copied()))
    }

    /// The type of a call's argument, or `Void` if there is none.
    pub(super) fn argument_type(&self, call: &Inst, position: usize) -> Type {
        call.args.get(position).map_or(Type::Void, |&arg| self.type_of(arg))
    }
}
