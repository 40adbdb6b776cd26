//! A node of debug information as a list of fields. Whatever has another shape reads as missing, never as an error.

use std::borrow::Cow;

use smallvec::SmallVec;
use spvd_ir::Symbol;

use crate::{
    File, Namespace,
    lexer::{Kind, Lexer, unquote},
};

/// DWARF's numbers for the names that matter here. Bitcode gives the numbers, and text mostly the names.
const CONSTANTS: [(&str, u64); 32] = [
    ("DW_TAG_array_type", tag::ARRAY),
    ("DW_TAG_enumeration_type", tag::ENUMERATION),
    ("DW_TAG_member", tag::MEMBER),
    ("DW_TAG_pointer_type", tag::POINTER),
    ("DW_TAG_reference_type", tag::REFERENCE),
    ("DW_TAG_typedef", tag::TYPEDEF),
    ("DW_TAG_union_type", tag::UNION),
    ("DW_TAG_inheritance", tag::INHERITANCE),
    ("DW_TAG_rvalue_reference_type", tag::RVALUE_REFERENCE),
    ("DW_ATE_boolean", 0x02),
    ("DW_ATE_float", 0x04),
    ("DW_ATE_signed", 0x05),
    ("DW_ATE_signed_char", 0x06),
    ("DW_ATE_unsigned", 0x07),
    ("DW_ATE_unsigned_char", 0x08),
    ("DW_ATE_UTF", 0x10),
    ("DW_LANG_C89", 0x01),
    ("DW_LANG_C", 0x02),
    ("DW_LANG_C99", 0x0C),
    ("DW_LANG_OpenCL", 0x15),
    ("DW_LANG_Rust", 0x1C),
    ("DW_LANG_C11", 0x1D),
    ("DW_OP_constu", operation::CONSTANT),
    ("DW_OP_swap", operation::SWAP),
    ("DW_OP_xderef", operation::DEREFERENCE_IN_SPACE),
    ("DW_OP_stack_value", operation::STACK_VALUE),
    ("DW_OP_LLVM_fragment", operation::FRAGMENT),
    ("DIFlagVector", flag::VECTOR),
    ("DIFlagStaticMember", flag::STATIC_MEMBER),
    ("DIFlagZero", 0),
    ("false", 0),
    ("true", 1),
];

pub(super) mod tag {
    pub const ARRAY: u64 = 0x01;
    pub const ENUMERATION: u64 = 0x04;
    pub const MEMBER: u64 = 0x0D;
    pub const POINTER: u64 = 0x0F;
    pub const REFERENCE: u64 = 0x10;
    pub const TYPEDEF: u64 = 0x16;
    pub const UNION: u64 = 0x17;
    pub const INHERITANCE: u64 = 0x1C;
    pub const RVALUE_REFERENCE: u64 = 0x42;
}

pub(super) mod operation {
    pub const CONSTANT: u64 = 0x10;
    pub const SWAP: u64 = 0x16;
    pub const DEREFERENCE_IN_SPACE: u64 = 0x18;
    pub const STACK_VALUE: u64 = 0x9F;
    pub const FRAGMENT: u64 = 0x1000;
}

pub(super) mod flag {
    pub const VECTOR: u64 = 1 << 11;
    pub const STATIC_MEMBER: u64 = 1 << 12;
}

/// A number, or the name of one.
pub(super) fn constant(text: &str) -> Option<u64> {
    text.parse().ok().or_else(|| CONSTANTS.iter().find(|row| row.0 == text).map(|row| row.1))
}

pub(super) type Operands<'a> = SmallVec<[&'a str; 12]>;

/// What stands between the commas of the first pair of brackets.
pub(super) fn operands(text: &str) -> Operands<'_> {
    let (mut lexer, mut operands) = (Lexer::new(text, 0), Operands::new());
    while !matches!(lexer.next().kind, Kind::Punct(b'(' | b'{') | Kind::End) {}
    let mut start = lexer.position;
    loop {
        let token = lexer.next();
        match token.kind {
            Kind::Punct(open @ (b'(' | b'{' | b'[' | b'<')) => _ = lexer.skip_group(open),
            Kind::Punct(b',' | b')' | b'}') | Kind::End => {
                operands.extend(Some(text[start..token.span.range().start].trim()).filter(|it| !it.is_empty()));
                if token.kind != Kind::Punct(b',') {
                    return operands;
                }
                start = lexer.position;
            }
            _ => {}
        }
    }
}

/// The definition that `!N` names.
pub(super) fn symbol(file: &dyn File, operand: &str) -> Option<Symbol> {
    let number = operand.strip_prefix('!').filter(|number| number.starts_with(|c: char| c.is_ascii_digit()))?;
    file.find(Namespace::Metadata, number)
}

pub(super) struct Node<'a> {
    /// Such as `DIFile`; empty for a tuple.
    pub kind: &'a str,
    pub operands: Operands<'a>,
}

impl<'a> Node<'a> {
    /// A node that is given by reference or in place.
    pub fn of(file: &'a dyn File, operand: &'a str) -> Option<Self> {
        match symbol(file, operand) {
            Some(symbol) => Self::defined_by(file, symbol),
            None => Self::parse(operand),
        }
    }

    pub fn defined_by(file: &'a dyn File, symbol: Symbol) -> Option<Self> {
        Self::parse(file.text(symbol).split_once('=')?.1)
    }

    fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim_start().trim_start_matches("distinct").trim_start().strip_prefix('!')?;
        Some(Self { kind: text[..text.find(['(', '{'])?].trim_end(), operands: operands(text) })
    }

    pub fn field(&self, name: &str) -> Option<&'a str> {
        let value = |operand: &&'a str| operand.strip_prefix(name)?.strip_prefix(':');
        self.operands.iter().find_map(value).map(str::trim_start).filter(|&value| value != "null")
    }

    /// Zero if it is missing.
    pub fn number(&self, name: &str) -> u64 {
        self.field(name).and_then(constant).unwrap_or(0)
    }

    pub fn has_flag(&self, flag: u64) -> bool {
        let mut flags = self.field("flags").into_iter().flat_map(|flags| flags.split('|'));
        flags.any(|word| constant(word.trim()).is_some_and(|bits| bits & flag != 0))
    }

    /// Empty if it is missing.
    pub fn string(&self, name: &str) -> Cow<'a, str> {
        self.field(name).map(unquote).unwrap_or_default()
    }

    /// The path that a `DIFile` gives.
    pub fn path(&self) -> String {
        let (name, directory) = (self.string("filename"), self.string("directory"));
        let is_absolute = name.starts_with(['/', '\\']) || name.get(1..2) == Some(":");
        if directory.is_empty() || is_absolute { name.into_owned() } else { format!("{directory}/{name}") }
    }
}
