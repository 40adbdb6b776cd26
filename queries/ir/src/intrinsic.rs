//! The intrinsics, with one table of what is known of each. A reader resolves a name once, by [`Op::of_intrinsic`].

use std::fmt;

use bitflags::bitflags;

use crate::{BinaryOp, CastOp, Op, Pool, Scalar, Signature, Slot, Slot::*, Type};

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// Which invocations run it together may matter, so it must stay in the loop that it is in.
        const CONVERGENT = 1;
        /// Each lane of its result depends only on that lane of each vector argument.
        const ELEMENTWISE = 1 << 1;
        /// Vulkan has it for halves and floats only.
        const TRANSCENDENTAL = 1 << 2;
        /// Only a pass can make it: no source can name it.
        const INTERNAL = 1 << 3;
        /// It ends the invocation, and SPIR-V has it as a terminator. So `unreachable` follows it at once.
        const TERMINATES = 1 << 4;
    }
}

/// Something that only some shader stages can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageUse {
    Derivatives,
    Discard,
    /// Synchronising at the scope of the workgroup.
    Workgroup,
    /// Reading from the other invocations of a quad. Every stage can, but one with workgroups must form its quads.
    Quads,
    /// Anything else that concerns a framebuffer: reading an attachment, or how depths are tested.
    Pixels,
    EmitsVertices,
    SizesMesh,
    LaunchesMeshes,
}

struct Row {
    name: &'static str,
    signatures: &'static [Signature],
    traits: Traits,
    stage_use: Option<StageUse>,
}

