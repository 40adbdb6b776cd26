//! Dot products, and tests of all the lanes of a vector.

use rspirv::spirv::{Op as Spv, OpenclStd100Op as Cl};
use spvd_ir::{Refusal, Slot, Type, Value};
use spvd_passes::no_overload;

use super::{
    call::Call,
    signature::{Arg, is_integers, require},
};
use crate::{
    code::words,
    writer::{Typed, Writer, Written},
};

impl Writer<'_> {
    pub(super) fn float_dot(&mut self, call: &Call) -> Written {
        let bound = self.bind(&[Slot::Lane, Slot::Floats, Slot::Floats], call.result, &call.args)?;
        self.compute(if bound.generic.is_vector() { Spv::Dot } else { Spv::FMul }, call.result, bound.operands)
            .map(Some)
    }

    /// In plain arithmetic, which every device has. A third argument is added with saturation.
    pub(super) fn integer_dot(&mut self, call: &Call, args: &[Arg], signed: [bool; 2]) -> Written {
        let (&[left, right], accumulator) = args.split_first_chunk().ok_or_else(no_overload)?;
        require(matches!(call.result, Type::Int(8..)) && accumulator.len() <= 1)?;
        let (left, right) =
            (self.dot_factor(left, call.result, signed[0])?, self.dot_factor(right, call.result, signed[1])?);
        let ty = self.arg_type(left);
        require(ty == self.arg_type(right))?;
        let products = self.checked(Spv::IMul, ty, &[left, right])?.ok_or_else(no_overload)?;
        let mut sum = self.member(products, 0)?;
        for lane in 1..ty.lanes() {
            let product = self.member(products, lane.into())?;
            sum = self.op(Spv::IAdd, sum.ty, words![sum, product]);
        }
        if let [accumulator] = *accumulator {
            let accumulator = self.operand(Slot::Ints, call.result, accumulator)?;
            let add = if signed == [false; 2] { Cl::u_add_sat } else { Cl::s_add_sat };
            sum = self.extended(add as u32, sum.ty, words![sum, accumulator]);
        }
        Ok(Some(sum))
    }

    /// A vector, or four bytes packed in a word, with its lanes extended to `lane`.
    fn dot_factor(&mut self, mut factor: Arg, lane: Type, signed: bool) -> Result<Arg, Refusal> {
        if self.arg_type(factor) == Type::I32 {
            let (bytes, word) = (Type::I8.repeated(4), self.arg(factor)?);
            factor = Arg::Computed(bytes, self.compute(Spv::Bitcast, bytes, words![word])?);
        }
        let ty = self.arg_type(factor);
        require(ty.is_vector() && ty.lane_bits() <= lane.lane_bits())?;
        let extend = if signed { Spv::SConvert } else { Spv::UConvert };
        if ty.lane() == lane { Ok(factor) } else { self.step(extend, ty.with_lane(lane), &[factor]) }
    }

    /// `any` and `all` look at the highest bit of each lane.
    pub(super) fn test_signs(&mut self, op: Spv, call: &Call) -> Written {
        let [value] = call.arguments()?;
        let ty = self.arg_type(value);
        require(is_integers(ty))?;
        let signs = self.step(Spv::SLessThan, ty.with_lane(Type::BOOL), &[value, Arg::Given(Value::zero(ty))])?;
        self.fold_truths(op, call.result, signs).map(Some)
    }

    /// `OpAny` or `OpAll`, of one truth too.
    pub(super) fn fold_truths(&mut self, op: Spv, result: Type, truths: Arg) -> Result<Typed, Refusal> {
        let (ty, boolean) = (self.arg_type(truths), self.cx.ty(Type::BOOL)?);
        require(matches!(result, Type::Int(_)))?;
        let id = self.operand(Slot::Truths, ty, truths)?;
        let truth = if ty.is_vector() { self.op(op, boolean, [id]) } else { Typed { id, ty: boolean } };
        self.truth_as(truth, result)
    }
}
