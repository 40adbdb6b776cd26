//! Wave and quad operations, which SPIR-V calls non-uniform group instructions.

use rspirv::spirv::{
    BuiltIn, Capability,
    GroupOperation::{self, ExclusiveScan, Reduce},
    Op::{self as Spv, *},
    Scope,
};
use spvd_ir::{Inst, Intrinsic, Refusal, Type, refuse};

use crate::{
    Version, Word,
    code::words,
    writer::{Typed, Writer, Written},
};

/// An operation's instructions for Booleans, integers and floats.
type ByType = [Spv; 3];

/// The intrinsic's signature rules it out.
const NONE: Spv = Nop;
const SUM: ByType = [GroupNonUniformLogicalXor, GroupNonUniformIAdd, GroupNonUniformFAdd];
const PRODUCT: ByType = [GroupNonUniformLogicalAnd, GroupNonUniformIMul, GroupNonUniformFMul];

#[derive(Clone, Copy)]
enum Operation {
    Combine(GroupOperation, ByType),
    Vote(Spv),
    AllEqual,
    IsFirst,
    Ballot,
    CountBits(GroupOperation),
    ReadLane,
    ReadFirstLane,
    QuadReadLane,
    /// With SPIR-V's number for the direction.
    QuadSwap(u32),
}

use Operation::*;

const INTRINSICS: [(Intrinsic, Operation); 24] = [
    (Intrinsic::WaveSum, Combine(Reduce, SUM)),
    (Intrinsic::WaveProduct, Combine(Reduce, PRODUCT)),
    // As a signed number, `true` is -1.
    (Intrinsic::WaveMin, Combine(Reduce, [GroupNonUniformLogicalOr, GroupNonUniformSMin, GroupNonUniformFMin])),
    (Intrinsic::WaveMax, Combine(Reduce, [GroupNonUniformLogicalAnd, GroupNonUniformSMax, GroupNonUniformFMax])),
    (Intrinsic::WaveUMin, Combine(Reduce, [GroupNonUniformLogicalAnd, GroupNonUniformUMin, GroupNonUniformFMin])),
    (Intrinsic::WaveUMax, Combine(Reduce, [GroupNonUniformLogicalOr, GroupNonUniformUMax, GroupNonUniformFMax])),
    (Intrinsic::WaveAnd, Combine(Reduce, [GroupNonUniformLogicalAnd, GroupNonUniformBitwiseAnd, NONE])),
    (Intrinsic::WaveOr, Combine(Reduce, [GroupNonUniformLogicalOr, GroupNonUniformBitwiseOr, NONE])),
    (Intrinsic::WaveXor, Combine(Reduce, [GroupNonUniformLogicalXor, GroupNonUniformBitwiseXor, NONE])),
    (Intrinsic::WavePrefixSum, Combine(ExclusiveScan, SUM)),
    (Intrinsic::WavePrefixProduct, Combine(ExclusiveScan, PRODUCT)),
    (Intrinsic::WaveAll, Vote(GroupNonUniformAll)),
    (Intrinsic::WaveAny, Vote(GroupNonUniformAny)),
    (Intrinsic::WaveAllEqual, AllEqual),
    (Intrinsic::WaveIsFirstLane, IsFirst),
    (Intrinsic::WaveBallot, Ballot),
    (Intrinsic::WaveCountBits, CountBits(Reduce)),
    (Intrinsic::WavePrefixCountBits, CountBits(ExclusiveScan)),
    (Intrinsic::WaveReadLane, ReadLane),
    (Intrinsic::WaveReadFirstLane, ReadFirstLane),
    (Intrinsic::QuadReadLane, QuadReadLane),
    (Intrinsic::QuadReadAcrossX, QuadSwap(0)),
    (Intrinsic::QuadReadAcrossY, QuadSwap(1)),
    (Intrinsic::QuadReadAcrossDiagonal, QuadSwap(2)),
];

impl Operation {
    fn capability(self) -> Capability {
        match self {
            Combine(..) => Capability::GroupNonUniformArithmetic,
            Vote(_) | AllEqual => Capability::GroupNonUniformVote,
            IsFirst => Capability::GroupNonUniform,
            Ballot | CountBits(_) | ReadFirstLane => Capability::GroupNonUniformBallot,
            ReadLane => Capability::GroupNonUniformShuffle,
            QuadSwap(_) | QuadReadLane => Capability::GroupNonUniformQuad,
        }
    }
}

