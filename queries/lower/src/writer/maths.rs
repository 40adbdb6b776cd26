//! LLVM's maths intrinsics that are one instruction, or nearly.

use rspirv::spirv::{GlslStd450Op as Gl, Op as Spv, OpenclStd100Op as Cl};
use spvd_ir::{Inst, Intrinsic, Refusal, Traits, Type};

use super::{Typed, Writer};
use crate::{Api, code::words};

const INSTRUCTIONS: [(Intrinsic, (Cl, Option<Gl>)); 38] = [
    (Intrinsic::FMulAdd, (Cl::mad, Some(Gl::Fma))),
    (Intrinsic::Fma, (Cl::fma, Some(Gl::Fma))),
    (Intrinsic::Sqrt, (Cl::sqrt, Some(Gl::Sqrt))),
    (Intrinsic::FAbs, (Cl::fabs, Some(Gl::FAbs))),
    (Intrinsic::Sin, (Cl::sin, Some(Gl::Sin))),
    (Intrinsic::Cos, (Cl::cos, Some(Gl::Cos))),
    (Intrinsic::Exp, (Cl::exp, Some(Gl::Exp))),
    (Intrinsic::Floor, (Cl::floor, Some(Gl::Floor))),
    (Intrinsic::Tan, (Cl::tan, Some(Gl::Tan))),
    (Intrinsic::ASin, (Cl::asin, Some(Gl::Asin))),
    (Intrinsic::ACos, (Cl::acos, Some(Gl::Acos))),
    (Intrinsic::ATan, (Cl::atan, Some(Gl::Atan))),
    (Intrinsic::ATan2, (Cl::atan2, Some(Gl::Atan2))),
    (Intrinsic::SinH, (Cl::sinh, Some(Gl::Sinh))),
    (Intrinsic::CosH, (Cl::cosh, Some(Gl::Cosh))),
    (Intrinsic::TanH, (Cl::tanh, Some(Gl::Tanh))),
    (Intrinsic::Exp2, (Cl::exp2, Some(Gl::Exp2))),
    (Intrinsic::Exp10, (Cl::exp10, None)),
    (Intrinsic::Log, (Cl::log, Some(Gl::Log))),
    (Intrinsic::Log2, (Cl::log2, Some(Gl::Log2))),
    (Intrinsic::Log10, (Cl::log10, None)),
    (Intrinsic::Pow, (Cl::pow, Some(Gl::Pow))),
    (Intrinsic::Ldexp, (Cl::ldexp, Some(Gl::Ldexp))),
    (Intrinsic::Ceil, (Cl::ceil, Some(Gl::Ceil))),
    (Intrinsic::Trunc, (Cl::trunc, Some(Gl::Trunc))),
    (Intrinsic::RoundEven, (Cl::rint, Some(Gl::RoundEven))),
    // GLSL's `Round` may take a half either way.
    (Intrinsic::Round, (Cl::round, None)),
    (Intrinsic::MinNum, (Cl::fmin, Some(Gl::NMin))),
    (Intrinsic::MaxNum, (Cl::fmax, Some(Gl::NMax))),
    (Intrinsic::CopySign, (Cl::copysign, None)),
    (Intrinsic::Abs, (Cl::s_abs, Some(Gl::SAbs))),
    (Intrinsic::SMin, (Cl::s_min, Some(Gl::SMin))),
    (Intrinsic::SMax, (Cl::s_max, Some(Gl::SMax))),
    (Intrinsic::UMin, (Cl::u_min, Some(Gl::UMin))),
    (Intrinsic::UMax, (Cl::u_max, Some(Gl::UMax))),
    (Intrinsic::CtPop, (Cl::popcount, None)),
    (Intrinsic::Ctlz, (Cl::clz, None)),
    (Intrinsic::Cttz, (Cl::ctz, None)),
];

impl Writer<'_> {
    /// Writes the intrinsic if the target has an instruction for it.
    pub(super) fn maths(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Result<Option<Typed>, Refusal> {
        let has_doubles = inst.ty.lane() == Type::F64 && intrinsic.is(Traits::TRANSCENDENTAL);
        let instruction = match (self.cx.target.api, intrinsic.find_in(&INSTRUCTIONS)) {
            (Api::OpenCl, Some((instruction, _))) => instruction as u32,
            (Api::OpenCl, None) => return Ok(None),
            (Api::Vulkan, Some((_, Some(instruction)))) if !has_doubles => instruction as u32,
            (Api::Vulkan, _) => return self.count_bits(intrinsic, inst),
        };
        let has_flag = matches!(intrinsic, Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz);
        let (ty, operands) = (self.cx.ty(inst.ty)?, self.ids(if has_flag { &inst.args[..1] } else { &inst.args })?);
        Ok(Some(self.extended(instruction, ty, operands)))
    }

    /// Vulkan's bit instructions, which take 32-bit integers only.
    fn count_bits(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Result<Option<Typed>, Refusal> {
        if !matches!(intrinsic, Intrinsic::CtPop | Intrinsic::BitReverse | Intrinsic::Ctlz | Intrinsic::Cttz) {
            return Ok(None);
        }
        let (value, pool) = (self.value(inst.args[0])?, self.cx.pool);
        let ty = value.ty;
        // Both searches give -1 for zero, which the last step turns into 32.
        Ok(Some(match intrinsic {
            Intrinsic::CtPop => self.op(Spv::BitCount, ty, words![value]),
            Intrinsic::BitReverse => self.op(Spv::BitReverse, ty, words![value]),
            Intrinsic::Ctlz => {
                let (highest, top) =
                    (self.extended(Gl::FindUMsb as u32, ty, words![value]), self.value(pool.int(inst.ty, 31))?);
                self.op(Spv::ISub, ty, words![top, highest])
            }
            _ => {
                let (lowest, width) =
                    (self.extended(Gl::FindILsb as u32, ty, words![value]), self.value(pool.int(inst.ty, 32))?);
                self.extended(Gl::UMin as u32, ty, words![lowest, width])
            }
        }))
    }
}
