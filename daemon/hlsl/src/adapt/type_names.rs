//! Qualified names, and the names of types.

use std::rc::Rc;

use super::{Constant, Parser, Qualifiers, Span, intrinsics};
use crate::{
    diagnostic::{Result, fail},
    lexer::Kind,
    scopes::{Entity, ScopeId, Scopes},
    types::{Length, Matrix, Needs16Bits, ResourceType, Scalar, Type},
};

/// A name such as `a::b::c`, up to any template's arguments.
pub(super) struct Name<'a> {
    pub span: Span,
    /// Its last part.
    pub text: &'a str,
    /// `None` unless the shader declares it.
    pub entity: Option<Entity<'a>>,
    /// The part before the last.
    pub qualifier: Option<&'a str>,
    /// The scope that its qualifier stands for.
    pub scope: Option<ScopeId>,
}

/// An argument of a template.
pub(super) enum Argument {
    Type(Type),
    Value(Type, Option<Constant>),
}

const TYPE_KEYWORDS: [&str; 10] =
    ["void", "vector", "matrix", "unsigned", "string", "struct", "class", "enum", "typename", "decltype"];

impl<'a> Parser<'a, '_> {
    pub(super) fn name_at(&self, start: usize) -> Option<Name<'a>> {
        let is_absolute = self.token(start).text == "::";
        let (mut index, mut scope, mut qualifier) =
            (start + usize::from(is_absolute), is_absolute.then_some(Scopes::GLOBAL), None);
        loop {
            let text = Some(self.token(index)).filter(|token| token.is_identifier())?.text;
            let entity = match (scope, qualifier) {
                (Some(scope), _) => self.scopes.member(scope, text),
                (None, None) => self.scopes.find(text),
                (None, Some(_)) => None,
            };
            if self.token(index + 1).text != "::" || !self.token(index + 2).is_identifier() {
                return Some(Name {
                    span: Span { start, end: index + 1 },
                    text,
                    entity: entity.cloned(),
                    qualifier,
                    scope,
                });
            }
            scope = match entity {
                Some(&Entity::Namespace(scope) | &Entity::Type(_, Some(scope))) => Some(scope),
                _ => None,
            };
            let says_template = self.token(index + 2).text == "template";
            (index, qualifier) = (index + 2 + usize::from(says_template), Some(text));
        }
    }

    pub(super) fn name(&mut self) -> Result<Name<'a>> {
        let Some(name) = self.name_at(self.at) else { return self.expected("a name") };
        self.at = name.span.end;
        Ok(name)
    }

    pub(super) fn is_constant_name(&self, name: &str) -> bool {
        matches!(self.scopes.find(name), Some(Entity::Variable(variable)) if variable.value.is_some())
    }

    /// The index after the type that starts at `start`, if one does. Nothing is read or edited.
    pub(super) fn type_end(&self, start: usize) -> Option<usize> {
        let name = self.name_at(start)?;
        let is_type = match &name.entity {
            Some(entity) => matches!(entity, Entity::Type(..) | Entity::Template(_)),
            None if matches!(name.text, "struct" | "class" | "enum" | "typename" | "unsigned") => {
                return Some(self.name_at(start + 1).map_or(start + 1, |name| self.after_arguments(name.span.end)));
            }
            None if name.text == "decltype" => return self.after_brackets(start + 1).ok(),
            None => {
                TYPE_KEYWORDS.contains(&name.text)
                    || Type::from_name(name.text, true).is_some()
                    || ResourceType::from_name(name.text).is_some()
                    || intrinsics::is_lacking_type(name.text)
            }
        };
        let end = self.after_arguments(name.span.end);
        // A member of a template's instance is taken for a value unless `typename` says otherwise.
        (is_type && self.token(end).text != "::").then_some(end)
    }

    /// The index after the template's arguments that start at `open`, or else `open`.
    fn after_arguments(&self, open: usize) -> usize {
        let (mut index, mut depth) = (open, 0);
        loop {
            match (self.token(index).text, depth) {
                ("<", _) => depth += 1,
                (">", 1) => return index + 1,
                (_, 0) | (";" | "{" | ")" | "", _) => return open,
                (">", _) => depth -= 1,
                ("(", _) => index = self.after_brackets(index).map_or(index, |after| after - 1),
                _ => {}
            }
            index += 1;
        }
    }

    /// A type with its modifiers and no name, as in a cast.
    pub(super) fn abstract_type(&mut self) -> Result<Type> {
        let mut qualifiers = Qualifiers::default();
        self.qualifiers(&mut qualifiers)?;
        let ty = self.type_name(&mut qualifiers)?;
        self.dimensions(ty)
    }

    pub(super) fn starts_abstract_type(&self, mut index: usize) -> Option<usize> {
        while self.is_modifier(index) {
            index += 1;
        }
        self.type_end(index)
    }

    /// Reads a type that is not defined here, and any modifiers after it.
    pub(super) fn type_name(&mut self, qualifiers: &mut Qualifiers<'a>) -> Result<Type> {
        let packing = self.peek().matrix_order;
        let ty = self.nested(Self::bare_type)?;
        if self.is("const") {
            qualifiers.constant = Some(self.expect("const")?);
        }
        Ok(ty.ordered(&|own| qualifiers.order.or(own).or(packing)))
    }

    fn bare_type(&mut self) -> Result<Type> {
        let start = self.at;
        if self.eat("decltype") {
            return self.skip_brackets().map(|()| Type::Unknown);
        } else if self.eat("unsigned") {
            let is_named = matches!(Type::from_name(self.peek().text, true), Some(Ok(_)));
            let signed = if is_named { self.bare_type()? } else { Type::Scalar(Scalar::Int) };
            let ty =
                signed.with_scalar(if signed.scalar() == Some(Scalar::Int64) { Scalar::Uint64 } else { Scalar::Uint });
            self.edits.replace(self.since(start), self.scopes.spell(&ty).unwrap_or_default());
            return Ok(ty);
        }
        let _ = ["struct", "class", "enum", "typename"].iter().any(|keyword| self.eat(keyword));
        if self.peek().kind != Kind::Identifier && !self.is("::") {
            return self.expected("a type");
        }
        let name = self.name()?;
        let arguments = if self.eat("<") { Some(self.template_arguments()?) } else { None };
        let mut ty = match &name.entity {
            Some(Entity::Type(ty, _)) => ty.clone(),
            Some(Entity::Template(Some(pattern))) => {
                self.instantiate(pattern, arguments.as_deref().unwrap_or_default())?
            }
            Some(_) => Type::Unknown,
            None => self.builtin_type(&name, arguments)?,
        };
        while self.eat("::") {
            self.eat("template");
            self.identifier()?;
            if self.eat("<") {
                self.template_arguments()?;
            }
            ty = Type::Unknown;
        }
        Ok(ty)
    }

    /// After the `<`.
    pub(super) fn template_arguments(&mut self) -> Result<Vec<Argument>> {
        self.list(">", |this| match this.starts_abstract_type(this.at) {
            Some(end) if this.token(end).text != "(" => this.abstract_type().map(Argument::Type),
            _ => this.constant_expression().map(|value| Argument::Value(value.ty, value.value)),
        })
    }

    fn builtin_type(&mut self, name: &Name<'a>, arguments: Option<Vec<Argument>>) -> Result<Type> {
        let (token, bare) = (self.token(name.span.end - 1), arguments.is_none());
        let arguments = arguments.unwrap_or_default();
        let element = match arguments.first() {
            Some(Argument::Type(ty)) => Some(ty.clone()),
            other => other.map(|_| Type::Unknown),
        };
        let scalar = element.as_ref().map_or(Some(Scalar::Float), Type::scalar);
        let size = |index: usize| match arguments.get(index) {
            None => Some(4),
            Some(Argument::Value(_, Some(value))) => {
                value.as_scalar().filter(|it| (1.0..=4.0).contains(it)).map(|it| it as u8)
            }
            Some(_) => None,
        };
        let in_prelude = |name: &str| format!("__hlsl::{name}{}", if bare { "<>" } else { "" });
        Ok(match name.text {
            "void" => Type::Void,
            "vector" => {
                self.edits.replace(name.span, if bare { "hlsl::vector<>" } else { "hlsl::vector" });
                scalar.zip(size(1)).map_or(Type::Unknown, |(scalar, length)| Type::Vector(scalar, length))
            }
            "matrix" => {
                self.edits.replace(name.span, in_prelude("matrix"));
                let matrix = || Some(Matrix { scalar: scalar?, rows: size(1)?, columns: size(2)?, order: None });
                matrix().map_or(Type::Unknown, Type::Matrix)
            }
            text if let Some(resource) = ResourceType::from_name(text) => {
                let spelling = if resource.has_elements() { in_prelude(text) } else { format!("__hlsl::{text}") };
                self.edits.replace(name.span, spelling);
                Type::Resource(resource, element.unwrap_or(Type::FLOAT4).into())
            }
            text => match Type::from_name(text, self.options.native_16bit_types) {
                Some(Ok(ty)) => ty,
                Some(Err(Needs16Bits)) => {
                    fail!(
                        token.at,
                        "`{text}` needs 16-bit types: give --hlsl-16bit-types, as -enable-16bit-types for DXC"
                    )
                }
                None => {
                    self.note_if_lacking(name);
                    Type::Unknown
                }
            },
        })
    }

    /// Reads the `[...]` after a name.
    pub(super) fn dimensions(&mut self, element: Type) -> Result<Type> {
        if !self.is("[") || self.token(self.at + 1).text == "[" {
            return Ok(element);
        }
        self.advance();
        let length = match self.list("]", Self::constant_expression)?.pop() {
            None => Length::Open,
            Some(length) => match length.value.as_ref().and_then(Constant::as_scalar) {
                Some(count @ 1.0..) => Length::Fixed(count as u32),
                Some(_) => fail!(self.token(length.span.start).at, "an array must have at least one element"),
                None => Length::Unknown,
            },
        };
        Ok(Type::Array(Rc::new(self.nested(|this| this.dimensions(element))?), length))
    }
}
