//! Which intrinsics are expanded, with what signature, and by what.

use spvd_ir::{BinaryOp, Builder, CastOp, Inst, Op, Type, Value};

use super::{Call, arithmetic, bits, constrained, floats, masked, vectors};
use crate::{
    Flavour,
    expansion::{Built, NOTHING},
    flavour::is_machine_width,
};

pub(super) type Expansion = fn(&mut Builder, &Call) -> Built;

/// The [signature](super::signature) and expansion of an intrinsic, or nothing if it is left for lowering.
pub(super) fn expansion(name: &str, result: Type, flavour: Flavour) -> Option<(&'static str, Expansion)> {
    let width = result.lane_bits();
    let counts_natively = bits::word_width(flavour, width) == width;
    Some(match name {
        "abs" if !is_machine_width(width) => ("I:Ic", arithmetic::abs),
        "smin" | "smax" | "umin" | "umax" if !is_machine_width(width) => ("I:II", arithmetic::min_max),
        "scmp" | "ucmp" => ("i:II", arithmetic::three_way_compare),
        "sadd.with.overflow" | "uadd.with.overflow" | "ssub.with.overflow" | "usub.with.overflow"
        | "smul.with.overflow" | "umul.with.overflow" => ("o:II", arithmetic::with_overflow),
        "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" | "sshl.sat" | "ushl.sat" => ("I:II", arithmetic::saturating),

        "ctpop" if !counts_natively => ("I:I", bits::count_ones),
        "ctlz" | "cttz" if !counts_natively => ("I:Ic", bits::count_zeros),
        "bitreverse" if flavour == Flavour::Kernel || width != 32 => ("I:I", bits::reverse),
        "bswap" => ("I:I", bits::reverse),
        "fshl" | "fshr" => ("I:III", bits::funnel_shift),

        "minimum" | "maximum" | "minimumnum" | "maximumnum" => ("F:FF", floats::min_max),
        "copysign" if flavour == Flavour::Shader => ("F:FF", floats::copy_sign),
        "is.fpclass" => ("b:Fc", floats::is_class),
        "frexp" => ("e:F", floats::frexp),
        "modf" => ("2:F", floats::modf),
        "sincos" => ("2:F", floats::sincos),
        "lround" | "llround" | "lrint" | "llrint" => ("i:F", floats::round_to_integer),
        "fptosi.sat" | "fptoui.sat" => ("i:F", floats::saturate_to_integer),
        "powi" => ("F:Fn", floats::powi),
        "canonicalize" => ("F:F", canonicalize),
        "convert.to.fp16" => ("i:F", to_half_bits),
        "convert.from.fp16" => ("F:i", from_half_bits),
        "fptrunc.round" => ("f:F?", constrained::expand),
        _ if name.strip_prefix(constrained::PREFIX).is_some_and(|plain| !plain.contains('.')) => {
            ("?:?*", constrained::expand)
        }

        "vector.reduce.fadd" | "vector.reduce.fmul" => ("l:lF", vectors::reduce),
        "vector.reduce.fmin" | "vector.reduce.fmax" | "vector.reduce.fminimum" | "vector.reduce.fmaximum" => {
            ("l:F", vectors::reduce)
        }
        "vector.reduce.add" | "vector.reduce.mul" | "vector.reduce.and" | "vector.reduce.or" | "vector.reduce.xor"
        | "vector.reduce.smin" | "vector.reduce.smax" | "vector.reduce.umin" | "vector.reduce.umax" => {
            ("l:I", vectors::reduce)
        }
        "vector.insert" => ("V:Vwc", vectors::insert),
        "vector.extract" => ("w:Vc", vectors::extract),
        "vector.reverse" | "experimental.vector.reverse" => ("V:V", vectors::reverse),
        "vector.splice" | "vector.splice.left" | "vector.splice.right" | "experimental.vector.splice" => {
            ("V:VVc", vectors::splice)
        }
        "vector.interleave2" | "experimental.vector.interleave2" => ("w:VV", vectors::interleave),
        "vector.deinterleave2" | "experimental.vector.deinterleave2" => ("?:V", vectors::deinterleave),
        "stepvector" | "experimental.stepvector" => ("I:", vectors::steps),
        "matrix.transpose" => ("V:Vcc", vectors::transpose),
        "matrix.multiply" => ("V:wwccc", vectors::multiply),
        "matrix.column.major.load" => ("V:pnccc", masked::load_matrix),
        "matrix.column.major.store" => ("v:Vpnccc", masked::store_matrix),

        // Up to LLVM 21 the alignment is an argument; since then it is an attribute.
        "masked.load" => ("V:pbV|V:pcbV", masked::load),
        "masked.gather" => ("V:qbV|V:qcbV", masked::load),
        "masked.expandload" => ("V:pbV", masked::load),
        "masked.store" => ("v:Vpb|v:Vpcb", masked::store),
        "masked.scatter" => ("v:Vqb|v:Vqcb", masked::store),
        "masked.compressstore" => ("v:Vpb", masked::store),

        "memcpy.inline" | "memset.inline" => ("v:*", without_inline),
        "ptrmask" => ("P:Pi", mask_pointer),
        "is.constant" => ("b:?", is_constant),
        "objectsize" => ("I:pc*", object_size),
        "trap" | "ubsantrap" => ("v:*", trap),
        "allow.runtime.check" | "allow.ubsan.check" | "experimental.widenable.condition" => {
            ("b:*", |_, _| Ok(Value::TRUE))
        }
        // Their results only feed `invariant.end` and `stackrestore`. Every variable lives until its function returns.
        "invariant.start" | "stacksave" => ("p:*", |_, call| Ok(Value::Zero(call.inst.ty))),
        _ if RETURN_THEIR_ARGUMENT.contains(&name) => ("T:T*", |_, call| Ok(call.inst.args[0])),
        _ if HINTS.contains(&name) => ("v:*", |_, _| Ok(NOTHING)),
        _ => return None,
    })
}

