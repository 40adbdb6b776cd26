//! SPIR-V as text that `spirv-as` turns back into the same module.
//!
//! rspirv parses the instructions and names their operands. Constants and strings are printed here,
//! since its own text loses NaN payloads, misprints halves and escapes strings as Rust does.

use std::fmt::Write;

use rspirv::{
    binary::{Consumer, Disassemble, ParseAction, parse_words},
    dr::{Instruction, ModuleHeader, Operand},
    spirv::{GlslStd450Op, Op, OpenclStd100Op},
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
    is_opencl: bool,
}

impl Printer {
    fn operand(&self, instruction: &Instruction, operand: &Operand) -> String {
        let is_constant = matches!(instruction.class.opcode, Op::Constant | Op::SpecConstant);
        let width = instruction.result_type.filter(|_| is_constant).and_then(|ty| self.float_widths.get(&ty));
        match (operand, width) {
            (&Operand::LiteralBit32(bits), Some(&width)) => float(bits.into(), width),
            (&Operand::LiteralBit64(bits), Some(&width)) => float(bits, width),
            (Operand::LiteralString(text), _) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            (&Operand::LiteralExtInstInteger(number), _) => match self.is_opencl {
                true => OpenclStd100Op::from_u32(number).map(|op| format!("{op:?}")),
                false => GlslStd450Op::from_u32(number).map(|op| format!("{op:?}")),
            }
            .unwrap_or_else(|| number.to_string()),
            _ => operand.disassemble(),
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
            (Op::ExtInstImport, _, Some(Operand::LiteralString(name))) => self.is_opencl = name == "OpenCL.std",
            _ => {}
        }
        let (name, ty) =
            (instruction.class.opname, instruction.result_type.map(|ty| format!(" %{ty}")).unwrap_or_default());
        _ = match instruction.result_id {
            Some(id) if self.computed.contains(&id) => write!(self.text, "%{id} = OpSpecConstantOp{ty} {name}"),
            Some(id) => write!(self.text, "%{id} = Op{name}{ty}"),
            None => write!(self.text, "Op{name}"),
        };
        for operand in &instruction.operands {
            let operand = self.operand(&instruction, operand);
            _ = write!(self.text, " {operand}");
        }
        self.text.push('\n');
        ParseAction::Continue
    }
}
