//! C's preprocessor: directives and includes.
//!
//! It is done here rather than by Clang because declarations must be read before Clang starts, and because only so is
//! it known exactly which files were read and which were looked for in vain.

mod condition;
mod macros;

use std::{
    io,
    path::{Component, Path, PathBuf},
    rc::Rc,
};

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use self::macros::{Macro, Pending};
use crate::{
    Files, Options, Stage,
    diagnostic::{Fault, Position, Result, SourceFile, Sources, fail},
    lexer::{self, Kind, Token},
    types::Order,
};

const MAX_INCLUDE_DEPTH: usize = 200;
const MAX_FILE_BYTES: usize = 64 << 20;
/// Of tokens read or made by macros.
const MAX_TOKENS: usize = 1 << 23;
const HAS_INCLUDE: &str = "__has_include";

/// What DXC defines, so that a shader takes the paths that it takes there.
const PREDEFINED: [(&str, &str); 15] = [
    ("__spvd__", "1"),
    ("__spirv__", "1"),
    ("__hlsl_dx_compiler", "1"),
    ("__HLSL_VERSION", "2021"),
    ("__SHADER_TARGET_MAJOR", "6"),
    ("__SHADER_TARGET_MINOR", "5"),
    ("__SHADER_STAGE_PIXEL", "0"),
    ("__SHADER_STAGE_VERTEX", "1"),
    ("__SHADER_STAGE_GEOMETRY", "2"),
    ("__SHADER_STAGE_HULL", "3"),
    ("__SHADER_STAGE_DOMAIN", "4"),
    ("__SHADER_STAGE_COMPUTE", "5"),
    ("__SHADER_STAGE_LIBRARY", "6"),
    ("__SHADER_STAGE_MESH", "13"),
    ("__SHADER_STAGE_AMPLIFICATION", "14"),
];

/// A file that is being read.
struct Open<'a> {
    file: u32,
    tokens: Rc<[Token<'a>]>,
    next: usize,
    conditionals: Vec<Conditional>,
}

struct Conditional {
    at: Position,
    is_active: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
    has_else: bool,
}

pub(crate) struct Preprocessor<'a, 'b> {
    arena: &'a Bump,
    options: &'b Options,
    files: &'b mut dyn Files,
    sources: Sources,
    warnings: Vec<Fault>,
    lexed: FxHashMap<PathBuf, (u32, Rc<[Token<'a>]>)>,
    once: FxHashSet<PathBuf>,
    stack: Vec<Open<'a>>,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    /// What macros have made and has not been scanned again yet, the next last.
    pending: Vec<Pending<'a>>,
    /// How many expansions of arguments are under way.
    depth: usize,
    counter: u32,
    tokens_seen: usize,
    matrix_order: Option<Order>,
}

impl<'a, 'b> Preprocessor<'a, 'b> {
    pub fn new(arena: &'a Bump, options: &'b Options, files: &'b mut dyn Files) -> Self {
        Self {
            arena,
            options,
            files,
            sources: Sources::default(),
            warnings: Vec::new(),
            lexed: FxHashMap::default(),
            once: FxHashSet::default(),
            stack: Vec::new(),
            macros: FxHashMap::default(),
            pending: Vec::new(),
            depth: 0,
            counter: 0,
            tokens_seen: 0,
            matrix_order: None,
        }
    }

    /// The shader's tokens, which end with one of [`Kind::End`].
    pub fn run(&mut self, path: &Path) -> Result<Vec<Token<'a>>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Err(error) = self.enter(path, &name)? {
            self.sources.0.push(SourceFile { path: path.to_owned(), name: name.into(), text: String::new() });
            fail!(Position::default(), "cannot read this file: {error}");
        }
        self.predefine(path)?;
        let mut tokens: Vec<Token> = Vec::new();
        while let Some(token) = self.next_expanded()? {
            tokens.push(Token { matrix_order: self.matrix_order, ..token });
        }
        let end = tokens.last().map_or(Position::default(), |last| last.at);
        tokens.push(Token::new("", Kind::End, end));
        Ok(tokens)
    }

    pub fn finish(self) -> (Sources, Vec<Fault>) {
        (self.sources, self.warnings)
    }