/// Each row is `Variant = "name" | "other names": signatures, traits => stage use;`. The last two may be left out.
macro_rules! intrinsics {
    ($(
        $(#[$doc:meta])*
        $variant:ident = $name:literal $(| $alias:literal)*: $($signature:tt)|+ $(, $($trait:ident)|+)? $(=> $stage:ident)?;
    )*) => {
        /// `llvm.NAME`. Names that mean the same to SPIR-V are one intrinsic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic { $($(#[$doc])* $variant),* }

        const ROWS: &[Row] = &[$(Row {
            name: $name,
            signatures: &[$(&$signature),+],
            traits: Traits::empty()$($(.union(Traits::$trait))+)?,
            stage_use: [$(Some(StageUse::$stage),)? None][0],
        }),*];

        impl Intrinsic {
            /// The intrinsic of a name without `llvm.` and type suffixes, internal ones too.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name $(| $alias)* => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

const VOID: Slot = Slot::VOID;
const BOOL: Slot = Slot::BOOL;
const I32: Slot = Slot::I32;
const INT: Slot = IntsOrBools;
const BOOLS: Slot = Each(Type::BOOL);
const FLOAT2: Slot = Is(Type::Vector(Scalar::Float(crate::FloatKind::Float), 2));
const BALLOT: Slot = Is(Type::Vector(Scalar::Int(32), 4));
/// The last argument is the number of bits after the point.
const FIXED_POINT: [Slot; 4] = [INT, INT, INT, Immediate];
/// The image, the sampler, the coordinate, and what the image's type decides.
const SAMPLING: [Slot; 5] = [Any, AnyHandle, AnyHandle, Any, Rest];
/// The set and the binding or the order and the set, the count, the index, and a name, a non-uniform flag or both.
const BINDING: [Slot; 6] = [AnyHandle, Integer, Integer, Integer, Integer, Rest];

intrinsics! {
    // Integers. A last flag only makes some inputs poison.
    Abs = "abs": [INT, INT, Rest], ELEMENTWISE;
    SMin = "smin": [INT; 3], ELEMENTWISE;
    SMax = "smax": [INT; 3], ELEMENTWISE;
    UMin = "umin": [INT; 3], ELEMENTWISE;
    UMax = "umax": [INT; 3], ELEMENTWISE;
    SCmp = "scmp": [AnyWidth, INT, INT];
    UCmp = "ucmp": [AnyWidth, INT, INT];
    SAddWithOverflow = "sadd.with.overflow": [PairWith(&BOOLS), INT, INT];
    UAddWithOverflow = "uadd.with.overflow": [PairWith(&BOOLS), INT, INT];
    SSubWithOverflow = "ssub.with.overflow": [PairWith(&BOOLS), INT, INT];
    USubWithOverflow = "usub.with.overflow": [PairWith(&BOOLS), INT, INT];
    SMulWithOverflow = "smul.with.overflow": [PairWith(&BOOLS), INT, INT];
    UMulWithOverflow = "umul.with.overflow": [PairWith(&BOOLS), INT, INT];
    SAddSat = "sadd.sat": [INT; 3];
    UAddSat = "uadd.sat": [INT; 3];
    SSubSat = "ssub.sat": [INT; 3];
    USubSat = "usub.sat": [INT; 3];
    SShlSat = "sshl.sat": [INT; 3];
    UShlSat = "ushl.sat": [INT; 3];
    CtPop = "ctpop": [INT; 2], ELEMENTWISE;
    Ctlz = "ctlz": [INT, INT, Rest], ELEMENTWISE;
    Cttz = "cttz": [INT, INT, Rest], ELEMENTWISE;
    BitReverse = "bitreverse": [INT; 2], ELEMENTWISE;
    BSwap = "bswap": [INT; 2];
    FShl = "fshl": [INT; 4];
    FShr = "fshr": [INT; 4];
    CarrylessMultiply = "clmul": [INT; 3];
    ExtractBits = "pext": [INT; 3];
    DepositBits = "pdep": [INT; 3];
    SMulFix = "smul.fix": FIXED_POINT;
    UMulFix = "umul.fix": FIXED_POINT;
    SMulFixSat = "smul.fix.sat": FIXED_POINT;
    UMulFixSat = "umul.fix.sat": FIXED_POINT;
    SDivFix = "sdiv.fix": FIXED_POINT;
    UDivFix = "udiv.fix": FIXED_POINT;
    SDivFixSat = "sdiv.fix.sat": FIXED_POINT;
    UDivFixSat = "udiv.fix.sat": FIXED_POINT;
    MaskedSDiv = "masked.sdiv": [INT, INT, INT, BOOLS];
    MaskedUDiv = "masked.udiv": [INT, INT, INT, BOOLS];
    MaskedSRem = "masked.srem": [INT, INT, INT, BOOLS];
    MaskedURem = "masked.urem": [INT, INT, INT, BOOLS];

    // Floats.
    Sqrt = "sqrt": [Floats; 2], ELEMENTWISE;
    FAbs = "fabs": [Floats; 2], ELEMENTWISE;
    Fma = "fma": [Floats; 4], ELEMENTWISE;
    FMulAdd = "fmuladd": [Floats; 4], ELEMENTWISE;
    MinNum = "minnum" | "aarch64.neon.fminnm": [Floats; 3], ELEMENTWISE;
    MaxNum = "maxnum" | "aarch64.neon.fmaxnm": [Floats; 3], ELEMENTWISE;
    Minimum = "minimum" | "aarch64.neon.fmin": [Floats; 3];
    Maximum = "maximum" | "aarch64.neon.fmax": [Floats; 3];
    MinimumNum = "minimumnum": [Floats; 3];
    MaximumNum = "maximumnum": [Floats; 3];
    CopySign = "copysign": [Floats; 3], ELEMENTWISE;
    Ldexp = "ldexp": [Floats, Floats, AnyWidth], ELEMENTWISE;
    Frexp = "frexp": [PairWith(&AnyWidth), Floats];
    Modf = "modf": [PairWith(&Same), Floats];
    Floor = "floor": [Floats; 2], ELEMENTWISE;
    Ceil = "ceil": [Floats; 2], ELEMENTWISE;
    Trunc = "trunc": [Floats; 2], ELEMENTWISE;
    Round = "round": [Floats; 2], ELEMENTWISE;
    RoundEven = "roundeven" | "rint" | "nearbyint" | "aarch64.neon.frintn": [Floats; 2], ELEMENTWISE;
    LRound = "lround" | "llround": [AnyWidth, Floats];
    LRint = "lrint" | "llrint": [AnyWidth, Floats];
    FpToSiSat = "fptosi.sat": [AnyWidth, Floats];
    FpToUiSat = "fptoui.sat": [AnyWidth, Floats];
    IsFpClass = "is.fpclass": [BOOLS, Floats, Immediate];
    Canonicalize = "canonicalize": [Floats; 2];
    ToFp16 = "convert.to.fp16": [AnyWidth, Floats];
    FromFp16 = "convert.from.fp16": [Floats, AnyWidth];
    PowI = "powi": [Floats, Floats, Integer];
    SinCos = "sincos": [PairWith(&Same), Floats];
    SinCosPi = "sincospi": [PairWith(&Same), Floats];
    GetRounding = "get.rounding" | "flt.rounds": [Integer];
    SetRounding = "set.rounding": [VOID, Integer];
    Pow = "pow": [Floats; 3], ELEMENTWISE | TRANSCENDENTAL;
    Exp = "exp": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    Exp2 = "exp2": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    Exp10 = "exp10": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    Log = "log": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    Log2 = "log2": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    Log10 = "log10": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    Sin = "sin": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    Cos = "cos": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    Tan = "tan": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    ASin = "asin": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    ACos = "acos": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    ATan = "atan": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    ATan2 = "atan2": [Floats; 3], ELEMENTWISE | TRANSCENDENTAL;
    SinH = "sinh": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    CosH = "cosh": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;
    TanH = "tanh": [Floats; 2], ELEMENTWISE | TRANSCENDENTAL;

    // Vectors and matrices.
    ReduceAdd = "vector.reduce.add": [Lane, INT];
    ReduceMul = "vector.reduce.mul": [Lane, INT];
    ReduceAnd = "vector.reduce.and": [Lane, INT];
    ReduceOr = "vector.reduce.or": [Lane, INT];
    ReduceXor = "vector.reduce.xor": [Lane, INT];
    ReduceSMin = "vector.reduce.smin": [Lane, INT];
    ReduceSMax = "vector.reduce.smax": [Lane, INT];
    ReduceUMin = "vector.reduce.umin": [Lane, INT];
    ReduceUMax = "vector.reduce.umax": [Lane, INT];
    ReduceFAdd = "vector.reduce.fadd": [Lane, Lane, Floats];
    ReduceFMul = "vector.reduce.fmul": [Lane, Lane, Floats];
    ReduceFMin = "vector.reduce.fmin" | "aarch64.neon.fminnmv": [Lane, Floats];
    ReduceFMax = "vector.reduce.fmax" | "aarch64.neon.fmaxnmv": [Lane, Floats];
    ReduceFMinimum = "vector.reduce.fminimum" | "aarch64.neon.fminv": [Lane, Floats];
    ReduceFMaximum = "vector.reduce.fmaximum" | "aarch64.neon.fmaxv": [Lane, Floats];
    VectorInsert = "vector.insert": [Vector, Vector, AnyLength, Immediate];
    VectorExtract = "vector.extract": [AnyLength, Vector, Immediate];
    VectorReverse = "vector.reverse" | "experimental.vector.reverse": [Vector; 2];
    Splice = "vector.splice" | "vector.splice.left" | "experimental.vector.splice": [Vector, Vector, Vector, Immediate];
    SpliceRight = "vector.splice.right": [Vector, Vector, Vector, Immediate];
    Interleave = "vector.interleave2" | "vector.interleave3" | "vector.interleave4" | "vector.interleave5"
        | "vector.interleave6" | "vector.interleave7" | "vector.interleave8" | "experimental.vector.interleave2":
        [AnyLength, Vector, Vector, Rest];
    Deinterleave = "vector.deinterleave2" | "vector.deinterleave3" | "vector.deinterleave4" | "vector.deinterleave5"
        | "vector.deinterleave6" | "vector.deinterleave7" | "vector.deinterleave8" | "experimental.vector.deinterleave2":
        [Any, Vector];
    PartialReduce = "vector.partial.reduce.add" | "vector.partial.reduce.fadd" | "experimental.vector.partial.reduce.add":
        [Scalars, Scalars, AnyLength];
    ActiveLaneMask = "get.active.lane.mask": [INT, Integer, Integer];
    FirstActiveLane = "experimental.cttz.elts": [Integer, INT, Immediate];
    LastActive = "experimental.vector.extract.last.active": [Lane, Vector, BOOLS, Lane];
    Compress = "experimental.vector.compress": [Vector, Vector, BOOLS, Vector];
    Match = "experimental.vector.match": [BOOLS, INT, AnyLength, BOOLS];
    StepVector = "stepvector" | "experimental.stepvector": [INT];
    MatrixTranspose = "matrix.transpose": [Vector, Vector, Immediate, Immediate];
    MatrixMultiply = "matrix.multiply": [Vector, AnyLength, AnyLength, Immediate, Immediate, Immediate];
    MatrixLoad = "matrix.column.major.load": [Vector, Pointer, Integer, Immediate, Immediate, Immediate];
    MatrixStore = "matrix.column.major.store": [VOID, Vector, Pointer, Integer, Immediate, Immediate, Immediate];

    // Memory. Up to LLVM 21 a masked access has its alignment as an argument, and since then as an attribute.
    Memcpy = "memcpy" | "memcpy.inline": [VOID, Pointer, Pointer, Integer, Immediate];
    Memmove = "memmove": [VOID, Pointer, Pointer, Integer, Immediate];
    Memset = "memset" | "memset.inline": [VOID, Pointer, Integer, Integer, Immediate];
    MemsetPattern = "experimental.memset.pattern": [VOID, Pointer, Any, Integer, Immediate];
    MaskedLoad = "masked.load": [Vector, Pointer, BOOLS, Vector] | [Vector, Pointer, Immediate, BOOLS, Vector];
    MaskedStore = "masked.store": [VOID, Vector, Pointer, BOOLS] | [VOID, Vector, Pointer, Immediate, BOOLS];
    MaskedGather = "masked.gather":
        [Vector, AnyPointers, BOOLS, Vector] | [Vector, AnyPointers, Immediate, BOOLS, Vector];
    MaskedScatter = "masked.scatter":
        [VOID, Vector, AnyPointers, BOOLS] | [VOID, Vector, AnyPointers, Immediate, BOOLS];
    ExpandLoad = "masked.expandload": [Vector, Pointer, BOOLS, Vector];
    CompressStore = "masked.compressstore": [VOID, Vector, Pointer, BOOLS];
    SseMin = "x86.sse.min.ps" | "x86.sse2.min.pd": [Floats; 3];
    SseMax = "x86.sse.max.ps" | "x86.sse2.max.pd": [Floats; 3];
    SseCompare = "x86.sse.cmp.ps" | "x86.sse2.cmp.pd": [Floats, Floats, Floats, Immediate];
    SseReciprocal = "x86.sse.rcp.ps": [Floats; 2];
    SseTruncate = "x86.sse2.cvttps2dq": [Bits, Floats];
    SseRound = "x86.sse2.cvtps2dq": [Bits, Floats];
    SseSigns = "x86.sse.movmsk.ps" | "x86.sse2.movmsk.pd": [Is(Type::I32), Floats];
    NeonSum = "aarch64.neon.faddv": [Lane, Floats];
    PtrMask = "ptrmask": [Pointers, Pointers, AnyWidth];
    LoadRelative = "load.relative": [Pointer, Pointer, Integer];
    /// A logical pointer as a number.
    AddressBits = "spvd.address.bits": [Integer, Pointer], INTERNAL;
    /// A logical pointer that has no root, from the bits that would tell one.
    Dangling = "spvd.dangling": [Pointer, Is(Type::I32)], INTERNAL;
    ObjectSize = "objectsize": [INT, Pointer, Immediate, Rest];
    /// The reader makes instructions of these two, unless they are ill-formed.
    StructuredAlloca = "structured.alloca": [Pointer];
    StructuredGep = "structured.gep": [Pointer, Pointer, Rest];
    VaStart = "va_start": [VOID, Pointer];
    VaCopy = "va_copy": [VOID, Pointer, Pointer];
    /// The instruction `va_arg`.
    VaArg = "spvd.va_arg": [Any, Pointer], INTERNAL;
    LifetimeStart = "lifetime.start": [VOID, Rest];
    LifetimeEnd = "lifetime.end": [VOID, Rest];
    /// Its result only feeds a [`Self::DoNothing`].
    StackSave = "stacksave" | "invariant.start": [Pointer, Rest];

    // Control, and what speaks to optimisers, debuggers and profilers.
    Trap = "trap" | "ubsantrap" | "looptrap" | "spv.abort": [VOID, Rest];
    /// Tells a shader's callers that it returns because of a trap.
    SetTrapped = "spvd.set.trapped": [VOID], INTERNAL;
    HasTrapped = "spvd.has.trapped": [BOOL], INTERNAL;
    /// LLVM lets a target that has no answer give zero.
    Unanswered = "readcyclecounter" | "readsteadycounter" | "returnaddress" | "frameaddress" | "get.dynamic.area.offset"
        | "allow.sanitize.address" | "allow.sanitize.hwaddress" | "allow.sanitize.memory" | "allow.sanitize.thread"
        | "alloc.token.id" | "get.fpenv" | "get.fpmode":
        [Any, Rest];
    /// The callee, and the arguments.
    CallIndirect = "spvd.call.indirect": [Any, Pointer, Rest], INTERNAL;
    /// An operation's name, and where its result and its arguments are.
    Apply = "spv.apply": [VOID, Pointer, Rest];
    IsConstant = "is.constant": [BOOL, Any];
    AllowCheck = "allow.runtime.check" | "allow.ubsan.check" | "experimental.widenable.condition"
        | "public.type.test": [BOOL, Rest];
    /// Gives its first argument.
    Identity = "ssa.copy" | "annotation" | "arithmetic.fence" | "expect" | "expect.with.probability"
        | "launder.invariant.group" | "preserve.static.offset" | "ptr.annotation" | "strip.invariant.group" | "threadlocal.address":
        [Same, Same, Rest];
    DoNothing = "donothing" | "assume" | "codeview.annotation" | "debugtrap" | "experimental.noalias.scope.decl"
        | "fake.use" | "instrprof.callsite" | "instrprof.cover" | "instrprof.increment" | "instrprof.increment.step"
        | "instrprof.timestamp" | "instrprof.value.profile" | "invariant.end" | "prefetch" | "pseudoprobe"
        | "sideeffect" | "stackrestore" | "var.annotation"
        | "clear_cache" | "pcmarker" | "reloc.none" | "reset.fpenv" | "reset.fpmode" | "va_end" | "xray.customevent"
        | "set.fpenv" | "set.fpmode" | "xray.typedevent": [VOID, Rest];
    ConvergenceEntry = "experimental.convergence.entry": [Is(Type::Token)], CONVERGENT;
    ConvergenceAnchor = "experimental.convergence.anchor": [Is(Type::Token)], CONVERGENT;
    ConvergenceLoop = "experimental.convergence.loop": [Is(Type::Token)], CONVERGENT;

    // The maths of shading languages.
    Degrees = "spv.degrees": [Floats; 2], ELEMENTWISE;
    Radians = "spv.radians": [Floats; 2], ELEMENTWISE;
    Frac = "spv.frac": [Floats; 2], ELEMENTWISE;
    RSqrt = "spv.rsqrt" | "x86.sse.rsqrt.ps" | "aarch64.neon.frsqrte": [Floats; 2], ELEMENTWISE;
    Saturate = "spv.saturate": [Floats; 2], ELEMENTWISE;
    Sign = "spv.sign": [AnyWidth, Scalars], ELEMENTWISE;
    Step = "spv.step": [Floats; 3], ELEMENTWISE;
    SmoothStep = "spv.smoothstep": [Floats; 4], ELEMENTWISE;
    Lerp = "spv.lerp": [Floats; 4], ELEMENTWISE;
    NClamp = "spv.nclamp": [Floats; 4], ELEMENTWISE;
    SClamp = "spv.sclamp": [Ints; 4], ELEMENTWISE;
    UClamp = "spv.uclamp": [Ints; 4], ELEMENTWISE;
    IsInf = "spv.isinf": [BOOLS, Floats], ELEMENTWISE;
    IsNan = "spv.isnan": [BOOLS, Floats], ELEMENTWISE;
    IsFinite = "spv.isfinite": [BOOLS, Floats], ELEMENTWISE;
    IsNormal = "spv.isnormal": [BOOLS, Floats], ELEMENTWISE;
    FirstBitLow = "spv.firstbitlow": [AnyWidth, INT], ELEMENTWISE;
    FirstBitUHigh = "spv.firstbituhigh": [AnyWidth, INT], ELEMENTWISE;
    FirstBitSHigh = "spv.firstbitshigh": [AnyWidth, INT], ELEMENTWISE;
    AllOf = "spv.all": [Truth, Scalars];
    AnyOf = "spv.any": [Truth, Scalars];
    FDot = "spv.fdot": [Lane, Floats, Floats];
    IDot = "spv.sdot" | "spv.udot": [Lane, INT, INT];
    Dot4AddI8 = "spv.dot4add.i8packed": [I32; 4];
    Dot4AddU8 = "spv.dot4add.u8packed": [I32; 4];
    Length = "spv.length": [Lane, Floats];
    Distance = "spv.distance": [Lane, Floats, Floats];
    Normalize = "spv.normalize": [Floats; 2];
    Cross = "spv.cross": [Floats; 3];
    Reflect = "spv.reflect": [Floats; 3];
    Refract = "spv.refract": [Floats, Floats, Floats, Lane];
    FaceForward = "spv.faceforward": [Floats; 4];
    PackHalf2x16 = "spv.packhalf2x16": [I32, FLOAT2];
    UnpackHalf2x16 = "spv.unpackhalf2x16": [FLOAT2, I32];
    /// The id and the default.
    SpecConstant = "spv.named.boolean.spec.constant": [Same, I32, Same, Rest];
    /// The id, the default, the name, and whether it is signed.
    NamedSpecConstant = "spv.specialization.constant": [Scalars, I32, Scalars, Any, Immediate];
    /// SPIR-V's number for a mode of the entry point.
    ExecutionMode = "spv.execution.mode": [VOID, Immediate];
    /// The format, and scalars or vectors.
    Printf = "spv.printf": [VOID, Any, Rest];
    /// Keeps a described variable in the module's interface.
    Declare = "spv.declare": [VOID, Pointer];

    // Where an invocation is. An argument is a dimension.
    ThreadId = "spv.thread.id": [Integer; 2];
    ThreadIdInGroup = "spv.thread.id.in.group": [Integer; 2];
    GroupId = "spv.group.id": [Integer; 2];
    NumWorkgroups = "spv.num.workgroups": [Integer; 2];
    WorkgroupSize = "spv.workgroup.size": [Integer; 2];
    GlobalSize = "spv.global.size": [Integer; 2];
    GlobalOffset = "spv.global.offset": [Integer; 2];
    FlattenedThreadIdInGroup = "spv.flattened.thread.id.in.group": [Integer];
    SubgroupSize = "spv.subgroup.size" | "spv.wave.get.lane.count": [Integer], CONVERGENT;
    SubgroupMaxSize = "spv.subgroup.max.size": [Integer], CONVERGENT;
    SubgroupId = "spv.subgroup.id": [Integer], CONVERGENT;
    NumSubgroups = "spv.num.subgroups": [Integer], CONVERGENT;
    SubgroupInvocationId = "spv.subgroup.local.invocation.id": [Integer], CONVERGENT;

    // Waves and quads.
    WaveSum = "spv.wave.reduce.sum": [Scalars; 2], CONVERGENT | ELEMENTWISE;
    WaveProduct = "spv.wave.product": [Scalars; 2], CONVERGENT | ELEMENTWISE;
    WaveMin = "spv.wave.reduce.min": [Scalars; 2], CONVERGENT | ELEMENTWISE;
    WaveMax = "spv.wave.reduce.max": [Scalars; 2], CONVERGENT | ELEMENTWISE;
    WaveUMin = "spv.wave.reduce.umin": [Scalars; 2], CONVERGENT | ELEMENTWISE;
    WaveUMax = "spv.wave.reduce.umax": [Scalars; 2], CONVERGENT | ELEMENTWISE;
    WaveAnd = "spv.wave.reduce.and": [INT; 2], CONVERGENT | ELEMENTWISE;
    WaveOr = "spv.wave.reduce.or": [INT; 2], CONVERGENT | ELEMENTWISE;
    WaveXor = "spv.wave.reduce.xor": [INT; 2], CONVERGENT | ELEMENTWISE;
    WavePrefixSum = "spv.wave.prefix.sum": [Scalars; 2], CONVERGENT | ELEMENTWISE;
    WavePrefixProduct = "spv.wave.prefix.product": [Scalars; 2], CONVERGENT | ELEMENTWISE;
    /// The value, and SPIR-V's numbers for the instruction and the group operation, and the size of a cluster.
    WaveArithmetic = "spv.wave.arithmetic": [Scalars, Scalars, Immediate, Immediate, Immediate], CONVERGENT;
    WaveAll = "spv.wave.all": [BOOL; 2], CONVERGENT;
    WaveAny = "spv.wave.any": [BOOL; 2], CONVERGENT;
    WaveAllEqual = "spv.wave.all.equal": [BOOLS, Scalars], CONVERGENT | ELEMENTWISE;
    WaveIsFirstLane = "spv.wave.is.first.lane": [BOOL], CONVERGENT;
    WaveBallot = "spv.subgroup.ballot" | "spv.wave.ballot": [BALLOT, BOOL], CONVERGENT;
    WaveCountBits = "spv.wave.active.countbits": [I32, BOOL], CONVERGENT;
    WavePrefixCountBits = "spv.subgroup.prefix.bit.count": [I32, BOOL], CONVERGENT;
    WaveReadLane = "spv.wave.readlane": [Scalars, Scalars, I32], CONVERGENT | ELEMENTWISE;
    WaveReadFirstLane = "spv.wave.readlane.first": [Scalars; 2], CONVERGENT | ELEMENTWISE;
    QuadReadLane = "spv.quad.readlane": [Scalars, Scalars, I32], CONVERGENT | ELEMENTWISE => Quads;
    QuadReadAcrossX = "spv.quad.read.across.x": [Scalars; 2], CONVERGENT | ELEMENTWISE => Quads;
    QuadReadAcrossY = "spv.quad.read.across.y": [Scalars; 2], CONVERGENT | ELEMENTWISE => Quads;
    QuadReadAcrossDiagonal = "spv.quad.read.across.diagonal": [Scalars; 2], CONVERGENT | ELEMENTWISE => Quads;

    // Derivatives, `discard`, barriers and atomics.
    Ddx = "spv.ddx": [Floats; 2], CONVERGENT | ELEMENTWISE => Derivatives;
    Ddy = "spv.ddy": [Floats; 2], CONVERGENT | ELEMENTWISE => Derivatives;
    DdxCoarse = "spv.ddx.coarse": [Floats; 2], CONVERGENT | ELEMENTWISE => Derivatives;
    DdyCoarse = "spv.ddy.coarse": [Floats; 2], CONVERGENT | ELEMENTWISE => Derivatives;
    DdxFine = "spv.ddx.fine": [Floats; 2], CONVERGENT | ELEMENTWISE => Derivatives;
    DdyFine = "spv.ddy.fine": [Floats; 2], CONVERGENT | ELEMENTWISE => Derivatives;
    Fwidth = "spv.fwidth": [Floats; 2], CONVERGENT | ELEMENTWISE => Derivatives;
    Discard = "spv.discard": [VOID] => Discard;
    Kill = "spv.kill": [VOID], TERMINATES => Discard;
    /// SPIR-V's numbers for the scopes of execution and of memory, and for the semantics.
    ControlBarrier = "spv.control.barrier": [VOID, Immediate, Immediate, Immediate], CONVERGENT;
    MemoryBarrier = "spv.memory.barrier": [VOID, Immediate, Immediate], CONVERGENT;
    /// The scope. It gives the low word and the high one.
    ReadClock = "spv.read.clock": [Is(Type::Vector(Scalar::Int(32), 2)), Immediate];
    IsHelperInvocation = "spv.is.helper.invocation": [BOOL] => Pixels;
    GroupBarrier = "spv.group.memory.barrier": [VOID], CONVERGENT => Workgroup;
    GroupBarrierWithSync = "spv.group.memory.barrier.with.group.sync": [VOID], CONVERGENT => Workgroup;
    DeviceBarrier = "spv.device.memory.barrier": [VOID], CONVERGENT;
    DeviceBarrierWithSync = "spv.device.memory.barrier.with.group.sync": [VOID], CONVERGENT => Workgroup;
    AllBarrier = "spv.all.memory.barrier": [VOID], CONVERGENT;
    AllBarrierWithSync = "spv.all.memory.barrier.with.group.sync": [VOID], CONVERGENT => Workgroup;
    InterlockedAdd = "spv.interlocked.add": [INT, Pointer, INT];
    InterlockedOr = "spv.interlocked.or": [INT, Pointer, INT];

    // Geometry, task and mesh shaders. A primitive's operations may name a stream.
    EmitVertex = "spv.emit.vertex": [VOID] | [VOID, Immediate] => EmitsVertices;
    EndPrimitive = "spv.end.primitive": [VOID] | [VOID, Immediate] => EmitsVertices;
    /// How many vertices, and how many primitives.
    SetMeshOutputs = "spv.set.mesh.outputs": [VOID, I32, I32], CONVERGENT => SizesMesh;
    /// How many workgroups each way. The address of a payload may follow.
    EmitMeshTasks = "spv.emit.mesh.tasks": [VOID, I32, I32, I32] | [VOID, I32, I32, I32, Pointer],
        CONVERGENT | TERMINATES => LaunchesMeshes;

    // Resources.
    HandleFromBinding = "spv.resource.handlefrombinding": BINDING;
    HandleFromImplicitBinding = "spv.resource.handlefromimplicitbinding": BINDING;
    /// The buffer, the binding and the set.
    CounterFromBinding = "spv.resource.counterhandlefrombinding": [AnyHandle, AnyHandle, Integer, Integer];
    CounterFromImplicitBinding = "spv.resource.counterhandlefromimplicitbinding":
        [AnyHandle, AnyHandle, Integer, Integer];
    UpdateCounter = "spv.resource.updatecounter": [I32, AnyHandle, Integer];
    NonUniformIndex = "spv.resource.nonuniformindex": [Same; 2];
    GetPointer = "spv.resource.getpointer": [Pointer, AnyHandle, Any];
    GetBasePointer = "spv.resource.getbasepointer": [Pointer, AnyHandle];
    LoadTexel = "spv.resource.load.typedbuffer": [Any, AnyHandle, Any];
    StoreTexel = "spv.resource.store.typedbuffer": [VOID, AnyHandle, Any, Any];
    /// For an atomic operation.
    TexelPointer = "spvd.texel.pointer": [Pointer, AnyHandle, Any], INTERNAL;
    /// The elements of the array that ends a storage buffer.
    BufferLength = "spvd.buffer.length": [I32, AnyHandle], INTERNAL;
    /// The host's stride of the elements of a described buffer.
    BufferStride = "spv.resource.stride": [I32, AnyHandle];
    /// The address of a described buffer's counter.
    BufferCounter = "spv.resource.counter": [Pointer, AnyHandle];
    // With a result of `i1`, what reads texels tells whether they are resident.
    Sample = "spv.resource.sample": SAMPLING, CONVERGENT => Derivatives;
    SampleClamp = "spv.resource.sample.clamp": SAMPLING, CONVERGENT => Derivatives;
    SampleBias = "spv.resource.samplebias": SAMPLING, CONVERGENT => Derivatives;
    SampleBiasClamp = "spv.resource.samplebias.clamp": SAMPLING, CONVERGENT => Derivatives;
    SampleCmp = "spv.resource.samplecmp": SAMPLING, CONVERGENT => Derivatives;
    SampleCmpClamp = "spv.resource.samplecmp.clamp": SAMPLING, CONVERGENT => Derivatives;
    SampleCmpBias = "spv.resource.samplecmpbias": SAMPLING, CONVERGENT => Derivatives;
    SampleCmpBiasClamp = "spv.resource.samplecmpbias.clamp": SAMPLING, CONVERGENT => Derivatives;
    SampleCmpGrad = "spv.resource.samplecmpgrad": SAMPLING, CONVERGENT;
    SampleCmpGradClamp = "spv.resource.samplecmpgrad.clamp": SAMPLING, CONVERGENT;
    SampleCmpLevel = "spv.resource.samplecmplevel": SAMPLING, CONVERGENT;
    SampleCmpLevelZero = "spv.resource.samplecmplevelzero": SAMPLING, CONVERGENT;
    SampleLevel = "spv.resource.samplelevel": SAMPLING, CONVERGENT;
    SampleGrad = "spv.resource.samplegrad": SAMPLING, CONVERGENT;
    SampleGradClamp = "spv.resource.samplegrad.clamp": SAMPLING, CONVERGENT;
    Gather = "spv.resource.gather": SAMPLING;
    GatherCmp = "spv.resource.gather.cmp": SAMPLING;
    CalculateLod = "spv.resource.calculate.lod": SAMPLING, CONVERGENT => Derivatives;
    CalculateLodUnclamped = "spv.resource.calculate.lod.unclamped": SAMPLING, CONVERGENT => Derivatives;
    /// The image, the coordinate, the level or the sample, and an offset.
    Fetch = "spv.resource.load.level" | "spv.resource.load.ms": [Any, AnyHandle, Any, I32, Any];
    DimensionsX = "spv.resource.getdimensions.x": [I32, AnyHandle];
    DimensionsXy = "spv.resource.getdimensions.xy": [Ints, AnyHandle];
    DimensionsXyz = "spv.resource.getdimensions.xyz": [Ints, AnyHandle];
    DimensionsLevelsX = "spv.resource.getdimensions.levels.x": [Ints, AnyHandle, I32];
    DimensionsLevelsXy = "spv.resource.getdimensions.levels.xy": [Ints, AnyHandle, I32];
    DimensionsLevelsXyz = "spv.resource.getdimensions.levels.xyz": [Ints, AnyHandle, I32];
    DimensionsSamplesXy = "spv.resource.getdimensions.ms.xy": [Ints, AnyHandle];
    DimensionsSamplesXyz = "spv.resource.getdimensions.ms.xyz": [Ints, AnyHandle];

    // Kernels.
    GenericCastToPtrExplicit = "spv.generic.cast.to.ptr.explicit": [Pointer; 2];
    /// Stores a variable's initializer in it.
    Initialize = "spvd.initialize": [VOID, Pointer], INTERNAL;
    /// A sampler from the flags of OpenCL C.
    ConstantSampler = "spvd.constant.sampler": [AnyHandle, I32], INTERNAL;
}

impl Intrinsic {
    /// Without `llvm.`.
    pub fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    /// A call must fit one of these.
    pub fn signatures(self) -> &'static [Signature] {
        ROWS[self as usize].signatures
    }

    pub fn is(self, traits: Traits) -> bool {
        ROWS[self as usize].traits.contains(traits)
    }

    /// Whether it computes with floats, where others only fetch them or pass them on.
    pub fn is_float_arithmetic(self) -> bool {
        !self.is(Traits::CONVERGENT) && self.signatures()[0].contains(&Floats)
    }

    /// What a shader's stage must be able to do.
    pub fn stage_use(self) -> Option<StageUse> {
        ROWS[self as usize].stage_use
    }

    /// Its row of a table.
    pub fn find_in<T: Clone>(self, table: &[(Self, T)]) -> Option<T> {
        table.iter().find(|row| row.0 == self).map(|row| row.1.clone())
    }
}

impl fmt::Display for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "llvm.{}", self.name())
    }
}

