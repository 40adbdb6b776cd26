//! Operators and conversions. Clang gives several of them C's meaning where HLSL has another.

use super::{
    BinaryOperator, Constant, Parser, Span,
    constants::{Class, is_plain_float},
    expressions::{Expression, Form},
};
use crate::{
    diagnostic::{Result, fail},
    interface::size_of,
    lexer::Kind,
    types::{Scalar, Type},
};

impl Parser<'_, '_> {
    /// The next operator, which is two tokens if it starts with `>>`.
    fn operator(&self) -> (&'static str, Span) {
        const TEXTS: [&str; 29] = [
            "*", "/", "%", "+", "-", "<<", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&", "||", "=", "*=",
            "/=", "%=", "+=", "-=", "<<=", "&=", "^=", "|=", "?", ",",
        ];
        let (first, second) = (self.peek(), self.token(self.at + 1));
        let both = Span { start: self.at, end: self.at + 2 };
        match (first.text, second.text) {
            (">", _) if self.in_template_arguments => ("", both),
            (">", ">") if !second.follows_space => (">>", both),
            (">", ">=") if !second.follows_space => (">>=", both),
            (text, _) if first.kind == Kind::Punctuator => {
                (TEXTS.into_iter().find(|&known| known == text).unwrap_or_default(), Span::of(self.at))
            }
            _ => ("", both),
        }
    }

    pub(super) fn assignment(&mut self) -> Result<Expression> {
        let target = self.conditional()?;
        let (text, operator_span) = self.operator();
        let Some(compound) = text.strip_suffix('=').map(BinaryOperator::from_text) else { return Ok(target) };
        self.at = operator_span.end;
        let value =
            self.nested(if compound.is_none() && self.is("{") { Self::initial_value } else { Self::assignment })?;
        match compound {
            Some(operator) => self.compound_assignment(&target, operator, operator_span, value)?,
            None => self.store(&target, operator_span.start, value),
        }
        Ok(Expression { has_effects: true, ..Expression::new(self.since(target.span.start), target.ty) })
    }

    /// `equals` is the index of the `=`.
    fn store(&mut self, target: &Expression, equals: usize, value: Expression) {
        let value = self.convert(value, &target.ty);
        let last = target.span.end - 1;
        match &target.form {
            // Through a reference, a texel of three channels would be read to keep its fourth.
            &Form::Texel { open } => {
                self.edits.set(open, ".store(");
                self.edits.set(last, ",");
            }
            Form::Elements(list) => self.edits.set(last, format!("template set<{list}>(")),
            _ => return,
        }
        self.edits.set(equals, "");
        self.edits.after(value.span.end - 1, ")");
    }

    /// Clang converts the right side to the type of a vector on the left first, so that `int2 v *= 0.5` gives zero.
    fn compound_assignment(
        &mut self,
        target: &Expression,
        operator: &BinaryOperator,
        span: Span,
        mut value: Expression,
    ) -> Result<()> {
        self.make_scalar(&mut value);
        self.fit_literal(&mut value, &target.ty);
        let is_right = match (&target.ty, value.ty.scalar()) {
            _ if matches!(target.form, Form::Elements(_)) || value.ty.is_matrix() => false,
            (Type::Scalar(_) | Type::Enum(..), _) => true,
            (&Type::Vector(own, _), Some(other)) => {
                own != Scalar::Bool && (other <= own || operator.class == Class::Shift)
            }
            (&Type::Vector(own, _), None) => own >= Scalar::Float,
            _ => false,
        };
        if is_right {
            return Ok(());
        } else if target.has_effects {
            if matches!((&target.ty, value.ty.scalar()), (Type::Vector(own, _), Some(other)) if own.is_float() != other.is_float())
                || target.ty.is_matrix()
            {
                let at = self.token(span.start).at;
                fail!(
                    at,
                    "Clang lacks `{}=` for these types unless its left side has no call, `++` or `--`",
                    operator.text
                );
            }
            return Ok(());
        }
        self.needs.matrix_operators |= target.ty.may_be_matrix() || value.ty.may_be_matrix();
        let left = self.edits.render(target.span);
        self.edits.wrap(&format!("{left} {} (", operator.text), value.span, ")");
        self.edits.replace(span, "=");
        self.store(target, span.start, Expression::new(value.span, target.ty.common(&value.ty)));
        Ok(())
    }

