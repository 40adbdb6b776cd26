//! What the reader reports.

use std::ops::Range;

/// Byte offsets within one item's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub span: Span,
    pub message: String,
}

/// Why parsing stopped. It is empty when the cause is another error, which is reported where it stands.
pub(crate) struct Stop(pub Option<Box<Error>>);

pub(crate) type Parsed<T> = Result<T, Stop>;

impl Stop {
    pub const REPORTED_ELSEWHERE: Self = Self(None);

    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self(Some(Box::new(Error { span, message: message.into() })))
    }
}

impl From<Stop> for Vec<Error> {
    fn from(stop: Stop) -> Self {
        stop.0.map(|error| *error).into_iter().collect()
    }
}

/// Source text for a message: cut short, and with invisible characters made visible.
pub(crate) fn quote(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let visible = |c: char| if c.is_ascii_graphic() { c.to_string() } else { c.escape_debug().to_string() };
    let shown: String = text.chars().take(MAX_CHARS).map(visible).collect();
    format!("`{shown}{}`", if text.chars().nth(MAX_CHARS).is_some() { "..." } else { "" })
}
