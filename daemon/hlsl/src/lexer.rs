//! Text to the tokens of C's preprocessor.

use crate::{
    diagnostic::{Position, Result, fail},
    types::Order,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Identifier,
    Number,
    /// A string or a character, with its quotes.
    Quoted,
    /// Also any character that starts no other token.
    Punctuator,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub kind: Kind,
    pub at: Position,
    pub starts_line: bool,
    pub follows_space: bool,
    /// Whether it named a macro within that macro's own expansion, and so is never expanded.
    pub is_painted: bool,
    /// What `#pragma pack_matrix` says where it stands.
    pub matrix_order: Option<Order>,
}

impl<'a> Token<'a> {
    pub fn new(text: &'a str, kind: Kind, at: Position) -> Self {
        Self { text, kind, at, starts_line: false, follows_space: true, is_painted: false, matrix_order: None }
    }

    pub fn is_identifier(&self) -> bool {
        self.kind == Kind::Identifier
    }

    /// What stands between the quotes of a string.
    pub fn string(&self) -> Option<&'a str> {
        self.text.strip_prefix('"')?.strip_suffix('"')
    }
}

const LONG_PUNCTUATORS: [&str; 24] = [
    "<<=", ">>=", "...", "##", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=",
];

pub(crate) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

pub(crate) fn tokens(text: &str, file: u32) -> Result<Vec<Token<'_>>> {
    let mut lexer = Lexer { text, offset: 0, line: 1, file };
    let mut tokens = Vec::with_capacity(text.len() / 6);
    loop {
        let start = lexer.offset;
        let starts_line = lexer.skip_space()? || tokens.is_empty();
        if lexer.offset == text.len() {
            return Ok(tokens);
        }
        let (at, follows_space) = (lexer.position(), lexer.offset > start);
        let kind = lexer.token();
        let text = &text[at.offset as usize..lexer.offset];
        tokens.push(Token { starts_line, follows_space, ..Token::new(text, kind, at) });
    }
}

struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    line: u32,
    file: u32,
}

impl Lexer<'_> {
    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.offset..]
    }

    fn position(&self) -> Position {
        Position { file: self.file, line: self.line, offset: self.offset as u32 }
    }

    fn eat_newline(&mut self) -> bool {
        self.offset += match self.rest() {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => return false,
        };
        self.line += 1;
        true
    }

    /// A backslash that ends its line, perhaps before stray blanks.
    fn eat_continuation(&mut self) -> bool {
        let [b'\\', rest @ ..] = self.rest() else { return false };
        let blanks = rest.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
        if !matches!(rest.get(blanks), Some(b'\r' | b'\n')) {
            return false;
        }
        self.offset += 1 + blanks;
        self.eat_newline()
    }

    /// Skips blanks and comments, and gives whether a line ended.
    fn skip_space(&mut self) -> Result<bool> {
        let mut line_ended = false;
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\x0b' | b'\x0c', ..] => self.offset += 1,
                // A no-break space comes with text that is pasted from a web page.
                [0xc2, 0xa0, ..] => self.offset += 2,
                [b'\r' | b'\n', ..] => line_ended = self.eat_newline(),
                [b'/', b'/', ..] => {
                    while !matches!(self.rest(), [] | [b'\r' | b'\n', ..]) {
                        self.offset += usize::from(!self.eat_continuation());
                    }
                }
                [b'/', b'*', ..] => self.skip_block_comment()?,
                _ => {
                    if !self.eat_continuation() {
                        return Ok(line_ended);
                    }
                }
            }
        }
    }

    fn skip_block_comment(&mut self) -> Result<()> {
        let start = self.position();
        self.offset += 2;
        while !self.rest().starts_with(b"*/") {
            if self.rest().is_empty() {
                fail!(start, "this comment never ends");
            }
            self.offset += usize::from(!self.eat_newline());
        }
        self.offset += 2;
        Ok(())
    }

    fn token(&mut self) -> Kind {
        let rest = self.rest();
        let (kind, length) = match rest {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
            &[first, ..] if is_word(first) => (Kind::Identifier, rest.iter().take_while(|&&it| is_word(it)).count()),
            &[quote @ (b'"' | b'\''), ..] => return self.quoted(quote),
            [_, b'<' | b'>' | b'=' | b'.' | b'#' | b':' | b'+' | b'-' | b'&' | b'|', ..]
                if let Some(long) = LONG_PUNCTUATORS.iter().find(|long| rest.starts_with(long.as_bytes())) =>
            {
                (Kind::Punctuator, long.len())
            }
            _ => (Kind::Punctuator, self.text.ceil_char_boundary(self.offset + 1) - self.offset),
        };
        self.offset += length;
        kind
    }

    /// A quote that its line does not close stands alone, since a skipped `#if` may hold any prose.
    fn quoted(&mut self, quote: u8) -> Kind {
        let (start, line) = (self.offset, self.line);
        self.offset += 1;
        loop {
            if self.eat_continuation() {
                continue;
            }
            match *self.rest() {
                [] | [b'\r' | b'\n', ..] => {
                    (self.offset, self.line) = (start + 1, line);
                    return Kind::Punctuator;
                }
                [b'\\', _, ..] => self.offset += 2,
                [byte, ..] => {
                    self.offset += 1;
                    if byte == quote {
                        return Kind::Quoted;
                    }
                }
            }
        }
    }
}

/// As in C, but `1.#INF` is one token, and the swizzle of `1.xxx` is another.
fn number_length(text: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += match text[length - 1..] {
            [_, b'.', b'x' | b'r', ..] => return length,
            [b'.', b'#', b'I', b'N', b'F', ..] => 4,
            [b'e' | b'E', b'+' | b'-', ..] if !matches!(text, [b'0', b'x' | b'X', ..]) => 1,
            [_, next, ..] if is_word(next) || next == b'.' => 1,
            _ => return length,
        };
    }
}
