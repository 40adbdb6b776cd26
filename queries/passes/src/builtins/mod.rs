//! Recognises the functions that a source calls and no module defines: those of OpenCL C, `__spirv_*`, and HLSL's two.
//!
//! This is the only place that reads their names. Each family turns a name into a [`Builtin`], whose types are checked
//! when it is written.

mod call;
mod groups;
mod intel;
mod mangling;
mod memory;
mod numbers;
mod spirv;

use std::borrow::Cow;

use rspirv::spirv::{Op as Spv, OpenclStd100Op as Cl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvd_ir::{Builtin, BuiltinCall, Function, Header, Intrinsic, Note, Op, Program, Refusal, Symbol, Type};

use self::call::{Call, Recognised};
use crate::{Dialect, Target};

pub use self::call::no_overload;
pub(crate) use self::mangling::{Parameter, Parameters, demangle};

/// How the builtins of the vendors' extensions that are not supported start, and the extension's name.
const VENDOR_PREFIXES: [(&str, &str); 14] = [
    ("intel_sub_group_avc_", "SPV_INTEL_device_side_avc_motion_estimation"),
    ("intel_sub_group_media_block_", "SPV_INTEL_media_block_io"),
    ("intel_sub_group_", "cl_intel_subgroup_*"),
    ("amd_bfe", "cl_amd_media_ops2"),
    ("amd_bfm", "cl_amd_media_ops2"),
    ("amd_bitalign", "cl_amd_media_ops"),
    ("amd_bytealign", "cl_amd_media_ops"),
    ("amd_lerp", "cl_amd_media_ops"),
    ("amd_m", "cl_amd_media_ops2"),
    ("amd_pack", "cl_amd_media_ops"),
    ("amd_qsad", "cl_amd_media_ops2"),
    ("amd_sad", "cl_amd_media_ops"),
    ("amd_unpack", "cl_amd_media_ops"),
    ("arm_dot", "cl_arm_integer_dot_product"),
];

/// The families of OpenCL C, the most used first.
const FAMILIES: [fn(&Call) -> Recognised; 14] = [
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
    intel::function,
    vendor,
];

/// Turns each call of a builtin into an [`Op::Builtin`] or an intrinsic.
pub(crate) fn recognise_builtins(
    program: &dyn Program,
    target: &Target,
    function: &mut Cow<Function>,
) -> Result<(), Refusal> {
    let (pool, mut found) = (program.pool(), Vec::new());
    // All calls of one function have the same types.
    let mut known = FxHashMap::<Symbol, Option<Op>>::default();
    for (id, inst) in function.placed() {
        let declared = |note: &Note| if let Note::Callee(callee) = *note { Some(callee) } else { None };
        let callee = match inst.op {
            Op::Call(callee) => callee,
            Op::UnknownIntrinsic(name)
                if target.dialect == Dialect::Spir
                    && let Some(callee) = pool.notes(inst.notes).iter().find_map(declared) =>
            {
                let is_imported = |prefix: &String| program.header(callee).name.starts_with(prefix.as_str());
                let import = || target.imported_intrinsics.iter().any(is_imported).then_some(Op::Call(callee));
                found.extend(intel::fp_builtin(pool, callee, &pool[name]).or_else(import).map(|op| (id, op)));
                continue;
            }
            _ => continue,
        };
        let op = match known.get(&callee) {
            Some(&op) => op,
            None if program.header(callee).defined => None,
            None if target.dialect == Dialect::Hlsl => hlsl_intrinsic(&program.header(callee).name).map(Op::Intrinsic),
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
    let (_, extension) = VENDOR_PREFIXES.iter().find(|row| call.name.starts_with(row.0))?;
    Some(Err(unsupported_extension(extension)))
}

/// The refusal of something that only this extension has.
pub fn unsupported_extension(name: &str) -> Refusal {
    Refusal::new(format!("it needs `{name}`, a vendor extension that spvd does not support"))
}