const RETURN_THEIR_ARGUMENT: [&str; 9] = [
    "annotation",
    "arithmetic.fence",
    "expect",
    "expect.with.probability",
    "launder.invariant.group",
    "ptr.annotation",
    "ssa.copy",
    "strip.invariant.group",
    "threadlocal.address",
];

/// These speak to optimisers, debuggers and profilers, and change nothing that the program computes.
const HINTS: [&str; 20] = [
    "assume",
    "codeview.annotation",
    "debugtrap",
    "donothing",
    "experimental.noalias.scope.decl",
    "fake.use",
    "instrprof.callsite",
    "instrprof.cover",
    "instrprof.increment",
    "instrprof.increment.step",
    "instrprof.timestamp",
    "instrprof.value.profile",
    "invariant.end",
    "lifetime.end",
    "lifetime.start",
    "prefetch",
    "pseudoprobe",
    "sideeffect",
    "stackrestore",
    "var.annotation",
];

fn canonicalize(b: &mut Builder, call: &Call) -> Built {
    Ok(b.binary(BinaryOp::FMul, call.inst.args[0], b.pool.float(call.inst.ty, 1.0)))
}

fn to_half_bits(b: &mut Builder, call: &Call) -> Built {
    let ty = call.inst.ty;
    let half = b.cast(CastOp::FpTrunc, call.inst.args[0], ty.with_lane(Type::F16));
    let bits = b.bitcast(half, ty.with_lane(Type::I16));
    Ok(b.resize(bits, ty, false))
}

fn from_half_bits(b: &mut Builder, call: &Call) -> Built {
    let ty = call.inst.ty;
    let bits = b.resize(call.inst.args[0], ty.with_lane(Type::I16), false);
    let half = b.bitcast(bits, ty.with_lane(Type::F16));
    Ok(b.cast(CastOp::FpExt, half, ty))
}

fn without_inline(b: &mut Builder, call: &Call) -> Built {
    let op = Op::Intrinsic(b.pool.name(call.name.trim_end_matches(".inline")));
    Ok(b.push(Inst { op, ..call.inst.clone() }))
}

fn mask_pointer(b: &mut Builder, call: &Call) -> Built {
    let [pointer, mask] = call.args();
    let address = b.cast(CastOp::PtrToInt, pointer, b.type_of(mask));
    let masked = b.and(address, mask);
    let distance = b.sub(masked, address);
    Ok(b.offset(pointer, distance))
}

fn is_constant(_: &mut Builder, call: &Call) -> Built {
    let [value] = call.args();
    Ok(Value::Int(1, (value.is_constant() && !matches!(value, Value::Global(..))).into()))
}

/// The size is unknown: zero if a lower bound is asked for, and all ones if an upper one is.
fn object_size(b: &mut Builder, call: &Call) -> Built {
    Ok(if call.constant(1) == 0 { b.pool.ones(call.inst.ty) } else { Value::zero(call.inst.ty) })
}

/// SPIR-V cannot abort, so a trap returns. `OpUnreachable` would let a driver delete the check that guards it.
fn trap(b: &mut Builder, _: &Call) -> Built {
    let result = b.function.result;
    b.emit(Op::Return, Type::Void, (result != Type::Void).then(|| Value::zero(result)));
    b.block = b.function.add_block();
    Ok(NOTHING)
}
