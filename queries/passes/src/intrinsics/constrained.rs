//! Constrained floating point. Devices raise no exceptions and always round to nearest, except in a kernel's
//! conversions, which take a rounding mode.

use spvd_ir::{BinaryOp, Builder, CastOp, FloatPredicate, Inst, Metadata, Note, Op, Value, refuse};

use super::{Call, check_signature, expand_call};
use crate::{Flavour, expansion::Built};

pub(super) const PREFIX: &str = "experimental.constrained.";

/// SPIR-V's `FPRoundingMode` decoration, and its operand for each mode that is not the default.
const ROUNDING_DECORATION: u32 = 39;
const DIRECTED_ROUNDINGS: [(&str, u32); 3] = [("round.towardzero", 1), ("round.upward", 2), ("round.downward", 3)];

pub(super) fn expand(b: &mut Builder, call: &Call) -> Built {
    let pool = b.pool;
    let name = call.name.strip_prefix(PREFIX).unwrap_or("fptrunc");
    let text = |arg: &Value| if let Value::Text(text) = *arg { Some(&pool[text]) } else { None };
    let texts = || call.inst.args.iter().filter_map(text);
    let (op, signature) = match (BinaryOp::from_keyword(name), CastOp::from_keyword(name)) {
        (Some(op), _) if op.is_float() => (Op::Binary(op), "F:FF"),
        (_, Some(op @ (CastOp::FpTrunc | CastOp::FpExt))) => (Op::Cast(op), "f:F"),
        (_, Some(op @ (CastOp::FpToSi | CastOp::FpToUi))) => (Op::Cast(op), "i:F"),
        (_, Some(op @ (CastOp::SiToFp | CastOp::UiToFp))) => (Op::Cast(op), "F:i"),
        _ => match texts().find_map(FloatPredicate::from_keyword) {
            Some(predicate) => (Op::FCmp(predicate), "b:FF"),
            None => (Op::Intrinsic(pool.name(name)), "?:F*"),
        },
    };
    let args = call.inst.args.iter().copied().filter(|arg| text(arg).is_none()).collect();
    let mut plain = Inst { op, args, ..call.inst.clone() };
    check_signature(b, call.name, signature, &plain)?;

    let is_default = |mode| matches!(mode, "round.dynamic" | "round.tonearest");
    let Some(mode) = texts().find(|text| text.starts_with("round.") && !is_default(text)) else {
        return expand_call(b, call.flavour, &plain);
    };
    let takes_mode = matches!(op, Op::Cast(_)) && b.type_of(plain.args[0]).lane_bits() <= 64;
    match DIRECTED_ROUNDINGS.iter().find(|row| row.0 == mode) {
        Some(&(_, rounding)) if takes_mode && call.flavour == Flavour::Kernel => {
            let operands = [ROUNDING_DECORATION, rounding].map(|word| Metadata::Value(Value::i32(word)));
            let decorations = Metadata::Node([Metadata::Node(operands.into())].into());
            plain.notes = pool.intern_notes(vec![Note::Metadata(pool.name("spirv.Decorations"), decorations)]);
            Ok(b.push(plain))
        }
        _ => refuse!("SPIR-V cannot give `llvm.{}` the rounding mode `{mode:.40}`", call.name),
    }
}
