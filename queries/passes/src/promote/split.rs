//! Takes apart the loads, stores, copies and clearing of aggregates that hold pointers or handles, so that each moves
//! alone.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use spvd_ir::{
    Access, Builder, Compound, Function, Inst, InstId, Intrinsic, Layout, Op, Program, Refusal, Rewrite, Type, Value,
    refuse, rewrite,
};

use super::{Addresses, accessed_type};
use crate::address::{holds_address, is_handle};

/// How many members an array or struct may have, if it is to be taken apart.
const MAX_MEMBERS: u64 = 1 << 12;

pub(super) fn is_copy(inst: &Inst) -> bool {
    matches!(inst.op, Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove))
}

/// The local variable's address and the length, if `inst` is a short `memset` of one to zero.
fn cleared(addresses: &Addresses, inst: &Inst) -> Option<(Value, u64)> {
    let (Op::Intrinsic(Intrinsic::Memset), &[to, byte, length, ..]) = (inst.op, &inst.args[..]) else { return None };
    let is_clear = byte.is_zero() && addresses.local(to).is_some();
    Some((to, length.as_unsigned().filter(|&length| is_clear && length <= MAX_MEMBERS)?))
}

/// Gives whether anything was split.
pub(super) fn split_addresses(
    program: &dyn Program,
    layout: &Layout,
    function: &mut Cow<Function>,
) -> Result<bool, Refusal> {
    let (pool, addresses) = (layout.pool, Addresses::new(layout, function, false));
    let declared_at = |pointer: Value, length: u64| {
        let (variable, offset) = addresses.get(pointer)?;
        let whole = match variable {
            Value::Global(symbol, _) => program.header(symbol).variable()?.ty,
            _ if let Op::Alloca(ty, _) = function.definition(variable)?.op => ty,
            _ => return None,
        };
        let whole = Some(pool.erase(whole)).filter(|&whole| holds_address(pool, whole))?;
        part_at(layout, whole, offset.try_into().ok()?, length).filter(|&part| holds_address(pool, part))
    };
    let disguised = disguised_handles(layout, function, &declared_at);
    // What each instruction moves, if that needs splitting.
    let mut moved = vec![None; function.insts.len()];
    for (id, inst) in function.placed() {
        let ty = match is_copy(inst) {
            true => {
                inst.args.iter().take(2).find_map(|&pointer| declared_at(pointer, inst.args.get(2)?.as_unsigned()?))
            }
            false if let Some((pointer, length)) = cleared(&addresses, inst) => declared_at(pointer, length),
            false => accessed_type(pool, function, inst).filter(|&ty| pool.is_aggregate(ty)),
        };
        moved[id.index()] = ty.filter(|&ty| holds_address(pool, ty));
    }
    if moved.iter().all(Option::is_none) && disguised.is_empty() {
        return Ok(false);
    }
    disguised.into_iter().for_each(|(load, ty)| function.to_mut()[load].ty = ty);
    rewrite(pool, function.to_mut(), |b, step| {
        let (Some(ty), args) = (moved[step.id.index()], &step.inst.args) else { return Ok(Rewrite::Keep) };
        let value = match step.inst.op {
            Op::Load(_) => return load(b, layout, args[0], ty).map(Rewrite::Replace),
            Op::Store(_) => args[1],
            _ if is_copy(&step.inst) => load(b, layout, args[1], ty)?,
            _ => {
                clear(b, layout, args[0], ty);
                return Ok(Rewrite::Remove);
            }
        };
        store(b, layout, args[0], value)?;
        Ok(Rewrite::Remove)
    })?;
    Ok(true)
}

/// The loads of integers that only copy a handle, as the optimiser makes of a short `memcpy`, with the handle's type.
fn disguised_handles(
    layout: &Layout,
    function: &Function,
    declared_at: &dyn Fn(Value, u64) -> Option<Type>,
) -> Vec<(InstId, Type)> {
    let size = layout.size(Type::Ptr(0));
    let is_candidate = |inst: &Inst| matches!(inst.op, Op::Load(_)) && inst.ty == Type::Int(size as u16 * 8);
    let copies = function.placed().filter(|(_, inst)| matches!(inst.op, Op::Store(_))).filter_map(|(_, store)| {
        let load = store.args[1].as_inst().filter(|&load| is_candidate(&function[load]))?;
        let mut ty = [function[load].args[0], store.args[0]].into_iter().find_map(|end| declared_at(end, size))?;
        while layout.pool.is_aggregate(ty) {
            ty = layout.pool.member(ty, 0)?;
        }
        is_handle(layout.pool, ty).then_some((load, ty))
    });
    let mut copies: Vec<_> = copies.collect();
    if !copies.is_empty() {
        let others = function.placed().filter(|(_, inst)| !matches!(inst.op, Op::Store(_)));
        let computed_with: FxHashSet<Value> = others.flat_map(|(_, inst)| inst.args.iter().copied()).collect();
        copies.retain(|&(load, _)| !computed_with.contains(&Value::Inst(load)));
    }
    copies
}

