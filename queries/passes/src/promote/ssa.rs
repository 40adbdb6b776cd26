//! Builds SSA form for slots: phis at the iterated dominance frontier where a slot is live, then one renaming walk.

use smallvec::SmallVec;
use spvd_ir::{BlockId, Cfg, Dominators, Function, Inst, InstId, Op, Type, Value};

type Blocks = SmallVec<[BlockId; 2]>;

/// A slot that is live in more blocks counts as live in all, or many long-lived ones would take quadratic time.
const MAX_LIVE_BLOCKS: usize = 256;

/// The parts of local variables that become values.
pub(super) struct Slots {
    pub types: Vec<Type>,
    /// For each instruction, the slot that it loads or stores.
    pub of_access: Vec<Option<u32>>,
    /// The lifetime markers of their variables.
    pub markers: Vec<InstId>,
    /// The stores to those that have notes, each with its variable and offset.
    pub noted_stores: Vec<(InstId, InstId, i64)>,
}

impl Slots {
    fn accessed_by(&self, inst: InstId) -> Option<usize> {
        self.of_access.get(inst.index()).copied().flatten().map(|slot| slot as usize)
    }
}

pub(super) fn promote(function: &mut Function, slots: &Slots) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let (mut phis, may_be_dead) = place_phis(function, &cfg, &dominators, slots);
    let loaded = rename(function, &dominators, slots, &phis);
    if may_be_dead {
        drop_dead_phis(function, &loaded, &mut phis);
    }

    let mut is_marker = vec![false; function.insts.len()];
    slots.markers.iter().for_each(|marker| is_marker[marker.index()] = true);
    for (block, phis) in function.blocks.iter_mut().zip(phis) {
        block.insts.retain(|&inst| slots.accessed_by(inst).is_none() && !is_marker[inst.index()]);
        block.insts.splice(0..0, phis.into_iter().map(|(_, phi)| phi));
    }
    function.map_args(|arg| resolve(&loaded, arg));
}

fn resolve(loaded: &[Option<Value>], value: Value) -> Value {
    value.as_inst().and_then(|inst| loaded[inst.index()]).unwrap_or(value)
}

fn frontiers(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Vec<Blocks> {
    let mut frontiers = vec![Blocks::new(); function.blocks.len()];
    for join in function.block_ids() {
        for &predecessor in cfg.predecessors(join) {
            let mut block = predecessor;
            while block != dominators.parent(join) && frontiers[block.index()].last() != Some(&join) {
                frontiers[block.index()].push(join);
                block = dominators.parent(block);
            }
        }
    }
    frontiers
}

/// Makes the phis, still without arguments, and gives each block's with their slots, and whether some may be dead.
fn place_phis(
    function: &mut Function,
    cfg: &Cfg,
    dominators: &Dominators,
    slots: &Slots,
) -> (Vec<Vec<(usize, InstId)>>, bool) {
    // For each slot, the blocks that store it, and those that load it before any store.
    let mut stores = vec![Blocks::new(); slots.types.len()];
    let mut early_loads = stores.clone();
    for block in function.block_ids() {
        for &inst in &function[block].insts {
            let Some(slot) = slots.accessed_by(inst).filter(|&slot| stores[slot].last() != Some(&block)) else {
                continue;
            };
            let list = if matches!(function[inst].op, Op::Store(_)) { &mut stores } else { &mut early_loads };
            list[slot].push(block);
        }
    }

    let frontiers = frontiers(function, cfg, dominators);
    let mut phis = vec![Vec::new(); function.blocks.len()];
    let mut may_be_dead = false;
    // A block is in one of these sets while it holds the number of the slot at hand.
    let [mut stored, mut live, mut reached] = [(); 3].map(|()| vec![usize::MAX; function.blocks.len()]);
    for (slot, (mut stores, mut uses)) in stores.into_iter().zip(early_loads).enumerate() {
        if uses.is_empty() || stores.iter().all(|block| frontiers[block.index()].is_empty()) {
            continue;
        }
        stores.iter().for_each(|block| stored[block.index()] = slot);
        let mut live_blocks = 0;
        while live_blocks < MAX_LIVE_BLOCKS
            && let Some(block) = uses.pop()
        {
            if std::mem::replace(&mut live[block.index()], slot) != slot {
                live_blocks += 1;
                uses.extend(cfg.predecessors(block).iter().copied().filter(|from| stored[from.index()] != slot));
            }
        }
        let is_long_lived = !uses.is_empty();
        may_be_dead |= is_long_lived;
        while let Some(block) = stores.pop() {
            for &join in &frontiers[block.index()] {
                if (is_long_lived || live[join.index()] == slot)
                    && std::mem::replace(&mut reached[join.index()], slot) != slot
                {
                    let origin = function[function[join].insts[0]].origin;
                    phis[join.index()]
                        .push((slot, function.add_inst(Inst::new(Op::Phi, slots.types[slot], [], origin))));
                    stores.push(join);
                }
            }
        }
    }
    (phis, may_be_dead)
}

/// Drops the new phis that no load sees, directly or through others.
fn drop_dead_phis(function: &Function, loaded: &[Option<Value>], phis: &mut [Vec<(usize, InstId)>]) {
    let mut is_dead = vec![false; function.insts.len()];
    phis.iter().flatten().for_each(|(_, phi)| is_dead[phi.index()] = true);
    let mut seen: Vec<InstId> = loaded.iter().flatten().filter_map(|value| value.as_inst()).collect();
    while let Some(inst) = seen.pop() {
        if std::mem::take(&mut is_dead[inst.index()]) {
            seen.extend(function[inst].args.iter().filter_map(|arg| arg.as_inst()));
        }
    }
    phis.iter_mut().for_each(|phis| phis.retain(|(_, phi)| !is_dead[phi.index()]));
}

/// Fills in the phis, and gives the value that each load of a slot sees.
fn rename(
    function: &mut Function,
    dominators: &Dominators,
    slots: &Slots,
    phis: &[Vec<(usize, InstId)>],
) -> Vec<Option<Value>> {
    let mut children = vec![Blocks::new(); function.blocks.len()];
    function.block_ids().skip(1).for_each(|block| children[dominators.parent(block).index()].push(block));
    let mut loaded = vec![None; function.insts.len()];
    let mut current: Vec<Value> = slots.types.iter().map(|&ty| Value::Undef(ty)).collect();
    // What each assignment overwrote. A block starts by undoing all that came after its parent.
    let mut history: Vec<(usize, Value)> = Vec::new();
    let mut pending = vec![(BlockId::ENTRY, 0)];
    let mut successors = Vec::new();
    while let Some((block, inherited)) = pending.pop() {
        history.drain(inherited..).rev().for_each(|(slot, value)| current[slot] = value);
        for &(slot, phi) in &phis[block.index()] {
            history.push((slot, std::mem::replace(&mut current[slot], Value::Inst(phi))));
        }
        for &inst in &function[block].insts {
            let Some(slot) = slots.accessed_by(inst) else { continue };
            match function[inst].args.get(1) {
                Some(&stored) => history.push((slot, std::mem::replace(&mut current[slot], resolve(&loaded, stored)))),
                None => loaded[inst.index()] = Some(current[slot]),
            }
        }
        successors.extend(function.successors(block));
        successors.sort_unstable();
        successors.dedup();
        for &(slot, phi) in successors.drain(..).flat_map(|successor| &phis[successor.index()]) {
            function[phi].args.extend([current[slot], Value::Block(block)]);
        }
        pending.extend(children[block.index()].iter().rev().map(|&child| (child, history.len())));
    }
    loaded
}
