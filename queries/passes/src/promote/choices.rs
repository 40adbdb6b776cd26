//! Takes apart each phi and select of an aggregate that holds pointers or handles, so that each is chosen alone.

use std::borrow::Cow;

use spvd_ir::{BlockId, Builder, Function, Inst, InstId, Layout, Op, Pool, Refusal, Rewrite, Type, Value, rewrite};

use super::split::members;
use crate::{address::holds_address, expansion::check_growth};

/// Whether `inst` chooses or builds such an aggregate.
pub(super) fn is_wanted(pool: &Pool, inst: &Inst) -> bool {
    matches!((inst.op, inst.ty), (Op::Phi | Op::Select | Op::Insert(_), Type::Compound(_)))
        && pool.is_aggregate(inst.ty)
        && holds_address(pool, inst.ty)
}

/// Gives whether there are such aggregates. Folding then leads each use of a member to its value.
pub(super) fn split_choices(layout: &Layout, function: &mut Cow<Function>) -> Result<bool, Refusal> {
    if !function.placed().any(|(_, inst)| is_wanted(layout.pool, inst)) {
        return Ok(false);
    }
    let function = function.to_mut();
    for block in function.block_ids() {
        let mut pending: Vec<InstId> = function.phis(block).collect();
        while let Some(phi) = pending.pop() {
            let origin = function[phi].origin;
            let mut b = Builder { pool: layout.pool, function, block, origin };
            pending.extend(split_phi(&mut b, layout, phi).map_err(|refusal| refusal.at(origin))?);
        }
    }
    rewrite(layout.pool, function, |b, step| match (step.inst.op, &step.inst.args[..]) {
        (Op::Select, &[condition, if_true, if_false]) if is_wanted(b.pool, &step.inst) => {
            select(b, layout, condition, [if_true, if_false]).map(Rewrite::Replace)
        }
        _ => Ok(Rewrite::Keep),
    })?;
    Ok(true)
}

/// Turns `phi` into an aggregate of new phis, and gives those.
fn split_phi(b: &mut Builder, layout: &Layout, phi: InstId) -> Result<Vec<InstId>, Refusal> {
    let (ty, block) = (b.function[phi].ty, b.block);
    let Some(members) = members(layout, ty)? else { return Ok(Vec::new()) };
    let incoming: Vec<(Value, BlockId)> = b.function[phi].pairs().collect();
    let mut parts = Vec::new();
    for ((_, member), index) in members.into_iter().zip(0..) {
        let mut args = Vec::new();
        for &(value, from) in &incoming {
            let extract = b.function.add_inst(Inst::new(Op::Extract(index), member, [value], b.origin));
            let insts = &mut b.function[from].insts;
            insts.insert(insts.len() - 1, extract);
            args.extend([Value::Inst(extract), Value::Block(from)]);
        }
        parts.push(b.function.add_inst(Inst::new(Op::Phi, member, args, b.origin)));
        check_growth(b)?;
    }
    b.function[block].insts.retain(|&id| id != phi);
    b.function[block].insts.splice(0..0, parts.iter().copied());
    b.function[phi] = Inst::new(Op::Construct, ty, parts.iter().copied().map(Value::Inst), b.origin);
    let after_phis = b.function.phis(block).count();
    b.function[block].insts.insert(after_phis, phi);
    Ok(parts)
}

fn select(b: &mut Builder, layout: &Layout, condition: Value, sides: [Value; 2]) -> Result<Value, Refusal> {
    let ty = b.type_of(sides[0]);
    let Some(members) = members(layout, ty)? else { return Ok(b.select(condition, sides[0], sides[1])) };
    let parts = (0..members.len() as u32).map(|index| {
        let sides = sides.map(|side| b.extract(side, index));
        check_growth(b).and_then(|()| select(b, layout, condition, sides))
    });
    let parts: Vec<Value> = parts.collect::<Result<_, _>>()?;
    Ok(b.construct(ty, parts))
}