/// A type for the `length` bytes at `offset` in `ty`, if they are a run of whole members.
fn part_at(layout: &Layout, ty: Type, offset: u64, length: u64) -> Option<Type> {
    let pool = layout.pool;
    if offset == 0 && length == layout.size(ty) {
        return Some(ty);
    }
    let count = pool.member_count(ty).filter(|&count| count <= MAX_MEMBERS && pool.is_aggregate(ty))?;
    let first = (0..count).rfind(|&index| layout.offset(ty, index) <= offset)?;
    let (start, member) = (layout.offset(ty, first), pool.member(ty, first)?);
    let end = offset.checked_add(length)?;
    if end <= start + layout.size(member) {
        return part_at(layout, member, offset - start, length);
    }
    let run = || (first..count).take_while(|&index| layout.offset(ty, index) < end);
    let part = pool.structure(run().map(|index| pool.member(ty, index)).collect::<Option<Vec<_>>>()?, false);
    let fits = |(index, position)| {
        let member_end = layout.offset(ty, index) + pool.member(ty, index).map_or(0, |member| layout.size(member));
        layout.offset(ty, index) == offset + layout.offset(part, position) && member_end <= end
    };
    run().zip(0..).all(fits).then_some(part)
}

/// The offset and type of each member, if `ty` is to be taken apart.
pub(super) fn members(layout: &Layout, ty: Type) -> Result<Option<Vec<(Value, Type)>>, Refusal> {
    let pool = layout.pool;
    let Some(count) = pool.member_count(ty).filter(|_| pool.is_aggregate(ty) && holds_address(pool, ty)) else {
        return Ok(None);
    };
    if count > MAX_MEMBERS || layout.size(ty) > 16 * MAX_MEMBERS {
        refuse!("this moves more than the limit of {MAX_MEMBERS} pointers or handles at once");
    }
    Ok((0..count).map(|index| Some((Value::Int(64, layout.offset(ty, index)), pool.member(ty, index)?))).collect())
}

fn load(b: &mut Builder, layout: &Layout, pointer: Value, ty: Type) -> Result<Value, Refusal> {
    let Some(members) = members(layout, ty)? else { return Ok(b.load(ty, pointer, Access::PLAIN)) };
    let mut values = Vec::with_capacity(members.len());
    for (offset, member) in members {
        let pointer = b.offset(pointer, offset);
        values.push(load(b, layout, pointer, member)?);
    }
    Ok(b.construct(ty, values))
}

fn store(b: &mut Builder, layout: &Layout, pointer: Value, value: Value) -> Result<(), Refusal> {
    let Some(members) = members(layout, b.type_of(value))? else {
        b.store(pointer, value, Access::PLAIN);
        return Ok(());
    };
    for ((offset, _), index) in members.into_iter().zip(0..) {
        let (pointer, member) = (b.offset(pointer, offset), b.extract(value, index));
        store(b, layout, pointer, member)?;
    }
    Ok(())
}

/// Stores a zero in each member by itself, so that none overlaps a later access to another.
fn clear(b: &mut Builder, layout: &Layout, pointer: Value, ty: Type) {
    let pool = layout.pool;
    let is_struct = matches!(pool.compound(ty), Some(Compound::Struct { .. }));
    let is_split = is_struct || pool.is_aggregate(ty) && holds_address(pool, ty);
    match pool.member_count(ty).filter(|_| is_split) {
        _ if layout.size(ty) == 0 || layout.padding(ty).is_some() => {}
        None => b.store(pointer, Value::zero(ty), Access::PLAIN),
        Some(count) => {
            for (index, member) in (0..count).filter_map(|index| Some((index, pool.member(ty, index)?))) {
                let pointer = b.offset(pointer, Value::Int(64, layout.offset(ty, index)));
                clear(b, layout, pointer, member);
            }
        }
    }
}
