//! SPIR-V as text that `spirv-as` turns back into the same module.
//!
//! rspirv parses the instructions and names their operands. Constants and strings are printed here,
//! since its own text loses NaN payloads, misprints halves and escapes strings as Rust does.

use std::fmt::Write;

use rspirv::{
    binary::{Consumer, Disassemble, ParseAction, parse_words},
    dr::{Instruction, ModuleHeader, Operand},
    grammar::{ExtInstOp, ExtendedInstruction, InstructionTable, OperandKind, ext_inst_table},
    spirv::Op,
};
use rustc_hash::{FxHashMap, FxHashSet};

const HEADER_WORDS: usize = 5;

/// Any module as text that `spirv-as` reads. At a malformed instruction, it ends with a comment that says so.
pub fn disassemble(words: &[u32]) -> String {
    let mut printer = Printer::default();
    let words = unwrap_spec_constant_ops(words, &mut printer.computed);
    if let Err(error) = parse_words(words, &mut printer) {
        _ = writeln!(printer.text, "; the rest cannot be shown: {error}");
    }
    printer.text
}

/// rspirv cannot parse an `OpSpecConstantOp` with a varying number of operands, so each is given
/// to it as the instruction that it wraps.
fn unwrap_spec_constant_ops(words: &[u32], computed: &mut FxHashSet<u32>) -> Vec<u32> {
    let (header, mut rest) = words.split_at(HEADER_WORDS.min(words.len()));
    let mut plain = header.to_vec();
    while let Some(first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at(((first >> 16) as usize).clamp(1, rest.len()));
        match *instruction {
            [_, ty, id, op, ref operands @ ..] if first & 0xFFFF == Op::SpecConstantOp as u32 => {
                computed.insert(id);
                plain.extend([(instruction.len() as u32 - 1) << 16 | op, ty, id].iter().chain(operands));
            }
            _ => plain.extend(instruction),
        }
    }
    plain
}

#[derive(Default)]
struct Printer {
    text: String,
    /// The results of `OpSpecConstantOp`.
    computed: FxHashSet<u32>,
    float_widths: FxHashMap<u32, u32>,
    /// The extended instruction sets, by id.
    sets: FxHashMap<u32, &'static InstructionTable<ExtInstOp>>,
}

impl Printer {
    /// The grammar of an `OpExtInst`'s own instruction, if its set is known.
    fn extended(&self, instruction: &Instruction) -> Option<&'static ExtendedInstruction<'static>> {
        let [Operand::IdRef(set), Operand::LiteralExtInstInteger(number), ..] = instruction.operands[..] else {
            return None;
        };
        self.sets.get(&set)?.lookup_opcode(number)
    }

    fn operand(&self, instruction: &Instruction, position: usize) -> String {
        let is_constant = matches!(instruction.class.opcode, Op::Constant | Op::SpecConstant);
        let width = instruction.result_type.filter(|_| is_constant).and_then(|ty| self.float_widths.get(&ty));
        let extended = self.extended(instruction);
        match (&instruction.operands[position], width) {
            (&Operand::LiteralBit32(bits), Some(&width)) => float(bits.into(), width),
            (&Operand::LiteralBit64(bits), Some(&width)) => float(bits, width),
            (Operand::LiteralString(text), _) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            (Operand::LiteralExtInstInteger(number), _) => extended.map_or(number.to_string(), |it| it.opname.into()),
            // rspirv takes every operand of an extended instruction for an id.
            (Operand::IdRef(word), _) if let Some(grammar) = extended.filter(|_| position >= 2) => {
                match grammar.operands.get(position - 2).or(grammar.operands.last()).map(|operand| operand.kind) {
                    Some(OperandKind::IdRef | OperandKind::PairIdRefIdRef) | None => format!("%{word}"),
                    Some(OperandKind::LiteralInteger) => word.to_string(),
                    Some(_) => format!("!{word}"),
                }
            }
            (operand, _) => operand.disassemble(),
        }
    }
}

/// The shortest decimal that reads back exactly. spirv-as writes the non-finite as hexadecimal with the top exponent.
fn float(bits: u64, width: u32) -> String {
    let (value, fraction_bits, top_exponent) = match width {
        16 => (half::f16::from_bits(bits as u16).to_f64(), 10, 16),
        32 => (f32::from_bits(bits as u32).into(), 23, 128),
        _ => (f64::from_bits(bits), 52, 1024),
    };
    let sign = if bits >> (width - 1) == 1 { "-" } else { "" };
    match width {
        _ if !value.is_finite() => format!("{sign}0x1.{:016x}p+{top_exponent}", bits << (64 - fraction_bits)),
        32 => format!("{:?}", value as f32),
        _ => format!("{value:?}"),
    }
}

impl Consumer for Printer {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        let (major, minor) = header.version();
        _ = writeln!(self.text, "; SPIR-V\n; Version: {major}.{minor}\n; Bound: {}", header.bound);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        match (instruction.class.opcode, instruction.result_id, instruction.operands.first()) {
            (Op::TypeFloat, Some(id), Some(&Operand::LiteralBit32(width))) => _ = self.float_widths.insert(id, width),
            (Op::ExtInstImport, Some(id), Some(Operand::LiteralString(name))) => {
                self.sets.extend(ext_inst_table(name).map(|set| (id, set)))
            }
            _ => {}
        }
        let (name, ty) =
            (instruction.class.opname, instruction.result_type.map(|ty| format!(" %{ty}")).unwrap_or_default());
        _ = match instruction.result_id {
            Some(id) if self.computed.contains(&id) => write!(self.text, "%{id} = OpSpecConstantOp{ty} {name}"),
            Some(id) => write!(self.text, "%{id} = Op{name}{ty}"),
            None => write!(self.text, "Op{name}"),
        };
        for position in 0..instruction.operands.len() {
            let operand = self.operand(&instruction, position);
            _ = write!(self.text, " {operand}");
        }
        self.text.push('\n');
        ParseAction::Continue
    }
}
