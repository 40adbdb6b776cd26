//! The instructions that builtins stand for. This table gives their types, and SPIR-V's grammar the rest.

use std::sync::LazyLock;

use rspirv::{
    grammar::{INSTRUCTION_TABLE, Instruction as Grammar},
    spirv::{
        self, Capability, GroupOperation, MemorySemantics,
        Op::{self as Spv, *},
        Scope::{Device, Subgroup, Workgroup},
    },
};
use rustc_hash::FxHashMap;
use spvd_ir::{
    Refusal, Signature,
    Slot::{self, *},
    Type, refuse,
};
use spvd_passes::no_overload;

use super::signature::{Arg, I32, VOID, require};
use crate::{
    Version,
    needs::{extension_of, unsupported},
    writer::{Typed, Writer, Written},
};

const ORDER: Slot = Semantics(MemorySemantics::RELAXED);
const LOAD_ORDER: Slot = Semantics(MemorySemantics::RELEASE.union(MemorySemantics::ACQUIRE_RELEASE));
const STORE_ORDER: Slot = Semantics(MemorySemantics::ACQUIRE.union(MemorySemantics::ACQUIRE_RELEASE));
const OBJECT: Slot = Writes(&Numbers);
const SCAN: Slot = Literal(GroupOperation::ExclusiveScan as u32);
const CLUSTERS: Slot = Literal(GroupOperation::ClusteredReduce as u32);
const BALLOT: Slot = Is(Type::Vector(spvd_ir::Scalar::Int(32), 4));
const TEXEL: Slot = Is(Type::Vector(spvd_ir::Scalar::Int(32), 2));
const PIPE: Slot = Handle(TypePipe);
const RESERVATION: Slot = Handle(TypeReserveId);
const EVENT: Slot = Handle(TypeDeviceEvent);
const QUEUE: Slot = Handle(TypeQueue);

#[rustfmt::skip]
const NON_UNIFORM_INTS: &[Spv] = &[
    GroupNonUniformIAdd, GroupNonUniformIMul, GroupNonUniformSMin, GroupNonUniformUMin, GroupNonUniformSMax,
    GroupNonUniformUMax, GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseOr, GroupNonUniformBitwiseXor,
];
const NON_UNIFORM_FLOATS: &[Spv] =
    &[GroupNonUniformFAdd, GroupNonUniformFMul, GroupNonUniformFMin, GroupNonUniformFMax];
const NON_UNIFORM_TRUTHS: &[Spv] = &[GroupNonUniformLogicalAnd, GroupNonUniformLogicalOr, GroupNonUniformLogicalXor];

