//! Why an input is refused, and where.
//!
//! Queries return a [`Problem`], whose place is relative to an item. It becomes a [`Diagnostic`] with a line
//! and column only when a build reports it, so a memoized problem follows its item around the file.

use std::{fmt, ops::Range};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use spvd_ir::{Origin, Symbol};
use spvd_syntax::{ItemKind, Span};

use crate::{
    database::Database,
    items::FileView,
    sources::{Format, Source},
};

/// Of one kind for one file.
const MAX_DIAGNOSTICS: usize = 100;
/// How much of a long line is shown on each side of the place, and of the place itself.
const MAX_CONTEXT_BYTES: usize = 160;
const MAX_MESSAGE_BYTES: usize = 600;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Location {
    Text(Symbol, Span),
    Item(Symbol),
    Instruction(Origin),
    /// The start of the module's first source.
    Module,
}

#[derive(Clone, PartialEq, salsa::SalsaValue)]
pub(crate) struct Problem {
    location: Location,
    message: String,
    /// What it conflicts with.
    other: Option<Location>,
}

impl Problem {
    pub fn new(location: Location, message: impl Into<String>) -> Self {
        Self { location, message: message.into(), other: None }
    }

    pub fn in_text(symbol: Symbol, span: Span, message: &str) -> Self {
        Self::new(Location::Text(symbol, span), message)
    }

    pub fn against(self, other: Location) -> Self {
        Self { other: Some(other), ..self }
    }
}

/// Why an input was refused. It displays as `FILE:LINE:COLUMN: error: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The source's name.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// One line. Where two places conflict, it ends with the other.
    pub message: String,
    excerpts: Vec<Excerpt>,
}

/// A place with the part of its line that is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    file: String,
    line: u32,
    column: u32,
    text: String,
    marked: Range<usize>,
    /// Whether `text` starts where the line does.
    is_whole: bool,
    /// What a message says of a place in bitcode, which has no lines to show.
    description: Option<String>,
}

impl Excerpt {
    fn new(source: &Source, range: Range<usize>) -> Self {
        let (text, start) = (&source.text, range.start);
        let line_start = memchr::memrchr(b'\n', &text.as_bytes()[..start]).map_or(0, |newline| newline + 1);
        let line_end =
            memchr::memchr2(b'\n', b'\r', &text.as_bytes()[start..]).map_or(text.len(), |length| start + length);
        let end = text.floor_char_boundary(range.end.min(line_end).min(start + MAX_CONTEXT_BYTES));
        let shown_start = text.ceil_char_boundary(line_start.max(start.saturating_sub(MAX_CONTEXT_BYTES)));
        let shown_end = text.floor_char_boundary(line_end.min(end + MAX_CONTEXT_BYTES));
        let (line, column) = match source.format {
            Format::Text => {
                (memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count(), text[line_start..start].chars().count())
            }
            Format::Bitcode => (0, 0),
        };
        Self {
            file: source.name.clone(),
            line: line as u32 + 1,
            column: column as u32 + 1,
            text: text[shown_start..shown_end].to_owned(),
            marked: start - shown_start..end - shown_start,
            is_whole: shown_start == line_start,
            description: (source.format == Format::Bitcode).then(String::new),
        }
    }

    fn locate(db: &Database, location: Location, first_source: &Source) -> Self {
        let (symbol, span) = match location {
            Location::Module => return Self::new(first_source, 0..0),
            Location::Text(symbol, span) => (symbol, Some(span)),
            Location::Item(symbol) => (symbol, None),
            Location::Instruction(Origin { function, index, .. }) => {
                let sites = spvd_syntax::read_sites(&FileView::new(db, function), function);
                (function, sites.get(index as usize).map(|site| site.span))
            }
        };
        let item = db.sources.entry(symbol).map_or(0..0, |entry| entry.range());
        let range = span.map_or(item.clone(), |span| item.start + span.range().start..item.start + span.range().end);
        let excerpt = Self::new(db.sources.home(symbol), range.clone());
        if excerpt.description.is_some() { excerpt.in_bitcode(db, symbol, range.start - item.start) } else { excerpt }
    }

