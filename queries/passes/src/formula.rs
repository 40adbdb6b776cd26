//! Arithmetic on IR values that is written with Rust's operators, for the expansions that are long formulas.

use std::{cell::RefCell, ops};

use spvd_ir::{BinaryOp, Builder, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, Op, Type, Value};

use crate::{Api, intrinsics};

/// Hides the builder's lifetime.
trait Emitter {
    fn with(&self, build: &mut dyn FnMut(&mut Builder, Api) -> Value) -> Value;
    fn type_of(&self, value: Value) -> Type;
}

impl Emitter for (RefCell<&mut Builder<'_>>, Api) {
    fn with(&self, build: &mut dyn FnMut(&mut Builder, Api) -> Value) -> Value {
        build(&mut self.0.borrow_mut(), self.1)
    }

    fn type_of(&self, value: Value) -> Type {
        self.0.borrow().type_of(value)
    }
}

/// A scalar or a vector. Each operation on it appends an instruction. Integers compare as signed, floats as ordered.
#[derive(Clone, Copy)]
pub(crate) struct Expr<'a> {
    emitter: &'a dyn Emitter,
    pub value: Value,
}

/// Builds what `compute` does with `inputs`.
pub(crate) fn formula<const N: usize, R>(
    b: &mut Builder,
    api: Api,
    inputs: [Value; N],
    compute: impl FnOnce([Expr; N]) -> R,
) -> R {
    let emitter = &(RefCell::new(b), api);
    compute(inputs.map(|value| Expr { emitter, value }))
}

/// An expression, or a number that takes the type of the expression that it meets.
pub(crate) trait Operand<'a>: Copy {
    fn like(self, other: Expr<'a>) -> Expr<'a>;
}

impl<'a> Operand<'a> for Expr<'a> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for i64 {
    fn like(self, other: Expr<'a>) -> Expr<'a> {
        let ty = other.ty();
        other.build(|b| b.pool.int(ty, self as u64))
    }
}

impl<'a> Operand<'a> for f64 {
    fn like(self, other: Expr<'a>) -> Expr<'a> {
        let ty = other.ty();
        other.build(|b| b.pool.float(ty, self))
    }
}

macro_rules! comparisons {
    ($($method:ident: $ints:ident, $floats:ident;)*) => {
        $(pub fn $method(self, other: impl Operand<'a>) -> Self {
            self.compare(IntPredicate::$ints, FloatPredicate::$floats, other.like(self))
        })*
    };
}

impl<'a> Expr<'a> {
    pub fn ty(self) -> Type {
        self.emitter.type_of(self.value)
    }

    pub fn build(self, mut build: impl FnMut(&mut Builder) -> Value) -> Self {
        Self { value: self.emitter.with(&mut |b, _| build(b)), ..self }
    }

    /// A number of this one's type.
    pub fn constant(self, number: impl Operand<'a>) -> Self {
        number.like(self)
    }

    fn binary(self, on_ints: BinaryOp, on_floats: BinaryOp, other: Self) -> Self {
        let op = if self.ty().is_float() { on_floats } else { on_ints };
        self.build(|b| b.binary(op, self.value, other.value))
    }

    fn compare(self, on_ints: IntPredicate, on_floats: FloatPredicate, other: Self) -> Self {
        let (is_float, left, right) = (self.ty().is_float(), self.value, other.value);
        self.build(|b| if is_float { b.fcmp(on_floats, left, right) } else { b.icmp(on_ints, left, right) })
    }

    comparisons! {
        eq: Eq, Oeq;
        ne: Ne, One;
        lt: Slt, Olt;
        le: Sle, Ole;
        gt: Sgt, Ogt;
        ge: Sge, Oge;
    }

    pub fn is_nan(self) -> Self {
        self.build(|b| b.fcmp(FloatPredicate::Uno, self.value, self.value))
    }

    /// This, but `other` where `condition` holds.
    pub fn unless(self, condition: Self, other: impl Operand<'a>) -> Self {
        let other = other.like(self);
        self.build(|b| b.select(condition.value, other.value, self.value))
    }

    /// Converts each lane to the type `lane`.
    pub fn cast(self, op: CastOp, lane: Type) -> Self {
        let ty = self.ty().with_lane(lane);
        self.build(|b| b.cast(op, self.value, ty))
    }

    /// Truncates or zero-extends each lane.
    pub fn resize(self, lane: Type) -> Self {
        let ty = self.ty().with_lane(lane);
        self.build(|b| b.resize(self.value, ty, false))
    }

    pub fn ashr(self, amount: i64) -> Self {
        self.binary(BinaryOp::AShr, BinaryOp::AShr, amount.like(self))
    }

    /// An intrinsic of this and `others`, with LLVM's meaning.
    pub fn call<const N: usize>(self, intrinsic: Intrinsic, others: [Self; N]) -> Self {
        self.call_with(Flags::empty(), intrinsic, others)
    }

    /// The same as the device has it: perhaps imprecise, and undefined for special values.
    pub fn call_on_device<const N: usize>(self, intrinsic: Intrinsic, others: [Self; N]) -> Self {
        self.call_with(Flags::ORDINARY_VALUES | Flags::AFN, intrinsic, others)
    }

    fn call_with<const N: usize>(self, flags: Flags, intrinsic: Intrinsic, others: [Self; N]) -> Self {
        let ty = self.ty();
        let value = self.emitter.with(&mut |b, api| {
            let args = [self.value].into_iter().chain(others.map(|other| other.value));
            let call = Inst { flags, ..Inst::new(Op::Intrinsic(intrinsic), ty, args, b.origin) };
            intrinsics::expand(b, api, &call).expect("a formula calls only what has an expansion for its types")
        });
        Self { value, ..self }
    }

    pub fn squared(self) -> Self {
        self * self
    }

    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.call(Intrinsic::SMin, [other.like(self)])
    }

    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.call(Intrinsic::SMax, [other.like(self)])
    }

    /// As `i32`s.
    pub fn leading_zeros(self) -> Self {
        self.call(Intrinsic::Ctlz, [Self { value: Value::FALSE, ..self }]).resize(Type::I32)
    }

    pub fn abs(self) -> Self {
        self.call(Intrinsic::FAbs, [])
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        self.call(Intrinsic::CopySign, [other])
    }
}

macro_rules! operators {
    ($($trait:ident, $method:ident: $ints:ident, $floats:ident;)*) => {
        $(impl<'a, T: Operand<'a>> ops::$trait<T> for Expr<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let other = other.like(self);
                // The amount of a shift may have any width.
                let other = if other.ty() == self.ty() { other } else { other.resize(self.ty().lane()) };
                self.binary(BinaryOp::$ints, BinaryOp::$floats, other)
            }
        })*
    };
}

operators! {
    Add, add: Add, FAdd;
    Sub, sub: Sub, FSub;
    Mul, mul: Mul, FMul;
    Div, div: UDiv, FDiv;
    Rem, rem: URem, FRem;
    BitAnd, bitand: And, And;
    BitOr, bitor: Or, Or;
    BitXor, bitxor: Xor, Xor;
    Shl, shl: Shl, Shl;
    Shr, shr: LShr, LShr;
}

impl ops::Not for Expr<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.build(|b| b.not(self.value))
    }
}

/// Of integers.
impl ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.constant(0) - self
    }
}
