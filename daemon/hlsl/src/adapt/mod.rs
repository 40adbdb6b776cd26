//! Parses a shader, and edits its tokens into HLSL that Clang compiles as DXC would.
//!
//! There is no tree. The parser knows each name and, where it can, each expression's type, and it edits as it goes.
//! A type that it cannot work out is [`Type::Unknown`], which gets the edit that is right for every type. So a gap in
//! its knowledge costs time, not a wrong result. It reports bad syntax, and leaves names and types for Clang to check.
//!
//! docs/clang.md lists what each edit is for, and each has a test, so that it can go when Clang catches up.

mod calls;
mod constants;
mod declarations;
mod edits;
mod expressions;
mod functions;
mod intrinsics;
mod literals;
mod operators;
mod overloads;
mod qualifiers;
mod reach;
mod references;
mod statements;
mod structs;
mod type_names;

use std::{collections::BTreeSet, path::Path};

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::{
    constants::{BinaryOperator, Constant, parse_integer},
    edits::{Edits, Span},
    functions::Function,
    qualifiers::{Direction, Qualifiers, RegisterClass},
    references::{Root, WrittenId},
};
use self::{declarations::Context, reach::Uses, references::Written, statements::EndedLoop};
use crate::{
    Options,
    diagnostic::{Fault, Position, Result, fail},
    interface::{self, Generated, Globals},
    lexer::{Kind, Token},
    prelude::Needs,
    scopes::{ScopeId, Scopes, StructId},
    types::Type,
};

/// Of expressions, statements and types within each other. Clang has the same limit for brackets.
const MAX_DEPTH: usize = 256;

/// A shader as Clang is to see it.
pub(crate) struct Adapted<'a> {
    pub edits: Edits<'a>,
    pub needs: Needs,
    pub generated: Generated,
}

pub(crate) fn adapt<'a>(
    tokens: Vec<Token<'a>>,
    path: &Path,
    options: &Options,
    warnings: &mut Vec<Fault>,
) -> Result<Adapted<'a>> {
    let mut parser = Parser::new(tokens, options, warnings);
    while parser.peek().kind != Kind::End {
        parser.declaration(Context::Global)?;
    }
    let entries = interface::choose_entries(&parser.functions, &parser.scopes, path, options)?;
    parser.make_references(entries.is_empty())?;
    let counters = parser.keep_what_is_reached(&entries)?;
    let Parser { mut edits, scopes, globals, functions, needs, raw_structs, .. } = parser;
    let entries: Vec<_> = entries.iter().map(|entry| (&functions[entry.function], entry.stage)).collect();
    let mut generated = globals.generate(&scopes, &counters, options, &mut edits)?;
    interface::transfer_structs(&scopes, &raw_structs, &mut generated);
    for (function, stage) in entries {
        interface::wrap_entry(function, stage, &scopes, &mut generated)?;
    }
    Ok(Adapted { edits, needs, generated })
}

struct Parser<'a, 'b> {
    edits: Edits<'a>,
    /// The index of the next token.
    at: usize,
    depth: usize,
    options: &'b Options,
    warnings: &'b mut Vec<Fault>,
    scopes: Scopes<'a>,
    globals: Globals<'a>,
    functions: Vec<Function<'a>>,
    /// What the function that is being read uses, or else the initializers of global variables.
    uses: Uses<'a>,
    /// The result of the function that is being read.
    result: Type,
    /// Whether a `>` closes a template's arguments here.
    in_template_arguments: bool,
    /// Whether this is within a template.
    in_template: bool,
    /// The names of methods that are templates, after which `<` is no comparison.
    method_templates: FxHashSet<&'a str>,
    /// The instances of struct templates, by where the template stands and its arguments.
    instances: FxHashMap<(usize, String), Type>,
    /// The structs that may be loaded from or stored to plain bytes.
    raw_structs: Vec<StructId>,
    /// Those of the function that is being read.
    ended_loops: Vec<EndedLoop>,
    written: Vec<Written<'a>>,
    /// The names of calls whose function is not known, as in a template.
    unresolved_callees: FxHashSet<&'a str>,
    /// Whether anything so far is `globallycoherent`.
    has_coherent: bool,
    needs: Needs,
}

