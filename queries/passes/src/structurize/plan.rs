//! Lines the blocks up so that every edge goes forward, and each loop and each dominator subtree is one range.
//!
//! Seen from outside, a loop counts as its header alone. Back edges go to an extra position at the loop's end.

use spvd_ir::{BlockId, Cfg, Function, Op};

use super::{
    is_shared_return,
    loops::Loops,
    tree::{Sets, Tree},
};

/// A position in the line. It is also the selector value that asks for that position.
pub type Position = u32;

pub const NOWHERE: Position = Position::MAX;

/// What a block is to its parent in the tree. Siblings stand in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// Only the parent leads to it.
    Arm,
    Join,
    /// The block that ends each iteration of the parent's loop.
    Latch,
    AfterLoop,
}

#[derive(Clone, Copy)]
pub struct Slot {
    /// The position where a loop repeats has the loop's header.
    pub block: BlockId,
    /// The end of the range that it dominates.
    pub end: Position,
    /// The first position beyond `end` that the range leads to.
    pub escape: Position,
    pub is_arm: bool,
    pub is_shared_return: bool,
    pub heads: Option<LoopPositions>,
}

#[derive(Clone, Copy)]
pub struct LoopPositions {
    /// Where `continue` goes: the latch, or else `repeat`.
    pub latch: Position,
    /// Where back edges go. It is the loop's last position.
    pub repeat: Position,
}

pub struct Plan {
    slots: Vec<Slot>,
    positions: Vec<Position>,
}

impl std::ops::Index<Position> for Plan {
    type Output = Slot;

    fn index(&self, position: Position) -> &Slot {
        &self.slots[position as usize]
    }
}

impl Plan {
    pub fn new(function: &Function, cfg: &Cfg, loops: &Loops) -> Self {
        let count = function.blocks.len();
        let latches: Vec<_> = function.block_ids().map(|header| find_latch(function, cfg, loops, header)).collect();
        let (tree, roles) = build_tree(function, cfg, loops, &latches);

        let mut sizes: Vec<u32> = function.block_ids().map(|block| 1 + u32::from(loops.is_header(block))).collect();
        for block in function.block_ids().rev().take(count - 1) {
            sizes[tree.parent(block).index()] += sizes[block.index()];
        }

        // The longest arm comes last, so that it can follow the others instead of nesting.
        let mut siblings: Vec<_> = function.block_ids().skip(1).collect();
        siblings.sort_by_cached_key(|&block| match roles[block.index()] {
            Role::Arm => (Role::Arm, sizes[block.index()]),
            role => (role, is_shared_return(function, cfg, block).into()),
        });
        let (mut positions, mut filled, mut body_sizes) = (vec![0; count], vec![1; count], vec![1; count]);
        for block in siblings {
            let (parent, after_loop) = (tree.parent(block).index(), roles[block.index()] == Role::AfterLoop);
            positions[block.index()] = filled[parent] + u32::from(after_loop);
            filled[parent] += sizes[block.index()];
            if !after_loop {
                body_sizes[parent] = filled[parent];
            }
        }
        for block in function.block_ids().skip(1) {
            positions[block.index()] += positions[tree.parent(block).index()];
        }

        let blank = Slot {
            block: BlockId::ENTRY,
            end: 0,
            escape: NOWHERE,
            is_arm: false,
            is_shared_return: false,
            heads: None,
        };
        let mut slots = vec![blank; sizes[0] as usize];
        for (block, &position) in function.block_ids().zip(&positions) {
            let heads = loops.is_header(block).then(|| {
                let repeat = position + body_sizes[block.index()];
                slots[repeat as usize].block = block;
                LoopPositions { latch: latches[block.index()].map_or(repeat, |latch| positions[latch.index()]), repeat }
            });
            slots[position as usize] = Slot {
                block,
                end: position + sizes[block.index()],
                escape: NOWHERE,
                is_arm: roles[block.index()] == Role::Arm,
                is_shared_return: is_shared_return(function, cfg, block),
                heads,
            };
        }
        let mut plan = Self { slots, positions };
        plan.find_escapes(cfg, &tree);
        plan
    }

    /// Where the edge between two blocks goes.
    pub fn target(&self, from: BlockId, to: BlockId) -> Position {
        let position = self.positions[to.index()];
        match self[position].heads {
            Some(LoopPositions { repeat, .. }) if to <= from => repeat,
            _ => position,
        }
    }

    /// Takes the targets in order, and marks each range that an edge to them leaves, unless it has its mark.
    fn find_escapes(&mut self, cfg: &Cfg, tree: &Tree) {
        let mut unmarked = Sets::new(self.positions.len());
        for target in 1..self.slots.len() as Position {
            let to = self[target].block;
            for &from in cfg.predecessors(to) {
                if self.target(from, to) != target {
                    continue;
                }
                loop {
                    let block = unmarked.leader(from);
                    let slot = &mut self.slots[self.positions[block.index()] as usize];
                    if target < slot.end {
                        break;
                    }
                    slot.escape = target;
                    unmarked.join(block, tree.parent(block));
                }
            }
        }
    }
}

/// The block that can be the whole continue construct: the only one that repeats the loop, and all else it may do is leave.
fn find_latch(function: &Function, cfg: &Cfg, loops: &Loops, header: BlockId) -> Option<BlockId> {
    let predecessors = cfg.predecessors(header);
    let &[latch] = &predecessors[predecessors.partition_point(|&from| from < header)..] else { return None };
    let fits = loops.innermost(latch) == header
        && matches!(function[function.terminator(latch)].op, Op::Jump | Op::Branch)
        && !function.successors(latch).any(|to| loops.stays_inside(latch, to));
    fits.then_some(latch)
}

/// The dominator tree, except that a loop's latch and what follows the loop hang from its header.
fn build_tree(function: &Function, cfg: &Cfg, loops: &Loops, latches: &[Option<BlockId>]) -> (Tree, Vec<Role>) {
    let mut tree = Tree::with_capacity(function.blocks.len());
    let mut roles = vec![Role::Join; function.blocks.len()];
    for block in function.block_ids().skip(1) {
        let predecessors = cfg.predecessors(block);
        let forward = &predecessors[..predecessors.partition_point(|&from| from < block)];
        let around = loops.enclosing(block);
        let mut parent = tree.common(forward.iter().copied());
        let mut role = if forward.len() == 1 { Role::Arm } else { Role::Join };
        let mut left = loops.innermost(parent);
        while left != around {
            (parent, role, left) = (left, Role::AfterLoop, loops.enclosing(left));
        }
        if latches[around.index()] == Some(block) {
            (parent, role) = (around, Role::Latch);
        }
        tree.push(parent);
        roles[block.index()] = role;
    }
    (tree, roles)
}
