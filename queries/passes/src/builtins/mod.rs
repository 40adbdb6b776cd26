//! Recognises the functions that a source calls and no module defines: those of OpenCL C, `__spirv_*`, and HLSL's two.
//!
//! This is the only place that reads their names. Each family turns a name into a [`Builtin`], whose types are checked
//! when it is written.

mod call;
mod groups;
mod mangling;
mod memory;
mod numbers;
mod spirv;

use std::borrow::Cow;

use rspirv::spirv::{Op as Spv, OpenclStd100Op as Cl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvd_ir::{Builtin, BuiltinCall, Function, Header, Intrinsic, Op, Program, Refusal, Symbol, Type, refuse};

use self::call::{Call, Recognised};
use crate::Dialect;

pub use self::call::no_overload;
pub(crate) use self::mangling::{Parameter, Parameters, demangle};

/// How the builtins of vendors' extensions start.
const VENDOR_PREFIXES: [&str; 13] = [
    "intel_sub_group_",
    "intel_convert_",
    "amd_bfe",
    "amd_bfm",
    "amd_bitalign",
    "amd_bytealign",
    "amd_lerp",
    "amd_m",
    "amd_pack",
    "amd_qsad",
    "amd_sad",
    "amd_unpack",
    "arm_dot",
];

/// The families of OpenCL C, the most used first.
const FAMILIES: [fn(&Call) -> Recognised; 13] = [
    numbers::maths,
    groups::work_item,
    numbers::relational,
    numbers::conversion,
    numbers::vector_access,
    memory::barrier,
    memory::atomic,
    groups::collective,
    memory::pointer,
    memory::image,
    groups::event,
    groups::clock,
    vendor,
];

/// Turns each call of a builtin into an [`Op::Builtin`] or an intrinsic.
pub(crate) fn recognise_builtins(
    program: &dyn Program,
    dialect: Dialect,
    function: &mut Cow<Function>,
) -> Result<(), Refusal> {
    let (pool, mut found) = (program.pool(), Vec::new());
    // All calls of one function have the same types.
    let mut known = FxHashMap::<Symbol, Option<Op>>::default();
    for (id, inst) in function.placed() {
        let Op::Call(callee) = inst.op else { continue };
        let op = match known.get(&callee) {
            Some(&op) => op,
            None if program.header(callee).defined => None,
            None if dialect == Dialect::Hlsl => hlsl_intrinsic(&program.header(callee).name).map(Op::Intrinsic),
            None if program.is_linked(callee) => None,
            None => {
                let args: SmallVec<[Type; 4]> = inst.args.iter().map(|&arg| function.type_of(pool, arg)).collect();
                let header = program.header(callee);
                let call = recognise(callee, header, inst.ty, &args).transpose();
                let call = call.map_err(|refusal| refuse_builtin(header, &refusal).at(inst.origin))?;
                call.map(|call| Op::Builtin(pool.builtin(call)))
            }
        };
        known.insert(callee, op);
        found.extend(op.map(|op| (id, op)));
    }
    found.into_iter().for_each(|(id, op)| function.to_mut()[id].op = op);
    Ok(())
}

/// What Clang writes as a call although it is an intrinsic in all but name.
fn hlsl_intrinsic(symbol: &str) -> Option<Intrinsic> {
    match demangle(symbol).map_or(symbol, |(name, _)| name) {
        "__hlsl_wave_get_lane_index" => Some(Intrinsic::SubgroupInvocationId),
        "__spirv_SpecConstant" => Some(Intrinsic::SpecConstant),
        _ => None,
    }
}

/// Says which builtin a refusal is about.
pub fn refuse_builtin(callee: &Header, refusal: &Refusal) -> Refusal {
    let name = demangle(&callee.name).map_or(&*callee.name, |(name, _)| name);
    Refusal::new(format!("cannot call the builtin `{name}`: {}", refusal.message))
}

fn recognise(callee: Symbol, header: &Header, result: Type, args: &[Type]) -> Option<Result<BuiltinCall, Refusal>> {
    let demangled = demangle(&header.name);
    let (name, mangled) = demangled.unwrap_or((&header.name, ""));
    let call = Call { name, mangled, result, args };
    let builtin = if let Some(name) = name.strip_prefix("__spirv_") {
        spirv::recognise(&Call { name, ..call })?
    } else if let Some(name) = name.strip_prefix("__") {
        runtime(&Call { name, ..call })?
    } else if demangled.is_some() || name == "printf" {
        FAMILIES.iter().find_map(|family| family(&call)).filter(|_| !call.is_users_overload())?
    } else {
        return None;
    };
    Some(builtin.map(|builtin| {
        let pointee = match builtin {
            Builtin::AsyncCopy { .. } | Builtin::Extended { op: Cl::prefetch, .. } => call.pointee(0),
            Builtin::Instruction { op: Spv::PtrDiff, .. } => call.pointee(0),
            Builtin::Instruction { op: Spv::GroupAsyncCopy, .. } => call.pointee(1),
            // What it returns through its first parameter.
            _ => header.function().and_then(|function| function.params.first()?.pointee),
        };
        BuiltinCall { callee, builtin, pointee }
    }))
}

/// The functions that Clang calls for what OpenCL C cannot declare, without their leading underscores.
fn runtime(call: &Call) -> Recognised {
    match call.name {
        "translate_sampler_initializer" => Some(Ok(Builtin::ConstantSampler)),
        "to_global" | "to_local" | "to_private" => memory::pointer(call),
        _ => groups::pipe(call).or_else(|| groups::block(call)),
    }
}

fn vendor(call: &Call) -> Recognised {
    let is_known = VENDOR_PREFIXES.iter().any(|prefix| call.name.starts_with(prefix));
    is_known.then(|| refuse!("it needs a vendor extension"))
}
