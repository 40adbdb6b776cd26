//! Unrolling hints. A kernel's control flow needs no structure, so only a loop with a hint gets a merge instruction.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use spvd_ir::{BlockId, Cfg, Dominators, Function, Inst, Merge, Note, Op, Pool};

/// A hint is not worth a longer search for the loop's exit, which would make nested loops take quadratic time.
const MAX_LOOP_BLOCKS: usize = 256;

fn has_unroll_hint(pool: &Pool, terminator: &Inst) -> bool {
    pool.notes(terminator.notes).iter().any(|note| match note {
        Note::Metadata(kind, hints) if pool[*kind] == *"llvm.loop" => {
            let mut names = hints.operands().iter().filter_map(|hint| hint.operands().first()?.as_text());
            names.any(|name| pool[name].starts_with("llvm.loop.unroll.") && !pool[name].contains("runtime"))
        }
        _ => false,
    })
}

/// Moves each hint from its loop's back edge to the header, and marks that as the head of a loop.
pub(crate) fn mark_hinted_loops(pool: &Pool, function: &mut Cow<Function>) {
    let is_hinted = |&block: &BlockId| has_unroll_hint(pool, &function[function.terminator(block)]);
    let latches: Vec<BlockId> = function.block_ids().filter(is_hinted).collect();
    if latches.is_empty() {
        return;
    }
    let (function, mut merges) = (function.to_mut(), FxHashSet::default());
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    for latch in latches {
        let Some(header) = function.successors(latch).find(|&target| dominators.dominates(target, latch)) else {
            continue;
        };
        let branch = function.terminator(header);
        if function[header].merge.is_none()
            && matches!(function[branch].op, Op::Jump | Op::Branch)
            && let Some(merge) = exit(function, &cfg, header, latch)
            && merges.insert(merge)
        {
            function[branch].notes = function[function.terminator(latch)].notes;
            function[header].merge = Some(Merge::Loop { merge, continuing: latch });
        }
    }
}

/// Where the loop's header or latch leaves it.
fn exit(function: &Function, cfg: &Cfg, header: BlockId, latch: BlockId) -> Option<BlockId> {
    let (mut inside, mut pending) = (FxHashSet::from_iter([header]), vec![latch]);
    while let Some(block) = pending.pop() {
        if inside.len() > MAX_LOOP_BLOCKS {
            return None;
        }
        if inside.insert(block) {
            pending.extend(cfg.predecessors(block));
        }
    }
    let mut targets = function.successors(header).chain(function.successors(latch));
    targets.find(|target| *target > header && !inside.contains(target))
}
