//! `convert_*`, `vload*` and `vstore*`, whose names spell their types and rounding.

use rspirv::spirv::{Decoration, FPRoundingMode, Op as Spv};
use spvd_ir::Type;

use super::{
    Call,
    signature::{Arg, is_integers, require},
};
use crate::writer::{Writer, Written};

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

/// What `_sat` and `_rte` and the like ask of a conversion.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Modifiers {
    saturates: bool,
    rounding: Option<FPRoundingMode>,
}

impl Modifiers {
    /// Takes them off the end of a name.
    pub fn split(name: &str) -> (&str, Self) {
        let rounded = ROUNDINGS.iter().find_map(|&(suffix, mode)| Some((name.strip_suffix(suffix)?, Some(mode))));
        let (name, rounding) = rounded.unwrap_or((name, None));
        let plain = name.strip_suffix("_sat");
        (plain.unwrap_or(name), Self { saturates: plain.is_some(), rounding })
    }
}

/// Takes a vector's length off the end of a name. Without one, it is 1.
fn split_length(name: &str) -> (&str, u16) {
    let lengths = [("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)];
    lengths.iter().find_map(|&(suffix, length)| Some((name.strip_suffix(suffix)?, length))).unwrap_or((name, 1))
}

impl Writer<'_> {
    pub(super) fn conversion_function(&mut self, call: &Call) -> Option<Written> {
        let (name, modifiers) = Modifiers::split(call.name.strip_prefix("convert_")?);
        let (name, length) = split_length(name);
        let unsigned = name.strip_prefix('u');
        let &(_, lane) = TYPE_NAMES.iter().find(|row| row.0 == unsigned.unwrap_or(name))?;
        let fits = require(call.result == lane.repeated(length));
        Some(fits.and_then(|()| self.convert_to(call, unsigned.is_none(), modifiers)))
    }

    fn convert_to(&mut self, call: &Call, to_signed: bool, modifiers: Modifiers) -> Written {
        let [value] = call.arguments()?;
        let from_float = self.arg_type(value).is_float();
        let from_signed = from_float || call.is_signed(0)?;
        let op = match (from_float, call.result.is_float(), from_signed, to_signed) {
            (true, true, ..) => Spv::FConvert,
            (true, false, _, true) => Spv::ConvertFToS,
            (true, false, _, false) => Spv::ConvertFToU,
            (false, true, true, _) => Spv::ConvertSToF,
            (false, true, false, _) => Spv::ConvertUToF,
            (false, false, true, false) if modifiers.saturates => Spv::SatConvertSToU,
            (false, false, false, true) if modifiers.saturates => Spv::SatConvertUToS,
            (false, false, true, _) => Spv::SConvert,
            (false, false, false, _) => Spv::UConvert,
        };
        self.convert(op, call.result, value, modifiers)
    }

    /// One of the instructions that convert numbers.
    pub(super) fn convert(&mut self, op: Spv, to: Type, value: Arg, modifiers: Modifiers) -> Written {
        let from = self.arg_type(value);
        let keeps_kind = match op {
            Spv::FConvert => to.is_float(),
            _ => matches!(op, Spv::SConvert | Spv::UConvert) && is_integers(to),
        };
        if from == to && keeps_kind {
            return self.arg(value).map(Some);
        }
        require(!(modifiers.saturates && to.is_float()))?;
        let converted = self.step(op, to, &[value]).and_then(|converted| self.arg(converted))?;
        if modifiers.saturates && !matches!(op, Spv::SatConvertSToU | Spv::SatConvertUToS) {
            self.decorate(converted.id, Decoration::SaturatedConversion, []);
        }
        if let Some(mode) = modifiers.rounding.filter(|_| from.is_float() || to.is_float()) {
            self.decorate(converted.id, Decoration::FPRoundingMode, [mode as u32]);
        }
        Ok(Some(converted))
    }

    pub(super) fn vector_memory_function(&mut self, call: &Call) -> Option<Written> {
        let (name, Modifiers { saturates: false, rounding }) = Modifiers::split(call.name) else { return None };
        let (name, length) = split_length(name);
        let instruction = match (name, length, rounding) {
            ("vload", 2.., None) => "vloadn",
            ("vload_half" | "vloada_half", 1, None) => "vload_half",
            ("vload_half", _, None) => "vload_halfn",
            ("vloada_half", _, None) => "vloada_halfn",
            ("vstore", 2.., None) => "vstoren",
            ("vstore_half" | "vstorea_half", 1, None) => "vstore_half",
            ("vstore_half" | "vstorea_half", 1, Some(_)) => "vstore_half_r",
            ("vstore_half", _, None) => "vstore_halfn",
            ("vstore_half", _, Some(_)) => "vstore_halfn_r",
            ("vstorea_half", _, None) => "vstorea_halfn",
            ("vstorea_half", _, Some(_)) => "vstorea_halfn_r",
            _ => return None,
        };
        let literal = match name.starts_with("vload") {
            true => (length > 1).then_some(length.into()),
            false => rounding.map(|mode| mode as u32),
        };
        let mut args = call.args.clone();
        args.extend(literal.map(Arg::from));
        self.named_extended(instruction, call, &args)
    }
}