    fn predefine(&mut self, path: &Path) -> Result<()> {
        const LIBRARY: u32 = 6;
        let stage = self.options.stage.or_else(|| Stage::from_path(path)).map_or(LIBRARY, Stage::number).to_string();
        let narrow = self.options.native_16bit_types.then_some(("__HLSL_ENABLE_16_BIT", "1"));
        let given = self.options.defines.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in
            PREDEFINED.into_iter().chain([("__SHADER_TARGET_STAGE", &*stage)]).chain(narrow).chain(given)
        {
            let at = Position::default();
            let defined = lexer::tokens(self.arena.alloc_str(&format!("{name} {value}")), 0)
                .and_then(|line| self.define(&line.iter().map(|&it| Token { at, ..it }).collect::<Vec<_>>(), at));
            if let Err(fault) = defined {
                fail!(at, "cannot define `{name}` as `{value}`: {}", fault.message);
            }
        }
        Ok(())
    }

    /// Starts to read a file, unless it says `#pragma once` and has been read.
    fn enter(&mut self, path: &Path, name: &str) -> Result<io::Result<()>> {
        if !self.lexed.contains_key(path) {
            let bytes = match self.files.read(path) {
                Ok(bytes) if bytes.len() <= MAX_FILE_BYTES => bytes,
                Ok(_) => return Ok(Err(io::Error::other(format!("it is over the limit of {MAX_FILE_BYTES} bytes")))),
                Err(error) => return Ok(Err(error)),
            };
            let (text, file) = (encoding_rs::UTF_8.decode(&bytes).0, self.sources.0.len() as u32);
            let kept = self.arena.alloc_str(&text);
            self.sources.0.push(SourceFile { path: path.to_owned(), name: name.to_owned(), text: text.into_owned() });
            self.lexed.insert(path.to_owned(), (file, lexer::tokens(kept, file)?.into()));
        }
        if !self.once.contains(&without_dots(path)) {
            let (file, tokens) = self.lexed[path].clone();
            self.stack.push(Open { file, tokens, next: 0, conditionals: Vec::new() });
        }
        Ok(Ok(()))
    }

    fn count_tokens(&mut self, count: usize, at: Position) -> Result<()> {
        self.tokens_seen += count;
        if self.tokens_seen > MAX_TOKENS {
            fail!(at, "with its includes and macros, this shader is over the limit of {MAX_TOKENS} tokens");
        }
        Ok(())
    }

