//! The `llvm.spv.*` maths intrinsics that are one instruction. The others were expanded by a pass.

use rspirv::spirv::{GlslStd450Op as Gl, Op as Spv};
use spvd_ir::{Inst, Intrinsic, Type};

use super::checks::expect;
use crate::writer::{Writer, Written};

#[derive(Clone, Copy)]
enum Instruction {
    Core(Spv),
    Glsl(Gl),
}

use Instruction::*;

const INTRINSICS: [(Intrinsic, Instruction); 28] = [
    (Intrinsic::FDot, Core(Spv::Dot)),
    (Intrinsic::Lerp, Glsl(Gl::FMix)),
    (Intrinsic::Normalize, Glsl(Gl::Normalize)),
    // Unlike `FClamp`, it takes a NaN to the lower bound, as HLSL does.
    (Intrinsic::Saturate, Glsl(Gl::NClamp)),
    (Intrinsic::NClamp, Glsl(Gl::NClamp)),
    (Intrinsic::SClamp, Glsl(Gl::SClamp)),
    (Intrinsic::UClamp, Glsl(Gl::UClamp)),
    (Intrinsic::Frac, Glsl(Gl::Fract)),
    (Intrinsic::RSqrt, Glsl(Gl::InverseSqrt)),
    (Intrinsic::Step, Glsl(Gl::Step)),
    (Intrinsic::SmoothStep, Glsl(Gl::SmoothStep)),
    (Intrinsic::Degrees, Glsl(Gl::Degrees)),
    (Intrinsic::Radians, Glsl(Gl::Radians)),
    (Intrinsic::Length, Glsl(Gl::Length)),
    (Intrinsic::Distance, Glsl(Gl::Distance)),
    (Intrinsic::Cross, Glsl(Gl::Cross)),
    (Intrinsic::Reflect, Glsl(Gl::Reflect)),
    (Intrinsic::Refract, Glsl(Gl::Refract)),
    (Intrinsic::FaceForward, Glsl(Gl::FaceForward)),
    (Intrinsic::FirstBitLow, Glsl(Gl::FindILsb)),
    (Intrinsic::FirstBitUHigh, Glsl(Gl::FindUMsb)),
    (Intrinsic::FirstBitSHigh, Glsl(Gl::FindSMsb)),
    (Intrinsic::PackHalf2x16, Glsl(Gl::PackHalf2x16)),
    (Intrinsic::UnpackHalf2x16, Glsl(Gl::UnpackHalf2x16)),
    (Intrinsic::IsNan, Core(Spv::IsNan)),
    (Intrinsic::IsInf, Core(Spv::IsInf)),
    (Intrinsic::AllOf, Core(Spv::All)),
    (Intrinsic::AnyOf, Core(Spv::Any)),
];

pub(super) fn write(writer: &mut Writer, intrinsic: Intrinsic, call: &Inst) -> Option<Written> {
    intrinsic.find_in(&INTRINSICS).map(|instruction| writer.shader_maths(intrinsic, instruction, call))
}

impl Writer<'_> {
    fn shader_maths(&mut self, intrinsic: Intrinsic, instruction: Instruction, call: &Inst) -> Written {
        let first = self.argument_type(call, 0);
        expect(match instruction {
            Glsl(Gl::FindILsb | Gl::FindUMsb | Gl::FindSMsb) => first.lane() == Type::I32 && call.ty == first,
            Glsl(Gl::Cross) => first.lanes() == 3,
            _ => true,
        })?;
        let (ty, mut operands) = (self.cx.ty(call.ty)?, self.ids(&call.args)?);
        if intrinsic == Intrinsic::Saturate {
            operands.extend(self.ids(&[0.0, 1.0].map(|bound| self.cx.pool.float(first, bound)))?);
        }
        Ok(Some(match instruction {
            Core(op) => self.op(op, ty, operands),
            Glsl(instruction) => self.extended(instruction as u32, ty, operands),
        }))
    }
}
