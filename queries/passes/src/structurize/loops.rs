//! Decides which blocks each loop holds.
//!
//! A loop is its cycle, plus the blocks that use a convergence token made in it, since lanes must not wait
//! for each other before those. It may also take in the code that leads up to a `break`.

use rustc_hash::FxHashMap;
use spvd_ir::{BlockId, Cfg, Dominators, Function, Inst, Op, Traits, Type};

use super::{is_shared_return, tree::Sets};

/// How many instructions may move from after a loop's normal exit into the loop, to save a selector.
const SHORT_EXIT: u32 = 32;

/// A loop is known by its header. The entry block stands for the function, around them all.
pub struct Loops {
    innermost: Vec<BlockId>,
    /// Like `innermost`, except that a header has the loop around its own.
    enclosing: Vec<BlockId>,
}

/// An edge that leaves the innermost loop of its source.
struct Exit {
    header: BlockId,
    from: BlockId,
    to: BlockId,
}

/// What a block and all that it dominates amount to.
#[derive(Clone, Copy)]
struct Subtree {
    /// The number of instructions, or [`Self::PINNED`].
    weight: u32,
    /// The earliest immediate dominator of any block that it jumps to.
    reach: BlockId,
}

impl Subtree {
    /// It holds a loop, a back edge or a convergent operation, and so must stay in the loop that it is in.
    const PINNED: u32 = u32::MAX;
}

impl Loops {
    /// Gives nothing if some cycle has several entries.
    pub fn find(function: &Function, cfg: &Cfg) -> Option<Self> {
        let count = function.blocks.len();
        let mut loops = Self { innermost: vec![BlockId::ENTRY; count], enclosing: vec![BlockId::ENTRY; count] };
        let mut collapsed = Sets::new(count);
        let (mut users, mut pending) = (None, Vec::new());
        // Inner loops come first, and then count as their header alone.
        for header in function.block_ids().rev() {
            pending.extend(cfg.predecessors(header).iter().filter(|&&from| from >= header));
            if pending.is_empty() {
                continue;
            }
            let users = users.get_or_insert_with(|| token_users(function));
            loops.innermost[header.index()] = header;
            pending.extend(users.remove(&header).into_iter().flatten());
            while let Some(block) = pending.pop() {
                let block = collapsed.leader(block);
                if block < header {
                    return None;
                }
                if block != header {
                    collapsed.join(block, header);
                    loops.put(block, header);
                    pending.extend(users.remove(&block).into_iter().flatten());
                    pending.extend(cfg.predecessors(block));
                }
            }
        }
        Some(loops)
    }

    fn put(&mut self, block: BlockId, header: BlockId) {
        self.enclosing[block.index()] = header;
        if !self.is_header(block) {
            self.innermost[block.index()] = header;
        }
    }

    pub fn innermost(&self, block: BlockId) -> BlockId {
        self.innermost[block.index()]
    }

    pub fn enclosing(&self, block: BlockId) -> BlockId {
        self.enclosing[block.index()]
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        block != BlockId::ENTRY && self.innermost(block) == block
    }

    /// Whether the edge goes forward and stays in the innermost loop of `from`.
    pub fn stays_inside(&self, from: BlockId, to: BlockId) -> bool {
        to > from && self.enclosing(to) == self.innermost(from)
    }

