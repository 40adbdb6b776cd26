//! Tokens. The lexer allocates nothing: a token is a kind and a span.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3, memmem, memrchr3};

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

/// The kind of token that each byte usually starts. The rarer ones are listed as invalid.
static STARTS: [Kind; 256] = {
    let mut table = [Kind::Invalid; 256];
    let mut byte = 0;
    while byte < 128u8 {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => Kind::Word,
            b'0'..=b'9' | b'-' | b'+' => Kind::Number,
            b'%' => Kind::Local,
            b'@' => Kind::Global,
            b'#' => Kind::Hash,
            b'!' => Kind::Metadata,
            b',' | b'=' | b'(' | b')' | b'<' | b'>' | b'[' | b']' | b'{' | b'}' | b'*' | b'|' | b':' => {
                Kind::Punct(byte)
            }
            _ => Kind::Invalid,
        };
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

    pub fn next(&mut self) -> Token {
        let mut token = Token { kind: Kind::End, span: Span::default() };
        self.advance(&mut token);
        token
    }

    /// Reads the next token into `token`. The usual ones take no call and no register that has to be saved.
    #[inline(never)]
    pub fn advance(&mut self, token: &mut Token) {
        match self.text.as_bytes().get(self.position..).and_then(<[u8]>::first_chunk).and_then(usual_token) {
            Some((kind, start, end)) => *token = self.take(kind, self.position + start, self.position + end),
            None => self.any_token(token),
        }
    }

    #[inline(never)]
    fn any_token(&mut self, token: &mut Token) {
        let mut start = self.space_end(self.position);
        while let Some(end) = self.comment_end(start) {
            start = self.space_end(end);
        }
        let (kind, end) = match (self.byte(start), STARTS[usize::from(self.byte(start))]) {
            _ if start >= self.text.len() => (Kind::End, start),
            (_, Kind::Word) => self.perhaps_label(Kind::Word, self.name_end(start + 1)),
            (_, Kind::Number) => self.number(start),
            (_, kind @ Kind::Punct(_)) => (kind, start + 1),
            (b'!', _) if !IS_NAME_BYTE[usize::from(self.byte(start + 1))] => (Kind::Punct(b'!'), start + 1),
            (_, kind @ (Kind::Local | Kind::Global | Kind::Hash | Kind::Metadata)) => self.sigil(kind, start),
            (b'$' | b'^', _) => {
                let (kind, end) = self.sigil(Kind::OtherName, start);
                self.perhaps_label(kind, end)
            }
            (b'"', _) => match self.string_end(start) {
                Some(end) => self.perhaps_label(Kind::String, end),
                None => (Kind::Invalid, self.text.len()),
            },
            (b'/', _) if self.byte(start + 1) == b'*' => (Kind::Invalid, self.text.len()),
            _ => (Kind::Invalid, self.text.ceil_char_boundary(start + 1)),
        };
        *token = self.take(kind, start, end);
    }

    /// LLVM pads a label's line to 50 columns, so spaces come in long runs.
    fn space_end(&self, position: usize) -> usize {
        let runs = self.rest(position).as_chunks().0.iter().take_while(|&run| run == b"        ").count();
        self.text.len() - self.rest(position + 8 * runs).trim_ascii_start().len()
    }

    fn take(&mut self, kind: Kind, start: usize, end: usize) -> Token {
        self.position = end;
        Token { kind, span: Span { start: start as u32, end: end as u32 } }
    }

    fn name_end(&self, start: usize) -> usize {
        name_length(self.rest(start)).map_or(self.text.len(), |length| start + length)
    }

    fn string_end(&self, quote: usize) -> Option<usize> {
        memchr(b'"', self.rest(quote + 1)).map(|length| quote + length + 2)
    }

    #[inline]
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
        while self.position < self.text.len() {
            let found = self.next_mark(open, close);
            self.position = found + 1;
            match self.byte(found) {
                b'"' => self.position = self.string_end(found).unwrap_or(self.text.len()),
                b'/' if self.byte(found + 1) != b'*' => {}
                b';' | b'/' => self.position = self.comment_end(found).unwrap_or(self.text.len()),
                byte if byte == open => depth += 1,
                byte if byte != close => {}
                _ if depth == 1 => return true,
                _ => depth -= 1,
            }
        }
        self.position = self.text.len();
        false
    }

    /// The next bracket, quote or slash, the start of the line comment that it stands in, or a place before them all.
    fn next_mark(&self, open: u8, close: u8) -> usize {
        // Searching further would be quadratic in the number of comments that hold a slash.
        const WINDOW: usize = 1024;
        let rest = self.rest(self.position);
        let plain = &rest[..rest.len().min(WINDOW)];
        let plain = &plain[..memchr3(open, close, b'"', plain).unwrap_or(plain.len())];
        let plain = &plain[..memchr(b'/', plain).unwrap_or(plain.len())];
        let comment = memrchr3(b';', b'\n', b'\r', plain).filter(|&last| plain[last] == b';');
        self.position + comment.unwrap_or(plain.len())
    }
}

/// The kind, start and end of a short token that follows ordinary spacing and holds nothing unusual.
/// Searches of a fixed length are unrolled, and need no check of their bounds.
#[inline(always)]
fn usual_token(window: &[u8; 32]) -> Option<(Kind, usize, usize)> {
    let start = match window {
        [b' ', ..] => 1,
        [b'\n', b' ', b' ', ..] => 3,
        _ => 0,
    };
    let text: &[u8; 28] = window[start..].first_chunk()?;
    let kind = STARTS[usize::from(text[0])];
    let length = match kind {
        Kind::Punct(_) => return Some((kind, start, start + 1)),
        Kind::Invalid => return None,
        _ => 1 + name_length(&text[1..])?,
    };
    let is_plain = match kind {
        Kind::Word => text[length] != b':',
        Kind::Number => !matches!(text[length], b':' | b'+') && text[length - 1] != b'x',
        _ => length > 1,
    };
    is_plain.then_some((kind, start, start + length))
}

#[inline(always)]
fn name_length(text: &[u8]) -> Option<usize> {
    text.iter().position(|&byte| !IS_NAME_BYTE[usize::from(byte)])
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
