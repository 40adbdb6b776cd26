//! The intrinsics that tell an invocation where it is.

use rspirv::spirv::{BuiltIn, Op as Spv};
use spvd_ir::{Inst, Refusal, Type, Value, refuse};

use super::{
    calls::{expect, row},
    entry::workgroup_size,
};
use crate::{
    Global, Role,
    code::words,
    writer::{Typed, Writer, Written},
};

const SCALARS: [(&str, BuiltIn); 7] = [
    ("flattened.thread.id.in.group", BuiltIn::LocalInvocationIndex),
    ("subgroup.local.invocation.id", BuiltIn::SubgroupLocalInvocationId),
    ("wave.get.lane.count", BuiltIn::SubgroupSize),
    ("subgroup.size", BuiltIn::SubgroupSize),
    // Vulkan's size counts the inactive lanes too.
    ("subgroup.max.size", BuiltIn::SubgroupSize),
    ("subgroup.id", BuiltIn::SubgroupId),
    ("num.subgroups", BuiltIn::NumSubgroups),
];

/// These take a dimension. Each has its value for a dimension past the third.
const VECTORS: [(&str, (BuiltIn, u32)); 7] = [
    ("thread.id", (BuiltIn::GlobalInvocationId, 0)),
    ("thread.id.in.group", (BuiltIn::LocalInvocationId, 0)),
    ("group.id", (BuiltIn::WorkgroupId, 0)),
    ("num.workgroups", (BuiltIn::NumWorkgroups, 1)),
    ("workgroup.size", (BuiltIn::WorkgroupSize, 1)),
    ("global.size", (BuiltIn::GlobalSize, 1)),
    ("global.offset", (BuiltIn::GlobalOffset, 0)),
];

pub(super) fn write(writer: &mut Writer, name: &str, call: &Inst) -> Option<Written> {
    let value = match row(&VECTORS, name) {
        Some((builtin, beyond)) => writer.dimension(builtin, beyond, call),
        None => writer.scalar_builtin(row(&SCALARS, name)?, call),
    };
    Some(value.map(Some))
}

impl Writer<'_> {
    pub(super) fn scalar_builtin(&mut self, builtin: BuiltIn, call: &Inst) -> Result<Typed, Refusal> {
        self.expect_types(call, Type::I32, &[])?;
        self.load_input(builtin, Type::I32)
    }

    fn load_input(&mut self, builtin: BuiltIn, ty: Type) -> Result<Typed, Refusal> {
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
