//! A call of a builtin, as its arguments are rearranged into operands.

use spvd_ir::{Inst, Refusal, Type, Value};
use spvd_passes::no_overload;

use super::signature::{Arg, Args};

pub(super) struct Call<'a> {
    pub result: Type,
    /// See [`BuiltinCall::pointee`](spvd_ir::BuiltinCall::pointee).
    pub pointee: Option<Type>,
    pub values: &'a [Value],
    pub args: Args,
}

impl<'a> Call<'a> {
    pub fn new(inst: &'a Inst, pointee: Option<Type>) -> Self {
        Self { result: inst.ty, pointee, values: &inst.args, args: inst.args.iter().copied().map(Arg::Given).collect() }
    }

    pub fn arguments<const N: usize>(&self) -> Result<[Arg; N], Refusal> {
        self.args[..].try_into().map_err(|_| no_overload())
    }

    /// The arguments, with others before them.
    pub fn after(&self, first: impl IntoIterator<Item = Arg>) -> Args {
        first.into_iter().chain(self.args.iter().copied()).collect()
    }

    /// The arguments, with others after them.
    pub fn before(&self, last: impl IntoIterator<Item = Arg>) -> Args {
        self.args.iter().copied().chain(last).collect()
    }
}
