//! What the entry points reach. A file may hold functions of other stages, and those must not stop the build.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Parser,
    intrinsics::{Intrinsic, Lack},
};
use crate::{
    diagnostic::{Fault, Position, Result},
    interface::{Entry, GlobalId},
    lexer::Token,
};

/// What a function uses. Overloads are not told apart, so a call counts as one of each function of its name.
#[derive(Default)]
pub(super) struct Uses<'a> {
    pub callees: Vec<&'a str>,
    /// The buffers whose counters it may need.
    pub counters: Vec<GlobalId>,
    pub has_static: bool,
    /// The first thing in it that spvd cannot compile.
    pub lack: Option<Fault>,
}

impl Uses<'_> {
    pub fn lack(&mut self, token: Token, lack: Lack) {
        self.lack_named(token.at, token.text, lack);
    }

    pub fn lack_named(&mut self, at: Position, name: &str, lack: Lack) {
        self.lack.get_or_insert_with(|| Fault::new(at, lack.explain(name)));
    }
}

impl Parser<'_, '_> {
    /// Refuses what is reached and cannot be compiled, and removes what is neither. Gives the buffers that need
    /// counters, in the order in which DXC comes upon them.
    pub(super) fn keep_what_is_reached(&mut self, entries: &[Entry]) -> Result<Vec<GlobalId>> {
        let mut by_name = FxHashMap::<&str, Vec<usize>>::default();
        self.functions.iter().enumerate().for_each(|(index, it)| by_name.entry(it.head.name).or_default().push(index));

        let is_library = entries.is_empty();
        let mut reached: Vec<usize> = entries.iter().map(|entry| entry.function).collect();
        let is_root = |&index: &usize| {
            let head = &self.functions[index].head;
            head.qualifiers.is_export || head.name == "operator" || is_library && !head.qualifiers.is_static
        };
        reached.extend((0..self.functions.len()).filter(is_root));
        let (mut uses, mut visited, mut counters) = (Some(&self.uses), 0, Vec::new());
        let mut called = FxHashSet::default();
        while let Some(next) = uses {
            if let Some(lack) = &next.lack {
                return Err(lack.clone());
            }
            counters.extend(&next.counters);
            let new = next.callees.iter().filter(|&&callee| called.insert(callee));
            reached.extend(new.filter_map(|callee| by_name.get(callee)).flatten());
            uses = reached.get(visited).map(|&index| &self.functions[index].uses);
            visited += 1;
        }

        // A callee stands before its callers, so one pass finds all that call something removed.
        let mut removed = FxHashSet::default();
        let mut overloaded = FxHashSet::default();
        for function in &self.functions {
            let (head, uses) = (&function.head, &function.uses);
            if uses.lack.is_some() || uses.callees.iter().any(|callee| removed.contains(callee)) {
                removed.insert(head.name);
                self.edits.remove(function.span);
            } else if function.is_defined && !function.is_method && !head.qualifiers.is_export {
                // Clang spends no time on an inline function that nothing calls.
                let is_exported = is_library && !head.qualifiers.is_static && !function.signature.is_template;
                self.edits.before(function.modifiers, if is_exported { "export " } else { "inline " });
            }
            // Unless it is internal, Clang guards the first use of a `static` variable with a flag of 64 bits.
            let has_static = |&index: &usize| {
                let other = &self.functions[index];
                other.uses.has_static && other.signature.has_parameters_of(&function.signature)
            };
            let has_own_linkage = head.qualifiers.is_static || head.qualifiers.is_export || is_library;
            if !(function.is_method || function.signature.is_template || has_own_linkage || removed.contains(head.name))
                && by_name[head.name].iter().any(has_static)
            {
                self.edits.before(function.modifiers, "static ");
            }
            if !function.is_method
                && Intrinsic::named(head.name).is_some()
                && overloaded.insert((&function.path, head.name))
            {
                self.edits.before(function.span.start, &format!("using __hlsl::{}; ", head.name));
            }
        }
        Ok(counters)
    }
}
