//! Types. Scalars, vectors and pointers are plain values; the rest are interned by structure.

use crate::{Handle, Name, Pool, Symbol, Visited};

/// The widest integer that is read or computed with. A product's code grows with the square of the width.
pub const MAX_INT_BITS: u16 = 4096;

/// An address space.
pub type Space = u16;

/// As wide as an integer's width and an address space, so that scalars of all kinds compare alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u16)]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

impl FloatKind {
    pub const KEYWORDS: [(&str, Self); 7] = [
        ("float", Self::Float),
        ("half", Self::Half),
        ("double", Self::Double),
        ("bfloat", Self::BFloat),
        ("x86_fp80", Self::X86Fp80),
        ("fp128", Self::Fp128),
        ("ppc_fp128", Self::PpcFp128),
    ];

    pub fn bits(self) -> u16 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// What a vector can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(u16),
    Float(FloatKind),
    Ptr(Space),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Void,
    Int(u16),
    Float(FloatKind),
    Ptr(Space),
    Vector(Scalar, u16),
    Compound(Handle<Compound>),
    Token,
    Label,
    Metadata,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Compound {
    Array {
        element: Type,
        length: u64,
    },
    Struct {
        fields: Box<[Type]>,
        packed: bool,
    },
    /// A struct without a body.
    Opaque(Name),
    /// `target("name", types..., ints...)`. Typed pointers to `%opencl.*` and `%spirv.*` are read as these too.
    Target {
        name: Name,
        types: Box<[Type]>,
        ints: Box<[u32]>,
    },
    /// The contents of a buffer, as a variable's section describes them. No value has this type.
    Described(std::sync::Arc<crate::interface::Type>),
    /// A typed pointer. It occurs only as a member or in a header; a value's type is always [`Type::Ptr`].
    TypedPtr {
        space: Space,
        pointee: Pointee,
    },
    Function {
        result: Type,
        params: Box<[Type]>,
        variadic: bool,
    },
}

/// What a typed pointer points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pointee {
    Type(Type),
    /// A named type, left unresolved because it may contain this very pointer.
    Named(Symbol),
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Int(bits) => Self::Int(bits),
            Scalar::Float(kind) => Self::Float(kind),
            Scalar::Ptr(space) => Self::Ptr(space),
        }
    }
}

impl Type {
    pub const BOOL: Self = Self::Int(1);
    pub const I8: Self = Self::Int(8);
    pub const I16: Self = Self::Int(16);
    pub const I32: Self = Self::Int(32);
    pub const I64: Self = Self::Int(64);
    pub const F16: Self = Self::Float(FloatKind::Half);
    pub const BF16: Self = Self::Float(FloatKind::BFloat);
    pub const F32: Self = Self::Float(FloatKind::Float);
    pub const F64: Self = Self::Float(FloatKind::Double);

    /// The type itself if it is a scalar, or what it holds if it is a vector.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Int(bits) => Some(Scalar::Int(bits)),
            Self::Float(kind) => Some(Scalar::Float(kind)),
            Self::Ptr(space) => Some(Scalar::Ptr(space)),
            Self::Vector(scalar, _) => Some(scalar),
            _ => None,
        }
    }

    /// A vector's element type, or else the type itself.
    #[inline]
    pub fn lane(self) -> Self {
        self.scalar().map_or(self, Self::from)
    }

    /// A vector's length, or else 1.
    pub fn lanes(self) -> u16 {
        if let Self::Vector(_, length) = self { length } else { 1 }
    }

    /// The same shape, scalar or vector, holding the scalar type `lane`.
    #[inline]
    pub fn with_lane(self, lane: Self) -> Self {
        match (self, lane.scalar()) {
            (Self::Vector(_, length), Some(scalar)) => Self::Vector(scalar, length),
            _ => lane,
        }
    }

    /// A vector of `length` of this type's lanes, or the lane alone if `length` is 1.
    pub fn repeated(self, length: u16) -> Self {
        match self.scalar() {
            Some(scalar) if length != 1 => Self::Vector(scalar, length),
            _ => self.lane(),
        }
    }

    /// The width of an integer or float, or of a lane of them; 0 for any other type.
    #[inline]
    pub fn lane_bits(self) -> u16 {
        match self.lane() {
            Self::Int(bits) => bits,
            Self::Float(kind) => kind.bits(),
            _ => 0,
        }
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Self::Vector(..))
    }

    /// Whether it is an integer or a vector of them.
    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self.lane(), Self::Int(_))
    }

    /// Whether it is a float or a vector of them.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self.lane(), Self::Float(_))
    }

    /// Whether it is a pointer or a vector of them.
    #[inline]
    pub fn is_ptr(self) -> bool {
        matches!(self.lane(), Self::Ptr(_))
    }

    /// Whether it is `i1` or a vector of them.
    #[inline]
    pub fn is_bool(self) -> bool {
        self.lane() == Self::BOOL
    }
}

