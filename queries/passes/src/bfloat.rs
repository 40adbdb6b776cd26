//! `bfloat`, for which SPIR-V has only an extension. It is held as its 16 bits, and computed with as a `float`.
//!
//! A `float` has over twice the precision, so a sum, product, quotient or root that is rounded twice is still right.

use std::borrow::Cow;

use spvd_ir::{Builder, CastOp, Function, Inst, Intrinsic, Op, Pool, Refusal, Type, Value, refuse};

use crate::{
    Api,
    expansion::{Built, emit_like, expand_where, take_token},
    formula::{Expr, formula},
    intrinsics::round_to_odd,
};

fn is_bfloat(ty: Type) -> bool {
    ty.lane() == Type::BF16
}

pub(crate) fn widen(pool: &Pool, api: Api, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let wanted = |function: &Function, inst: &Inst| {
        let takes_bfloat = |arg: &Value| is_bfloat(function.type_of(pool, *arg));
        match inst.op {
            Op::Binary(_) | Op::FNeg => is_bfloat(inst.ty),
            Op::FCmp(_) => takes_bfloat(&inst.args[0]),
            Op::Cast(op) => op.is_float() && (is_bfloat(inst.ty) || takes_bfloat(&inst.args[0])),
            Op::Intrinsic(_) | Op::Builtin(_) => is_bfloat(inst.ty) || inst.args.iter().any(takes_bfloat),
            _ => false,
        }
    };
    expand_where(pool, function, wanted, |b, inst| expand(b, api, inst))
}

fn expand(b: &mut Builder, api: Api, inst: &Inst) -> Built {
    if let Op::Builtin(_) = inst.op {
        refuse!("no builtin takes or gives a `bfloat`");
    }
    let token = take_token(b);
    let args: Vec<Value> = inst.args.iter().map(|&arg| formula(b, api, [arg], |[arg]| extend(arg).value)).collect();
    let ty = if is_bfloat(inst.ty) { inst.ty.with_lane(Type::F32) } else { inst.ty };
    let result = match inst.op {
        Op::Cast(op) if is_bfloat(inst.ty) => formula(b, api, [args[0]], |[from]| round_to_odd(op, from).value),
        _ => {
            token.map(|token| b.emit(Op::Converge, Type::Void, [token]));
            emit_like(b, inst, ty, args)
        }
    };
    if !is_bfloat(inst.ty) {
        return Ok(result);
    }
    let keeps_bits = matches!(inst.op, Op::FNeg | Op::Intrinsic(Intrinsic::FAbs | Intrinsic::CopySign));
    Ok(formula(b, api, [result], |[result]| {
        let bits = result.cast(CastOp::Bitcast, Type::I32);
        let bits = if keeps_bits { bits } else { round_to_nearest(bits) };
        (bits >> 16).resize(Type::I16).cast(CastOp::Bitcast, Type::BF16).value
    }))
}

fn extend(value: Expr) -> Expr {
    if !is_bfloat(value.ty()) {
        return value;
    }
    (value.cast(CastOp::Bitcast, Type::I16).resize(Type::I32) << 16).cast(CastOp::Bitcast, Type::F32)
}

/// Rounds the bits of a `float` at their upper half. A NaN stays one.
fn round_to_nearest(bits: Expr) -> Expr {
    let is_nan = (bits & 0x7fff_ffff).gt(0x7f80_0000);
    (bits + 0x7fff + ((bits >> 16) & 1)).unless(is_nan, bits | 0x40_0000)
}
