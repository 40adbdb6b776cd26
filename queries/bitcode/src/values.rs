//! The table of values: globals, then constants, then one function's parameters, constants and results.

use crate::{
    error::{Error, Result},
    text::{Span, Spell, Text, put},
    types::{TypeId, Types},
};

pub(crate) const UNDEFINED: Error = Error::Damaged("a value is not defined");

/// A mention of a value, which is written with its type. The value may be one that is still to come.
#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub id: u32,
    pub ty: TypeId,
}

/// A value without its type.
pub(crate) struct Bare(pub u32);

#[derive(Clone)]
pub(crate) struct Values {
    pub types: Types,
    /// A result has no spelling here, but its number.
    entries: Vec<(TypeId, Span)>,
    spellings: Text,
    /// The id of the function's first result, and the number that the text gives it.
    first_result: Option<(u32, u64)>,
}

/// The state of the table before a function.
pub(crate) struct Mark {
    entries: usize,
    spellings: usize,
}

impl Values {
    pub fn new(types: Types, limit: usize) -> Self {
        Self { types, entries: Vec::new(), spellings: Text::new(limit), first_result: None }
    }

    /// The id that the next value gets.
    #[inline]
    pub fn next_id(&self) -> u32 {
        self.entries.len() as u32
    }

    /// Adds the value that `draft` spells.
    pub fn add(&mut self, ty: TypeId, draft: &mut Text) -> Result<()> {
        self.spellings.adopt(draft).map(|spelling| self.entries.push((ty, spelling)))
    }

    /// Says that all values from here on are results, the first of which is `%number`.
    pub fn start_results(&mut self, number: u64) {
        self.first_result = Some((self.next_id(), number));
    }

    #[inline]
    pub fn add_result(&mut self, ty: TypeId) {
        self.entries.push((ty, Span::default()));
    }

    /// A value that is already in the table.
    #[inline]
    pub fn get(&self, id: u64) -> Result<Value> {
        let &(ty, _) = crate::bitstream::entry(&self.entries, id).ok_or(UNDEFINED)?;
        Ok(Value { id: id as u32, ty })
    }

    /// As [`Self::get`], but within a function it may be a result that is still to come.
    pub fn mention(&self, id: u64, ty: TypeId) -> Result<Value> {
        match self.first_result {
            Some(_) => Ok(Value { id: id as u32, ty }),
            None => self.get(id),
        }
    }

    /// The number that a constant stands for, or zero. An index into a struct is a small integer or a splat of one.
    pub fn field_index(&self, value: Value) -> u64 {
        let spelling = self.entries.get(value.id as usize).map_or("", |entry| self.spellings.get(entry.1));
        let last = spelling.trim_end_matches([')', '>']).rsplit(' ').next();
        last.and_then(|number| number.parse().ok()).unwrap_or(0)
    }

    pub fn mark(&self) -> Mark {
        Mark { entries: self.entries.len(), spellings: self.spellings.len() }
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.entries.truncate(mark.entries);
        self.spellings.truncate(mark.spellings);
        self.first_result = None;
    }
}

impl Spell<Values> for TypeId {
    #[inline]
    fn spell(self, values: &Values, text: &mut Text) {
        text.push(values.types.spelling(self));
    }
}

impl Spell<Values> for Bare {
    #[inline]
    fn spell(self, values: &Values, text: &mut Text) {
        match values.first_result {
            Some((first, number)) if self.0 >= first => put!(text; "%", number + u64::from(self.0 - first)),
            _ => text.push(values.spellings.get(values.entries[self.0 as usize].1)),
        }
    }
}

impl Spell<Values> for Value {
    #[inline]
    fn spell(self, values: &Values, text: &mut Text) {
        put!(text, in values; self.ty, " ", Bare(self.id));
    }
}
