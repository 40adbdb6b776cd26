//! The intrinsics that tell an invocation where it is.

use rspirv::spirv::{BuiltIn, Op as Spv};
use spvd_ir::{Inst, Intrinsic, Refusal, Type, Value, refuse};

use super::{checks::expect, stage::workgroup_size};
use crate::{
    Global, Role,
    code::words,
    writer::{Typed, Writer, Written},
};

const SCALARS: [(Intrinsic, BuiltIn); 6] = [
    (Intrinsic::FlattenedThreadIdInGroup, BuiltIn::LocalInvocationIndex),
    (Intrinsic::SubgroupInvocationId, BuiltIn::SubgroupLocalInvocationId),
    (Intrinsic::SubgroupSize, BuiltIn::SubgroupSize),
    // Vulkan's size counts the inactive lanes too.
    (Intrinsic::SubgroupMaxSize, BuiltIn::SubgroupSize),
    (Intrinsic::SubgroupId, BuiltIn::SubgroupId),
    (Intrinsic::NumSubgroups, BuiltIn::NumSubgroups),
];

/// These take a dimension. Each has its value for a dimension past the third.
const VECTORS: [(Intrinsic, (BuiltIn, u32)); 7] = [
    (Intrinsic::ThreadId, (BuiltIn::GlobalInvocationId, 0)),
    (Intrinsic::ThreadIdInGroup, (BuiltIn::LocalInvocationId, 0)),
    (Intrinsic::GroupId, (BuiltIn::WorkgroupId, 0)),
    (Intrinsic::NumWorkgroups, (BuiltIn::NumWorkgroups, 1)),
    (Intrinsic::WorkgroupSize, (BuiltIn::WorkgroupSize, 1)),
    (Intrinsic::GlobalSize, (BuiltIn::GlobalSize, 1)),
    (Intrinsic::GlobalOffset, (BuiltIn::GlobalOffset, 0)),
];

pub(super) fn write(writer: &mut Writer, intrinsic: Intrinsic, call: &Inst) -> Option<Written> {
    let value = match intrinsic.find_in(&VECTORS) {
        Some((builtin, beyond)) => writer.dimension(builtin, beyond, call),
        None => writer.scalar_builtin(intrinsic.find_in(&SCALARS)?, call),
    };
    Some(value.map(Some))
}

impl Writer<'_> {
    fn scalar_builtin(&mut self, builtin: BuiltIn, call: &Inst) -> Result<Typed, Refusal> {
        self.expect_types(call, Type::I32, &[])?;
        self.load_input(builtin, Type::I32)
    }

    pub fn load_input(&mut self, builtin: BuiltIn, ty: Type) -> Result<Typed, Refusal> {
        let ty = self.cx.ty(ty)?;
        Ok(self.op(Spv::Load, ty, words![self.cx.key(Global::BuiltIn { builtin, ty })]))
    }

    fn dimension(&mut self, builtin: BuiltIn, beyond: u32, call: &Inst) -> Result<Typed, Refusal> {
        expect(matches!(call.ty, Type::Int(8..)))?;
        self.expect_types(call, call.ty, &[Type::I32])?;
        let (word, all) = (self.cx.ty(Type::I32)?, self.all_dimensions(builtin)?);
        let one = match call.args[0] {
            Value::Int(_, dimension @ ..3) => self.op(Spv::CompositeExtract, word, words![all, dimension as u32]),
            dimension => {
                let exists = self.direct(Spv::ULessThan, Type::BOOL, &[dimension, Value::i32(3)])?;
                let (dimension, beyond) = (self.value(dimension)?, self.cx.u32(beyond));
                let chosen = self.op(Spv::VectorExtractDynamic, word, words![all, dimension]);
                self.op(Spv::Select, word, words![exists, chosen, beyond])
            }
        };
        let ty = self.cx.ty(call.ty)?;
        Ok(if ty == word { one } else { self.op(Spv::UConvert, ty, words![one]) })
    }

    fn all_dimensions(&mut self, builtin: BuiltIn) -> Result<Typed, Refusal> {
        let ty = Type::I32.repeated(3);
        match builtin {
            BuiltIn::GlobalOffset => self.value(Value::Zero(ty)),
            BuiltIn::WorkgroupSize if self.role == Role::Entry => {
                let sizes = workgroup_size(self.cx.env.header(self.symbol))?.map(Value::i32);
                self.value(self.cx.pool.aggregate(ty, sizes))
            }
            BuiltIn::WorkgroupSize => {
                refuse!("Vulkan has no input for the workgroup size, so only an entry point itself can ask for it")
            }
            BuiltIn::GlobalSize => {
                let size = self.all_dimensions(BuiltIn::WorkgroupSize)?;
                let count = self.load_input(BuiltIn::NumWorkgroups, ty)?;
                Ok(self.op(Spv::IMul, size.ty, words![size, count]))
            }
            _ => self.load_input(builtin, ty),
        }
    }
}
