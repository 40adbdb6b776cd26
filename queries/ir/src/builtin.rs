//! The functions that a kernel calls and no module defines, by what they do. A pass recognises them by their names.

use spirv::{BuiltIn, FPRoundingMode, GroupOperation, ImageOperands, Op, OpenclStd100Op, Scope};

use crate::{Ordering, Symbol, Type};

/// What an [`Op::Builtin`](crate::Op::Builtin) calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BuiltinCall {
    /// The declaration, for messages and for printing.
    pub callee: Symbol,
    pub builtin: Builtin,
    /// What its pointers point to, where only the declaration tells.
    pub pointee: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// One instruction, whose operands are the scope, the group operation and then the arguments.
    Instruction {
        op: Op,
        scope: Option<Scope>,
        operation: Option<GroupOperation>,
    },
    /// One instruction of `OpenCL.std`, whose operands are the arguments and then the literal.
    Extended {
        op: OpenclStd100Op,
        literal: Option<u32>,
    },
    /// A built-in variable, or the dimension of it that `axis` or an argument names.
    Variable {
        variable: BuiltIn,
        axis: Option<u32>,
    },
    Convert {
        op: Op,
        modifiers: Modifiers,
    },
    /// A dot product with the signedness of each factor, and perhaps a saturated sum with a third argument.
    IntegerDot([bool; 2]),
    /// `OpAny` or `OpAll` of each lane's highest bit.
    TestSigns(Op),
    /// An id in two or three dimensions comes as that many arguments.
    Broadcast(Scope),

    /// The fence flags, and perhaps a `memory_scope`.
    Barrier(Scope),
    /// The fence flags. Without an ordering here, a `memory_order` and a `memory_scope` follow.
    Fence(Option<Ordering>),
    /// The fence flags of the memory that a generic pointer leads to.
    FenceOf,
    /// An atomic operation of OpenCL C 1.x.
    LegacyAtomic {
        op: Op,
        negates: bool,
    },
    /// The object, so many values, and perhaps a `memory_order` and a `memory_scope`.
    Atomic {
        op: Op,
        negates: bool,
        values: usize,
    },
    AtomicInit,
    CompareExchange,
    AsyncCopy {
        strided: bool,
    },

    /// With the operand that says how integer texels are extended.
    ReadImage(ImageOperands),
    WriteImage(ImageOperands),
    /// An image instruction with its own operands.
    Image(Op, ImageOperands),
    ImageExtent(ImageExtent),
    /// The result of a query, counted from `first`.
    ImageProperty {
        op: Op,
        first: u32,
    },
    ConstantSampler,

    /// An `ndrange_t` of so many dimensions, from the arguments of OpenCL C.
    Range(u64),
    /// The same, from the operands of `OpBuildNDRange`.
    BuildRange(u64),
    EnqueueKernel {
        has_events: bool,
    },
    QueryKernel {
        op: Op,
        takes_range: bool,
    },
}

/// What `_sat` and `_rte` and the like ask of a conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Modifiers {
    pub saturates: bool,
    pub rounding: Option<FPRoundingMode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageExtent {
    Width,
    Height,
    Depth,
    Layers,
    /// The first three as a vector.
    All,
}

impl Builtin {
    /// The instruction whose operands are just the arguments.
    pub fn plain(op: Op) -> Self {
        Self::Instruction { op, scope: None, operation: None }
    }
}
