//! The text being written, which stops growing at a limit.

use std::ops::Range;

use crate::error::{Error, Result};

/// Appends pieces to a [`Text`]. Types and values need the tables that spell them, given after `in`.
macro_rules! put {
    ($text:expr, in $tables:expr; $($piece:expr),+ $(,)?) => {{
        $($crate::text::Spell::spell($piece, $tables, $text);)+
    }};
    ($text:expr; $($piece:expr),+ $(,)?) => {
        put!($text, in &(); $($piece),+)
    };
}
pub(crate) use put;

/// A buffer. What would take it past its limit is dropped, which [`Text::check`] then reports.
#[derive(Clone)]
pub(crate) struct Text {
    string: String,
    limit: usize,
    /// Counts what was cut off again too, so that the limit bounds time as well as memory.
    written: usize,
}

/// A part of a [`Text`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Text {
    pub fn new(limit: usize) -> Self {
        Self { string: String::new(), limit, written: 0 }
    }

    #[inline]
    fn admits(&mut self, length: usize) -> bool {
        self.written = self.written.saturating_add(length);
        self.written <= self.limit
    }

    #[inline]
    pub fn push(&mut self, piece: &str) {
        if self.admits(piece.len()) {
            self.string.push_str(piece);
        }
    }

    pub fn insert(&mut self, position: usize, piece: &str) {
        if self.admits(piece.len()) {
            self.string.insert_str(position, piece);
        }
    }

    /// Moves the whole of `draft` to the end, and says where it is.
    pub fn adopt(&mut self, draft: &mut Self) -> Result<Span> {
        let start = self.len() as u32;
        self.push(&draft.string);
        draft.truncate(0);
        draft.check().and(self.check())?;
        Ok(Span { start, end: self.len() as u32 })
    }

    #[inline]
    pub fn get(&self, span: Span) -> &str {
        &self.string[span.range()]
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    pub fn len(&self) -> usize {
        self.string.len()
    }

    pub fn truncate(&mut self, length: usize) {
        self.string.truncate(length);
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.written <= self.limit { Ok(()) } else { Err(Error::Limit(self.limit, "bytes as text")) }
    }

    pub fn finish(self) -> Result<String> {
        self.check().map(|()| self.string)
    }

    /// Writes the bytes that are not `plain` as `\XX`.
    fn escaped(&mut self, bytes: &[u8], plain: impl Fn(u8) -> bool) {
        if self.admits(bytes.len()) {
            for &byte in bytes {
                if plain(byte) {
                    self.string.push(byte.into());
                } else if self.admits(2) {
                    self.string.extend(['\\', hex_digit(byte >> 4), hex_digit(byte)]);
                }
            }
        }
    }
}

fn hex_digit(number: u8) -> char {
    b"0123456789ABCDEF"[usize::from(number & 15)].into()
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

/// Something that can be written, given `Tables`.
pub(crate) trait Spell<Tables> {
    fn spell(self, tables: &Tables, text: &mut Text);
}

impl<T> Spell<T> for &str {
    #[inline]
    fn spell(self, _: &T, text: &mut Text) {
        text.push(self);
    }
}

impl<T> Spell<T> for u64 {
    #[inline]
    fn spell(self, _: &T, text: &mut Text) {
        text.push(itoa::Buffer::new().format(self));
    }
}

impl<T> Spell<T> for i64 {
    fn spell(self, _: &T, text: &mut Text) {
        text.push(itoa::Buffer::new().format(self));
    }
}

/// A word that is written only if it is called for.
pub(crate) fn when(condition: bool, word: &str) -> &str {
    if condition { word } else { "" }
}

/// What stands before member `index` of a list.
pub(crate) fn comma(index: usize) -> &'static str {
    when(index > 0, ", ")
}

/// A number's lowest `digits` hexadecimal digits.
pub(crate) struct Hex {
    pub number: u64,
    pub digits: u32,
}

impl<T> Spell<T> for Hex {
    fn spell(self, _: &T, text: &mut Text) {
        if text.admits(self.digits as usize) {
            text.string.extend((0..self.digits).rev().map(|digit| hex_digit((self.number >> (4 * digit)) as u8)));
        }
    }
}

/// A string, in quotes.
pub(crate) struct Quoted<'a>(pub &'a [u8]);

impl<T> Spell<T> for Quoted<'_> {
    fn spell(self, _: &T, text: &mut Text) {
        text.push("\"");
        text.escaped(self.0, |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'));
        text.push("\"");
    }
}

/// What follows `%` or `@`.
pub(crate) struct Name<'a>(pub &'a [u8]);

impl<T> Spell<T> for Name<'_> {
    fn spell(self, tables: &T, text: &mut Text) {
        let is_plain = self.0.first().is_some_and(|first| !first.is_ascii_digit());
        match str::from_utf8(self.0) {
            Ok(name) if is_plain && name.bytes().all(is_name_byte) => text.push(name),
            _ => Quoted(self.0).spell(tables, text),
        }
    }
}

/// What follows `!`, which takes escapes but no quotes.
pub(crate) struct MetadataName<'a>(pub &'a [u8]);

impl<T> Spell<T> for MetadataName<'_> {
    fn spell(self, _: &T, text: &mut Text) {
        let (first, rest) = self.0.split_at(self.0.len().min(1));
        text.escaped(first, |byte| is_name_byte(byte) && !byte.is_ascii_digit());
        text.escaped(rest, is_name_byte);
    }
}

/// ` addrspace(N)`, unless it is the default.
pub(crate) struct AddressSpace(pub u64);

impl<T> Spell<T> for AddressSpace {
    fn spell(self, _: &T, text: &mut Text) {
        if self.0 != 0 {
            put!(text; " addrspace(", self.0, ")");
        }
    }
}

/// `, align N`, from its logarithm plus one. Zero stands for none.
pub(crate) struct Align(pub u64);

impl<T> Spell<T> for Align {
    #[inline]
    fn spell(self, _: &T, text: &mut Text) {
        if let Some(exponent) = self.0.checked_sub(1) {
            put!(text; ", align ", 1u64 << exponent.min(32));
        }
    }
}
