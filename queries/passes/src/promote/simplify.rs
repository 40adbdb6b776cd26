//! Constant propagation, branch folding, block merging and dead code removal.

use spvd_ir::{BlockId, Cfg, Function, Inst, InstId, Op, Pool, Refusal, Rewrite, Value, rewrite};

/// A folded branch can make a phi constant, and that another branch. Drivers fold what is left after this many walks.
const MAX_WALKS: usize = 4;

pub(crate) fn simplify(pool: &Pool, function: &mut Function) -> Result<(), Refusal> {
    for _ in 0..MAX_WALKS {
        let mut edges_changed = false;
        rewrite(pool, function, |b, step| {
            if let Some(target) = only_target(&step.inst) {
                let notes = step.inst.notes;
                b.push(Inst { notes, ..Inst::new(Op::Jump, step.inst.ty, [target], b.origin) });
                edges_changed = true;
                return Ok(Rewrite::Remove);
            }
            let known = if step.inst.is_phi() { only_value(step.id, &step.inst) } else { b.fold(&step.inst) };
            Ok(known.map_or(Rewrite::Keep, Rewrite::Replace))
        })?;
        if !edges_changed {
            break;
        }
    }
    merge_blocks(function);
    function.remove_unused(|inst| inst.op.is_pure());
    Ok(())
}

/// Where a branch or switch on a constant goes.
fn only_target(inst: &Inst) -> Option<Value> {
    match (inst.op, &inst.args[..]) {
        (Op::Branch, &[Value::TRUE, target, _] | &[Value::FALSE, _, target]) => Some(target),
        (Op::Switch, &[selector @ Value::Int(..), default, ..]) => {
            Some(inst.pairs().find(|&(case, _)| case == selector).map_or(default, |(_, target)| Value::Block(target)))
        }
        _ => None,
    }
}

/// The one value that a phi merges, itself aside.
fn only_value(id: InstId, phi: &Inst) -> Option<Value> {
    let mut values = phi.pairs().map(|(value, _)| value).filter(|&value| value != Value::Inst(id));
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

/// Joins each block to the one before it, where neither has another neighbour on that side.
fn merge_blocks(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut merged_into: Vec<BlockId> = function.block_ids().collect();
    let mut changed = false;
    for block in function.block_ids().skip(1) {
        let &[before] = cfg.predecessors(block) else { continue };
        let head = merged_into[before.index()];
        if function[function.terminator(head)].op == Op::Jump && function.phis(block).next().is_none() {
            let insts = std::mem::take(&mut function[block].insts);
            function[head].insts.pop();
            function[head].insts.extend(insts);
            merged_into[block.index()] = head;
            changed = true;
        }
    }
    if changed {
        // Only phis still name a block that is gone.
        function.map_args(|arg| arg.as_block().map_or(arg, |block| Value::Block(merged_into[block.index()])));
        function.sort_blocks();
    }
}
