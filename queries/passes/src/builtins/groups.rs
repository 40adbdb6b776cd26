//! The functions of work-items and their groups, of pipes, and of device enqueue.

use rspirv::spirv::{
    BuiltIn, GroupOperation,
    Op::{self as Spv, *},
    Scope,
};
use spvd_ir::Builtin;

use super::call::{Call, Recognised};

/// Each without `get_`.
const WORK_ITEMS: [(&str, BuiltIn); 22] = [
    ("global_id", BuiltIn::GlobalInvocationId),
    ("local_id", BuiltIn::LocalInvocationId),
    ("group_id", BuiltIn::WorkgroupId),
    ("global_size", BuiltIn::GlobalSize),
    ("local_size", BuiltIn::WorkgroupSize),
    ("num_groups", BuiltIn::NumWorkgroups),
    ("global_offset", BuiltIn::GlobalOffset),
    ("enqueued_local_size", BuiltIn::EnqueuedWorkgroupSize),
    ("work_dim", BuiltIn::WorkDim),
    ("global_linear_id", BuiltIn::GlobalLinearId),
    ("local_linear_id", BuiltIn::LocalInvocationIndex),
    ("sub_group_size", BuiltIn::SubgroupSize),
    ("max_sub_group_size", BuiltIn::SubgroupMaxSize),
    ("num_sub_groups", BuiltIn::NumSubgroups),
    ("enqueued_num_sub_groups", BuiltIn::NumEnqueuedSubgroups),
    ("sub_group_id", BuiltIn::SubgroupId),
    ("sub_group_local_id", BuiltIn::SubgroupLocalInvocationId),
    ("sub_group_eq_mask", BuiltIn::SubgroupEqMask),
    ("sub_group_ge_mask", BuiltIn::SubgroupGeMask),
    ("sub_group_gt_mask", BuiltIn::SubgroupGtMask),
    ("sub_group_le_mask", BuiltIn::SubgroupLeMask),
    ("sub_group_lt_mask", BuiltIn::SubgroupLtMask),
];

