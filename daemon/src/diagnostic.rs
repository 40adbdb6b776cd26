//! Making the diagnostics that clients see.

use std::{
    any::Any,
    fmt::Display,
    io,
    panic::{self, AssertUnwindSafe},
    path::{MAIN_SEPARATOR, Path},
};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use spvd_client::Diagnostic;

pub fn from_compiler(diagnostic: &spvd_queries::Diagnostic) -> Diagnostic {
    let mut made = at(&diagnostic.file, diagnostic.line, diagnostic.column, &diagnostic.message);
    made.rendered = diagnostic.render(false).trim_end().to_owned();
    made.coloured = diagnostic.render(true).trim_end().to_owned();
    made
}

/// A fault of a file as a whole.
pub fn about(file: impl AsRef<Path>, message: impl Display) -> Diagnostic {
    at(file, 1, 1, message)
}

pub fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    about(path, format_args!("cannot read {}: {error}", path.display()))
}

pub fn at(file: impl AsRef<Path>, line: u32, column: u32, message: impl Display) -> Diagnostic {
    Severity::Error.at(file, line, column, message)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn at(self, file: impl AsRef<Path>, line: u32, column: u32, message: impl Display) -> Diagnostic {
        let (label, colour) = match self {
            Self::Error => ("error", "\x1b[1;91m"),
            Self::Warning => ("warning", "\x1b[1;33m"),
        };
        let mut made = Diagnostic::default();
        (made.file, made.line, made.column) = (file.as_ref().to_string_lossy().into_owned(), line, column);
        made.message = message.to_string();
        let place = format!(" --> {}:{line}:{column}", made.file);
        made.rendered = format!("{label}: {message}\n{place}");
        made.coloured = format!("{colour}{label}\x1b[0m\x1b[1m: {message}\x1b[0m\n{place}");
        made
    }

    /// With its line of source, in the form of the compiler's own diagnostics.
    pub fn quoting(self, file: &Path, line: u32, column: u32, message: &str, source_line: &str) -> Diagnostic {
        const MAX_LINE_BYTES: usize = 1000;
        let mut made = self.at(file, line, column, message);
        let start = source_line.char_indices().nth(column.saturating_sub(1) as usize).map(|(at, _)| at);
        let Some(start) = start.filter(|_| source_line.len() <= MAX_LINE_BYTES) else { return made };
        let word = source_line[start..].find(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mark = AnnotationKind::Primary.span(start..word.map_or(source_line.len(), |length| start + length));
        let snippet = Snippet::source(source_line).line_start(line as usize).path(&made.file).annotation(mark);
        let level = if self == Self::Error { Level::ERROR } else { Level::WARNING };
        let report = [level.primary_title(message).element(snippet)];
        [made.rendered, made.coloured] = [Renderer::plain(), Renderer::styled()].map(|it| it.render(&report));
        made
    }
}

/// Replaces a file's name, or the start of one, wherever the diagnostic shows it.
pub fn rename(diagnostic: &mut Diagnostic, from: &str, to: &str) {
    for text in [&mut diagnostic.file, &mut diagnostic.message, &mut diagnostic.rendered, &mut diagnostic.coloured] {
        // `/a/b` is not the end of `/c/a/b`, but it may follow a colour's escape sequence.
        let starts_name = |at: usize| {
            let word = text[..at].rsplit([' ', '\n', '`', '\'', '(']).next().unwrap_or_default();
            word.is_empty() || word.starts_with('\x1b') && word.ends_with('m')
        };
        let starts: Vec<usize> = text.match_indices(from).map(|(at, _)| at).filter(|at| starts_name(*at)).collect();
        starts.into_iter().rev().for_each(|at| text.replace_range(at..at + from.len(), to));
    }
}

/// Shows the files under `directory` as they are seen from there. An empty path changes nothing.
pub fn shorten(diagnostic: &mut Diagnostic, directory: &Path) {
    if directory.parent().is_some() {
        rename(diagnostic, &format!("{}{MAIN_SEPARATOR}", directory.display()), "");
    }
}

/// Turns a panic in the work on one file into a diagnostic of that file.
pub fn contain<T>(file: &str, work: impl FnOnce() -> Result<T, Vec<Diagnostic>>) -> Result<T, Vec<Diagnostic>> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(vec![about(file, format_args!("internal error in spvd: {}", reason(&*panic)))]))
}

fn reason(panic: &(dyn Any + Send)) -> &str {
    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_diagnostic_of_its_file() {
        let diagnostics = contain::<()>("a.ll", || panic!("index {} is out of range", 3)).unwrap_err();
        assert_eq!(diagnostics, [about("a.ll", "internal error in spvd: index 3 is out of range")]);
    }

    #[test]
    fn only_whole_names_are_renamed() {
        let mut diagnostic = about("/a/b.ll", "clashes with `/c/a/b.ll` and `/a/b.ll`");
        rename(&mut diagnostic, "/a/", "");
        assert_eq!(diagnostic, about("b.ll", "clashes with `/c/a/b.ll` and `b.ll`"));
    }
}
