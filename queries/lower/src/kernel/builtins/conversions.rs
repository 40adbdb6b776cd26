//! Conversions that round or saturate.

use rspirv::spirv::{Decoration, Op as Spv};
use spvd_ir::Modifiers;

use super::{
    call::Call,
    signature::{is_integers, require},
};
use crate::writer::{Writer, Written};

impl Writer<'_> {
    pub(super) fn convert(&mut self, op: Spv, call: &Call, modifiers: Modifiers) -> Written {
        let [value] = call.arguments()?;
        let (from, to) = (self.arg_type(value), call.result);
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
}
