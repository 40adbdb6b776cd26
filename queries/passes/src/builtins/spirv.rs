//! `__spirv_NAME`, where the name is that of an instruction or a built-in variable in SPIR-V's grammar.

use std::sync::LazyLock;

use rspirv::{
    grammar::INSTRUCTION_TABLE,
    spirv::{
        BuiltIn, ImageOperands,
        Op::{self as Spv, *},
        OpenclStd100Op as Cl,
    },
};
use rustc_hash::FxHashMap;
use spvd_ir::Builtin;

use super::{
    call::{Call, Recognised},
    groups::{dimensions, is_work_item_variable},
    numbers::{extended_instructions, split_modifiers},
};

static OPCODES: LazyLock<FxHashMap<&str, Spv>> =
    LazyLock::new(|| INSTRUCTION_TABLE.iter().map(|grammar| (grammar.opname, grammar.opcode)).collect());

/// The call's name is what follows `__spirv_`.
pub(super) fn recognise(call: &Call) -> Recognised {
    if let Some(name) = call.name.strip_prefix("ocl_") {
        return extended(name.split_once("_R").map_or(name, |(name, _)| name), call).map(Ok);
    }
    // Suffixes tell apart overloads that differ only in their result, and say how to round.
    let (stem, suffixes) = call.name.split_once('_').unwrap_or((call.name, ""));
    if let Some(&op) = OPCODES.get(stem) {
        return Some(Ok(instruction(op, suffixes, call)));
    }
    let variable: BuiltIn = match stem.strip_prefix("BuiltIn") {
        Some(name) => name.parse().ok()?,
        None => stem.parse().ok().filter(|&variable| is_work_item_variable(variable))?,
    };
    let axis = (0..).zip(["x", "y", "z"]).find(|row| row.1 == suffixes).map(|row| row.0);
    Some(Ok(Builtin::Variable { variable, axis }))
}

fn extended(name: &str, call: &Call) -> Option<Builtin> {
    let (_, op) = extended_instructions().find(|row| row.0 == name)?;
    // Some front ends leave a load's length to its result type.
    let lacks_length = matches!(op, Cl::vloadn | Cl::vload_halfn | Cl::vloada_halfn) && call.args.len() == 2;
    Some(Builtin::Extended { op, literal: lacks_length.then(|| call.result.lanes().into()) })
}

fn instruction(op: Spv, suffixes: &str, call: &Call) -> Builtin {
    match op {
        ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert | SatConvertSToU
        | SatConvertUToS => Builtin::Convert { op, modifiers: split_modifiers(call.name).1 },
        BuildNDRange => Builtin::BuildRange(dimensions(suffixes).unwrap_or(1)),
        SampledImage
        | ImageRead
        | ImageWrite
        | ImageSampleExplicitLod
        | ImageQuerySize
        | ImageQuerySizeLod
        | ImageQueryOrder
        | ImageQueryFormat
        | ImageQueryLevels
        | ImageQuerySamples => {
            let extension = match suffixes {
                _ if suffixes.starts_with("Ru") => ImageOperands::ZERO_EXTEND,
                _ if suffixes.starts_with('R') => ImageOperands::SIGN_EXTEND,
                _ => ImageOperands::NONE,
            };
            Builtin::Image(op, extension)
        }
        _ => Builtin::plain(op),
    }
}
