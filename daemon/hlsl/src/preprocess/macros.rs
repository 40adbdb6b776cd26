//! Defining and expanding macros.

use std::{cell::Cell, rc::Rc};

use super::{HAS_INCLUDE, Preprocessor, macro_name, spell};
use crate::{
    diagnostic::{Position, Result, fail},
    lexer::{self, Kind, Token},
};

const MAX_ARGUMENT_DEPTH: usize = 200;
const VARIADIC: &str = "__VA_ARGS__";

pub(super) struct Macro<'a> {
    /// `None` if it has no parentheses.
    parameters: Option<Vec<&'a str>>,
    body: Vec<Token<'a>>,
    is_expanding: Cell<bool>,
}

pub(super) enum Pending<'a> {
    Token(Token<'a>),
    /// Past this, the macro can be expanded again.
    EndOf(Rc<Macro<'a>>),
    /// The end of tokens that are expanded apart from what follows them.
    Stop,
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn define(&mut self, line: &[Token<'a>], at: Position) -> Result<()> {
        let name = macro_name(line, at)?;
        let (parameters, body) = match &line[1..] {
            [open, rest @ ..] if open.text == "(" && !open.follows_space => {
                let Some(close) = rest.iter().position(|token| token.text == ")") else {
                    fail!(open.at, "this list of parameters has no `)`");
                };
                let parameter = |tokens: &[Token<'a>]| match tokens {
                    [name] if name.is_identifier() => Ok(name.text),
                    [dots] if dots.text == "..." => Ok(VARIADIC),
                    _ => fail!(open.at, "a macro's parameters are names with commas between them"),
                };
                let listed = rest[..close].split(|token| token.text == ",").filter(|_| close > 0);
                (Some(listed.map(parameter).collect::<Result<_>>()?), &rest[close + 1..])
            }
            body => (None, body),
        };
        if let Some(paste) = [body.first(), body.last()].into_iter().flatten().find(|token| token.text == "##") {
            fail!(paste.at, "`##` needs a token on each side");
        }
        self.macros.insert(name, Rc::new(Macro { parameters, body: body.to_vec(), is_expanding: Cell::new(false) }));
        Ok(())
    }

    /// `None` at the end of the files, or at a [`Pending::Stop`].
    pub(super) fn next_unexpanded(&mut self) -> Result<Option<Token<'a>>> {
        loop {
            match self.pending.pop() {
                Some(Pending::Token(token)) => return Ok(Some(token)),
                Some(Pending::EndOf(expanded)) => expanded.is_expanding.set(false),
                Some(Pending::Stop) => {
                    self.pending.push(Pending::Stop);
                    return Ok(None);
                }
                None => return self.next_in_files(),
            }
        }
    }

    pub(super) fn next_expanded(&mut self) -> Result<Option<Token<'a>>> {
        while let Some(token) = self.next_unexpanded()? {
            if !token.is_identifier() || token.is_painted {
                return Ok(Some(token));
            }
            let Some(definition) = self.macros.get(token.text).cloned() else {
                return Ok(Some(self.builtin(token).unwrap_or(token)));
            };
            if definition.is_expanding.get() {
                return Ok(Some(Token { is_painted: true, ..token }));
            }
            let arguments = match &definition.parameters {
                None => Vec::new(),
                Some(parameters) => match self.next_unexpanded()? {
                    Some(open) if open.text == "(" => self.arguments(token, parameters)?,
                    other => {
                        self.pending.extend(other.map(Pending::Token));
                        return Ok(Some(token));
                    }
                },
            };
            let expansion = self.substitute(token, &definition, &arguments)?;
            self.count_tokens(expansion.len() + 1, token.at)?;
            definition.is_expanding.set(true);
            self.pending.push(Pending::EndOf(definition));
            self.pending.extend(expansion.into_iter().rev().map(Pending::Token));
        }
        Ok(None)
    }

    fn builtin(&mut self, name: Token<'a>) -> Option<Token<'a>> {
        let (text, kind) = match name.text {
            "__LINE__" => (name.at.line.to_string(), Kind::Number),
            "__FILE__" => (format!("{:?}", self.sources.0[name.at.file as usize].name), Kind::Quoted),
            "__COUNTER__" => {
                self.counter += 1;
                ((self.counter - 1).to_string(), Kind::Number)
            }
            _ => return None,
        };
        Some(Token { text: self.arena.alloc_str(&text), kind, ..name })
    }

    /// Reads up to the `)` of a call.
    fn arguments(&mut self, name: Token<'a>, parameters: &[&str]) -> Result<Vec<Vec<Token<'a>>>> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let Some(token) = self.next_unexpanded()? else {
                fail!(name.at, "this call of `{}` has no `)`", name.text)
            };
            match token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 && parameters.get(arguments.len()) != Some(&VARIADIC) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        if !(parameters.is_empty() && arguments.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        if parameters.get(arguments.len()) == Some(&VARIADIC) {
            arguments.push(Vec::new());
        }
        if arguments.len() != parameters.len() {
            fail!(name.at, "the macro `{}` takes {} arguments, not {}", name.text, parameters.len(), arguments.len());
        }
        Ok(arguments)
    }

    /// A macro's body with its arguments in place. Its own tokens get the position of the call.
    fn substitute(
        &mut self,
        name: Token<'a>,
        definition: &Macro<'a>,
        arguments: &[Vec<Token<'a>>],
    ) -> Result<Vec<Token<'a>>> {
        let parameter = |token: &Token| definition.parameters.as_ref()?.iter().position(|&it| it == token.text);
        let (mut result, mut expanded) = (Vec::<Token>::new(), vec![None; arguments.len()]);
        // Where the left operand of a `##` starts in the result, which is at its end if that operand is empty.
        let (mut operand_start, mut pastes) = (0, false);
        let mut body = definition.body.iter().peekable();
        while let Some(token) = body.next() {
            let own = Token { at: name.at, ..*token };
            let mut tokens = match (token.text, parameter(token)) {
                ("##", _) => {
                    pastes = true;
                    continue;
                }
                ("#", _) if let Some(index) = body.peek().and_then(|next| parameter(next)) => {
                    body.next();
                    let text = self.arena.alloc_str(&format!("{:?}", spell(&arguments[index])));
                    vec![Token { text, kind: Kind::Quoted, ..own }]
                }
                (_, Some(index)) if pastes || body.peek().is_some_and(|next| next.text == "##") => {
                    arguments[index].clone()
                }
                (_, Some(index)) => match &expanded[index] {
                    Some(known) => Vec::clone(known),
                    None => expanded[index].insert(self.expand_alone(&arguments[index], name.at)?).clone(),
                },
                _ => vec![own],
            };
            self.count_tokens(tokens.len().saturating_sub(1), name.at)?;
            tokens.iter_mut().take(1).for_each(|first| first.follows_space = token.follows_space);
            if !std::mem::take(&mut pastes) {
                operand_start = result.len();
            } else if result.len() > operand_start
                && let Some(left) = result.pop()
            {
                match tokens.first() {
                    Some(right) => _ = tokens.splice(..1, self.paste(left, *right)?),
                    // `, ## __VA_ARGS__` drops the comma.
                    None if left.text == "," && token.text == VARIADIC => {}
                    None => tokens.push(left),
                }
            }
            result.extend(tokens);
        }
        result.iter_mut().take(1).for_each(|first| first.follows_space = name.follows_space);
        Ok(result)
    }

    /// Two that make no single token stay apart, as they do for Microsoft's compilers.
    fn paste(&mut self, left: Token<'a>, right: Token<'a>) -> Result<Vec<Token<'a>>> {
        self.count_tokens(left.text.len() + right.text.len(), left.at)?;
        let text = self.arena.alloc_str(&format!("{}{}", left.text, right.text));
        Ok(match lexer::tokens(text, 0).as_deref() {
            Ok(&[Token { text, kind, .. }]) => vec![Token { text, kind, is_painted: false, ..left }],
            _ => vec![left, right],
        })
    }

    pub(super) fn expand_alone(&mut self, tokens: &[Token<'a>], at: Position) -> Result<Vec<Token<'a>>> {
        self.collect_alone(tokens, at, Self::next_expanded)
    }

    /// As [`Self::expand_alone`], with a number in place of each `defined` and `__has_include`.
    pub(super) fn expand_condition(&mut self, tokens: &[Token<'a>], at: Position) -> Result<Vec<Token<'a>>> {
        self.collect_alone(tokens, at, |this| match this.next_expanded()? {
            Some(defined) if defined.text == "defined" => {
                let mut name = this.next_unexpanded()?;
                if name.is_some_and(|open| open.text == "(") {
                    name = this.next_unexpanded()?;
                    if this.next_unexpanded()?.is_none_or(|close| close.text != ")") {
                        fail!(defined.at, "this `defined` has no `)`");
                    }
                }
                Ok(Some(truth(this.is_defined(macro_name(name.as_slice(), defined.at)?), defined.at)))
            }
            Some(Token { text: HAS_INCLUDE, at, .. }) => Ok(Some(truth(this.has_include(at)?, at))),
            other => Ok(other),
        })
    }

    fn collect_alone(
        &mut self,
        tokens: &[Token<'a>],
        at: Position,
        next: fn(&mut Self) -> Result<Option<Token<'a>>>,
    ) -> Result<Vec<Token<'a>>> {
        if self.depth == MAX_ARGUMENT_DEPTH {
            fail!(at, "calls of macros nest deeper than the limit of {MAX_ARGUMENT_DEPTH}");
        }
        self.depth += 1;
        self.pending.push(Pending::Stop);
        self.pending.extend(tokens.iter().rev().copied().map(Pending::Token));
        let expanded = std::iter::from_fn(|| next(self).transpose()).collect();
        self.pending.pop();
        self.depth -= 1;
        expanded
    }
}

fn truth<'a>(holds: bool, at: Position) -> Token<'a> {
    Token::new(if holds { "1" } else { "0" }, Kind::Number, at)
}
