//! What Intel's compilers call: `llvm.fpbuiltin.*`, and the OpenCL C functions of two of its extensions.

use rspirv::spirv::Op as Spv;
use spvd_ir::{BinaryOp, Builtin, BuiltinCall, Constrained, Op, Pool, Symbol, Type};

use super::{
    call::{Call, Recognised},
    numbers::extended_instructions,
};

const SHUFFLES: [(&str, Spv); 4] = [
    ("", Spv::SubgroupShuffleINTEL),
    ("_xor", Spv::SubgroupShuffleXorINTEL),
    ("_up", Spv::SubgroupShuffleUpINTEL),
    ("_down", Spv::SubgroupShuffleDownINTEL),
];

/// How each name starts, and its instructions for a buffer and for an image. The types and widths follow.
const BLOCKS: [(&str, Spv, Spv); 2] = [
    ("read", Spv::SubgroupBlockReadINTEL, Spv::SubgroupImageBlockReadINTEL),
    ("write", Spv::SubgroupBlockWriteINTEL, Spv::SubgroupImageBlockWriteINTEL),
];

/// An operation that comes with the error that it may have. The driver's own accuracy is taken to do.
pub(super) fn fp_builtin(pool: &Pool, callee: Symbol, intrinsic: &str) -> Option<Op> {
    let name = intrinsic.strip_prefix("fpbuiltin.")?;
    if let Some(op) = BinaryOp::from_keyword(name).filter(|op| op.is_float()) {
        return Some(Op::Constrained(Constrained::Binary(op)));
    }
    let (_, op) = extended_instructions().find(|row| row.0 == name)?;
    Some(Op::Builtin(pool.builtin(BuiltinCall {
        callee,
        builtin: Builtin::Extended { op, literal: None },
        pointee: None,
    })))
}

pub(super) fn function(call: &Call) -> Recognised {
    let name = call.name.strip_prefix("intel_")?;
    let op = if let Some(suffix) = name.strip_prefix("sub_group_shuffle") {
        SHUFFLES.iter().find(|row| row.0 == suffix)?.1
    } else if let Some(access) = name.strip_prefix("sub_group_block_") {
        let &(_, of_buffer, of_image) = BLOCKS.iter().find(|row| access.starts_with(row.0))?;
        if matches!(call.args.first(), Some(Type::Ptr(_))) { of_buffer } else { of_image }
    } else if name.starts_with("convert_as_bfloat16") {
        Spv::ConvertBF16ToFINTEL
    } else {
        name.starts_with("convert_bfloat16").then_some(Spv::ConvertFToBF16INTEL)?
    };
    Some(Ok(Builtin::plain(op)))
}
