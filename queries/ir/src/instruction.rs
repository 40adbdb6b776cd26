//! Instructions.

use bitflags::bitflags;
use smallvec::SmallVec;

use crate::{
    Binding, BlockId, BuiltinCall, Constrained, Handle, Intrinsic, Metadata, Name, Notes, Symbol, Type, Uniformity,
    Value,
};

pub type Args = SmallVec<[Value; 3]>;

#[derive(Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    /// The result's type, or `Void`.
    pub ty: Type,
    pub args: Args,
    pub flags: Flags,
    pub notes: Option<Notes>,
    pub origin: Origin,
}

// Instructions are most of a build's memory.
const _: () = assert!(size_of::<Inst>() <= 104);

impl Clone for Inst {
    /// `SmallVec` would clone the arguments one by one.
    #[inline]
    fn clone(&self) -> Self {
        Self { args: Args::from_slice(&self.args), ..*self }
    }
}

/// Which source instruction this came from, by count, so that moving text changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub function: Symbol,
    pub index: u32,
    /// The call that a pass has copied it for.
    pub inlined_at: Option<Handle<Origin>>,
}

/// An operation. Each comment lists the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// left, right
    Binary(BinaryOp),
    FNeg,
    Freeze,
    /// left, right
    ICmp(IntPredicate),
    /// left, right
    FCmp(FloatPredicate),
    Cast(CastOp),
    /// condition, if true, if false
    Select,
    /// Pairs of value and block, one pair for each distinct predecessor.
    Phi,

    /// A member of a vector, array or struct: composite
    Extract(u32),
    /// composite, new member
    Insert(u32),
    /// A vector, array or struct: each member
    Construct,
    /// vector, index
    ExtractElement,
    /// vector, new lane, index
    InsertElement,
    /// first, second, constant vector of `i32` or undef
    Shuffle,

    /// The allocated type and the alignment in bytes, or 0: count
    Alloca(Type, u32),
    /// pointer
    Load(Access),
    /// pointer, value
    Store(Access),
    /// `getelementptr` over this type: pointer, indices
    Gep(Type),
    /// A logical pointer into a root of this type, made by the pointer pass: root, one `i32` index for each level
    Chain(Type),
    /// pointer, value
    AtomicRmw(RmwOp, Access),
    /// With the ordering on failure: pointer, expected, new. It gives `{ T, i1 }`.
    CmpXchg(Access, Ordering),
    Fence(Access),

    Call(Symbol),
    /// A call that a pass has recognised.
    Builtin(Handle<BuiltinCall>),
    Intrinsic(Intrinsic),
    /// The operation's own arguments, then metadata strings.
    Constrained(Constrained),
    /// `llvm.NAME`, without that prefix or type suffixes. It is refused if it is reached.
    UnknownIntrinsic(Name),
    /// A handle, made by the pointer pass: the `i32` index into an array of resources, which has this uniformity
    Resource(Handle<Binding>, Uniformity),
    /// The next instruction's `convergencectrl` bundle: token
    Converge,
    /// What the variable of this debug record holds from here on, so many bytes into it: the value, if it is known
    DebugValue {
        record: u32,
        offset: u32,
    },
    /// What was read but can never be lowered, by its description. If it ends a block, it lists its successors.
    Unsupported(Name),

    /// target
    Jump,
    /// condition, if true, if false
    Branch,
    /// selector, default, then pairs of constant and block
    Switch,
    /// The result, if there is one.
    Return,
    Unreachable,
}

/// Declares an enum together with the table of its LLVM spellings.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $keyword:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword { $($keyword => Some(Self::$variant),)* _ => None }
            }

            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $keyword),* }
            }
        }
    };
}

keywords!(BinaryOp {
    Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
    Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
    FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
});

keywords!(CastOp {
    Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
    FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
    PtrToInt = "ptrtoint", IntToPtr = "inttoptr", Bitcast = "bitcast", AddrSpace = "addrspacecast",
});

keywords!(IntPredicate {
    Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
    Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
});

keywords!(FloatPredicate {
    False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
    Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", Uno = "uno", True = "true",
});

