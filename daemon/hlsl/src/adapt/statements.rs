//! Statements.

use super::{Parser, Qualifiers, Span, declarations::Context, qualifiers::Hint};
use crate::diagnostic::Result;

/// Each hint as Clang spells it, with the statements that can have it.
const HINTS: [(Hint, &str, &[&str]); 4] = [
    (Hint::Unroll, "[unroll] ", &["for", "while", "do"]),
    (Hint::Loop, "[loop] ", &["for", "while", "do"]),
    (Hint::Branch, "[branch] ", &["if", "switch"]),
    (Hint::Flatten, "[flatten] ", &["if", "switch"]),
];

impl Parser<'_, '_> {
    pub(super) fn statement(&mut self) -> Result<()> {
        // A chain of `else if` may be longer than anything may be deep.
        while self.nested(Self::statement_or_branch)? {}
        Ok(())
    }

    /// Gives whether it stopped after an `else`.
    fn statement_or_branch(&mut self) -> Result<bool> {
        let mut qualifiers = Qualifiers::default();
        self.attributes(&mut qualifiers)?;
        let (index, keyword) = (self.at, self.peek().text);
        if let Some((_, hint, _)) = HINTS.iter().find(|row| Some(row.0) == qualifiers.hint && row.2.contains(&keyword))
        {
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
                self.statement()?;
                return Ok(self.eat("else"));
            }
            "while" => {
                self.condition()?;
                self.statement()?;
            }
            "do" => {
                self.statement()?;
                self.expect("while")?;
                self.condition()?;
                self.expect(";")?;
            }
            "for" => self.in_new_scope(Self::for_loop)?,
            "switch" => {
                self.condition()?;
                match self.eat("{") {
                    true => self.in_new_scope(|this| this.statements(true))?,
                    false => self.statement()?,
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
        self.expression()?;
        self.expect(")").map(drop)
    }

    fn for_loop(&mut self) -> Result<()> {
        self.expect("(")?;
        if !self.eat(";") {
            self.simple_statement()?;
        }
        for end in [";", ")"] {
            if !self.is(end) {
                self.expression()?;
            }
            self.expect(end)?;
        }
        self.statement()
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
                self.edits.after(self.at - 1, " {");
                is_braced = true;
            }
            self.statement()?;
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
