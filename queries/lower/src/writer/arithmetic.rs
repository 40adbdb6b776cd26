//! Arithmetic, comparisons and conversions.

use rspirv::spirv::{Decoration, ExecutionMode, FPFastMathMode, Op as Spv, OpenclStd100Op};
use spvd_ir::{BinaryOp, CastOp, Flags, FloatPredicate, Inst, InstId, IntPredicate, Op, Refusal, Type, refuse};

use super::{Typed, Writer};
use crate::{Mode, Version, Word, code::words};

pub(crate) fn binary_opcode(op: BinaryOp, on_bools: bool) -> Spv {
    use BinaryOp::*;
    match op {
        And if on_bools => Spv::LogicalAnd,
        Or if on_bools => Spv::LogicalOr,
        Xor if on_bools => Spv::LogicalNotEqual,
        Add => Spv::IAdd,
        Sub => Spv::ISub,
        Mul => Spv::IMul,
        UDiv => Spv::UDiv,
        SDiv => Spv::SDiv,
        URem => Spv::UMod,
        SRem => Spv::SRem,
        Shl => Spv::ShiftLeftLogical,
        LShr => Spv::ShiftRightLogical,
        AShr => Spv::ShiftRightArithmetic,
        And => Spv::BitwiseAnd,
        Or => Spv::BitwiseOr,
        Xor => Spv::BitwiseXor,
        FAdd => Spv::FAdd,
        FSub => Spv::FSub,
        FMul => Spv::FMul,
        FDiv => Spv::FDiv,
        FRem => Spv::FRem,
    }
}

pub(crate) fn cast_opcode(op: CastOp) -> Spv {
    use CastOp::*;
    match op {
        Trunc | ZExt => Spv::UConvert,
        SExt => Spv::SConvert,
        FpTrunc | FpExt => Spv::FConvert,
        FpToUi => Spv::ConvertFToU,
        FpToSi => Spv::ConvertFToS,
        UiToFp => Spv::ConvertUToF,
        SiToFp => Spv::ConvertSToF,
        PtrToInt => Spv::ConvertPtrToU,
        IntToPtr => Spv::ConvertUToPtr,
        Bitcast | AddrSpace => Spv::Bitcast,
    }
}

const FAST_MATH: [(Flags, FPFastMathMode); 5] = [
    (Flags::NNAN, FPFastMathMode::NOT_NAN),
    (Flags::NINF, FPFastMathMode::NOT_INF),
    (Flags::NSZ, FPFastMathMode::NSZ),
    (Flags::ARCP, FPFastMathMode::ALLOW_RECIP),
    (Flags::FAST, FPFastMathMode::FAST),
];

/// Whether a Vulkan driver may merge the instruction with others, unless it is told not to. No decoration allows fusing
/// alone.
fn may_be_rearranged(inst: &Inst) -> bool {
    match inst.op {
        Op::Binary(op) => op.is_float(),
        Op::Cast(op) => op.is_float(),
        Op::Intrinsic(intrinsic) => inst.ty.is_float() && intrinsic.is_float_arithmetic(),
        _ => false,
    }
}

fn as_held(ty: Type) -> Type {
    if ty.lane() == Type::BF16 { ty.with_lane(Type::I16) } else { ty }
}

