//! The maths of shaders that `GLSL.std.450` lacks, or has only for some types.

use std::f64::consts::{LOG2_10, LOG10_2, PI};

use spvd_ir::{
    Access,
    BinaryOp::{self, FAdd, FMul, FSub},
    Builder, CastOp, Flags,
    FloatPredicate::{Oge, Ogt, Olt, One, Une},
    Inst,
    IntPredicate::{Ne, Sgt, Slt},
    Intrinsic, Op, Ordering, RmwOp, Scope, Traits, Type, Value,
};

use super::{Call, Expansion};
use crate::{
    Api,
    expansion::{Built, bits_at, build_lanes, lane_of, zero_like},
};

/// Like [`super::table::expansion`], given the type of the call's first argument.
pub(super) fn expansion(intrinsic: Intrinsic, call: &Inst, first: Type) -> Option<Expansion> {
    use Intrinsic::*;
    let (is_double, approximate) = (first.lane() == Type::F64, call.flags.contains(Flags::AFN));
    let fits = Api::Vulkan.has(first);
    Some(match intrinsic {
        _ if is_double && intrinsic.is(Traits::TRANSCENDENTAL) => return approximate.then_some(as_float),
        Round => round,
        Log10 => log10,
        Exp10 => exp10,
        FDot if !fits || !first.is_vector() => |b, call| Ok(dot(b, call.inst.args[0], call.inst.args[1])),
        Length | Distance if !fits => length,
        Normalize if !fits => normalize,
        Reflect if !fits => reflect,
        FaceForward if !fits => face_forward,
        Refract if !fits => refract,
        Degrees if is_double => |b, call| Ok(times(b, call.inst.args[0], 180.0 / PI)),
        Radians if is_double => |b, call| Ok(times(b, call.inst.args[0], PI / 180.0)),
        IsFinite | IsNormal => is_class,
        Sign => sign,
        AllOf | AnyOf if !(fits && first.is_vector() && first.is_bool() && call.ty == Type::BOOL) => all_or_any,
        IDot => integer_dot,
        Dot4AddI8 | Dot4AddU8 => packed_dot,
        FirstBitLow | FirstBitUHigh | FirstBitSHigh if matches!(first.lane_bits(), ..32 | 64) => first_bit,
        WaveAllEqual if first.is_vector() => each_lane,
        InterlockedAdd | InterlockedOr => interlocked,
        _ => return None,
    })
}

fn times(b: &mut Builder, value: Value, factor: f64) -> Value {
    b.binary(FMul, value, b.pool.float(b.type_of(value), factor))
}

/// A vector times a scalar.
fn scale(b: &mut Builder, vector: Value, factor: Value) -> Value {
    let factors = b.splat(b.type_of(vector), factor);
    b.binary(FMul, vector, factors)
}

/// A function of doubles that may be approximated, by the function of floats.
fn as_float(b: &mut Builder, call: &Call) -> Built {
    let ty = call.inst.ty.with_lane(Type::F32);
    let args: Vec<_> = call.inst.args.iter().map(|&arg| b.cast(CastOp::FpTrunc, arg, ty)).collect();
    let result = call.other(b, call.intrinsic, ty, args)?;
    Ok(b.cast(CastOp::FpExt, result, call.inst.ty))
}

/// Halves go away from zero. Adding a half first would round the largest number below a half upward.
fn round(b: &mut Builder, call: &Call) -> Built {
    let ([value], ty) = (call.args(), call.inst.ty);
    let whole = b.intrinsic(Intrinsic::Trunc, ty, [value]);
    let fraction = b.binary(FSub, value, whole);
    let doubled = b.binary(FAdd, fraction, fraction);
    let step = b.intrinsic(Intrinsic::Trunc, ty, [doubled]);
    // An ordered test keeps an infinity, whose fraction is a NaN, and a zero's sign.
    let moves = b.fcmp(One, step, Value::zero(ty));
    let moved = b.binary(FAdd, whole, step);
    Ok(b.select(moves, moved, whole))
}

