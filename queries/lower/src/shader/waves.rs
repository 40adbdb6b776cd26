//! Wave and quad operations, which SPIR-V calls non-uniform group instructions.

use rspirv::spirv::{
    Capability,
    GroupOperation::{self, ExclusiveScan, Reduce},
    Op::{self as Spv, *},
    Scope,
};
use spvd_ir::{Inst, Refusal, Type};

use super::calls::{expect, row};
use crate::{
    Word,
    code::words,
    writer::{Typed, Writer, Written},
};

/// An operation's instructions for Booleans, integers and floats.
type ByType = [Spv; 3];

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
    /// With SPIR-V's number for the direction.
    QuadSwap(u32),
}

use Operation::*;

const INTRINSICS: [(&str, Operation); 23] = [
    ("wave.reduce.sum", Combine(Reduce, SUM)),
    ("wave.product", Combine(Reduce, PRODUCT)),
    // As a signed number, `true` is -1.
    ("wave.reduce.min", Combine(Reduce, [GroupNonUniformLogicalOr, GroupNonUniformSMin, GroupNonUniformFMin])),
    ("wave.reduce.max", Combine(Reduce, [GroupNonUniformLogicalAnd, GroupNonUniformSMax, GroupNonUniformFMax])),
    ("wave.reduce.umin", Combine(Reduce, [GroupNonUniformLogicalAnd, GroupNonUniformUMin, GroupNonUniformFMin])),
    ("wave.reduce.umax", Combine(Reduce, [GroupNonUniformLogicalOr, GroupNonUniformUMax, GroupNonUniformFMax])),
    ("wave.reduce.and", Combine(Reduce, [GroupNonUniformLogicalAnd, GroupNonUniformBitwiseAnd, NONE])),
    ("wave.reduce.or", Combine(Reduce, [GroupNonUniformLogicalOr, GroupNonUniformBitwiseOr, NONE])),
    ("wave.reduce.xor", Combine(Reduce, [GroupNonUniformLogicalXor, GroupNonUniformBitwiseXor, NONE])),
    ("wave.prefix.sum", Combine(ExclusiveScan, SUM)),
    ("wave.prefix.product", Combine(ExclusiveScan, PRODUCT)),
    ("wave.all", Vote(GroupNonUniformAll)),
    ("wave.any", Vote(GroupNonUniformAny)),
    ("wave.all.equal", AllEqual),
    ("wave.is.first.lane", IsFirst),
    ("wave.ballot", Ballot),
    ("subgroup.ballot", Ballot),
    ("wave.active.countbits", CountBits(Reduce)),
    ("subgroup.prefix.bit.count", CountBits(ExclusiveScan)),
    ("wave.readlane", ReadLane),
    ("quad.read.across.x", QuadSwap(0)),
    ("quad.read.across.y", QuadSwap(1)),
    ("quad.read.across.diagonal", QuadSwap(2)),
];

impl Operation {
    fn capability(self) -> Capability {
        match self {
            Combine(..) => Capability::GroupNonUniformArithmetic,
            Vote(_) | AllEqual => Capability::GroupNonUniformVote,
            IsFirst => Capability::GroupNonUniform,
            Ballot | CountBits(_) => Capability::GroupNonUniformBallot,
            ReadLane => Capability::GroupNonUniformShuffle,
            QuadSwap(_) => Capability::GroupNonUniformQuad,
        }
    }
}

pub(super) fn write(writer: &mut Writer, name: &str, call: &Inst) -> Option<Written> {
    row(&INTRINSICS, name).map(|operation| writer.wave(operation, call).map(Some))
}

impl Writer<'_> {
    fn wave(&mut self, operation: Operation, call: &Inst) -> Result<Typed, Refusal> {
        let (first, mask) = (self.argument_type(call, 0), Type::I32.repeated(4));
        let (result, params): (_, &[Type]) = match operation {
            Combine(..) | QuadSwap(_) => (first, &[first]),
            Vote(_) => (Type::BOOL, &[Type::BOOL]),
            AllEqual => (Type::BOOL, &[first]),
            IsFirst => (Type::BOOL, &[]),
            Ballot => (mask, &[Type::BOOL]),
            CountBits(_) => (Type::I32, &[Type::BOOL]),
            ReadLane => (first, &[first, Type::I32]),
        };
        expect(params.iter().all(|param| param.is_int() || param.is_float()))?;
        self.expect_types(call, result, params)?;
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
            QuadSwap(direction) => {
                operands.push(self.cx.u32(direction).into());
                GroupNonUniformQuadSwap
            }
        };
        expect(op != NONE)?;
        self.across_wave(op, result, operands)
    }

    fn across_wave(&mut self, op: Spv, ty: Type, operands: impl IntoIterator<Item = Word>) -> Result<Typed, Refusal> {
        let (ty, scope) = (self.cx.ty(ty)?, self.cx.u32(Scope::Subgroup as u32));
        Ok(self.op(op, ty, words![scope].into_iter().chain(operands)))
    }
}
