//! Builtins that are about what a pointer points to: address spaces, copies, prefetching and `printf`.

use rspirv::spirv::{Op as Spv, OpenclStd100Op as Cl, Scope, StorageClass};
use spvd_ir::{CastOp, Op, Refusal, Slot, Type, Value, refuse};
use spvd_passes::{constant_data, no_overload};

use super::{
    call::Call,
    signature::{Arg, require},
};
use crate::{
    Global,
    code::words,
    kernel::types::storage_class,
    writer::{Operands, Typed, Writer, Written},
};

impl Writer<'_> {
    pub(super) fn work_group_copy(&mut self, call: &Call, strided: bool) -> Written {
        let group = Arg::from(Scope::Workgroup as u32);
        match (strided, &call.args[..]) {
            (false, &[to, from, count, event]) => self.async_copy(call, [group, to, from, count, 1.into(), event]),
            (true, &[to, from, count, stride, event]) => self.async_copy(call, [group, to, from, count, stride, event]),
            _ => Err(no_overload()),
        }
    }

    /// The result's address space says which cast it is.
    pub(super) fn cast_from_generic(&mut self, op: Spv, call: &Call) -> Written {
        let (Type::Ptr(space), Some(&pointer)) = (call.result, call.args.first()) else { return Err(no_overload()) };
        let class = storage_class(self.cx.target, space)?;
        require(matches!(class, StorageClass::Function | StorageClass::Workgroup | StorageClass::CrossWorkgroup))?;
        let pointer = self.operand(Slot::GenericTo(&Slot::Is(Type::I8)), Type::Void, pointer)?;
        let explicit = (op == Spv::GenericCastToPtrExplicit).then_some((class as u32).into());
        self.compute(op, call.result, [pointer].into_iter().chain(explicit)).map(Some)
    }

    /// The bits of the memory semantics are those of the fence flags, eight places up.
    pub(super) fn fence_of_pointer(&mut self, call: &Call) -> Written {
        let semantics = self.step(Spv::GenericPtrMemSemantics, call.result, &call.args)?;
        self.checked(Spv::ShiftRightLogical, call.result, &[semantics, 8.into()])
    }

    pub(super) fn async_copy(&mut self, call: &Call, args: [Arg; 6]) -> Written {
        use Slot::{Handle, Numbers, Size, Writes};
        let slots = [Slot::Scope, Writes(&Numbers), Writes(&Numbers), Size, Size, Handle(Spv::TypeEvent)];
        let Some(element) = call.pointee else { refuse!("its name does not tell what its pointers point to") };
        let spaces = [args[1], args[2]].map(|pointer| self.arg_type(pointer));
        if !matches!(spaces, [Type::Ptr(3), Type::Ptr(1 | 5 | 6)] | [Type::Ptr(1 | 5 | 6), Type::Ptr(3)]) {
            refuse!("it copies only between global and local memory");
        }
        let event = self.cx.spelled_type(Spv::TypeEvent, []);
        require(self.cx.ty(call.result)? == event)?;
        let operands = slots.into_iter().zip(args).map(|(slot, arg)| self.operand(slot, element, arg));
        let operands: Operands = operands.collect::<Result<_, _>>()?;
        Ok(Some(self.op(Spv::GroupAsyncCopy, event, operands)))
    }

    pub(super) fn prefetch(&mut self, call: &Call) -> Written {
        let [pointer, count] = call.arguments()?;
        require(call.result == Type::Void && matches!(self.arg_type(pointer), Type::Ptr(1 | 5 | 6)))?;
        let element = call.pointee.unwrap_or(Type::I8);
        let pointer = self.operand(Slot::Writes(&Slot::Numbers), element, pointer)?;
        let (count, void) = (self.operand(Slot::Size, element, count)?, self.cx.ty(Type::Void)?);
        Ok(Some(self.extended(Cl::prefetch as u32, void, [pointer, count])))
    }

    pub(super) fn printf(&mut self, call: &Call) -> Written {
        let (&format, values) = call.values.split_first().ok_or_else(no_overload)?;
        require(matches!(call.result, Type::I32 | Type::Void))?;
        let format = self.constant_string(format)?;
        if self.cx.class_of(format.ty) != Some(StorageClass::UniformConstant) {
            refuse!("its format must be a constant string");
        }
        let mut operands = Operands::from_iter(words![format]);
        for &value in values {
            let is_string = self.constant_data(value).is_some_and(|data| self.cx.pool.c_string(data).is_some());
            operands.push(if is_string { self.constant_string(value)? } else { self.value(value)? }.id);
        }
        let ty = self.cx.ty(Type::I32)?;
        Ok(Some(self.extended(Cl::printf as u32, ty, operands)))
    }

    /// A pointer to characters. Constant data of another address space is copied to where `printf` can read it.
    fn constant_string(&mut self, pointer: Value) -> Result<Typed, Refusal> {
        let (bytes, typed) = (self.cx.ty(Type::I8)?, self.value(pointer)?);
        let class = StorageClass::UniformConstant;
        let Some(data) = self.constant_data(pointer).filter(|_| self.cx.class_of(typed.ty) != Some(class)) else {
            return self.pointer_to(pointer, bytes);
        };
        let (data, ty) = self.cx.initial_value(data).and_then(|data| self.cx.constant(data))?;
        let copy = self.cx.key(Global::Literal { class, ty, data, align: 1 });
        self.coerce(Typed { id: copy.into(), ty: self.cx.pointer_type(class, ty) }, self.cx.pointer_type(class, bytes))
    }

    /// What a pointer is, but for casts and offsets of zero.
    pub(super) fn without_casts(&self, mut pointer: Value) -> Value {
        while let Some(inst) = self.function.definition(pointer) {
            match inst.op {
                Op::Cast(CastOp::AddrSpace | CastOp::Bitcast) => pointer = inst.args[0],
                Op::Gep(_) if inst.args[1..].iter().all(|index| index.is_zero()) => pointer = inst.args[0],
                _ => break,
            }
        }
        pointer
    }

    /// The content of the constant that `pointer` points to the start of.
    pub(super) fn constant_data(&self, pointer: Value) -> Option<Value> {
        constant_data(self.cx.env, self.without_casts(pointer))
    }
}
