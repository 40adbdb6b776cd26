//! Turns any control-flow graph into the nested selections and loops that Vulkan demands.
//!
//! 1. [`loops`] finds the loops, after [`irreducible`] has given each cycle one entry.
//! 2. [`plan`] lines the blocks up so that each loop and each dominator subtree is one range.
//! 3. [`nest`] copies the blocks into constructs. A block is placed once, when every edge to it is in. Edges
//!    that cannot leave a construct directly travel through its merge block as [`routes`].
//! 4. [`repair`] adds phis for the values that no longer dominate their uses.
//!
//! No block is duplicated, since that would split lanes that the source has together.

mod irreducible;
mod loops;
mod nest;
mod plan;
mod repair;
mod routes;
mod scope;
mod tree;

use std::borrow::Cow;

use spvd_ir::{BlockId, Cfg, Function, Inst, Op, Pool, Refusal, Type, Value, refuse};

use self::{loops::Loops, plan::Plan};
use crate::Target;

/// SPIR-V's limit on how deeply constructs nest.
const MAX_NESTING: u32 = 1023;

/// A tangled graph can need a number of phi operands that is quadratic in its size.
const MAX_PHI_OPERANDS: usize = 1 << 22;

/// Sets each [`spvd_ir::Block::merge`], puts the blocks in the order to be written, and drops convergence tokens.
///
/// A merge block that nothing reaches holds only `unreachable`.
pub fn structurize(pool: &Pool, target: &Target, function: &mut Cow<Function>) -> Result<(), Refusal> {
    // The writer skips convergence tokens, and a single block has nothing else to structure.
    if function.blocks.len() == 1 {
        return Ok(());
    }
    let function = function.to_mut();
    drop_impossible_defaults(function);
    let mut budget = Budget(MAX_PHI_OPERANDS);
    let mut cfg = Cfg::new(function);
    let mut found = Loops::find(function, &cfg);
    if found.is_none() {
        irreducible::add_headers(pool, function, &cfg, &mut budget)?;
        cfg = Cfg::new(function);
        found = Loops::find(function, &cfg);
    }
    let Some(mut loops) = found else { refuse!("a convergence token does not dominate all of its uses") };
    loops.adopt_exit_paths(function, &cfg);
    let plan = Plan::new(function, &cfg, &loops);
    let used_selectors = nest::nest(pool, target, function, &cfg, &plan, &mut budget)?;
    if used_selectors { repair::restore_dominance(function, &mut budget) } else { Ok(()) }
}

/// Lets a switch's last case stand in for a default that is `unreachable`, which drivers would take for a return.
fn drop_impossible_defaults(function: &mut Function) {
    let mut changed = false;
    for block in function.block_ids() {
        let switch = function.terminator(block);
        if function[switch].op == Op::Switch
            && let [_, Value::Block(default), .., _, last] = function[switch].args[..]
            && function[function[default].insts[0]].op == Op::Unreachable
        {
            let args = &mut function[switch].args;
            args.truncate(args.len() - 2);
            args[1] = last;
            changed = true;
        }
    }
    if changed {
        function.sort_blocks();
    }
}

fn is_convergence_marker(inst: &Inst) -> bool {
    inst.op == Op::Converge || (inst.ty == Type::Token && matches!(inst.op, Op::Intrinsic(_)))
}

/// Whether several blocks jump to `block` only to leave the function, which each of them can do by itself.
fn is_shared_return(function: &Function, cfg: &Cfg, block: BlockId) -> bool {
    cfg.predecessors(block).len() > 1
        && matches!(function[function.terminator(block)].op, Op::Return | Op::Unreachable)
        && function[block].insts.iter().rev().nth(1).is_none_or(|&inst| function[inst].is_phi())
}

fn too_deep() -> Refusal {
    Refusal::new(format!("control flow is nested more deeply than SPIR-V's limit of {MAX_NESTING} levels"))
}

/// How many more phi operands may be added.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, operands: usize) -> Result<(), Refusal> {
        let Some(left) = self.0.checked_sub(operands) else {
            refuse!("structuring this control flow takes more than the limit of {MAX_PHI_OPERANDS} phi operands")
        };
        self.0 = left;
        Ok(())
    }
}