impl Writer<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, inst: &Inst) -> Result<Typed, Refusal> {
        if op == BinaryOp::SRem && !self.cx.target.is_opencl() {
            // Vulkan leaves `OpSRem` undefined for negative operands.
            let quotient = self.direct(Spv::SDiv, inst.ty, &inst.args)?;
            let (dividend, divisor) = (self.value(inst.args[0])?, self.value(inst.args[1])?);
            let multiple = self.op(Spv::IMul, quotient.ty, words![quotient, divisor]);
            return Ok(self.op(Spv::ISub, quotient.ty, words![dividend, multiple]));
        }
        if op == BinaryOp::FRem && self.cx.target.is_opencl() {
            // OpenCL promises that `fmod` is exact, and says nothing of `OpFRem`.
            let (ty, operands) = (self.cx.ty(inst.ty)?, self.ids(&inst.args)?);
            return Ok(self.extended(OpenclStd100Op::fmod as u32, ty, operands));
        }
        self.direct(binary_opcode(op, inst.ty.is_bool()), inst.ty, &inst.args)
    }

    /// Passes on what an instruction's flags allow, and forbids what they do not.
    pub(super) fn decorate_flags(&mut self, inst: &Inst, id: Word, is_index: bool) {
        if !self.cx.target.is_opencl() && !inst.flags.contains(Flags::REASSOC) && may_be_rearranged(inst) {
            self.decorate(id, Decoration::NoContraction, []);
        }
        let Op::Binary(op) = inst.op else { return };
        if op.is_float() && self.cx.target.is_opencl() {
            let may_fuse = |inst: &Inst| inst.flags.contains(Flags::CONTRACT);
            // A product can reach a sum through memory or a call, so any strict sum counts.
            let is_strict_product = |&arg| {
                (self.function.definition(arg))
                    .is_some_and(|arg| arg.op == Op::Binary(BinaryOp::FMul) && !may_fuse(arg))
            };
            if matches!(op, BinaryOp::FAdd | BinaryOp::FSub)
                && (!may_fuse(inst) || inst.args.iter().any(is_strict_product))
            {
                self.cx.needs.mode(Mode::plain(ExecutionMode::ContractionOff));
            }
            let mode: u32 = FAST_MATH.iter().filter(|row| inst.flags.contains(row.0)).map(|row| row.1.bits()).sum();
            // `frem` is a call, which cannot have the decoration.
            if mode != 0 && op != BinaryOp::FRem {
                self.decorate(id, Decoration::FPFastMathMode, [mode]);
            }
        } else if matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl) {
            let has_decorations = self.cx.target.has(Version(4));
            if inst.flags.contains(Flags::NSW) && (has_decorations || is_index && self.allow_wrap_decorations()) {
                self.decorate(id, Decoration::NoSignedWrap, []);
            }
            if inst.flags.contains(Flags::NUW) && has_decorations {
                self.decorate(id, Decoration::NoUnsignedWrap, []);
            }
        }
    }

    pub(super) fn compare_ints(&mut self, predicate: IntPredicate, inst: &Inst) -> Result<Typed, Refusal> {
        use IntPredicate::*;
        let compared = self.type_of(inst.args[0]);
        let op = match predicate {
            Eq if compared.is_bool() => Spv::LogicalEqual,
            Ne if compared.is_bool() => Spv::LogicalNotEqual,
            Eq => Spv::IEqual,
            Ne => Spv::INotEqual,
            Ugt => Spv::UGreaterThan,
            Uge => Spv::UGreaterThanEqual,
            Ult => Spv::ULessThan,
            Ule => Spv::ULessThanEqual,
            Sgt => Spv::SGreaterThan,
            Sge => Spv::SGreaterThanEqual,
            Slt => Spv::SLessThan,
            Sle => Spv::SLessThanEqual,
        };
        if !compared.is_ptr() {
            return self.direct(op, inst.ty, &inst.args);
        }
        let (left, right) = (self.address_bits(inst.args[0])?, self.address_bits(inst.args[1])?);
        let ty = self.cx.ty(inst.ty)?;
        Ok(self.op(op, ty, words![left, right]))
    }

    pub(super) fn compare_floats(&mut self, predicate: FloatPredicate, inst: &Inst) -> Result<Typed, Refusal> {
        use FloatPredicate::*;
        let op = match predicate {
            False | True => return self.value(self.cx.pool.int(inst.ty, (predicate == True).into())),
            Ord | Uno => {
                let left = self.direct(Spv::IsNan, inst.ty, &inst.args[..1])?;
                let right = self.direct(Spv::IsNan, inst.ty, &inst.args[1..])?;
                let either = self.op(Spv::LogicalOr, left.ty, words![left, right]);
                return Ok(if predicate == Uno { either } else { self.op(Spv::LogicalNot, left.ty, words![either]) });
            }
            Oeq => Spv::FOrdEqual,
            Ogt => Spv::FOrdGreaterThan,
            Oge => Spv::FOrdGreaterThanEqual,
            Olt => Spv::FOrdLessThan,
            Ole => Spv::FOrdLessThanEqual,
            One => Spv::FOrdNotEqual,
            Ueq => Spv::FUnordEqual,
            Ugt => Spv::FUnordGreaterThan,
            Uge => Spv::FUnordGreaterThanEqual,
            Ult => Spv::FUnordLessThan,
            Ule => Spv::FUnordLessThanEqual,
            Une => Spv::FUnordNotEqual,
        };
        self.direct(op, inst.ty, &inst.args)
    }

    pub(super) fn cast(&mut self, op: CastOp, id: InstId, inst: &Inst) -> Result<Typed, Refusal> {
        let from = self.type_of(inst.args[0]);
        let is_number = |ty: Type| ty.is_int() || ty.is_float();
        // A `bfloat` is held as an integer.
        let is_held_alike = op == CastOp::Bitcast && as_held(from) == as_held(inst.ty);
        if from == inst.ty || is_held_alike || self.is_device_address(inst.ty) {
            self.value(inst.args[0])
        } else if is_number(from) && is_number(inst.ty) {
            self.direct(cast_opcode(op), inst.ty, &inst.args)
        } else if self.cx.target.is_opencl() {
            self.cast_pointer(op, id, inst)
        } else {
            refuse!("`{}` cannot be expressed in a Vulkan shader, whose pointers have no address", op.keyword())
        }
    }
}
