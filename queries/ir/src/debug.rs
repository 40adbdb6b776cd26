//! What a debugger shows of the source. It is read apart from the code, and only when it is asked for.

use std::sync::Arc;

use crate::{Name, Pool, Space, Symbol, Type, Value};

/// The debug information of one function.
#[derive(Default)]
pub struct DebugInfo {
    pub subprogram: Option<Arc<DebugScope>>,
    /// By [`Origin::index`](crate::Origin::index).
    pub locations: Vec<Option<Arc<DebugLocation>>>,
    /// By the number that [`Op::DebugValue`](crate::Op::DebugValue) and [`Note::Declares`](crate::Note::Declares) give.
    pub records: Vec<Option<DebugRecord>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SourceFile {
    pub path: Name,
    /// The node that may hold its text.
    pub node: Symbol,
}

/// A line and column count from 1, and are 0 where they are not known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub file: SourceFile,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Rust,
    /// Clang also says this of HLSL and SYCL.
    Cpp,
}

#[derive(Clone, Copy)]
pub struct CompileUnit {
    pub file: SourceFile,
    pub language: Language,
    pub producer: Name,
}

pub struct DebugScope {
    pub position: Position,
    pub unit: CompileUnit,
    pub kind: ScopeKind,
}

pub enum ScopeKind {
    Function {
        name: Name,
        linkage_name: Name,
        /// None is `void`.
        result: Option<Arc<DebugType>>,
        params: Vec<Arc<DebugType>>,
        /// Where its body starts.
        body_line: u32,
    },
    Block {
        parent: Arc<DebugScope>,
    },
}

pub struct DebugLocation {
    pub position: Position,
    pub scope: Arc<DebugScope>,
    /// The call that the front end inlined.
    pub inlined_at: Option<Arc<DebugLocation>>,
}

pub struct DebugVariable {
    pub name: Name,
    pub ty: Arc<DebugType>,
    pub position: Position,
    /// None for a global.
    pub scope: Option<Arc<DebugScope>>,
    /// From 1, if it is a parameter.
    pub param: Option<u32>,
}

/// A statement of what a variable holds, or of where it lives.
pub struct DebugRecord {
    pub variable: Arc<DebugVariable>,
    pub location: Arc<DebugLocation>,
    /// The offset and size in bits, if it speaks of a part of the variable.
    pub fragment: Option<(u64, u64)>,
    /// Whether the variable is computed from the operand, rather than equal to it.
    pub is_computed: bool,
}

/// What the first operand of a debug record is to its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordOperand {
    Value(Value),
    Address(Value),
    /// Metadata, or a constant that would have to be computed.
    Unknown,
}

/// A type without its aliases and qualifiers. An enumeration is its underlying type.
pub struct DebugType {
    pub name: Name,
    pub bits: u64,
    pub kind: TypeKind,
}

#[derive(Clone)]
pub enum TypeKind {
    Basic(Encoding),
    Pointer {
        pointee: Arc<DebugType>,
        space: Space,
    },
    Array {
        element: Arc<DebugType>,
        length: u64,
        is_vector: bool,
    },
    /// It lists no members behind a second pointer, so no type leads back to itself.
    Struct {
        members: Vec<DebugMember>,
        position: Option<Position>,
        is_union: bool,
    },
}

/// Numbered as SPIR-V's debug instructions do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Unspecified = 0,
    Boolean = 2,
    Float = 3,
    Signed = 4,
    SignedChar = 5,
    Unsigned = 6,
    UnsignedChar = 7,
}

#[derive(Clone)]
pub struct DebugMember {
    pub name: Name,
    pub ty: Arc<DebugType>,
    /// In bits, as is the size. They differ from the type's in a bit-field.
    pub offset: u64,
    pub bits: u64,
    pub position: Option<Position>,
}

impl DebugType {
    /// The indices that lead to the part that has these bits, if there is one.
    pub fn path_to(&self, mut offset: u64, bits: u64) -> Option<Vec<u32>> {
        let (mut ty, mut path) = (self, Vec::new());
        while let Some((index, start, member)) = ty.member_at(offset)
            && (offset - start).saturating_add(bits) <= member.bits
        {
            path.push(u32::try_from(index).ok()?);
            (ty, offset) = (member, offset - start);
        }
        // A Boolean is narrower than its place, and so is a vector of three.
        let fills = bits > ty.bits / 2 || matches!(ty.kind, TypeKind::Basic(Encoding::Boolean));
        (offset == 0 && bits <= ty.bits && fills).then_some(path)
    }

    /// Whether `ty` has a member for each of this type's, all the way down.
    pub fn has_shape_of(&self, pool: &Pool, ty: Type) -> bool {
        let fits = |index: u64, part: &Self| pool.member(ty, index).is_some_and(|it| part.has_shape_of(pool, it));
        match &self.kind {
            TypeKind::Basic(_) | TypeKind::Pointer { .. } => pool.member_count(ty).is_none(),
            TypeKind::Array { element, length, .. } => pool.member_count(ty) == Some(*length) && fits(0, element),
            TypeKind::Struct { members, .. } => {
                pool.member_count(ty) == Some(members.len() as u64)
                    && (0..).zip(members).all(|(index, member)| fits(index, &member.ty))
            }
        }
    }

    /// The index, offset and type of the member that holds a bit.
    fn member_at(&self, offset: u64) -> Option<(u64, u64, &Self)> {
        match &self.kind {
            TypeKind::Array { element, length, .. } => {
                let index = offset.checked_div(element.bits).filter(|index| index < length)?;
                Some((index, index * element.bits, element))
            }
            TypeKind::Struct { members, is_union: false, .. } => {
                let holds = |member: &DebugMember| offset.checked_sub(member.offset).is_some_and(|it| it < member.bits);
                let (index, member) = (0..).zip(members).find(|(_, member)| holds(member))?;
                Some((index, member.offset, &member.ty))
            }
            _ => None,
        }
    }
}

impl DebugLocation {
    /// The function that holds it after inlining.
    pub fn outermost_function(&self) -> &Arc<DebugScope> {
        let call = std::iter::successors(Some(self), |location| location.inlined_at.as_deref()).last().unwrap_or(self);
        let mut scope = &call.scope;
        while let ScopeKind::Block { parent } = &scope.kind {
            scope = parent;
        }
        scope
    }
}
