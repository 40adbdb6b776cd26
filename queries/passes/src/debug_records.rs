//! Debug records as instructions, which the passes carry along as one more use of a value.

use rustc_hash::FxHashMap;
use spvd_ir::{BlockId, Cfg, Dominators, Function, Inst, InstId, Note, Op, Pool, RecordOperand, Type, Value};

use crate::{Api, address::keeps_address};

/// Gives each [`Op::DebugValue`] of a function that was just read its operand, if that can be shown. The record of a
/// variable's address becomes a note on its `alloca`.
pub fn attach_debug_records(pool: &Pool, api: Api, function: &mut Function, operands: &[RecordOperand]) {
    let dominators = Dominators::new(function, &Cfg::new(function));
    // Filled in as the walk goes, so that a definition that comes later is not found.
    let mut homes: Vec<Option<BlockId>> = vec![None; function.insts.len()];
    for block in function.block_ids() {
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|&id| {
            homes[id.index()] = Some(block);
            let Op::DebugValue { record, .. } = function[id].op else { return true };
            let reaches = |inst: InstId| homes[inst.index()].is_some_and(|home| dominators.dominates(home, block));
            match operands[record as usize] {
                RecordOperand::Address(address) => {
                    declare(pool, function, address, record);
                    return false;
                }
                RecordOperand::Value(value)
                    if value.as_inst().is_none_or(reaches) && can_show(pool, api, function, value) =>
                {
                    function[id].args.push(value);
                }
                _ => {}
            }
            true
        });
        function[block].insts = insts;
    }
}

fn declare(pool: &Pool, function: &mut Function, address: Value, record: u32) {
    let uncast = function.definition(address).filter(|cast| keeps_address(cast)).map_or(address, |cast| cast.args[0]);
    if let Some(variable) = uncast.as_inst().map(|id| &mut function[id])
        && let Op::Alloca(..) = variable.op
    {
        variable.notes = pool.intern_notes([pool.notes(variable.notes), &[Note::Declares(record)]].concat());
    }
}

/// Whether one more use of a value leaves the passes their freedom, and needs no capability of its own.
fn can_show(pool: &Pool, api: Api, function: &Function, value: Value) -> bool {
    let is_hidden = |ty: Type| match ty.lane() {
        Type::BOOL | Type::I32 | Type::F32 => false,
        Type::Int(..=64) if api == Api::OpenCl => false,
        Type::Int(..=32) | Type::F16 | Type::F64 => value.is_constant(),
        Type::Ptr(_) => api == Api::Vulkan || !matches!(value, Value::Param(_)),
        _ => !pool.is_aggregate(ty),
    };
    !pool.contains(function.type_of(pool, value), &is_hidden)
}

/// Says what a shader's declared variables hold at each store, before those become values and the stores go.
/// Each store comes with its variable and its offset.
pub(crate) fn record_stores(pool: &Pool, function: &mut Function, stores: &[(InstId, InstId, i64)]) {
    let mut records = FxHashMap::<InstId, Vec<InstId>>::default();
    for &(store, variable, offset) in stores {
        let value = Some(function[store].args[1]).filter(|&value| can_show(pool, Api::Vulkan, function, value));
        for note in pool.notes(function[variable].notes) {
            if let (&Note::Declares(record), Ok(offset)) = (note, offset.try_into()) {
                let inst = Inst::new(Op::DebugValue { record, offset }, Type::Void, value, function[variable].origin);
                records.entry(store).or_default().push(function.add_inst(inst));
            }
        }
    }
    for block in function.blocks.iter_mut().filter(|_| !records.is_empty()) {
        let with_records = |&id: &InstId| [id].into_iter().chain(records.get(&id).into_iter().flatten().copied());
        block.insts = block.insts.iter().flat_map(with_records).collect();
    }
}