/// An instruction with an optional operand has a row for each count.
#[rustfmt::skip]
const SIGNATURES: &[(Signature, &[Spv])] = &[
    (&[Ints, Ints], &[SNegate, Not, BitReverse]),
    (&[AnyInts, Ints], &[BitCount]),
    (&[Ints, Ints, Ints], &[IAdd, ISub, IMul, UDiv, SDiv, UMod, SRem, SMod, BitwiseAnd, BitwiseOr, BitwiseXor]),
    (&[Ints, Ints, AnyInts], &[ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic]),
    (&[Ints, Ints, Ints, Integer, Integer], &[BitFieldInsert]),
    (&[Ints, Ints, Integer, Integer], &[BitFieldSExtract, BitFieldUExtract]),
    (&[Floats, Floats], &[FNegate]),
    (&[Floats, Floats, Floats], &[FAdd, FSub, FMul, FDiv, FRem, FMod]),
    (&[Floats, Floats, Lane], &[VectorTimesScalar]),
    (&[Lane, Floats, Floats], &[Dot]),
    (&[Lane, Scalars, Integer], &[VectorExtractDynamic]),
    (&[Scalars, Scalars, Lane, Integer], &[VectorInsertDynamic]),
    (&[Scalars, Scalars], &[CopyObject]),
    (&[Scalars, Truths, Scalars, Scalars], &[Select]),
    (&[Ints, AnyFloats], &[ConvertFToU, ConvertFToS]),
    (&[Floats, AnyInts], &[ConvertSToF, ConvertUToF]),
    (&[Ints, AnyInts], &[UConvert, SConvert, SatConvertSToU, SatConvertUToS]),
    (&[Floats, AnyFloats], &[FConvert]),

    (&[Truths, Floats], &[IsNan, IsInf, IsFinite, IsNormal, SignBitSet]),
    (&[Truths, Floats, Floats], &[
        Ordered, Unordered, FOrdEqual, FUnordEqual, FOrdNotEqual, FUnordNotEqual, FOrdLessThan, FUnordLessThan,
        FOrdGreaterThan, FUnordGreaterThan, FOrdLessThanEqual, FUnordLessThanEqual, FOrdGreaterThanEqual,
        FUnordGreaterThanEqual,
    ]),
    (&[Truths, Ints, Ints], &[
        IEqual, INotEqual, UGreaterThan, SGreaterThan, UGreaterThanEqual, SGreaterThanEqual, ULessThan, SLessThan,
        ULessThanEqual, SLessThanEqual,
    ]),
    (&[Truths, Truths], &[LogicalNot]),
    (&[Truths, Truths, Truths], &[LogicalEqual, LogicalNotEqual, LogicalOr, LogicalAnd]),

    (&[VOID, Scope, Scope, ORDER], &[ControlBarrier]),
    (&[VOID, Scope, ORDER], &[MemoryBarrier]),
    (&[Handle(TypeNamedBarrier), I32], &[NamedBarrierInitialize]),
    (&[VOID, Handle(TypeNamedBarrier), Scope, ORDER], &[MemoryNamedBarrier]),
    (&[Ints, Scope], &[ReadClockKHR]),
    (&[Numbers, OBJECT, Scope, LOAD_ORDER], &[AtomicLoad]),
    (&[VOID, OBJECT, Scope, STORE_ORDER, Numbers], &[AtomicStore]),
    (&[Numbers, OBJECT, Scope, ORDER, Numbers], &[AtomicExchange]),
    (&[Ints, OBJECT, Scope, ORDER, LOAD_ORDER, Ints, Ints], &[AtomicCompareExchange]),
    (&[Ints, OBJECT, Scope, ORDER], &[AtomicIIncrement, AtomicIDecrement]),
    (&[Ints, OBJECT, Scope, ORDER, Ints], &[
        AtomicIAdd, AtomicISub, AtomicSMin, AtomicUMin, AtomicSMax, AtomicUMax, AtomicAnd, AtomicOr, AtomicXor,
    ]),
    (&[Floats, OBJECT, Scope, ORDER, Floats], &[AtomicFAddEXT, AtomicFMinEXT, AtomicFMaxEXT]),
    (&[Truth, Writes(&I32), Scope, ORDER], &[AtomicFlagTestAndSet]),
    (&[VOID, Writes(&I32), Scope, STORE_ORDER], &[AtomicFlagClear]),
    (&[I32, Generic], &[GenericPtrMemSemantics]),

    (&[VOID, Scope, I32, Writes(&Handle(TypeEvent))], &[GroupWaitEvents]),
    (&[Truth, Scope, Truth], &[GroupAll, GroupAny, GroupNonUniformAll, GroupNonUniformAny]),
    (&[Scalars, Scope, Scalars, Position], &[GroupBroadcast]),
    (&[Ints, Scope, SCAN, Ints], &[
        GroupIAdd, GroupUMin, GroupSMin, GroupUMax, GroupSMax, GroupIMulKHR, GroupBitwiseAndKHR, GroupBitwiseOrKHR,
        GroupBitwiseXorKHR,
    ]),
    (&[Floats, Scope, SCAN, Floats], &[GroupFAdd, GroupFMin, GroupFMax, GroupFMulKHR]),
    (&[Truths, Scope, SCAN, Truths], &[GroupLogicalAndKHR, GroupLogicalOrKHR, GroupLogicalXorKHR]),
    (&[Truth, Scope], &[GroupNonUniformElect]),
    (&[Truth, Scope, Scalars], &[GroupNonUniformAllEqual]),
    (&[Scalars, Scope, Scalars], &[GroupNonUniformBroadcastFirst]),
    (&[Scalars, Scope, Scalars, Integer], &[
        GroupNonUniformBroadcast, GroupNonUniformShuffle, GroupNonUniformShuffleXor, GroupNonUniformShuffleUp,
        GroupNonUniformShuffleDown, GroupNonUniformRotateKHR,
    ]),
    (&[Scalars, Scope, Scalars, Integer, PowerOfTwo], &[GroupNonUniformRotateKHR]),
    (&[BALLOT, Scope, Truth], &[GroupNonUniformBallot]),
    (&[Truth, Scope, BALLOT], &[GroupNonUniformInverseBallot]),
    (&[Truth, Scope, BALLOT, Integer], &[GroupNonUniformBallotBitExtract]),
    (&[Integer, Scope, SCAN, BALLOT], &[GroupNonUniformBallotBitCount]),
    (&[Integer, Scope, BALLOT], &[GroupNonUniformBallotFindLSB, GroupNonUniformBallotFindMSB]),
    (&[Ints, Scope, SCAN, Ints], NON_UNIFORM_INTS),
    (&[Floats, Scope, SCAN, Floats], NON_UNIFORM_FLOATS),
    (&[Truths, Scope, SCAN, Truths], NON_UNIFORM_TRUTHS),
    (&[Ints, Scope, CLUSTERS, Ints, PowerOfTwo], NON_UNIFORM_INTS),
    (&[Floats, Scope, CLUSTERS, Floats, PowerOfTwo], NON_UNIFORM_FLOATS),
    (&[Truths, Scope, CLUSTERS, Truths, PowerOfTwo], NON_UNIFORM_TRUTHS),

    (&[I32, PIPE, Generic, I32, I32], &[ReadPipe, WritePipe]),
    (&[I32, PIPE, RESERVATION, I32, Generic, I32, I32], &[ReservedReadPipe, ReservedWritePipe]),
    (&[RESERVATION, PIPE, I32, I32, I32], &[ReserveReadPipePackets, ReserveWritePipePackets]),
    (&[RESERVATION, Scope, PIPE, I32, I32, I32], &[GroupReserveReadPipePackets, GroupReserveWritePipePackets]),
    (&[VOID, PIPE, RESERVATION, I32, I32], &[CommitReadPipe, CommitWritePipe]),
    (&[VOID, Scope, PIPE, RESERVATION, I32, I32], &[GroupCommitReadPipe, GroupCommitWritePipe]),
    (&[Truth, RESERVATION], &[IsValidReserveId]),
    (&[PIPE, Handle(TypePipeStorage)], &[CreatePipeFromPipeStorage]),
    (&[I32, PIPE, I32, I32], &[GetNumPipePackets, GetMaxPipePackets]),

    (&[I32, QUEUE, I32, GenericTo(&EVENT), GenericTo(&EVENT)], &[EnqueueMarker]),
    (&[VOID, EVENT], &[RetainEvent, ReleaseEvent]),
    (&[EVENT], &[CreateUserEvent]),
    (&[Truth, EVENT], &[IsValidEvent]),
    (&[VOID, EVENT, I32], &[SetUserEventStatus]),
    (&[VOID, EVENT, I32, Writes(&Is(Type::I8))], &[CaptureEventProfilingInfo]),
    (&[QUEUE], &[GetDefaultQueue]),

    (&[Numbers, Numbers, I32], &[SubgroupShuffleINTEL, SubgroupShuffleXorINTEL]),
    (&[Numbers, Numbers, Numbers, I32], &[SubgroupShuffleUpINTEL, SubgroupShuffleDownINTEL]),
    (&[Ints, Reads(&Lane)], &[SubgroupBlockReadINTEL]),
    (&[VOID, Writes(&Lane), Ints], &[SubgroupBlockWriteINTEL]),
    (&[Ints, Handle(TypeImage), TEXEL], &[SubgroupImageBlockReadINTEL]),
    (&[VOID, Handle(TypeImage), TEXEL, Ints], &[SubgroupImageBlockWriteINTEL]),
    (&[Each(Type::I16), Floats], &[ConvertFToBF16INTEL]),
    (&[Floats, Each(Type::I16)], &[ConvertBF16ToFINTEL]),
];

