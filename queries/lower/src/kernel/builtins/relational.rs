//! Relational functions, and the other arithmetic that is no instruction of `OpenCL.std`.

use rspirv::spirv::{Op as Spv, OpenclStd100Op as Cl};
use spvd_ir::{Refusal, Slot, Type, Value};

use super::{
    Call,
    signature::{Arg, is_integers, mismatch, require},
};
use crate::{
    code::words,
    writer::{Typed, Writer, Written},
};

const DIRECT: [(&str, Spv); 18] = [
    ("isequal", Spv::FOrdEqual),
    ("isnotequal", Spv::FUnordNotEqual),
    ("isgreater", Spv::FOrdGreaterThan),
    ("isgreaterequal", Spv::FOrdGreaterThanEqual),
    ("isless", Spv::FOrdLessThan),
    ("islessequal", Spv::FOrdLessThanEqual),
    ("islessgreater", Spv::FOrdNotEqual),
    ("isordered", Spv::Ordered),
    ("isunordered", Spv::Unordered),
    ("isfinite", Spv::IsFinite),
    ("isinf", Spv::IsInf),
    ("isnan", Spv::IsNan),
    ("isnormal", Spv::IsNormal),
    ("signbit", Spv::SignBitSet),
    ("bit_reverse", Spv::BitReverse),
    ("bitfield_insert", Spv::BitFieldInsert),
    ("bitfield_extract_signed", Spv::BitFieldSExtract),
    ("bitfield_extract_unsigned", Spv::BitFieldUExtract),
];

impl Writer<'_> {
    pub(super) fn relational_function(&mut self, call: &Call) -> Option<Written> {
        Some(match call.name {
            "dot" if call.result.is_float() => self.float_dot(call),
            "dot" | "dot_acc_sat" => {
                call.is_signed(0).and_then(|first| self.integer_dot(call, &call.args, [first, call.is_signed(1)?]))
            }
            "any" => self.test_signs(Spv::Any, call),
            "all" => self.test_signs(Spv::All, call),
            name => match packed_dot_signs(name) {
                Some(signs) => self.integer_dot(call, &call.args, signs),
                None => self.checked(DIRECT.iter().find(|row| row.0 == name)?.1, call.result, &call.args),
            },
        })
    }

    pub(super) fn float_dot(&mut self, call: &Call) -> Written {
        let bound = self.bind(&[Slot::Lane, Slot::Floats, Slot::Floats], call.result, &call.args)?;
        self.compute(if bound.generic.is_vector() { Spv::Dot } else { Spv::FMul }, call.result, bound.operands)
            .map(Some)
    }

    /// In plain arithmetic, which every device has. A third argument is added with saturation.
    pub(super) fn integer_dot(&mut self, call: &Call, args: &[Arg], signed: [bool; 2]) -> Written {
        let (&[left, right], accumulator) = args.split_first_chunk().ok_or_else(mismatch)?;
        require(matches!(call.result, Type::Int(8..)) && accumulator.len() <= 1)?;
        let (left, right) =
            (self.dot_factor(left, call.result, signed[0])?, self.dot_factor(right, call.result, signed[1])?);
        let ty = self.arg_type(left);
        require(ty == self.arg_type(right))?;
        let products = self.checked(Spv::IMul, ty, &[left, right])?.ok_or_else(mismatch)?;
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
    fn test_signs(&mut self, op: Spv, call: &Call) -> Written {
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

/// Which factors are signed in a name such as `dot_acc_sat_4x8packed_us_int`.
fn packed_dot_signs(name: &str) -> Option<[bool; 2]> {
    let signs = name.strip_prefix("dot_4x8packed_").or_else(|| name.strip_prefix("dot_acc_sat_4x8packed_"))?;
    matches!(signs, "uu_uint" | "ss_int" | "us_int" | "su_int").then(|| [0, 1].map(|at| signs.as_bytes()[at] == b's'))
}
