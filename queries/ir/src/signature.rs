//! The one language in which intrinsics and builtins state their types.

use spirv::MemorySemantics;

use crate::{Function, Inst, Pool, Type, Value};

/// The result's slot, and then each argument's. It is generic over one type, `T`, which its first generic slot decides.
pub type Signature = &'static [Slot];

/// What a result or an argument may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    /// `T`, a float or a vector of them.
    Floats,
    /// `T`, an integer or a vector of them, but no Boolean.
    Ints,
    /// `T`, an integer of any width or a vector of them.
    IntsOrBools,
    /// `T`, floats or integers.
    Numbers,
    /// `T`, floats, integers or Booleans.
    Scalars,
    /// `T`, a pointer or a vector of them.
    Pointers,
    /// `T`, a vector.
    Vector,
    /// `T`, whatever it is.
    Same,

    /// One lane of `T`.
    Lane,
    /// As many of these as `T` has lanes.
    Each(Type),
    /// Integers of the shape and width of `T`.
    Bits,
    /// Integers of the shape of `T`, half as wide.
    Halves,
    /// Integers of the shape of `T`, but no Booleans.
    AnyInts,
    /// Integers or Booleans of the shape of `T`.
    AnyWidth,
    /// Floats of the shape of `T`.
    AnyFloats,
    /// Pointers of the shape of `T`.
    AnyPointers,
    /// A vector of any length, with the lanes of `T`.
    AnyLength,
    /// A Boolean for each lane of `T`. Integers may stand for them.
    Truths,
    /// A struct of `T` and this.
    PairWith(&'static Slot),

    Is(Type),
    /// One Boolean, for which an integer may stand.
    Truth,
    /// Any scalar integer but a Boolean.
    Integer,
    /// The same, converted to the width of an address.
    Size,
    /// A constant integer.
    Immediate,
    /// A constant integer that is a power of two.
    PowerOfTwo,
    /// A constant up to this, which SPIR-V takes as a literal.
    Literal(u32),
    /// An integer for each of up to three dimensions.
    Position,
    Scope,
    /// Memory semantics, without these orderings.
    Semantics(MemorySemantics),

    Pointer,
    /// A pointer, cast to point to this.
    Reads(&'static Slot),
    /// The same, to memory that is not constant.
    Writes(&'static Slot),
    /// A pointer to anything, cast to the generic address space.
    Generic,
    /// The same, cast to point to this.
    GenericTo(&'static Slot),
    /// A value of a target extension type.
    AnyHandle,
    /// The same, whose type this instruction declares.
    Handle(spirv::Op),

    Any,
    /// Any further arguments.
    Rest,
}

impl Slot {
    pub const VOID: Self = Self::Is(Type::Void);
    pub const BOOL: Self = Self::Is(Type::BOOL);
    pub const I32: Self = Self::Is(Type::I32);

    /// Whether it stands for `T` itself.
    pub fn is_generic(self) -> bool {
        use Slot::*;
        matches!(self, Floats | Ints | IntsOrBools | Numbers | Scalars | Pointers | Vector | Same)
    }

    /// Whether a value of type `ty` fits, where `T` is `generic`. What only the value or its SPIR-V type can tell
    /// is left to whoever has those.
    pub fn admits(self, pool: &Pool, ty: Type, generic: Type) -> bool {
        let (same_shape, is_integers) = (|| generic.with_lane(ty.lane()) == ty, ty.is_int() && !ty.is_bool());
        match self {
            Self::Floats => ty == generic && ty.is_float(),
            Self::Ints => ty == generic && is_integers,
            Self::IntsOrBools => ty == generic && ty.is_int(),
            Self::Numbers => ty == generic && (ty.is_float() || is_integers),
            Self::Scalars => ty == generic && (ty.is_float() || ty.is_int()),
            Self::Pointers => ty == generic && ty.is_ptr(),
            Self::Vector => ty == generic && ty.is_vector(),
            Self::Same => ty == generic,
            Self::Lane => ty == generic.lane(),
            Self::Each(lane) => ty == generic.with_lane(lane),
            Self::Bits => ty == generic.with_lane(Type::Int(generic.lane_bits())),
            Self::Halves => ty == generic.with_lane(Type::Int(generic.lane_bits() / 2)),
            Self::AnyInts => same_shape() && is_integers,
            Self::AnyWidth | Self::Truths => same_shape() && ty.is_int(),
            Self::AnyFloats => same_shape() && ty.is_float(),
            Self::AnyPointers => same_shape() && ty.is_ptr(),
            Self::AnyLength => ty.is_vector() && ty.lane() == generic.lane(),
            Self::PairWith(second) => {
                let fits = |index, slot: Self| pool.member(ty, index).is_some_and(|it| slot.admits(pool, it, generic));
                pool.is_aggregate(ty) && pool.member_count(ty) == Some(2) && fits(0, Self::Same) && fits(1, *second)
            }
            Self::Is(expected) => ty == expected,
            Self::Truth | Self::Immediate | Self::Literal(_) => matches!(ty, Type::Int(_)),
            Self::Integer | Self::Size | Self::PowerOfTwo => matches!(ty, Type::Int(2..)),
            Self::Position => is_integers && ty.lanes() <= 3,
            Self::Scope | Self::Semantics(_) => ty == Type::I32,
            Self::Pointer | Self::Reads(_) | Self::Writes(_) | Self::Generic | Self::GenericTo(_) => {
                matches!(ty, Type::Ptr(_))
            }
            Self::AnyHandle | Self::Handle(_) => pool.target(ty).is_some(),
            Self::Any | Self::Rest => true,
        }
    }
}

impl Function {
    /// Whether the result and the arguments of `call` fit `signature` as they are.
    pub fn fits(&self, pool: &Pool, call: &Inst, signature: Signature) -> bool {
        let given = || [Value::Undef(call.ty)].into_iter().chain(call.args.iter().copied());
        let is_counted_right = match signature {
            [required @ .., Slot::Rest] => call.args.len() + 1 >= required.len(),
            _ => call.args.len() + 1 == signature.len(),
        };
        let generic = signature.iter().zip(given()).find(|(slot, _)| slot.is_generic());
        let generic = generic.map_or(Type::Void, |(_, value)| self.type_of(pool, value));
        is_counted_right
            && signature.iter().zip(given()).all(|(slot, value)| match slot {
                Slot::Immediate => matches!(value, Value::Int(..=64, _)),
                _ => slot.admits(pool, self.type_of(pool, value), generic),
            })
    }
}
