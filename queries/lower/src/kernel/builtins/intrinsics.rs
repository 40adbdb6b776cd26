//! The intrinsics that only a kernel writes this way.

use rspirv::spirv::{MemorySemantics, Op as Spv, OpenclStd100Op as Cl, Scope};
use spvd_ir::{Inst, Intrinsic, Refusal, Value, refuse};

use super::{call::Call, signature::Arg};
use crate::writer::{Writer, Written};

/// Those that are an instruction of `OpenCL.std`.
const EXTENDED: [(Intrinsic, Cl); 7] = [
    (Intrinsic::Length, Cl::length),
    (Intrinsic::Distance, Cl::distance),
    (Intrinsic::Normalize, Cl::normalize),
    (Intrinsic::SmoothStep, Cl::smoothstep),
    (Intrinsic::RSqrt, Cl::rsqrt),
    (Intrinsic::Degrees, Cl::degrees),
    (Intrinsic::Radians, Cl::radians),
];

/// Those that are an instruction on the sub-group.
const SUB_GROUP: [(Intrinsic, Spv); 5] = [
    (Intrinsic::WaveBallot, Spv::GroupNonUniformBallot),
    (Intrinsic::WaveReadLane, Spv::GroupNonUniformShuffle),
    (Intrinsic::WaveAll, Spv::GroupNonUniformAll),
    (Intrinsic::WaveAny, Spv::GroupNonUniformAny),
    (Intrinsic::WaveIsFirstLane, Spv::GroupNonUniformElect),
];

impl Writer<'_> {
    pub fn kernel_intrinsic(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Written {
        match (intrinsic, &inst.args[..]) {
            (Intrinsic::Memcpy, _) => return self.copy_memory(inst),
            (Intrinsic::Initialize, &[address @ Value::Global(variable, _)]) => {
                return self.initialize(variable, address);
            }
            _ => {}
        }
        let Some(written) = self.spv_intrinsic(intrinsic, &Call::new(inst, None)) else {
            refuse!("`{intrinsic}` is not supported in kernels");
        };
        written.map_err(|refusal| Refusal::new(format!("cannot call `{intrinsic}`: {}", refusal.message)))
    }

    fn spv_intrinsic(&mut self, intrinsic: Intrinsic, call: &Call) -> Option<Written> {
        if let Some(instruction) = intrinsic.find_in(&EXTENDED) {
            return Some(self.opencl_std(instruction, call, &call.args));
        }
        if let Some(op) = intrinsic.find_in(&SUB_GROUP) {
            return Some(self.checked(op, call.result, &call.after([(Scope::Subgroup as u32).into()])));
        }
        Some(match intrinsic {
            Intrinsic::GenericCastToPtrExplicit => self.cast_from_generic(Spv::GenericCastToPtrExplicit, call),
            Intrinsic::ConstantSampler => self.constant_sampler(call),
            Intrinsic::FDot => self.float_dot(call),
            Intrinsic::GroupBarrierWithSync => {
                let semantics = MemorySemantics::SEQUENTIALLY_CONSISTENT | MemorySemantics::WORKGROUP_MEMORY;
                let operands = [Scope::Workgroup as u32, Scope::Workgroup as u32, semantics.bits()].map(Arg::from);
                self.checked(Spv::ControlBarrier, call.result, &call.after(operands))
            }
            _ => return self.work_item_intrinsic(intrinsic, call),
        })
    }
}
