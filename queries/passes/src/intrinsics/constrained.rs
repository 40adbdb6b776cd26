//! Constrained floating point. Devices raise no exceptions and always round to nearest, except in a kernel's
//! conversions, which take a rounding mode.

use spvd_ir::{
    Builder, CastOp, Constrained, FloatPredicate, Inst, Metadata, Note, Op, Signature, Slot, Type, Value, refuse,
};

use super::check_signature;
use crate::{Api, expansion::Built};

/// SPIR-V's `FPRoundingMode` decoration, and its operand for each mode that is not the default.
const ROUNDING_DECORATION: u32 = 39;
const DIRECTED_ROUNDINGS: [(&str, u32); 3] = [("round.towardzero", 1), ("round.upward", 2), ("round.downward", 3)];

pub(super) fn expand(b: &mut Builder, api: Api, constrained: Constrained, call: &Inst) -> Built {
    use Slot::*;
    let pool = b.pool;
    let text = |arg: &Value| if let Value::Text(text) = *arg { Some(&pool[text]) } else { None };
    let texts = || call.args.iter().filter_map(text);
    let (op, signatures): (_, &[Signature]) = match constrained {
        Constrained::Binary(op) => (Op::Binary(op), &[&[Floats; 3]]),
        Constrained::Cast(op @ (CastOp::FpTrunc | CastOp::FpExt)) => (Op::Cast(op), &[&[AnyFloats, Floats]]),
        Constrained::Cast(op @ (CastOp::FpToSi | CastOp::FpToUi)) => (Op::Cast(op), &[&[AnyWidth, Floats]]),
        Constrained::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)) => (Op::Cast(op), &[&[Floats, AnyWidth]]),
        Constrained::Compare if let Some(predicate) = texts().find_map(FloatPredicate::from_keyword) => {
            (Op::FCmp(predicate), &[&[Each(Type::BOOL), Floats, Floats]])
        }
        Constrained::Intrinsic(intrinsic) => (Op::Intrinsic(intrinsic), intrinsic.signatures()),
        Constrained::Cast(_) | Constrained::Compare => (call.op, &[]),
    };
    let args = call.args.iter().copied().filter(|arg| text(arg).is_none()).collect();
    let mut plain = Inst { op, args, ..call.clone() };
    check_signature(pool, b.function, &plain, signatures, constrained)?;

    let is_default = |mode| matches!(mode, "round.dynamic" | "round.tonearest");
    let Some(mode) = texts().find(|text| text.starts_with("round.") && !is_default(text)) else {
        return super::expand(b, api, &plain);
    };
    let takes_mode = matches!(op, Op::Cast(_)) && b.type_of(plain.args[0]).lane_bits() <= 64;
    match DIRECTED_ROUNDINGS.iter().find(|row| row.0 == mode) {
        Some(&(_, rounding)) if takes_mode && api == Api::OpenCl => {
            let operands = [ROUNDING_DECORATION, rounding].map(|word| Metadata::Value(Value::i32(word)));
            let decorations = Metadata::Node([Metadata::Node(operands.into())].into());
            plain.notes = pool.intern_notes(vec![Note::Metadata(pool.name("spirv.Decorations"), decorations)]);
            Ok(b.push(plain))
        }
        _ => refuse!("SPIR-V cannot give `{constrained}` the rounding mode `{mode:.40}`"),
    }
}
