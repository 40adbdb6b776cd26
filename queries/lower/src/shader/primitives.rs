//! What geometry, task and mesh shaders emit, and the operations that end an invocation.

use rspirv::spirv::{Capability, Op as Spv};
use spvd_ir::{BlockId, Inst, Intrinsic, Op, Refusal, Traits, Value};

use crate::writer::{Operands, Writer, Written};

/// Each without a stream, and with one.
const GEOMETRY: [(Intrinsic, [Spv; 2]); 2] = [
    (Intrinsic::EmitVertex, [Spv::EmitVertex, Spv::EmitStreamVertex]),
    (Intrinsic::EndPrimitive, [Spv::EndPrimitive, Spv::EndStreamPrimitive]),
];

pub(super) fn write(writer: &mut Writer, intrinsic: Intrinsic, call: &Inst) -> Option<Written> {
    let (op, args) = match (intrinsic.find_in(&GEOMETRY), &call.args[..]) {
        (Some([plain, _]), [] | [Value::Int(_, 0)]) => (plain, &[][..]),
        (Some([_, with_stream]), stream) => {
            writer.cx.needs.capability(Capability::GeometryStreams);
            (with_stream, stream)
        }
        (None, counts) if intrinsic == Intrinsic::SetMeshOutputs => (Spv::SetMeshOutputsEXT, counts),
        _ => return intrinsic.is(Traits::TERMINATES).then_some(Ok(None)),
    };
    Some(writer.ids(args).map(|operands| {
        writer.statement(op, operands);
        None
    }))
}

impl Writer<'_> {
    /// The instruction for a block's `unreachable`, which may stand for the operation before it.
    pub fn dead_end(&mut self, block: BlockId) -> Result<(Spv, Operands), Refusal> {
        let function = self.function;
        let previous = function[block].insts.iter().rev().nth(1).map(|&inst| &function[inst]);
        Ok(match previous.map(|inst| (inst.op, &inst.args)) {
            Some((Op::Intrinsic(Intrinsic::Kill), _)) => (Spv::Kill, Operands::new()),
            Some((Op::Intrinsic(Intrinsic::Discard), _)) if !self.cx.target.can_demote() => {
                (Spv::Kill, Operands::new())
            }
            Some((Op::Intrinsic(Intrinsic::EmitMeshTasks), counts)) => (Spv::EmitMeshTasksEXT, self.ids(counts)?),
            _ => (Spv::Unreachable, Operands::new()),
        })
    }
}
