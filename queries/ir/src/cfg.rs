//! The control-flow graph: predecessors, block order and dominance.

use smallvec::SmallVec;

use crate::{BlockId, Function, Value};

/// The distinct predecessors of each block, in index order.
pub struct Cfg {
    predecessors: Vec<SmallVec<[BlockId; 4]>>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let mut predecessors = vec![SmallVec::new(); function.blocks.len()];
        for block in function.block_ids() {
            for successor in function.successors(block) {
                let known = &mut predecessors[successor.index()];
                if known.last() != Some(&block) {
                    known.push(block);
                }
            }
        }
        Self { predecessors }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }
}

impl Function {
    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut seen = vec![false; self.blocks.len()];
        seen[0] = true;
        // Visiting the last successor first leaves the first one first in the result.
        let mut stack = vec![(BlockId::ENTRY, self.successors(BlockId::ENTRY))];
        while let Some((block, successors)) = stack.last_mut() {
            match successors.next_back() {
                Some(next) if !std::mem::replace(&mut seen[next.index()], true) => {
                    stack.push((next, self.successors(next)));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// Drops unreachable blocks and renumbers the rest in reverse postorder. Phis lose the edges that no longer exist.
    pub fn sort_blocks(&mut self) -> Cfg {
        let order = self.reverse_postorder();
        let mut renumbered = vec![None; self.blocks.len()];
        for (position, block) in order.iter().enumerate() {
            renumbered[block.index()] = Some(BlockId(position as u32));
        }
        self.blocks = order.iter().map(|&block| std::mem::take(&mut self[block])).collect();
        for block in self.block_ids() {
            let terminator = self.terminator(block);
            for arg in &mut self[terminator].args {
                if let Value::Block(target) = arg {
                    *target = renumbered[target.index()].expect("a successor of a reachable block is reachable");
                }
            }
        }
        let cfg = Cfg::new(self);
        for (block, id) in self.blocks.iter().zip((0..).map(BlockId)) {
            for phi in &block.insts {
                let phi = &mut self.insts[phi.index()];
                if !phi.is_phi() {
                    break;
                }
                let mut kept = 0;
                for pair in (0..phi.args.len()).step_by(2) {
                    let from = phi.args[pair + 1].as_block().and_then(|from| renumbered[from.index()]);
                    if let Some(from) = from.filter(|from| cfg.predecessors(id).binary_search(from).is_ok()) {
                        (phi.args[kept], phi.args[kept + 1]) = (phi.args[pair], Value::Block(from));
                        kept += 2;
                    }
                }
                phi.args.truncate(kept);
            }
        }
        cfg
    }
}

/// The dominator tree of a function whose blocks are sorted.
pub struct Dominators {
    parents: Vec<BlockId>,
    /// Each block's subtree, as a range of positions in a preorder walk of the tree.
    subtrees: Vec<(u32, u32)>,
}

impl Dominators {
    const UNKNOWN: BlockId = BlockId(u32::MAX);

    /// The iterative algorithm of Cooper, Harvey and Kennedy; block numbers serve as the order.
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut tree = Self { parents: vec![Self::UNKNOWN; function.blocks.len()], subtrees: Vec::new() };
        tree.parents[0] = BlockId::ENTRY;
        tree.refine(function, cfg);
        tree.number_subtrees();
        // That round saw no edge that leads back. If each is a loop's, none matters, and nested loops stay linear.
        let is_reducible =
            |block| cfg.predecessors(block).iter().all(|&from| from < block || tree.dominates(block, from));
        if !function.block_ids().all(is_reducible) {
            while tree.refine(function, cfg) {}
            tree.number_subtrees();
        }
        tree
    }

    /// One round over all blocks. Gives whether it changed anything.
    fn refine(&mut self, function: &Function, cfg: &Cfg) -> bool {
        let mut changed = false;
        for block in function.block_ids().skip(1) {
            // From the last predecessor back, so that a long chain of them is climbed only once.
            let known = cfg.predecessors(block).iter().rev().filter(|from| self.parents[from.index()] != Self::UNKNOWN);
            let parent = known.copied().reduce(|a, b| self.common(a, b)).unwrap_or(Self::UNKNOWN);
            changed |= std::mem::replace(&mut self.parents[block.index()], parent) != parent;
        }
        changed
    }

    fn number_subtrees(&mut self) {
        let mut sizes = vec![1; self.parents.len()];
        for block in (1..sizes.len()).rev() {
            sizes[self.parents[block].index()] += sizes[block];
        }
        // Each end grows as the block's children are placed, and is final once they all are.
        self.subtrees = vec![(0, 1); sizes.len()];
        for (block, size) in sizes.iter().enumerate().skip(1) {
            let end = &mut self.subtrees[self.parents[block].index()].1;
            let start = std::mem::replace(end, *end + size);
            self.subtrees[block] = (start, start + 1);
        }
    }

    /// The immediate dominator. The entry block is its own.
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.parents[block.index()]
    }

    /// The nearest block that dominates both.
    pub fn common(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.parent(*later);
        }
        a
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let (start, end) = self.subtrees[dominator.index()];
        (start..end).contains(&self.subtrees[block.index()].0)
    }
}
