//! The walk that most passes share: visit each instruction, and keep it or put others in its place.

use crate::{Builder, Function, Inst, InstId, Op, Pool, Refusal, Value};

/// What becomes of an instruction. Whatever the visitor built comes first.
pub enum Rewrite {
    Keep,
    /// Its uses get this value instead, which may be of another type.
    Replace(Value),
    /// It has no uses, or they will all be replaced too.
    Remove,
}

/// The instruction being visited.
pub struct Step {
    /// `function[id]` still has its old arguments, and so tells their old types.
    pub id: InstId,
    /// A copy whose arguments are already replaced, except along a phi's back edges.
    pub inst: Inst,
}

/// Visits each instruction of a sorted function in order, with a builder placed just before it.
///
/// The visitor may start new blocks: the rest of the old block goes on in whichever it ends in. It
/// may copy a phi's arguments to a new phi, where they are replaced in the end like any others. The
/// instructions that it builds are not visited. The function is left sorted.
pub fn rewrite(
    pool: &Pool,
    function: &mut Function,
    mut visit: impl FnMut(&mut Builder, &Step) -> Result<Rewrite, Refusal>,
) -> Result<(), Refusal> {
    let old_blocks = function.blocks.len();
    let mut replacements = Replacements(vec![None; function.insts.len()]);
    // The block that now holds each old block's terminator.
    let mut exits = Vec::with_capacity(old_blocks);
    let mut edges_changed = false;
    for block in function.block_ids() {
        let origin = function[function.terminator(block)].origin;
        let room = Vec::with_capacity(function[block].insts.len());
        let insts = std::mem::replace(&mut function[block].insts, room);
        let mut builder = Builder { pool, function, block, origin };
        for id in insts {
            let mut step = Step { id, inst: builder.function[id].clone() };
            step.inst.args.iter_mut().for_each(|arg| *arg = replacements.get(*arg));
            builder.origin = step.inst.origin;
            match visit(&mut builder, &step).map_err(|refusal| refusal.at(step.inst.origin))? {
                Rewrite::Keep => {
                    builder.function[id].args = step.inst.args;
                    builder.function[builder.block].insts.push(id);
                    continue;
                }
                Rewrite::Replace(value) => {
                    replacements.0[id.index()] = Some(value).filter(|&new| new != Value::Inst(id))
                }
                Rewrite::Remove => {}
            }
            edges_changed |= matches!(step.inst.op, Op::Jump | Op::Branch | Op::Switch);
        }
        exits.push(builder.block);
    }

    let mut phis = Vec::new();
    for block in function.block_ids() {
        phis.clear();
        phis.extend(function.phis(block));
        for &phi in &phis {
            for arg in &mut function[phi].args {
                *arg = match *arg {
                    Value::Block(from) if block.index() < old_blocks => {
                        Value::Block(exits.get(from.index()).copied().unwrap_or(from))
                    }
                    value => replacements.get(value),
                };
            }
        }
    }
    if edges_changed || function.blocks.len() > old_blocks {
        function.sort_blocks();
    }
    Ok(())
}

struct Replacements(Vec<Option<Value>>);

impl Replacements {
    fn get(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| *self.0.get(inst.index())?).unwrap_or(value)
    }
}
