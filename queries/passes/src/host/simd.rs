//! The SSE and NEON intrinsics that vector libraries such as glam use and that LLVM has no portable form of.

use spvd_ir::{BinaryOp, Builder, CastOp, FloatPredicate, Inst, IntPredicate, Intrinsic, Name, Op, Type, Value};

/// SSE's predicates, by their numbers.
const COMPARISONS: [FloatPredicate; 8] = {
    use FloatPredicate::*;
    [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord]
};

/// Those that are another intrinsic with the same arguments.
const RENAMED: [(&str, Intrinsic); 11] = [
    ("x86.sse.rsqrt.ps", Intrinsic::RSqrt),
    ("aarch64.neon.frsqrte", Intrinsic::RSqrt),
    ("aarch64.neon.frintn", Intrinsic::RoundEven),
    ("aarch64.neon.fmin", Intrinsic::Minimum),
    ("aarch64.neon.fmax", Intrinsic::Maximum),
    ("aarch64.neon.fminnm", Intrinsic::MinNum),
    ("aarch64.neon.fmaxnm", Intrinsic::MaxNum),
    ("aarch64.neon.fminv", Intrinsic::ReduceFMinimum),
    ("aarch64.neon.fmaxv", Intrinsic::ReduceFMaximum),
    ("aarch64.neon.fminnmv", Intrinsic::ReduceFMin),
    ("aarch64.neon.fmaxnmv", Intrinsic::ReduceFMax),
];

/// `None` leaves the call to be refused.
pub(super) fn expand(b: &mut Builder, name: Name, call: &Inst) -> Option<Value> {
    let (name, floats) = (&b.pool[name], b.type_of(*call.args.first()?));
    if let Some(&(_, intrinsic)) = RENAMED.iter().find(|row| row.0 == name) {
        return Some(b.push(Inst { op: Op::Intrinsic(intrinsic), ..call.clone() }));
    }
    let bits = floats.with_lane(Type::Int(floats.lane_bits()));
    let is_pair = call.args.get(1).is_some_and(|&second| b.type_of(second) == floats) && call.ty == floats;
    Some(match (name, &call.args[..]) {
        _ if !floats.is_float() || !floats.is_vector() => return None,
        // If either is a NaN, these give the second.
        ("x86.sse.min.ps" | "x86.sse2.min.pd" | "x86.sse.max.ps" | "x86.sse2.max.pd", &[left, right]) if is_pair => {
            let is_left =
                b.fcmp(if name.contains("min") { FloatPredicate::Olt } else { FloatPredicate::Ogt }, left, right);
            b.select(is_left, left, right)
        }
        ("x86.sse.cmp.ps" | "x86.sse2.cmp.pd", &[left, right, Value::Int(_, which)]) if is_pair => {
            let holds = b.fcmp(*COMPARISONS.get(which as usize)?, left, right);
            let mask = b.resize(holds, bits, true);
            b.bitcast(mask, floats)
        }
        ("x86.sse.rcp.ps", &[value]) if call.ty == floats => b.binary(BinaryOp::FDiv, b.pool.float(floats, 1.0), value),
        ("x86.sse2.cvttps2dq" | "x86.sse2.cvtps2dq", &[value]) if call.ty == bits => {
            let value = if name.contains("cvtt") { value } else { b.intrinsic(Intrinsic::RoundEven, floats, [value]) };
            let size = b.intrinsic(Intrinsic::FAbs, floats, [value]);
            let fits = b.fcmp(FloatPredicate::Olt, size, b.pool.float(floats, 2f64.powi(31)));
            let converted = b.cast(CastOp::FpToSi, value, bits);
            b.select(fits, converted, b.pool.int(bits, 1 << 31))
        }
        ("x86.sse.movmsk.ps" | "x86.sse2.movmsk.pd", &[value]) if call.ty == Type::I32 => {
            let value = b.bitcast(value, bits);
            let signs = b.icmp(IntPredicate::Slt, value, Value::zero(bits));
            let packed = b.bitcast(signs, Type::Int(floats.lanes()));
            b.resize(packed, Type::I32, false)
        }
        // Neighbours are added first.
        ("aarch64.neon.faddv", &[value]) if call.ty == floats.lane() && floats.lanes().is_power_of_two() => {
            let mut sums = b.members(value);
            while sums.len() > 1 {
                sums = sums.chunks(2).map(|pair| b.binary(BinaryOp::FAdd, pair[0], pair[1])).collect();
            }
            sums[0]
        }
        _ => return None,
    })
}
