//! The nodes of debug information in a file of IR.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::ir;

/// By their references, such as `!12`.
pub struct Nodes<'a>(FxHashMap<&'a str, &'a str>);

#[derive(Clone, Copy)]
pub struct Node<'a> {
    nodes: &'a Nodes<'a>,
    text: &'a str,
}

impl<'a> Nodes<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(
            ir::lines(text)
                .filter(|line| line.starts_with('!'))
                .filter_map(|line| line.trim_end().split_once(" = "))
                .collect(),
        )
    }

    pub fn get(&'a self, reference: &str) -> Option<Node<'a>> {
        Some(Node { nodes: self, text: self.0.get(reference)? })
    }
}

impl<'a> Node<'a> {
    /// What stands between its brackets, cut at the commas that are in no string.
    fn operands(self) -> impl Iterator<Item = &'a str> {
        let inner = self.text.find(['(', '{']).and_then(|start| self.text.get(start + 1..self.text.len() - 1));
        let mut is_quoted = false;
        let ends_operand = move |letter: char| {
            is_quoted ^= letter == '"';
            letter == ',' && !is_quoted
        };
        inner.unwrap_or("").split(ends_operand).map(str::trim)
    }

    pub fn field(self, name: &str) -> Option<&'a str> {
        self.operands().find_map(|operand| operand.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn text(self, name: &str) -> Cow<'a, str> {
        ir::unquote(self.field(name).unwrap_or(""))
    }

    /// A field that is 0 is left out.
    pub fn number(self, name: &str) -> u64 {
        self.field(name).and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.nodes.get(self.field(name)?)
    }

    /// The members of the list that a field names.
    pub fn children(self, name: &str) -> impl Iterator<Item = Self> {
        self.child(name).into_iter().flat_map(Self::operands).filter_map(move |reference| self.nodes.get(reference))
    }

    /// It and the scopes around it, from the inside out.
    pub fn scopes(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.child("scope"))
    }

    pub fn is(self, kind: &str) -> bool {
        self.text.trim_start_matches("distinct ").strip_prefix('!').is_some_and(|rest| rest.starts_with(kind))
    }
}
