//! A function's body.

use std::ops::{Index, IndexMut};

use crate::{Inst, Pool, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl InstId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The construct that a block heads, once control flow is structured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    Selection(BlockId),
    Loop { merge: BlockId, continuing: BlockId },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// Phis first, and a terminator last.
    pub insts: Vec<InstId>,
    /// Set by the last pass. The terminator's notes then hold the construct's hints.
    pub merge: Option<Merge>,
}

/// A body in SSA form.
///
/// Between passes every block is reachable and blocks are in reverse postorder (see
/// [`Function::sort_blocks`]), so a walk in index order meets each definition before its uses, phis aside.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Function {
    pub params: Vec<Type>,
    pub result: Type,
    /// An arena: an instruction is in the function only while a block lists it.
    pub insts: Vec<Inst>,
    pub blocks: Vec<Block>,
}

impl Function {
    #[inline]
    pub fn type_of(&self, pool: &Pool, value: Value) -> Type {
        match value {
            Value::Inst(inst) => self[inst].ty,
            Value::Param(index) => self.params[index as usize],
            _ => pool.constant_type(value),
        }
    }

    /// The instruction that computes `value`.
    pub fn definition(&self, value: Value) -> Option<&Inst> {
        value.as_inst().map(|inst| &self[inst])
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The instructions that are in blocks, in order.
    pub fn placed(&self) -> impl Iterator<Item = (InstId, &Inst)> {
        // Every pass starts with this walk, and `flat_map` would cost it a call for each block or instruction.
        let (mut blocks, mut ids) = (self.blocks.iter(), [].iter());
        std::iter::from_fn(move || {
            loop {
                match ids.next() {
                    Some(&id) => return Some((id, &self[id])),
                    None => ids = blocks.next()?.insts.iter(),
                }
            }
        })
    }

    pub fn terminator(&self, block: BlockId) -> InstId {
        *self[block].insts.last().expect("every block ends in a terminator")
    }

    pub fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> {
        self[self.terminator(block)].targets()
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        self[block].insts.iter().copied().take_while(|&inst| self[inst].is_phi())
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Adds an instruction to the arena, but to no block.
    #[inline]
    pub fn add_inst(&mut self, inst: Inst) -> InstId {
        self.insts.push(inst);
        InstId(self.insts.len() as u32 - 1)
    }

    /// Replaces every argument of every placed instruction.
    pub fn map_args(&mut self, mut map: impl FnMut(Value) -> Value) {
        for inst in self.blocks.iter().flat_map(|block| &block.insts) {
            for arg in &mut self.insts[inst.index()].args {
                *arg = map(*arg);
            }
        }
    }

    /// Removes each instruction that is `removable` and feeds none that stays.
    pub fn remove_unused(&mut self, removable: impl Fn(&Inst) -> bool) {
        let mut live = vec![false; self.insts.len()];
        let mut pending: Vec<InstId> = self.placed().filter(|(_, inst)| !removable(inst)).map(|(id, _)| id).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut live[id.index()], true) {
                pending.extend(self[id].args.iter().filter_map(|arg| arg.as_inst()).filter(|arg| !live[arg.index()]));
            }
        }
        for block in &mut self.blocks {
            block.insts.retain(|inst| live[inst.index()]);
        }
    }
}

impl Clone for Function {
    /// A copy is made to be changed, so its arena has room to grow without being copied again.
    fn clone(&self) -> Self {
        let mut insts = Vec::with_capacity(self.insts.len() + 2 * self.blocks.len());
        insts.extend_from_slice(&self.insts);
        Self { params: self.params.clone(), result: self.result, insts, blocks: self.blocks.clone() }
    }
}

impl Index<InstId> for Function {
    type Output = Inst;

    fn index(&self, inst: InstId) -> &Inst {
        &self.insts[inst.index()]
    }
}

impl IndexMut<InstId> for Function {
    fn index_mut(&mut self, inst: InstId) -> &mut Inst {
        &mut self.insts[inst.index()]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}
