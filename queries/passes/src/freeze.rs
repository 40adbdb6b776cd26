//! `freeze`, which SPIR-V lacks: all its uses must see one value, even if its operand is poison.
//!
//! A driver may act on a promise such as `nsw` in one use and not in another, so the promises that lead to a `freeze`
//! are dropped. What the function cannot see the origin of goes through a volatile variable in a kernel. In a shader,
//! whose drivers have no other poison, no promise is kept that leaves the function.

use std::borrow::Cow;

use spvd_ir::{Access, BinaryOp, CastOp, Flags, Function, Inst, InstId, Op, Refusal, Value};

use crate::{Api, Input, expansion::expand_where, spir::is_own_variable};

const WRAPS: Flags = Flags::NSW.union(Flags::NUW);

pub(crate) fn contain_poison(input: &Input, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let is_freeze = |inst: &Inst| inst.op == Op::Freeze;
    let is_store = |inst: &Inst| matches!(inst.op, Op::Store(_));
    if input.target.api == Api::Vulkan {
        if function.placed().any(|(_, inst)| matches!(inst.op, Op::Binary(_)) && inst.flags.intersects(WRAPS)) {
            let leaves = |inst: &Inst| is_freeze(inst) || is_store(inst) || matches!(inst.op, Op::Call(_) | Op::Return);
            drop_flags(function, WRAPS, leaves);
        }
        return Ok(());
    }
    if !function.placed().any(|(_, inst)| is_freeze(inst)) {
        return Ok(());
    }
    // A driver forwards stores to loads.
    let reads_memory = sources(function, is_freeze).into_iter().any(|id| matches!(function[id].op, Op::Load(_)));
    let promises = WRAPS | Flags::NNAN | Flags::NINF | Flags::INBOUNDS;
    drop_flags(function, promises, |inst| is_freeze(inst) || reads_memory && is_store(inst));

    let suspects = suspects(function, input.is_entry);
    let needs_barrier =
        |_: &Function, inst: &Inst| is_freeze(inst) && is_suspect(&suspects, input.is_entry, inst.args[0]);
    expand_where(input.layout.pool, function, needs_barrier, |b, freeze| {
        let (variable, volatile) = (b.alloca(freeze.ty), Access { volatile: true, ..Access::PLAIN });
        b.store(variable, freeze.args[0], volatile);
        Ok(b.load(freeze.ty, variable, volatile))
    })
}

/// The operands whose poison an instruction passes on. An address that is poison is undefined behaviour already.
fn passed_on(inst: &Inst) -> &[Value] {
    match inst.op {
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => &inst.args[1..],
        _ => &inst.args,
    }
}

/// The instructions whose results reach a `sink`.
fn sources(function: &Function, is_sink: impl Fn(&Inst) -> bool) -> Vec<InstId> {
    let operands = |inst| passed_on(inst).iter().filter_map(|arg| arg.as_inst());
    let mut pending: Vec<InstId> = function.placed().filter(|it| is_sink(it.1)).flat_map(|it| operands(it.1)).collect();
    let (mut is_seen, mut found) = (vec![false; function.insts.len()], Vec::new());
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_seen[id.index()], true) {
            found.push(id);
            pending.extend(operands(&function[id]));
        }
    }
    found
}

fn drop_flags(function: &mut Cow<Function>, flags: Flags, is_sink: impl Fn(&Inst) -> bool) {
    for id in sources(function, is_sink) {
        if function[id].flags.intersects(flags) {
            function.to_mut()[id].flags -= flags;
        }
    }
}

fn is_suspect(suspects: &[bool], is_entry: bool, value: Value) -> bool {
    match value {
        // What replaces a `freeze` is not.
        Value::Inst(id) => suspects.get(id.index()) == Some(&true),
        Value::Param(_) => !is_entry,
        _ => false,
    }
}

/// For each instruction, whether a driver may still take its result for poison.
fn suspects(function: &Function, is_entry: bool) -> Vec<bool> {
    let shares_memory = !is_entry || function.placed().any(|(_, inst)| matches!(inst.op, Op::Call(_)));
    let starts_poison = |inst: &Inst| match inst.op {
        Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) | Op::ExtractElement | Op::InsertElement => {
            inst.args.last().is_some_and(|last| !last.is_constant())
        }
        Op::Cast(CastOp::FpToSi | CastOp::FpToUi) | Op::Call(_) => true,
        // A variable may never have been written.
        Op::Load(_) => shares_memory || is_own_variable(function, inst.args[0]),
        _ => passed_on(inst).iter().any(|arg| matches!(arg, Value::Param(_)) && !is_entry),
    };
    let mut users = vec![Vec::new(); function.insts.len()];
    for (id, inst) in function.placed() {
        passed_on(inst).iter().filter_map(|arg| arg.as_inst()).for_each(|arg| users[arg.index()].push(id));
    }
    let mut pending: Vec<InstId> = function.placed().filter(|it| starts_poison(it.1)).map(|it| it.0).collect();
    let mut suspects = vec![false; function.insts.len()];
    while let Some(id) = pending.pop() {
        if function[id].op != Op::Freeze && !std::mem::replace(&mut suspects[id.index()], true) {
            pending.append(&mut users[id.index()]);
        }
    }
    suspects
}
