//! Pipes. Clang calls these by plain names, with each packet's size and alignment as the last arguments.

use rspirv::spirv::Op::{self as Spv, *};

use super::{Call, groups::split_group};
use crate::writer::{Writer, Written};

/// Each function with its instruction, and the one for a whole group if there is one.
const FUNCTIONS: [(&str, Spv, Option<Spv>); 10] = [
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

impl Writer<'_> {
    pub(super) fn pipe_function(&mut self, call: &Call) -> Option<Written> {
        let (scope, name) = split_group(call.name).map_or((None, call.name), |(scope, name)| (Some(scope), name));
        let name = name.strip_suffix("_ro").or_else(|| name.strip_suffix("_wo")).unwrap_or(name);
        let &(_, alone, together) = FUNCTIONS.iter().find(|row| row.0 == name)?;
        let op = if scope.is_some() { together? } else { alone };
        Some(self.checked(op, call.result, &call.after(scope)))
    }
}
