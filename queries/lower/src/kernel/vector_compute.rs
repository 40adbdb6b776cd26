//! Intel's vector compute, as SYCL's explicit SIMD uses it. A driver has another compiler for a function so marked.

use rspirv::spirv::{Capability, Decoration, ExecutionMode, FPRoundingMode};
use spvd_ir::{Header, Refusal, Type, refuse};

use crate::{Global, Mode, writer::Writer};

const MARKINGS: [(&str, Decoration); 3] = [
    ("VCFunction", Decoration::VectorComputeFunctionINTEL),
    ("VCStackCall", Decoration::StackCallINTEL),
    ("VCCallable", Decoration::VectorComputeCallableFunctionINTEL),
];

/// By bits 4 and 5 of `"VCFloatControl"`.
const ROUNDINGS: [FPRoundingMode; 4] =
    [FPRoundingMode::RTE, FPRoundingMode::RTP, FPRoundingMode::RTN, FPRoundingMode::RTZ];

impl Writer<'_> {
    /// For a function that has been written.
    pub fn keep_vector_compute(&mut self, header: &Header) -> Result<(), Refusal> {
        if header.attribute("VCFunction").is_none() {
            return Ok(());
        }
        let itself = self.cx.key(Global::Function(self.symbol, self.role)).into();
        self.cx.needs.extended_capability(Capability::VectorComputeINTEL);
        for (_, marking) in MARKINGS.into_iter().filter(|row| header.attribute(row.0).is_some()) {
            self.decorate(itself, marking, []);
        }
        let number = |key| header.attribute(key).map_or(Ok(0), str::parse::<u32>);
        let (Ok(local_bytes), Ok(control)) = (number("VCSLMSize"), number("VCFloatControl")) else {
            refuse!("`\"VCSLMSize\"` and `\"VCFloatControl\"` must be numbers");
        };
        if local_bytes != 0 {
            self.cx.needs.mode(Mode(ExecutionMode::SharedLocalMemorySizeINTEL, [local_bytes].into_iter().collect()));
        }
        if control & !0x30 != 0 {
            refuse!("of `\"VCFloatControl\"`, only the rounding mode is supported");
        }
        if control != 0 {
            self.cx.needs.extended_capability(Capability::FunctionFloatControlINTEL);
            // It is for floats of one width, and a function can have only one.
            if self.cx.types.contains(Type::F16) || self.cx.types.contains(Type::F64) {
                refuse!("`\"VCFloatControl\"` can set the rounding mode only of a function that has no half or double");
            }
            self.decorate(itself, Decoration::FunctionRoundingModeINTEL, [32, ROUNDINGS[control as usize >> 4] as u32]);
        }
        Ok(())
    }
}
