//! Carries values through the merge blocks that now stand between them and their uses.
//!
//! The paths that avoid a definition are those that no selector allows, so they give `undef`. None that
//! matters goes round a loop: the old graph would then have had a path to the use that avoids the definition.

use rustc_hash::FxHashMap;
use spvd_ir::{BlockId, Cfg, Function, Inst, InstId, Op, Refusal, Value};

use super::{Budget, tree::Tree};

struct Repair<'a> {
    function: &'a mut Function,
    cfg: Cfg,
    dominators: Tree,
    /// The block of each instruction that was there at the start.
    homes: Vec<BlockId>,
    carriers: FxHashMap<(InstId, BlockId), InstId>,
    /// Each new phi, with its block and the value that it carries.
    phis: Vec<(InstId, BlockId, InstId)>,
}

pub fn restore_dominance(function: &mut Function, budget: &mut Budget) -> Result<(), Refusal> {
    let cfg = Cfg::new(function);
    let mut dominators = Tree::with_capacity(function.blocks.len());
    // Variables stay at the entry block, where the writer puts them.
    let mut homes = vec![BlockId::ENTRY; function.insts.len()];
    for block in function.block_ids().skip(1) {
        dominators.push(dominators.common(cfg.predecessors(block).iter().copied().filter(|&from| from < block)));
        for &inst in function[block].insts.iter().filter(|&&inst| !matches!(function[inst].op, Op::Alloca(..))) {
            homes[inst.index()] = block;
        }
    }
    let mut repair = Repair { function, cfg, dominators, homes, carriers: FxHashMap::default(), phis: Vec::new() };
    repair.redirect_uses();
    repair.fill_phis(budget)
}

impl Repair<'_> {
    fn redirect_uses(&mut self) {
        for block in self.function.block_ids() {
            for position in 0..self.function[block].insts.len() {
                let user = self.function[block].insts[position];
                for index in 0..self.function[user].args.len() {
                    let Inst { op, args, .. } = &self.function[user];
                    let Value::Inst(used) = args[index] else { continue };
                    let edge = if *op == Op::Phi { args[index + 1].as_block() } else { None };
                    self.function[user].args[index] = self.value_in(used, edge.unwrap_or(block));
                }
            }
        }
    }

    /// What stands for `inst` in `block`: itself, `undef`, or a phi that is filled in later.
    fn value_in(&mut self, inst: InstId, block: BlockId) -> Value {
        let (home, Inst { ty, origin, .. }) = (self.homes[inst.index()], &self.function[inst]);
        if block == home {
            return Value::Inst(inst);
        }
        let join = self.dominators.highest_after(block, home);
        if self.dominators.parent(join) == home {
            return Value::Inst(inst);
        }
        if !self.cfg.predecessors(join).iter().any(|from| (home..join).contains(from)) {
            return Value::Undef(*ty);
        }
        let phi = Inst::new(Op::Phi, *ty, [], *origin);
        Value::Inst(*self.carriers.entry((inst, join)).or_insert_with(|| {
            let phi = self.function.add_inst(phi);
            self.phis.push((phi, join, inst));
            phi
        }))
    }

    fn fill_phis(&mut self, budget: &mut Budget) -> Result<(), Refusal> {
        let mut filled = 0;
        while let Some(&(phi, block, carried)) = self.phis.get(filled) {
            budget.spend(self.cfg.predecessors(block).len())?;
            for edge in 0..self.cfg.predecessors(block).len() {
                let from = self.cfg.predecessors(block)[edge];
                let value = self.value_in(carried, from);
                self.function[phi].args.extend([value, Value::Block(from)]);
            }
            filled += 1;
        }
        self.phis.sort_by_key(|&(_, block, _)| block);
        for phis in self.phis.chunk_by(|a, b| a.1 == b.1) {
            self.function[phis[0].1].insts.splice(..0, phis.iter().map(|&(phi, ..)| phi));
        }
        Ok(())
    }
}
