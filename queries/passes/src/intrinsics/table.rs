//! Which intrinsics are expanded for every target, and by what.

use spvd_ir::{Access, BinaryOp, Builder, CastOp, Intrinsic, Type, Value, refuse};

use super::{Call, Expansion, arithmetic, bits, fixed_point, floats, lanes, masked, vectors};
use crate::{
    Api,
    expansion::{Built, NOTHING},
    target::is_machine_width,
};

/// The number that C gives the default rounding mode.
const TO_NEAREST: u64 = 1;

/// Nothing if the intrinsic is left for lowering.
pub(super) fn expansion(intrinsic: Intrinsic, result: Type, api: Api) -> Option<Expansion> {
    use Intrinsic::*;
    let width = result.lane_bits();
    let counts_natively = bits::word_width(api, width) == width;
    Some(match intrinsic {
        Abs if !is_machine_width(width) => arithmetic::abs,
        SMin | SMax | UMin | UMax if !is_machine_width(width) => arithmetic::min_max,
        SCmp | UCmp => arithmetic::three_way_compare,
        SAddWithOverflow | UAddWithOverflow | SSubWithOverflow | USubWithOverflow | SMulWithOverflow
        | UMulWithOverflow => arithmetic::with_overflow,
        SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat => arithmetic::saturating,

        CtPop if !counts_natively => bits::count_ones,
        Ctlz | Cttz if !counts_natively => bits::count_zeros,
        BitReverse if api == Api::OpenCl || width != 32 => bits::reverse,
        BSwap => bits::reverse,
        FShl | FShr => bits::funnel_shift,
        CarrylessMultiply => bits::carryless_multiply,
        ExtractBits | DepositBits => bits::move_by_mask,
        SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat | UDivFixSat => {
            fixed_point::expand
        }
        MaskedSDiv | MaskedUDiv | MaskedSRem | MaskedURem => lanes::divide,

        Minimum | Maximum | MinimumNum | MaximumNum => floats::min_max,
        CopySign if api == Api::Vulkan => floats::copy_sign,
        IsFpClass => floats::is_class,
        Frexp => floats::frexp,
        Modf => floats::modf,
        SinCos => floats::sincos,
        SinCosPi => floats::sincospi,
        LRound | LRint => floats::round_to_integer,
        FpToSiSat | FpToUiSat => floats::saturate_to_integer,
        PowI => floats::powi,
        Canonicalize => canonicalize,
        ToFp16 => to_half_bits,
        FromFp16 => from_half_bits,

        _ if intrinsic.find_in(&vectors::REDUCTIONS).is_some() => vectors::reduce,
        VectorInsert => vectors::insert,
        VectorExtract => vectors::extract,
        VectorReverse => vectors::reverse,
        Splice | SpliceRight => vectors::splice,
        Interleave => vectors::interleave,
        Deinterleave => vectors::deinterleave,
        StepVector => vectors::steps,
        PartialReduce => vectors::reduce_partly,
        ActiveLaneMask => lanes::below_limit,
        FirstActiveLane => lanes::first,
        LastActive => lanes::last,
        Compress => lanes::compress,
        Match => lanes::matching,
        MemsetPattern => masked::fill,
        MatrixTranspose => vectors::transpose,
        MatrixMultiply => vectors::multiply,
        MatrixLoad => masked::load_matrix,
        MatrixStore => masked::store_matrix,
        MaskedLoad | MaskedGather | ExpandLoad => masked::load,
        MaskedStore | MaskedScatter | CompressStore => masked::store,

        PtrMask => mask_pointer,
        LoadRelative if api == Api::OpenCl => load_relative,
        IsConstant => is_constant,
        ObjectSize => object_size,
        Unanswered => |_, call| Ok(Value::zero(call.inst.ty)),
        GetRounding => |b, call| Ok(b.pool.int(call.inst.ty, TO_NEAREST)),
        SetRounding => set_rounding,
        // A kernel's are gone by now.
        VaStart | VaCopy | VaArg => |_, _| refuse!("a shader has no variable argument lists"),
        StructuredAlloca | StructuredGep => {
            |_, call| refuse!("`{}` needs an `elementtype` that its indices fit", call.intrinsic)
        }
        AllowCheck => |_, _| Ok(Value::TRUE),
        // Every variable lives until its function returns.
        StackSave => |_, call| Ok(Value::Zero(call.inst.ty)),
        Identity => |_, call| Ok(call.inst.args[0]),
        DoNothing | LifetimeStart | LifetimeEnd => |_, _| Ok(NOTHING),
        _ => return None,
    })
}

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

fn mask_pointer(b: &mut Builder, call: &Call) -> Built {
    let [pointer, mask] = call.args();
    let address = b.cast(CastOp::PtrToInt, pointer, b.type_of(mask));
    let masked = b.and(address, mask);
    let distance = b.sub(masked, address);
    Ok(b.offset(pointer, distance))
}

fn load_relative(b: &mut Builder, call: &Call) -> Built {
    let [table, offset] = call.args();
    let entry = b.offset(table, offset);
    let distance = b.load(Type::I32, entry, Access::aligned(4));
    let target = b.offset(table, distance);
    Ok(b.cast(CastOp::AddrSpace, target, call.inst.ty))
}

fn is_constant(_: &mut Builder, call: &Call) -> Built {
    let [value] = call.args();
    Ok(Value::Int(1, (value.is_constant() && !matches!(value, Value::Global(..))).into()))
}

/// The size is unknown: zero if a lower bound is asked for, and all ones if an upper one is.
fn object_size(b: &mut Builder, call: &Call) -> Built {
    Ok(if call.constant(1) == 0 { b.pool.ones(call.inst.ty) } else { Value::zero(call.inst.ty) })
}

fn set_rounding(_: &mut Builder, call: &Call) -> Built {
    if call.inst.args[0].as_unsigned() != Some(TO_NEAREST) {
        refuse!("a device always rounds to nearest");
    }
    Ok(NOTHING)
}
