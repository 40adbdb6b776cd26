//! LLVM's maths intrinsics that are one instruction, or nearly.

use rspirv::spirv::{GlslStd450Op as Gl, Op as Spv, OpenclStd100Op as Cl};
use spvd_ir::{Inst, Refusal, Type, refuse};

use super::{Typed, Writer};
use crate::code::words;

/// What an intrinsic's arguments must be. Each has the result's type unless said otherwise.
#[derive(Clone, Copy)]
enum Shape {
    Floats(usize),
    Ints(usize),
    /// An integer, and a flag that only makes some inputs poison.
    IntAndFlag,
    /// A float and a 32-bit exponent.
    Scale,
}

use Shape::*;

const INTRINSICS: [(&str, Shape, Cl, Option<Gl>); 40] = [
    ("fmuladd", Floats(3), Cl::mad, Some(Gl::Fma)),
    ("fma", Floats(3), Cl::fma, Some(Gl::Fma)),
    ("sqrt", Floats(1), Cl::sqrt, Some(Gl::Sqrt)),
    ("fabs", Floats(1), Cl::fabs, Some(Gl::FAbs)),
    ("sin", Floats(1), Cl::sin, Some(Gl::Sin)),
    ("cos", Floats(1), Cl::cos, Some(Gl::Cos)),
    ("exp", Floats(1), Cl::exp, Some(Gl::Exp)),
    ("floor", Floats(1), Cl::floor, Some(Gl::Floor)),
    ("tan", Floats(1), Cl::tan, Some(Gl::Tan)),
    ("asin", Floats(1), Cl::asin, Some(Gl::Asin)),
    ("acos", Floats(1), Cl::acos, Some(Gl::Acos)),
    ("atan", Floats(1), Cl::atan, Some(Gl::Atan)),
    ("atan2", Floats(2), Cl::atan2, Some(Gl::Atan2)),
    ("sinh", Floats(1), Cl::sinh, Some(Gl::Sinh)),
    ("cosh", Floats(1), Cl::cosh, Some(Gl::Cosh)),
    ("tanh", Floats(1), Cl::tanh, Some(Gl::Tanh)),
    ("exp2", Floats(1), Cl::exp2, Some(Gl::Exp2)),
    ("exp10", Floats(1), Cl::exp10, None),
    ("log", Floats(1), Cl::log, Some(Gl::Log)),
    ("log2", Floats(1), Cl::log2, Some(Gl::Log2)),
    ("log10", Floats(1), Cl::log10, None),
    ("pow", Floats(2), Cl::pow, Some(Gl::Pow)),
    ("ldexp", Scale, Cl::ldexp, Some(Gl::Ldexp)),
    ("ceil", Floats(1), Cl::ceil, Some(Gl::Ceil)),
    ("trunc", Floats(1), Cl::trunc, Some(Gl::Trunc)),
    ("rint", Floats(1), Cl::rint, Some(Gl::RoundEven)),
    ("nearbyint", Floats(1), Cl::rint, Some(Gl::RoundEven)),
    ("roundeven", Floats(1), Cl::rint, Some(Gl::RoundEven)),
    // GLSL's `Round` may take a half either way.
    ("round", Floats(1), Cl::round, None),
    ("minnum", Floats(2), Cl::fmin, Some(Gl::NMin)),
    ("maxnum", Floats(2), Cl::fmax, Some(Gl::NMax)),
    ("copysign", Floats(2), Cl::copysign, None),
    ("abs", IntAndFlag, Cl::s_abs, Some(Gl::SAbs)),
    ("smin", Ints(2), Cl::s_min, Some(Gl::SMin)),
    ("smax", Ints(2), Cl::s_max, Some(Gl::SMax)),
    ("umin", Ints(2), Cl::u_min, Some(Gl::UMin)),
    ("umax", Ints(2), Cl::u_max, Some(Gl::UMax)),
    ("ctpop", Ints(1), Cl::popcount, None),
    ("ctlz", IntAndFlag, Cl::clz, None),
    ("cttz", IntAndFlag, Cl::ctz, None),
];

impl Writer<'_> {
    /// Writes the intrinsic if this flavour has an instruction for it.
    pub(super) fn maths(&mut self, name: &str, inst: &Inst) -> Result<Option<Typed>, Refusal> {
        let Some(&(_, shape, kernel, shader)) = INTRINSICS.iter().find(|row| row.0 == name) else {
            return self.count_bits(name, inst);
        };
        let instruction = match shader {
            _ if self.cx.target.is_kernel() => kernel as u32,
            // From `Sin` to `Log2`, GLSL has no instruction on doubles.
            Some(shader) if inst.ty.lane() != Type::F64 || !(Gl::Sin..=Gl::Log2).contains(&shader) => shader as u32,
            _ => return self.count_bits(name, inst),
        };
        let is_result_type = |args: &[_]| args.iter().all(|&arg| self.type_of(arg) == inst.ty);
        let (fits, used) = match (shape, &inst.args[..]) {
            (Floats(count), args) => (inst.ty.is_float() && args.len() == count && is_result_type(args), count),
            (Ints(count), args) => (inst.ty.is_int() && args.len() == count && is_result_type(args), count),
            (IntAndFlag, args) => (inst.ty.is_int() && !args.is_empty() && is_result_type(&args[..1]), 1),
            (Scale, &[value, exponent]) => (
                inst.ty.is_float()
                    && is_result_type(&[value])
                    && self.type_of(exponent) == inst.ty.with_lane(Type::I32),
                2,
            ),
            (Scale, _) => (false, 0),
        };
        if !fits {
            refuse!("`llvm.{name}` cannot have these argument types");
        }
        let (ty, operands) = (self.cx.ty(inst.ty)?, self.ids(&inst.args[..used])?);
        Ok(Some(self.extended(instruction, ty, operands)))
    }

    /// Vulkan's bit instructions, which take 32-bit integers only.
    fn count_bits(&mut self, name: &str, inst: &Inst) -> Result<Option<Typed>, Refusal> {
        let fits = inst.ty.lane() == Type::I32 && inst.args.first().is_some_and(|&arg| self.type_of(arg) == inst.ty);
        if self.cx.target.is_kernel() || !fits || !matches!(name, "ctpop" | "bitreverse" | "ctlz" | "cttz") {
            return Ok(None);
        }
        let (value, pool) = (self.value(inst.args[0])?, self.cx.pool);
        let ty = value.ty;
        // Both searches give -1 for zero, which the last step turns into 32.
        Ok(Some(match name {
            "ctpop" => self.op(Spv::BitCount, ty, words![value]),
            "bitreverse" => self.op(Spv::BitReverse, ty, words![value]),
            "ctlz" => {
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