pub(super) fn write(writer: &mut Writer, intrinsic: Intrinsic, call: &Inst) -> Option<Written> {
    if intrinsic == Intrinsic::WaveArithmetic {
        return Some(writer.wave_arithmetic(call).map(Some));
    }
    intrinsic.find_in(&INTRINSICS).map(|operation| writer.wave(operation, call).map(Some))
}

impl Writer<'_> {
    fn wave(&mut self, operation: Operation, call: &Inst) -> Result<Typed, Refusal> {
        let (first, mask) = (self.argument_type(call, 0), Type::I32.repeated(4));
        self.cx.needs.capability(operation.capability());

        let mut operands = self.ids(&call.args)?;
        let op = match operation {
            Combine(extent, by_type) => {
                operands.insert(0, Word::Literal(extent as u32));
                by_type[usize::from(!first.is_bool()) + usize::from(first.is_float())]
            }
            Vote(op) => op,
            AllEqual => GroupNonUniformAllEqual,
            IsFirst => GroupNonUniformElect,
            Ballot => GroupNonUniformBallot,
            CountBits(extent) => {
                let ballot = self.across_wave(GroupNonUniformBallot, mask, operands)?;
                operands = words![extent as u32, ballot].into_iter().collect();
                GroupNonUniformBallotBitCount
            }
            ReadLane => GroupNonUniformShuffle,
            ReadFirstLane => GroupNonUniformBroadcastFirst,
            // Before SPIR-V 1.5, the lane of a broadcast must be a constant.
            QuadReadLane if !call.args[1].is_constant() && !self.cx.target.has(Version(5)) => {
                self.cx.needs.capability(Capability::GroupNonUniformShuffle);
                let own = self.load_input(BuiltIn::SubgroupLocalInvocationId, Type::I32)?;
                let [offset, count] = [0, 2].map(|bits| self.cx.u32(bits));
                operands[1] = self.op(BitFieldInsert, own.ty, words![own, operands[1], offset, count]).id;
                GroupNonUniformShuffle
            }
            QuadReadLane => GroupNonUniformQuadBroadcast,
            QuadSwap(direction) => {
                operands.push(self.cx.u32(direction).into());
                GroupNonUniformQuadSwap
            }
        };
        self.across_wave(op, call.ty, operands)
    }

    fn wave_arithmetic(&mut self, call: &Inst) -> Result<Typed, Refusal> {
        let [op, extent, cluster] = [1, 2, 3].map(|position| call.args[position].as_unsigned().unwrap_or(0) as u32);
        let kind = usize::from(!call.ty.is_bool()) + usize::from(call.ty.is_float());
        let known =
            INTRINSICS.iter().filter_map(|row| if let Combine(_, ops) = row.1 { Some(ops[kind]) } else { None });
        let Some(op) = known.filter(|&known| known != NONE).find(|&known| known as u32 == op) else {
            refuse!("this is no arithmetic of a wave on `{}`", self.cx.pool.show(call.ty));
        };
        let mut operands: Vec<Word> = words![extent, self.value(call.args[0])?].into();
        match GroupOperation::from_u32(extent) {
            Some(Reduce | GroupOperation::InclusiveScan | ExclusiveScan) => {
                self.cx.needs.capability(Capability::GroupNonUniformArithmetic);
            }
            Some(GroupOperation::ClusteredReduce) if cluster.is_power_of_two() => {
                self.cx.needs.capability(Capability::GroupNonUniformClustered);
                operands.push(self.cx.u32(cluster).into());
            }
            _ => refuse!("a wave can reduce, scan, or reduce clusters whose size is a power of two"),
        }
        self.across_wave(op, call.ty, operands)
    }

    fn across_wave(&mut self, op: Spv, ty: Type, operands: impl IntoIterator<Item = Word>) -> Result<Typed, Refusal> {
        let (ty, scope) = (self.cx.ty(ty)?, self.cx.u32(Scope::Subgroup as u32));
        Ok(self.op(op, ty, words![scope].into_iter().chain(operands)))
    }
}