/// The operation of an `llvm.experimental.constrained.*`, whose further arguments say how it rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constrained {
    Binary(BinaryOp),
    Cast(CastOp),
    /// The predicate is an argument too.
    Compare,
    Intrinsic(Intrinsic),
}

impl Constrained {
    const PREFIX: &str = "experimental.constrained.";

    fn named(name: &str) -> Option<Self> {
        match name.strip_prefix(Self::PREFIX) {
            None => (name == "fptrunc.round").then_some(Self::Cast(CastOp::FpTrunc)),
            Some("fcmp" | "fcmps") => Some(Self::Compare),
            Some(plain) if plain.contains('.') => None,
            Some(plain) => (BinaryOp::from_keyword(plain).filter(|op| op.is_float()).map(Self::Binary))
                .or_else(|| Intrinsic::named(plain).map(Self::Intrinsic))
                .or_else(|| CastOp::from_keyword(plain).map(Self::Cast)),
        }
    }
}

impl fmt::Display for Constrained {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let plain = match *self {
            Self::Binary(op) => op.keyword(),
            Self::Cast(op) => op.keyword(),
            Self::Compare => "fcmp",
            Self::Intrinsic(intrinsic) => intrinsic.name(),
        };
        write!(f, "llvm.{}{plain}", Self::PREFIX)
    }
}

