//! Instructions and constants that naga lacks or misreads, in terms of those that it has.

use rspirv::{
    dr::{Block, Instruction, Operand},
    spirv::{GlslStd450Op as Glsl, Op, SelectionControl},
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Refusal,
    editor::{Editor, Id, Kind, Numeric, id_at, ids},
};

pub fn expand(editor: &mut Editor) -> Result<(), Refusal> {
    editor.rewrite(|editor, mut inst| {
        let value = match inst.class.opcode {
            Op::IAddCarry | Op::ISubBorrow => with_carry(editor, &inst),
            Op::UMulExtended | Op::SMulExtended => wide_product(editor, &inst),
            Op::Bitcast if let Some(value) = regroup(editor, &inst) => value,
            Op::ExtInst if let Some(value) = split_number(editor, &inst) => value,
            op => {
                match op {
                    Op::Switch => narrow_switch(editor, &mut inst),
                    Op::AccessChain | Op::InBoundsAccessChain => narrow_indices(editor, &mut inst.operands[1..]),
                    Op::VectorExtractDynamic => narrow_indices(editor, &mut inst.operands[1..]),
                    Op::VectorInsertDynamic => narrow_indices(editor, &mut inst.operands[2..]),
                    // naga has no place for an alignment or a scope, and ignores the rest.
                    Op::Load => inst.operands.truncate(1),
                    Op::Store | Op::CopyMemory => inst.operands.truncate(2),
                    _ => {}
                }
                return editor.keep(inst);
            }
        };
        editor.finish(&inst, value)
    })?;
    compute_infinities(editor);
    Ok(())
}

fn arguments(editor: &Editor, inst: &Instruction) -> (Id, Id, Numeric) {
    (id_at(inst, 0), id_at(inst, 1), editor.numeric_of(id_at(inst, 0)).expect("its operands are numbers"))
}

fn construct(editor: &mut Editor, inst: &Instruction, parts: [Id; 2]) -> Id {
    editor.emit(Op::CompositeConstruct, inst.result_type.expect("it has a result"), parts)
}

fn with_carry(editor: &mut Editor, inst: &Instruction) -> Id {
    let ((a, b, numeric), adds) = (arguments(editor, inst), inst.class.opcode == Op::IAddCarry);
    let result = editor.compute(if adds { Op::IAdd } else { Op::ISub }, numeric, [a, b]);
    let booleans = Numeric { lanes: numeric.lanes, ..Numeric::BOOL };
    let wraps = editor.compute(Op::ULessThan, booleans, if adds { [result, a] } else { [a, b] });
    let [one, zero] = [1, 0].map(|bit| editor.constant(numeric, bit));
    let carry = editor.compute(Op::Select, numeric, [wraps, one, zero]);
    construct(editor, inst, [result, carry])
}

/// By halves, so that it needs no wider type.
fn wide_product(editor: &mut Editor, inst: &Instruction) -> Id {
    let (a, b, numeric) = arguments(editor, inst);
    let half = u64::from(numeric.bits / 2);
    let [width, mask, top] = [half, (1 << half) - 1, 2 * half - 1].map(|bits| editor.constant(numeric, bits));
    let mut op = |op, a, b| editor.compute(op, numeric, [a, b]);
    let [(a_low, a_high), (b_low, b_high)] =
        [a, b].map(|it| (op(Op::BitwiseAnd, it, mask), op(Op::ShiftRightLogical, it, width)));
    let [lows, first, second, highs] =
        [(a_low, b_low), (a_high, b_low), (a_low, b_high), (a_high, b_high)].map(|(a, b)| op(Op::IMul, a, b));
    let carried = op(Op::ShiftRightLogical, lows, width);
    let first = op(Op::IAdd, first, carried);
    let carried = op(Op::BitwiseAnd, first, mask);
    let second = op(Op::IAdd, second, carried);
    let mut high = [first, second].into_iter().fold(highs, |sum, middle| {
        let carried = op(Op::ShiftRightLogical, middle, width);
        op(Op::IAdd, sum, carried)
    });
    if inst.class.opcode == Op::SMulExtended {
        for (factor, other) in [(a, b), (b, a)] {
            let sign = op(Op::ShiftRightArithmetic, factor, top);
            let excess = op(Op::BitwiseAnd, sign, other);
            high = op(Op::ISub, high, excess);
        }
    }
    let low = op(Op::IMul, a, b);
    construct(editor, inst, [low, high])
}

