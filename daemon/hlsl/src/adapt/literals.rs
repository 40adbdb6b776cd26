//! Numbers without a suffix. DXC computes with them in 64 bits, and gives the result the type of what it meets. To Clang
//! they are an `int` or a `float`.

use super::{
    BinaryOperator, Constant, Parser, Span,
    constants::{self, Class, is_plain_float, parse_integer},
    expressions::Expression,
};
use crate::{
    lexer::Kind,
    types::{Scalar, Type},
};

/// From here on, a `float` does not hold every integer.
const LEAST_INEXACT: f64 = (1 << f32::MANTISSA_DIGITS) as f64;

impl Parser<'_, '_> {
    pub(super) fn literal(&mut self) -> Expression {
        let (span, text) = (Span::of(self.at), self.advance().text);
        if text.contains("#INF") {
            self.edits.set(span.start, "__builtin_inff()");
            return Expression::new(span, Type::Scalar(Scalar::Float));
        }
        let half = if self.options.native_16bit_types { Scalar::Float16 } else { Scalar::Half };
        let Some((scalar, value)) = constants::number(text, half) else { return Expression::new(span, Type::Unknown) };
        if scalar == Scalar::Uint && !text.contains(['u', 'U']) {
            // In decimal, Clang would give it 64 bits.
            self.edits.set(span.start, format!("{text}u"));
        }
        let exact: Option<i64> =
            parse_integer(text).filter(|_| !text.contains(['u', 'U', 'l', 'L'])).and_then(|it| it.try_into().ok());
        let (ty, is_literal) = (Type::Scalar(scalar), is_plain_float(text) || exact.is_some());
        Expression { value: Constant::of(value).convert(&ty), is_literal, exact, ..Expression::new(span, ty) }
    }

    /// Puts the value of an expression of integer literals in its place, in the first type that holds it.
    pub(super) fn integer_literal(&mut self, span: Span, exact: i64) -> Expression {
        // The least number of a type has no literal.
        let signed =
            |suffix| if exact < 0 { format!("({}{suffix} - 1)", exact + 1) } else { format!("{exact}{suffix}") };
        let (scalar, text) = match (i32::try_from(exact), u32::try_from(exact)) {
            (Ok(_), _) => (Scalar::Int, signed("")),
            (_, Ok(_)) => (Scalar::Uint, format!("{exact}u")),
            _ => (Scalar::Int64, signed("l")),
        };
        self.edits.replace(span, text);
        let ty = Type::Scalar(scalar);
        let value = Constant::of(exact as f64).convert(&ty);
        Expression { value, is_literal: true, exact: Some(exact), ..Expression::new(span, ty) }
    }

    /// Gives a literal the type of the `other` operand. Those of a shift need not agree.
    pub(super) fn fit_operand(&mut self, literal: &mut Expression, operator: &BinaryOperator, other: &Type) {
        if operator.class != Class::Shift {
            self.fit_literal(literal, other);
        }
    }

    /// As [`Self::fit_literal`], for one that is converted to `to`. A large float keeps its digits for an integer.
    pub(super) fn fit_converted(&mut self, literal: &mut Expression, to: &Type) {
        let is_large = literal.value.as_ref().and_then(Constant::as_scalar).is_some_and(|it| it.abs() >= LEAST_INEXACT);
        let needs_digits = is_large && literal.exact.is_none() && to.scalar().is_some_and(|scalar| !scalar.is_float());
        self.fit_literal(literal, if needs_digits { &Type::Scalar(Scalar::Double) } else { to });
    }

    pub(super) fn fit_literal(&mut self, literal: &mut Expression, other: &Type) {
        let (Some(own), Some(scalar), true) = (literal.ty.scalar(), other.scalar(), literal.is_literal) else { return };
        match scalar {
            Scalar::Double if own == Scalar::Float => self.add_suffix(literal.span.start..literal.span.end, "l"),
            Scalar::Float16 | Scalar::MinFloat | Scalar::Half if own == Scalar::Float => {
                self.add_suffix(literal.span.start..literal.span.end, "h");
            }
            _ if literal.exact.is_some() && Scalar::Bool < scalar && scalar < own => {
                self.edits.wrap(&format!("(({scalar})"), literal.span, ")");
                literal.value = literal.exact.map(|exact| Constant::of(exact as u32));
            }
            _ => return,
        }
        literal.ty = Type::Scalar(scalar);
        literal.value = literal.value.as_ref().and_then(|value| value.convert(&literal.ty));
        (literal.is_literal, literal.exact) = (false, None);
    }

    /// Makes doubles of the numbers that stand alone in a list in braces.
    pub(super) fn fit_list_of_doubles(&mut self, list: Span) {
        let mut depth = 0;
        for index in list.start..list.end {
            let text = self.token(index).text;
            depth += i32::from(text == "(") - i32::from(text == ")");
            if depth == 0 && matches!(self.token(index + 1).text, "," | "}") && self.edits.is_unchanged(index) {
                self.add_suffix(index..index + 1, "l");
            }
        }
    }

    fn add_suffix(&mut self, tokens: std::ops::Range<usize>, suffix: &str) {
        for index in tokens {
            let token = self.token(index);
            if token.kind == Kind::Number && is_plain_float(token.text) {
                self.edits.set(index, format!("{}{suffix}", token.text));
            }
        }
    }
}
