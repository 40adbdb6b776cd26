//! The `llvm.spv.*` intrinsics that Clang emits for kernels.

use rspirv::spirv::{MemorySemantics, Op as Spv, Scope};

use super::{Call, signature::Arg};
use crate::writer::{Writer, Written};

/// Those that are an instruction of `OpenCL.std`.
const EXTENDED: [(&str, &str); 7] = [
    ("length", "length"),
    ("distance", "distance"),
    ("normalize", "normalize"),
    ("smoothstep", "smoothstep"),
    ("rsqrt", "rsqrt"),
    ("degrees", "degrees"),
    ("radians", "radians"),
];

/// Those that are an instruction on the sub-group.
const SUB_GROUP: [(&str, Spv); 6] = [
    ("subgroup.ballot", Spv::GroupNonUniformBallot),
    ("wave.ballot", Spv::GroupNonUniformBallot),
    ("wave.readlane", Spv::GroupNonUniformShuffle),
    ("wave.all", Spv::GroupNonUniformAll),
    ("wave.any", Spv::GroupNonUniformAny),
    ("wave.is.first.lane", Spv::GroupNonUniformElect),
];

impl Writer<'_> {
    pub(super) fn spv_intrinsic(&mut self, call: &Call) -> Option<Written> {
        if let Some(&(_, name)) = EXTENDED.iter().find(|row| row.0 == call.name) {
            return self.named_extended(name, call, &call.args);
        }
        if let Some(&(_, op)) = SUB_GROUP.iter().find(|row| row.0 == call.name) {
            return Some(self.checked(op, call.result, &call.after([(Scope::Subgroup as u32).into()])));
        }
        Some(match call.name {
            "generic.cast.to.ptr.explicit" => self.cast_from_generic(Spv::GenericCastToPtrExplicit, call),
            "constant.sampler" => self.constant_sampler(call),
            "fdot" => self.float_dot(call),
            "group.memory.barrier.with.group.sync" => {
                let semantics = MemorySemantics::SEQUENTIALLY_CONSISTENT | MemorySemantics::WORKGROUP_MEMORY;
                let operands = [Scope::Workgroup as u32, Scope::Workgroup as u32, semantics.bits()].map(Arg::from);
                self.checked(Spv::ControlBarrier, call.result, &call.after(operands))
            }
            _ => return self.work_item_intrinsic(call),
        })
    }
}
