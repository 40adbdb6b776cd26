//! Definitions of structs and enums.

use std::rc::Rc;

use super::{
    Constant, Parser, Qualifiers,
    declarations::{Context, Head},
    type_names::Argument,
};
use crate::{
    diagnostic::Result,
    interface::size_of,
    scopes::{Entity, Member, Pattern, StructId},
    types::{Scalar, Type},
};

impl<'a> Parser<'a, '_> {
    pub(super) fn starts_type_definition(&self) -> bool {
        let (keyword, second) = (self.peek().text, self.token(self.at + 1));
        let is_scoped = keyword == "enum" && matches!(second.text, "class" | "struct");
        matches!(keyword, "struct" | "class" | "interface" | "enum")
            && (is_scoped || !second.is_identifier() || matches!(self.token(self.at + 2).text, "{" | ":" | ";" | "<"))
    }

    pub(super) fn struct_definition(&mut self, head: &Head<'a>) -> Result<Type> {
        // Every member of a `class` is public.
        let keyword = self.at;
        self.edits.set(keyword, "struct");
        self.advance();
        self.attributes(&mut Qualifiers::default())?;
        let name = if self.peek().is_identifier() { self.advance().text } else { "" };
        let is_specialisation = self.eat("<") && self.template_arguments().map(|_| true)?;
        let id = match self.scopes.own(head.scope, name) {
            Some(&Entity::Type(Type::Struct(declared), _)) if !self.scopes[declared].is_complete => declared,
            _ => self.scopes.add_struct(name),
        };
        if name.is_empty() {
            // Generated code must be able to name it.
            let made = format!("__hlsl_struct{keyword}");
            self.edits.after(keyword, &format!(" {made}"));
            self.scopes.struct_mut(id).path += &made;
        }
        let Some(template) = &head.template else {
            if !self.is(";") || self.scopes.own(head.scope, name).is_none() {
                self.scopes.declare(name, self.type_entity(Type::Struct(id)));
            }
            self.struct_body(id)?;
            return Ok(Type::Struct(id));
        };
        let start = self.at;
        self.scopes.declare_in(head.scope, name, Entity::Template(None));
        self.struct_body(id)?;
        if !is_specialisation && self.scopes[id].is_complete {
            let pattern = Pattern { name, parameters: template.parameters.clone(), body: start, scope: head.scope };
            self.scopes.declare_in(head.scope, name, Entity::Template(Some(Rc::new(pattern))));
        }
        Ok(Type::Unknown)
    }

    /// Its bases and members, if it has a `{`.
    fn struct_body(&mut self, id: StructId) -> Result<()> {
        let scope = self.scopes[id].scope;
        let mut has_base = self.eat(":");
        while has_base {
            self.eat("public");
            let base = self.type_name(&mut Qualifiers::default())?;
            if let Type::Struct(base) = base {
                self.scopes.import(scope, self.scopes[base].scope);
            }
            self.scopes.struct_mut(id).bases.push(base);
            has_base = self.eat(",");
        }
        if self.is(";") {
            return Ok(());
        }
        self.within(scope, |this| {
            this.scopes.declare("this", Entity::variable(Type::Struct(id), None));
            let methods = this.declarations(Context::Struct(id))?;
            this.pack_bit_fields(id);
            let mut members = this.scopes[id].bases.iter().chain(this.scopes[id].fields.iter().map(|field| &field.ty));
            let count = members.try_fold(0u32, |sum, ty| sum.checked_add(this.scopes.scalar_count(ty)?));
            let definition = this.scopes.struct_mut(id);
            (definition.is_complete, definition.scalar_count) = (true, count);
            this.inherit_from_members(id);
            let end = this.at;
            for method in methods.into_iter().filter(|_| !this.edits.is_frozen).collect::<Vec<_>>() {
                this.function_body(method)?;
            }
            this.at = end;
            Ok(())
        })
    }

    /// Notes what holds of a struct, whose `}` was just read, if it holds of a base or a field.
    fn inherit_from_members(&mut self, id: StructId) {
        let definition = &self.scopes[id];
        let (mut has_methods, mut may_have_padding) = (definition.has_methods, false);
        for ty in definition.bases.iter().chain(definition.fields.iter().map(|field| &field.ty)) {
            match *ty.without_arrays().0 {
                Type::Struct(inner) => {
                    has_methods |= self.scopes[inner].has_methods;
                    may_have_padding |= self.scopes[inner].may_have_padding;
                }
                ref other => may_have_padding |= other.scalar().is_some_and(|scalar| scalar.stored().bytes() != 4),
            }
        }
        let definition = self.scopes.struct_mut(id);
        (definition.has_methods, definition.may_have_padding) = (has_methods, may_have_padding);
        if may_have_padding && let Some(size) = size_of(&self.scopes, &Type::Struct(id)) {
            self.edits.before(self.at - 1, &format!("enum {{ __hlsl_size = {size} }}; "));
        }
    }

    /// DXC puts bit-fields in whole integers of their type, and Clang in as few bytes as hold them. So each is padded.
    fn pack_bit_fields(&mut self, id: StructId) {
        let stored = |field: &Member| field.ty.scalar().map(Scalar::stored);
        let (fields, mut used) = (&mut self.scopes.struct_mut(id).fields, 0);
        for index in 0..fields.len() {
            let (ty, next) = (stored(&fields[index]), fields.get(index + 1));
            let own = ty.map_or(32, |scalar| 8 * scalar.bytes());
            let next_width = next.filter(|next| stored(next) == ty).and_then(|next| Some(next.qualifiers.bits?.width));
            let Some(bits) = &mut fields[index].qualifiers.bits else { continue };
            (bits.shift, used) = (used, bits.width.saturating_add(used));
            if next_width.is_none_or(|width| width == 0 || width.saturating_add(used) > own) {
                let rest = own.saturating_sub(std::mem::take(&mut used)) % own;
                self.edits.after(bits.end, &format!(", : {rest}, : 0"));
            }
        }
    }

    /// Reads a struct template again with these arguments, for the types of its members.
    pub(super) fn instantiate(&mut self, pattern: &Pattern<'a>, arguments: &[Argument]) -> Result<Type> {
        let spell = |argument: &Argument| match argument {
            Argument::Type(ty) => self.scopes.spell(ty),
            Argument::Value(ty, value) => Some(format!("({}){}", self.scopes.spell(ty)?, value.as_ref()?.as_scalar()?)),
        };
        let spelled = arguments.iter().map(spell).collect::<Option<Vec<_>>>();
        let Some(spelled) = spelled.filter(|spelled| spelled.len() == pattern.parameters.len()) else {
            return Ok(Type::Unknown);
        };
        let key = (pattern.body, spelled.join(", "));
        if let Some(known) = self.instances.get(&key) {
            return Ok(known.clone());
        }
        // An instance that names itself gets this.
        self.instances.insert(key.clone(), Type::Unknown);
        let (at, was_frozen) = (self.at, std::mem::replace(&mut self.edits.is_frozen, true));
        let id = self.within(pattern.scope, |this| {
            this.in_new_scope(|this| {
                for (&name, argument) in pattern.parameters.iter().zip(arguments) {
                    let entity = match argument {
                        Argument::Type(ty) => this.type_entity(ty.clone()),
                        Argument::Value(ty, value) => Entity::variable(ty.clone(), value.clone()),
                    };
                    this.scopes.declare(name, entity);
                }
                // Within its own definition it stays unknown, which ends any recursion.
                this.scopes.declare(pattern.name, Entity::Template(None));
                let id = this.scopes.add_struct(pattern.name);
                this.scopes.struct_mut(id).path += &format!("< {} >", key.1);
                this.at = pattern.body;
                this.struct_body(id).map(|()| id)
            })
        })?;
        (self.at, self.edits.is_frozen) = (at, was_frozen);
        self.instances.insert(key, Type::Struct(id));
        Ok(Type::Struct(id))
    }

    pub(super) fn enum_definition(&mut self) -> Result<Type> {
        self.advance();
        let is_scoped = self.eat("class") || self.eat("struct");
        let name = Some(self.peek()).filter(|name| name.is_identifier()).map(|_| self.advance().text);
        let base = if self.eat(":") { self.type_name(&mut Qualifiers::default())?.scalar() } else { None };
        let (scalar, outer, own) = (base.unwrap_or(Scalar::Int), self.scopes.current, self.scopes.add(name));
        let path = name.map_or(scalar.to_string(), |name| format!("{}::{name}", self.scopes.path()));
        let ty = Type::Enum(path.into(), scalar);
        self.scopes.declare(name.unwrap_or_default(), Entity::Type(ty.clone(), Some(own)));
        if !self.eat("{") {
            return Ok(ty);
        }
        let mut next = Some(0.0);
        self.within(own, |this| {
            this.list("}", |this| {
                let name = this.identifier()?.text;
                if this.eat("=") {
                    next = this.constant_expression()?.value.and_then(|value| value.as_scalar());
                }
                let entity = Entity::variable(ty.clone(), next.and_then(|value| Constant::of(value).convert(&ty)));
                this.scopes.declare_in(if is_scoped { own } else { outer }, name, entity.clone());
                this.scopes.declare(name, entity);
                next = next.map(|value| value + 1.0);
                Ok(())
            })
        })?;
        Ok(ty)
    }
}
