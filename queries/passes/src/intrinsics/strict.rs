//! The floating-point operations that mean more in LLVM than their instructions do in Vulkan.
//!
//! Vulkan rounds only sums, products and conversions correctly, and promises nothing of `GLSL.std.450` for NaNs,
//! infinities and the signs of zeros. An operation stays one instruction if its fast-math flags allow that.

use spvd_ir::{BinaryOp, Builder, CastOp, Flags, Function, Inst, Intrinsic, Op, Pool, Traits, Type};

use super::{Call, Expansion, elementary, floats, soft};
use crate::{
    Api,
    expansion::{Built, FloatFormat},
    formula::formula,
};

type Operation = fn(&mut Builder, Api, &Inst) -> Built;

fn keeps_special_values(inst: &Inst) -> bool {
    !inst.flags.contains(Flags::ORDINARY_VALUES)
}

fn is_left_to_device(inst: &Inst) -> bool {
    inst.flags.contains(Flags::ORDINARY_VALUES | Flags::AFN)
}

/// The expansion of an instruction, if it needs one.
pub(super) fn operation(pool: &Pool, api: Api, function: &Function, inst: &Inst) -> Option<Operation> {
    Some(match inst.op {
        _ if api != Api::Vulkan => return None,
        Op::FNeg if keeps_special_values(inst) => |b, _, inst| floats::flip_sign(b, inst.args[0]),
        Op::Binary(BinaryOp::FDiv) if !inst.flags.intersects(Flags::ARCP | Flags::AFN) => soft::divide,
        Op::Binary(BinaryOp::FMul) if keeps_special_values(inst) && inst.args.iter().any(|arg| arg.is_zero()) => {
            times_zero
        }
        Op::Cast(CastOp::FpTrunc)
            if inst.ty.lane() == Type::F16
                && function.type_of(pool, inst.args[0]).lane() == Type::F64
                && !is_left_to_device(inst) =>
        {
            soft::double_to_half
        }
        Op::Binary(BinaryOp::FRem) if !is_left_to_device(inst) => soft::remainder,
        _ => return None,
    })
}

/// The expansion of an intrinsic, if it needs one.
pub(super) fn expansion(api: Api, intrinsic: Intrinsic, call: &Inst) -> Option<Expansion> {
    use Intrinsic::*;
    Some(match intrinsic {
        // A kernel's instructions are right, but these would round a `bfloat` twice.
        Fma | Ldexp if api == Api::OpenCl && call.ty.lane() != Type::BF16 => return None,
        _ if is_left_to_device(call) => return None,
        Fma => soft::multiply_add,
        Ldexp => soft::scale,
        _ if api == Api::OpenCl => return None,
        Sqrt => soft::square_root,
        _ if intrinsic.is(Traits::TRANSCENDENTAL) && call.ty.lane_bits() <= 32 => elementary::expand,
        _ if !keeps_special_values(call) => return None,
        FAbs => floats::clear_sign,
        MinNum | MaxNum => floats::min_max,
        FMulAdd => unfused,
        Floor | Ceil | Trunc | Round | RoundEven => round,
        _ => return None,
    })
}

/// A product with a constant zero is all special cases. Spelling them out leaves a driver nothing to fold to zero.
fn times_zero(b: &mut Builder, api: Api, inst: &Inst) -> Built {
    FloatFormat::of(b.pool, inst.ty)?;
    let other = inst.args[usize::from(inst.args[0].is_zero())];
    Ok(formula(b, api, [other], |[x]| {
        x.constant(f64::NAN).unless(x.abs().lt(f64::INFINITY), x.constant(0.0).with_sign_of(x)).value
    }))
}

fn unfused(b: &mut Builder, call: &Call) -> Built {
    Ok(formula(b, call.api, call.args(), |[left, right, addend]| (left * right + addend).value))
}

/// What is too large to have a fraction stays as it is, and so does a NaN.
fn round(b: &mut Builder, call: &Call) -> Built {
    let whole = 2f64.powi(FloatFormat::of(b.pool, call.inst.ty)?.fraction_bits.into());
    Ok(formula(b, call.api, call.args(), |[x]| {
        x.unless(x.abs().lt(whole), x.call_on_device(call.intrinsic, []).with_sign_of(x)).value
    }))
}