impl<'a, 'b> Parser<'a, 'b> {
    fn new(tokens: Vec<Token<'a>>, options: &'b Options, warnings: &'b mut Vec<Fault>) -> Self {
        Self {
            edits: Edits::new(tokens),
            at: 0,
            depth: 0,
            options,
            warnings,
            scopes: Scopes::new(),
            globals: Globals::default(),
            functions: Vec::new(),
            uses: Uses::default(),
            result: Type::Unknown,
            in_template_arguments: false,
            in_template: false,
            method_templates: FxHashSet::default(),
            instances: FxHashMap::default(),
            raw_structs: Vec::new(),
            ended_loops: Vec::new(),
            written: Vec::new(),
            unresolved_callees: FxHashSet::default(),
            has_coherent: false,
            needs: Needs { rowwise: BTreeSet::new(), matrix_operators: false, is_precise: false },
        }
    }

    /// The last token stands for any past the end.
    fn token(&self, index: usize) -> Token<'a> {
        self.edits.token(index)
    }

    fn peek(&self) -> Token<'a> {
        self.token(self.at)
    }

    fn is(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn position(&self) -> Position {
        self.peek().at
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        self.is(text) && self.advance().kind != Kind::End
    }

    /// Gives the token's index.
    fn expect(&mut self, text: &str) -> Result<usize> {
        if !self.eat(text) {
            return self.expected(&format!("`{text}`"));
        }
        Ok(self.at - 1)
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let (found, previous) = (self.peek(), self.token(self.at.saturating_sub(1)));
        if found.kind == Kind::End {
            fail!(found.at, "expected {what}, but the file ends");
        } else if what == "`;`" && (found.at.file, found.at.line) != (previous.at.file, previous.at.line) {
            fail!(previous.at, "expected `;` after `{}`", previous.text);
        }
        fail!(found.at, "expected {what}, not `{}`", found.text)
    }

    fn identifier(&mut self) -> Result<Token<'a>> {
        if self.peek().is_identifier() { Ok(self.advance()) } else { self.expected("a name") }
    }

    /// From `start` up to the next token.
    fn since(&self, start: usize) -> Span {
        Span { start, end: self.at }
    }

    /// The index after the bracket that closes the one at `open`.
    fn after_brackets(&self, open: usize) -> Result<usize> {
        let mut depth = 0;
        for index in open.. {
            match self.token(index) {
                Token { text: "(" | "[" | "{", .. } => depth += 1,
                Token { text: ")" | "]" | "}", .. } if depth == 1 => return Ok(index + 1),
                Token { text: ")" | "]" | "}", .. } => depth -= 1,
                Token { kind: Kind::End, .. } => break,
                _ => {}
            }
        }
        fail!(self.token(open).at, "this `{}` is never closed", self.token(open).text)
    }

    fn skip_brackets(&mut self) -> Result<()> {
        self.at = self.after_brackets(self.at)?;
        Ok(())
    }

    /// Parses something that may hold more of its kind.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            fail!(self.position(), "this nests deeper than the limit of {MAX_DEPTH}");
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn within<T>(&mut self, scope: ScopeId, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.scopes.current, scope);
        let parsed = self.nested(parse);
        self.scopes.current = outer;
        parsed
    }

    fn in_new_scope<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let scope = self.scopes.add(None);
        self.within(scope, parse)
    }

    /// Parses items with commas between them, up to and with `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (outer, mut items) = (std::mem::replace(&mut self.in_template_arguments, close == ">"), Vec::new());
        while !self.is(close) {
            items.push(self.nested(&mut item)?);
            if !self.eat(",") {
                break;
            }
        }
        self.in_template_arguments = outer;
        self.expect(close)?;
        Ok(items)
    }

    fn warn(&mut self, at: Position, message: impl Into<String>) {
        if !self.edits.is_frozen {
            self.warnings.push(Fault::new(at, message));
        }
    }
}
