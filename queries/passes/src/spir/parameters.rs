//! Gives a kernel the parameters that OpenCL allows. The host passes the same bytes as it would for the IR's.
//!
//! | IR | The kernel takes |
//! |---|---|
//! | `i1`, or another integer of odd width that fits 8 bytes | the integer of its size |
//! | a generic pointer | a global one |
//! | an array, a wide integer, or another type that OpenCL lacks or lays out otherwise | a `byval` struct that holds it |
//! | `byval` of anything but a struct | the same |

use std::borrow::Cow;

use spvd_ir::{
    Access, Builder, CastOp, Compound, Function, FunctionHeader, Layout, Param, ParamFlags, Space, Type, Value,
};

use crate::{Input, Signatures, expansion::prepend, legal_type, storage_type};

const PRIVATE: Space = 0;
const GLOBAL: Space = 1;
const GENERIC: Space = 4;

/// The new signature, if the function is a kernel that needs one.
pub(crate) fn wrap_kernel_parameters(
    input: &Input,
    signatures: &Signatures,
    function: &mut Cow<Function>,
) -> Option<FunctionHeader> {
    // The kernel of an enqueued block is started by the device, which passes a generic pointer.
    (input.is_entry && !input.header.name.contains("_block_invoke")).then_some(())?;
    let (own, pool) = (signatures.get(&input.symbol).or(input.header.function())?, input.layout.pool);
    let wrapped = (0..).zip(&own.params).filter_map(|(index, param)| Some((index, wrap(input, param)?)));
    let wrapped: Vec<(u32, Param)> = wrapped.collect();
    wrapped.first()?;

    let (mut signature, function) = (own.clone(), function.to_mut());
    let unwrap_all = |b: &mut Builder| {
        let mut values: Vec<Value> = (0..own.params.len() as u32).map(Value::Param).collect();
        for (index, param) in wrapped {
            let (at, given) = (index as usize, Value::Param(index));
            values[at] = match (std::mem::replace(&mut b.function.params[at], param.ty), param.ty) {
                (ty @ Type::Ptr(_), _) => b.cast(CastOp::AddrSpace, given, ty),
                (ty, Type::Ptr(_)) => b.load(ty, given, Access::aligned(param.align)),
                (ty, _) => b.resize(given, ty, false),
            };
            signature.params[at] = param;
        }
        values
    };
    prepend(
        pool,
        function,
        unwrap_all,
        |values, arg| if let Value::Param(at) = arg { values[at as usize] } else { arg },
    );
    Some(signature)
}

fn wrap(input: &Input, param: &Param) -> Option<Param> {
    let (layout, pool) = (input.layout, input.layout.pool);
    let by_value = |ty: Type| Param {
        ty: Type::Ptr(PRIVATE),
        pointee: Some(if is_struct(layout, ty) { ty } else { pool.structure([ty], false) }),
        flags: ParamFlags::BYVAL,
        align: param.align.max(layout.align(ty) as u32),
        ..param.clone()
    };
    let passed = param.pointee.filter(|_| param.flags.contains(ParamFlags::BYVAL));
    match (pool.erase(param.ty), passed) {
        (Type::Ptr(PRIVATE), Some(ty)) => (!is_struct(layout, ty)).then(|| by_value(ty)),
        (Type::Ptr(GENERIC), Some(ty)) => Some(by_value(ty)),
        (Type::Ptr(GENERIC), None) => Some(Param { ty: Type::Ptr(GLOBAL), ..param.clone() }),
        (ty, _) => match storage_type(layout, ty) {
            stored @ Type::Int(_) if stored != ty => {
                Some(Param { ty: stored, flags: ParamFlags::empty(), ..param.clone() })
            }
            stored => {
                let is_array = matches!(pool.compound(ty), Some(Compound::Array { .. }));
                (is_array || stored != ty || legal_type(pool, input.target.api, ty) != ty).then(|| by_value(ty))
            }
        },
    }
}

fn is_struct(layout: &Layout, ty: Type) -> bool {
    matches!(layout.pool.compound(ty), Some(Compound::Struct { .. } | Compound::Opaque(_)))
}
