//! Checks a builtin's call against a [`Signature`], and converts its arguments. A scalar may stand for a whole `T`.

use rspirv::spirv::{MemorySemantics, Op as Spv, Scope as SpvScope, StorageClass};
use smallvec::SmallVec;
use spvd_ir::{Refusal, Signature, Slot, Type, Value, refuse};
use spvd_passes::no_overload;

use crate::{
    Global, Key, Word,
    code::words,
    writer::{Operands, Typed, Writer},
};

pub(super) const VOID: Slot = Slot::VOID;
pub(super) const I32: Slot = Slot::I32;

/// An argument of the call, or something computed from one.
#[derive(Clone, Copy)]
pub(super) enum Arg {
    Given(Value),
    Computed(Type, Typed),
}

pub(super) type Args = SmallVec<[Arg; 6]>;

impl From<u32> for Arg {
    fn from(constant: u32) -> Self {
        Self::Given(Value::i32(constant))
    }
}

impl Arg {
    pub fn constant(self) -> Option<u32> {
        if let Self::Given(value) = self { value.as_unsigned()?.try_into().ok() } else { None }
    }
}

/// A call that fits its signature.
pub(super) struct Bound {
    /// `T`.
    pub generic: Type,
    /// The instruction's own result type, which has booleans where the call's has integers for them.
    pub result: Type,
    pub operands: Operands,
}

pub(super) fn require(holds: bool) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(no_overload()) }
}

pub(super) fn is_integers(ty: Type) -> bool {
    ty.is_int() && !ty.is_bool()
}

