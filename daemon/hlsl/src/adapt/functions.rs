//! Declarations and definitions of functions and methods.

use std::rc::Rc;

use super::{
    Parser, Qualifiers, Root, Span,
    declarations::{Context, Head, value_type},
    overloads,
    reach::Uses,
};
use crate::{
    diagnostic::{Fault, Result},
    scopes::{Entity, Member, Parameter, ScopeId, Signature, Variable},
    types::Type,
};

/// Before the name of a parameter that is passed as [`Qualifiers::words_for`] says.
const WORDS_PREFIX: &str = "__hlsl_words_";

/// One declaration or definition.
pub(crate) struct Function<'a> {
    /// Its name, its result, and what is said of both.
    pub head: Member<'a>,
    /// That of its namespace or struct.
    pub path: String,
    pub signature: Rc<Signature<'a>>,
    pub is_method: bool,
    pub is_defined: bool,
    pub(super) span: Span,
    /// Where a modifier can be put.
    pub(super) modifiers: usize,
    pub(super) uses: Uses<'a>,
}

impl Function<'_> {
    /// The first thing in it that spvd cannot compile.
    pub fn lack(&self) -> Option<&Fault> {
        self.uses.lack.as_ref()
    }
}

/// A body that has not been read yet.
pub(super) struct Deferred {
    function: usize,
    /// The scope of its parameters.
    scope: ScopeId,
    /// The index of its `{`.
    body: usize,
}