keywords!(RmwOp {
    Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
    Max = "max", Min = "min", UMax = "umax", UMin = "umin", FAdd = "fadd", FSub = "fsub", FMax = "fmax",
    FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum", FMaximumNum = "fmaximumnum",
    FMinimumNum = "fminimumnum", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond",
    USubSat = "usub_sat",
});

keywords!(Ordering {
    NotAtomic = "", Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
    AcqRel = "acq_rel", SeqCst = "seq_cst",
});

keywords!(
    /// Whom an atomic operation synchronises with.
    Scope { Invocation = "singlethread", Subgroup = "subgroup", Workgroup = "workgroup", Device = "device", System = "" }
);

impl BinaryOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

impl CastOp {
    /// Whether it converts a number to or from a float.
    pub fn is_float(self) -> bool {
        matches!(self, Self::FpTrunc | Self::FpExt | Self::FpToUi | Self::FpToSi | Self::UiToFp | Self::SiToFp)
    }
}

impl RmwOp {
    pub fn is_float(self) -> bool {
        use RmwOp::*;
        matches!(self, FAdd | FSub | FMax | FMin | FMaximum | FMinimum | FMaximumNum | FMinimumNum)
    }
}

impl IntPredicate {
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }
}

/// How memory is touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// In bytes; 0 if the source gives none, which means the type's own.
    pub align: u32,
    pub volatile: bool,
    pub ordering: Ordering,
    pub scope: Scope,
}

impl Access {
    pub const PLAIN: Self = Self::aligned(0);

    pub const fn aligned(align: u32) -> Self {
        Self { align, volatile: false, ordering: Ordering::NotAtomic, scope: Scope::System }
    }

    pub fn is_atomic(self) -> bool {
        self.ordering != Ordering::NotAtomic
    }
}

bitflags! {
    /// Promises about an instruction. Dropping one is always safe.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NSW = 1;
        const NUW = 1 << 1;
        const INBOUNDS = 1 << 2;
        const DISJOINT = 1 << 3;
        const NONTEMPORAL = 1 << 4;
        const NNAN = 1 << 5;
        const NINF = 1 << 6;
        const NSZ = 1 << 7;
        const ARCP = 1 << 8;
        const CONTRACT = 1 << 9;
        const AFN = 1 << 10;
        const REASSOC = 1 << 11;
        const FAST = 0b111_1111 << 5;
        /// No NaN, no infinity and no zero's sign matters, which is what a Vulkan driver assumes.
        const ORDINARY_VALUES = Self::NNAN.bits() | Self::NINF.bits() | Self::NSZ.bits();
    }
}

/// A rare fact about an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Note {
    /// An attachment that can change the output, by kind: `llvm.loop`, `spirv.Decorations`...
    Metadata(Name, Metadata),
    /// The `align` attribute on an argument of an intrinsic.
    ArgAlign { arg: u32, align: u32 },
    /// The declaration of an unknown intrinsic.
    Callee(Symbol),
    /// The debug record whose variable lives in this `alloca`.
    Declares(u32),
}

impl Inst {
    pub fn new(op: Op, ty: Type, args: impl IntoIterator<Item = Value>, origin: Origin) -> Self {
        Self { op, ty, args: args.into_iter().collect(), flags: Flags::empty(), notes: None, origin }
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.op, Op::Phi)
    }

    /// The blocks among the arguments: a terminator's successors, with repeats.
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.args.iter().filter_map(|arg| arg.as_block())
    }

    /// A phi's values with their predecessors, or a switch's case constants with their targets.
    pub fn pairs(&self) -> impl Iterator<Item = (Value, BlockId)> {
        let skipped = if self.op == Op::Switch { 2 } else { 0 };
        self.args[skipped..].chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].as_block()?)))
    }
}

impl Op {
    /// Whether an unused result makes the instruction removable. Calls and intrinsics never are, here.
    pub fn is_pure(self) -> bool {
        use Op::*;
        match self {
            Binary(_) | FNeg | Freeze | ICmp(_) | FCmp(_) | Cast(_) | Select | Phi | Extract(_) | Insert(_)
            | Construct | ExtractElement | InsertElement | Shuffle | Alloca(..) | Gep(_) | Chain(_) => true,
            Load(access) => !access.volatile && !access.is_atomic(),
            _ => false,
        }
    }
}
