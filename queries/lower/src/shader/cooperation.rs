//! Derivatives, `discard` and barriers: the operations that not every stage has.

use rspirv::spirv::{BuiltIn, Capability, MemorySemantics, Op as Spv, Scope};
use spvd_ir::{Inst, Intrinsic, Refusal, StageUse, Type, refuse};

use super::checks::expect;
use crate::{
    code::words,
    writer::{Typed, Writer, Written},
};

const DERIVATIVES: [(Intrinsic, Spv); 7] = [
    (Intrinsic::Ddx, Spv::DPdx),
    (Intrinsic::Ddy, Spv::DPdy),
    (Intrinsic::Fwidth, Spv::Fwidth),
    (Intrinsic::DdxCoarse, Spv::DPdxCoarse),
    (Intrinsic::DdyCoarse, Spv::DPdyCoarse),
    (Intrinsic::DdxFine, Spv::DPdxFine),
    (Intrinsic::DdyFine, Spv::DPdyFine),
];

const DEVICE_MEMORY: MemorySemantics = MemorySemantics::UNIFORM_MEMORY.union(MemorySemantics::IMAGE_MEMORY);

const ALL_MEMORY: MemorySemantics = DEVICE_MEMORY.union(MemorySemantics::WORKGROUP_MEMORY);

/// Each with whether it also waits for the workgroup.
const BARRIERS: [(Intrinsic, (Scope, MemorySemantics, bool)); 6] = [
    (Intrinsic::GroupBarrier, (Scope::Workgroup, MemorySemantics::WORKGROUP_MEMORY, false)),
    (Intrinsic::GroupBarrierWithSync, (Scope::Workgroup, MemorySemantics::WORKGROUP_MEMORY, true)),
    (Intrinsic::DeviceBarrier, (Scope::Device, DEVICE_MEMORY, false)),
    (Intrinsic::DeviceBarrierWithSync, (Scope::Device, DEVICE_MEMORY, true)),
    (Intrinsic::AllBarrier, (Scope::Device, ALL_MEMORY, false)),
    (Intrinsic::AllBarrierWithSync, (Scope::Device, ALL_MEMORY, true)),
];

pub(super) fn write(writer: &mut Writer, intrinsic: Intrinsic, call: &Inst) -> Option<Written> {
    if let Some(op) = intrinsic.find_in(&DERIVATIVES) {
        return Some(writer.derivative(op, call).map(Some));
    }
    match intrinsic.find_in(&BARRIERS) {
        Some((scope, memory, synchronised)) => writer.shader_barrier(scope, memory, synchronised),
        None if intrinsic == Intrinsic::IsHelperInvocation => {
            return Some(writer.load_input(BuiltIn::HelperInvocation, Type::BOOL).map(Some));
        }
        None if matches!(intrinsic, Intrinsic::ControlBarrier | Intrinsic::MemoryBarrier) => {
            return Some(writer.general_barrier(call).map(|()| None));
        }
        None if intrinsic == Intrinsic::ReadClock => return Some(writer.read_clock(call).map(Some)),
        None if intrinsic == Intrinsic::Discard => writer.discard(),
        None => return None,
    }
    Some(Ok(None))
}

impl Writer<'_> {
    /// Vulkan differentiates only 32-bit floats, so others are converted there and back.
    fn derivative(&mut self, op: Spv, call: &Inst) -> Result<Typed, Refusal> {
        expect(matches!(call.ty.lane(), Type::F16 | Type::F32))?;
        if !matches!(op, Spv::DPdx | Spv::DPdy | Spv::Fwidth) {
            self.cx.needs.capability(Capability::DerivativeControl);
        }
        let (value, floats) = (self.value(call.args[0])?, self.cx.ty(call.ty.with_lane(Type::F32))?);
        if value.ty == floats {
            return Ok(self.op(op, floats, words![value]));
        }
        let widened = self.op(Spv::FConvert, floats, words![value]);
        let derivative = self.op(op, floats, words![widened]);
        Ok(self.op(Spv::FConvert, value.ty, words![derivative]))
    }

    fn shader_barrier(&mut self, scope: Scope, memory: MemorySemantics, synchronised: bool) {
        self.cx.needs.orders_resources |= memory.intersects(DEVICE_MEMORY);
        let semantics = (memory | MemorySemantics::ACQUIRE_RELEASE).bits();
        let operands = [Scope::Workgroup as u32, scope as u32, semantics].map(|number| self.cx.u32(number).into());
        match synchronised {
            true => self.statement(Spv::ControlBarrier, operands),
            false => self.statement(Spv::MemoryBarrier, operands.into_iter().skip(1)),
        }
    }

    fn discard(&mut self) {
        if self.cx.target.can_demote() {
            self.cx.needs.capability(Capability::DemoteToHelperInvocation);
            self.statement(Spv::DemoteToHelperInvocation, []);
        }
    }

    /// A barrier in SPIR-V's own terms, made into the nearest that is as strong and that Vulkan's memory model has.
    fn general_barrier(&mut self, call: &Inst) -> Result<(), Refusal> {
        let mut numbers = call.args.iter().rev().map(|arg| arg.as_unsigned().unwrap_or(0) as u32);
        let memory = MemorySemantics::from_bits_truncate(numbers.next().unwrap_or(0)) & ALL_MEMORY;
        let (scope, semantics) = match numbers.next().and_then(Scope::from_u32) {
            None => refuse!("this is no scope of SPIR-V"),
            Some(scope) if scope == Scope::Invocation || memory.is_empty() => {
                (Scope::Invocation, MemorySemantics::RELAXED)
            }
            Some(scope @ (Scope::Subgroup | Scope::Workgroup)) => (scope, memory | MemorySemantics::ACQUIRE_RELEASE),
            Some(_) => (Scope::Device, memory | MemorySemantics::ACQUIRE_RELEASE),
        };
        let execution = numbers.next().map(Scope::from_u32);
        match execution {
            Some(Some(Scope::Workgroup)) => self.cx.needs.stage_use(StageUse::Workgroup),
            None | Some(Some(Scope::Subgroup)) => {}
            _ => refuse!("Vulkan can wait only for a workgroup or a subgroup"),
        }
        if scope == Scope::Workgroup {
            self.cx.needs.stage_use(StageUse::Workgroup);
        }
        if scope == Scope::Subgroup || execution == Some(Some(Scope::Subgroup)) {
            self.cx.needs.capability(Capability::GroupNonUniform);
        }
        self.cx.needs.orders_resources |= semantics.intersects(DEVICE_MEMORY);
        let operands = words![self.cx.u32(scope as u32), self.cx.u32(semantics.bits())];
        match execution.flatten() {
            Some(execution) => {
                let execution = self.cx.u32(execution as u32);
                self.statement(Spv::ControlBarrier, words![execution].into_iter().chain(operands));
            }
            None if scope == Scope::Invocation => {}
            None => self.statement(Spv::MemoryBarrier, operands),
        }
        Ok(())
    }

    fn read_clock(&mut self, call: &Inst) -> Result<Typed, Refusal> {
        let scope = call.args[0].as_unsigned().and_then(|number| Scope::from_u32(number as u32));
        let Some(scope @ (Scope::Subgroup | Scope::Device)) = scope else {
            refuse!("Vulkan has a clock only for a subgroup and for the device");
        };
        self.cx.needs.capability(Capability::ShaderClockKHR);
        self.cx.needs.extension("SPV_KHR_shader_clock");
        let (ty, scope) = (self.cx.ty(call.ty)?, self.cx.u32(scope as u32));
        Ok(self.op(Spv::ReadClockKHR, ty, words![scope]))
    }
}
