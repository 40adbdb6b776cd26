//! The SSE and NEON intrinsics that vector libraries such as glam use and that LLVM has no portable form of.

use spvd_ir::{BinaryOp, Builder, CastOp, FloatPredicate, Inst, IntPredicate, Intrinsic, Type, Value};

/// SSE's predicates, by their numbers.
const COMPARISONS: [FloatPredicate; 8] = {
    use FloatPredicate::*;
    [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord]
};

/// `None` leaves the call as it is.
pub(super) fn expand(b: &mut Builder, intrinsic: Intrinsic, call: &Inst) -> Option<Value> {
    use Intrinsic::*;
    let floats = b.type_of(*call.args.first()?);
    let bits = floats.with_lane(Type::Int(floats.lane_bits()));
    let is_pair = call.args.get(1).is_some_and(|&second| b.type_of(second) == floats) && call.ty == floats;
    Some(match (intrinsic, &call.args[..]) {
        _ if !floats.is_float() || !floats.is_vector() => return None,
        // If either is a NaN, these give the second.
        (SseMin | SseMax, &[left, right]) if is_pair => {
            let is_left =
                b.fcmp(if intrinsic == SseMin { FloatPredicate::Olt } else { FloatPredicate::Ogt }, left, right);
            b.select(is_left, left, right)
        }
        (SseCompare, &[left, right, Value::Int(_, which)]) if is_pair => {
            let holds = b.fcmp(*COMPARISONS.get(which as usize)?, left, right);
            let mask = b.resize(holds, bits, true);
            b.bitcast(mask, floats)
        }
        (SseReciprocal, &[value]) if call.ty == floats => b.binary(BinaryOp::FDiv, b.pool.float(floats, 1.0), value),
        (SseTruncate | SseRound, &[value]) if call.ty == bits => {
            let value = if intrinsic == SseTruncate { value } else { b.intrinsic(RoundEven, floats, [value]) };
            let size = b.intrinsic(FAbs, floats, [value]);
            let fits = b.fcmp(FloatPredicate::Olt, size, b.pool.float(floats, 2f64.powi(31)));
            let converted = b.cast(CastOp::FpToSi, value, bits);
            b.select(fits, converted, b.pool.int(bits, 1 << 31))
        }
        (SseSigns, &[value]) if call.ty == Type::I32 => {
            let value = b.bitcast(value, bits);
            let signs = b.icmp(IntPredicate::Slt, value, Value::zero(bits));
            let packed = b.bitcast(signs, Type::Int(floats.lanes()));
            b.resize(packed, Type::I32, false)
        }
        // Neighbours are added first.
        (NeonSum, &[value]) if call.ty == floats.lane() && floats.lanes().is_power_of_two() => {
            let mut sums = b.members(value);
            while sums.len() > 1 {
                sums = sums.chunks(2).map(|pair| b.binary(BinaryOp::FAdd, pair[0], pair[1])).collect();
            }
            sums[0]
        }
        _ => return None,
    })
}
