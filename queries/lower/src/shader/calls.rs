//! Hands each intrinsic to its family.

use rspirv::spirv::{self, Op as Spv};
use spvd_ir::{Inst, Intrinsic, Refusal, Type, Value, refuse};

use super::{cooperation, ids, maths, resources, textures, waves};
use crate::{
    Decoration, Global, Word,
    writer::{Typed, Writer, Written},
};

/// Writes an intrinsic, if it is of the family.
type Family = fn(&mut Writer, Intrinsic, &Inst) -> Option<Written>;
const FAMILIES: [Family; 6] =
    [maths::write, ids::write, waves::write, cooperation::write, textures::write, resources::write];

impl Writer<'_> {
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