    /// The next token of the files that is neither skipped nor part of a directive.
    fn next_in_files(&mut self) -> Result<Option<Token<'a>>> {
        while let Some(open) = self.stack.last_mut() {
            let Some(&token) = open.tokens.get(open.next) else {
                if let Some(conditional) = open.conditionals.last() {
                    fail!(conditional.at, "this `#if` has no `#endif`");
                }
                self.stack.pop();
                continue;
            };
            open.next += 1;
            if token.starts_line && token.text == "#" {
                let (tokens, start) = (open.tokens.clone(), open.next);
                open.next += tokens[start..].iter().take_while(|token| !token.starts_line).count();
                let line = &tokens[start..open.next];
                self.directive(line)?;
            } else if open.conditionals.last().is_none_or(|conditional| conditional.is_active) {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    fn conditionals(&mut self) -> &mut Vec<Conditional> {
        &mut self.stack.last_mut().expect("a directive is in a file").conditionals
    }

    fn directive(&mut self, line: &[Token<'a>]) -> Result<()> {
        let Some((&Token { text: name, at, kind, .. }, operands)) = line.split_first() else { return Ok(()) };
        let is_active = self.conditionals().last().is_none_or(|conditional| conditional.is_active);
        match name {
            "if" | "ifdef" | "ifndef" => {
                let holds = is_active && self.holds(name, operands, at)?;
                let is_settled = holds || !is_active;
                self.conditionals().push(Conditional { at, is_active: holds, is_settled, has_else: false });
            }
            "elif" | "else" | "endif" => {
                let Some(open) = self.conditionals().pop() else { fail!(at, "this `#{name}` has no `#if`") };
                if name == "endif" {
                    return Ok(());
                } else if open.has_else {
                    fail!(at, "this `#{name}` comes after the `#else`");
                }
                let has_else = name == "else";
                let is_active = !open.is_settled && (has_else || self.holds("if", operands, at)?);
                self.conditionals().push(Conditional {
                    is_active,
                    is_settled: open.is_settled || is_active,
                    has_else,
                    ..open
                });
            }
            _ if !is_active => {}
            "define" => self.define(operands, at)?,
            "undef" => _ = self.macros.remove(macro_name(operands, at)?),
            "include" => self.include(operands, at)?,
            "pragma" => self.pragma(operands),
            "error" => fail!(at, "#error {}", spell(operands)),
            "warning" => self.warnings.push(Fault::new(at, format!("#warning {}", spell(operands)))),
            // Messages give the lines of the files as they are.
            _ if name == "line" || kind == Kind::Number => {}
            _ => fail!(at, "`#{name}` is no directive"),
        }
        Ok(())
    }

    fn holds(&mut self, directive: &str, operands: &[Token<'a>], at: Position) -> Result<bool> {
        match directive {
            "if" => condition::evaluate(&self.expand_condition(operands, at)?, at),
            _ => Ok(self.is_defined(macro_name(operands, at)?) == (directive == "ifdef")),
        }
    }

    fn is_defined(&self, name: &str) -> bool {
        name == HAS_INCLUDE || self.macros.contains_key(name)
    }

    /// The name that an `#include` gives, and the paths at which it is looked for, in order.
    fn places(&mut self, operands: &[Token<'a>], at: Position) -> Result<(String, Vec<PathBuf>)> {
        let is_named = operands.first().is_some_and(|first| !first.is_identifier());
        let operands = if is_named { operands.to_vec() } else { self.expand_alone(operands, at)? };
        let (name, is_quoted) = match &operands[..] {
            [first, ..] if let Some(name) = first.string() => (name.to_owned(), true),
            [open, name @ .., close] if open.text == "<" && close.text == ">" => (spell(name), false),
            _ => fail!(at, "this needs a \"file\" or a <file>"),
        };
        let name = name.replace('\\', "/");
        // As on Windows, a quoted name is looked for beside every file that is open, the innermost first.
        let open = self.stack.iter().rev().filter_map(|open| self.sources.0[open.file as usize].path.parent());
        let (beside, given) = (open.map(Path::to_owned).collect::<Vec<_>>(), self.options.include.clone());
        let folders = if is_quoted { [beside, given] } else { [given, beside] }.concat();
        let paths = folders.iter().map(|folder| folder.join(&name)).collect();
        Ok((name, paths))
    }

    fn include(&mut self, operands: &[Token<'a>], at: Position) -> Result<()> {
        let ((name, paths), at) = (self.places(operands, at)?, operands[0].at);
        if self.stack.len() > MAX_INCLUDE_DEPTH {
            fail!(at, "includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}; does `{name}` include itself?");
        }
        for path in paths {
            let depth = self.stack.len();
            match self.enter(&path, &name)? {
                Ok(()) => return self.count_tokens(self.stack.get(depth).map_or(0, |open| open.tokens.len()), at),
                Err(error) if is_absent(&error) => {}
                Err(error) => fail!(at, "cannot read `{}`: {error}", path.display()),
            }
        }
        fail!(at, "cannot find `{name}`; if it is in another folder, name that with -I or `include`")
    }

    /// The answer of the `__has_include` that was just read.
    fn has_include(&mut self, at: Position) -> Result<bool> {
        if self.next_unexpanded()?.is_none_or(|open| open.text != "(") {
            fail!(at, "this `{HAS_INCLUDE}` has no `(`");
        }
        let mut operands = Vec::new();
        loop {
            match self.next_unexpanded()? {
                Some(close) if close.text == ")" => break,
                Some(token) => operands.push(token),
                None => fail!(at, "this `{HAS_INCLUDE}` has no `)`"),
            }
        }
        let (_, paths) = self.places(&operands, at)?;
        Ok(paths.iter().any(|path| !self.files.read(path).is_err_and(|error| is_absent(&error))))
    }

    /// Any other pragma is another compiler's own affair.
    fn pragma(&mut self, operands: &[Token<'a>]) {
        match operands.iter().map(|token| token.text).collect::<Vec<_>>()[..] {
            ["once"] => {
                let file = self.stack.last().map_or(0, |open| open.file);
                self.once.insert(without_dots(&self.sources.0[file as usize].path));
            }
            ["pack_matrix", "(", order, ")"] if let Some(order) = Order::from_keyword(order) => {
                self.matrix_order = Some(order);
            }
            ["pack_matrix", ..] => {
                let message = "`#pragma pack_matrix` is ignored, since it needs `(row_major)` or `(column_major)`";
                self.warnings.push(Fault::new(operands[0].at, message));
            }
            _ => {}
        }
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::IsADirectory)
}

fn macro_name<'a>(operands: &[Token<'a>], at: Position) -> Result<&'a str> {
    match operands.first() {
        Some(name) if name.is_identifier() => Ok(name.text),
        _ => fail!(at, "this needs the name of a macro"),
    }
}

/// The tokens as they were written, with one space wherever there was any.
fn spell(tokens: &[Token]) -> String {
    let spaced = tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, token.text]);
    spaced.skip(1).collect()
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