/// A cast between lanes of 32 and of 64 bits.
fn regroup(editor: &mut Editor, inst: &Instruction) -> Option<Id> {
    let (from, to) = (editor.numeric_of(id_at(inst, 0))?, editor.numeric(inst.result_type?)?);
    if !matches!((from.bits, to.bits), (32, 64) | (64, 32)) {
        return None;
    }
    let (whole, wide) = (editor.reinterpret(id_at(inst, 0), Kind::Unsigned), Numeric { bits: 64, ..Numeric::U32 });
    let (lane, width) = (editor.ty(Numeric { bits: from.bits, ..Numeric::U32 }), editor.u32(32));
    let lanes: Vec<Id> =
        (0..from.lanes).map(|at| if from.lanes == 1 { whole } else { editor.extract(lane, whole, at) }).collect();
    let mut parts = Vec::new();
    for group in lanes.chunks(if from.bits == 32 { 2 } else { 1 }) {
        if let &[low, high] = group {
            let [low, high] = [low, high].map(|half| editor.compute(Op::UConvert, wide, [half]));
            let high = editor.compute(Op::ShiftLeftLogical, wide, [high, width]);
            parts.push(editor.compute(Op::BitwiseOr, wide, [low, high]));
        } else {
            let high = editor.compute(Op::ShiftRightLogical, wide, [group[0], width]);
            parts.extend([group[0], high].map(|half| editor.narrow(half)));
        }
    }
    let joined = match parts[..] {
        [only] => only,
        _ => editor.compute(Op::CompositeConstruct, Numeric { kind: Kind::Unsigned, ..to }, parts),
    };
    Some(editor.reinterpret(joined, to.kind))
}

/// `modf`, whose result naga has no type for.
fn split_number(editor: &mut Editor, inst: &Instruction) -> Option<Id> {
    let modf = [Operand::IdRef(editor.maths_set()?), Operand::LiteralExtInstInteger(Glsl::ModfStruct as u32)];
    let number = inst.operands.strip_prefix(&modf)?.first()?.id_ref_any()?;
    let ty = editor.type_of(number)?;
    let whole = editor.maths(Glsl::Trunc, ty, number);
    let fraction = editor.emit(Op::FSub, ty, [number, whole]);
    Some(construct(editor, inst, [fraction, whole]))
}

/// naga reads each case as one word, and lets one that shares the default's block fall into the next.
fn narrow_switch(editor: &mut Editor, inst: &mut Instruction) {
    let cases = inst.operands.split_off(2);
    let cases = cases.chunks(2).filter(|case| case[1] != inst.operands[1]);
    let (selector, mut operands) = (id_at(inst, 0), Vec::new());
    let mut narrow = editor.numeric_of(selector).filter(|it| it.bits == 64).map(|wide| (wide, editor.u32(0)));
    for (case, number) in cases.zip(1u32..) {
        let Some((wide, chosen)) = &mut narrow else {
            operands.extend_from_slice(case);
            continue;
        };
        let (value, own) = (editor.constant(*wide, case[0].unwrap_literal_bit64()), editor.u32(number));
        let is_it = editor.compute(Op::IEqual, Numeric::BOOL, [selector, value]);
        *chosen = editor.compute(Op::Select, Numeric::U32, [is_it, own, *chosen]);
        operands.extend([number.into(), case[1].clone()]);
    }
    inst.operands[0] = Operand::IdRef(narrow.map_or(selector, |(_, chosen)| chosen));
    inst.operands.append(&mut operands);
}

/// Gives each conditional `break` and `continue` a merge block. naga would nest all that follows in its `else`, and so
/// take a case that has one for a case that falls through, which WGSL cannot.
pub fn close_conditional_exits(editor: &mut Editor) -> Result<(), Refusal> {
    let is_merge = |inst: &Instruction| matches!(inst.class.opcode, Op::SelectionMerge | Op::LoopMerge);
    let exits: FxHashSet<Id> = editor.instructions().filter(|inst| is_merge(inst)).flat_map(ids).collect();
    for function in &mut editor.module.functions {
        let heads_loop = |block: &&Block| block.instructions.iter().any(|inst| inst.class.opcode == Op::LoopMerge);
        let headers: FxHashSet<Id> = function.blocks.iter().filter(heads_loop).filter_map(Block::label_id).collect();
        for code in function.blocks.iter_mut().map(|block| &mut block.instructions) {
            let Some(branch) = code.last().filter(|last| last.class.opcode == Op::BranchConditional) else { continue };
            let rest = match [1, 2].map(|at| id_at(branch, at)) {
                [exit, rest] | [rest, exit] if exits.contains(&exit) && !exits.contains(&rest) => rest,
                _ => continue,
            };
            if !headers.contains(&rest) && !code.iter().any(is_merge) {
                let operands = vec![Operand::IdRef(rest), SelectionControl::NONE.into()];
                code.insert(code.len() - 1, Instruction::new(Op::SelectionMerge, None, None, operands));
            }
        }
    }
    Ok(())
}

