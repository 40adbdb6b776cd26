//! The expression of an `#if`.

use crate::{
    adapt::{BinaryOperator, parse_integer},
    diagnostic::{Position, Result, fail},
    lexer::{Kind, Token},
};

const MAX_DEPTH: usize = 200;

/// `tokens` have had their macros expanded.
pub(super) fn evaluate(tokens: &[Token], at: Position) -> Result<bool> {
    let mut condition = Condition { tokens, at, depth: 0 };
    let value = condition.choice()?;
    match (condition.tokens.first(), value) {
        (Some(extra), _) => fail!(extra.at, "expected an operator before `{}`", extra.text),
        (None, Some(value)) => Ok(value != 0),
        (None, None) => fail!(at, "this condition divides by zero"),
    }
}

/// `None` is the result of dividing by zero, which is no fault in an operand that is not evaluated.
type Value = Option<i64>;

struct Condition<'a, 'b> {
    tokens: &'b [Token<'a>],
    at: Position,
    depth: usize,
}

impl Condition<'_, '_> {
    fn eat(&mut self, text: &str) -> bool {
        let found = self.tokens.first().is_some_and(|token| token.text == text);
        self.tokens = &self.tokens[usize::from(found)..];
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if !self.eat(text) {
            fail!(self.tokens.first().map_or(self.at, |token| token.at), "expected `{text}` in this condition");
        }
        Ok(())
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Result<Value>) -> Result<Value> {
        if self.depth == MAX_DEPTH {
            fail!(self.at, "this condition nests deeper than the limit of {MAX_DEPTH}");
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    fn choice(&mut self) -> Result<Value> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let chosen = self.nested(Self::choice)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::choice)?;
        Ok(condition.and_then(|condition| if condition != 0 { chosen } else { otherwise }))
    }

    fn binary(&mut self, weakest: u8) -> Result<Value> {
        let mut left = self.unary()?;
        while let Some(operator) = self.tokens.first().and_then(|token| BinaryOperator::from_text(token.text))
            && operator.precedence >= weakest
        {
            self.tokens = &self.tokens[1..];
            let right = self.binary(operator.precedence + 1)?;
            left = match (operator.text, left) {
                ("&&", Some(0)) => Some(0),
                ("||", Some(value)) if value != 0 => Some(1),
                _ => left.zip(right).and_then(|(left, right)| (operator.on_integers)(left, right)),
            };
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Value> {
        let Some(token) = self.tokens.split_off_first() else { fail!(self.at, "this condition lacks a value") };
        Ok(match token.text {
            "(" => {
                let value = self.nested(Self::choice)?;
                self.expect(")")?;
                value
            }
            "+" => self.nested(Self::unary)?,
            "-" => self.nested(Self::unary)?.map(i64::wrapping_neg),
            "~" => self.nested(Self::unary)?.map(|value| !value),
            "!" => self.nested(Self::unary)?.map(|value| (value == 0).into()),
            name if token.is_identifier() => Some((name == "true").into()),
            number
                if token.kind == Kind::Number
                    && let Some(value) = parse_integer(number) =>
            {
                Some(value as i64)
            }
            other => fail!(token.at, "a condition can have only integers, and `{other}` is none"),
        })
    }
}
