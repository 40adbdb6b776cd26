//! What the names of a shader stand for.

use std::{ops::Index, rc::Rc};

use rustc_hash::FxHashMap;

use crate::{
    adapt::{Constant, Qualifiers, Root, Span, WrittenId},
    diagnostic::Position,
    interface::GlobalId,
    types::{Length, Type},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ScopeId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StructId(usize);

#[derive(Clone, Debug)]
pub(crate) enum Entity<'a> {
    Variable(Variable),
    /// With the scope of its members, if it has any.
    Type(Type, Option<ScopeId>),
    /// A template of a type. Only a struct with no specialisations has a pattern.
    Template(Option<Rc<Pattern<'a>>>),
    Functions(Vec<Rc<Signature<'a>>>),
    Namespace(ScopeId),
    /// A variable of a type that spvd cannot compile, with the reason.
    Unsupported(Rc<str>),
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub ty: Type,
    pub value: Option<Constant>,
    /// What the host provides. Such a variable is reached through a function of its name.
    pub global: Option<GlobalId>,
    pub is_bit_field: bool,
    /// `None` if no reference can be bound to it.
    pub root: Option<Root>,
}

impl Variable {
    pub fn new(ty: Type) -> Self {
        Self { ty, value: None, global: None, is_bit_field: false, root: Some(Root::Private) }
    }
}

impl Entity<'_> {
    pub fn variable(ty: Type, value: Option<Constant>) -> Self {
        Self::Variable(Variable { value, ..Variable::new(ty) })
    }
}

/// What it takes to read a struct template again with its arguments in place.
#[derive(Debug)]
pub(crate) struct Pattern<'a> {
    pub name: &'a str,
    pub parameters: Vec<&'a str>,
    /// The index of the token after its name.
    pub body: usize,
    pub scope: ScopeId,
}

#[derive(Debug)]
pub(crate) struct Signature<'a> {
    pub result: Type,
    pub parameters: Vec<Parameter<'a>>,
    pub is_template: bool,
    /// Whether it is a method, and not a static one.
    pub has_object: bool,
    /// Its name for Clang, if that would take it for an earlier overload.
    pub alias: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Parameter<'a> {
    pub member: Member<'a>,
    pub has_default: bool,
    pub span: Span,
    /// Unless it is only read, or cannot be a reference.
    pub written: Option<WrittenId>,
}

/// A field, a parameter, a function's result or a member of a cbuffer.
#[derive(Clone, Debug)]
pub(crate) struct Member<'a> {
    pub name: &'a str,
    pub at: Position,
    pub ty: Type,
    pub qualifiers: Qualifiers<'a>,
}

impl Member<'_> {
    /// False for a bit-field that lies in the integer of the one before, or has no bits.
    pub fn takes_room(&self) -> bool {
        self.qualifiers.bits.is_none_or(|bits| bits.shift == 0 && bits.width != 0)
    }
}

pub(crate) struct Struct<'a> {
    pub name: &'a str,
    /// How it is named from anywhere.
    pub path: String,
    pub scope: ScopeId,
    pub bases: Vec<Type>,
    pub fields: Vec<Member<'a>>,
    /// Whether it or a struct in it has any.
    pub has_methods: bool,
    /// Whether it holds a number that is no word.
    pub may_have_padding: bool,
    /// False until its `}`, so that it cannot hold itself.
    pub is_complete: bool,
    pub scalar_count: Option<u32>,
}

#[derive(Default)]
struct Scope<'a> {
    parent: Option<ScopeId>,
    /// Such as `::a::b`, for a namespace or a struct.
    path: String,
    names: FxHashMap<&'a str, Entity<'a>>,
    /// A struct's bases, and the namespaces that it uses.
    imports: Vec<ScopeId>,
}

pub(crate) struct Scopes<'a> {
    scopes: Vec<Scope<'a>>,
    structs: Vec<Struct<'a>>,
    pub current: ScopeId,
}

impl<'a> Scopes<'a> {
    pub const GLOBAL: ScopeId = ScopeId(0);

    pub fn new() -> Self {
        Self { scopes: vec![Scope::default()], structs: Vec::new(), current: Self::GLOBAL }
    }

