//! The flag by which a function tells its callers that it has trapped.

use rspirv::spirv::Op as Spv;
use spvd_ir::{Inst, Intrinsic, Type, Value};

use crate::{
    Global,
    code::words,
    writer::{Writer, Written},
};

pub(super) fn write(writer: &mut Writer, intrinsic: Intrinsic, _: &Inst) -> Option<Written> {
    Some(match intrinsic {
        Intrinsic::HasTrapped => {
            writer.cx.ty(Type::BOOL).map(|ty| Some(writer.op(Spv::Load, ty, words![writer.cx.key(Global::Trapped)])))
        }
        Intrinsic::SetTrapped => writer.value(Value::TRUE).map(|yes| {
            writer.statement(Spv::Store, words![writer.cx.key(Global::Trapped), yes]);
            None
        }),
        _ => return None,
    })
}