    /// Moves the `work` of each `if (..) { work; break; }` into its loop, which then has a single place to go.
    pub fn adopt_exit_paths(&mut self, function: &Function, cfg: &Cfg) {
        let exits = self.exits(function, cfg);
        let mut forks = exits.chunk_by(|a, b| a.header == b.header).filter(|exits| exits.len() > 1).peekable();
        if forks.peek().is_none() {
            return;
        }
        let dominators = Dominators::new(function, cfg);
        let subtrees = self.subtrees(function, cfg, &dominators);
        let weight = |exit: &Exit| match cfg.predecessors(exit.to) {
            [_] => subtrees[exit.to.index()].weight,
            _ => Subtree::PINNED,
        };
        let leads_on = |exit: &Exit| weight(exit) == Subtree::PINNED || subtrees[exit.to.index()].reach < exit.to;

        let mut adopters = vec![None; function.blocks.len()];
        for exits in forks {
            // The longest path stays outside, where lanes run it together, unless that alone costs a selector.
            let main = exits.iter().max_by_key(|exit| weight(exit)).expect("there are several");
            let is_loop_test = main.from == main.header || function.successors(main.from).any(|to| to == main.header);
            let adopt_main = (!is_loop_test || weight(main) <= SHORT_EXIT)
                && exits.iter().any(|exit| exit.to != main.to && leads_on(exit));
            for exit in exits {
                if weight(exit) != Subtree::PINNED && (adopt_main || exit.to != main.to) {
                    adopters[exit.to.index()] = Some(exit.header);
                }
            }
        }
        for block in function.block_ids() {
            if let Some(header) = adopters[dominators.parent(block).index()].or(adopters[block.index()]) {
                adopters[block.index()] = Some(header);
                self.put(block, header);
            }
        }
    }

    /// One exit for each loop and target, grouped by loop.
    fn exits(&self, function: &Function, cfg: &Cfg) -> Vec<Exit> {
        let mut exits = Vec::new();
        for from in function.block_ids().filter(|&block| self.innermost(block) != BlockId::ENTRY) {
            let header = self.innermost(from);
            let leaves = |&to: &BlockId| to != header && !self.stays_inside(from, to);
            let targets = function.successors(from).filter(leaves).filter(|&to| !is_shared_return(function, cfg, to));
            exits.extend(targets.map(|to| Exit { header, from, to }));
        }
        exits.sort_by_key(|exit| (exit.header, exit.to));
        exits.dedup_by_key(|exit| (exit.header, exit.to));
        exits
    }

    fn subtrees(&self, function: &Function, cfg: &Cfg, dominators: &Dominators) -> Vec<Subtree> {
        let mut subtrees: Vec<_> = function.block_ids().map(|block| Subtree { weight: 0, reach: block }).collect();
        for block in function.block_ids().rev() {
            let insts = &function[block].insts;
            let pinned = self.is_header(block)
                || function.successors(block).any(|to| to <= block)
                || insts.iter().any(|&inst| is_convergent(&function[inst]));
            let own = &mut subtrees[block.index()];
            own.weight = own.weight.saturating_add(if pinned { Subtree::PINNED } else { insts.len() as u32 });
            let targets = function.successors(block).filter(|&to| !is_shared_return(function, cfg, to));
            own.reach = targets.map(|to| dominators.parent(to)).fold(own.reach, BlockId::min);
            let Subtree { weight, reach } = *own;
            let parent = &mut subtrees[dominators.parent(block).index()];
            *parent = Subtree { weight: parent.weight.saturating_add(weight), reach: parent.reach.min(reach) };
        }
        subtrees
    }
}

/// For each block that makes a convergence token, the blocks that use it.
fn token_users(function: &Function) -> FxHashMap<BlockId, Vec<BlockId>> {
    let (mut makers, mut users) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
    for block in function.block_ids() {
        for &id in &function[block].insts {
            let inst = &function[id];
            if inst.ty == Type::Token {
                makers.insert(id, block);
            } else if inst.op == Op::Converge
                && let Some(&maker) = inst.args[0].as_inst().and_then(|token| makers.get(&token))
            {
                users.entry(maker).or_default().push(block);
            }
        }
    }
    users
}

fn is_convergent(inst: &Inst) -> bool {
    match inst.op {
        Op::Converge | Op::Call(_) | Op::Builtin(_) => true,
        Op::Intrinsic(intrinsic) => intrinsic.is(Traits::CONVERGENT),
        _ => false,
    }
}