    /// `++` or `--` at index `operator`, which Clang lacks for vectors and matrices.
    pub(super) fn step(&mut self, operand: Expression, operator: usize) -> Expression {
        let span = Span { start: operand.span.start.min(operator), end: self.at };
        if matches!(operand.ty, Type::Vector(..) | Type::Matrix(_)) && !operand.has_effects {
            self.needs.matrix_operators |= operand.ty.is_matrix();
            let (place, sign) = (self.edits.render(operand.span), &self.token(operator).text[1..]);
            let stepped = format!("({place} = {place} {sign} 1)");
            self.edits.replace(
                span,
                if operator == span.start { stepped } else { format!("__hlsl::first({place}, {stepped})") },
            );
        }
        Expression { has_effects: true, ..Expression::new(span, operand.ty) }
    }

    pub(super) fn conditional(&mut self) -> Result<Expression> {
        let condition = self.binary(0)?;
        let question = self.at;
        if !self.eat("?") {
            return Ok(condition);
        }
        let mut chosen = self.enclosed(":")?;
        let (colon, mut otherwise) = (self.at - 1, self.nested(Self::assignment)?);
        if chosen.ty != otherwise.ty {
            [&mut chosen, &mut otherwise].into_iter().for_each(|branch| self.make_scalar(branch));
        }
        self.fit_literal(&mut chosen, &otherwise.ty);
        self.fit_literal(&mut otherwise, &chosen.ty);
        let span = self.since(condition.span.start);
        let ty = if chosen.ty == otherwise.ty { chosen.ty.clone() } else { chosen.ty.common(&otherwise.ty) };
        let mut result = Expression::of(span, ty, [&condition, &chosen, &otherwise]);
        match condition.ty {
            // Clang would test the sign bits of integers, and only the first of several floats.
            Type::Vector(..) | Type::Matrix(_) => {
                result.ty = result.ty.common(&condition.ty.with_scalar(Scalar::Bool));
                self.edits.set(question, ",");
                self.edits.set(colon, ",");
                self.call_intrinsic("select", span, &[&condition, &chosen, &otherwise]);
            }
            Type::Unknown => {
                result.ty = Type::Unknown;
                self.edits.call("__hlsl::truth", condition.span);
            }
            _ => {
                result.is_literal = chosen.is_literal && otherwise.is_literal;
                let [chosen, otherwise] = [chosen, otherwise].map(|branch| self.convert(branch, &result.ty).value);
                let holds = condition.value.as_ref().and_then(Constant::as_scalar);
                result.value = holds.and_then(|holds| if holds != 0.0 { chosen } else { otherwise });
            }
        }
        Ok(result)
    }

    fn binary(&mut self, weakest: u8) -> Result<Expression> {
        let mut left = self.unary()?;
        loop {
            let (text, span) = self.operator();
            let Some(operator) = BinaryOperator::from_text(text).filter(|it| it.precedence >= weakest) else {
                return Ok(left);
            };
            self.at = span.end;
            let right = self.binary(operator.precedence + 1)?;
            left = self.combine(left, operator, span, right);
        }
    }

