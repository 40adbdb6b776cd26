//! The cursor that every part of the reader shares.

use std::{borrow::Cow, fmt::Display, str::FromStr};

use rustc_hash::FxHashMap;
use spvd_ir::{Flags, Metadata, Pool, Symbol, Type, Value};

use crate::{
    File, Namespace, Span,
    error::{Parsed, Stop, quote},
    lexer::{Kind, Lexer, Token, unquote},
};

/// How deep types, constants and metadata may nest, which bounds every recursion over them.
pub(crate) const MAX_NESTING: u32 = 128;
/// How many other definitions one named type, alias or item's metadata may draw in, repeats counted.
const MAX_EXPANSIONS: u32 = 1 << 18;

/// Definitions that drew in many others, and how many, by symbol and by the depth at which they were read.
type Remembered<T> = FxHashMap<(Symbol, u32), (T, u32)>;

pub(crate) struct Parser<'a> {
    pub file: &'a dyn File,
    pub pool: &'a Pool,
    lexer: Lexer<'a>,
    pub token: Token,
    pub previous_end: u32,
    pub depth: u32,
    expansions: u32,
    /// The definitions being read in place, outermost first.
    pub enclosing: Vec<Symbol>,
    pub defining_type: bool,
    /// Whether a named type has led back to itself, which makes what is read depend on where reading began.
    pub met_recursion: bool,
    pub large_types: Remembered<Type>,
    pub large_nodes: Remembered<Metadata>,
    pub large_aliases: Remembered<Value>,
    pub globals: Globals,
    /// The last two vector types and their spellings. Code tends to repeat them, and each is five tokens.
    pub last_vectors: [Option<(&'a str, Type)>; 2],
    /// Likewise the last long run of flags, with the space after it: fast maths is six tokens.
    pub last_flags: Option<(&'a str, Flags)>,
}

/// How a mention of a global is read. Headers must not ask for headers, which could be their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Globals {
    AskFile,
    ReadInPlace,
    Forbidden,
}

impl<'a> Parser<'a> {
    pub fn new(file: &'a dyn File, text: &'a str) -> Self {
        let mut lexer = Lexer::new(text, 0);
        let token = lexer.next();
        Self {
            file,
            pool: file.pool(),
            lexer,
            token,
            previous_end: 0,
            depth: 0,
            expansions: 0,
            enclosing: Vec::new(),
            defining_type: false,
            met_recursion: false,
            large_types: Remembered::default(),
            large_nodes: Remembered::default(),
            large_aliases: Remembered::default(),
            globals: Globals::AskFile,
            last_vectors: [None; 2],
            last_flags: None,
        }
    }

    /// Reads the definition of `symbol` with `read`, then goes on here. Its errors move to `mention`.
    pub fn visit<T>(&mut self, symbol: Symbol, mention: Span, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.count_expansions(1, mention)?;
        let here = (self.lexer, self.token, self.previous_end);
        self.lexer = Lexer::new(self.file.text(symbol), 0);
        self.bump();
        self.enclosing.push(symbol);
        let result = read(self);
        self.enclosing.pop();
        (self.lexer, self.token, self.previous_end) = here;
        result.map_err(|stop| match stop.0 {
            Some(error) if error.message.starts_with("in `") => Stop::new(mention, error.message),
            Some(error) => Stop::new(mention, format!("in {}: {}", quote(self.slice(mention)), error.message)),
            None => stop,
        })
    }

    /// As [`Self::visit`], one level deeper. A large definition is read once, so one that doubles at each level
    /// reaches the limit at once.
    pub fn visit_nested<T: Clone>(
        &mut self,
        (symbol, mention): (Symbol, Span),
        remembered: fn(&mut Self) -> &mut Remembered<T>,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        const LARGE: u32 = 16;
        let (key, before) = ((symbol, self.depth), self.expansions);
        if let Some((known, expansions)) = remembered(self).get(&key).cloned() {
            return self.count_expansions(expansions, mention).map(|()| known);
        }
        let result = self.nested(|parser| parser.visit(symbol, mention, read))?;
        let expansions = self.expansions - before;
        if expansions >= LARGE && !self.met_recursion {
            remembered(self).insert(key, (result.clone(), expansions));
        }
        Ok(result)
    }

    fn count_expansions(&mut self, more: u32, mention: Span) -> Parsed<()> {
        self.expansions += more;
        match self.expansions > MAX_EXPANSIONS {
            true => Err(Stop::new(mention, format!("this expands to over {MAX_EXPANSIONS} definitions, the limit"))),
            false => Ok(()),
        }
    }

    /// Runs `read` one level deeper.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn too_deep(&self) -> Stop {
        Stop::new(self.token.span, format!("this is nested over {MAX_NESTING} deep, the limit"))
    }

    pub fn source(&self) -> &'a str {
        self.lexer.text
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.lexer.text[span.range()]
    }

    /// The current token's text.
    pub fn text(&self) -> &'a str {
        self.slice(self.token.span)
    }

    /// The current token if it is a word, or else nothing.
    pub fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.text() } else { "" }
    }

    #[inline]
    pub fn at_word(&self, word: &str) -> bool {
        let Token { kind, span } = self.token;
        kind == Kind::Word && (span.end - span.start) as usize == word.len() && self.bytes() == word.as_bytes()
    }

    /// Cheaper than [`Self::text`], which checks for character boundaries.
    pub fn bytes(&self) -> &'a [u8] {
        &self.lexer.text.as_bytes()[self.token.span.range()]
    }

    /// Takes the tokens that `spelling` holds, if the text goes on with exactly that.
    pub fn eat_spelling(&mut self, spelling: &str) -> bool {
        let start = self.token.span.start as usize;
        let found = self.lexer.text.as_bytes()[start..].starts_with(spelling.as_bytes());
        if found {
            self.lexer.position = start + spelling.len();
            self.token.span.end = self.lexer.position as u32;
            self.bump();
        }
        found
    }

    /// The current name, without sigil or quotes.
    pub fn name(&self) -> Cow<'a, str> {
        unquote(&self.text()[1..])
    }

    #[inline]
    pub fn bump(&mut self) -> Span {
        let span = self.token.span;
        self.previous_end = span.end;
        self.lexer.advance(&mut self.token);
        span
    }

    pub fn peek(&self) -> Token {
        self.lexer.clone().next()
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.previous_end.max(start.end) }
    }

    pub fn starts_line(&self) -> bool {
        self.source()[self.previous_end as usize..self.token.span.start as usize].contains(['\n', '\r'])
    }

    pub fn at(&self, punct: u8) -> bool {
        self.token.kind == Kind::Punct(punct)
    }

    pub fn eat_kind(&mut self, kind: Kind) -> bool {
        let found = self.token.kind == kind;
        if found {
            self.bump();
        }
        found
    }

    pub fn eat(&mut self, punct: u8) -> bool {
        self.eat_kind(Kind::Punct(punct))
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word) && self.eat_kind(Kind::Word)
    }

    /// Takes a comma that more operands follow, not one before metadata or a keyword such as `align`.
    pub fn eat_operand_comma(&mut self) -> bool {
        self.at(b',') && {
            let next = self.peek();
            let ends_operands = next.kind == Kind::Word && matches!(self.slice(next.span), "align" | "addrspace");
            next.kind != Kind::Metadata && !ends_operands && self.eat(b',')
        }
    }

    #[inline]
    pub fn expect(&mut self, punct: u8) -> Parsed<()> {
        if self.eat(punct) { Ok(()) } else { Err(self.missing(char::from(punct))) }
    }

    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.missing(word)) }
    }

    #[cold]
    fn missing(&self, token: impl Display) -> Stop {
        self.unexpected(&format!("`{token}`"))
    }

    pub fn expect_end(&self) -> Parsed<()> {
        if self.token.kind == Kind::End { Ok(()) } else { Err(self.unexpected("the next top-level item")) }
    }

    #[cold]
    pub fn unexpected(&self, expected: &str) -> Stop {
        let (span, found) = match self.token.kind {
            Kind::End => (Span { start: self.previous_end, end: self.previous_end }, "nothing more".to_owned()),
            Kind::Invalid if self.text().contains('"') => (self.token.span, "a string without an end".to_owned()),
            _ => (self.token.span, quote(self.text())),
        };
        Stop::new(span, format!("expected {expected}, found {found}"))
    }

    /// Takes a keyword that `from_keyword` knows.
    pub fn keyword<T>(&mut self, expected: &str, from_keyword: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let known = from_keyword(self.word()).filter(|_| self.token.kind == Kind::Word);
        let known = known.ok_or_else(|| self.unexpected(expected))?;
        self.bump();
        Ok(known)
    }

    pub fn unsigned<T: FromStr>(&mut self) -> Parsed<T> {
        match self.text().parse() {
            Ok(number) if self.eat_kind(Kind::Number) => Ok(number),
            _ => Err(self.unexpected(&format!("a whole number of at most {} bits", 8 * size_of::<T>()))),
        }
    }

    pub fn string(&mut self) -> Parsed<Cow<'a, str>> {
        let text = self.text();
        if self.eat_kind(Kind::String) { Ok(unquote(text)) } else { Err(self.unexpected("a string")) }
    }

    /// Reads comma-separated entries up to and including `close`.
    pub fn list(&mut self, close: u8, mut entry: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            entry(self)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }

    /// Skips one token, or a whole group if it opens one.
    pub fn skip(&mut self) -> Parsed<()> {
        if let Kind::Punct(open @ (b'(' | b'[' | b'{' | b'<')) = self.token.kind {
            if !self.lexer.skip_group(open) {
                return Err(Stop::new(self.token.span, format!("this `{}` is never closed", char::from(open))));
            }
            self.token.span.end = self.lexer.position as u32;
        }
        self.bump();
        Ok(())
    }

    /// Skips a word and its parenthesised arguments, if it has any.
    pub fn skip_word(&mut self) -> Parsed<()> {
        self.bump();
        if self.at(b'(') { self.skip() } else { Ok(()) }
    }

    /// Takes the current name and finds its definition.
    pub fn mention(&mut self, namespace: Namespace) -> Parsed<Symbol> {
        let undefined = || Stop::new(self.token.span, format!("{} is not defined", quote(self.text())));
        let symbol = self.file.find(namespace, &self.name()).ok_or_else(undefined)?;
        self.bump();
        Ok(symbol)
    }
}
