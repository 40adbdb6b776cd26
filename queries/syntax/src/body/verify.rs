//! The checks that need a whole function: phis against the graph, and uses against dominance.

use spvd_ir::{Args, BlockId, Cfg, Dominators, Function, Inst, InstId, Value};

use super::{MAX_ERRORS, Site};
use crate::Error;

/// Gives the function back sorted, with one phi edge for each predecessor.
pub(super) fn verify(mut function: Function, sites: &[Site]) -> Result<Function, Vec<Error>> {
    let mut faults = check_phis(&mut function);
    if faults.is_empty() {
        let cfg = function.sort_blocks();
        faults = check_dominance(&function, &cfg);
    }
    if faults.is_empty() {
        return Ok(function);
    }
    let error = |(id, message): (InstId, &str)| Error {
        span: sites[function[id].origin.index as usize].span,
        message: message.to_owned(),
    };
    let mut errors: Vec<Error> = faults.into_iter().take(MAX_ERRORS).map(error).collect();
    errors.sort_by_key(|error| error.span.start);
    Err(errors)
}

type Faults = Vec<(InstId, &'static str)>;

fn check_phis(function: &mut Function) -> Faults {
    let cfg = Cfg::new(function);
    let to_entry = cfg.predecessors(BlockId::ENTRY).iter();
    let mut faults: Faults =
        to_entry.map(|&from| (function.terminator(from), "nothing may branch to the entry block")).collect();
    let mut incoming = Vec::new();
    for (block, id) in function.blocks.iter().zip((0..).map(BlockId)) {
        let mut at_top = id != BlockId::ENTRY;
        for &inst in &block.insts {
            let phi = &mut function.insts[inst.index()];
            at_top &= phi.is_phi();
            if phi.is_phi() {
                let checked =
                    if at_top { check_edges(phi, cfg.predecessors(id), &mut incoming) } else { Err(MISPLACED_PHI) };
                faults.extend(checked.err().map(|message| (inst, message)));
            }
        }
    }
    faults
}

const MISPLACED_PHI: &str = "a phi must stand at the top of a block other than the entry block";

fn check_edges(
    phi: &mut Inst,
    predecessors: &[BlockId],
    incoming: &mut Vec<Option<Value>>,
) -> Result<(), &'static str> {
    incoming.clear();
    incoming.resize(predecessors.len(), None);
    for (value, from) in phi.pairs() {
        let position =
            predecessors.binary_search(&from).map_err(|_| "this phi names a block that does not branch here")?;
        if *incoming[position].get_or_insert(value) != value {
            return Err("this phi has two different values for one block");
        }
    }
    if incoming.contains(&None) {
        return Err("this phi has no value for a block that branches here");
    }
    if phi.args.len() != 2 * predecessors.len() {
        let edges = incoming.iter().flatten().zip(predecessors);
        phi.args = edges.flat_map(|(&value, &from)| [value, Value::Block(from)]).collect::<Args>();
    }
    Ok(())
}

fn check_dominance(function: &Function, cfg: &Cfg) -> Faults {
    let dominators = Dominators::new(function, cfg);
    // Filled in as the walk goes, so that a definition that comes later is not found.
    let mut homes: Vec<Option<BlockId>> = vec![None; function.insts.len()];
    let reaches = |homes: &[Option<BlockId>], value: Value, block| {
        value.as_inst().is_none_or(|inst| homes[inst.index()].is_some_and(|home| dominators.dominates(home, block)))
    };
    let mut faults = Faults::new();
    for block in function.block_ids() {
        for &id in &function[block].insts {
            if !function[id].is_phi() && !function[id].args.iter().all(|&arg| reaches(&homes, arg, block)) {
                faults.push((id, "this uses a value whose definition does not dominate it"));
            }
            homes[id.index()] = Some(block);
        }
    }
    for id in function.block_ids().flat_map(|block| function.phis(block)) {
        if !function[id].pairs().all(|(value, from)| reaches(&homes, value, from)) {
            faults.push((id, "this phi takes a value whose definition does not dominate the block that it comes from"));
        }
    }
    faults
}
