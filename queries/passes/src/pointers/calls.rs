//! Calls, intrinsics and atomic operations that take pointers or handles.

use spvd_ir::{
    Access, BinaryOp, BufferType, Builder, Inst, Intrinsic, Op, Ordering, Refusal, Resource, RmwOp, Scope, StageUse,
    Symbol, Type, Uniformity, Value, refuse,
};

use super::{Rewriter, access::PlaceAction};
use crate::{
    address::{holds_address, is_address},
    chains::Datum,
    expansion::NOTHING,
    provenance::{Place, Pointer, Root, to_i32},
    spaces,
};

fn takes_derivatives(inst: &Inst) -> bool {
    matches!(inst.op, Op::Intrinsic(intrinsic) if intrinsic.stage_use() == Some(StageUse::Derivatives))
}

impl<'r> Rewriter<'r> {
    /// A call of a function that has no body to inline.
    pub fn call(&mut self, b: &mut Builder, callee: Symbol, inst: &Inst) -> Result<Value, Refusal> {
        // Clang guards the initializer of a `static` local as in C++. Each invocation has its own, so a flag will do.
        match (&*self.tracer.program.header(callee).name, &inst.args[..], inst.ty) {
            ("__cxa_guard_acquire", &[guard], Type::I32) => {
                let guard = self.tracer.pointer(guard)?;
                let is_done = self.load(b, &guard, Datum::Bytes(1), Access::PLAIN)?;
                Ok(b.xor(is_done, Value::i32(1)))
            }
            ("__cxa_guard_release", &[guard], Type::Void) => {
                let guard = self.tracer.pointer(guard)?;
                self.store(b, &guard, Datum::Bytes(1), Value::i32(1), Access::PLAIN)
            }
            (name, ..) => refuse!("`@{name}` takes a pointer or a handle, so a shader needs its body"),
        }
    }

    pub fn intrinsic(
        &mut self,
        b: &mut Builder,
        intrinsic: Intrinsic,
        inst: &Inst,
        token: Option<Value>,
    ) -> Result<Value, Refusal> {
        let buffer = inst.args.first().and_then(|&handle| BufferType::of(b.pool, b.type_of(handle)));
        match (intrinsic, buffer, &inst.args[..]) {
            (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset, ..) => {
                self.transfer(b, intrinsic, inst).map(|()| NOTHING)
            }
            (Intrinsic::AddressBits, _, &[pointer]) => self.address_bits(b, pointer, inst.ty),
            (Intrinsic::EmitMeshTasks, _, &[x, y, z, payload]) => match &self.tracer.pointer(payload)?.places[..] {
                [Place { root: Root::Variable(variable @ Value::Global(_, spaces::TASK_PAYLOAD)), offset, .. }]
                    if offset.is_zero() =>
                {
                    Ok(b.intrinsic(intrinsic, Type::Void, [x, y, z, *variable]))
                }
                _ => refuse!("a payload must be the whole of a variable that is described as one"),
            },
            (Intrinsic::UpdateCounter, Some(_), &[counter, change]) => {
                let (counter, change) = (self.tracer.pointer(counter)?, b.resize(change, Type::I32, true));
                let access = Access { ordering: Ordering::Monotonic, scope: Scope::Device, ..Access::PLAIN };
                let old = self.each_place(b, &counter, Type::I32, &mut |this, b, place| {
                    this.with_scalar(b, place, (Type::I32, Type::I32), (true, None), &mut |_, b, pointer| {
                        Ok(b.emit(Op::AtomicRmw(RmwOp::Add, access), Type::I32, [pointer, change]))
                    })
                })?;
                // Incrementing gives the old count and decrementing the new one: either is the element to use.
                let sign = b.binary_with(BinaryOp::AShr, change, 31);
                let decrement = b.and(change, sign);
                Ok(b.add(old, decrement))
            }
            (Intrinsic::DimensionsX, Some(buffer), &[handle]) => {
                let Some([declared, stride]) = self.tracer.shapes.open_strides(buffer) else {
                    refuse!("only a buffer that ends in an array of no fixed length has dimensions");
                };
                let length = Inst::new(Op::Intrinsic(Intrinsic::BufferLength), Type::I32, [handle], b.origin);
                let length = self.reissue(b, &length, 0, None)?;
                if declared == stride {
                    return Ok(length);
                }
                let bytes = b.binary_with(BinaryOp::Mul, length, declared);
                Ok(b.binary_with(BinaryOp::UDiv, bytes, stride))
            }
            _ => self.reissue(b, inst, 0, token),
        }
    }

