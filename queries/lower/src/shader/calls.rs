//! Hands each intrinsic to its family.

use rspirv::spirv::{self, BuiltIn, Op as Spv};
use spvd_ir::{Inst, Intrinsic, Refusal, Symbol, Type, Value, refuse};

use super::{checks::expect, cooperation, ids, maths, resources, textures, waves};
use crate::{
    Decoration, Global, Word,
    writer::{Typed, Writer, Written},
};

/// How Clang's name for `__spirv_SpecConstant(int, T)` starts.
const SPEC_CONSTANT: &str = "_Z20__spirv_SpecConstanti";

/// Writes an intrinsic, if it is of the family.
type Family = fn(&mut Writer, Intrinsic, &Inst) -> Option<Written>;
const FAMILIES: [Family; 6] =
    [maths::write, ids::write, waves::write, cooperation::write, textures::write, resources::write];

impl Writer<'_> {
    pub fn shader_call(&mut self, callee: Symbol, inst: &Inst) -> Written {
        let header = self.cx.env.header(callee);
        match &*header.name {
            name if callee == self.symbol => refuse!("`@{name}` is recursive, and a shader cannot recurse"),
            _ if header.defined => self.call(callee, inst),
            "__hlsl_wave_get_lane_index" => self.scalar_builtin(BuiltIn::SubgroupLocalInvocationId, inst).map(Some),
            name if name.starts_with(SPEC_CONSTANT) => self.spec_constant(inst).map(Some),
            _ => self.call(callee, inst),
        }
    }

    pub fn shader_intrinsic(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Written {
        if let Some(used) = intrinsic.stage_use() {
            self.cx.needs.stage_use(used);
        }
        match FAMILIES.iter().find_map(|write| write(self, intrinsic, inst)) {
            Some(written) => written,
            None if intrinsic == Intrinsic::SpecConstant => self.spec_constant(inst).map(Some),
            None if inst.ty.lane() == Type::F64 => refuse!("Vulkan has no `{intrinsic}` on doubles"),
            None => refuse!("`{intrinsic}` is not supported in shaders"),
        }
    }

    fn spec_constant(&mut self, call: &Inst) -> Result<Typed, Refusal> {
        let &[Value::Int(32, id), default @ (Value::Int(_, bits) | Value::Float(_, bits)), ..] = &call.args[..] else {
            refuse!("a specialization constant needs a constant id and a constant default, which is a scalar");
        };
        expect(self.type_of(default) == call.ty)?;
        let (op, words) = match default {
            Value::TRUE => (Spv::SpecConstantTrue, 0),
            Value::FALSE => (Spv::SpecConstantFalse, 0),
            _ => (Spv::SpecConstant, call.ty.lane_bits().div_ceil(32)),
        };
        let ty = self.cx.ty(call.ty)?;
        let operands = (0..words).map(|word| Word::Literal((bits >> (32 * word)) as u32)).collect();
        let decorations = [Decoration::new(spirv::Decoration::SpecId, [id as u32])].into();
        Ok(Typed { id: self.cx.key(Global::Other { op, ty: Some(ty), operands, decorations }).into(), ty })
    }
}
