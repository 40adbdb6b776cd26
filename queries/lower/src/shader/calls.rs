//! Tells builtins from other callees.

use rspirv::spirv::{self, BuiltIn, Op as Spv};
use spvd_ir::{Inst, Refusal, Symbol, Type, Value, refuse};

use crate::{
    Decoration, Global, Word,
    writer::{Typed, Writer, Written},
};

/// How Clang's name for `__spirv_SpecConstant(int, T)` starts.
const SPEC_CONSTANT: &str = "_Z20__spirv_SpecConstanti";

/// Writes an intrinsic, given its name without `llvm.spv.`, if it is of the family.
type Family = fn(&mut Writer, &str, &Inst) -> Option<Written>;

const FAMILIES: [Family; 5] =
    [super::maths::write, super::ids::write, super::waves::write, super::stages::write, super::textures::write];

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

    pub fn shader_intrinsic(&mut self, name: &str, inst: &Inst) -> Written {
        let written = name.strip_prefix("spv.").and_then(|name| match name {
            "named.boolean.spec.constant" => Some(self.spec_constant(inst).map(Some)),
            _ => FAMILIES.iter().find_map(|write| write(self, name, inst)),
        });
        match written.or_else(|| self.resource_intrinsic(name, inst)) {
            Some(written) => written,
            None if inst.ty.lane() == Type::F64 => refuse!("Vulkan has no `llvm.{name}` on doubles"),
            None => refuse!("`llvm.{name}` is not supported in shaders"),
        }
    }

    /// Refuses a call unless its result and arguments have these types.
    pub(super) fn expect_types(&self, call: &Inst, result: Type, params: &[Type]) -> Result<(), Refusal> {
        expect(call.ty == result && call.args.iter().map(|&arg| self.type_of(arg)).eq(params.iter().copied()))
    }

    /// The type of a call's argument, or `Void` if there is none.
    pub(super) fn argument_type(&self, call: &Inst, position: usize) -> Type {
        call.args.get(position).map_or(Type::Void, |&arg| self.type_of(arg))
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

/// Refuses a call whose types do not fit.
pub(super) fn expect(fits: bool) -> Result<(), Refusal> {
    if !fits {
        refuse!("this call does not have the argument and result types that its builtin takes");
    }
    Ok(())
}

/// The row of a table whose first column is `name`.
pub(super) fn row<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|row| row.0 == name).map(|row| row.1)
}
