//! Checks each call of an intrinsic against its signature, and expands the intrinsics and atomic operations that have
//! no single SPIR-V instruction.
//!
//! An expansion works in the intrinsic's own types, however odd: [`legalize`](crate::legalize) comes later.

mod arithmetic;
mod atomics;
mod bits;
mod constrained;
mod elementary;
mod fixed_point;
mod floats;
mod lanes;
mod masked;
mod shader;
mod soft;
mod strict;
mod table;
mod vectors;

use std::{borrow::Cow, fmt::Display};

use spvd_ir::{Builder, Flags, Function, Inst, Intrinsic, Op, Pool, Refusal, Signature, Type, Value, refuse};

pub(crate) use self::{
    atomics::{unshared, updated_value},
    soft::round_to_odd,
};
use crate::{
    Api,
    expansion::{Built, expand_where},
};

/// A call of an intrinsic, whose signature has been checked.
struct Call<'a> {
    intrinsic: Intrinsic,
    inst: &'a Inst,
    api: Api,
}

type Expansion = fn(&mut Builder, &Call) -> Built;

impl Call<'_> {
    /// The first arguments.
    fn args<const N: usize>(&self) -> [Value; N] {
        std::array::from_fn(|position| self.inst.args[position])
    }

    /// An argument that the signature says is a constant.
    fn constant(&self, position: usize) -> u64 {
        self.inst.args[position].as_unsigned().expect("the signature was checked")
    }

    /// Calls another intrinsic, expanding it in turn if need be.
    fn other(&self, b: &mut Builder, other: Intrinsic, ty: Type, args: impl IntoIterator<Item = Value>) -> Built {
        let flags = if ty.is_float() { self.inst.flags } else { Flags::empty() };
        expand(b, self.api, &Inst { flags, ..Inst::new(Op::Intrinsic(other), ty, args, b.origin) })
    }
}

pub fn expand_intrinsics(pool: &Pool, api: Api, function: &mut Cow<Function>) -> Result<(), Refusal> {
    for (_, inst) in function.placed() {
        check(pool, function, inst).map_err(|refusal| refusal.at(inst.origin))?;
    }
    let wanted = |function: &Function, inst: &Inst| match inst.op {
        Op::Intrinsic(intrinsic) => expansion(pool, api, function, intrinsic, inst).is_some(),
        Op::Constrained(_) => true,
        Op::Binary(_) | Op::FNeg | Op::Cast(_) => strict::operation(pool, api, function, inst).is_some(),
        _ => atomics::is_missing(pool, api, function, inst),
    };
    expand_where(pool, function, wanted, |b, inst| {
        let first = b.function.insts.len();
        let result = match inst.op {
            Op::Intrinsic(_) | Op::Binary(_) | Op::FNeg | Op::Cast(_) => expand(b, api, inst),
            Op::Constrained(op) => constrained::expand(b, api, op, inst),
            _ => atomics::expand(b, api, inst),
        };
        b.function.insts[first..].iter_mut().for_each(|step| inherit_reassociation(step, inst));
        result
    })
}

/// The conversions and calls within fast code stay fast. Its sums and products may rely on their order.
fn inherit_reassociation(step: &mut Inst, whole: &Inst) {
    match step.op {
        Op::Cast(op) if op.is_float() => {}
        Op::Intrinsic(intrinsic) if intrinsic.is_float_arithmetic() => {}
        _ => return,
    }
    step.flags |= whole.flags & Flags::REASSOC;
}

fn check(pool: &Pool, function: &Function, inst: &Inst) -> Result<(), Refusal> {
    match inst.op {
        Op::Intrinsic(Intrinsic::CallIndirect) => refuse!("an indirect call cannot be expressed in SPIR-V"),
        Op::Intrinsic(intrinsic) => check_signature(pool, function, inst, intrinsic.signatures(), intrinsic),
        Op::UnknownIntrinsic(name) => refuse!("`llvm.{}` is not supported", &pool[name]),
        _ => Ok(()),
    }
}

fn check_signature(
    pool: &Pool,
    function: &Function,
    call: &Inst,
    signatures: &[Signature],
    callee: impl Display,
) -> Result<(), Refusal> {
    if !signatures.iter().any(|signature| function.fits(pool, call, signature)) {
        refuse!("this call does not have the argument and result types that `{callee}` takes");
    }
    Ok(())
}

fn expansion(pool: &Pool, api: Api, function: &Function, intrinsic: Intrinsic, call: &Inst) -> Option<Expansion> {
    let type_of = |position: usize| call.args.get(position).map_or(Type::Void, |&arg| function.type_of(pool, arg));
    match api {
        _ if intrinsic == Intrinsic::Ldexp && type_of(1).lane() != Type::I32 => Some(floats::ldexp),
        _ if let Some(expansion) = strict::expansion(api, intrinsic, call) => Some(expansion),
        Api::Vulkan if let Some(expansion) = shader::expansion(intrinsic, call, type_of(0)) => Some(expansion),
        _ => table::expansion(intrinsic, call.ty, api),
    }
}

/// Appends a call, or its expansion.
fn call(b: &mut Builder, api: Api, intrinsic: Intrinsic, ty: Type, args: impl IntoIterator<Item = Value>) -> Built {
    expand(b, api, &Inst::new(Op::Intrinsic(intrinsic), ty, args, b.origin))
}

/// Appends an operation, or its expansion.
pub(crate) fn expand(b: &mut Builder, api: Api, inst: &Inst) -> Built {
    match inst.op {
        _ if let Some(expand) = strict::operation(b.pool, api, b.function, inst) => expand(b, api, inst),
        Op::Intrinsic(intrinsic) if let Some(expand) = expansion(b.pool, api, b.function, intrinsic, inst) => {
            expand(b, &Call { intrinsic, inst, api })
        }
        _ => Ok(b.push(inst.clone())),
    }
}
