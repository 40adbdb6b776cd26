//! Statements.

use super::{Parser, Qualifiers, Span, declarations::Context, qualifiers::Hint};
use crate::{
    diagnostic::Result,
    scopes::{Entity, ScopeId},
    types::Type,
};

/// Each hint as Clang spells it, with the statements that can have it.
const HINTS: [(Hint, &str, &[&str]); 4] = [
    (Hint::Unroll, "[unroll] ", &["for", "while", "do"]),
    (Hint::Loop, "[loop] ", &["for", "while", "do"]),
    (Hint::Branch, "[branch] ", &["if", "switch"]),
    (Hint::Flatten, "[flatten] ", &["if", "switch"]),
];

/// A `for` loop whose variables have gone out of scope.
pub(super) struct EndedLoop {
    /// The scope that it stands in, and its own.
    block: ScopeId,
    scope: ScopeId,
    /// The indices of its `for` and of its first `;`.
    keyword: usize,
    semicolon: usize,
    hint: &'static str,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn statement(&mut self) -> Result<()> {
        // A chain of `else if` may be longer than anything may be deep.
        let outer = self.scopes.current;
        while self.nested(Self::statement_or_branch)? {
            if !self.is("if") {
                self.scopes.current = self.scopes.add(None);
            }
        }
        self.scopes.current = outer;
        Ok(())
    }

    /// A statement that is part of another.
    fn branch(&mut self) -> Result<()> {
        self.in_new_scope(Self::statement)
    }

    /// Another invocation may change a coherent resource, so no load may be moved out of the loop.
    fn loop_body(&mut self) -> Result<()> {
        let start = self.at;
        self.statement()?;
        if self.has_coherent {
            self.edits.wrap("{ __hlsl::forget_memory(); ", self.since(start), " }");
        }
        Ok(())
    }

    /// Gives whether it stopped after an `else`.
    fn statement_or_branch(&mut self) -> Result<bool> {
        let mut qualifiers = Qualifiers::default();
        self.attributes(&mut qualifiers)?;
        let (index, keyword) = (self.at, self.peek().text);
        let hint = HINTS.iter().find(|row| Some(row.0) == qualifiers.hint && row.2.contains(&keyword));
        let hint = hint.map_or("", |row| row.1);
        if !hint.is_empty() {
            self.edits.before(index, hint);
        }
        if !matches!(
            keyword,
            "{" | ";"
                | "if"
                | "while"
                | "do"
                | "for"
                | "switch"
                | "case"
                | "default"
                | "return"
                | "break"
                | "continue"
                | "discard"
        ) {
            return self.simple_statement().map(|()| false);
        }
        self.advance();
        match keyword {
            "{" => self.in_new_scope(|this| this.statements(false))?,
            "if" => {
                self.condition()?;
                self.branch()?;
                return Ok(self.eat("else"));
            }
            "while" => {
                self.condition()?;
                self.in_new_scope(Self::loop_body)?;
            }
            "do" => {
                self.in_new_scope(Self::loop_body)?;
                self.expect("while")?;
                self.condition()?;
                self.expect(";")?;
            }
            "for" => self.for_loop(index, hint)?,
            "switch" => {
                self.condition()?;
                match self.eat("{") {
                    true => self.in_new_scope(|this| this.statements(true))?,
                    false => self.branch()?,
                }
            }
            "case" | "default" => {
                if keyword == "case" {
                    self.constant_expression()?;
                }
                self.expect(":")?;
            }
            "return" if !self.is(";") => {
                let (value, result) = (self.expression()?, self.result.clone());
                self.convert(value, &result);
                self.expect(";")?;
            }
            ";" => {}
            _ => {
                if keyword == "discard" {
                    self.edits.replace(Span::of(index), "__hlsl::discard()");
                }
                self.expect(";")?;
            }
        }
        Ok(false)
    }

    fn condition(&mut self) -> Result<()> {
        self.expect("(")?;
        match self.starts_declaration() {
            true => {
                // It ends with the statement.
                self.scopes.current = self.scopes.add(None);
                self.condition_variable()?;
            }
            false => _ = self.expression()?,
        }
        self.expect(")").map(drop)
    }

    /// `keyword` is the index of the `for`, which has been read.
    fn for_loop(&mut self, keyword: usize, hint: &'static str) -> Result<()> {
        let scope = self.scopes.add(None);
        let semicolon = self.within(scope, |this| {
            this.expect("(")?;
            if !this.eat(";") {
                this.simple_statement()?;
            }
            let semicolon = this.at - 1;
            for end in [";", ")"] {
                if !this.is(end) {
                    this.expression()?;
                }
                this.expect(end)?;
            }
            this.loop_body().map(|()| semicolon)
        })?;
        self.ended_loops.push(EndedLoop { block: self.scopes.current, scope, keyword, semicolon, hint });
        Ok(())
    }

    /// Before HLSL 2021, a loop's variable lasted to the end of the block. If `name` is one, it is declared there.
    pub(super) fn revive_loop_variable(&mut self, name: &'a str) -> Option<Entity<'a>> {
        let declares =
            |ended: &EndedLoop| self.scopes.is_open(ended.block) && self.scopes.own(ended.scope, name).is_some();
        let EndedLoop { block, scope, keyword, semicolon, hint } =
            self.ended_loops.remove(self.ended_loops.iter().rposition(declares)?);
        self.edits.remove(Span { start: keyword, end: keyword + 2 });
        self.edits.after(semicolon, &format!(" {hint}for (;"));
        self.scopes.import(block, scope);
        self.scopes.own(scope, name).cloned()
    }

    /// After a `{`, up to and with its `}`.
    fn statements(&mut self, are_cases: bool) -> Result<()> {
        let mut is_braced = false;
        loop {
            if is_braced && matches!(self.peek().text, "case" | "default" | "}") {
                self.edits.after(self.at - 1, " }");
                is_braced = false;
            }
            if self.eat("}") {
                return Ok(());
            }
            // C++ lets no `case` jump past an initializer.
            if are_cases && !is_braced && self.starts_declaration() && self.has_initializer() {
                match self.sole_name() {
                    // Later cases can then use the variable too.
                    Some(name) => self.edits.set(name + 1, format!("; {} =", self.token(name).text)),
                    None => {
                        self.edits.after(self.at - 1, " {");
                        is_braced = true;
                    }
                }
            }
            self.statement()?;
        }
    }

    /// The index of the name, if this declaration is a type, one name and an initializer that could be assigned.
    fn sole_name(&self) -> Option<usize> {
        let (name, ty) = (self.type_end(self.at)?, self.name_at(self.at)?);
        // A `typedef` may hide a `const`.
        match ty.entity {
            Some(Entity::Type(Type::Struct(id), _)) if self.scopes[id].name == ty.text => {}
            Some(_) => return None,
            None => {}
        }
        (self.token(name + 1).text == "=" && self.token(name + 2).text != "{").then_some(())?;
        let mut index = name;
        loop {
            index = match self.token(index).text {
                ";" => return Some(name),
                "," | "" => return None,
                "(" | "[" => self.after_brackets(index).ok()?,
                _ => index + 1,
            };
        }
    }

    fn has_initializer(&self) -> bool {
        (self.at..)
            .map(|index| self.token(index).text)
            .take_while(|text| !matches!(*text, ";" | ""))
            .any(|text| text == "=")
    }

    fn starts_declaration(&self) -> bool {
        // Two names in a row declare something, even if the first is misspelt.
        let type_end = self.type_end(self.at).or_else(|| self.name_at(self.at).map(|name| name.span.end));
        self.is_modifier(self.at)
            || self.starts_type_definition()
            || matches!(self.peek().text, "using" | "static_assert" | "_Static_assert" | "unsigned")
            || type_end.is_some_and(|end| self.token(end).is_identifier())
                && !matches!(self.peek().text, "return" | "else" | "do" | "case" | "sizeof")
    }

    /// A declaration or an expression, with its `;`.
    fn simple_statement(&mut self) -> Result<()> {
        if self.starts_declaration() {
            return self.declaration(Context::Local).map(drop);
        }
        self.expression()?;
        self.expect(";").map(drop)
    }
}