    fn combine(
        &mut self,
        mut left: Expression,
        operator: &BinaryOperator,
        at: Span,
        mut right: Expression,
    ) -> Expression {
        [&mut left, &mut right].into_iter().for_each(|operand| self.make_scalar(operand));
        self.fit_literal(&mut left, &right.ty);
        self.fit_literal(&mut right, &left.ty);
        let (span, mut operands) = (self.since(left.span.start), left.ty.common(&right.ty));
        let may_be_booleans = |it: &Expression| it.ty.scalar().is_none_or(|scalar| scalar == Scalar::Bool);
        let is_scalar = left.ty.is_scalar() && right.ty.is_scalar();
        self.needs.matrix_operators |= left.ty.may_be_matrix() || right.ty.may_be_matrix();
        match operator.class {
            Class::Arithmetic | Class::Shift => {
                // Clang adds vectors of Booleans in one bit.
                if !is_scalar && may_be_booleans(&left) && (may_be_booleans(&right) || operator.class == Class::Shift) {
                    self.edits.call("__hlsl::promote", left.span);
                }
                let scalar = if operator.class == Class::Shift { left.ty.scalar() } else { operands.scalar() };
                operands = scalar.map_or(Type::Unknown, |scalar| operands.with_scalar(promoted(scalar)));
            }
            // Clang's comparison of vectors gives -1 for true.
            Class::Comparison if !is_scalar => self.edits.call("__hlsl::truth", span),
            // Before HLSL 2021 these took vectors, lane by lane.
            Class::Logical if [&left, &right].iter().any(|it| matches!(it.ty, Type::Vector(..) | Type::Matrix(_))) => {
                self.edits.replace(at, ",");
                self.call_intrinsic(if operator.text == "&&" { "and" } else { "or" }, span, &[&left, &right]);
                operands = operands.with_scalar(Scalar::Bool);
            }
            Class::Logical => operands = Type::Scalar(Scalar::Bool),
            Class::Comparison | Class::Bitwise => {}
        }
        let value = left.value.as_ref().zip(right.value.as_ref()).and_then(|(a, b)| a.combine(operator, b, &operands));
        let ty = if operator.class == Class::Comparison { operands.with_scalar(Scalar::Bool) } else { operands };
        let is_literal = left.is_literal && right.is_literal && operator.class == Class::Arithmetic;
        Expression { value, is_literal, ..Expression::of(span, ty, [&left, &right]) }
    }

    pub(super) fn unary(&mut self) -> Result<Expression> {
        let (start, text) = (self.at, self.peek().text);
        if text == "(" && self.is_cast() {
            return self.cast();
        } else if !matches!(text, "+" | "-" | "~" | "!" | "++" | "--") {
            return self.postfix();
        }
        self.advance();
        let operand = self.nested(Self::unary)?;
        if text.len() == 2 {
            return Ok(self.step(operand, start));
        }
        self.needs.matrix_operators |= operand.ty.may_be_matrix();
        if text != "!" && matches!(operand.ty, Type::Vector(Scalar::Bool, _) | Type::Unknown) {
            self.edits.call("__hlsl::promote", operand.span);
        }
        let scalar = operand.ty.scalar().map(|scalar| if text == "!" { Scalar::Bool } else { promoted(scalar) });
        let ty = scalar.map_or(Type::Unknown, |scalar| operand.ty.with_scalar(scalar));
        let fold = |lane: &f64| match text {
            "+" => *lane,
            "-" => -lane,
            "~" => f64::from(!(*lane as i64 as u32)),
            _ => (*lane == 0.0).into(),
        };
        let value = operand.value.as_ref().and_then(|value| Constant(value.0.iter().map(fold).collect()).convert(&ty));
        let is_literal = operand.is_literal && text != "!";
        Ok(Expression { value, is_literal, ..Expression::of(self.since(start), ty, [&operand]) })
    }

    fn is_cast(&self) -> bool {
        let Some(mut end) = self.starts_abstract_type(self.at + 1) else { return false };
        while self.token(end).text == "[" {
            end = self.after_brackets(end).unwrap_or(end + 1);
        }
        self.token(end).text == ")"
    }

