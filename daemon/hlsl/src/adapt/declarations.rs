//! Declarations of variables, namespaces, templates and cbuffers.

use std::rc::Rc;

use super::{
    Constant, Parser, Qualifiers, Root, Span,
    expressions::{Expression, Form},
    functions::Deferred,
};
use crate::{
    diagnostic::{Result, fail},
    interface::{GlobalId, Role},
    scopes::{Entity, Member, ScopeId, StructId, Variable},
    types::{Length, Scalar, Type},
};

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Global,
    Block(GlobalId),
    Struct(StructId),
    Local,
}

/// What stands before the names of a declaration.
pub(super) struct Head<'a> {
    /// The index of its first token, which may be that of `template`.
    pub start: usize,
    /// The index of the first token after any `template<...>`.
    pub inner_start: usize,
    pub qualifiers: Qualifiers<'a>,
    pub ty: Type,
    pub type_span: Span,
    /// Whether `type_span` defines a struct or an enum.
    pub defines_type: bool,
    pub template: Option<Template<'a>>,
    /// The scope that its names go in.
    pub scope: ScopeId,
}

pub(super) struct Template<'a> {
    pub parameters: Vec<&'a str>,
}

impl<'a> Parser<'a, '_> {
    /// A method's body is left for when its struct is complete.
    pub(super) fn declaration(&mut self, context: Context) -> Result<Option<Deferred>> {
        let (start, scope) = (self.at, self.scopes.current);
        if !self.eat("template") {
            return self.plain_declaration(context, start, scope, None);
        }
        self.expect("<")?;
        let outer = std::mem::replace(&mut self.in_template, true);
        let declared = self.in_new_scope(|this| {
            let parameters = this.list(">", Self::template_parameter)?;
            this.plain_declaration(context, start, scope, Some(Template { parameters }))
        });
        self.in_template = outer;
        declared
    }

    fn template_parameter(&mut self) -> Result<&'a str> {
        let is_type = matches!(self.peek().text, "typename" | "class")
            && matches!(self.token(self.at + 2).text, "," | ">" | "=")
            && self.advance().is_identifier();
        let ty = if is_type { Type::Unknown } else { self.type_name(&mut Qualifiers::default())? };
        let name = if self.peek().is_identifier() { self.advance().text } else { "" };
        self.scopes.declare(name, if is_type { Entity::Type(ty, None) } else { Entity::variable(ty, None) });
        match self.eat("=") {
            true if is_type => _ = self.abstract_type()?,
            true => _ = self.constant_expression()?,
            false => {}
        }
        Ok(name)
    }

    fn plain_declaration(
        &mut self,
        context: Context,
        start: usize,
        scope: ScopeId,
        template: Option<Template<'a>>,
    ) -> Result<Option<Deferred>> {
        // What a declaration lacks matters only if the thing that it declares is used.
        let outer_lack = if context == Context::Local { None } else { self.uses.lack.take() };
        let (inner_start, mut qualifiers) = (self.at, Qualifiers::default());
        self.qualifiers(&mut qualifiers)?;
        let mut deferred = None;
        match self.peek().text {
            ";" => _ = self.advance(),
            "namespace" => self.namespace()?,
            "using" => self.using(scope, template.is_some())?,
            "cbuffer" | "tbuffer" => self.block(qualifiers, context)?,
            "static_assert" | "_Static_assert" => {
                self.at += 1;
                self.expect("(")?;
                self.list(")", Self::assignment)?;
            }
            _ => {
                let type_span = Span::of(self.at);
                let mut head = Head {
                    start,
                    inner_start,
                    qualifiers,
                    ty: Type::Unknown,
                    type_span,
                    defines_type: false,
                    template,
                    scope,
                };
                self.type_of_declaration(&mut head)?;
                match self.starts_function() {
                    true => deferred = self.function(head, context)?,
                    false => self.variables(&head, context)?,
                }
            }
        }
        if context != Context::Local {
            self.uses.lack = outer_lack.or(self.uses.lack.take());
        }
        Ok(deferred)
    }

    fn type_of_declaration(&mut self, head: &mut Head<'a>) -> Result<()> {
        head.defines_type = self.starts_type_definition();
        head.ty = match self.peek().text {
            "enum" if head.defines_type => self.enum_definition()?,
            _ if head.defines_type => self.struct_definition(head)?,
            _ => self.type_name(&mut head.qualifiers)?,
        };
        head.type_span.end = self.at;
        Ok(())
    }

    fn namespace(&mut self) -> Result<()> {
        self.advance();
        let name = Some(self.peek()).filter(|name| name.is_identifier()).map(|_| self.advance().text);
        let scope = match name.map(|name| (name, self.scopes.own(self.scopes.current, name))) {
            None => self.scopes.current,
            Some((_, Some(&Entity::Namespace(scope)))) => scope,
            Some((name, _)) => {
                let scope = self.scopes.add(Some(name));
                self.scopes.declare(name, Entity::Namespace(scope));
                scope
            }
        };
        self.within(scope, |this| this.declarations(Context::Global).map(drop))
    }

    /// From a `{` to its `}`.
    pub(super) fn declarations(&mut self, context: Context) -> Result<Vec<Deferred>> {
        self.after_brackets(self.expect_ahead("{")?)?;
        self.advance();
        let mut deferred = Vec::new();
        while !self.eat("}") {
            deferred.extend(self.declaration(context)?);
        }
        Ok(deferred)
    }

    fn expect_ahead(&self, text: &str) -> Result<usize> {
        if self.is(text) { Ok(self.at) } else { self.expected(&format!("`{text}`")) }
    }

    fn using(&mut self, scope: ScopeId, is_template: bool) -> Result<()> {
        self.advance();
        let is_directive = self.eat("namespace");
        let name = self.name()?;
        match name.entity {
            Some(Entity::Namespace(used)) if is_directive => self.scopes.import(scope, used),
            _ if self.eat("=") => {
                let ty = self.abstract_type()?;
                let entity = if is_template { Entity::Template(None) } else { self.type_entity(ty) };
                self.scopes.declare_in(scope, name.text, entity);
            }
            Some(entity) => self.scopes.declare_in(scope, name.text, entity),
            None => {}
        }
        self.expect(";").map(drop)
    }

    pub(super) fn type_entity(&self, ty: Type) -> Entity<'a> {
        let members = if let Type::Struct(id) = ty { Some(self.scopes[id].scope) } else { None };
        Entity::Type(ty, members)
    }

    /// A `cbuffer` or a `tbuffer`. Its members belong to the scope around it.
    fn block(&mut self, mut qualifiers: Qualifiers<'a>, context: Context) -> Result<()> {
        let (start, keyword) = (self.at, self.advance());
        if context != Context::Global {
            fail!(keyword.at, "a `{}` can stand only at the top level or in a namespace", keyword.text);
        }
        let name = self.identifier()?;
        self.suffixes(&mut qualifiers, false)?;
        self.edits.remove(Span { start, end: self.expect_ahead("{")? + 1 });
        let member = Member { name: name.text, at: name.at, ty: Type::Void, qualifiers };
        let block = self.globals.add(member, Role::Block { is_stored: keyword.text == "tbuffer" }, "");
        self.nested(|this| this.declarations(Context::Block(block)))?;
        self.globals.close_block(block);
        self.edits.remove(Span::of(self.at - 1));
        Ok(())
    }

    /// The names after a type, up to and with the `;`.
    fn variables(&mut self, head: &Head<'a>, context: Context) -> Result<()> {
        let qualifiers = &head.qualifiers;
        let is_hosts = matches!(context, Context::Global | Context::Block(_))
            && !qualifiers.is_typedef
            && (!qualifiers.is_static || qualifiers.is_groupshared || qualifiers.constant_id.is_some());
        let (mut has_hosts, mut is_last) = (false, self.is(";"));
        while !is_last {
            let (mut member, name_span) = self.declarator(head, context)?;
            let is_local_array =
                context == Context::Local && !qualifiers.is_static && matches!(member.ty, Type::Array(..));
            if is_local_array && !qualifiers.is_typedef && !self.is("=") {
                // Other variables start as zero, which costs nothing where they are set before they are read.
                self.edits.after(self.at - 1, " __attribute__((uninitialized))");
            }
            let initializer = self.initializer(&mut member)?;
            // `float S::x = 1;` defines a static member.
            let is_qualified = name_span.end - name_span.start > 1;
            if let Some(keyword) = (head.inner_start..head.type_span.start).find(|&at| self.token(at).text == "static")
            {
                match context {
                    Context::Struct(_) if initializer.is_some() => self.edits.set(keyword, "static inline"),
                    Context::Local => self.uses.has_static = true,
                    _ if is_qualified => self.edits.set(keyword, ""),
                    _ => {}
                }
            }
            if is_hosts && !is_qualified {
                has_hosts = true;
                self.host_variable(member, initializer, context);
            } else {
                self.own_variable(member, initializer, head, context);
            }
            is_last = !self.eat(",");
        }
        let end = self.expect(";")?;
        // The host's variables are declared anew once it is known which are used.
        if has_hosts {
            self.uses.lack = None;
            let kept = if head.defines_type { head.type_span } else { Span { start: end, end } };
            self.edits.remove(Span { start: head.start, end: kept.start });
            self.edits.remove(Span { start: kept.end, end });
            self.globals.anchor_new(end);
        }
        Ok(())
    }

    /// A variable that is declared as a condition, as in `if (int found = find())`.
    pub(super) fn condition_variable(&mut self) -> Result<()> {
        let mut qualifiers = Qualifiers::default();
        self.qualifiers(&mut qualifiers)?;
        let (ty, name) = (self.type_name(&mut qualifiers)?, self.identifier()?.text);
        self.expect("=")?;
        let value = self.assignment()?;
        self.convert(value, &ty);
        self.scopes.declare(name, Entity::variable(ty, None));
        Ok(())
    }

    fn declarator(&mut self, head: &Head<'a>, context: Context) -> Result<(Member<'a>, Span)> {
        let (at, is_field) = (self.position(), matches!(context, Context::Struct(_)));
        let (name, span) = match is_field && self.is(":") {
            true => ("", Span::of(self.at)),
            false => self.name().map(|name| (name.text, name.span))?,
        };
        let mut qualifiers = head.qualifiers.clone();
        if self.token(self.at + 1).text == "[" {
            self.attributes(&mut qualifiers)?;
        }
        let ty = self.dimensions(head.ty.clone())?;
        self.suffixes(&mut qualifiers, is_field)?;
        Ok((Member { name, at, ty, qualifiers }, span))
    }

    fn initializer(&mut self, member: &mut Member<'a>) -> Result<Option<Expression>> {
        // The state of a sampler in an effect file means nothing to DXC either.
        let is_effect_state = self.is("{") || self.is("=") && self.token(self.at + 1).text == "sampler_state";
        if is_effect_state && matches!(member.ty.without_arrays().0, Type::Resource(..)) {
            self.warn(self.position(), "a sampler's state is set by the host, so this is ignored");
            let start = self.at;
            self.at = self.after_brackets(start + if self.is("{") { 0 } else { 2 })?;
            self.edits.remove(self.since(start));
        }
        if !self.eat("=") {
            return Ok(None);
        }
        let value = self.initial_value()?;
        if let Type::Array(element, Length::Open) = &member.ty {
            let given = if let Form::List(count) = value.form { count } else { None };
            let length = given.zip(self.scopes.scalar_count(element)).and_then(|(given, each)| given.checked_div(each));
            member.ty = Type::Array(
                element.clone(),
                length.filter(|&length| length > 0).map_or(Length::Unknown, Length::Fixed),
            );
        }
        if matches!(value.form, Form::List(_)) && member.ty.without_arrays().0.scalar() == Some(Scalar::Double) {
            self.add_suffix(&value, "l");
        }
        Ok(Some(self.convert(value, &member.ty)))
    }

    pub(super) fn initial_value(&mut self) -> Result<Expression> {
        let start = self.at;
        if !self.eat("{") {
            return self.assignment();
        }
        let items = self.list("}", Self::initial_value)?;
        // Inner braces mean nothing in HLSL, and Clang drops those that hold a call.
        items.iter().filter(|item| matches!(item.form, Form::List(_))).for_each(|item| self.remove_braces(item.span));
        let count = |item: &Expression| {
            if let Form::List(count) = item.form { count } else { self.scopes.scalar_count(&item.ty) }
        };
        let form = Form::List(items.iter().try_fold(0u32, |sum, item| sum.checked_add(count(item)?)));
        Ok(Expression { form, ..Expression::list(self.since(start), &items) })
    }

    /// Leaves the items of a list, if it has any.
    pub(super) fn remove_braces(&mut self, list: Span) {
        let close = list.end - 1;
        if close > list.start + 1 {
            let comma = Some(close - 1).filter(|&index| self.token(index).text == ",");
            [list.start, close].into_iter().chain(comma).for_each(|index| self.edits.set(index, ""));
        }
    }

    fn own_variable(&mut self, member: Member<'a>, initializer: Option<Expression>, head: &Head<'a>, context: Context) {
        let qualifiers = &member.qualifiers;
        let entity = if qualifiers.is_typedef {
            if qualifiers.is_coherent {
                self.warn(member.at, "`globallycoherent` is ignored in a `typedef`; put it on each variable");
            }
            self.type_entity(member.ty.clone())
        } else {
            self.allow_methods(&member);
            let value: Option<Constant> =
                qualifiers.constant.and(initializer).and_then(|initializer| initializer.value);
            let is_bit_field = qualifiers.bits.is_some();
            let root = (!is_bit_field).then_some(Root::Private);
            Entity::Variable(Variable { value, is_bit_field, root, ..Variable::new(value_type(&member.ty)) })
        };
        self.scopes.declare_in(head.scope, member.name, entity);
        if let (Context::Struct(id), false) = (context, qualifiers.is_static || qualifiers.is_typedef) {
            self.scopes.struct_mut(id).fields.push(member);
        }
    }

    /// HLSL has no `const` methods, and any method can be called on a `const` struct.
    pub(super) fn allow_methods(&mut self, member: &Member<'a>) {
        if let (&Type::Struct(id), Some(keyword)) = (member.ty.without_arrays().0, member.qualifiers.constant)
            && self.scopes[id].has_methods
        {
            self.edits.set(keyword, "");
        }
    }

    fn host_variable(&mut self, mut member: Member<'a>, initializer: Option<Expression>, context: Context) {
        let (name, qualifiers) = (member.name, &member.qualifiers);
        let lack = self.uses.lack.clone();
        let role = match (qualifiers.constant_id, context) {
            _ if lack.is_some() => Role::Unsupported,
            (Some(id), _) => {
                Role::SpecializationConstant { id, default: initializer.as_ref().map(|it| self.edits.render(it.span)) }
            }
            _ if qualifiers.is_groupshared => Role::Groupshared,
            _ if qualifiers.is_push_constant => Role::PushConstants,
            _ if matches!(member.ty.without_arrays().0, Type::Resource(..)) => Role::Resource,
            (_, Context::Block(block)) => Role::Member(block),
            _ => Role::Member(self.globals.default_block(member.at)),
        };
        if initializer.is_some() && !matches!(role, Role::SpecializationConstant { .. }) {
            let advice = if matches!(role, Role::Member(_)) {
                ", since the host sets it; `static` would make it a constant"
            } else {
                ""
            };
            self.warn(member.at, format!("the initializer of `{name}` is ignored{advice}"));
        }
        if matches!((&role, context), (Role::Member(_), Context::Block(_)))
            && member.qualifiers.register.slot.take().is_some()
        {
            self.warn(
                member.at,
                format!("as with DXC, the `register` of `{name}` is ignored; `packoffset` would place it"),
            );
        }
        let ty = value_type(&member.ty);
        let root = matches!(role, Role::Groupshared).then_some(Root::Shared);
        let global = self.globals.add(member, role, self.scopes.path());
        let entity = match lack {
            Some(lack) => Entity::Unsupported(Rc::from(lack.message)),
            None => Entity::Variable(Variable { global: Some(global), root, ..Variable::new(ty) }),
        };
        self.scopes.declare(name, entity);
    }
}

/// The type that a variable has in expressions, where a `ConstantBuffer<T>` is a `T`.
pub(super) fn value_type(declared: &Type) -> Type {
    match declared {
        Type::Resource(resource, contents) if resource.is_transparent() => Type::clone(contents),
        Type::Array(element, length) => Type::Array(value_type(element).into(), *length),
        other => other.clone(),
    }
}