impl<'a> Parser<'a, '_> {
    /// After a type.
    pub(super) fn starts_function(&self) -> bool {
        self.name_at(self.at).is_some_and(|name| {
            let after = self.token(name.span.end).text;
            let is_template = matches!(name.entity, Some(Entity::Functions(_) | Entity::Template(_)));
            name.text == "operator" || after == "(" || after == "<" && is_template
        })
    }

    pub(super) fn function(&mut self, head: Head<'a>, context: Context) -> Result<Option<Deferred>> {
        let (at, mut name) = (self.position(), self.name()?);
        if name.text == "operator" {
            // The operator `()` has a pair of its own.
            self.advance();
            while !self.is("(") && !self.peek().text.is_empty() {
                self.advance();
            }
        } else if self.eat("<") {
            self.template_arguments()?;
            if self.eat("::") {
                name = super::type_names::Name { qualifier: Some(name.text), ..self.name()? };
            }
        }
        let scope = self.scopes.add(None);
        name.scope.into_iter().for_each(|owner| self.scopes.import(scope, owner));
        let mut qualifiers = head.qualifiers;
        let parameters = self.within(scope, Self::parameters)?;
        self.eat("const");
        self.suffixes(&mut qualifiers, false)?;

        let is_template = head.template.is_some();
        let has_object = matches!(context, Context::Struct(_)) && !qualifiers.is_static;
        let mut signature =
            Signature { result: value_type(&head.ty), parameters, is_template, has_object, alias: None };
        let mut first = None;
        if let Some(Entity::Functions(earlier)) = self.scopes.own(name.scope.unwrap_or(head.scope), name.text) {
            signature.alias = overloads::alias(&self.scopes, name.text, &signature, earlier);
            signature.alias.iter().for_each(|alias| self.edits.set(name.span.end - 1, alias));
            first = earlier.iter().find(|other| other.has_parameters_of(&signature)).cloned();
        }
        if !(is_template || self.in_template || self.edits.is_frozen) {
            self.note_written((name.text, &qualifiers), &mut signature.parameters, scope, first.as_deref());
        }
        let signature = Rc::new(signature);
        let is_method = matches!(context, Context::Struct(_)) || name.qualifier.is_some();
        if let Context::Struct(id) = context {
            self.scopes.struct_mut(id).has_methods = true;
            self.method_templates.extend(is_template.then_some(name.text));
        }
        if name.qualifier.is_none() {
            self.scopes.declare_in(head.scope, name.text, Entity::Functions(vec![signature.clone()]));
        }

        let (body, is_defined) = (self.at, self.is("{"));
        match is_defined {
            true => self.skip_brackets()?,
            false => _ = self.expect(";")?,
        }
        let uses = Uses { lack: self.uses.lack.take(), ..Uses::default() };
        if self.edits.is_frozen {
            return Ok(None);
        }
        self.functions.push(Function {
            head: Member { name: name.text, at, ty: head.ty, qualifiers },
            path: self.scopes.path().to_owned(),
            signature,
            is_method,
            is_defined,
            span: self.since(head.start),
            modifiers: head.inner_start,
            uses,
        });
        match is_defined.then(|| Deferred { function: self.functions.len() - 1, scope, body }) {
            Some(deferred) if !matches!(context, Context::Struct(_)) => self.function_body(deferred).map(|()| None),
            deferred => Ok(deferred),
        }
    }

    fn parameters(&mut self) -> Result<Vec<Parameter<'a>>> {
        self.expect("(")?;
        if self.is("void") && self.token(self.at + 1).text == ")" {
            self.advance();
        }
        self.list(")", Self::parameter)
    }

    fn parameter(&mut self) -> Result<Parameter<'a>> {
        let (start, mut qualifiers) = (self.at, Qualifiers::default());
        self.qualifiers(&mut qualifiers)?;
        let (type_start, ty) = (self.at, self.type_name(&mut qualifiers)?);
        let type_span = self.since(type_start);
        let (at, name) = (self.position(), if self.peek().is_identifier() { self.advance().text } else { "" });
        let ty = value_type(&self.dimensions(ty)?);
        self.suffixes(&mut qualifiers, false)?;
        if let Some(words) = qualifiers.words_for(&ty) {
            self.edits.replace(type_span, self.scopes.spell(&words).unwrap_or_default());
            if !name.is_empty() {
                self.edits.before(type_span.end, WORDS_PREFIX);
            }
        }
        if qualifiers.is_written() {
            // With DXC, what a function leaves unwritten of an `out` parameter keeps its value.
            self.edits.before(start, "inout ");
        }
        let has_default = self.eat("=");
        if has_default {
            let value = self.initial_value()?;
            self.convert(value, &ty);
        }
        let root = match ty {
            _ if qualifiers.is_written() => Some(Root::Copy),
            // To Clang, an array that is passed by value has a type of its own.
            Type::Array(..) => None,
            _ => Some(Root::Private),
        };
        self.scopes.declare(name, Entity::Variable(Variable { root, ..Variable::new(ty.clone()) }));
        let member = Member { name, at, ty, qualifiers };
        self.allow_methods(&member);
        if let (Type::Unknown, Some(keyword)) = (&member.ty, member.qualifiers.constant) {
            // It may be such a struct.
            self.edits.set(keyword, "");
        }
        Ok(Parameter { member, has_default, span: self.since(start), written: None })
    }

    /// What a body must start with for an `out` or `inout` parameter.
    fn prologue(&self, Member { name, ty, qualifiers, .. }: &Member) -> String {
        match (self.scopes.spell(ty), ty.without_arrays().0) {
            (Some(own), _) if qualifiers.words_for(ty).is_some() => {
                let (words, reference) = (format!("{WORDS_PREFIX}{name}"), format!("__hlsl::Ref< {own} >"));
                format!(" {words} = ({own}){words}; {reference} {name} = ({reference}){words};")
            }
            (_, Type::Unknown) => format!(" (void)sizeof(__hlsl::Written<decltype({name})>);"),
            _ if ty.may_be_instance() => format!(" (void)sizeof({name});"),
            _ => String::new(),
        }
    }

    /// Reads a body, and stops after it.
    pub(super) fn function_body(&mut self, deferred: Deferred) -> Result<()> {
        let outer_uses = std::mem::replace(&mut self.uses, std::mem::take(&mut self.functions[deferred.function].uses));
        let outer_result =
            std::mem::replace(&mut self.result, self.functions[deferred.function].signature.result.clone());
        self.at = deferred.body;
        let signature = self.functions[deferred.function].signature.clone();
        for member in signature
            .parameters
            .iter()
            .map(|it| &it.member)
            .filter(|it| it.qualifiers.is_written() && !it.name.is_empty())
        {
            self.edits.after(deferred.body, &self.prologue(member));
        }
        let outer_template = self.in_template;
        self.in_template |= signature.is_template;
        self.within(deferred.scope, Self::statement)?;
        self.in_template = outer_template;
        self.functions[deferred.function].uses = std::mem::replace(&mut self.uses, outer_uses);
        self.result = outer_result;
        self.ended_loops.clear();
        Ok(())
    }
}
