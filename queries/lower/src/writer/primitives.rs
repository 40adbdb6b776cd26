//! What every instruction is written with: its operands' ids, and the buffers that its words go to.

use rspirv::spirv::{self, Op as Spv, StorageClass};
use spvd_ir::{InstId, Refusal, Type, Value};

use super::{Operands, Typed, Writer};
use crate::{Decoration, Global, Key, Word, code::words, string_words};

impl Writer<'_> {
    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(self.cx.pool, value)
    }

    /// A value, with the SPIR-V type that it happens to have.
    #[inline]
    pub fn value(&mut self, value: Value) -> Result<Typed, Refusal> {
        match value {
            Value::Inst(inst) => self.results[inst.index()].ok_or_else(|| self.no_value(inst)),
            Value::Param(index) => Ok(self.params[index as usize]),
            _ => self.cx.constant(value).map(|(key, ty)| Typed { id: key.into(), ty }),
        }
    }

    #[cold]
    fn no_value(&self, inst: InstId) -> Refusal {
        Refusal::new(format!("a `{}` cannot be used as a value in SPIR-V", self.cx.pool.show(self.function[inst].ty)))
    }

    /// A value of exactly the type `ty`. A kernel's pointer is cast if need be.
    pub fn value_as(&mut self, value: Value, ty: Key) -> Result<Word, Refusal> {
        if matches!(value, Value::Zero(_) | Value::Undef(_)) {
            return self.cx.constant_as(value, ty).map(Word::Global);
        }
        let typed = self.value(value)?;
        self.coerce(typed, ty).map(Word::from)
    }

    pub fn ids(&mut self, values: &[Value]) -> Result<Operands, Refusal> {
        let mut ids = Operands::new();
        for &value in values {
            ids.push(self.value(value)?.id);
        }
        Ok(ids)
    }

    /// A pointer value as a pointer to `pointee`.
    pub fn pointer_to(&mut self, pointer: Value, pointee: Key) -> Result<Typed, Refusal> {
        if self.is_device_address(self.type_of(pointer)) {
            return self.device_pointer(pointer, pointee);
        }
        let pointer = self.value(pointer)?;
        let class = self.cx.class_of(pointer.ty).ok_or_else(|| Refusal::new("this needs a pointer"))?;
        self.coerce(pointer, self.cx.pointer_type(class, pointee))
    }

    pub fn new_id(&mut self) -> Word {
        self.locals += 1;
        Word::Local(self.locals - 1)
    }

    /// Writes an instruction that has no result.
    pub fn statement(&mut self, op: Spv, operands: impl IntoIterator<Item = Word>) {
        self.longest_instruction = self.body.push(&mut self.slots, op, operands).max(self.longest_instruction);
    }

    /// Writes an instruction that has a result.
    pub fn op(&mut self, op: Spv, ty: Key, operands: impl IntoIterator<Item = Word>) -> Typed {
        let length = self.body.push_typed(&mut self.slots, op, (ty, self.locals), operands);
        self.longest_instruction = length.max(self.longest_instruction);
        Typed { id: self.new_id(), ty }
    }

    /// Writes an instruction whose operands are IR values as they are.
    pub fn direct(&mut self, op: Spv, ty: Type, args: &[Value]) -> Result<Typed, Refusal> {
        let ty = self.cx.ty(ty)?;
        if let [left, right] = *args {
            let operands = [self.value(left)?.id, self.value(right)?.id];
            return Ok(self.op(op, ty, operands));
        }
        let operands = self.ids(args)?;
        Ok(self.op(op, ty, operands))
    }

    /// Writes an instruction of the API's extended set.
    pub fn extended(&mut self, instruction: u32, ty: Key, operands: impl IntoIterator<Item = Word>) -> Typed {
        let set = *self.maths_set.get_or_insert_with(|| self.cx.key(Global::Maths));
        self.op(Spv::ExtInst, ty, words![set, instruction].into_iter().chain(operands))
    }

    /// Adds a variable to the top of the function, wherever the writer is.
    pub fn variable(&mut self, pointee: Key, initializer: Option<Key>) -> Typed {
        let (id, ty) = (self.new_id(), self.cx.pointer_type(StorageClass::Function, pointee));
        let operands = words![ty, id, StorageClass::Function as u32].into_iter().chain(initializer.map(Word::Global));
        self.head.push(&mut self.slots, Spv::Variable, operands);
        self.variables += 1;
        Typed { id, ty }
    }

    /// Keeps a global in the module although no instruction uses it.
    pub fn keep(&mut self, key: Key) {
        self.slots.slot(key);
    }

    pub fn name(&mut self, id: Word, name: &str) {
        let operands = [id].into_iter().chain(string_words(name).map(Word::Literal));
        self.longest_instruction = self.names.push(&mut self.slots, Spv::Name, operands).max(self.longest_instruction);
    }

    pub fn decorate(&mut self, id: Word, kind: spirv::Decoration, operands: impl IntoIterator<Item = u32>) {
        self.decorate_with(id, Decoration::new(kind, operands));
    }

    /// Decorates `id` as non-uniform in the modules that let such a mark out of a function.
    pub fn decorate_if_non_uniform(&mut self, id: Word) {
        self.if_non_uniform.push(&mut self.slots, Spv::Decorate, words![id, spirv::Decoration::NonUniform as u32]);
    }

    pub fn decorate_with(&mut self, id: Word, decoration: Decoration) {
        let repeatable = matches!(decoration.kind, spirv::Decoration::FuncParamAttr | spirv::Decoration::UserSemantic);
        let repeats = |known: &Decoration| known.kind == decoration.kind && (!repeatable || *known == decoration);
        if !self.decorated.iter().any(|(target, known)| *target == id && repeats(known)) {
            let literals = decoration.operands.iter().copied().map(Word::Literal);
            let length = self.annotations.push(
                &mut self.slots,
                Spv::Decorate,
                words![id, decoration.kind as u32].into_iter().chain(literals),
            );
            self.longest_instruction = length.max(self.longest_instruction);
            self.decorated.push((id, decoration));
        }
    }
}