fn narrow_indices(editor: &mut Editor, indices: &mut [Operand]) {
    for index in indices.iter_mut().filter_map(Operand::id_ref_any_mut) {
        *index = match editor.bits_of(*index) {
            Some(constant) => editor.u32(constant as u32),
            None => editor.narrow(*index),
        };
    }
}

/// naga has no literal for an infinity or a NaN, so a function that names one makes it from its bits.
fn compute_infinities(editor: &mut Editor) {
    let mut lacking = FxHashSet::default();
    for inst in &editor.module.types_global_values {
        let is_lacking = match (inst.class.opcode, inst.result_type.and_then(|ty| editor.numeric(ty))) {
            (Op::Constant, Some(Numeric { kind: Kind::Float, bits, .. })) => {
                let exponent =
                    [(16, 0x1f << 10), (32, 0xff << 23), (64, 0x7ff << 52)].into_iter().find(|row| row.0 == bits);
                exponent
                    .zip(inst.result_id.and_then(|id| editor.bits_of(id)))
                    .is_some_and(|((_, all), it)| it & all == all)
            }
            (Op::ConstantComposite, _) => ids(inst).any(|member| lacking.contains(&member)),
            _ => false,
        };
        lacking.extend(inst.result_id.filter(|_| is_lacking));
    }
    for function in (0..editor.module.functions.len()).filter(|_| !lacking.is_empty()) {
        // An initializer must stay a constant.
        let is_code = |inst: &Instruction| inst.class.opcode != Op::Variable;
        let body = editor.module.functions[function].all_inst_iter().filter(|inst| is_code(inst));
        let named: Vec<Id> = body.flat_map(ids).filter(|id| lacking.contains(id)).collect();
        let mut computed = FxHashMap::default();
        editor.prepend(function, |editor| {
            for constant in named {
                computed.entry(constant).or_insert_with(|| compute_constant(editor, constant, &lacking));
            }
        });
        let body = editor.module.functions[function].all_inst_iter_mut().filter(|inst| is_code(inst));
        for id in body.flat_map(|inst| &mut inst.operands).filter_map(Operand::id_ref_any_mut) {
            *id = computed.get(id).copied().unwrap_or(*id);
        }
    }
}

fn compute_constant(editor: &mut Editor, constant: Id, lacking: &FxHashSet<Id>) -> Id {
    let Some(inst) = editor.global(constant).filter(|_| lacking.contains(&constant)).cloned() else { return constant };
    if let Some((numeric, bits)) = editor.numeric_of(constant).zip(editor.bits_of(constant)) {
        let bits = editor.constant(Numeric { kind: Kind::Unsigned, ..numeric }, bits);
        return editor.reinterpret(bits, Kind::Float);
    }
    let members: Vec<Id> = ids(&inst).skip(1).map(|member| compute_constant(editor, member, lacking)).collect();
    editor.emit(Op::CompositeConstruct, inst.result_type.expect("a constant has a type"), members)
}

/// naga carries a value out of a construct in a variable, which a pointer or a handle cannot be in. So each block
/// makes its own.
pub fn keep_pointers_in_their_blocks(editor: &mut Editor) -> Result<(), Refusal> {
    let references = editor.instructions().filter(|inst| editor.is_reference(inst));
    let references: FxHashMap<Id, Instruction> =
        references.filter_map(|inst| Some((inst.result_id?, inst.clone()))).collect();
    editor.rewrite_blocks(|editor, block| {
        let mut own = FxHashMap::default();
        for mut inst in block {
            if inst.class.opcode != Op::Phi {
                repeat_references(editor, &mut inst.operands, &references, &mut own);
            }
            own.extend(inst.result_id.map(|id| (id, id)));
            editor.keep(inst)?;
        }
        Ok(())
    })
}

fn repeat_references(
    editor: &mut Editor,
    operands: &mut [Operand],
    references: &FxHashMap<Id, Instruction>,
    own: &mut FxHashMap<Id, Id>,
) {
    for id in operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
        if let Some(mut inst) = references.get(id).filter(|_| !own.contains_key(id)).cloned() {
            repeat_references(editor, &mut inst.operands, references, own);
            let ty = inst.result_type.expect("a reference has a type");
            own.insert(*id, editor.emit_operands(inst.class.opcode, ty, inst.operands));
        }
        *id = own.get(id).copied().unwrap_or(*id);
    }
}
