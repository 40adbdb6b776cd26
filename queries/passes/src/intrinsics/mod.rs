//! Expands the generic `llvm.*` intrinsics and atomic operations that have no single SPIR-V instruction.
//!
//! An expansion works in the intrinsic's own types, however odd: [`legalize`](crate::legalize) comes later.

mod arithmetic;
mod atomics;
mod bits;
mod constrained;
mod floats;
mod masked;
mod shader;
mod signature;
mod table;
mod vectors;

use std::borrow::Cow;

use spvd_ir::{Builder, Function, Inst, Op, Pool, Refusal, Type, Value};

pub(crate) use self::signature::check_signature;
use crate::{
    Flavour,
    expansion::{Built, expand_where},
};

/// A call of an intrinsic, whose signature has been checked.
struct Call<'a> {
    name: &'a str,
    inst: &'a Inst,
    flavour: Flavour,
}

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
    fn other(&self, b: &mut Builder, name: &str, ty: Type, args: impl IntoIterator<Item = Value>) -> Built {
        intrinsic(b, self.flavour, name, ty, args)
    }
}

pub fn expand_intrinsics(pool: &Pool, flavour: Flavour, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let wanted = |function: &Function, inst: &Inst| match inst.op {
        Op::Intrinsic(name) => expansion(pool, flavour, function, &pool[name], inst).is_some(),
        _ => atomics::is_missing(pool, flavour, function, inst),
    };
    expand_where(pool, function, wanted, |b, inst| match inst.op {
        Op::Intrinsic(_) => expand_call(b, flavour, inst),
        _ => atomics::expand(b, flavour, inst),
    })
}

fn expansion(
    pool: &Pool,
    flavour: Flavour,
    function: &Function,
    name: &str,
    call: &Inst,
) -> Option<(&'static str, table::Expansion)> {
    if name == "ldexp" && call.args.get(1).is_some_and(|&exponent| function.type_of(pool, exponent).lane() != Type::I32)
    {
        return Some(("F:Fi", floats::ldexp));
    }
    let first = call.args.first().filter(|_| flavour == Flavour::Shader);
    let for_shader = first.and_then(|&first| shader::expansion(name, call, function.type_of(pool, first)));
    for_shader.or_else(|| table::expansion(name, call.ty, flavour))
}

fn intrinsic(b: &mut Builder, flavour: Flavour, name: &str, ty: Type, args: impl IntoIterator<Item = Value>) -> Built {
    expand_call(b, flavour, &Inst::new(Op::Intrinsic(b.pool.name(name)), ty, args, b.origin))
}

fn expand_call(b: &mut Builder, flavour: Flavour, inst: &Inst) -> Built {
    let pool = b.pool;
    if let Op::Intrinsic(name) = inst.op
        && let Some((signature, expand)) = expansion(pool, flavour, b.function, &pool[name], inst)
    {
        check_signature(b, &pool[name], signature, inst)?;
        return expand(b, &Call { name: &pool[name], inst, flavour });
    }
    Ok(b.push(inst.clone()))
}
