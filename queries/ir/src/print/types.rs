//! Types as LLVM spells them.

use std::fmt::{self, Display, Write};

use crate::{Compound, FloatKind, Pool, Type};

/// Longer spellings are cut, so that a message stays short whatever the type.
const MAX_MESSAGE_LENGTH: usize = 120;
/// Structs have no names here, so a spelling can double with each level of nesting.
const MAX_PRINTED_LENGTH: usize = 1 << 15;

impl Pool {
    /// For a message.
    pub fn show(&self, ty: Type) -> impl Display {
        self.spell_within(ty, MAX_MESSAGE_LENGTH)
    }

    pub(super) fn spell(&self, ty: Type) -> String {
        self.spell_within(ty, MAX_PRINTED_LENGTH)
    }

    fn spell_within(&self, ty: Type, limit: usize) -> String {
        let mut text = String::new();
        if self.write_type(&mut text, limit, ty).is_err() {
            text.push_str("...");
        }
        text
    }

    fn write_type(&self, text: &mut String, limit: usize, ty: Type) -> fmt::Result {
        if text.len() > limit {
            return Err(fmt::Error);
        }
        match ty {
            Type::Void => text.write_str("void"),
            Type::Token => text.write_str("token"),
            Type::Label => text.write_str("label"),
            Type::Metadata => text.write_str("metadata"),
            Type::Int(bits) => write!(text, "i{bits}"),
            Type::Float(kind) => {
                text.write_str(FloatKind::KEYWORDS.iter().find(|row| row.1 == kind).map_or("", |row| row.0))
            }
            Type::Ptr(0) => text.write_str("ptr"),
            Type::Ptr(space) => write!(text, "ptr addrspace({space})"),
            Type::Vector(lane, length) => write!(text, "<{length} x {}>", self.show(lane.into())),
            Type::Compound(compound) => match &self[compound] {
                Compound::Array { element, length } => {
                    self.write_list(text, limit, &format!("[{length} x "), &[*element], "]")
                }
                Compound::Struct { fields, packed: false } => self.write_list(text, limit, "{ ", fields, " }"),
                Compound::Struct { fields, packed: true } => self.write_list(text, limit, "<{ ", fields, " }>"),
                Compound::Described(contents) => write!(text, "target({})", super::quoted(contents.to_name().bytes())),
                Compound::Opaque(name) => write!(text, "%{:.limit$}", &self[*name]),
                Compound::TypedPtr { space, .. } => self.write_type(text, limit, Type::Ptr(*space)),
                Compound::Target { name, types, ints } => {
                    write!(text, "target(\"{:.limit$}\"", &self[*name])?;
                    types.iter().try_for_each(|ty| self.write_list(text, limit, ", ", &[*ty], ""))?;
                    ints.iter().take(limit / 8).try_for_each(|int| write!(text, ", {int}"))?;
                    text.write_str(")")
                }
                Compound::Function { result, params, variadic } => {
                    self.write_type(text, limit, *result)?;
                    self.write_list(text, limit, " (", params, if *variadic { ", ...)" } else { ")" })
                }
            },
        }
    }

    fn write_list(&self, text: &mut String, limit: usize, open: &str, types: &[Type], close: &str) -> fmt::Result {
        text.push_str(open);
        for (position, &ty) in types.iter().enumerate() {
            text.push_str(if position == 0 { "" } else { ", " });
            self.write_type(text, limit, ty)?;
        }
        text.write_str(close)
    }
}