/// Functions whose arguments are their instruction's, after the scope and perhaps a group operation.
const FUNCTIONS: [(&str, Spv, Option<GroupOperation>); 22] = [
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

/// Each function of pipes with its instruction, and the one for a whole group if there is one.
const PIPES: [(&str, Spv, Option<Spv>); 10] = [
    ("read_pipe_2", ReadPipe, None),
    ("write_pipe_2", WritePipe, None),
    ("read_pipe_4", ReservedReadPipe, None),
    ("write_pipe_4", ReservedWritePipe, None),
    ("reserve_read_pipe", ReserveReadPipePackets, Some(GroupReserveReadPipePackets)),
    ("reserve_write_pipe", ReserveWritePipePackets, Some(GroupReserveWritePipePackets)),
    ("commit_read_pipe", CommitReadPipe, Some(GroupCommitReadPipe)),
    ("commit_write_pipe", CommitWritePipe, Some(GroupCommitWritePipe)),
    ("get_pipe_num_packets", GetNumPipePackets, None),
    ("get_pipe_max_packets", GetMaxPipePackets, None),
];

const EVENTS: [(&str, Spv); 9] = [
    ("get_default_queue", GetDefaultQueue),
    ("enqueue_marker", EnqueueMarker),
    ("retain_event", RetainEvent),
    ("release_event", ReleaseEvent),
    ("create_user_event", CreateUserEvent),
    ("is_valid_event", IsValidEvent),
    ("set_user_event_status", SetUserEventStatus),
    ("capture_event_profiling_info", CaptureEventProfilingInfo),
    ("is_valid_reserve_id", IsValidReserveId),
];

/// Each query, and whether it takes a range.
const QUERIES: [(&str, Spv, bool); 5] = [
    ("get_kernel_work_group_size_impl", GetKernelWorkGroupSize, false),
    ("get_kernel_preferred_work_group_size_multiple_impl", GetKernelPreferredWorkGroupSizeMultiple, false),
    ("get_kernel_preferred_work_group_multiple_impl", GetKernelPreferredWorkGroupSizeMultiple, false),
    ("get_kernel_max_sub_group_size_for_ndrange_impl", GetKernelNDrangeMaxSubGroupSize, true),
    ("get_kernel_sub_group_count_for_ndrange_impl", GetKernelNDrangeSubGroupCount, true),
];

/// The scope that a name starts with, and the rest of it.
fn split_group(name: &str) -> Option<(Scope, &str)> {
    let groups = [("work_group_", Scope::Workgroup), ("sub_group_", Scope::Subgroup)];
    groups.iter().find_map(|&(prefix, scope)| Some((scope, name.strip_prefix(prefix)?)))
}

/// 2 from `2D`.
pub(super) fn dimensions(suffix: &str) -> Option<u64> {
    (1..).zip(["1D", "2D", "3D"]).find(|row| row.1 == suffix).map(|row| row.0)
}

pub(super) fn is_work_item_variable(variable: BuiltIn) -> bool {
    WORK_ITEMS.iter().any(|row| row.1 == variable)
}

pub(super) fn work_item(call: &Call) -> Recognised {
    let name = call.name.strip_prefix("get_")?;
    WORK_ITEMS.iter().find(|row| row.0 == name).map(|row| Ok(Builtin::Variable { variable: row.1, axis: None }))
}

pub(super) fn collective(call: &Call) -> Recognised {
    let (scope, name) = split_group(call.name)?;
    if name == "broadcast" {
        return Some(Ok(Builtin::Broadcast(scope)));
    }
    let (op, operation) = match FUNCTIONS.iter().find(|row| row.0 == name) {
        Some(&(_, op, operation)) => (Ok(op), operation),
        None => arithmetic(name).map(|(overloads, operation)| (call.overload(overloads), Some(operation)))?,
    };
    Some(op.map(|op| Builtin::Instruction { op, scope: Some(scope), operation }))
}

/// The instructions for a name such as `non_uniform_scan_inclusive_max`.
fn arithmetic(name: &str) -> Option<(Overloads, GroupOperation)> {
    let non_uniform = name.strip_prefix("non_uniform_");
    let name = non_uniform.unwrap_or(name);
    let (name, operation) = SCANS.iter().find_map(|row| Some((name.strip_prefix(row.0)?, row.1)))?;
    let &(_, whole, partial) = OPERATORS.iter().find(|row| row.0 == name)?;
    let is_partial = non_uniform.is_some() || operation == GroupOperation::ClusteredReduce;
    Some((if is_partial { partial } else { whole }, operation))
}

/// `clock_read_*`, which names the scope within which its readings can be compared.
pub(super) fn clock(call: &Call) -> Recognised {
    let name = call.name.strip_prefix("clock_read_")?;
    let scope = match name.strip_prefix("hilo_").unwrap_or(name) {
        "device" => Scope::Device,
        "work_group" => Scope::Workgroup,
        "sub_group" => Scope::Subgroup,
        _ => return None,
    };
    Some(Ok(Builtin::Instruction { op: ReadClockKHR, scope: Some(scope), operation: None }))
}

/// Clang calls these by plain names, with each packet's size and alignment as the last arguments.
pub(super) fn pipe(call: &Call) -> Recognised {
    let (scope, name) = split_group(call.name).map_or((None, call.name), |(scope, name)| (Some(scope), name));
    let name = name.strip_suffix("_ro").or_else(|| name.strip_suffix("_wo")).unwrap_or(name);
    let &(_, alone, together) = PIPES.iter().find(|row| row.0 == name)?;
    Some(Ok(Builtin::Instruction { op: if scope.is_some() { together? } else { alone }, scope, operation: None }))
}

pub(super) fn event(call: &Call) -> Recognised {
    Some(Ok(match call.name.strip_prefix("ndrange_").and_then(dimensions) {
        Some(dimensions) => Builtin::Range(dimensions),
        None => Builtin::plain(EVENTS.iter().find(|row| row.0 == call.name)?.1),
    }))
}

/// The functions that Clang calls for those that take a block.
pub(super) fn block(call: &Call) -> Recognised {
    Some(Ok(match call.name {
        "enqueue_kernel_basic" | "enqueue_kernel_varargs" => Builtin::EnqueueKernel { has_events: false },
        "enqueue_kernel_basic_events" | "enqueue_kernel_events_varargs" => Builtin::EnqueueKernel { has_events: true },
        name => {
            let &(_, op, takes_range) = QUERIES.iter().find(|row| row.0 == name)?;
            Builtin::QueryKernel { op, takes_range }
        }
    }))
}
