//! Literals, names, members and subscripts.

use super::{Constant, Parser, Root, Span, type_names::Name};
use crate::{
    diagnostic::{Fault, Result, fail},
    interface::{self, GlobalId},
    lexer::Kind,
    scopes::{Entity, Variable},
    types::{Counter, ResourceClass, Scalar, Type},
};

#[derive(Clone)]
pub(super) struct Expression {
    pub span: Span,
    pub ty: Type,
    pub value: Option<Constant>,
    /// Whether it is made only of numbers without a suffix.
    pub is_literal: bool,
    /// Its value, if all of those numbers are integers.
    pub exact: Option<i64>,
    /// Its value, if some are floats.
    pub real: Option<f64>,
    /// The floats without a suffix that its value is made of, each with the index of its token.
    pub floats: Vec<(usize, f64)>,
    /// Whether evaluating it twice could differ from once.
    pub has_effects: bool,
    pub form: Form,
    /// `None` unless it names one place in memory.
    pub root: Option<Root>,
}

/// What an operator or a call needs to know of how its operand is written.
#[derive(Clone, Default)]
pub(super) enum Form {
    #[default]
    Plain,
    This,
    /// A resource of the host's, or an element of an array of them.
    Resource(GlobalId),
    /// One lane of a vector, by the text of its index.
    Lane {
        vector: Span,
        index: String,
    },
    BitField,
    /// A texel of a writable image, with the index of its `[`.
    Texel {
        open: usize,
    },
    /// Several elements of a matrix, with the text that lists them.
    Elements(String),
    /// An initializer in braces, with how many numbers it has if that is known.
    List(Option<u32>),
}

impl Form {
    fn of(variable: &Variable) -> Self {
        if variable.is_bit_field { Self::BitField } else { Self::Plain }
    }
}

impl Expression {
    pub fn new(span: Span, ty: Type) -> Self {
        Self {
            span,
            ty,
            value: None,
            is_literal: false,
            exact: None,
            real: None,
            floats: Vec::new(),
            has_effects: false,
            form: Form::Plain,
            root: None,
        }
    }

