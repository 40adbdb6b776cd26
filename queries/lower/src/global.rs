//! Everything that has an id at module level, described by structure.

use rspirv::spirv::{self, BuiltIn, Op, StorageClass};
use smallvec::SmallVec;
use spvd_ir::{Binding, Handle, Interner, Name, Symbol};

use crate::{Role, Word};

/// Equal keys are one declaration, and so one id.
pub type Key = Handle<Global>;
pub type Keys = Interner<Global>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Global {
    Void,
    Bool,
    /// Unsigned, as all values are. Only what the host shares may be signed.
    Int {
        bits: u16,
        signed: bool,
    },
    Float {
        bits: u16,
    },
    Vector {
        lane: Key,
        length: u16,
    },
    /// Without a length, a runtime array.
    Array {
        element: Key,
        length: Option<u64>,
        stride: Option<u32>,
    },
    /// Decorations are part of a struct's identity.
    Struct {
        members: Box<[Key]>,
        decorations: Box<[Decoration]>,
    },
    /// The struct of a buffer or of push constants, or a described one within those. Names are for reflection.
    Block {
        members: Box<[Key]>,
        decorations: Box<[Decoration]>,
        name: Option<Name>,
        names: Box<[Option<Name>]>,
    },
    Pointer {
        class: StorageClass,
        pointee: Key,
    },
    /// A pointer to a named type, resolved only when declared, because that type may hold this pointer.
    PointerToNamed {
        class: StorageClass,
        pointee: Symbol,
    },
    FunctionType {
        result: Key,
        params: Box<[Key]>,
    },

    /// An integer, float or boolean.
    Scalar {
        ty: Key,
        bits: u64,
    },
    SpecConstant {
        ty: Key,
        id: u32,
        /// Those of its default.
        bits: u64,
        name: Option<Name>,
    },
    Null(Key),
    Undef(Key),
    Composite {
        ty: Key,
        members: Box<[Key]>,
    },
    /// A composite that holds addresses or specialization constants.
    SpecComposite {
        ty: Key,
        members: Box<[Key]>,
    },

    /// Any other type or constant, spelled out: an image type, an `OpSpecConstantOp`, a constant sampler.
    Other {
        op: Op,
        ty: Option<Key>,
        operands: Box<[Word]>,
        decorations: Box<[Decoration]>,
    },

    /// A variable of the source. Variables have identity and never merge.
    Variable(Symbol),
    /// A shader's variable in a descriptor set.
    Resource(Binding),
    /// A variable that holds constant data and is known by that alone.
    Literal {
        class: StorageClass,
        ty: Key,
        data: Key,
        align: u32,
    },
    /// An input variable of type `ty`.
    BuiltIn {
        builtin: BuiltIn,
        ty: Key,
    },
    /// A kernel's pointer of type `ty` that stands for a function.
    FunctionAddress {
        function: Symbol,
        ty: Key,
        /// Given by the layout, in the order of first use.
        number: Option<u32>,
    },
    /// Whether a shader's invocation has trapped.
    Trapped,
    Function(Symbol, Role),

    /// The API's extended instruction set.
    Maths,
    /// A source file's name, or a format to print with.
    String(Name),
    /// `DebugSourceContinued`. It is known by what it must follow too, since two sources may share a piece of text.
    SourceContinued {
        set: Key,
        text: Key,
        previous: Key,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decoration {
    /// The struct member that it applies to.
    pub member: Option<u32>,
    pub kind: spirv::Decoration,
    pub operands: SmallVec<[u32; 2]>,
}

impl Decoration {
    pub fn new(kind: spirv::Decoration, operands: impl IntoIterator<Item = u32>) -> Self {
        Self { member: None, kind, operands: operands.into_iter().collect() }
    }

    pub fn linkage(name: &str, linkage: spirv::LinkageType) -> Self {
        Self::new(spirv::Decoration::LinkageAttributes, crate::string_words(name).chain([linkage as u32]))
    }
}
