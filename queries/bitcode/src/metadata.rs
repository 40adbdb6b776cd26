//! The table of metadata: the module's, and then one function's.

use rustc_hash::FxHashMap;

use crate::{
    bitstream::{Bits, Contents, Record, entry},
    debug_info,
    error::{Error, Result},
    text::{MetadataName, Quoted, Span, Text, comma, put, when},
    values::Values,
};

mod code {
    pub const VALUE: u64 = 2;
    pub const TUPLE: u64 = 3;
    /// Names the next record.
    pub const NAME: u64 = 4;
    pub const DISTINCT_TUPLE: u64 = 5;
    pub const NAMED: u64 = 10;
    pub const EXPRESSION: u64 = 29;
    pub const STRINGS: u64 = 35;
    pub const GLOBAL_ATTACHMENTS: u64 = 36;
    pub const INDEX_OFFSET: u64 = 38;
    pub const INDEX: u64 = 39;
    pub const ARGUMENT_LIST: u64 = 46;
}

/// Attachments that only an optimiser reads. They would be much of the text.
const OPTIMISER_HINTS: [&[u8]; 8] =
    [b"tbaa", b"tbaa.struct", b"alias.scope", b"noalias", b"llvm.access.group", b"noundef", b"prof", b"DIAssignID"];

const UNDEFINED: Error = Error::Damaged("a metadata node is not defined");

#[derive(Clone)]
pub(crate) struct Metadata {
    /// How each is mentioned. A node is `!N`, and anything else is written in place.
    entries: Vec<Span>,
    spellings: Text,
    /// Functions reuse each other's ids, so the text numbers nodes by itself.
    pub node_count: u64,
    /// The names of attachments, but for the optimiser's hints.
    kinds: FxHashMap<u64, Vec<u8>>,
    /// Kinds and nodes in turn, by value. A function's definition has its own in its block.
    global_attachments: FxHashMap<u64, Vec<u64>>,
}

/// The state of the table before a function.
pub(crate) struct Mark {
    entries: usize,
    spellings: usize,
}

impl Metadata {
    pub fn new(limit: usize) -> Self {
        Self {
            entries: Vec::new(),
            spellings: Text::new(limit),
            node_count: 0,
            kinds: FxHashMap::default(),
            global_attachments: FxHashMap::default(),
        }
    }

    pub fn read_kinds(&mut self, contents: &Contents) -> Result<()> {
        for mut record in contents.records() {
            let (kind, name) = (record.number()?, record.bytes());
            if !OPTIMISER_HINTS.contains(&&name[..]) {
                self.kinds.insert(kind, name);
            }
        }
        Ok(())
    }

    /// Adds a block to the table, and writes the definitions of its nodes to `out`.
    pub fn read(&mut self, contents: &Contents, values: &Values, draft: &mut Text, out: &mut Text) -> Result<()> {
        // A node may name later ones, so all get their numbers first.
        let mut nodes = Vec::new();
        for mut record in contents.records() {
            match record.code {
                code::NAME | code::NAMED | code::INDEX_OFFSET | code::INDEX => continue,
                code::GLOBAL_ATTACHMENTS => {
                    self.global_attachments.insert(record.number()?, record.operands.to_vec());
                    continue;
                }
                code::STRINGS => {
                    self.read_strings(record, draft)?;
                    continue;
                }
                code::VALUE => {
                    let [ty, id] = record.numbers()?;
                    put!(draft, in values; values.mention(id, values.types.id(ty)?)?);
                }
                code::EXPRESSION => {
                    record.number()?;
                    draft.push("!DIExpression(");
                    record.operands.iter().enumerate().for_each(|(index, &number)| put!(draft; comma(index), number));
                    draft.push(")");
                }
                code::ARGUMENT_LIST => {
                    draft.push("!DIArgList(");
                    self.list(record.operands, Self::get, draft)?;
                    draft.push(")");
                }
                _ => {
                    nodes.push((self.node_count, record));
                    put!(draft; "!", self.node_count);
                    self.node_count += 1;
                }
            }
            self.entries.push(self.spellings.adopt(draft)?);
        }
        self.write_named(contents, out)?;
        nodes.into_iter().try_for_each(|(number, record)| self.write_node(number, record, out))
    }

    /// The blob holds every length, and then every string.
    fn read_strings(&mut self, mut record: Record, draft: &mut Text) -> Result<()> {
        const MALFORMED: Error = Error::Damaged("its metadata strings are malformed");
        let [count, offset] = record.numbers()?;
        let (lengths, mut strings) = record.blob.split_at_checked(offset as usize).ok_or(MALFORMED)?;
        let mut lengths = Bits::new(lengths);
        for _ in 0..count {
            let string = strings.split_off(..lengths.variable(6) as usize).ok_or(MALFORMED)?;
            lengths.remaining()?;
            put!(draft; "!", Quoted(string));
            self.entries.push(self.spellings.adopt(draft)?);
        }
        Ok(())
    }

    fn write_named(&self, contents: &Contents, out: &mut Text) -> Result<()> {
        for (name, nodes) in contents.records().zip(contents.records().skip(1)) {
            if (name.code, nodes.code) == (code::NAME, code::NAMED) {
                put!(out; "!", MetadataName(&name.bytes()), " = !{");
                self.list(nodes.operands, Self::get, out)?;
                out.push("}\n");
            }
        }
        Ok(())
    }

    fn write_node(&self, number: u64, record: Record, out: &mut Text) -> Result<()> {
        put!(out; "!", number, " = ");
        if matches!(record.code, code::TUPLE | code::DISTINCT_TUPLE) {
            put!(out; when(record.code == code::DISTINCT_TUPLE, "distinct "), "!{");
            self.list(record.operands, |table, operand| Ok(table.nullable(operand)?.unwrap_or("null")), out)?;
            out.push("}");
        } else {
            debug_info::write_node(record, self, out)?;
        }
        out.push("\n");
        Ok(())
    }

    fn list(&self, operands: &[u64], get: fn(&Self, u64) -> Result<&str>, out: &mut Text) -> Result<()> {
        let mut operands = operands.iter().enumerate();
        operands.try_for_each(|(index, &operand)| get(self, operand).map(|it| put!(out; comma(index), it)))
    }

    #[inline]
    pub fn get(&self, id: u64) -> Result<&str> {
        entry(&self.entries, id).map(|&spelling| self.spellings.get(spelling)).ok_or(UNDEFINED)
    }

    /// Where an operand may be null, it is zero for that, and else one more than the id.
    pub fn nullable(&self, operand: u64) -> Result<Option<&str>> {
        operand.checked_sub(1).map(|id| self.get(id)).transpose()
    }

    /// Writes pairs of a kind and a node, each after `separator`.
    pub fn write_attachments(&self, pairs: &[u64], separator: &str, out: &mut Text) -> Result<()> {
        for [kind, node] in pairs.as_chunks().0 {
            if let Some(name) = self.kinds.get(kind) {
                put!(out; separator, "!", MetadataName(name), " ", self.get(*node)?);
            }
        }
        Ok(())
    }

    pub fn attachments_of(&self, global: u32) -> &[u64] {
        self.global_attachments.get(&global.into()).map_or(&[], Vec::as_slice)
    }

    pub fn mark(&self) -> Mark {
        Mark { entries: self.entries.len(), spellings: self.spellings.len() }
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.entries.truncate(mark.entries);
        self.spellings.truncate(mark.spellings);
    }
}
