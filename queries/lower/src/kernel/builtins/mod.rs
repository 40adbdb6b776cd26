//! The functions that a kernel calls and no module defines: those of OpenCL C, `__spirv_*` and `llvm.spv.*`.
//!
//! Each family turns a name and arguments into instructions, whose signatures then check the types.

mod conversions;
mod groups;
mod instructions;
mod mangling;
mod maths;
mod memory;
mod relational;
mod signature;
mod synchronisation;
mod work_items;

use spvd_ir::{Inst, Refusal, Type, Value, refuse};

use self::{
    mangling::{Parameter, Parameters, demangle},
    signature::{Arg, Args, mismatch},
};
use crate::writer::{Writer, Written};

/// A call of what may be a builtin.
struct Call<'a> {
    name: &'a str,
    /// The parameter types as the symbol spells them, if it is mangled.
    mangled: &'a str,
    result: Type,
    values: &'a [Value],
    args: Args,
}

impl<'a> Call<'a> {
    fn new(name: &'a str, mangled: &'a str, inst: &'a Inst) -> Self {
        let args = inst.args.iter().copied().map(Arg::Given).collect();
        Self { name, mangled, result: inst.ty, values: &inst.args, args }
    }

    fn arguments<const N: usize>(&self) -> Result<[Arg; N], Refusal> {
        self.args[..].try_into().map_err(|_| mismatch())
    }

    /// The arguments, with others before them.
    fn after(&self, first: impl IntoIterator<Item = Arg>) -> Args {
        first.into_iter().chain(self.args.iter().copied()).collect()
    }

    fn parameter(&self, position: usize) -> Option<Parameter<'a>> {
        Parameters::new(self.mangled).nth(position)
    }

    /// Whether a parameter is, or points to, signed integers. IR types do not tell.
    fn is_signed(&self, position: usize) -> Result<bool, Refusal> {
        match self.parameter(position) {
            Some(Parameter::Number { signed, .. }) => Ok(signed),
            _ => refuse!("its name does not tell whether its arguments are signed"),
        }
    }

    fn explain(&self, written: Written) -> Written {
        let explained = |refusal: Refusal| format!("cannot call the builtin `{}`: {}", self.name, refusal.message);
        written.map_err(|refusal| Refusal::new(explained(refusal)))
    }
}

/// Writes a call if its name is one of the family's.
type Family<'a> = fn(&mut Writer<'a>, &Call) -> Option<Written>;

impl<'a> Writer<'a> {
    /// The families of OpenCL C, the most used first.
    const FAMILIES: [Family<'a>; 9] = [
        Self::maths_function,
        Self::work_item_function,
        Self::relational_function,
        Self::conversion_function,
        Self::vector_memory_function,
        Self::barrier_function,
        Self::atomic_function,
        Self::group_function,
        Self::memory_function,
    ];

    /// Writes a call of the undefined function `symbol`, if that is a builtin.
    pub(super) fn builtin(&mut self, symbol: &str, inst: &Inst) -> Option<Written> {
        let (name, mangled) = demangle(symbol).or((symbol == "printf").then_some((symbol, "")))?;
        let call = Call::new(name, mangled, inst);
        Self::FAMILIES.iter().find_map(|family| family(self, &call)).map(|written| call.explain(written))
    }

    /// Writes a call of `llvm.spv.NAME`, if kernels have it.
    pub(super) fn target_intrinsic(&mut self, name: &str, inst: &Inst) -> Option<Written> {
        let call = Call::new(name, "", inst);
        self.work_item_intrinsic(&call).map(|written| call.explain(written))
    }
}
