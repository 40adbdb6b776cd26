//! Numbers without a suffix. DXC computes with them in 64 bits, and gives the result the type of what it meets. To Clang
//! they are an `int` or a `float`.

use super::{
    BinaryOperator, Constant, Parser, Span,
    constants::{self, Class, is_plain_float, parse_integer},
    expressions::Expression,
};
use crate::types::{Scalar, Type};

impl Parser<'_, '_> {
    pub(super) fn literal(&mut self) -> Expression {
        let (span, text) = (Span::of(self.at), self.advance().text);
        if text.contains("#INF") {
            self.edits.set(span.start, "__builtin_inff()");
            return Expression::new(span, Type::Scalar(Scalar::Float));
        }
        let half = if self.options.native_16bit_types { Scalar::Float16 } else { Scalar::Half };
        let Some((scalar, value)) = constants::number(text, half) else { return Expression::new(span, Type::Unknown) };
        // Clang would give 64 bits to a large one in decimal, and to one that ends in `l`.
        let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
        match scalar {
            Scalar::Uint => self.edits.set(span.start, format!("{digits}u")),
            Scalar::Int if digits != text => self.edits.set(span.start, digits),
            _ => {}
        }
        if is_plain_float(text) {
            return self.float_literal(span, value);
        }
        let exact: Option<i64> =
            parse_integer(text).filter(|_| !text.contains(['u', 'U', 'l', 'L'])).and_then(|it| it.try_into().ok());
        let (ty, is_literal) = (Type::Scalar(scalar), exact.is_some());
        Expression { value: Constant::of(value).convert(&ty), is_literal, exact, ..Expression::new(span, ty) }
    }

    /// What `operator` gives, if both sides are literals whose values are known.
    pub(super) fn fold_literals(
        &mut self,
        left: &Expression,
        operator: &BinaryOperator,
        right: &Expression,
    ) -> Option<Expression> {
        let span = self.since(left.span.start);
        let is_test = matches!(operator.class, Class::Comparison | Class::Logical);
        let Some((left, right)) = left.exact.zip(right.exact) else {
            let real = |side: &Expression| side.real.or(side.exact.map(|exact| exact as f64));
            let result = operator.on_floats(real(left)?, real(right)?).filter(|it| it.is_finite() && !is_test)?;
            return Some(self.folded_float(span, result));
        };
        let result = (operator.on_integers)(left, right)?;
        if !is_test {
            return Some(self.integer_literal(span, result));
        }
        self.edits.replace(span, (result != 0).to_string());
        Some(Expression { value: Some(Constant::of(result != 0)), ..Expression::new(span, Type::Scalar(Scalar::Bool)) })
    }

    pub(super) fn folded_float(&mut self, span: Span, real: f64) -> Expression {
        self.edits.replace(span, format!("({real:?})"));
        self.float_literal(span, real)
    }

    fn float_literal(&self, span: Span, real: f64) -> Expression {
        let ty = Type::Scalar(Scalar::Float);
        let (value, floats) = (Constant::of(real).convert(&ty), vec![(span.start, real)]);
        Expression { value, is_literal: true, real: Some(real), floats, ..Expression::new(span, ty) }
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

    /// A literal that is shifted is unsigned if the count is a `uint`, and signed if not.
    pub(super) fn fit_shifted(&mut self, literal: &mut Expression, count: &Expression) {
        let wanted = if count.ty.scalar() == Some(Scalar::Uint) { Scalar::Uint } else { Scalar::Int };
        if let (Type::Scalar(own @ (Scalar::Int | Scalar::Uint)), true) = (&literal.ty, literal.is_literal)
            && *own != wanted
            && count.ty != Type::Unknown
            && !count.is_literal
        {
            self.cast_to(literal, Type::Scalar(wanted));
        }
    }

    /// As [`Self::fit_literal`], for one that is converted to `to`. A float keeps all its digits for an integer.
    pub(super) fn fit_converted(&mut self, literal: &mut Expression, to: &Type) {
        // To Clang, a negative float has no unsigned value, and what uses one can be deleted.
        let is_float = literal.ty.scalar().is_some_and(Scalar::is_float) && !literal.has_effects;
        let negative = literal.value.as_ref().and_then(Constant::as_scalar).filter(|value| is_float && *value < 0.0);
        if let Some(real) =
            literal.real.or(negative).filter(|_| to.scalar().is_some_and(|it| Scalar::Bool < it && !it.is_float()))
        {
            *literal = self.integer_literal(literal.span, real as i64);
        }
        self.fit_literal(literal, to);
    }

    pub(super) fn fit_literal(&mut self, literal: &mut Expression, other: &Type) {
        let (Some(own), Some(scalar), true) = (literal.ty.scalar(), other.scalar(), literal.is_literal) else { return };
        match scalar {
            Scalar::Double if own == Scalar::Float => self.add_suffix(literal, "l"),
            Scalar::Float16 | Scalar::MinFloat | Scalar::Half if own == Scalar::Float => {
                self.add_suffix(literal, "h");
            }
            // It is unsigned only to fit 32 bits.
            Scalar::Int64 if own == Scalar::Uint => self.edits.wrap("((long)", literal.span, ")"),
            _ if literal.exact.is_some() && Scalar::Bool < scalar && scalar < own => {
                self.edits.wrap(&format!("(({scalar})"), literal.span, ")");
                literal.value = literal.exact.map(|exact| Constant::of(exact as u32));
            }
            _ => return,
        }
        literal.ty = Type::Scalar(scalar);
        literal.value = literal.value.as_ref().and_then(|value| value.convert(&literal.ty));
        (literal.is_literal, literal.exact, literal.real) = (false, None, None);
    }

    pub(super) fn add_suffix(&mut self, literal: &Expression, suffix: &str) {
        for &(index, real) in literal.floats.iter().filter(|(_, real)| real.is_finite()) {
            self.edits.set(index, format!("({real:?}{suffix})"));
        }
    }
}