impl Op {
    /// What a source's call of `llvm.NAME` does. `name` may have type suffixes.
    pub fn of_intrinsic(pool: &Pool, name: &str) -> Self {
        let name = without_type_suffixes(name);
        match Intrinsic::named(name).filter(|intrinsic| !intrinsic.is(Traits::INTERNAL)) {
            Some(intrinsic) => Self::Intrinsic(intrinsic),
            None => Constrained::named(name).map_or_else(|| Self::UnknownIntrinsic(pool.name(name)), Self::Constrained),
        }
    }

    /// What a call of `symbol` does, if that is `__spvd_NAME`, plain or mangled as C++ does.
    ///
    /// It is `llvm.spv.NAME`, with underscores for the dots, for languages that cannot name an intrinsic.
    pub fn of_operation(pool: &Pool, symbol: &str) -> Option<Self> {
        const PREFIX: &str = "__spvd_";
        let (before, after) = symbol.split_once(PREFIX)?;
        let name = match before.strip_prefix("_Z") {
            None => after.split('.').next().filter(|_| before.is_empty())?,
            Some(mangled) => {
                let digits = &mangled[mangled.trim_end_matches(|letter: char| letter.is_ascii_digit()).len()..];
                after.get(..digits.parse::<usize>().ok()?.checked_sub(PREFIX.len())?)?
            }
        };
        Some(Self::of_intrinsic(pool, &format!("spv.{}", name.replace('_', "."))))
    }
}

/// `memcpy` from `memcpy.p0.p1.i64`.
fn without_type_suffixes(name: &str) -> &str {
    let is_type = |part: &str| match part.as_bytes() {
        [b'i' | b'f', digits @ ..] | [b'b', b'f', digits @ ..]
            if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) =>
        {
            true
        }
        [b'p' | b'v' | b'a', b'0'..=b'9', ..] => true,
        _ => ["tspirv", "s_", "sl_", "ppcf128", "isVoid"].iter().any(|prefix| part.starts_with(prefix)),
    };
    let mut dots = name.match_indices('.').map(|(dot, _)| dot);
    let first_type = dots.find(|dot| is_type(name[dot + 1..].split('.').next().unwrap_or("")));
    &name[..first_type.unwrap_or(name.len())]
}
