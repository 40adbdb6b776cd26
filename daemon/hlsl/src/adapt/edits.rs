//! A shader's tokens, and the changes that are made to them. Each token keeps its position.

use crate::{
    diagnostic::Position,
    lexer::{Kind, Token},
};

/// Indices of tokens. `end` is one past the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn of(index: usize) -> Self {
        Self { start: index, end: index + 1 }
    }
}

#[derive(Clone, Default)]
struct Edit {
    before: String,
    /// In place of the token's own.
    text: Option<String>,
    after: String,
}

/// A token as edited.
pub(crate) struct Piece<'a> {
    pub at: Position,
    /// Whether it must touch the piece before, as the halves of `>>` must.
    pub is_joined: bool,
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
}

pub(crate) struct Edits<'a> {
    tokens: Vec<Token<'a>>,
    edits: Vec<Option<Box<Edit>>>,
    /// While set, nothing changes. A template is read again so, for each set of arguments.
    pub is_frozen: bool,
}

impl<'a> Edits<'a> {
    /// Splits each `>>`, which may close two lists of a template's arguments. Only a second half follows no space.
    pub fn new(whole: Vec<Token<'a>>) -> Self {
        let mut tokens = Vec::with_capacity(whole.len());
        for token in whole.into_iter().map(|token| Token { follows_space: true, ..token }) {
            match token.text.starts_with(">>") && token.kind == Kind::Punctuator {
                true => tokens.extend([
                    Token { text: ">", ..token },
                    Token { text: &token.text[1..], follows_space: false, ..token },
                ]),
                false => tokens.push(token),
            }
        }
        Self { edits: vec![None; tokens.len()], tokens, is_frozen: false }
    }

    pub fn token(&self, index: usize) -> Token<'a> {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    fn change(&mut self, index: usize, change: impl FnOnce(&mut Edit)) {
        if !self.is_frozen {
            change(self.edits[index].get_or_insert_default());
        }
    }

    /// Changes one token, and keeps what was put around it.
    pub fn set(&mut self, index: usize, text: impl Into<String>) {
        self.change(index, |edit| edit.text = Some(text.into()));
    }

    /// Puts text outside of any that is there.
    pub fn before(&mut self, index: usize, text: &str) {
        self.change(index, |edit| edit.before.insert_str(0, text));
    }

    pub fn after(&mut self, index: usize, text: &str) {
        self.change(index, |edit| edit.after.push_str(text));
    }

    /// Makes the span the last argument of `callee`.
    pub fn call(&mut self, callee: &str, span: Span) {
        self.wrap(&format!("{callee}("), span, ")");
    }

    pub fn wrap(&mut self, open: &str, span: Span, close: &str) {
        self.before(span.start, open);
        self.after(span.end - 1, close);
    }

    /// Removes tokens with all their edits.
    pub fn remove(&mut self, span: Span) {
        for index in span.start..span.end {
            self.change(index, |edit| *edit = Edit { text: Some(String::new()), ..Edit::default() });
        }
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.remove(span);
        self.set(span.start, text);
    }

    fn piece(&self, index: usize) -> Piece<'_> {
        let Token { text, at, follows_space, .. } = self.tokens[index];
        match self.edits[index].as_deref() {
            None => Piece { at, is_joined: !follows_space, before: "", text, after: "" },
            Some(Edit { before, text: edited, after }) => {
                Piece { at, is_joined: !follows_space, before, text: edited.as_deref().unwrap_or(text), after }
            }
        }
    }

    /// Those that are not empty.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let pieces = (0..self.tokens.len()).map(|index| self.piece(index));
        pieces.filter(|piece| !(piece.before.is_empty() && piece.text.is_empty() && piece.after.is_empty()))
    }

    /// The span as edited so far, on one line.
    pub fn render(&self, span: Span) -> String {
        let pieces = (span.start..span.end).map(|index| self.piece(index));
        pieces
            .flat_map(|piece| [if piece.is_joined { "" } else { " " }, piece.before, piece.text, piece.after])
            .collect()
    }
}
