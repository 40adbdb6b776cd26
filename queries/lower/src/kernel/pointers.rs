//! Pointee types for opaque pointers.
//!
//! A pointer keeps the type that its definition gives it, and is cast wherever a use needs another.
//! Where the definition leaves the choice open, the first use decides. Nothing crosses a call.

use rspirv::spirv::{Op as Spv, StorageClass};
use spvd_ir::{CastOp, Function, FunctionHeader, Inst, InstId, Op, Refusal, Type, Value, refuse};

use super::types::storage_class;
use crate::{
    Global, Key, Word,
    code::words,
    context::Context,
    writer::{Typed, Writer},
};

/// For each instruction and then each parameter that is a physical pointer, the pointee that its first use asks for.
pub(crate) fn wanted_pointees(cx: &Context, function: &Function) -> Vec<Option<Type>> {
    let mut wanted = Vec::new();
    for (_, inst) in function.placed() {
        let pointee = match (inst.op, inst.args.get(1)) {
            (Op::Load(_) | Op::AtomicRmw(..), _) => inst.ty,
            (Op::Store(_), Some(&Value::Inst(stored))) => function[stored].ty,
            (Op::Gep(source), _) => source,
            _ => continue,
        };
        let slot = match inst.args[0] {
            pointer if !cx.target.is_physical(function.type_of(cx.pool, pointer)) => continue,
            Value::Inst(pointer) => pointer.index(),
            Value::Param(index) => function.insts.len() + index as usize,
            _ => continue,
        };
        wanted.resize(function.insts.len() + function.params.len(), None);
        wanted[slot].get_or_insert(pointee);
    }
    wanted
}

/// The instruction that moves a pointer between two storage classes.
pub(super) fn class_cast(from: StorageClass, to: StorageClass) -> Result<Spv, Refusal> {
    let in_generic =
        |class| matches!(class, StorageClass::Function | StorageClass::Workgroup | StorageClass::CrossWorkgroup);
    match (from, to) {
        (_, StorageClass::Generic) if in_generic(from) => Ok(Spv::PtrCastToGeneric),
        (StorageClass::Generic, _) if in_generic(to) => Ok(Spv::GenericCastToPtr),
        (StorageClass::CrossWorkgroup | StorageClass::UniformConstant, StorageClass::Function) => refuse!(
            "a global of address space 0 does not live in private memory, so SPIR-V cannot pass on its address; \
             declare it in address space 1 or 2"
        ),
        _ => refuse!("SPIR-V cannot turn a pointer to {from:?} memory into one to {to:?} memory"),
    }
}

