//! SPIR-V takes an operation's signedness from its opcode, and naga from its operands' types, mostly with no warning.
//! So each operation is given operands and a result of the type that it means.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{GlslStd450Op as Glsl, Op},
};

use crate::{
    Refusal,
    editor::{Editor, Kind, Numeric, id_at},
};

const SIGNED: [Op; 10] = [
    Op::SDiv,
    Op::SRem,
    Op::SNegate,
    Op::SConvert,
    Op::ConvertSToF,
    Op::ConvertFToS,
    Op::ShiftRightArithmetic,
    Op::BitFieldSExtract,
    Op::GroupNonUniformSMin,
    Op::GroupNonUniformSMax,
];
const SIGNED_MATHS: [Glsl; 7] =
    [Glsl::SAbs, Glsl::SSign, Glsl::SMin, Glsl::SMax, Glsl::SClamp, Glsl::FindSMsb, Glsl::Ldexp];

/// With those that need only one type throughout.
const UNSIGNED: [Op; 14] = [
    Op::UDiv,
    Op::UMod,
    Op::UConvert,
    Op::ConvertUToF,
    Op::ConvertFToU,
    Op::ShiftRightLogical,
    Op::ShiftLeftLogical,
    Op::BitFieldUExtract,
    Op::BitFieldInsert,
    Op::BitCount,
    Op::BitReverse,
    Op::GroupNonUniformUMin,
    Op::GroupNonUniformUMax,
    Op::ArrayLength,
];
const UNSIGNED_MATHS: [Glsl; 7] =
    [Glsl::UMin, Glsl::UMax, Glsl::UClamp, Glsl::FindUMsb, Glsl::FindILsb, Glsl::PackHalf2x16, Glsl::UnpackHalf2x16];

pub fn make_explicit(editor: &mut Editor) -> Result<(), Refusal> {
    editor.rewrite(|editor, inst| match meaning(editor, &inst)? {
        Some(kind) => retype(editor, inst, kind),
        None => editor.keep(inst),
    })
}

/// The kind that an instruction's integers must have.
fn meaning(editor: &Editor, inst: &Instruction) -> Result<Option<Kind>, Refusal> {
    let op = inst.class.opcode;
    let maths = match inst.operands[..] {
        [Operand::IdRef(set), Operand::LiteralExtInstInteger(number), ..] if Some(set) == editor.maths_set() => {
            Glsl::from_u32(number)
        }
        _ => None,
    };
    if SIGNED.contains(&op) || maths.is_some_and(|maths| SIGNED_MATHS.contains(&maths)) {
        return Ok(Some(Kind::Signed));
    }
    if UNSIGNED.contains(&op) || maths.is_some_and(|maths| UNSIGNED_MATHS.contains(&maths)) {
        return Ok(Some(Kind::Unsigned));
    }
    if !inst.class.opname.starts_with("Atomic") {
        return Ok(None);
    }
    let in_memory = editor.target_of(id_at(inst, 0)).and_then(|(_, ty)| editor.numeric(ty)).map(|it| it.kind);
    match (op, in_memory) {
        (Op::AtomicSMin | Op::AtomicSMax, Some(Kind::Unsigned)) => {
            editor.refuse("naga takes a signed atomic minimum or maximum only in a buffer of signed integers")
        }
        (Op::AtomicUMin | Op::AtomicUMax, Some(Kind::Signed)) => {
            editor.refuse("naga takes an unsigned atomic minimum or maximum only of unsigned integers")
        }
        _ => Ok(in_memory.filter(|kind| *kind != Kind::Float)),
    }
}

fn retype(editor: &mut Editor, mut inst: Instruction, kind: Kind) -> Result<(), Refusal> {
    let is_integer = |numeric: &Numeric| matches!(numeric.kind, Kind::Signed | Kind::Unsigned);
    let op = inst.class.opcode;
    let is_shift = matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic);
    for (at, operand) in inst.operands.iter_mut().enumerate() {
        let is_count = at > 0 && (is_shift || matches!(op, Op::BitFieldSExtract | Op::BitFieldUExtract));
        if let Operand::IdRef(value) = operand
            && editor.numeric_of(*value).as_ref().is_some_and(is_integer)
        {
            *value = if is_count { editor.narrow(*value) } else { editor.reinterpret(*value, kind) };
        }
    }
    let result = inst.result_type.and_then(|ty| editor.numeric(ty)).filter(is_integer);
    let Some(result) = result.filter(|result| result.kind != kind) else { return editor.keep(inst) };
    let ty = editor.ty(Numeric { kind, ..result });
    let value = editor.emit_operands(op, ty, inst.operands.clone());
    let value = editor.reinterpret(value, result.kind);
    editor.finish(&inst, value)
}