    fn cast(&mut self) -> Result<Expression> {
        let open = self.expect("(")?;
        let ty = self.abstract_type()?;
        let close = self.expect(")")?;
        let mut operand = self.nested(Self::unary)?;
        self.fit_literal(&mut operand, &ty);
        // A cast of a struct takes its first numbers, and a cast of a matrix its upper left corner.
        if ty.may_be_matrix() && operand.ty.may_be_matrix() {
            self.edits.set(open, "__hlsl::convert<");
            self.edits.set(close, " >(");
            self.edits.after(self.at - 1, ")");
        } else if ty.may_be_instance() {
            self.edits.wrap("__hlsl::Complete< ", Span { start: open + 1, end: close }, " >");
        }
        let value = operand.value.as_ref().and_then(|value| value.convert(&ty));
        Ok(Expression { value, ..Expression::of(self.since(open), ty, [&operand]) })
    }

    /// Converts implicitly. Clang does so for all but matrices, which are structs to it.
    pub(super) fn convert(&mut self, mut value: Expression, to: &Type) -> Expression {
        if matches!(to, Type::Scalar(_) | Type::Vector(..)) && value.ty != *to {
            self.make_scalar(&mut value);
        }
        self.fit_literal(&mut value, to);
        let involves_matrix = to.is_matrix() || value.ty.is_matrix() && to.scalar().is_some();
        let is_number =
            value.ty.scalar().is_some() || value.ty == Type::Unknown && !matches!(value.form, Form::List(_));
        if involves_matrix && is_number && value.ty != *to {
            if let (Type::Matrix(from), Type::Matrix(to)) = (&value.ty, to)
                && from.rows >= to.rows
                && from.columns >= to.columns
                && (from.rows, from.columns) != (to.rows, to.columns)
            {
                self.warn(self.token(value.span.start).at, "implicit conversion truncates matrix");
            }
            self.edits.call(&format!("__hlsl::convert<{} >", self.scopes.spell(to).unwrap_or_default()), value.span);
        }
        match (&value.ty, to, &value.form) {
            // Clang crashes on a scalar in braces.
            (_, Type::Scalar(_) | Type::Enum(..), Form::List(_)) => self.remove_braces(value.span),
            // Before HLSL 2021, a struct became any other of the same numbers.
            (Type::Struct(from), Type::Struct(wanted), _)
                if from != wanted && size_of(&self.scopes, &value.ty) == size_of(&self.scopes, to) =>
            {
                self.edits.call(&format!("({})", self.scopes.spell(to).unwrap_or_default()), value.span);
            }
            _ => {}
        }
        Expression { ty: to.clone(), value: value.value.as_ref().and_then(|constant| constant.convert(to)), ..value }
    }

    /// Clang cuts a vector short where it meets one of a single lane, and crashes on some operators of an enum.
    fn make_scalar(&mut self, operand: &mut Expression) {
        if let Type::Vector(scalar, 1) | Type::Enum(_, scalar) = operand.ty {
            self.edits.wrap(&format!("(({scalar})("), operand.span, "))");
            operand.ty = Type::Scalar(scalar);
        }
    }

    /// To DXC, `0.1` has the precision of what it meets. To Clang it is a `float`.
    pub(super) fn fit_literal(&mut self, literal: &mut Expression, other: &Type) {
        let (scalar, suffix) = match other.scalar() {
            _ if !literal.is_literal || literal.ty != Type::Scalar(Scalar::Float) => return,
            Some(Scalar::Double) => (Scalar::Double, "l"),
            Some(Scalar::Float16) => (Scalar::Float16, "h"),
            _ => return,
        };
        for index in literal.span.start..literal.span.end {
            let token = self.token(index);
            if token.kind == Kind::Number && is_plain_float(token.text) {
                self.edits.set(index, format!("{}{suffix}", token.text));
            }
        }
        (literal.ty, literal.value, literal.is_literal) = (Type::Scalar(scalar), None, false);
    }
}

fn promoted(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::Int } else { scalar }
}