struct Instruction {
    signatures: [Signature; 2],
    grammar: &'static Grammar<'static>,
}

static INSTRUCTIONS: LazyLock<FxHashMap<Spv, Instruction>> = LazyLock::new(|| {
    let mut grammars: Vec<_> = INSTRUCTION_TABLE.iter().collect();
    grammars.sort_by_key(|grammar| grammar.opcode);
    let mut instructions = FxHashMap::with_capacity_and_hasher(200, Default::default());
    for (signature, op) in SIGNATURES.iter().flat_map(|&(signature, ops)| ops.iter().map(move |&op| (signature, op))) {
        let grammar = grammars[grammars.partition_point(|grammar| grammar.opcode < op)];
        instructions.entry(op).or_insert(Instruction { signatures: [signature; 2], grammar }).signatures[1] = signature;
    }
    instructions
});

impl Writer<'_> {
    /// Writes `op` with `args` as its operands, if their types and `result` fit it.
    pub(super) fn checked(&mut self, op: Spv, result: Type, args: &[Arg]) -> Written {
        let Some(Instruction { signatures, grammar }) = INSTRUCTIONS.get(&op) else {
            let capabilities = INSTRUCTION_TABLE.get(op).capabilities;
            if capabilities.iter().any(|&capability| extension_of(capability).is_some()) {
                return Err(unsupported(format_args!("`Op{op:?}`"), capabilities));
            }
            refuse!("`Op{op:?}` cannot be called in a kernel");
        };
        let signature =
            signatures.iter().find(|signature| signature.len() == args.len() + 1).ok_or_else(no_overload)?;
        let bound = self.bind(signature, result, args)?;
        self.enable(grammar, signature, bound.generic, args)?;
        let ty = (result != Type::Void).then(|| self.cx.ty(bound.result)).transpose()?;
        let Some(value) = self.scoped(op, ty, bound.operands)? else { return Ok(None) };
        Ok(Some(if bound.result == result { value } else { self.truth_as(value, result)? }))
    }

    /// The same, for a step on the way to a builtin's result.
    pub(super) fn step(&mut self, op: Spv, result: Type, args: &[Arg]) -> Result<Arg, Refusal> {
        let value: Typed = self.checked(op, result, args)?.ok_or_else(no_overload)?;
        Ok(Arg::Computed(result, value))
    }

    /// Checks what a signature cannot say, and asks for the instruction's capabilities.
    fn enable(&mut self, grammar: &Grammar, signature: Signature, ty: Type, args: &[Arg]) -> Result<(), Refusal> {
        let by_width = |capabilities: [Capability; 3]| capabilities[usize::from(ty.lane_bits() / 32)];
        if signature.get(1) == Some(&OBJECT) {
            require(matches!(ty, Type::I32 | Type::I64 | Type::Float(_)))?;
            if ty == Type::I64 || ty == Type::F64 && grammar.capabilities.is_empty() {
                self.cx.needs.capability(Capability::Int64Atomics);
            }
        }
        if grammar.opname.starts_with("GroupNonUniform") {
            require(matches!(args[0].constant().and_then(spirv::Scope::from_u32), Some(Workgroup | Subgroup)))?;
            self.cx.needs.capability(Capability::GroupNonUniform);
        }
        require(!matches!(grammar.opcode, ConvertFToBF16INTEL | ConvertBF16ToFINTEL) || ty.lane() == Type::F32)?;
        let capability = match grammar.opcode {
            ReadClockKHR => {
                let scope = args[0].constant().and_then(spirv::Scope::from_u32);
                require(matches!(scope, Some(Device | Workgroup | Subgroup)))?;
                require(ty == Type::I64 || ty == Type::I32.repeated(2)).map(|()| Capability::ShaderClockKHR)?
            }
            Dot | VectorTimesScalar | VectorExtractDynamic | VectorInsertDynamic => return require(ty.is_vector()),
            UConvert | SConvert | FConvert => return require(ty != self.arg_type(args[0])),
            AtomicFAddEXT => {
                use Capability::{AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT};
                self.cx.needs.extension("SPV_EXT_shader_atomic_float_add");
                by_width([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT])
            }
            AtomicFMinEXT | AtomicFMaxEXT => {
                use Capability::{AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT};
                by_width([AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT])
            }
            _ if signature.contains(&CLUSTERS) => {
                require(args[1].constant() == Some(GroupOperation::ClusteredReduce as u32))?;
                Capability::GroupNonUniformClustered
            }
            _ => match grammar.capabilities.iter().find(|&&capability| capability != Capability::Shader) {
                Some(&capability) => capability,
                None => return Ok(()),
            },
        };
        if grammar.opcode == GroupNonUniformBroadcast && args[2].constant().is_none() {
            self.cx.needs.version(Version(5));
        }
        self.cx.needs.extended_capability(capability);
        Ok(())
    }
}
