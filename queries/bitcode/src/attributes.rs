//! Attributes. A list gives a group for a function or call, one for its result, and one for each parameter.

use rustc_hash::FxHashMap;

use crate::{
    bitstream::{Contents, Record, entry},
    error::{Error, Result},
    text::{Quoted, Span, Text, put},
    types::Types,
};

/// The keywords that can change a module, by number. String attributes are all kept.
const KEYWORDS: [(u64, &str); 17] = [
    (1, "align"),
    (2, "alwaysinline"),
    (3, "byval"),
    (9, "noalias"),
    (11, "nocapture"),
    (14, "noinline"),
    (20, "readnone"),
    (21, "readonly"),
    (24, "signext"),
    (29, "sret"),
    (34, "zeroext"),
    (37, "optnone"),
    (41, "dereferenceable"),
    (54, "strictfp"),
    (69, "byref"),
    (77, "elementtype"),
    (102, "captures"),
];

/// How an attribute is stored.
mod form {
    pub const KEYWORD: u64 = 0;
    pub const NUMBER: u64 = 1;
    pub const KEY: u64 = 3;
    pub const KEY_AND_VALUE: u64 = 4;
    pub const WITHOUT_TYPE: u64 = 5;
    pub const TYPE: u64 = 6;
    pub const RANGE: u64 = 7;
    pub const RANGES: u64 = 8;
}

/// What a group describes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position(u32);

impl Position {
    pub const FUNCTION: Self = Self(u32::MAX);
    pub const RESULT: Self = Self(0);

    pub fn param(index: usize) -> Self {
        Self(index as u32 + 1)
    }
}

/// A checked index of a list.
#[derive(Clone, Copy)]
pub(crate) struct ListId(usize);

#[derive(Clone)]
pub(crate) struct Attributes {
    groups: FxHashMap<u64, (Position, Span)>,
    /// Each is sorted. The first is empty, and stands for none.
    lists: Vec<Vec<(Position, Span)>>,
    spellings: Text,
}

impl Attributes {
    pub fn new(limit: usize) -> Self {
        Self { groups: FxHashMap::default(), lists: vec![Vec::new()], spellings: Text::new(limit) }
    }

    /// Reads the groups, and writes those of functions to `out` as `attributes #N`.
    pub fn read_groups(&mut self, contents: &Contents, types: &Types, draft: &mut Text, out: &mut Text) -> Result<()> {
        for mut record in contents.records() {
            let [id, position] = record.numbers()?;
            while !record.is_empty() {
                attribute(&mut record, types, draft)?;
            }
            let position = Position(position as u32);
            if position == Position::FUNCTION && draft.len() > 0 {
                put!(out; "attributes #", id, " = {", draft.as_str(), " }\n");
                draft.truncate(0);
                put!(draft; " #", id);
            }
            self.groups.insert(id, (position, self.spellings.adopt(draft)?));
        }
        Ok(())
    }

    pub fn read_lists(&mut self, contents: &Contents) -> Result<()> {
        for record in contents.records() {
            let groups = record.operands.iter().map(|id| self.groups.get(id).copied());
            let mut list: Vec<_> = groups.collect::<Option<_>>().ok_or(UNDEFINED)?;
            list.retain(|(_, spelling)| !spelling.is_empty());
            list.sort_by_key(|&(position, _)| position);
            self.lists.push(list);
        }
        Ok(())
    }

    pub fn list(&self, operand: u64) -> Result<ListId> {
        entry(&self.lists, operand).map(|_| ListId(operand as usize)).ok_or(UNDEFINED)
    }

    /// The attributes at one position, each after a space.
    #[inline]
    pub fn at(&self, list: ListId, position: Position) -> &str {
        let list = &self.lists[list.0];
        list.binary_search_by_key(&position, |group| group.0).map_or("", |index| self.spellings.get(list[index].1))
    }
}

const UNDEFINED: Error = Error::Damaged("a group of attributes is not defined");

fn attribute(record: &mut Record, types: &Types, out: &mut Text) -> Result<()> {
    let form = record.number()?;
    if matches!(form, form::KEY | form::KEY_AND_VALUE) {
        put!(out; " ", Quoted(&string(record)?));
        if form == form::KEY_AND_VALUE {
            put!(out; "=", Quoted(&string(record)?));
        }
        return Ok(());
    }
    let number = record.number()?;
    let keyword = KEYWORDS.iter().find(|row| row.0 == number).map(|row| row.1);
    match form {
        form::KEYWORD | form::WITHOUT_TYPE => keyword.into_iter().for_each(|keyword| put!(out; " ", keyword)),
        form::NUMBER => match (keyword, record.number()?) {
            (Some("captures"), 0) => put!(out; " captures(none)"),
            (None | Some("captures"), _) => {}
            (Some("align"), bytes) => put!(out; " align ", bytes),
            (Some(keyword), number) => put!(out; " ", keyword, "(", number, ")"),
        },
        form::TYPE => {
            let ty = types.id(record.number()?)?;
            keyword.into_iter().for_each(|keyword| put!(out, in types; " ", keyword, "(", ty, ")"));
        }
        form::RANGE | form::RANGES => {
            let count = if form == form::RANGES { record.number()? } else { 1 };
            let width = record.number()?;
            (0..count).try_for_each(|_| record.skip_range(width))?;
        }
        _ => return Err(Error::Unknown("form of attribute", form)),
    }
    Ok(())
}

/// Takes bytes up to and including a zero.
fn string(record: &mut Record) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let byte @ 1.. = record.number()? {
        bytes.push(byte as u8);
    }
    Ok(bytes)
}