impl Pool {
    pub fn array(&self, element: Type, length: u64) -> Type {
        self.compound_type(Compound::Array { element, length })
    }

    pub fn structure(&self, fields: impl Into<Box<[Type]>>, packed: bool) -> Type {
        self.compound_type(Compound::Struct { fields: fields.into(), packed })
    }

    #[inline]
    pub fn compound(&self, ty: Type) -> Option<&Compound> {
        if let Type::Compound(handle) = ty { Some(&self[handle]) } else { None }
    }

    /// Turns a typed pointer into a plain one.
    #[inline]
    pub fn erase(&self, ty: Type) -> Type {
        match self.compound(ty) {
            Some(&Compound::TypedPtr { space, .. }) => Type::Ptr(space),
            _ => ty,
        }
    }

    /// The name and parameters of a target extension type.
    pub fn target(&self, ty: Type) -> Option<(&str, &[Type], &[u32])> {
        match self.compound(ty)? {
            Compound::Target { name, types, ints } => Some((&self[*name], types, ints)),
            _ => None,
        }
    }

    /// Whether `ty` is an array or a struct.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.compound(ty), Some(Compound::Array { .. } | Compound::Struct { .. }))
    }

    /// How many members a vector, array or struct has.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match (ty, self.compound(ty)) {
            (Type::Vector(_, length), _) => Some(length.into()),
            (_, Some(Compound::Array { length, .. })) => Some(*length),
            (_, Some(Compound::Struct { fields, .. })) => Some(fields.len() as u64),
            _ => None,
        }
    }

    /// A member's type as declared, so perhaps a typed pointer. Only a struct checks the index.
    pub fn declared_member(&self, ty: Type, index: u64) -> Option<Type> {
        match (ty, self.compound(ty)) {
            (Type::Vector(scalar, _), _) => Some(scalar.into()),
            (_, Some(Compound::Array { element, .. })) => Some(*element),
            (_, Some(Compound::Struct { fields, .. })) => fields.get(index as usize).copied(),
            _ => None,
        }
    }

    /// The type that a member has as a value. Only a struct checks the index.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        self.declared_member(ty, index).map(|member| self.erase(member))
    }

    /// Whether `test` holds for `ty` or for any type in its arrays and structs.
    pub fn contains(&self, ty: Type, test: &impl Fn(Type) -> bool) -> bool {
        self.search(ty, test, &mut Visited::default())
    }

    fn search(&self, ty: Type, test: &impl Fn(Type) -> bool, visited: &mut Visited<Type>) -> bool {
        test(self.erase(ty))
            || match self.compound(ty) {
                Some(Compound::Array { element, .. }) => self.search(*element, test, visited),
                Some(Compound::Struct { fields, .. }) if visited.is_new(ty) => {
                    let distinct = self.distinct_members(ty);
                    distinct.as_deref().unwrap_or(fields).iter().any(|&field| self.search(field, test, visited))
                }
                _ => false,
            }
    }
}
