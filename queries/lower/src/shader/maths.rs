//! The `llvm.spv.*` maths intrinsics that are one instruction. The others were expanded by a pass.

use rspirv::spirv::{GlslStd450Op as Gl, Op as Spv};
use spvd_ir::{Inst, Type};

use super::calls::{expect, row};
use crate::writer::{Writer, Written};

#[derive(Clone, Copy)]
enum Instruction {
    Core(Spv),
    Glsl(Gl),
}

/// The types of a call, in terms of its first argument's.
#[derive(Clone, Copy)]
enum Shape {
    /// So many floats or vectors of them, to another.
    Floats(usize),
    /// So many floats or vectors of them, to a scalar.
    Measure(usize),
    Ints(usize),
    /// A 32-bit integer or a vector of them, to another.
    Word,
    /// Floats to as many Booleans.
    Class,
    /// A vector of Booleans to one.
    Vote,
    Cross,
    Refract,
    /// A float, with the bounds 0 and 1 implied.
    Saturate,
    Pack,
    Unpack,
}

use Instruction::*;
use Shape::*;

const INTRINSICS: [(&str, (Shape, Instruction)); 28] = [
    ("fdot", (Measure(2), Core(Spv::Dot))),
    ("lerp", (Floats(3), Glsl(Gl::FMix))),
    ("normalize", (Floats(1), Glsl(Gl::Normalize))),
    // Unlike `FClamp`, it takes a NaN to the lower bound, as HLSL does.
    ("saturate", (Saturate, Glsl(Gl::NClamp))),
    ("nclamp", (Floats(3), Glsl(Gl::NClamp))),
    ("sclamp", (Ints(3), Glsl(Gl::SClamp))),
    ("uclamp", (Ints(3), Glsl(Gl::UClamp))),
    ("frac", (Floats(1), Glsl(Gl::Fract))),
    ("rsqrt", (Floats(1), Glsl(Gl::InverseSqrt))),
    ("step", (Floats(2), Glsl(Gl::Step))),
    ("smoothstep", (Floats(3), Glsl(Gl::SmoothStep))),
    ("degrees", (Floats(1), Glsl(Gl::Degrees))),
    ("radians", (Floats(1), Glsl(Gl::Radians))),
    ("length", (Measure(1), Glsl(Gl::Length))),
    ("distance", (Measure(2), Glsl(Gl::Distance))),
    ("cross", (Cross, Glsl(Gl::Cross))),
    ("reflect", (Floats(2), Glsl(Gl::Reflect))),
    ("refract", (Refract, Glsl(Gl::Refract))),
    ("faceforward", (Floats(3), Glsl(Gl::FaceForward))),
    ("firstbitlow", (Word, Glsl(Gl::FindILsb))),
    ("firstbituhigh", (Word, Glsl(Gl::FindUMsb))),
    ("firstbitshigh", (Word, Glsl(Gl::FindSMsb))),
    ("packhalf2x16", (Pack, Glsl(Gl::PackHalf2x16))),
    ("unpackhalf2x16", (Unpack, Glsl(Gl::UnpackHalf2x16))),
    ("isnan", (Class, Core(Spv::IsNan))),
    ("isinf", (Class, Core(Spv::IsInf))),
    ("all", (Vote, Core(Spv::All))),
    ("any", (Vote, Core(Spv::Any))),
];

pub(super) fn write(writer: &mut Writer, name: &str, call: &Inst) -> Option<Written> {
    row(&INTRINSICS, name).map(|(shape, instruction)| writer.shader_maths(shape, instruction, call))
}

impl Writer<'_> {
    fn shader_maths(&mut self, shape: Shape, instruction: Instruction, call: &Inst) -> Written {
        let first = self.argument_type(call, 0);
        let (same, pair) = ([first; 3], Type::F32.repeated(2));
        let (fits, result, params): (_, _, &[Type]) = match shape {
            Floats(count) => (first.is_float(), first, &same[..count]),
            Measure(count) => (first.is_float(), first.lane(), &same[..count]),
            Ints(count) => (first.is_int() && !first.is_bool(), first, &same[..count]),
            Word => (first.lane() == Type::I32, first, &[first]),
            Class => (first.is_float(), first.with_lane(Type::BOOL), &[first]),
            Vote => (first.is_bool(), Type::BOOL, &[first]),
            Cross => (first.is_float() && first.lanes() == 3, first, &same[..2]),
            Refract => (first.is_float(), first, &[first, first, first.lane()]),
            Saturate => (first.is_float(), first, &[first]),
            Pack => (true, Type::I32, &[pair]),
            Unpack => (true, pair, &[Type::I32]),
        };
        expect(fits)?;
        self.expect_types(call, result, params)?;
        let (ty, mut operands) = (self.cx.ty(result)?, self.ids(&call.args)?);
        if let Saturate = shape {
            operands.extend(self.ids(&[0.0, 1.0].map(|bound| self.cx.pool.float(first, bound)))?);
        }
        Ok(Some(match instruction {
            Core(op) => self.op(op, ty, operands),
            Glsl(instruction) => self.extended(instruction as u32, ty, operands),
        }))
    }
}
