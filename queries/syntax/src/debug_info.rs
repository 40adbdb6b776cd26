//! The little of debug information that `-g` needs: the line that a `!DILocation` names.

use crate::{
    File, Namespace,
    lexer::{Kind, Lexer, unquote},
};

/// A place in the front end's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// Resolves the operand of a `!dbg` attachment. Debug information of another shape gives nothing.
pub fn source_line(file: &dyn File, location: &str) -> Option<SourceLine> {
    let location = node(file, location)?;
    let number = |name| field(location, name)?.parse().ok();
    let scope = node(file, field(location, "scope:")?)?;
    let source = node(file, field(scope, "file:")?)?;
    let name = unquote(field(source, "filename:")?);
    let is_absolute = name.starts_with(['/', '\\']) || name.get(1..2) == Some(":");
    let file = match field(source, "directory:").map(unquote) {
        Some(directory) if !directory.is_empty() && !is_absolute => format!("{directory}/{name}"),
        _ => name.into_owned(),
    };
    Some(SourceLine { file, line: number("line:")?, column: number("column:").unwrap_or(0) })
}

/// The text of a node given by reference or in place.
fn node<'a>(file: &'a dyn File, operand: &'a str) -> Option<&'a str> {
    match operand.strip_prefix('!')? {
        number if number.starts_with(|c: char| c.is_ascii_digit()) => {
            Some(file.text(file.find(Namespace::Metadata, number)?))
        }
        _ => Some(operand),
    }
}

/// The token after `label`.
fn field<'a>(node: &'a str, label: &str) -> Option<&'a str> {
    let mut lexer = Lexer::new(node, 0);
    let mut tokens = std::iter::repeat_with(|| lexer.next()).take_while(|token| token.kind != Kind::End);
    tokens.find(|token| &node[token.span.range()] == label)?;
    Some(&node[tokens.next()?.span.range()])
}
