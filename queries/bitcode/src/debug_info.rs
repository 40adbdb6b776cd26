//! The nodes of debug information, with those of their fields that SPIR-V has a place for.
//!
//! Tags, encodings and flags are written as numbers, which LLVM's syntax allows.

use Field::{Node, Number, OptionalNumber, RequiredNode, Size};

use crate::{
    bitstream::Record,
    error::Result,
    metadata::Metadata,
    text::{Text, comma, put},
};

#[derive(Clone, Copy)]
enum Field {
    Number,
    /// One more than the number, or zero for none.
    OptionalNumber,
    /// A node, a string or a constant, or null.
    Node,
    RequiredNode,
    /// A number, or since LLVM 21 a node, if the first operand has this bit.
    Size(u64),
}

struct Layout {
    code: u64,
    /// The bits that the first operand must have. They tell a record's versions apart.
    version: u64,
    name: &'static str,
    /// Each with the index of its operand.
    fields: &'static [(usize, &'static str, Field)],
}

const fn layout(code: u64, version: u64, name: &'static str, fields: &'static [(usize, &str, Field)]) -> Layout {
    Layout { code, version, name, fields }
}

/// The first that fits is taken.
#[rustfmt::skip]
const LAYOUTS: [Layout; 16] = [
    layout(7, 0, "DILocation", &[(1, "line", Number), (2, "column", Number), (3, "scope", RequiredNode), (4, "inlinedAt", Node)]),
    layout(13, 0, "DISubrange", &[(1, "count", Node)]),
    layout(15, 0, "DIBasicType", &[(1, "tag", Number), (2, "name", Node), (3, "size", Size(2)), (5, "encoding", Number)]),
    layout(16, 0, "DIFile", &[(1, "filename", Node), (2, "directory", Node), (5, "source", Node)]),
    layout(17, 0, "DIDerivedType", &[
        (1, "tag", Number), (2, "name", Node), (3, "file", Node), (4, "line", Number), (5, "scope", Node),
        (6, "baseType", Node), (7, "size", Size(2)), (9, "offset", Size(2)), (10, "flags", Number),
        (12, "dwarfAddressSpace", OptionalNumber),
    ]),
    layout(18, 0, "DICompositeType", &[
        (1, "tag", Number), (2, "name", Node), (3, "file", Node), (4, "line", Number), (5, "scope", Node),
        (6, "baseType", Node), (7, "size", Size(4)), (10, "flags", Number), (11, "elements", Node),
    ]),
    layout(19, 0, "DISubroutineType", &[(2, "types", Node)]),
    layout(20, 0, "DICompileUnit", &[(1, "language", Number), (2, "file", Node), (3, "producer", Node)]),
    layout(21, 4, "DISubprogram", &[
        (1, "scope", Node), (2, "name", Node), (3, "linkageName", Node), (4, "file", Node), (5, "line", Number),
        (6, "type", Node), (7, "scopeLine", Number), (12, "unit", Node),
    ]),
    layout(21, 0, "DISubprogram", &[
        (1, "scope", Node), (2, "name", Node), (3, "linkageName", Node), (4, "file", Node), (5, "line", Number),
        (6, "type", Node), (9, "scopeLine", Number), (15, "unit", Node),
    ]),
    layout(22, 0, "DILexicalBlock", &[(1, "scope", Node), (2, "file", Node), (3, "line", Number), (4, "column", Number)]),
    layout(23, 0, "DILexicalBlockFile", &[(1, "scope", Node), (2, "file", Node)]),
    layout(24, 0, "DINamespace", &[(1, "scope", Node), (2, "name", Node)]),
    layout(27, 0, "DIGlobalVariable", &[
        (1, "scope", Node), (2, "name", Node), (3, "linkageName", Node), (4, "file", Node), (5, "line", Number), (6, "type", Node),
    ]),
    layout(28, 0, "DILocalVariable", &[
        (1, "scope", Node), (2, "name", Node), (3, "file", Node), (4, "line", Number), (5, "type", Node), (6, "arg", Number),
    ]),
    layout(37, 0, "DIGlobalVariableExpression", &[(1, "var", Node), (2, "expr", Node)]),
];

const OTHER: Layout = layout(0, 0, "GenericDINode", &[]);

pub(crate) fn write_node(record: Record, metadata: &Metadata, out: &mut Text) -> Result<()> {
    let operand = |index: usize| record.operands.get(index).copied().unwrap_or(0);
    let fits = |layout: &&Layout| layout.code == record.code && operand(0) & layout.version == layout.version;
    let layout = LAYOUTS.iter().find(fits).unwrap_or(&OTHER);
    put!(out; "!", layout.name, "(");
    let mut written = 0;
    for &(index, name, field) in layout.fields {
        let mut buffer = itoa::Buffer::new();
        let value = match field {
            Size(bit) if operand(0) & bit == 0 => Some(buffer.format(operand(index))),
            Number => Some(buffer.format(operand(index))),
            OptionalNumber => operand(index).checked_sub(1).map(|number| buffer.format(number)),
            Node | Size(_) => metadata.nullable(operand(index))?.map(as_field),
            RequiredNode => Some(metadata.get(operand(index))?),
        };
        if let Some(value) = value {
            put!(out; comma(written), name, ": ", value);
            written += 1;
        }
    }
    out.push(")");
    Ok(())
}

/// A field has a string without its `!`, and an integer without its type.
fn as_field(spelling: &str) -> &str {
    match spelling.strip_prefix('!') {
        Some(string) if string.starts_with('"') => string,
        Some(_) => spelling,
        None => spelling.split_once(' ').map_or(spelling, |(_, value)| value),
    }
}
