//! Operators and conversions. Clang gives several of them C's meaning where HLSL has another.

use super::{
    BinaryOperator, Constant, Parser, Span,
    constants::Class,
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
        self.fit_operand(&mut value, operator, &target.ty);
        let shifted = shifted_type(operator, &target.ty, &value.ty);
        shifted.iter().for_each(|ty| self.edits.wrap(&format!("(({ty})("), value.span, "))"));
        let (minds_sign, is_bit_field) = (matches!(operator.text, "/" | "%"), matches!(target.form, Form::BitField));
        if minds_sign {
            self.match_sign(&mut value, &target.ty);
        }
        let is_right = match (&target.ty, value.ty.scalar()) {
            _ if matches!(target.form, Form::Elements(_)) || value.ty.is_matrix() => false,
            (_, Some(other)) if minds_sign && (is_bit_field || differs_from_c(&target.ty, other)) => false,
            (Type::Scalar(_) | Type::Enum(..), _) if matches!(value.ty, Type::Vector(..)) => false,
            (Type::Scalar(Scalar::Bool), _) => operator.class == Class::Bitwise,
            (Type::Scalar(_) | Type::Enum(..), _) => true,
            (&Type::Vector(own, _), Some(other)) => {
                own != Scalar::Bool && (other <= own || operator.class == Class::Shift)
            }
            (&Type::Vector(own, _), None) => own >= Scalar::Float,
            _ => false,
        };
        if is_right {
            return Ok(());
        }
        self.needs.matrix_operators |= target.ty.may_be_matrix() || value.ty.may_be_matrix();
        if target.has_effects {
            // Clang gets `inout` wrong for Booleans, and what is not known may be those.
            if !may_be_booleans(target) {
                self.edits.replace(span, ",");
                self.edits.call(&format!("__hlsl::{}", update_function(operator)), self.since(target.span.start));
            }
            return Ok(());
        }
        let mut left = self.edits.render(target.span);
        if operator.class != Class::Bitwise && may_be_booleans(target) {
            left = format!("__hlsl::promote({left})");
        }
        let common = target.ty.common(&value.ty).scalar().filter(|_| minds_sign);
        let left_type =
            shifted.or_else(|| self.scopes.spell(&target.ty.with_scalar(common?)).filter(|_| !target.ty.is_matrix()));
        let left = left_type.map_or(left.clone(), |ty| format!("(({ty})({left}))"));
        self.edits.wrap(&format!("{left} {} (", operator.text), value.span, ")");
        self.edits.replace(span, "=");
        self.store(target, span.start, Expression::new(value.span, target.ty.common(&value.ty)));
        Ok(())
    }

    /// `++` or `--` at index `operator`, which Clang lacks for vectors and matrices.
    pub(super) fn step(&mut self, operand: Expression, operator: usize) -> Expression {
        let span = Span { start: operand.span.start.min(operator), end: self.at };
        if matches!(operand.ty, Type::Vector(..) | Type::Matrix(_) | Type::Unknown) && !operand.has_effects {
            self.needs.matrix_operators |= operand.ty.may_be_matrix();
            let (place, sign) = (self.edits.render(operand.span), &self.token(operator).text[1..]);
            let stepped = format!("({place} = {place} {sign} 1)");
            self.edits.replace(
                span,
                if operator == span.start { stepped } else { format!("__hlsl::first({place}, {stepped})") },
            );
        } else if matches!(operand.ty, Type::Vector(..) | Type::Matrix(_)) && !may_be_booleans(&operand) {
            self.needs.matrix_operators |= operand.ty.is_matrix();
            let callee = if operator == span.start { "__hlsl::update_add(" } else { "__hlsl::step_after(" };
            self.edits.set(operator, "");
            self.edits.wrap(callee, operand.span, &format!(", {}1)", &self.token(operator).text[1..]));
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
        if !(chosen.is_literal && otherwise.is_literal) {
            self.fit_literal(&mut chosen, &otherwise.ty);
            self.fit_literal(&mut otherwise, &chosen.ty);
        }
        self.match_sign(&mut chosen, &otherwise.ty);
        self.match_sign(&mut otherwise, &chosen.ty);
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
                result.floats = [&chosen.floats[..], &otherwise.floats].concat();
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
            left = self.combine(left, operator, span, right)?;
        }
    }

    fn combine(
        &mut self,
        mut left: Expression,
        operator: &BinaryOperator,
        at: Span,
        mut right: Expression,
    ) -> Result<Expression> {
        if let (Type::Matrix(matrix), &Type::Vector(_, lanes)) | (&Type::Vector(_, lanes), Type::Matrix(matrix)) =
            (&left.ty, &right.ty)
            && matrix.rows.min(matrix.columns).min(lanes) > 1
        {
            fail!(
                self.token(at.start).at,
                "`{}` cannot take a matrix and a vector; their product is `mul(a, b)`",
                operator.text
            );
        }
        if let Some(folded) = self.fold_literals(&left, operator, &right) {
            return Ok(folded);
        }
        [&mut left, &mut right].into_iter().for_each(|operand| self.make_scalar(operand));
        self.fit_operand(&mut left, operator, &right.ty);
        self.fit_operand(&mut right, operator, &left.ty);
        if operator.class == Class::Shift {
            self.fit_shifted(&mut left, &right);
        } else {
            self.match_sign(&mut left, &right.ty);
            self.match_sign(&mut right, &left.ty);
        }
        let (span, mut operands) = (self.since(left.span.start), left.ty.common(&right.ty));
        let is_scalar = left.ty.is_scalar() && right.ty.is_scalar();
        self.needs.matrix_operators |= left.ty.may_be_matrix() || right.ty.may_be_matrix();
        match operator.class {
            Class::Arithmetic | Class::Shift => {
                if may_be_booleans(&right) || operator.class == Class::Shift {
                    self.promote(&left);
                }
                if let Some(ty) = shifted_type(operator, &left.ty, &right.ty) {
                    [left.span, right.span]
                        .into_iter()
                        .for_each(|span| self.edits.wrap(&format!("(({ty})("), span, "))"));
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
        let floats = if is_literal { [&left.floats[..], &right.floats].concat() } else { Vec::new() };
        Ok(Expression { value, is_literal, floats, ..Expression::of(span, ty, [&left, &right]) })
    }

    /// Clang computes with Booleans in one bit, and HLSL as integers.
    fn promote(&mut self, operand: &Expression) {
        if may_be_booleans(operand) {
            self.edits.call("__hlsl::promote", operand.span);
        }
    }

    pub(super) fn unary(&mut self) -> Result<Expression> {
        let (start, text) = (self.at, self.peek().text);
        if text == "(" && self.is_cast() {
            return self.cast();
        } else if !matches!(text, "+" | "-" | "~" | "!" | "++" | "--") {
            return self.postfix();
        }
        self.advance();
        let mut operand = self.nested(Self::unary)?;
        if text.len() == 2 {
            return Ok(self.step(operand, start));
        }
        self.make_scalar(&mut operand);
        self.needs.matrix_operators |= operand.ty.may_be_matrix();
        match (text, operand.exact) {
            ("-", Some(exact)) => return Ok(self.integer_literal(self.since(start), exact.wrapping_neg())),
            ("~", Some(exact)) => return Ok(self.integer_literal(self.since(start), !exact)),
            ("-", _) if let Some(real) = operand.real.filter(|real| real.is_finite()) => {
                return Ok(self.folded_float(self.since(start), -real));
            }
            ("!", _) => {}
            _ => self.promote(&operand),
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
        Ok(Expression {
            value,
            is_literal,
            floats: operand.floats.clone(),
            ..Expression::of(self.since(start), ty, [&operand])
        })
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
        self.fit_converted(&mut operand, &ty);
        self.gather_bit_fields(&operand, &ty)?;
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

    /// DXC's cast of a struct that starts with bit-fields gives their whole integer, and Clang's only the first.
    fn gather_bit_fields(&mut self, operand: &Expression, to: &Type) -> Result<()> {
        let (&Type::Struct(id), Some(_)) = (&operand.ty, to.scalar()) else { return Ok(()) };
        let fields = &self.scopes[id].fields;
        let Some(word) = fields.first().filter(|first| first.qualifiers.bits.is_some()).map(|first| &first.ty) else {
            return Ok(());
        };
        let Some(word) = word
            .scalar()
            .filter(|_| to.is_scalar() && size_of(&self.scopes, &operand.ty) == size_of(&self.scopes, word))
        else {
            let at = self.token(operand.span.start).at;
            fail!(at, "a struct of bit-fields can be cast only to a scalar, and only if they all fit one integer");
        };
        let width = fields.iter().filter_map(|field| field.qualifiers.bits).map(|bits| bits.width).sum::<u32>();
        let mask = u64::MAX >> (64 - width.clamp(1, 64));
        self.edits.wrap(&format!("(({word}){mask:#x} & __builtin_bit_cast({word}, "), operand.span, "))");
        Ok(())
    }

    /// Converts implicitly. Clang does so for all but matrices, which are structs to it.
    pub(super) fn convert(&mut self, mut value: Expression, to: &Type) -> Expression {
        if matches!(to, Type::Scalar(_) | Type::Vector(..)) && value.ty != *to {
            self.make_scalar(&mut value);
        }
        self.fit_converted(&mut value, to);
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
            // Clang can pass it, but not copy it otherwise.
            (_, Type::Struct(_), Form::This) => self.edits.wrap("__hlsl::first(", value.span, ", 0)"),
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
    /// It also computes with an unsigned bit-field as an `int`.
    pub(super) fn make_scalar(&mut self, operand: &mut Expression) {
        if let (&(Type::Vector(scalar, 1) | Type::Enum(_, scalar)), _) | (&Type::Scalar(scalar), Form::BitField) =
            (&operand.ty, &operand.form)
        {
            self.cast_to(operand, Type::Scalar(scalar));
        }
    }

    /// Makes a signed operand unsigned if the other is, where C would keep its sign because it is the wider.
    pub(super) fn match_sign(&mut self, operand: &mut Expression, other: &Type) {
        if let (Some(own), Some(other), false) = (operand.ty.scalar(), other.scalar(), operand.ty.is_matrix())
            && other < own
            && differs_from_c(&operand.ty, other)
        {
            self.cast_to(operand, operand.ty.with_scalar(own.common(other)));
        }
    }

    /// `ty` is a scalar or a vector.
    pub(super) fn cast_to(&mut self, operand: &mut Expression, ty: Type) {
        self.edits.wrap(&format!("(({})(", self.scopes.spell(&ty).unwrap_or_default()), operand.span, "))");
        operand.value = operand.value.as_ref().and_then(|value| value.convert(&ty));
        (operand.ty, operand.form) = (ty, Form::Plain);
    }
}

/// Whether C would convert such operands to another type than HLSL does.
fn differs_from_c(one: &Type, other: Scalar) -> bool {
    one.scalar().is_some_and(|one| one.common(other) != one.max(other))
}

/// The type for both sides of a shift by a vector. Clang would take the sign from the right, and refuse another width.
fn shifted_type(operator: &BinaryOperator, left: &Type, right: &Type) -> Option<String> {
    let (Class::Shift, Type::Vector(..), Type::Vector(_, lanes)) = (operator.class, right, left.common(right)) else {
        return None;
    };
    Some(format!("hlsl::vector<{}, {lanes}>", promoted(left.scalar()?)))
}

/// The prelude's function for `operator` and `=`, which evaluates its left side once.
fn update_function(operator: &BinaryOperator) -> String {
    const NAMES: [(&str, &str); 10] = [
        ("+", "add"),
        ("-", "subtract"),
        ("*", "multiply"),
        ("/", "divide"),
        ("%", "remainder"),
        ("&", "and"),
        ("|", "or"),
        ("^", "xor"),
        ("<<", "left"),
        (">>", "right"),
    ];
    format!("update_{}", NAMES.iter().find(|row| row.0 == operator.text).map_or("", |row| row.1))
}

fn may_be_booleans(operand: &Expression) -> bool {
    operand.ty == Type::Unknown || operand.ty.scalar() == Some(Scalar::Bool)
}

fn promoted(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::Int } else { scalar }
}