impl Writer<'_> {
    pub(super) fn arg_type(&self, arg: Arg) -> Type {
        match arg {
            Arg::Given(value) => self.type_of(value),
            Arg::Computed(ty, _) => ty,
        }
    }

    pub(super) fn arg(&mut self, arg: Arg) -> Result<Typed, Refusal> {
        match arg {
            Arg::Given(value) => self.value(value),
            Arg::Computed(_, typed) => Ok(typed),
        }
    }

    pub(super) fn size_type(&self) -> Type {
        Type::Int(self.cx.target.pointer_bits)
    }

    /// Checks a call against `signature`, and converts its arguments.
    pub(super) fn bind(&mut self, signature: Signature, result: Type, args: &[Arg]) -> Result<Bound, Refusal> {
        require(signature.len() == args.len() + 1)?;
        let generic = match signature.iter().position(|slot| slot.is_generic()) {
            Some(0) | None => result,
            Some(position) => self.arg_type(args[position - 1]),
        };
        require(match signature[0] {
            Slot::Handle(op) => self.cx.ty(result).is_ok_and(|ty| self.is_handle(ty, op)),
            slot => slot.admits(self.cx.pool, result, generic),
        })?;
        let mut operands = Operands::new();
        for (&slot, &arg) in signature[1..].iter().zip(args) {
            operands.push(self.operand(slot, generic, arg)?);
        }
        let is_test = matches!(signature[0], Slot::Truth | Slot::Truths);
        Ok(Bound { generic, result: if is_test { result.with_lane(Type::BOOL) } else { result }, operands })
    }

    pub(super) fn operand(&mut self, slot: Slot, generic: Type, arg: Arg) -> Result<Word, Refusal> {
        let ty = self.arg_type(arg);
        let typed = match slot {
            Slot::Literal(limit) => match arg.constant() {
                Some(literal) if literal <= limit => return Ok(Word::Literal(literal)),
                _ => refuse!("one of its arguments must be a constant from 0 to {limit}"),
            },
            Slot::Handle(op) => self.handle(op, arg)?,
            Slot::Reads(_) | Slot::Writes(_) | Slot::Generic | Slot::GenericTo(_) => {
                self.pointer(slot, generic, arg)?
            }
            _ if slot.admits(self.cx.pool, ty, generic) => self.number(slot, ty, arg)?,
            _ => {
                let spread = generic.with_lane(ty);
                require((slot.is_generic() || matches!(slot, Slot::Each(_))) && !ty.is_vector())?;
                require(slot.admits(self.cx.pool, spread, generic))?;
                match arg {
                    Arg::Given(lane @ (Value::Int(..) | Value::Float(..))) => {
                        self.value(self.cx.pool.splat(spread, lane))?
                    }
                    _ => self.arg(arg).and_then(|lane| self.splat(spread, lane))?,
                }
            }
        };
        Ok(typed.id)
    }

    fn number(&mut self, slot: Slot, ty: Type, arg: Arg) -> Result<Typed, Refusal> {
        match (slot, arg.constant()) {
            (Slot::Truth | Slot::Truths, _) if !ty.is_bool() => {
                let (value, zero) = (self.arg(arg)?, self.value(Value::zero(ty))?);
                self.compute(Spv::INotEqual, ty.with_lane(Type::BOOL), words![value, zero])
            }
            (Slot::Size, _) => self.arg(arg).and_then(|value| self.resize(value, ty, self.size_type())),
            (Slot::PowerOfTwo, size) if !size.is_some_and(u32::is_power_of_two) => {
                refuse!("the size of a cluster must be a constant power of two")
            }
            (Slot::Scope, Some(scope)) if scope > SpvScope::Invocation as u32 => refuse!("OpenCL has no scope {scope}"),
            (Slot::Semantics(forbidden), Some(bits)) => self.arg(kernel_semantics(bits, forbidden)?.into()),
            _ => self.arg(arg),
        }
    }

    fn pointer(&mut self, slot: Slot, generic: Type, arg: Arg) -> Result<Typed, Refusal> {
        let pointer = self.arg(arg)?;
        let class = self.cx.class_of(pointer.ty).ok_or_else(no_overload)?;
        let (class, pointee) = match slot {
            Slot::Reads(pointee) if class != StorageClass::Input => (class, pointee),
            Slot::Writes(pointee) if !matches!(class, StorageClass::UniformConstant | StorageClass::Input) => {
                (class, pointee)
            }
            Slot::GenericTo(pointee) => (StorageClass::Generic, pointee),
            Slot::Generic => return self.coerce(pointer, self.cx.with_class(pointer.ty, StorageClass::Generic)?),
            _ => refuse!("it cannot take a pointer to {class:?} memory"),
        };
        let pointee = match *pointee {
            Slot::Handle(op) => self.cx.spelled_type(op, []),
            Slot::Lane => self.cx.ty(generic.lane())?,
            Slot::Each(lane) => self.cx.ty(generic.with_lane(lane))?,
            Slot::Is(ty) => self.cx.ty(ty)?,
            _ => self.cx.ty(generic)?,
        };
        self.coerce(pointer, self.cx.pointer_type(class, pointee))
    }

    fn is_handle(&self, ty: Key, declared_by: Spv) -> bool {
        matches!(self.cx.global(ty), Global::Other { op, .. } if *op == declared_by)
    }

    pub(super) fn handle(&mut self, op: Spv, arg: Arg) -> Result<Typed, Refusal> {
        // Front ends have spelled "no event" as a null of several types.
        if matches!(arg, Arg::Given(value) if value.is_zero()) && matches!(op, Spv::TypeEvent | Spv::TypeDeviceEvent) {
            let ty = self.cx.spelled_type(op, []);
            return Ok(Typed { id: self.cx.key(Global::Null(ty)).into(), ty });
        }
        let handle = self.arg(arg)?;
        require(self.is_handle(handle.ty, op)).map(|()| handle)
    }

    /// Writes an instruction whose result has the IR type `ty`.
    pub(super) fn compute(
        &mut self,
        op: Spv,
        ty: Type,
        operands: impl IntoIterator<Item = Word>,
    ) -> Result<Typed, Refusal> {
        let ty = self.cx.ty(ty)?;
        Ok(self.op(op, ty, operands))
    }

    /// Truncates or zero-extends integers.
    pub(super) fn resize(&mut self, value: Typed, from: Type, to: Type) -> Result<Typed, Refusal> {
        require(is_integers(to) && from.lanes() == to.lanes())?;
        if from == to { Ok(value) } else { self.compute(Spv::UConvert, to, words![value]) }
    }

    /// Booleans as OpenCL C gives them: true is 1 alone, and -1 in a vector.
    pub(super) fn truth_as(&mut self, truth: Typed, ty: Type) -> Result<Typed, Refusal> {
        if ty.is_bool() {
            return Ok(truth);
        }
        let yes = if ty.is_vector() { self.cx.pool.ones(ty) } else { self.cx.pool.int(ty, 1) };
        let (yes, no) = (self.value(yes)?, self.value(Value::zero(ty))?);
        Ok(self.op(Spv::Select, yes.ty, words![truth, yes, no]))
    }
}

/// Checks constant memory semantics, and leaves out the kinds of memory that a kernel does not have.
fn kernel_semantics(bits: u32, forbidden: MemorySemantics) -> Result<u32, Refusal> {
    use MemorySemantics as M;
    let orderings = M::ACQUIRE | M::RELEASE | M::ACQUIRE_RELEASE | M::SEQUENTIALLY_CONSISTENT;
    let memories = M::SUBGROUP_MEMORY | M::WORKGROUP_MEMORY | M::CROSS_WORKGROUP_MEMORY | M::IMAGE_MEMORY;
    if (bits & orderings.bits()).count_ones() > 1 || bits & forbidden.bits() != 0 || bits >> 12 != 0 {
        refuse!("it cannot have the memory semantics {bits:#x}");
    }
    Ok(bits & (orderings | memories).bits())
}
