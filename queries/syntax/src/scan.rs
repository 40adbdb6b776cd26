//! Splits a file into its top-level items without parsing them.

use std::{borrow::Cow, ops::Range};

use crate::lexer::{Kind, Lexer, Token, unquote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Definition,
    Declaration,
    /// A variable, alias or ifunc.
    Variable,
    Type,
    Attributes,
    Metadata,
    /// `target triple` or `target datalayout`, named by its second word.
    Target,
    /// `module asm`
    Assembly,
    /// Without effect on the output: `source_filename`, comdats, summaries and use-list orders.
    Ignored,
    /// Text that starts no item.
    Stray,
}

/// Names in different namespaces never clash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Global,
    Type,
    Attributes,
    Metadata,
    Target,
}

impl Namespace {
    pub const COUNT: usize = 5;

    /// What stands before a name.
    pub fn sigil(self) -> &'static str {
        ["@", "%", "#", "!", "target "][self as usize]
    }
}

impl ItemKind {
    pub fn namespace(self) -> Option<Namespace> {
        match self {
            Self::Definition | Self::Declaration | Self::Variable => Some(Namespace::Global),
            Self::Type => Some(Namespace::Type),
            Self::Attributes => Some(Namespace::Attributes),
            Self::Metadata => Some(Namespace::Metadata),
            Self::Target => Some(Namespace::Target),
            Self::Assembly | Self::Ignored | Self::Stray => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item<'a> {
    pub kind: ItemKind,
    /// Without sigil or quotes; empty if there is none.
    pub name: Cow<'a, str>,
    /// From its first token to its last.
    pub range: Range<usize>,
}

/// The items from `start` on, which must be 0 or the start of an item. `text` must be under 4 GiB.
///
/// An item runs until the next one starts. So what is found from an item's start on depends on no
/// earlier text, and an item's end depends on no text beyond the second token of the next item.
pub fn scan(text: &str, start: usize) -> impl Iterator<Item = Item<'_>> {
    let mut lexer = Lexer::new(text, start);
    let mut token = lexer.next();
    std::iter::from_fn(move || {
        if token.kind == Kind::End {
            return None;
        }
        let (kind, mut name) = item_start(token, lexer).unwrap_or((ItemKind::Stray, ""));
        let start = token.span.start as usize;
        loop {
            match token.kind {
                Kind::Punct(open @ (b'(' | b'[' | b'{')) => _ = lexer.skip_group(open),
                Kind::Global if name.is_empty() && kind.namespace().is_some() => name = &text[token.span.range()][1..],
                _ => {}
            }
            let end = lexer.position;
            token = lexer.next();
            if token.kind == Kind::End || item_start(token, lexer).is_some() {
                return Some(Item { kind, name: unquote(name), range: start..end });
            }
        }
    })
}

/// The kind and name of the item that `token` starts, if it starts one. A function's name comes later.
fn item_start(token: Token, mut after: Lexer<'_>) -> Option<(ItemKind, &str)> {
    let text = after.text;
    let word = &text[token.span.range()];
    let assigned = match (token.kind, word) {
        (Kind::Word, "define") => return Some((ItemKind::Definition, "")),
        (Kind::Word, "declare") => return Some((ItemKind::Declaration, "")),
        (Kind::Word, "module") => return Some((ItemKind::Assembly, "")),
        (Kind::Word, "source_filename" | "deplibs" | "uselistorder" | "uselistorder_bb") => {
            return Some((ItemKind::Ignored, ""));
        }
        (Kind::Word, "attributes") => {
            return Some((ItemKind::Attributes, text[after.next().span.range()].strip_prefix('#')?));
        }
        (Kind::Word, "target") => {
            let name = &text[after.next().span.range()];
            return matches!(name, "triple" | "datalayout").then_some((ItemKind::Target, name));
        }
        (Kind::Global, _) => ItemKind::Variable,
        (Kind::Local, _) => ItemKind::Type,
        (Kind::Metadata, _) => ItemKind::Metadata,
        (Kind::OtherName, _) => ItemKind::Ignored,
        _ => return None,
    };
    (after.next().kind == Kind::Punct(b'=')).then(|| (assigned, &word[1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(text: &str) -> Vec<(ItemKind, String, &str)> {
        scan(text, 0).map(|item| (item.kind, item.name.into_owned(), &text[item.range])).collect()
    }

    #[test]
    fn items_need_no_line_breaks() {
        assert_eq!(
            items("@g = global i8 0 declare { i8 } @\"a\\20b\"() !0 = !{}"),
            [
                (ItemKind::Variable, "g".into(), "@g = global i8 0"),
                (ItemKind::Declaration, "a b".into(), "declare { i8 } @\"a\\20b\"()"),
                (ItemKind::Metadata, "0".into(), "!0 = !{}"),
            ]
        );
    }

    #[test]
    fn braces_in_strings_and_comments_end_no_body() {
        let function = "define void @f() { ; }\n %\"}\" = add i8 0, 0 /* } */ ret void }";
        assert_eq!(items(&format!("{function} ; tail")), [(ItemKind::Definition, "f".into(), function)]);
    }
}