fn log10(b: &mut Builder, call: &Call) -> Built {
    let logarithm = b.intrinsic(Intrinsic::Log2, call.inst.ty, call.args::<1>());
    Ok(times(b, logarithm, LOG10_2))
}

fn exp10(b: &mut Builder, call: &Call) -> Built {
    // The power magnifies any error in its exponent, so halves are computed as floats.
    let wide = call.inst.ty.with_lane(Type::F32);
    let exponent = b.cast(CastOp::FpExt, call.inst.args[0], wide);
    let exponent = times(b, exponent, LOG2_10);
    let power = b.intrinsic(Intrinsic::Exp2, wide, [exponent]);
    Ok(b.cast(CastOp::FpTrunc, power, call.inst.ty))
}

fn dot(b: &mut Builder, left: Value, right: Value) -> Value {
    let products = b.binary(FMul, left, right);
    b.members(products).into_iter().reduce(|sum, product| b.binary(FAdd, sum, product)).expect("a vector has a lane")
}

/// A vector's length, or the distance between two.
fn length(b: &mut Builder, call: &Call) -> Built {
    let vector = call.inst.args.iter().copied().reduce(|from, to| b.binary(FSub, from, to)).expect("it was checked");
    let squared = dot(b, vector, vector);
    Ok(b.intrinsic(Intrinsic::Sqrt, call.inst.ty, [squared]))
}

fn normalize(b: &mut Builder, call: &Call) -> Built {
    let [vector] = call.args();
    let squared = dot(b, vector, vector);
    let inverse = b.intrinsic(Intrinsic::RSqrt, call.inst.ty.lane(), [squared]);
    Ok(scale(b, vector, inverse))
}

fn reflect(b: &mut Builder, call: &Call) -> Built {
    let [incident, normal] = call.args();
    let along = dot(b, normal, incident);
    let twice = times(b, along, 2.0);
    let change = scale(b, normal, twice);
    Ok(b.binary(FSub, incident, change))
}

fn face_forward(b: &mut Builder, call: &Call) -> Built {
    let [normal, incident, reference] = call.args();
    let along = dot(b, reference, incident);
    let (faces, flipped) = (b.fcmp(Olt, along, zero_like(b, along)), b.emit(Op::FNeg, call.inst.ty, [normal]));
    Ok(b.select(faces, normal, flipped))
}

fn refract(b: &mut Builder, call: &Call) -> Built {
    let ([incident, normal, eta], lane) = (call.args(), call.inst.ty.lane());
    let one = b.pool.float(lane, 1.0);
    let cosine = dot(b, normal, incident);
    let (cosine_squared, eta_squared) = (b.binary(FMul, cosine, cosine), b.binary(FMul, eta, eta));
    let sine_squared = b.binary(FSub, one, cosine_squared);
    let bent_sine_squared = b.binary(FMul, eta_squared, sine_squared);
    let bent_cosine_squared = b.binary(FSub, one, bent_sine_squared);
    let (bent_cosine, along) = (b.intrinsic(Intrinsic::Sqrt, lane, [bent_cosine_squared]), b.binary(FMul, eta, cosine));
    let along = b.binary(FAdd, along, bent_cosine);
    let (onward, change) = (scale(b, incident, eta), scale(b, normal, along));
    let (passes, refracted) = (b.fcmp(Oge, bent_cosine_squared, Value::zero(lane)), b.binary(FSub, onward, change));
    Ok(b.select(passes, refracted, Value::zero(call.inst.ty)))
}

fn is_class(b: &mut Builder, call: &Call) -> Built {
    let classes = if call.intrinsic == Intrinsic::IsFinite { 0b01_1111_1000 } else { 0b01_0000_1000 };
    call.other(b, Intrinsic::IsFpClass, call.inst.ty, [call.inst.args[0], Value::i32(classes)])
}

fn sign(b: &mut Builder, call: &Call) -> Built {
    let ([value], ty) = (call.args(), call.inst.ty);
    let zero = zero_like(b, value);
    let (above, below) = match b.type_of(value).is_float() {
        true => (b.fcmp(Ogt, value, zero), b.fcmp(Olt, value, zero)),
        false => (b.icmp(Sgt, value, zero), b.icmp(Slt, value, zero)),
    };
    let otherwise = b.select(below, b.pool.ones(ty), Value::zero(ty));
    Ok(b.select(above, b.pool.int(ty, 1), otherwise))
}