    /// A new scope within the current one, which is not entered yet.
    pub fn add(&mut self, name: Option<&str>) -> ScopeId {
        let path = name.map_or_else(|| self.path().to_owned(), |name| format!("{}::{name}", self.path()));
        self.scopes.push(Scope { parent: Some(self.current), path, ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    /// That of the innermost namespace or struct.
    pub fn path(&self) -> &str {
        &self.scopes[self.current.0].path
    }

    pub fn import(&mut self, into: ScopeId, imported: ScopeId) {
        self.scopes[into.0].imports.push(imported);
    }

    pub fn declare(&mut self, name: &'a str, entity: Entity<'a>) {
        self.declare_in(self.current, name, entity);
    }

    /// A function joins the others of its name.
    pub fn declare_in(&mut self, scope: ScopeId, name: &'a str, entity: Entity<'a>) {
        let names = &mut self.scopes[scope.0].names;
        match (names.get_mut(name), entity) {
            (Some(Entity::Functions(known)), Entity::Functions(added)) => known.extend(added),
            (_, entity) => _ = names.insert(name, entity),
        }
    }

    /// Looks in `scope` alone.
    pub fn own(&self, scope: ScopeId, name: &str) -> Option<&Entity<'a>> {
        self.scopes[scope.0].names.get(name)
    }

    /// Looks in `scope` and what it imports.
    pub fn member(&self, scope: ScopeId, name: &str) -> Option<&Entity<'a>> {
        if self.scopes[scope.0].imports.is_empty() {
            return self.own(scope, name);
        }
        // Namespaces may use each other in a circle.
        let (mut found, mut searched) = (vec![scope], 0);
        while let Some(&next) = found.get(searched) {
            if let Some(entity) = self.own(next, name) {
                return Some(entity);
            }
            let new: Vec<_> = self.scopes[next.0].imports.iter().filter(|it| !found.contains(it)).collect();
            found.extend(new);
            searched += 1;
        }
        None
    }

    /// The current scope, and those around it.
    fn open(&self) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(self.current), |scope| self.scopes[scope.0].parent)
    }

    pub fn is_open(&self, scope: ScopeId) -> bool {
        self.open().any(|open| open == scope)
    }

    /// Looks from the current scope outward.
    pub fn find(&self, name: &str) -> Option<&Entity<'a>> {
        self.open().find_map(|scope| self.member(scope, name))
    }

    pub fn add_struct(&mut self, name: &'a str) -> StructId {
        let scope = self.add(Some(name));
        let path = self.scopes[scope.0].path.clone();
        let (bases, fields) = (Vec::new(), Vec::new());
        self.structs.push(Struct {
            name,
            path,
            scope,
            bases,
            fields,
            has_methods: false,
            may_have_padding: false,
            is_complete: false,
            scalar_count: None,
        });
        StructId(self.structs.len() - 1)
    }

    pub fn struct_mut(&mut self, id: StructId) -> &mut Struct<'a> {
        &mut self.structs[id.0]
    }

    pub fn derives(&self, ty: &Type, base: &Type) -> bool {
        matches!(*ty, Type::Struct(id) if self[id].bases.iter().any(|own| own == base || own != ty && self.derives(own, base)))
    }

    /// How many numbers an initializer's list gives to a `ty`.
    pub fn scalar_count(&self, ty: &Type) -> Option<u32> {
        match *ty {
            Type::Scalar(_) | Type::Enum(..) => Some(1),
            Type::Vector(_, lanes) => Some(lanes.into()),
            Type::Matrix(matrix) => Some((matrix.rows * matrix.columns).into()),
            Type::Array(ref element, Length::Fixed(length)) => self.scalar_count(element)?.checked_mul(length),
            Type::Struct(id) => self[id].scalar_count,
            _ => None,
        }
    }

    /// How generated code names a type. `None` if some of it is not known.
    pub fn spell(&self, ty: &Type) -> Option<String> {
        Some(match ty {
            Type::Void => "void".to_owned(),
            Type::Scalar(scalar) => scalar.to_string(),
            Type::Vector(scalar, length) => format!("hlsl::vector<{scalar}, {length}>"),
            Type::Matrix(it) => format!("__hlsl::matrix<{}, {}, {}>", it.scalar, it.rows, it.columns),
            Type::Array(element, Length::Fixed(length)) => {
                format!("__hlsl::Array< {}, {length}>", self.spell(element)?)
            }
            // `struct` finds it though a variable has its name.
            &Type::Struct(id) => format!("struct {}", self[id].path),
            Type::Enum(path, _) => path.to_string(),
            Type::Resource(ty, element) if ty.has_elements() => {
                format!("__hlsl::{}< {} >", ty.name, self.spell(element)?)
            }
            Type::Resource(ty, _) => format!("__hlsl::{}", ty.name),
            Type::Array(..) | Type::Unknown => return None,
        })
    }
}

impl<'a> Index<StructId> for Scopes<'a> {
    type Output = Struct<'a>;

    fn index(&self, id: StructId) -> &Struct<'a> {
        &self.structs[id.0]
    }
}
