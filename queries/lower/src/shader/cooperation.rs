//! Derivatives, `discard` and barriers: the operations that not every stage has.

use rspirv::spirv::{BuiltIn, Capability, MemorySemantics, Op as Spv, Scope};
use spvd_ir::{BlockId, Inst, Intrinsic, Op, Refusal, Type};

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

    /// Whether the block's `unreachable` stands for the `discard` before it.
    pub fn ends_in_kill(&self, block: BlockId) -> bool {
        let previous = self.function[block].insts.iter().rev().nth(1).map(|&inst| self.function[inst].op);
        !self.cx.target.can_demote() && previous == Some(Op::Intrinsic(Intrinsic::Discard))
    }
}