fn all_or_any(b: &mut Builder, call: &Call) -> Built {
    let [value] = call.args();
    let truths = match b.type_of(value) {
        ty if ty.is_bool() => value,
        ty if ty.is_float() => b.fcmp(Une, value, Value::zero(ty)),
        ty => b.icmp(Ne, value, Value::zero(ty)),
    };
    let combine = if call.intrinsic == Intrinsic::AllOf { BinaryOp::And } else { BinaryOp::Or };
    let truth = match b.type_of(truths).lanes() {
        2..=4 => b.intrinsic(call.intrinsic, Type::BOOL, [truths]),
        _ => {
            b.members(truths).into_iter().reduce(|so_far, next| b.binary(combine, so_far, next)).expect("it has a lane")
        }
    };
    Ok(b.resize(truth, call.inst.ty, false))
}

/// The instructions for it need a capability, and drivers know the pattern.
fn integer_dot(b: &mut Builder, call: &Call) -> Built {
    let products = b.mul(call.inst.args[0], call.inst.args[1]);
    Ok(b.members(products).into_iter().reduce(|sum, product| b.add(sum, product)).expect("a vector has a lane"))
}

fn packed_dot(b: &mut Builder, call: &Call) -> Built {
    let [sum, left, right] = call.args();
    let down = if call.intrinsic == Intrinsic::Dot4AddI8 { BinaryOp::AShr } else { BinaryOp::LShr };
    Ok([0, 8, 16, 24].into_iter().fold(sum, |sum, up| {
        let [left, right] = [left, right].map(|packed| {
            let on_top = b.binary_with(BinaryOp::Shl, packed, up);
            b.binary_with(down, on_top, 24)
        });
        let product = b.mul(left, right);
        b.add(sum, product)
    }))
}

/// The position of a bit, or -1, from the searches on 32 bits.
fn first_bit(b: &mut Builder, call: &Call) -> Built {
    let ([mut value], mut kind) = (call.args(), call.intrinsic);
    let (width, words) = (b.type_of(value).lane_bits(), call.inst.ty.with_lane(Type::I32));
    if kind == Intrinsic::FirstBitSHigh {
        let signs = b.binary_with(BinaryOp::AShr, value, u64::from(width) - 1);
        (value, kind) = (b.xor(value, signs), Intrinsic::FirstBitUHigh);
    }
    let mut search = |start| {
        let word = bits_at(b, value, start, words);
        let position = b.intrinsic(kind, words, [word]);
        b.binary_with(BinaryOp::Or, position, start)
    };
    let mut position = search(0);
    if width == 64 {
        // -1 is the greatest unsigned number and below every position as a signed one.
        let high = search(32);
        let first = if kind == Intrinsic::FirstBitLow { Intrinsic::UMin } else { Intrinsic::SMax };
        position = b.intrinsic(first, words, [position, high]);
    }
    Ok(b.resize(position, call.inst.ty, true))
}

fn each_lane(b: &mut Builder, call: &Call) -> Built {
    build_lanes(b, call.inst.ty, |b, index| {
        let lane = lane_of(b, call.inst.args[0], index);
        Ok(b.intrinsic(call.intrinsic, call.inst.ty.lane(), [lane]))
    })
}

/// HLSL's atomic operations order nothing else.
fn interlocked(b: &mut Builder, call: &Call) -> Built {
    const GROUPSHARED: Type = Type::Ptr(3);
    let op = if call.intrinsic == Intrinsic::InterlockedAdd { RmwOp::Add } else { RmwOp::Or };
    let scope = if b.type_of(call.inst.args[0]) == GROUPSHARED { Scope::Workgroup } else { Scope::Device };
    let access = Access { ordering: Ordering::Monotonic, scope, ..Access::PLAIN };
    Ok(b.emit(Op::AtomicRmw(op, access), call.inst.ty, call.args::<2>()))
}
