//! Gives every value a type that SPIR-V has.
//!
//! | LLVM | becomes |
//! |---|---|
//! | a vector of another length, or of odd integers or pointers | an array of its lanes, or its only lane |
//! | `i1` | a Boolean, on which only logic, equality and selection remain |
//! | an integer of odd width | the next width, zero-extended |
//! | an integer past 64 bits | an array of `i64` limbs, lowest first |
//!
//! Each stage may build what a later one removes, so none has to know the others' work.

mod booleans;
mod halves;
mod integers;
mod limbs;
mod retype;
mod types;
mod vectors;
mod wide;

use std::borrow::Cow;

use spvd_ir::{CastOp, Function, Op, Pool, Refusal, Type, Value};

use self::types::{Stage, TypeMap};
use crate::{Api, Dialect, Target};

pub fn legalize(pool: &Pool, target: &Target, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let api = target.api;
    if has_only_simple_types(pool, api, function) {
        return booleans::expand(pool, function);
    }
    let (vector_types, integer_types) = type_maps(pool, api);
    let size = function.insts.len();
    vectors::split(&vector_types, function)?;
    booleans::expand(pool, function)?;
    if retype::is_needed(&integer_types, function) {
        wide::simplify(pool, function)?;
        integers::widen(&integer_types, function.to_mut())?;
    }
    if function.insts.len() != size {
        remove_unused(function.to_mut());
    }
    let half_types = TypeMap::new(pool, api, Stage::Halves);
    // The host's integers have a pass of their own.
    if api == Api::Vulkan && target.dialect != Dialect::Host && halves::are_enough(&half_types, function) {
        integers::widen(&half_types, function.to_mut())?;
        remove_unused(function.to_mut());
    }
    Ok(())
}

/// A variable keeps its type in the module, used or not.
fn remove_unused(function: &mut Function) {
    function.remove_unused(|inst| inst.op.is_pure() && !matches!(inst.op, Op::Alloca(..)));
}

/// The type that [`legalize`] gives to values of type `ty`.
pub fn legal_type(pool: &Pool, api: Api, ty: Type) -> Type {
    let (vectors, integers) = type_maps(pool, api);
    integers.ty(vectors.ty(ty))
}

fn type_maps(pool: &Pool, api: Api) -> (TypeMap<'_>, TypeMap<'_>) {
    (TypeMap::new(pool, api, Stage::Vectors), TypeMap::new(pool, api, Stage::Integers))
}

/// One quick look that clears most functions, in place of each stage's own.
fn has_only_simple_types(pool: &Pool, api: Api, function: &Function) -> bool {
    let is_simple = |ty: Type| match ty {
        Type::Compound(_) => false,
        Type::I64 => api == Api::OpenCl,
        _ => api.has(ty),
    };
    let is_simple_arg = |&arg: &Value| match arg {
        Value::Inst(_) | Value::Param(_) | Value::Block(_) | Value::Float(..) | Value::Int(32, _) => true,
        _ => is_simple(pool.constant_type(arg)),
    };
    function.params.iter().chain([&function.result]).copied().all(is_simple)
        && function.insts.iter().all(|inst| {
            let is_simple_op = match inst.op {
                Op::Alloca(ty, _) | Op::Chain(ty) => is_simple(ty),
                op => !matches!(op, Op::Cast(CastOp::Bitcast)),
            };
            is_simple_op && is_simple(inst.ty) && inst.args.iter().all(is_simple_arg)
        })
}