impl Writer<'_> {
    /// The type that the first use of a pointer asks for.
    pub fn wanted_type(&mut self, id: InstId) -> Result<Option<Key>, Refusal> {
        match (self.function[id].ty, self.wanted_pointees.get(id.index())) {
            (Type::Ptr(space), Some(&Some(pointee))) => self.cx.kernel_pointer_type(space, pointee).map(Some),
            _ => Ok(None),
        }
    }

    /// The type of an instruction whose result may point to anything.
    pub(super) fn free_type(&mut self, id: InstId) -> Result<Key, Refusal> {
        self.wanted_type(id)?.map_or_else(|| self.cx.ty(self.function[id].ty), Ok)
    }

    /// The type of a phi or select of type `ty`, one of whose values is `first`.
    pub fn joined_type(&mut self, ty: Type, first: Value) -> Result<Key, Refusal> {
        match ty {
            Type::Ptr(space) if self.cx.target.is_physical(ty) && !first.is_constant() => {
                let first = self.value(first)?;
                self.cx.with_class(first.ty, storage_class(self.cx.target, space)?)
            }
            _ => self.cx.ty(ty),
        }
    }

    /// The type of a phi or select, which stays in the class of `first` if that cannot be cast to the class of `ty`.
    /// That is so for globals that do not live where their address space says.
    pub fn in_class_of(&mut self, ty: Key, first: Value) -> Result<Key, Refusal> {
        match (self.cx.global(ty), self.cx.class_of(ty)) {
            _ if !self.cx.target.is_opencl() => Ok(ty),
            (Global::Other { op: Spv::TypeSampledImage, .. }, _) => {
                refuse!("SPIR-V cannot choose between sampled images")
            }
            (_, Some(to)) => match self.value(first).map(|first| self.cx.class_of(first.ty))? {
                Some(from) if from != to && class_cast(from, to).is_err() => self.cx.with_class(ty, from),
                _ => Ok(ty),
            },
            _ => Ok(ty),
        }
    }

    /// `OpSelect` takes no handles, but it takes pointers to them.
    pub fn choose_handle(&mut self, condition: Typed, handles: [Typed; 2]) -> Typed {
        let [if_true, if_false] = handles.map(|handle| {
            let variable = self.variable(handle.ty, None);
            self.statement(Spv::Store, words![variable, handle]);
            variable
        });
        let chosen = self.op(Spv::Select, if_true.ty, words![condition, if_true, if_false]);
        self.op(Spv::Load, handles[0].ty, words![chosen])
    }

    /// Nothing calls an entry point, so its body may decide what its parameters point to.
    pub fn infer_kernel_params(&mut self, signature: &FunctionHeader, types: &mut [Key]) -> Result<(), Refusal> {
        for (index, param) in signature.params.iter().enumerate() {
            let wanted = self.wanted_pointees.get(self.function.insts.len() + index);
            // A block's kernel takes its literal as generic bytes.
            if let (Type::Ptr(space), None, Some(&Some(pointee))) = (param.ty, param.pointee, wanted)
                && storage_class(self.cx.target, space)? != StorageClass::Generic
                && !self.cx.pool.contains(pointee, &|ty| ty.is_ptr() || self.cx.pool.target(ty).is_some())
            {
                types[index] = self.cx.kernel_pointer_type(space, pointee)?;
            }
        }
        Ok(())
    }

    /// `value` as type `ty`, which differs from its own only if both are a kernel's pointers.
    pub fn coerce(&mut self, value: Typed, ty: Key) -> Result<Typed, Refusal> {
        if value.ty == ty {
            return Ok(value);
        }
        if !self.cx.target.is_opencl() {
            refuse!("a Vulkan shader cannot use this value as another type");
        }
        Ok(self
            .cx
            .pointer_casts(value.ty, ty)?
            .into_iter()
            .fold(value, |value, (op, ty)| self.op(op, ty, words![value])))
    }

    /// A pointer as an integer as wide as an address.
    pub fn address_bits(&mut self, pointer: Value) -> Result<Typed, Refusal> {
        if !self.cx.target.is_physical(self.type_of(pointer)) {
            refuse!("the pointers of a Vulkan shader have no address");
        }
        self.pointer_to_integer(pointer, Type::Int(self.cx.target.pointer_bits))
    }

    fn pointer_to_integer(&mut self, pointer: Value, ty: Type) -> Result<Typed, Refusal> {
        let mut typed = self.value(pointer)?;
        // A pointer that `cast_space` has left in constant memory must have the bits of the space that it was cast to.
        if let (Type::Ptr(space), Some(StorageClass::UniformConstant)) =
            (self.type_of(pointer), self.cx.class_of(typed.ty))
            && let class @ (StorageClass::Generic | StorageClass::CrossWorkgroup) =
                storage_class(self.cx.target, space)?
        {
            typed = self.coerce(typed, self.cx.with_class(typed.ty, class)?)?;
        }
        let ty = self.cx.ty(ty)?;
        Ok(self.op(Spv::ConvertPtrToU, ty, words![typed]))
    }

    fn cast_space(&mut self, pointer: Value, to: StorageClass) -> Result<Typed, Refusal> {
        let mut pointer = self.value(pointer)?;
        let ty = self.cx.with_class(pointer.ty, to)?;
        match (pointer.id, self.cx.class_of(pointer.ty)) {
            (Word::Global(null), _) if matches!(self.cx.global(null), Global::Null(_)) => {
                return Ok(Typed { id: self.cx.key(Global::Null(ty)).into(), ty });
            }
            // No other pointer can reach these, but most uses need no particular class.
            (_, Some(StorageClass::UniformConstant | StorageClass::Input)) => return Ok(pointer),
            (_, Some(from)) if from != to && to != StorageClass::UniformConstant => {
                pointer = self.coerce(pointer, self.cx.with_class(ty, StorageClass::Generic)?)?;
            }
            _ => {}
        }
        self.coerce(pointer, ty)
    }

    /// Refuses a pointer through which nothing may be written.
    pub fn check_writable(&self, pointer: Typed) -> Result<(), Refusal> {
        match self.cx.class_of(pointer.ty) {
            // It may be a choice between constant and other memory, which will be one.
            Some(StorageClass::UniformConstant) if self.cx.needs.casts_constants => Ok(()),
            Some(StorageClass::UniformConstant | StorageClass::Input) => {
                refuse!("constant memory can only be read, and not atomically")
            }
            _ => Ok(()),
        }
    }

    pub fn cast_pointer(&mut self, op: CastOp, id: InstId, inst: &Inst) -> Result<Typed, Refusal> {
        match (op, self.type_of(inst.args[0]), inst.ty) {
            (CastOp::PtrToInt, Type::Ptr(_), _) => self.pointer_to_integer(inst.args[0], inst.ty),
            (CastOp::IntToPtr, _, Type::Ptr(_)) => {
                let (ty, address) = (self.free_type(id)?, self.value(inst.args[0])?);
                Ok(self.op(Spv::ConvertUToPtr, ty, words![address]))
            }
            (CastOp::AddrSpace, Type::Ptr(_), Type::Ptr(space)) => {
                self.cast_space(inst.args[0], storage_class(self.cx.target, space)?)
            }
            (_, from, to) => refuse!("SPIR-V cannot cast `{}` to `{}`", self.cx.pool.show(from), self.cx.pool.show(to)),
        }
    }
}
