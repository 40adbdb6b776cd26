//! Two small structures over blocks that keep the pass close to linear.

use spvd_ir::BlockId;

/// A tree that grows in block order, so that each block comes after its parent.
///
/// Each node also links to one distant ancestor, in a skew-binary pattern, which makes every climb logarithmic.
pub struct Tree(Vec<Node>);

#[derive(Clone, Copy)]
struct Node {
    parent: BlockId,
    leap: BlockId,
    depth: u32,
}

impl Tree {
    /// A tree that holds only the entry block.
    pub fn with_capacity(blocks: usize) -> Self {
        let mut nodes = Vec::with_capacity(blocks);
        nodes.push(Node { parent: BlockId::ENTRY, leap: BlockId::ENTRY, depth: 0 });
        Self(nodes)
    }

    /// Adds the next block.
    pub fn push(&mut self, parent: BlockId) {
        let near = self.node(parent);
        let far = self.node(near.leap);
        let doubles = near.depth - far.depth == far.depth - self.node(far.leap).depth;
        self.0.push(Node { parent, leap: if doubles { far.leap } else { parent }, depth: near.depth + 1 });
    }

    fn node(&self, block: BlockId) -> Node {
        self.0[block.index()]
    }

    pub fn parent(&self, block: BlockId) -> BlockId {
        self.node(block).parent
    }

    /// The highest ancestor of `block`, or itself, that still comes after `bound`.
    pub fn highest_after(&self, mut block: BlockId, bound: BlockId) -> BlockId {
        loop {
            let Node { parent, leap, .. } = self.node(block);
            match (leap > bound, parent > bound) {
                (true, _) => block = leap,
                (_, true) => block = parent,
                _ => return block,
            }
        }
    }

    /// The nearest common ancestor of the blocks, or the entry block if there are none.
    pub fn common(&self, blocks: impl Iterator<Item = BlockId>) -> BlockId {
        let pair = |mut a: BlockId, mut b: BlockId| {
            while a != b {
                (a, b) = (a.min(b), self.parent(self.highest_after(a.max(b), a.min(b))));
            }
            a
        };
        blocks.reduce(pair).unwrap_or(BlockId::ENTRY)
    }
}

/// Disjoint sets of blocks, each known by one of them.
pub struct Sets(Vec<BlockId>);

impl Sets {
    pub fn new(blocks: usize) -> Self {
        Self((0..blocks as u32).map(BlockId).collect())
    }

    pub fn leader(&mut self, mut block: BlockId) -> BlockId {
        while self.0[block.index()] != block {
            self.0[block.index()] = self.0[self.0[block.index()].index()];
            block = self.0[block.index()];
        }
        block
    }

    /// Adds the set that `leader` leads to the set of `other`.
    pub fn join(&mut self, leader: BlockId, other: BlockId) {
        self.0[leader.index()] = other;
    }
}
