//! The functions of OpenCL C for barriers, atomics, pointers and images.

use rspirv::spirv::{ImageOperands, Op as Spv, Scope};
use spvd_ir::{Builtin, ImageExtent, Ordering, Type};

use super::{
    call::{Call, Recognised, no_overload},
    mangling::Parameter,
};

/// Each operation on signed integers, unsigned integers and floats. Floats are subtracted by adding.
const OPERATIONS: [(&str, [Spv; 3]); 11] = [
    ("add", [Spv::AtomicIAdd, Spv::AtomicIAdd, Spv::AtomicFAddEXT]),
    ("sub", [Spv::AtomicISub, Spv::AtomicISub, Spv::AtomicFAddEXT]),
    ("min", [Spv::AtomicSMin, Spv::AtomicUMin, Spv::AtomicFMinEXT]),
    ("max", [Spv::AtomicSMax, Spv::AtomicUMax, Spv::AtomicFMaxEXT]),
    ("and", [Spv::AtomicAnd; 3]),
    ("or", [Spv::AtomicOr; 3]),
    ("xor", [Spv::AtomicXor; 3]),
    ("xchg", [Spv::AtomicExchange; 3]),
    ("inc", [Spv::AtomicIIncrement; 3]),
    ("dec", [Spv::AtomicIDecrement; 3]),
    ("cmpxchg", [Spv::AtomicCompareExchange; 3]),
];

/// The other functions of OpenCL C 2.0, with how many arguments come between the object and the order.
const ACCESSES: [(&str, Spv, usize); 5] = [
    ("load", Spv::AtomicLoad, 0),
    ("store", Spv::AtomicStore, 1),
    ("exchange", Spv::AtomicExchange, 1),
    ("flag_test_and_set", Spv::AtomicFlagTestAndSet, 0),
    ("flag_clear", Spv::AtomicFlagClear, 0),
];

/// Each without `get_image_`. SPIR-V counts `CLK_R` and `CLK_SNORM_INT8` from zero.
const IMAGE_PROPERTIES: [(&str, Builtin); 9] = [
    ("width", Builtin::ImageExtent(ImageExtent::Width)),
    ("height", Builtin::ImageExtent(ImageExtent::Height)),
    ("depth", Builtin::ImageExtent(ImageExtent::Depth)),
    ("array_size", Builtin::ImageExtent(ImageExtent::Layers)),
    ("dim", Builtin::ImageExtent(ImageExtent::All)),
    ("channel_order", Builtin::ImageProperty { op: Spv::ImageQueryOrder, first: 0x10B0 }),
    ("channel_data_type", Builtin::ImageProperty { op: Spv::ImageQueryFormat, first: 0x10D0 }),
    ("num_mip_levels", Builtin::ImageProperty { op: Spv::ImageQueryLevels, first: 0 }),
    ("num_samples", Builtin::ImageProperty { op: Spv::ImageQuerySamples, first: 0 }),
];

pub(super) fn barrier(call: &Call) -> Recognised {
    Some(Ok(match call.name {
        "barrier" | "work_group_barrier" => Builtin::Barrier(Scope::Workgroup),
        "sub_group_barrier" => Builtin::Barrier(Scope::Subgroup),
        "mem_fence" => Builtin::Fence(Some(Ordering::AcqRel)),
        "read_mem_fence" => Builtin::Fence(Some(Ordering::Acquire)),
        "write_mem_fence" => Builtin::Fence(Some(Ordering::Release)),
        "atomic_work_item_fence" => Builtin::Fence(None),
        _ => return None,
    }))
}

pub(super) fn atomic(call: &Call) -> Recognised {
    let operation = |name| {
        let &(_, overloads) = OPERATIONS.iter().find(|row| row.0 == name)?;
        Some(call.overload(overloads).map(|op| (op, name == "sub" && call.result.is_float())))
    };
    let name = call.name.strip_prefix("atomic_").or_else(|| call.name.strip_prefix("atom_"))?;
    if let Some(chosen) = operation(name) {
        return Some(chosen.map(|(op, negates)| Builtin::LegacyAtomic { op, negates }));
    }
    Some(match name.strip_suffix("_explicit").unwrap_or(name) {
        "init" => Ok(Builtin::AtomicInit),
        "compare_exchange_strong" | "compare_exchange_weak" => Ok(Builtin::CompareExchange),
        name if let Some(name) = name.strip_prefix("fetch_") => {
            operation(name)?.map(|(op, negates)| Builtin::Atomic { op, negates, values: 1 })
        }
        name => {
            let &(_, op, values) = ACCESSES.iter().find(|row| row.0 == name)?;
            Ok(Builtin::Atomic { op, negates: false, values })
        }
    })
}

pub(super) fn pointer(call: &Call) -> Recognised {
    Some(Ok(match call.name {
        "async_work_group_copy" => Builtin::AsyncCopy { strided: false },
        "async_work_group_strided_copy" => Builtin::AsyncCopy { strided: true },
        "wait_group_events" => {
            Builtin::Instruction { op: Spv::GroupWaitEvents, scope: Some(Scope::Workgroup), operation: None }
        }
        "to_global" | "to_local" | "to_private" => Builtin::plain(Spv::GenericCastToPtrExplicit),
        "get_fence" => Builtin::FenceOf,
        _ => return None,
    }))
}

pub(super) fn image(call: &Call) -> Recognised {
    if let Some(property) = call.name.strip_prefix("get_image_") {
        return IMAGE_PROPERTIES.iter().find(|row| row.0 == property).map(|row| Ok(row.1));
    }
    let (verb, suffix) = call.name.split_once("_image")?;
    let extension = match suffix {
        "f" | "h" => ImageOperands::NONE,
        "i" => ImageOperands::SIGN_EXTEND,
        "ui" => ImageOperands::ZERO_EXTEND,
        _ => return None,
    };
    // An old sampler is an `i32`, which must not pass for a coordinate if it could not be given its real type.
    let is_untyped = call.parameter(1) == Some(Parameter::Named("ocl_sampler")) && call.args.get(1) == Some(&Type::I32);
    match verb {
        "read" if is_untyped => Some(Err(no_overload())),
        "read" => Some(Ok(Builtin::ReadImage(extension))),
        "write" => Some(Ok(Builtin::WriteImage(extension))),
        _ => None,
    }
}
