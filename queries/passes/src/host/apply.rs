//! `__spvd_apply`, which gives every operation to languages that cannot pass vectors as the IR has them.
//!
//! It takes the operation's name, and then a type's code and an address for the result and for each argument.

use spvd_ir::{
    Access, Builder, Inst, IntPredicate, Intrinsic, Op, Ordering, Program, RmwOp, Scope, Type, Value, refuse,
};

use super::constants::data_of;
use crate::expansion::{Built, NOTHING};

/// Rust and C have no way to say these.
const ATOMICS: [(&str, RmwOp); 3] =
    [("atomic.fadd", RmwOp::FAdd), ("atomic.fmin", RmwOp::FMin), ("atomic.fmax", RmwOp::FMax)];

/// A code is `lanes << 16 | is_float << 8 | bits`. With 0, the value itself follows, or there is no result.
fn decode(code: Value) -> Result<Option<Type>, spvd_ir::Refusal> {
    let (lanes, lane) = match code.as_unsigned().map(|code| (code >> 16, code & 0xFFFF)) {
        Some((0, 0)) => return Ok(None),
        Some((lanes @ 1..=4, bits @ (1 | 8 | 16 | 32 | 64))) => (lanes, Type::Int(bits as u16)),
        Some((lanes @ 1..=4, 0x110)) => (lanes, Type::F16),
        Some((lanes @ 1..=4, 0x120)) => (lanes, Type::F32),
        Some((lanes @ 1..=4, 0x140)) => (lanes, Type::F64),
        _ => refuse!("`__spvd_apply` needs a constant code for each type"),
    };
    Ok(Some(lane.repeated(lanes as u16)))
}

/// The address of a lane, and its type in memory.
fn lane_at(b: &mut Builder, address: Value, ty: Type, lane: u32) -> (Value, Type) {
    let stored = if ty.is_bool() { Type::I8 } else { ty.lane() };
    (b.offset(address, Value::i32(lane * u32::from(stored.lane_bits() / 8))), stored)
}

pub(super) fn expand(b: &mut Builder, program: &dyn Program, call: &Inst) -> Built {
    let name = call.args.first().and_then(|&name| b.pool.c_string(data_of(program, name)?));
    let (Some(name), ([[result_code, result], operands @ ..], [])) =
        (name, call.args.get(1..).unwrap_or_default().as_chunks())
    else {
        refuse!("`__spvd_apply` takes a constant name, and a code and an address for the result and each argument");
    };
    let typed = |b: &Builder, code: Value, address: Value| match decode(code)? {
        Some(_) if !b.type_of(address).is_ptr() => refuse!("`__spvd_apply` needs an address after each code but 0"),
        ty => Ok(ty),
    };
    let mut args = Vec::new();
    for &[code, operand] in operands {
        let Some(ty) = typed(b, code, operand)? else {
            args.push(operand);
            continue;
        };
        let load = |lane| {
            let (pointer, stored) = lane_at(b, operand, ty, lane);
            let value = b.load(stored, pointer, Access::PLAIN);
            if ty.is_bool() { b.icmp(IntPredicate::Ne, value, Value::zero(stored)) } else { value }
        };
        let lanes: Vec<_> = (0..ty.lanes().into()).map(load).collect();
        args.push(if ty.is_vector() { b.construct(ty, lanes) } else { lanes[0] });
    }
    let ty = typed(b, *result_code, *result)?;
    let op = match (ATOMICS.iter().find(|row| row.0 == name), &args[..]) {
        (Some(&(_, op)), &[to, value])
            if b.type_of(to).is_ptr() && ty == Some(b.type_of(value)) && b.type_of(value).is_float() =>
        {
            Op::AtomicRmw(op, Access { ordering: Ordering::Monotonic, scope: Scope::Device, ..Access::PLAIN })
        }
        _ => Op::of_intrinsic(b.pool, &format!("spv.{name}")),
    };
    if op == Op::Intrinsic(Intrinsic::Apply) {
        refuse!("`__spvd_apply` cannot apply itself");
    }
    let value = b.emit(op, ty.unwrap_or(Type::Void), args);
    if let Some(ty) = ty {
        for (value, lane) in b.members(value).into_iter().zip(0..) {
            let (pointer, stored) = lane_at(b, *result, ty, lane);
            let value = if ty.is_bool() { b.resize(value, stored, false) } else { value };
            b.store(pointer, value, Access::PLAIN);
        }
    }
    Ok(NOTHING)
}
