//! Work-group and sub-group functions.

use rspirv::spirv::{
    GroupOperation,
    Op::{self as Spv, *},
    Scope,
};
use spvd_ir::{Refusal, Slot};

use super::{
    Call,
    signature::{Arg, Args, mismatch},
};
use crate::writer::{Operands, Writer, Written};

/// Functions whose arguments are their instruction's, after the scope and perhaps a group operation.
const DIRECT: [(&str, Spv, Option<GroupOperation>); 22] = [
    ("all", GroupAll, None),
    ("any", GroupAny, None),
    ("elect", GroupNonUniformElect, None),
    ("non_uniform_all", GroupNonUniformAll, None),
    ("non_uniform_any", GroupNonUniformAny, None),
    ("non_uniform_all_equal", GroupNonUniformAllEqual, None),
    ("non_uniform_broadcast", GroupNonUniformBroadcast, None),
    ("broadcast_first", GroupNonUniformBroadcastFirst, None),
    ("ballot", GroupNonUniformBallot, None),
    ("inverse_ballot", GroupNonUniformInverseBallot, None),
    ("ballot_bit_extract", GroupNonUniformBallotBitExtract, None),
    ("ballot_bit_count", GroupNonUniformBallotBitCount, Some(GroupOperation::Reduce)),
    ("ballot_inclusive_scan", GroupNonUniformBallotBitCount, Some(GroupOperation::InclusiveScan)),
    ("ballot_exclusive_scan", GroupNonUniformBallotBitCount, Some(GroupOperation::ExclusiveScan)),
    ("ballot_find_lsb", GroupNonUniformBallotFindLSB, None),
    ("ballot_find_msb", GroupNonUniformBallotFindMSB, None),
    ("shuffle", GroupNonUniformShuffle, None),
    ("shuffle_xor", GroupNonUniformShuffleXor, None),
    ("shuffle_up", GroupNonUniformShuffleUp, None),
    ("shuffle_down", GroupNonUniformShuffleDown, None),
    ("rotate", GroupNonUniformRotateKHR, None),
    ("clustered_rotate", GroupNonUniformRotateKHR, None),
];

const SCANS: [(&str, GroupOperation); 4] = [
    ("reduce_", GroupOperation::Reduce),
    ("scan_inclusive_", GroupOperation::InclusiveScan),
    ("scan_exclusive_", GroupOperation::ExclusiveScan),
    ("clustered_reduce_", GroupOperation::ClusteredReduce),
];

/// The instructions for signed integers, unsigned integers and floats.
type Overloads = [Spv; 3];

/// Each operator where the whole group takes part, and where some of it may not.
#[rustfmt::skip]
const OPERATORS: [(&str, Overloads, Overloads); 10] = [
    ("add", [GroupIAdd, GroupIAdd, GroupFAdd], [GroupNonUniformIAdd, GroupNonUniformIAdd, GroupNonUniformFAdd]),
    ("mul", [GroupIMulKHR, GroupIMulKHR, GroupFMulKHR], [GroupNonUniformIMul, GroupNonUniformIMul, GroupNonUniformFMul]),
    ("min", [GroupSMin, GroupUMin, GroupFMin], [GroupNonUniformSMin, GroupNonUniformUMin, GroupNonUniformFMin]),
    ("max", [GroupSMax, GroupUMax, GroupFMax], [GroupNonUniformSMax, GroupNonUniformUMax, GroupNonUniformFMax]),
    ("and", [GroupBitwiseAndKHR; 3], [GroupNonUniformBitwiseAnd; 3]),
    ("or", [GroupBitwiseOrKHR; 3], [GroupNonUniformBitwiseOr; 3]),
    ("xor", [GroupBitwiseXorKHR; 3], [GroupNonUniformBitwiseXor; 3]),
    ("logical_and", [GroupLogicalAndKHR; 3], [GroupNonUniformLogicalAnd; 3]),
    ("logical_or", [GroupLogicalOrKHR; 3], [GroupNonUniformLogicalOr; 3]),
    ("logical_xor", [GroupLogicalXorKHR; 3], [GroupNonUniformLogicalXor; 3]),
];

/// The scope that a name starts with, and the rest of it.
pub(super) fn split_group(name: &str) -> Option<(Arg, &str)> {
    let groups = [("work_group_", Scope::Workgroup), ("sub_group_", Scope::Subgroup)];
    groups.iter().find_map(|&(prefix, scope)| Some(((scope as u32).into(), name.strip_prefix(prefix)?)))
}

impl Writer<'_> {
    pub(super) fn group_function(&mut self, call: &Call) -> Option<Written> {
        let (scope, name) = split_group(call.name)?;
        if name == "broadcast" {
            return Some(self.broadcast(call, scope));
        }
        let (op, operation) = match DIRECT.iter().find(|row| row.0 == name) {
            Some(&(_, op, operation)) => (Ok(op), operation),
            None => arithmetic(call, name).map(|(op, operation)| (op, Some(operation)))?,
        };
        let args = call.after([scope].into_iter().chain(operation.map(|operation| (operation as u32).into())));
        Some(op.and_then(|op| self.checked(op, call.result, &args)))
    }

    /// `clock_read_*`, which names the scope within which its readings can be compared.
    pub(super) fn clock_function(&mut self, call: &Call) -> Option<Written> {
        let name = call.name.strip_prefix("clock_read_")?;
        let scope = match name.strip_prefix("hilo_").unwrap_or(name) {
            "device" => Scope::Device,
            "work_group" => Scope::Workgroup,
            "sub_group" => Scope::Subgroup,
            _ => return None,
        };
        Some(self.checked(ReadClockKHR, call.result, &call.after([(scope as u32).into()])))
    }

    /// An id in two or three dimensions comes as that many arguments.
    fn broadcast(&mut self, call: &Call, scope: Arg) -> Written {
        let mut args: Args = call.after([scope]);
        if let 4 | 5 = args.len() {
            let ty = self.size_type().repeated(args.len() as u16 - 2);
            let axes = args.drain(2..).map(|axis| self.operand(Slot::Size, ty, axis));
            let axes: Operands = axes.collect::<Result<_, _>>()?;
            args.push(Arg::Computed(ty, self.compute(CompositeConstruct, ty, axes)?));
        }
        self.checked(GroupBroadcast, call.result, &args)
    }
}

/// The instruction for a name such as `non_uniform_scan_inclusive_max`.
fn arithmetic(call: &Call, name: &str) -> Option<(Result<Spv, Refusal>, GroupOperation)> {
    let non_uniform = name.strip_prefix("non_uniform_");
    let name = non_uniform.unwrap_or(name);
    let (name, operation) = SCANS.iter().find_map(|row| Some((name.strip_prefix(row.0)?, row.1)))?;
    let &(_, whole, partial) = OPERATORS.iter().find(|row| row.0 == name)?;
    let is_partial = non_uniform.is_some() || operation == GroupOperation::ClusteredReduce;
    let [signed, unsigned, float] = if is_partial { partial } else { whole };
    let op = match call.result {
        ty if ty.is_float() => Ok(float),
        ty if ty.is_int() => call.is_signed(0).map(|is_signed| if is_signed { signed } else { unsigned }),
        _ => Err(mismatch()),
    };
    Some((op, operation))
}
