//! Operands, constants and metadata as text.

use std::fmt::Write;

use half::{bf16, f16};

use super::Printer;
use crate::{Compound, ConstantKind, FloatKind, Metadata, Type, Value};

/// `text` in quotes, with LLVM's escapes.
pub(super) fn quoted(text: impl IntoIterator<Item = u8>) -> String {
    let mut quoted = String::from('"');
    for byte in text {
        match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => quoted.push(byte.into()),
            _ => _ = write!(quoted, "\\{byte:02X}"),
        }
    }
    quoted + "\""
}

pub(super) fn global_name(name: &str) -> String {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte))
        && name.starts_with(|first: char| !first.is_ascii_digit());
    let is_number = name.parse::<u32>().is_ok();
    if is_word || is_number { format!("@{name}") } else { format!("@{}", quoted(name.bytes())) }
}

pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// A decimal where one is exact and plain, and else the bits.
fn float(kind: FloatKind, bits: u64) -> String {
    let value = match kind {
        FloatKind::Half => f16::from_bits(bits as u16).to_f64(),
        FloatKind::BFloat => bf16::from_bits(bits as u16).to_f64(),
        FloatKind::Float => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    };
    let (decimal, digits) = (format!("{value:?}"), usize::from(kind.bits() / 4));
    match kind.bits() {
        _ if value.is_finite() && decimal.contains('.') => decimal,
        ..64 => format!("f0x{bits:0digits$X}"),
        _ => format!("0x{bits:016X}"),
    }
}

impl Printer<'_> {
    pub(super) fn typed(&mut self, value: Value) -> String {
        format!("{} {}", self.pool.spell(self.type_of(value)), self.value(value))
    }

    pub(super) fn typed_list(&mut self, values: &[Value]) -> String {
        list(values.iter().map(|&value| self.typed(value)))
    }

    pub(super) fn value(&mut self, value: Value) -> String {
        match value {
            Value::Inst(id) => self.numbers[id.index()].map_or("%unplaced".into(), |number| format!("%v{number}")),
            Value::Param(index) => format!("%p{index}"),
            Value::Block(block) => format!("%b{}", block.0),
            Value::Int(1, bit) => (bit != 0).to_string(),
            Value::Int(_, bits) => value.as_signed().map_or(bits.to_string(), |signed| signed.to_string()),
            Value::Float(kind, bits) => float(kind, bits),
            Value::Zero(Type::Ptr(_)) => "null".into(),
            Value::Zero(Type::Token) => "none".into(),
            Value::Zero(_) => "zeroinitializer".into(),
            Value::Undef(Type::Metadata) => "!{}".into(),
            Value::Undef(_) => "poison".into(),
            Value::Global(symbol, _) => self.mention(symbol, None),
            Value::Text(text) => format!("!{}", quoted(self.pool[text].bytes())),
            Value::Const(constant) => self.constant(value, self.pool[constant].ty, &self.pool[constant].kind),
        }
    }

    fn constant(&mut self, value: Value, ty: Type, kind: &ConstantKind) -> String {
        match (kind, self.pool.compound(ty)) {
            (ConstantKind::Aggregate(members), Some(Compound::Array { .. })) => {
                let byte = |member: &Value| if let Value::Int(8, byte) = *member { Some(byte as u8) } else { None };
                match members.iter().map(byte).collect::<Option<Vec<u8>>>() {
                    Some(bytes) => format!("c{}", quoted(bytes)),
                    None => format!("[{}]", self.typed_list(members)),
                }
            }
            (ConstantKind::Aggregate(members), Some(Compound::Struct { packed: true, .. })) => {
                format!("<{{ {} }}>", self.typed_list(members))
            }
            (ConstantKind::Aggregate(members), Some(_)) => format!("{{ {} }}", self.typed_list(members)),
            (ConstantKind::Aggregate(members), None) => format!("<{}>", self.typed_list(members)),
            (ConstantKind::WideInt(limbs), _) => {
                limbs.iter().rev().fold("u0x".into(), |text: String, limb| format!("{text}{limb:016X}"))
            }
            (ConstantKind::Expr(op, operands), _) => self.expression(*op, ty, operands),
            (ConstantKind::Literal { .. }, _) => {
                let known = self.literals.iter().position(|&known| known == value);
                self.literals.extend(known.is_none().then_some(value));
                format!("@.literal.{}", known.unwrap_or(self.literals.len() - 1))
            }
        }
    }

    pub(super) fn metadata(&mut self, node: &Metadata) -> String {
        match node {
            Metadata::Other => "null".into(),
            Metadata::Text(text) => self.value(Value::Text(*text)),
            Metadata::Value(value) => self.typed(*value),
            Metadata::Node(operands) => format!("!{{{}}}", list(operands.iter().map(|operand| self.metadata(operand)))),
        }
    }
}
