//! Places in the user's files, and what is said about them.

use std::{fmt, path::PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub path: PathBuf,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    pub message: String,
    /// The text of `line`.
    pub source_line: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        write!(f, "{}:{}:{}: {severity}: {}", self.path.display(), self.line, self.column, self.message)
    }
}

/// The default is the start of the shader's own file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub file: u32,
    pub line: u32,
    /// In bytes, from the start of the file.
    pub offset: u32,
}

impl Default for Position {
    fn default() -> Self {
        Self { file: 0, line: 1, offset: 0 }
    }
}

/// An error or a warning, before its position is looked up.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub at: Position,
    pub message: String,
    /// See [`crate::Failure::is_header`].
    pub is_header: bool,
}

impl Fault {
    pub fn new(at: Position, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), is_header: false }
    }
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// Returns a [`Fault`] at a position.
macro_rules! fail {
    ($at:expr, $($message:tt)+) => {
        return Err($crate::diagnostic::Fault::new($at, format!($($message)+)))
    };
}
pub(crate) use fail;

pub(crate) struct SourceFile {
    pub path: PathBuf,
    /// As the user named it, so that it is the same in every checkout.
    pub name: String,
    pub text: String,
}

/// The files that were read, the shader's own first.
#[derive(Default)]
pub(crate) struct Sources(pub Vec<SourceFile>);

impl Sources {
    pub fn diagnose(&self, severity: Severity, fault: &Fault) -> Diagnostic {
        let SourceFile { path, text, .. } = &self.0[fault.at.file as usize];
        let (before, after) = text.split_at(fault.at.offset as usize);
        let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        Diagnostic {
            severity,
            path: path.clone(),
            line: fault.at.line,
            column: before.chars().count() as u32 + 1,
            message: fault.message.clone(),
            source_line: format!("{before}{after}"),
        }
    }
}