    /// One that is computed from `operands`.
    pub fn of<'e>(span: Span, ty: Type, operands: impl IntoIterator<Item = &'e Self>) -> Self {
        Self { has_effects: operands.into_iter().any(|operand| operand.has_effects), ..Self::new(span, ty) }
    }

    /// The lanes of `items`, one after another.
    pub fn list(span: Span, items: &[Self]) -> Self {
        let lanes = items.iter().map(|item| item.value.as_ref().map(|value| &value.0[..])).collect::<Option<Vec<_>>>();
        Self {
            value: lanes.map(|lanes| Constant(lanes.concat().into())),
            form: Form::List(None),
            floats: items
                .iter()
                .filter(|it| it.is_literal || matches!(it.form, Form::List(_)))
                .flat_map(|it| it.floats.clone())
                .collect(),
            ..Self::of(span, Type::Unknown, items)
        }
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        let mut expression = self.assignment()?;
        while self.eat(",") {
            let next = self.assignment()?;
            expression = Expression::of(self.since(expression.span.start), next.ty.clone(), [&expression, &next]);
        }
        Ok(expression)
    }

    /// More is constant to HLSL than to Clang, such as a `const float` or a lane of a vector. So Clang gets the value.
    pub(super) fn constant_expression(&mut self) -> Result<Expression> {
        let expression = self.conditional()?;
        if let (Type::Scalar(scalar) | Type::Vector(scalar, 1), Some(value)) =
            (&expression.ty, expression.value.as_ref().and_then(Constant::as_scalar))
            && value.fract() == 0.0
            && *scalar != Scalar::Bool
        {
            self.edits.replace(expression.span, format!("{value}{}", if *scalar == Scalar::Uint { "u" } else { "" }));
        }
        Ok(expression)
    }

    pub(super) fn unsigned_constant(&mut self) -> Result<u32> {
        let at = self.position();
        match self.constant_expression()?.value.as_ref().and_then(Constant::as_scalar) {
            Some(value @ 0.0..) => Ok(value as u32),
            Some(_) => fail!(at, "this cannot be negative"),
            None => fail!(at, "this must be a constant: a number, a `static const` variable, or arithmetic on those"),
        }
    }

    /// Between brackets, where `>` compares again. Reads the closing one.
    pub(super) fn enclosed(&mut self, close: &str) -> Result<Expression> {
        let outer = std::mem::take(&mut self.in_template_arguments);
        let expression = self.nested(Self::expression)?;
        self.in_template_arguments = outer;
        self.expect(close)?;
        Ok(expression)
    }

    pub(super) fn postfix(&mut self) -> Result<Expression> {
        let mut operand = self.primary()?;
        loop {
            operand = match self.peek().text {
                "." => self.member(operand)?,
                "[" => self.subscript(operand)?,
                "(" => {
                    let arguments = self.arguments()?;
                    Expression {
                        has_effects: true,
                        ..Expression::of(self.since(operand.span.start), Type::Unknown, &arguments)
                    }
                }
                "++" | "--" => {
                    self.advance();
                    self.step(operand, self.at - 1)
                }
                _ => return Ok(self.note_escape(operand)),
            };
        }
    }

    /// A buffer that is passed or copied takes its counter along.
    fn note_escape(&mut self, operand: Expression) -> Expression {
        if let (Form::Resource(global), Type::Resource(resource, _)) = (&operand.form, operand.ty.without_arrays().0)
            && resource.class == ResourceClass::Structured(Counter::IfUsed)
        {
            self.uses.counters.push(*global);
        }
        operand
    }

    fn primary(&mut self) -> Result<Expression> {
        let (start, token) = (self.at, self.peek());
        match (token.kind, token.text) {
            (Kind::Number, _) => Ok(self.literal()),
            (Kind::Quoted, _) => {
                while self.peek().kind == Kind::Quoted {
                    self.advance();
                }
                Ok(Expression::new(self.since(start), Type::Void))
            }
            (_, "(") => {
                self.advance();
                let inner = self.enclosed(")")?;
                // What is done with these must reach them, and they bind tightest anyway.
                if matches!(inner.form, Form::Lane { .. } | Form::BitField) {
                    [start, self.at - 1].into_iter().for_each(|bracket| self.edits.set(bracket, ""));
                    return Ok(inner);
                }
                let form = if let Form::Resource(_) = inner.form { inner.form.clone() } else { Form::Plain };
                Ok(Expression { span: self.since(start), form, ..inner })
            }
            (_, "true" | "false") => {
                self.advance();
                let value = Some(Constant::of(token.text == "true"));
                Ok(Expression { value, ..Expression::new(self.since(start), Type::Scalar(Scalar::Bool)) })
            }
            (_, "sizeof") => self.size_of(),
            _ if self.type_end(start).is_some() => self.construction(),
            (Kind::Identifier, _) | (_, "::") => {
                let mut name = self.name()?;
                if name.entity.is_none() && name.qualifier.is_none() && !self.is("(") {
                    name.entity = self.revive_loop_variable(name.text);
                }
                self.named(name)
            }
            _ => self.expected("an expression"),
        }
    }

    /// Clang packs structs without alignment, and DXC does not.
    fn size_of(&mut self) -> Result<Expression> {
        let start = self.expect("sizeof")?;
        let names_type = self.is("(") && self.starts_abstract_type(self.at + 1).is_some();
        let ty = match names_type {
            true => {
                self.advance();
                self.list(")", Self::abstract_type)?.pop().unwrap_or(Type::Unknown)
            }
            false => self.nested(Self::unary)?.ty,
        };
        let (span, size) = (self.since(start), interface::size_of(&self.scopes, &ty));
        match size {
            Some(size) => self.edits.replace(span, format!("{size}u")),
            None if names_type => {
                self.edits.set(start, "__hlsl::SizeOf");
                self.edits.set(start + 1, "<");
                self.edits.set(span.end - 1, " >::value");
            }
            None => {
                self.edits.set(start, "__hlsl::SizeOf<__hlsl::Plain<decltype(");
                self.edits.after(span.end - 1, ")> >::value");
            }
        }
        Ok(Expression { value: size.map(Constant::of), ..Expression::new(span, Type::Scalar(Scalar::Uint)) })
    }

    fn named(&mut self, name: Name<'a>) -> Result<Expression> {
        let last = name.span.end - 1;
        match &name.entity {
            Some(Entity::Variable(this)) if name.text == "this" => {
                Ok(Expression { form: Form::This, ..Expression::new(name.span, this.ty.clone()) })
            }
            // A variable called `distance` does not hide the intrinsic from a call.
            Some(Entity::Variable(variable))
                if !self.is("(") || matches!(variable.ty, Type::Struct(_) | Type::Unknown) =>
            {
                let (value, form, root) = (variable.value.clone(), Form::of(variable), variable.root);
                let mut expression =
                    Expression { value, form, root, ..Expression::new(name.span, variable.ty.clone()) };
                if let Some(global) = variable.global {
                    self.globals.mark_used(global);
                    self.edits.after(last, "()");
                    expression.form = Form::Resource(global);
                }
                Ok(expression)
            }
            Some(Entity::Unsupported(reason)) => {
                let at = self.token(last).at;
                self.uses.lack.get_or_insert_with(|| Fault::new(at, &**reason));
                Ok(Expression::new(name.span, Type::Unknown))
            }
            Some(Entity::Template(_)) => {
                self.at = name.span.start;
                self.abstract_type()?;
                Ok(Expression::new(self.since(name.span.start), Type::Unknown))
            }
            _ => self.call(name),
        }
    }

    fn member(&mut self, base: Expression) -> Result<Expression> {
        self.advance();
        let is_template = self.eat("template");
        let (index, name) = (self.at, self.name()?.text);
        let takes_arguments = is_template || matches!(name, "Load" | "Store") || self.method_templates.contains(name);
        if self.is("(") || self.is("<") && takes_arguments {
            return self.method_call(base, index, is_template);
        }
        let mut member = Expression::of(self.since(base.span.start), Type::Unknown, [&base]);
        match &base.ty {
            &Type::Struct(id) => {
                if let Some(Entity::Variable(field)) = self.scopes.member(self.scopes[id].scope, name) {
                    (member.ty, member.value) = (field.ty.clone(), field.value.clone());
                    (member.form, member.root) = (Form::of(field), field.root.and(base.root));
                }
            }
            &(Type::Scalar(scalar) | Type::Vector(scalar, _)) if let Some(lanes) = swizzle(name) => {
                member.ty = Type::vector(scalar, lanes.len() as u8);
                let pick =
                    |value: &Constant| lanes.iter().map(|&lane| value.0.get(lane).copied()).collect::<Option<_>>();
                member.value = base.value.as_ref().and_then(pick).map(Constant);
                match lanes[..] {
                    [0] if base.ty.is_scalar() => {
                        self.edits.remove(self.since(base.span.end));
                        (member.form, member.root) = (base.form, base.root);
                    }
                    [lane] => {
                        member.form = Form::Lane { vector: base.span, index: lane.to_string() };
                        member.root = base.root;
                    }
                    _ => {}
                }
            }
            Type::Matrix(_) | Type::Unknown if let Some(cells) = matrix_swizzle(name) => {
                member.ty = base.ty.scalar().map_or(Type::Unknown, |scalar| Type::vector(scalar, cells.len() as u8));
                if let [(row, column)] = cells[..] {
                    self.edits.set(index, format!("rows[{row}][{column}]"));
                } else {
                    let list =
                        cells.iter().map(|(row, column)| (4 * row + column).to_string()).collect::<Vec<_>>().join(", ");
                    self.edits.set(index, format!("template get<{list}>()"));
                    member.form = Form::Elements(list);
                }
            }
            Type::Unknown => member.root = base.root,
            Type::Resource(..) if matches!(name, "mips" | "sample") => self.edits.after(index, "()"),
            _ => {}
        }
        Ok(member)
    }

    fn subscript(&mut self, base: Expression) -> Result<Expression> {
        let open = self.expect("[")?;
        let index = self.enclosed("]")?;
        let mut element = Expression::of(self.since(base.span.start), Type::Unknown, [&base, &index]);
        let constant = |lanes: u32| base.value.as_ref()?.element(index.value.as_ref()?, lanes);
        match &base.ty {
            Type::Array(inner, _) => {
                (element.ty, element.form) = (Type::clone(inner), base.form.clone());
                element.root = base.root;
                element.value = self.scopes.scalar_count(inner).and_then(constant);
            }
            Type::Matrix(matrix) => {
                (element.ty, element.root) = (Type::Vector(matrix.scalar, matrix.columns), base.root);
                self.edits.before(open, ".rows");
            }
            &Type::Vector(scalar, _) => (element.ty, element.value) = (Type::Scalar(scalar), constant(1)),
            Type::Resource(resource, inner) => {
                element.ty = Type::clone(inner);
                element.root = matches!(resource.class, ResourceClass::Structured(_)).then_some(Root::Shared);
                if resource.is_writable && matches!(resource.class, ResourceClass::Image { .. }) {
                    element.form = Form::Texel { open };
                }
            }
            _ => {}
        }
        // HLSL takes any number as an index, and the first of a vector.
        let is_builtin = matches!(base.ty, Type::Array(..) | Type::Matrix(_) | Type::Vector(..));
        if is_builtin && !(index.ty.is_scalar() && index.ty.scalar().is_some_and(|scalar| !scalar.is_float())) {
            self.edits.wrap("(unsigned int)(", index.span, ")");
        }
        if let Type::Vector(..) = base.ty {
            element.form = Form::Lane { vector: base.span, index: self.edits.render(index.span) };
            element.root = base.root;
        }
        Ok(element)
    }
}

/// The lanes that `xy` or `rgb` names.
fn swizzle(name: &str) -> Option<Vec<usize>> {
    let lanes = |letters: &str| name.chars().map(|letter| letters.find(letter)).collect::<Option<Vec<_>>>();
    lanes("xyzw").or_else(|| lanes("rgba")).filter(|lanes| lanes.len() <= 4)
}

/// The rows and columns that `_m00_m11` or `_11_22` names.
fn matrix_swizzle(name: &str) -> Option<Vec<(u8, u8)>> {
    let cell = |part: &str| match *part.as_bytes() {
        [b'm', row @ b'0'..=b'3', column @ b'0'..=b'3'] => Some((row - b'0', column - b'0')),
        [row @ b'1'..=b'4', column @ b'1'..=b'4'] => Some((row - b'1', column - b'1')),
        _ => None,
    };
    name.strip_prefix('_')?.split('_').map(cell).collect::<Option<Vec<_>>>().filter(|cells| cells.len() <= 4)
}
