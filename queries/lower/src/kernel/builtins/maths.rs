//! The functions that are one instruction of the `OpenCL.std` set.

use std::sync::LazyLock;

use rspirv::spirv::{
    Op as Spv,
    OpenclStd100Op::{self as Cl, *},
};
use spvd_ir::{
    Signature,
    Slot::{self, *},
    Type,
};

use super::{
    call::Call,
    signature::{Arg, VOID, require},
};
use crate::writer::{Writer, Written};

const EXPONENTS: Slot = Each(Type::I32);
const HALF: Slot = Is(Type::F16);
const LENGTH: Slot = Literal(16);
const ROUNDING: Slot = Literal(3);

#[rustfmt::skip]
const SIGNATURES: &[(Signature, &[Cl])] = &[
    (&[Floats, Floats], &[
        acos, acosh, acospi, asin, asinh, asinpi, atan, atanh, atanpi, cbrt, ceil, cos, cosh, cospi, erfc, erf, exp,
        exp2, exp10, expm1, fabs, floor, lgamma, log, log2, log10, log1p, logb, rint, round, rsqrt, sin, sinh, sinpi,
        sqrt, tan, tanh, tanpi, tgamma, trunc, degrees, radians, sign, normalize, fast_normalize,
        half_cos, half_exp, half_exp2, half_exp10, half_log, half_log2, half_log10, half_recip, half_rsqrt, half_sin,
        half_sqrt, half_tan, native_cos, native_exp, native_exp2, native_exp10, native_log, native_log2, native_log10,
        native_recip, native_rsqrt, native_sin, native_sqrt, native_tan,
    ]),
    (&[Floats, Floats, Floats], &[
        atan2, atan2pi, copysign, fdim, fmax, fmin, fmod, hypot, maxmag, minmag, nextafter, pow, powr, remainder,
        half_divide, half_powr, native_divide, native_powr, fmax_common, fmin_common, step, cross,
    ]),
    (&[Floats, Floats, Floats, Floats], &[fma, mad, fclamp, mix, smoothstep]),
    (&[Floats, Floats, EXPONENTS], &[ldexp, pown, rootn]),
    (&[Floats, Floats, Writes(&Floats)], &[fract, modf, sincos]),
    (&[Floats, Floats, Writes(&EXPONENTS)], &[frexp, lgamma_r]),
    (&[Floats, Floats, Floats, Writes(&EXPONENTS)], &[remquo]),
    (&[EXPONENTS, Floats], &[ilogb]),
    (&[Floats, Bits], &[nan]),
    (&[Lane, Floats], &[length, fast_length]),
    (&[Lane, Floats, Floats], &[distance, fast_distance]),
    (&[Ints, Ints], &[s_abs, u_abs, clz, ctz, popcount]),
    (&[Ints, Ints, Ints], &[
        s_abs_diff, u_abs_diff, s_add_sat, u_add_sat, s_sub_sat, u_sub_sat, s_hadd, u_hadd, s_rhadd, u_rhadd,
        s_max, u_max, s_min, u_min, s_mul_hi, u_mul_hi, s_mul24, u_mul24, rotate,
    ]),
    (&[Ints, Ints, Ints, Ints], &[s_clamp, u_clamp, s_mad_hi, u_mad_hi, s_mad_sat, u_mad_sat, s_mad24, u_mad24]),
    (&[Ints, Halves, Halves], &[s_upsample, u_upsample]),
    (&[Numbers, Numbers, Numbers, Numbers], &[bitselect]),
    (&[Numbers, Numbers, Numbers, Bits], &[select]),
    (&[Numbers, AnyLength, Bits], &[shuffle]),
    (&[Numbers, AnyLength, AnyLength, Bits], &[shuffle2]),
    (&[Numbers, Size, Reads(&Lane), LENGTH], &[vloadn]),
    (&[Floats, Size, Reads(&HALF)], &[vload_half]),
    (&[Floats, Size, Reads(&HALF), LENGTH], &[vload_halfn, vloada_halfn]),
    (&[VOID, Numbers, Size, Writes(&Lane)], &[vstoren]),
    (&[VOID, Floats, Size, Writes(&HALF)], &[vstore_half, vstore_halfn, vstorea_halfn]),
    (&[VOID, Floats, Size, Writes(&HALF), ROUNDING], &[vstore_half_r, vstore_halfn_r, vstorea_halfn_r]),
];

/// What a signature cannot say: which `T` an instruction has.
fn allows(instruction: Cl, ty: Type, first: Type, args: &[Arg]) -> bool {
    let is_wide_float = matches!(ty.lane(), Type::F32 | Type::F64);
    let has_length = || ty.is_vector() && args[2].constant() == Some(ty.lanes().into());
    match instruction {
        length | fast_length | distance | fast_distance | normalize | fast_normalize => ty.lanes() <= 4,
        cross => matches!(ty.lanes(), 3 | 4),
        s_mul24 | u_mul24 | s_mad24 | u_mad24 => ty.lane() == Type::I32,
        shuffle | shuffle2 => ty.is_vector() && ty.lanes() != 3 && first.lanes() != 3,
        vloadn => has_length(),
        vload_half => ty == Type::F32,
        vload_halfn | vloada_halfn => ty.lane() == Type::F32 && has_length(),
        vstoren => ty.is_vector(),
        vstore_half | vstore_half_r => is_wide_float && !ty.is_vector(),
        vstore_halfn | vstorea_halfn | vstore_halfn_r | vstorea_halfn_r => is_wide_float && ty.is_vector(),
        _ => true,
    }
}

/// By the number of the instruction.
static SIGNATURE_OF: LazyLock<[Signature; u_mad_hi as usize + 1]> = LazyLock::new(|| {
    let mut signatures: [Signature; _] = [&[]; _];
    SIGNATURES.iter().for_each(|&(signature, ops)| ops.iter().for_each(|&op| signatures[op as usize] = signature));
    signatures
});

impl Writer<'_> {
    pub(super) fn opencl_std(&mut self, op: Cl, call: &Call, args: &[Arg]) -> Written {
        let signature = match op {
            printf => return self.printf(call),
            prefetch => return self.prefetch(call),
            _ => SIGNATURE_OF[op as usize],
        };
        let mut bound = self.bind(signature, call.result, args)?;
        let first = self.arg_type(args[0]);
        require(allows(op, bound.generic, first, args) && (op != shuffle2 || first == self.arg_type(args[1])))?;
        if let (shuffle | shuffle2, Some(mask)) = (op, bound.operands.last_mut()) {
            // Only a mask's low bits count, but not every driver ignores the rest.
            let (ty, choices) =
                (self.arg_type(args[args.len() - 1]), u64::from(first.lanes()) * (args.len() as u64 - 1));
            let low_bits = self.value(self.cx.pool.int(ty, choices - 1))?;
            *mask = self.compute(Spv::BitwiseAnd, ty, [*mask, low_bits.id])?.id;
        }
        let ty = self.cx.ty(bound.result)?;
        Ok(Some(self.extended(op as u32, ty, bound.operands)))
    }
}
