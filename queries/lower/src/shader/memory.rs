//! A shader's variables, access chains, loads and stores.

use rspirv::spirv::{BuiltIn, Capability, MemoryAccess, Op as Spv, StorageClass};
use spvd_ir::{ConstantKind, Inst, Op, Refusal, Space, Symbol, Type, Value, refuse};
use spvd_passes::{Shape, Shapes, builtin_input, spaces};

use super::images::ImageType;
use crate::{
    Declaration, Global, Key, Word,
    code::words,
    context::Context,
    decorations::Decorated,
    writer::{Operands, Typed, Writer, Written},
};

/// The class of a global variable. Whatever else a module defines is each invocation's own.
fn class_of_space(space: Space) -> StorageClass {
    match space {
        spaces::WORKGROUP => StorageClass::Workgroup,
        spaces::INPUT => StorageClass::Input,
        spaces::OUTPUT => StorageClass::Output,
        spaces::PUSH_CONSTANT => StorageClass::PushConstant,
        _ => StorageClass::Private,
    }
}

impl Context<'_> {
    /// A pointer, handle or opaque type.
    pub fn shader_type(&mut self, ty: Type) -> Result<Key, Refusal> {
        match self.pool.target(ty) {
            Some(("spirv.Sampler", ..)) => Ok(self.key(Global::Other {
                op: Spv::TypeSampler,
                ty: None,
                operands: [].into(),
                decorations: [].into(),
            })),
            _ if let Some(image) = ImageType::of(self.pool, ty) => image.key(self),
            _ => refuse!("a shader has no value of type `{}`", self.pool.show(ty)),
        }
    }

    pub fn shader_address(&mut self, value: Value) -> Result<(Key, Key), Refusal> {
        match (value, self.pool.constant_kind(value)) {
            (Value::Global(symbol, _), _) => {
                let (pointer, shape) = self.address_type(symbol)?;
                // An entry point can have each builtin only once, however many names it has.
                let global = match builtin_input(self.pool, self.env.header(symbol)).and_then(BuiltIn::from_u32) {
                    Some(builtin) => Global::BuiltIn { builtin, ty: self.ty(shape.ty)? },
                    None => Global::Variable(symbol),
                };
                Ok((self.key(global), pointer))
            }
            (_, Some(&ConstantKind::Literal { data, .. })) => {
                let (shape, class) =
                    (Shapes::new(&self.layout).variable(self.pool.constant_type(data)), StorageClass::Private);
                let (ty, data) = (self.ty(shape.ty)?, self.initializer(&shape, data)?);
                Ok((self.key(Global::Literal { class, ty, data, align: 0 }), self.pointer_type(class, ty)))
            }
            _ => refuse!("a shader's initializer cannot hold a constant expression"),
        }
    }

    /// The type of a variable's address, and the shape of what it holds.
    fn address_type(&mut self, symbol: Symbol) -> Result<(Key, std::rc::Rc<Shape>), Refusal> {
        let header = self.env.header(symbol);
        let Some(variable) = header.variable() else { refuse!("a shader cannot take the address of a function") };
        let (class, shape) = (class_of_space(header.space), Shapes::new(&self.layout).global(header, variable.ty));
        let is_block = class == StorageClass::PushConstant;
        let pointee = if is_block { self.block_type(&shape, class, false, [].into())? } else { self.ty(shape.ty)? };
        Ok((self.pointer_type(class, pointee), shape))
    }

    fn initializer(&mut self, shape: &Shape, value: Value) -> Result<Key, Refusal> {
        let value = Shapes::new(&self.layout).constant(shape, value)?;
        Ok(self.constant(value)?.0)
    }

    pub fn shader_variable(&mut self, symbol: Symbol) -> Result<Declaration, Refusal> {
        let header = self.env.header(symbol);
        let ((pointer, shape), class) = (self.address_type(symbol)?, class_of_space(header.space));
        let value = self.env.initializer(symbol).filter(|value| !value.is_undef());
        let is_packed = |ty: Type| ty.is_bool() && ty.is_vector();
        let initializer = match (class, value) {
            (StorageClass::Private, _) if !header.defined => {
                refuse!("`@{}` is defined in no linked file, and Vulkan cannot import variables", header.name)
            }
            (_, None) | (StorageClass::Input | StorageClass::PushConstant, _) => None,
            (StorageClass::Workgroup, Some(value)) if value.is_zero() => {
                let ty = self.ty(shape.ty)?;
                Some(self.key(Global::Null(ty)))
            }
            (StorageClass::Workgroup, _) => refuse!("groupshared memory can have no initializer but zero"),
            (StorageClass::Output, Some(value)) if !value.is_zero() && is_packed(self.pool.constant_type(value)) => {
                refuse!("an output that is a vector of Booleans can have no initializer but zero")
            }
            (_, Some(value)) => Some(self.initializer(&shape, value)?),
        };
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            if shape.contains(&|shape| shape.ty.lane_bits() == 8) {
                refuse!("a shader's inputs and outputs cannot hold 8-bit integers");
            }
            if shape.contains(&|shape| shape.ty.lane_bits() == 16) {
                self.needs.capability(Capability::StorageInputOutput16);
            }
        }
        let decorations =
            self.decorations(header.attachment(self.pool, "spirv.Decorations"), Decorated::Variable(class))?;
        let mut declaration = Declaration::variable(pointer, class, initializer).decorated(decorations);
        declaration.details_mut().name = Some(header.name.clone());
        Ok(declaration)
    }
}

impl Writer<'_> {
    pub fn logical_memory(&mut self, inst: &Inst) -> Written {
        let volatile = |is_volatile: bool| is_volatile.then_some(Word::Literal(MemoryAccess::VOLATILE.bits()));
        match inst.op {
            Op::Alloca(ty, _) => {
                let ty = self.cx.ty(ty)?;
                Ok(Some(self.variable(ty, None)))
            }
            Op::Chain(ty) => self.chain(ty, inst.args[0], &inst.args[1..]).map(Some),
            Op::Load(access) => {
                let ty = self.cx.ty(inst.ty)?;
                let pointer = self.pointer_to(inst.args[0], ty)?;
                Ok(Some(self.op(Spv::Load, ty, words![pointer].into_iter().chain(volatile(access.volatile)))))
            }
            Op::Store(access) => {
                let value = self.value(inst.args[1])?;
                let pointer = self.pointer_to(inst.args[0], value.ty)?;
                self.statement(Spv::Store, words![pointer, value].into_iter().chain(volatile(access.volatile)));
                Ok(None)
            }
            _ => unreachable!("the pointer pass leaves no {:?}", inst.op),
        }
    }

    fn chain(&mut self, root_type: Type, root: Value, indices: &[Value]) -> Result<Typed, Refusal> {
        let pool = self.cx.pool;
        let member = |ty, index: &Value| pool.member(ty, index.as_unsigned().unwrap_or(0));
        let pointee = indices.iter().try_fold(root_type, member).expect("a chain follows its root's shape");
        let (pointee, indices) = (self.cx.ty(pointee)?, self.ids(indices)?);
        match self.resource(root) {
            Some(resource) => self.resource_chain(resource, pointee, &indices),
            None => {
                let root = self.value(root)?;
                Ok(self.access_chain(root, pointee, indices))
            }
        }
    }

    pub(super) fn access_chain(&mut self, root: Typed, pointee: Key, indices: Operands) -> Typed {
        if indices.is_empty() {
            return root;
        }
        let class = self.cx.class_of(root.ty).expect("a root is a variable");
        self.op(Spv::AccessChain, self.cx.pointer_type(class, pointee), [root.id].into_iter().chain(indices))
    }
}
