//! Gives each cycle with several entries a new header, which switches on the entry that was meant.

use rustc_hash::FxHashMap;
use spvd_ir::{BlockId, Builder, Cfg, Function, Op, Pool, Refusal, Type, Value};

use super::{Budget, MAX_NESTING, too_deep};

pub fn add_headers(pool: &Pool, function: &mut Function, cfg: &Cfg, budget: &mut Budget) -> Result<(), Refusal> {
    let (old_blocks, mut detours) = (function.block_ids(), FxHashMap::default());
    for entries in entry_sets(function, cfg)? {
        let origin = function[function.terminator(entries[0])].origin;
        let mut builder = Builder { pool, block: function.add_block(), function, origin };
        add_header(&mut builder, cfg, &entries, &mut detours, budget).map_err(|refusal| refusal.at(origin))?;
    }
    for from in old_blocks {
        let terminator = function.terminator(from);
        for arg in &mut function[terminator].args {
            if let Some(&detour) = arg.as_block().and_then(|to| detours.get(&(from, to))) {
                *arg = Value::Block(detour);
            }
        }
    }
    function.sort_blocks();
    Ok(())
}

/// Fills the builder's block as the header, and notes the block that each edge to an entry must go to instead.
///
/// The entries' phis move to the header. No other value crosses it, since each entry can be reached from outside.
fn add_header(
    builder: &mut Builder,
    cfg: &Cfg,
    entries: &[BlockId],
    detours: &mut FxHashMap<(BlockId, BlockId), BlockId>,
    budget: &mut Budget,
) -> Result<(), Refusal> {
    let header = builder.block;
    let mut edges = Vec::new();
    for &entry in entries {
        for &from in cfg.predecessors(entry) {
            builder.block = builder.function.add_block();
            builder.jump(header);
            detours.insert((from, entry), builder.block);
            edges.push((entry, builder.block));
        }
    }
    builder.block = header;
    for &entry in entries {
        let count = builder.function.phis(entry).count();
        budget.spend(count * edges.len())?;
        let phis: Vec<_> = builder.function[entry].insts.drain(..count).collect();
        for &phi in &phis {
            let phi = &mut builder.function[phi];
            let own: FxHashMap<_, _> = phi.pairs().map(|(value, from)| (detours[&(from, entry)], value)).collect();
            let value = |detour| own.get(&detour).copied().unwrap_or(Value::Undef(phi.ty));
            phi.args = edges.iter().flat_map(|&(_, detour)| [value(detour), Value::Block(detour)]).collect();
        }
        builder.function[header].insts.extend(phis);
    }
    let selector = builder.phi(Type::I32, edges.iter().map(|&(entry, detour)| (Value::i32(entry.0), detour)));
    let cases = entries[1..].iter().flat_map(|&entry| [Value::i32(entry.0), Value::Block(entry)]);
    builder.emit(Op::Switch, Type::Void, [selector, Value::Block(entries[0])].into_iter().chain(cases));
    Ok(())
}

/// The entries of each cycle that has several. The cycles inside a cycle are those that avoid its entries.
fn entry_sets(function: &Function, cfg: &Cfg) -> Result<Vec<Vec<BlockId>>, Refusal> {
    let mut finder = Components { function, cfg, marks: vec![Mark::Outside; function.blocks.len()], count: 0 };
    let mut sets = Vec::new();
    let mut regions = vec![(function.block_ids().collect::<Vec<_>>(), 0)];
    while let Some((region, depth)) = regions.pop() {
        if depth > MAX_NESTING {
            return Err(too_deep());
        }
        for cycle in finder.cycles(&region) {
            let mark = finder.marks[cycle[0].index()];
            let is_entry =
                |&block: &BlockId| cfg.predecessors(block).iter().any(|from| finder.marks[from.index()] != mark);
            let (mut entries, inside): (Vec<_>, Vec<_>) = cycle.into_iter().partition(is_entry);
            if entries.len() > 1 {
                entries.sort();
                sets.push(entries);
            }
            regions.push((inside, depth + 1));
        }
    }
    Ok(sets)
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Outside,
    Unvisited,
    Visited,
    Component(u32),
}

/// Kosaraju's algorithm for strongly connected components.
struct Components<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    marks: Vec<Mark>,
    count: u32,
}

impl Components<'_> {
    /// The components of `region` that have more than one block.
    fn cycles(&mut self, region: &[BlockId]) -> Vec<Vec<BlockId>> {
        let mut cycles = Vec::new();
        for root in self.postorder(region).into_iter().rev() {
            self.count += 1;
            let mark = Mark::Component(self.count);
            let (mut component, mut pending) = (Vec::new(), vec![root]);
            while let Some(block) = pending.pop() {
                if self.advance(block, Mark::Visited, mark) {
                    component.push(block);
                    pending.extend(self.cfg.predecessors(block));
                }
            }
            if component.len() > 1 {
                cycles.push(component);
            }
        }
        cycles
    }

    fn postorder(&mut self, region: &[BlockId]) -> Vec<BlockId> {
        region.iter().for_each(|block| self.marks[block.index()] = Mark::Unvisited);
        let function = self.function;
        let (mut order, mut stack) = (Vec::with_capacity(region.len()), Vec::new());
        for &root in region {
            if self.advance(root, Mark::Unvisited, Mark::Visited) {
                stack.push((root, function.successors(root)));
            }
            while let Some((block, successors)) = stack.last_mut() {
                match successors.find(|&next| self.advance(next, Mark::Unvisited, Mark::Visited)) {
                    Some(next) => stack.push((next, function.successors(next))),
                    None => {
                        order.push(*block);
                        stack.pop();
                    }
                }
            }
        }
        order
    }

    /// Changes the block's mark if it is `from`, and says whether it was.
    fn advance(&mut self, block: BlockId, from: Mark, to: Mark) -> bool {
        let mark = &mut self.marks[block.index()];
        *mark == from && std::mem::replace(mark, to) == from
    }
}
