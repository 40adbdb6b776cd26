//! An `alloca` becomes one variable, however often it runs. In a loop, that is right only if each turn's memory is dead
//! by the next.

use spvd_ir::{BlockId, CastOp, Function, InstId, Op, Refusal, Value};

/// Refuses an `alloca` in a loop whose address is carried into the next turn, or is kept where it could be.
pub fn check_allocas(function: &Function) -> Result<(), Refusal> {
    let mut later = function.blocks.iter().skip(1).flat_map(|block| &block.insts);
    if !later.any(|&id| matches!(function[id].op, Op::Alloca(..))) {
        return Ok(());
    }
    let sources = sources(function);
    let source = |value: Value| sources[value.as_inst()?.index()];
    for block in function.block_ids() {
        for inst in function[block].insts.iter().map(|&id| &function[id]) {
            let kept = match inst.op {
                Op::Phi => inst.pairs().filter_map(|(value, _)| source(value)).find(|&(home, _)| home >= block),
                Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => inst.args.last().and_then(|&kept| source(kept)),
                Op::Cast(CastOp::PtrToInt) => source(inst.args[0]),
                _ => None,
            };
            if let Some((_, alloca)) = kept {
                let message = "SPIR-V has no `alloca` that gives new memory on each turn of a loop, and this one's \
                               address may outlive its turn; move it to the entry block";
                return Err(Refusal::new(message).at(function[alloca].origin));
            }
        }
    }
    Ok(())
}

/// For each instruction, the latest `alloca` in a loop whose address it may hold, with its block.
fn sources(function: &Function) -> Vec<Option<(BlockId, InstId)>> {
    // Blocks are sorted, so those of a loop lie between the two ends of an edge that leads back.
    let mut last_latch = vec![None; function.blocks.len()];
    for from in function.block_ids() {
        function.successors(from).filter(|&to| to <= from).for_each(|to| last_latch[to.index()] = Some(from));
    }
    let (mut sources, mut loops_end) = (vec![None; function.insts.len()], None);
    for block in function.block_ids() {
        loops_end = loops_end.max(last_latch[block.index()]);
        for &id in &function[block].insts {
            sources[id.index()] = match function[id].op {
                Op::Alloca(..) => (Some(block) <= loops_end).then_some((block, id)),
                Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => None,
                _ if function[id].ty.is_int() || function[id].ty.is_float() => None,
                _ => function[id].args.iter().filter_map(|arg| sources[arg.as_inst()?.index()]).max(),
            };
        }
    }
    sources
}
