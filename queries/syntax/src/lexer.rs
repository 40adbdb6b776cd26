//! Tokens. The lexer allocates nothing: a token is a kind and a span.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memmem};

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A keyword or a type such as `i32`, and `...`.
    Word,
    Number,
    String,
    /// `name:`, with its colon.
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name`
    Metadata,
    /// `#0` or `#dbg_value`
    Hash,
    /// `$name` or `^0`
    OtherName,
    Punct(u8),
    /// A string or comment without an end, or a character that LLVM has no use for.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub span: Span,
}

static IS_NAME_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128u8 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_' | b'\\');
        byte += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    pub text: &'a str,
    pub position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, position: usize) -> Self {
        Self { text, position }
    }

    /// The byte at `position`, or zero past the end.
    fn byte(&self, position: usize) -> u8 {
        self.text.as_bytes().get(position).copied().unwrap_or(0)
    }

    fn rest(&self, position: usize) -> &'a [u8] {
        &self.text.as_bytes()[position..]
    }

    /// Nearly all tokens are of the few kinds found here, without a call.
    pub fn next(&mut self) -> Token {
        let mut start = self.position;
        while matches!(self.byte(start), b' ' | b'\n' | b'\r' | b'\t') {
            start += 1;
        }
        let (kind, end) = match self.byte(start) {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => self.perhaps_label(Kind::Word, self.name_end(start + 1)),
            b'%' if IS_NAME_BYTE[usize::from(self.byte(start + 1))] => (Kind::Local, self.name_end(start + 2)),
            b'0'..=b'9' | b'-' | b'+' => self.number(start),
            byte @ (b',' | b'=' | b'(' | b')' | b'<' | b'>' | b'[' | b']' | b'{' | b'}' | b'*' | b'|' | b':') => {
                (Kind::Punct(byte), start + 1)
            }
            _ => return self.rarer(start),
        };
        self.take(kind, start, end)
    }

    #[inline(never)]
    fn rarer(&mut self, start: usize) -> Token {
        // All the comments in a row go at once, so this calls itself no more than once.
        let mut after = start;
        while let Some(end) = self.comment_end(after) {
            after = self.text.len() - self.rest(end).trim_ascii_start().len();
        }
        if after > start {
            self.position = after;
            return self.next();
        }
        let (kind, end) = match self.byte(start) {
            _ if start >= self.text.len() => (Kind::End, start),
            b'%' => self.sigil(Kind::Local, start),
            b'@' => self.sigil(Kind::Global, start),
            b'#' => self.sigil(Kind::Hash, start),
            b'!' => match self.name_end(start + 1) {
                end if end == start + 1 => (Kind::Punct(b'!'), end),
                end => (Kind::Metadata, end),
            },
            b'$' | b'^' => {
                let (kind, end) = self.sigil(Kind::OtherName, start);
                self.perhaps_label(kind, end)
            }
            b'"' => match self.string_end(start) {
                Some(end) => self.perhaps_label(Kind::String, end),
                None => (Kind::Invalid, self.text.len()),
            },
            b'/' if self.byte(start + 1) == b'*' => (Kind::Invalid, self.text.len()),
            _ => (Kind::Invalid, self.text.ceil_char_boundary(start + 1)),
        };
        self.take(kind, start, end)
    }

    fn take(&mut self, kind: Kind, start: usize, end: usize) -> Token {
        self.position = end;
        Token { kind, span: Span { start: start as u32, end: end as u32 } }
    }

    fn name_end(&self, mut position: usize) -> usize {
        while IS_NAME_BYTE[usize::from(self.byte(position))] {
            position += 1;
        }
        position
    }

    fn string_end(&self, quote: usize) -> Option<usize> {
        memchr(b'"', self.rest(quote + 1)).map(|length| quote + length + 2)
    }

    fn comment_end(&self, start: usize) -> Option<usize> {
        match self.rest(start) {
            [b';', rest @ ..] => Some(start + 1 + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
            [b'/', b'*', rest @ ..] => memmem::find(rest, b"*/").map(|length| start + length + 4),
            _ => None,
        }
    }

    fn perhaps_label(&self, kind: Kind, end: usize) -> (Kind, usize) {
        if self.byte(end) == b':' { (Kind::Label, end + 1) } else { (kind, end) }
    }

    fn sigil(&self, kind: Kind, start: usize) -> (Kind, usize) {
        match self.name_end(start + 1) {
            end if end > start + 1 => (kind, end),
            end if self.byte(end) != b'"' => (Kind::Invalid, end),
            quote => self.string_end(quote).map_or((Kind::Invalid, self.text.len()), |end| (kind, end)),
        }
    }

    #[inline]
    fn number(&self, start: usize) -> (Kind, usize) {
        let mut end = self.name_end(start + 1);
        match self.byte(end - 1) {
            b'e' | b'E' | b'p' | b'P' if self.byte(end) == b'+' => end = self.name_end(end + 1),
            // As in `[4x i8]`.
            b'x' if self.byte(end) != b':' => end -= 1,
            _ => {}
        }
        self.perhaps_label(Kind::Number, end)
    }

    /// Moves past the bracket that closes `open`, which was the last token. At the end of the text it returns false.
    ///
    /// This crosses every function body of a file before anything is parsed, so it makes no tokens.
    pub fn skip_group(&mut self, open: u8) -> bool {
        let close = if open == b'(' { b')' } else { open + 2 };
        let mut depth = 1;
        while let Some(skipped) = find_any(self.rest(self.position), [open, close, b'"', b';', b'/']) {
            let found = self.position + skipped;
            self.position = found + 1;
            match self.byte(found) {
                b'"' => self.position = self.string_end(found).unwrap_or(self.text.len()),
                b'/' if self.byte(found + 1) != b'*' => {}
                b';' | b'/' => self.position = self.comment_end(found).unwrap_or(self.text.len()),
                byte if byte == open => depth += 1,
                _ if depth == 1 => return true,
                _ => depth -= 1,
            }
        }
        self.position = self.text.len();
        false
    }
}

/// Like `memchr`, for five bytes. The test of a whole chunk has no branch, so it compiles to vector instructions.
fn find_any(haystack: &[u8], needles: [u8; 5]) -> Option<usize> {
    const CHUNK: usize = 32;
    let is_needle = |byte: u8| needles.iter().fold(false, |found, &needle| found | (byte == needle));
    let has_needle = |chunk: &[u8; CHUNK]| chunk.iter().fold(false, |found, &byte| found | is_needle(byte));
    let start = haystack.as_chunks().0.iter().take_while(|chunk| !has_needle(chunk)).count() * CHUNK;
    haystack[start..].iter().position(|&byte| is_needle(byte)).map(|offset| start + offset)
}

/// The bytes that the inside of a quoted string stands for.
pub(crate) fn unescape(mut text: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        let (byte, length) = match (first, rest) {
            (b'\\', [b'\\', ..]) => (b'\\', 2),
            (b'\\', &[high, low, ..]) if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                ((high * 16 + low) as u8, 3)
            }
            _ => (*first, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
    bytes
}

/// A name or string without its quotes and escapes.
pub(crate) fn unquote(text: &str) -> Cow<'_, str> {
    match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        None => text.into(),
        Some(inside) if !inside.contains('\\') => inside.into(),
        Some(inside) => String::from_utf8_lossy(&unescape(inside.as_bytes())).into_owned().into(),
    }
}
