//! A kernel's variables, loads, stores and address arithmetic. Their types are plain by now.

use rspirv::spirv::{Decoration, MemoryAccess, Op as Spv};
use spvd_ir::{Access, Flags, Inst, InstId, Op, Refusal, Symbol, Type, Value, refuse};
use spvd_passes::argument_alignment;

use crate::{
    Global, Key, Word,
    code::words,
    writer::{Operands, Typed, Writer, Written},
};

fn memory_operands(access: Access, flags: Flags) -> impl Iterator<Item = Word> {
    let mut mask = MemoryAccess::NONE;
    mask.set(MemoryAccess::VOLATILE, access.volatile);
    mask.set(MemoryAccess::ALIGNED, access.align != 0);
    mask.set(MemoryAccess::NONTEMPORAL, flags.contains(Flags::NONTEMPORAL));
    [mask.bits(), access.align].into_iter().take_while(|&word| word != 0).map(Word::Literal)
}

impl Writer<'_> {
    pub fn physical_memory(&mut self, id: InstId, inst: &Inst) -> Written {
        match inst.op {
            Op::Alloca(ty, align) => self.alloca(ty, align, inst).map(Some),
            Op::Load(access) => {
                let ty = self.free_type(id)?;
                let pointer = self.pointer_to(inst.args[0], ty)?;
                Ok(Some(self.op(Spv::Load, ty, [pointer.id].into_iter().chain(memory_operands(access, inst.flags)))))
            }
            Op::Store(access) => {
                let ty = self.joined_type(self.type_of(inst.args[1]), inst.args[1])?;
                let (pointer, value) = (self.pointer_to(inst.args[0], ty)?, self.value_as(inst.args[1], ty)?);
                self.check_writable(pointer)?;
                self.statement(
                    Spv::Store,
                    words![pointer, value].into_iter().chain(memory_operands(access, inst.flags)),
                );
                Ok(None)
            }
            Op::Gep(source) => self.gep(source, inst).map(Some),
            _ => unreachable!("{:?} takes no physical pointer", inst.op),
        }
    }

    /// The variable has the whole allocated type, whatever its uses suggest.
    fn alloca(&mut self, ty: Type, align: u32, inst: &Inst) -> Result<Typed, Refusal> {
        let pointee = match inst.args[0].as_unsigned() {
            Some(0 | 1) => self.cx.ty(ty)?,
            Some(count) => self.cx.ty(self.cx.pool.array(ty, count))?,
            None => self.specialized_array(ty, inst.args[0])?,
        };
        let variable = self.variable(pointee, None);
        if align != 0 {
            self.decorate(variable.id, Decoration::Alignment, [align]);
        }
        let Type::Ptr(space) = inst.ty else { unreachable!("an alloca gives a pointer") };
        self.coerce(variable, self.cx.pointer_type(super::types::storage_class(self.cx.target, space)?, pointee))
    }

    /// An array whose length is a specialization constant.
    fn specialized_array(&mut self, element: Type, length: Value) -> Result<Key, Refusal> {
        let (element, length) = (self.cx.ty(element)?, self.value(length)?.id);
        match length {
            Word::Global(key) if matches!(self.cx.global(key), Global::Other { op: Spv::SpecConstant, .. }) => {
                Ok(self.cx.spelled_type(Spv::TypeArray, words![element, length]))
            }
            _ => refuse!("an alloca whose size is not constant cannot be expressed in SPIR-V"),
        }
    }

    fn gep(&mut self, source: Type, inst: &Inst) -> Result<Typed, Refusal> {
        if inst.args.len() == 1 {
            return self.value(inst.args[0]);
        }
        let source = self.cx.ty(source)?;
        let base = self.pointer_to(inst.args[0], source)?;
        let mut indices = smallvec::SmallVec::<[Value; 4]>::new();
        let reached = self.cx.walk(source, &inst.args[1..], |_, index| {
            indices.push(index);
            Ok(())
        })?;
        let class = self.cx.class_of(base.ty).expect("the base is a pointer");
        let op = if inst.flags.contains(Flags::INBOUNDS) { Spv::InBoundsPtrAccessChain } else { Spv::PtrAccessChain };
        let operands: Operands = self.ids(&indices)?;
        Ok(self.op(op, self.cx.pointer_type(class, reached), [base.id].into_iter().chain(operands)))
    }

    pub(super) fn initialize(&mut self, variable: Symbol, address: Value) -> Written {
        let (pointer, value) = (self.value(address)?, self.cx.env.initializer(variable).expect("it leads back to it"));
        let Global::Pointer { pointee, .. } = *self.cx.global(pointer.ty) else { unreachable!("it is a variable") };
        let value = self.cx.initial_value(value).and_then(|value| self.cx.constant_as(value, pointee))?;
        self.statement(Spv::Store, words![pointer, value]);
        Ok(None)
    }

    pub(super) fn copy_memory(&mut self, inst: &Inst) -> Written {
        let [target, source, size, volatile] = inst.args[..] else { unreachable!("its signature was checked") };
        if !matches!(self.type_of(size), Type::Int(8..)) {
            refuse!("the length of a copy can have at most 64 bits");
        }
        if size.is_zero() || size.is_undef() {
            return Ok(None);
        }
        let align = argument_alignment(self.cx.pool, inst, 0).min(argument_alignment(self.cx.pool, inst, 1));
        let access = Access { volatile: volatile == Value::TRUE, ..Access::aligned(align) };
        self.value(target).and_then(|target| self.check_writable(target))?;
        let operands = self.ids(&[target, source, size])?;
        self.statement(Spv::CopyMemorySized, operands.into_iter().chain(memory_operands(access, inst.flags)));
        Ok(None)
    }
}
