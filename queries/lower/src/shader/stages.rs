//! Derivatives, `discard` and barriers: the operations that not every stage has.

use rspirv::spirv::{Capability, MemorySemantics, Op as Spv, Scope};
use spvd_ir::{BlockId, Inst, Op, Refusal, Type};

use super::calls::{expect, row};
use crate::{
    StageUse, Target, Version,
    code::words,
    writer::{Typed, Writer, Written},
};

const DERIVATIVES: [(&str, Spv); 7] = [
    ("ddx", Spv::DPdx),
    ("ddy", Spv::DPdy),
    ("fwidth", Spv::Fwidth),
    ("ddx.coarse", Spv::DPdxCoarse),
    ("ddy.coarse", Spv::DPdyCoarse),
    ("ddx.fine", Spv::DPdxFine),
    ("ddy.fine", Spv::DPdyFine),
];

const DEVICE_MEMORY: MemorySemantics = MemorySemantics::UNIFORM_MEMORY.union(MemorySemantics::IMAGE_MEMORY);

/// Each may be followed by `.with.group.sync`.
const BARRIERS: [(&str, (Scope, MemorySemantics)); 3] = [
    ("group.memory.barrier", (Scope::Workgroup, MemorySemantics::WORKGROUP_MEMORY)),
    ("device.memory.barrier", (Scope::Device, DEVICE_MEMORY)),
    ("all.memory.barrier", (Scope::Device, DEVICE_MEMORY.union(MemorySemantics::WORKGROUP_MEMORY))),
];

impl Target {
    /// Whether a discarded fragment can go on as a helper without an extension. If not, `discard` ends its block.
    pub(crate) fn can_demote(&self) -> bool {
        self.has(Version(6))
    }
}

pub(super) fn write(writer: &mut Writer, name: &str, call: &Inst) -> Option<Written> {
    if let Some(op) = row(&DERIVATIVES, name) {
        return Some(writer.derivative(op, call).map(Some));
    }
    let synchronised = name.strip_suffix(".with.group.sync");
    match row(&BARRIERS, synchronised.unwrap_or(name)) {
        Some((scope, memory)) => writer.shader_barrier(scope, memory, synchronised.is_some()),
        None if name == "discard" => writer.discard(),
        None => return None,
    }
    Some(writer.expect_types(call, Type::Void, &[]).map(|()| None))
}

impl Writer<'_> {
    /// Vulkan differentiates only 32-bit floats, so others are converted there and back.
    fn derivative(&mut self, op: Spv, call: &Inst) -> Result<Typed, Refusal> {
        expect(matches!(call.ty.lane(), Type::F16 | Type::F32))?;
        self.expect_types(call, call.ty, &[call.ty])?;
        self.cx.needs.stage_use(StageUse::Derivatives);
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
        if synchronised || scope == Scope::Workgroup {
            self.cx.needs.stage_use(StageUse::Workgroup);
        }
        self.cx.needs.orders_resources |= memory.intersects(DEVICE_MEMORY);
        let semantics = (memory | MemorySemantics::ACQUIRE_RELEASE).bits();
        let operands = [Scope::Workgroup as u32, scope as u32, semantics].map(|number| self.cx.u32(number).into());
        match synchronised {
            true => self.statement(Spv::ControlBarrier, operands),
            false => self.statement(Spv::MemoryBarrier, operands.into_iter().skip(1)),
        }
    }

    fn discard(&mut self) {
        self.cx.needs.stage_use(StageUse::Discard);
        if self.cx.target.can_demote() {
            self.cx.needs.capability(Capability::DemoteToHelperInvocation);
            self.statement(Spv::DemoteToHelperInvocation, []);
        }
    }

    /// Whether the block's `unreachable` stands for the `discard` before it.
    pub fn ends_in_kill(&self, block: BlockId) -> bool {
        let previous = self.function[block].insts.iter().rev().nth(1).map(|&inst| self.function[inst].op);
        !self.cx.target.can_demote()
            && matches!(previous, Some(Op::Intrinsic(name)) if self.cx.pool[name] == *"spv.discard")
    }
}
