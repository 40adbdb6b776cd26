//! The execution modes that make a device's floats LLVM's.

use rspirv::spirv::{Capability, ExecutionMode};
use spvd_passes::FloatControl;

use crate::{Mode, Version, context::Context};

impl Context<'_> {
    pub fn ask_for_float_control(&mut self, control: FloatControl, bits: u16) {
        let (capability, mode) = match control {
            FloatControl::SpecialValues => {
                (Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve)
            }
            FloatControl::RoundToNearest => (Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
        };
        self.extension_before(Version(4), "SPV_KHR_float_controls");
        self.needs.capability(capability);
        self.needs.mode(Mode(mode, [u32::from(bits)].into_iter().collect()));
    }
}