    /// Emits `inst` with a real pointer or handle for each argument from position `first` on.
    pub fn reissue(
        &mut self,
        b: &mut Builder,
        inst: &Inst,
        first: usize,
        token: Option<Value>,
    ) -> Result<Value, Refusal> {
        let pool = b.pool;
        let Some(position) = (first..inst.args.len()).find(|&at| holds_address(pool, b.type_of(inst.args[at]))) else {
            let mut inst = inst.clone();
            // An earlier argument may have been made before a branch on a later one.
            for arg in &mut inst.args {
                let made = b.function.definition(*arg).and_then(|made| Resource::of(pool, made));
                *arg = made.map_or(*arg, |resource| resource.emit(b));
            }
            token.map(|token| b.emit(Op::Converge, Type::Void, [token]));
            return Ok(b.push(inst));
        };
        let ty = b.type_of(inst.args[position]);
        if !is_address(pool, ty) || inst.args[..position].iter().any(|&earlier| b.type_of(earlier).is_ptr()) {
            refuse!("a shader can pass only handles and one pointer to an intrinsic");
        }
        let pointer = self.tracer.pointer(inst.args[position])?;
        let mut finish = |this: &mut Self, b: &mut Builder, real: Value| {
            let mut inst = inst.clone();
            inst.args[position] = real;
            this.reissue(b, &inst, position + 1, token)
        };
        let has_choice = pointer.tag.is_some() && pointer.places.iter().filter(|it| it.root != Root::Null).count() > 1;
        let visit = if has_choice && takes_derivatives(inst) { Self::every_place } else { Self::each_place };
        visit(self, b, &pointer, inst.ty, &mut |this, b, place| match place.resource(b) {
            Some(resource) if !ty.is_ptr() => {
                let handle = resource.emit(b);
                finish(this, b, handle)
            }
            _ => {
                // An atomic operation works on the type of its result or, failing that, of its last operand.
                let last = b.type_of(inst.args[inst.args.len() - 1]);
                let scalar = if inst.ty.scalar().is_some() { inst.ty } else { last };
                let atomic = (!matches!(inst.op, Op::Intrinsic(_))).then_some(inst);
                this.with_scalar(b, place, (scalar, inst.ty), (!matches!(inst.op, Op::Load(_)), atomic), &mut finish)
            }
        })
    }

    /// As [`Self::each_place`], but runs `action` on them all and picks a result, since a branch would part a quad.
    fn every_place(
        &mut self,
        b: &mut Builder,
        pointer: &Pointer,
        ty: Type,
        action: &mut PlaceAction<'_, 'r>,
    ) -> Result<Value, Refusal> {
        let mut picked = None;
        for place in pointer.places.iter().filter(|place| place.root != Root::Null) {
            let (is_this, mut place) = (self.is_at(b, pointer, place), place.clone());
            if !matches!(place.index, Value::Int(..)) {
                // The index that is meant for another array may lie outside this one.
                let index = to_i32(b, place.index);
                (place.index, place.uniformity) = (b.select(is_this, index, Value::i32(0)), Uniformity::NonUniform);
            }
            let result = action(self, b, &place)?;
            picked = Some(picked.filter(|_| ty != Type::Void).map_or(result, |other| b.select(is_this, result, other)));
        }
        Ok(picked.unwrap_or(Value::Undef(ty)))
    }
}