    /// Describes the place at `offset` in an item of bitcode, and moves it to its source line if it has one.
    fn in_bitcode(mut self, db: &Database, symbol: Symbol, offset: usize) -> Self {
        let (file, name) = (FileView::new(db, symbol), db.sources.spelling(symbol));
        let text = spvd_syntax::File::text(&file, symbol);
        let (before, after) = text.split_at(offset);
        let line = text[before.rfind('\n').unwrap_or(0)..offset + after.find('\n').unwrap_or(after.len())].trim();
        let (instruction, attachments) = line.split_once(", !dbg ").unwrap_or((line, ""));
        if let Some(place) = spvd_syntax::source_line(&file, attachments).filter(|place| place.line > 0) {
            (self.file, self.line, self.column) = (place.file, place.line, place.column.max(1));
        }
        self.description = Some(match before.contains('\n') {
            true => format!(" in `{name}`, at `{}`", abridge(instruction, 2 * MAX_CONTEXT_BYTES)),
            false => format!(" in `{name}`"),
        });
        self
    }
}

/// One line of at most about `max_bytes`.
fn abridge(text: &str, max_bytes: usize) -> String {
    let shown = &text[..text.floor_char_boundary(max_bytes)];
    shown.replace(char::is_control, " ") + if shown.len() < text.len() { "..." } else { "" }
}

impl Diagnostic {
    fn new(message: &str, at: Excerpt, other: Option<Excerpt>) -> Self {
        let mut message = abridge(message, MAX_MESSAGE_BYTES);
        if let Some(description) = at.description.as_ref().filter(|description| !description.is_empty()) {
            message += &format!(";{description}");
        }
        if let Some(Excerpt { file, line, column, description, .. }) = &other {
            message += &format!("; the other is at {file}:{line}:{column}{}", description.as_deref().unwrap_or(""));
        }
        Self {
            file: at.file.clone(),
            line: at.line,
            column: at.column,
            message,
            excerpts: [at].into_iter().chain(other).take_while(|excerpt| excerpt.description.is_none()).collect(),
        }
    }

    /// About a file or a request as a whole.
    pub(crate) fn of_file(file: &str, message: &str) -> Self {
        Self { file: file.to_owned(), line: 1, column: 1, message: message.to_owned(), excerpts: Vec::new() }
    }

    pub(crate) fn of_problems<'a>(
        db: &Database,
        first_source: &Source,
        problems: impl IntoIterator<Item = &'a Problem>,
    ) -> Vec<Self> {
        let locate = |location| Excerpt::locate(db, location, first_source);
        let diagnose =
            |problem: &Problem| Self::new(&problem.message, locate(problem.location), problem.other.map(locate));
        let mut diagnostics: Vec<Self> = problems.into_iter().take(MAX_DIAGNOSTICS).map(diagnose).collect();
        diagnostics.dedup();
        diagnostics
    }

    /// What is wrong with a file before any item of it is read.
    pub(crate) fn of_outline(db: &Database, source: &Source) -> Vec<Self> {
        if let Some(reason) = &source.unreadable {
            return vec![Self::of_file(&source.name, reason)];
        }
        let diagnose = |&position: &usize| {
            let entry = &source.entries[position];
            let at = Excerpt::new(source, entry.range());
            match (entry.symbol, entry.kind) {
                (Some(symbol), _) => {
                    let first = Excerpt::locate(db, Location::Item(symbol), source);
                    Self::new(&format!("`{}` is defined twice", db.sources.spelling(symbol)), at, Some(first))
                }
                (_, ItemKind::Assembly) => Self::new("module-level assembly cannot be expressed in SPIR-V", at, None),
                _ if source.text[entry.range()].contains('\0') => {
                    Self::new("this is not LLVM IR, or not in UTF-8: it holds zero bytes", at, None)
                }
                _ => Self::new(
                    "this is not LLVM IR; a source file must go through its front end first (`clang -S -emit-llvm`)",
                    at,
                    None,
                ),
            }
        };
        source.flawed.iter().take(MAX_DIAGNOSTICS).map(diagnose).collect()
    }

    /// The diagnostic with its source line and any second place, as rustc shows them.
    pub fn render(&self, colour: bool) -> String {
        let mut group = annotate_snippets::Group::with_title(Level::ERROR.primary_title(&self.message));
        // A snippet works out its own column, which would be wrong for a line whose start is cut off.
        if self.excerpts.first().is_none_or(|excerpt| !excerpt.is_whole) {
            group = group.element(
                annotate_snippets::Origin::path(&self.file).line(self.line as usize).char_column(self.column as usize),
            );
        }
        for (excerpt, kind) in self.excerpts.iter().zip([AnnotationKind::Primary, AnnotationKind::Context]) {
            let snippet = Snippet::source(&excerpt.text)
                .line_start(excerpt.line as usize)
                .path(excerpt.is_whole.then_some(&excerpt.file));
            group = group.element(snippet.annotation(kind.span(excerpt.marked.clone())));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}: error: {}", self.file, self.line, self.column, self.message)
    }
}

impl std::error::Error for Diagnostic {}
