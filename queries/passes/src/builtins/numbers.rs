//! The functions of OpenCL C that compute, convert, load and store numbers.

use std::sync::LazyLock;

use rspirv::{
    grammar::OPENCL_STD_100_INSTRUCTION_TABLE,
    spirv::{FPRoundingMode, Op as Spv, OpenclStd100Op as Cl},
};
use rustc_hash::FxHashMap;
use spvd_ir::{Builtin, Modifiers, Refusal, Type};

use super::call::{Call, Recognised, no_overload};

const ROUNDINGS: [(&str, FPRoundingMode); 4] = [
    ("_rte", FPRoundingMode::RTE),
    ("_rtz", FPRoundingMode::RTZ),
    ("_rtp", FPRoundingMode::RTP),
    ("_rtn", FPRoundingMode::RTN),
];

const TYPE_NAMES: [(&str, Type); 7] = [
    ("char", Type::I8),
    ("short", Type::I16),
    ("int", Type::I32),
    ("long", Type::I64),
    ("half", Type::F16),
    ("float", Type::F32),
    ("double", Type::F64),
];

/// Takes a vector's length off the end of a name. Without one, it is 1.
fn split_length(name: &str) -> (&str, u16) {
    let lengths = [("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)];
    lengths.iter().find_map(|&(suffix, length)| Some((name.strip_suffix(suffix)?, length))).unwrap_or((name, 1))
}

const RELATIONS: [(&str, Spv); 18] = [
    ("isequal", Spv::FOrdEqual),
    ("isnotequal", Spv::FUnordNotEqual),
    ("isgreater", Spv::FOrdGreaterThan),
    ("isgreaterequal", Spv::FOrdGreaterThanEqual),
    ("isless", Spv::FOrdLessThan),
    ("islessequal", Spv::FOrdLessThanEqual),
    ("islessgreater", Spv::FOrdNotEqual),
    ("isordered", Spv::Ordered),
    ("isunordered", Spv::Unordered),
    ("isfinite", Spv::IsFinite),
    ("isinf", Spv::IsInf),
    ("isnan", Spv::IsNan),
    ("isnormal", Spv::IsNormal),
    ("signbit", Spv::SignBitSet),
    ("bit_reverse", Spv::BitReverse),
    ("bitfield_insert", Spv::BitFieldInsert),
    ("bitfield_extract_signed", Spv::BitFieldSExtract),
    ("bitfield_extract_unsigned", Spv::BitFieldUExtract),
];

/// Which factors are signed in a name such as `dot_acc_sat_4x8packed_us_int`.
fn packed_dot_signs(name: &str) -> Option<[bool; 2]> {
    let signs = name.strip_prefix("dot_4x8packed_").or_else(|| name.strip_prefix("dot_acc_sat_4x8packed_"))?;
    matches!(signs, "uu_uint" | "ss_int" | "us_int" | "su_int").then(|| [0, 1].map(|at| signs.as_bytes()[at] == b's'))
}

/// The instructions of `OpenCL.std`, by their names in its grammar.
pub(super) fn extended_instructions() -> impl Iterator<Item = (&'static str, Cl)> {
    let known = OPENCL_STD_100_INSTRUCTION_TABLE.iter();
    known.filter_map(|grammar| Some((grammar.opname, Cl::from_u32(grammar.opcode.into())?)))
}

/// Each function's instructions for signed integers, unsigned integers and floats.
static MATHS: LazyLock<FxHashMap<&str, [Option<Cl>; 3]>> = LazyLock::new(|| {
    let mut functions = FxHashMap::<_, [_; 3]>::with_capacity_and_hasher(160, Default::default());
    for (name, instruction) in extended_instructions().filter(|(name, _)| !name.starts_with('v')) {
        let (name, kinds) = match (name, name.split_at(2)) {
            (_, ("s_", name)) => (name, 0..1),
            (_, ("u_", name)) => (name, 1..2),
            ("fclamp", _) => ("clamp", 2..3),
            ("fmax_common", _) => ("max", 2..3),
            ("fmin_common", _) => ("min", 2..3),
            _ => (name, 0..3),
        };
        functions.entry(name).or_default()[kinds].fill(Some(instruction));
    }
    functions
});

/// A maths, integer, common or geometric function.
pub(super) fn maths(call: &Call) -> Recognised {
    let op = call.overload(*MATHS.get(call.name)?).and_then(|op| op.ok_or_else(no_overload));
    Some(op.map(|op| Builtin::Extended { op, literal: None }))
}

pub(super) fn relational(call: &Call) -> Recognised {
    Some(Ok(match call.name {
        "dot" if call.result.is_float() => Builtin::plain(Spv::Dot),
        "dot" | "dot_acc_sat" => {
            return Some(call.is_signed(0).and_then(|first| Ok(Builtin::IntegerDot([first, call.is_signed(1)?]))));
        }
        "any" => Builtin::TestSigns(Spv::Any),
        "all" => Builtin::TestSigns(Spv::All),
        name if let Some(signs) = packed_dot_signs(name) => Builtin::IntegerDot(signs),
        name => Builtin::plain(RELATIONS.iter().find(|row| row.0 == name)?.1),
    }))
}

/// Takes `_sat` and a rounding mode off the end of a name.
pub(super) fn split_modifiers(name: &str) -> (&str, Modifiers) {
    let rounded = ROUNDINGS.iter().find_map(|&(suffix, mode)| Some((name.strip_suffix(suffix)?, Some(mode))));
    let (name, rounding) = rounded.unwrap_or((name, None));
    let plain = name.strip_suffix("_sat");
    (plain.unwrap_or(name), Modifiers { saturates: plain.is_some(), rounding })
}

pub(super) fn conversion(call: &Call) -> Recognised {
    let (name, modifiers) = split_modifiers(call.name.strip_prefix("convert_")?);
    let (name, length) = split_length(name);
    let unsigned = name.strip_prefix('u');
    let &(_, lane) = TYPE_NAMES.iter().find(|row| row.0 == unsigned.unwrap_or(name))?;
    Some(match *call.args {
        [from] if call.result == lane.repeated(length) => {
            converting(call, from, unsigned.is_none(), modifiers).map(|op| Builtin::Convert { op, modifiers })
        }
        _ => Err(no_overload()),
    })
}

fn converting(call: &Call, from: Type, to_signed: bool, modifiers: Modifiers) -> Result<Spv, Refusal> {
    let from_signed = from.is_float() || call.is_signed(0)?;
    Ok(match (from.is_float(), call.result.is_float(), from_signed, to_signed) {
        (true, true, ..) => Spv::FConvert,
        (true, false, _, true) => Spv::ConvertFToS,
        (true, false, _, false) => Spv::ConvertFToU,
        (false, true, true, _) => Spv::ConvertSToF,
        (false, true, false, _) => Spv::ConvertUToF,
        (false, false, true, false) if modifiers.saturates => Spv::SatConvertSToU,
        (false, false, false, true) if modifiers.saturates => Spv::SatConvertUToS,
        (false, false, true, _) => Spv::SConvert,
        (false, false, false, _) => Spv::UConvert,
    })
}

/// `vload*` and `vstore*`.
pub(super) fn vector_access(call: &Call) -> Recognised {
    let (name, Modifiers { saturates: false, rounding }) = split_modifiers(call.name) else { return None };
    let (name, length) = split_length(name);
    let op = match (name, length, rounding) {
        ("vload", 2.., None) => Cl::vloadn,
        ("vload_half" | "vloada_half", 1, None) => Cl::vload_half,
        ("vload_half", _, None) => Cl::vload_halfn,
        ("vloada_half", _, None) => Cl::vloada_halfn,
        ("vstore", 2.., None) => Cl::vstoren,
        ("vstore_half" | "vstorea_half", 1, None) => Cl::vstore_half,
        ("vstore_half" | "vstorea_half", 1, Some(_)) => Cl::vstore_half_r,
        ("vstore_half", _, None) => Cl::vstore_halfn,
        ("vstore_half", _, Some(_)) => Cl::vstore_halfn_r,
        ("vstorea_half", _, None) => Cl::vstorea_halfn,
        ("vstorea_half", _, Some(_)) => Cl::vstorea_halfn_r,
        _ => return None,
    };
    let literal = match name.starts_with("vload") {
        true => (length > 1).then_some(length.into()),
        false => rounding.map(|mode| mode as u32),
    };
    Some(Ok(Builtin::Extended { op, literal }))
}
