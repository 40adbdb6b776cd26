//! A shader's variables, access chains, loads and stores.

use rspirv::spirv::{self, BuiltIn, Capability, MemoryAccess, Op as Spv, StorageClass};
use spvd_ir::{ConstantKind, Inst, Op, Refusal, Space, Symbol, Type, Value, interface::Variable, refuse};
use spvd_passes::{Shape, Shapes, builtin_input, spaces, varying};

use super::{described::varying_decorations, images::ImageType, stage::MESH_EXTENSION};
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
        spaces::TASK_PAYLOAD => StorageClass::TaskPayloadWorkgroupEXT,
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
    fn address_type(&mut self, symbol: Symbol) -> Result<(Key, std::sync::Arc<Shape>), Refusal> {
        let header = self.env.header(symbol);
        let Some(variable) = header.variable() else { refuse!("a shader cannot take the address of a function") };
        let (class, shape) = (class_of_space(header.space), Shapes::new(&self.layout).global(header, variable.ty));
        let pointee = match (header.description(), class) {
            (Some(Variable::PushConstants(block)), StorageClass::PushConstant) => {
                self.described_block(&block.contents, &shape, class, false)
            }
            (Some(Variable::Input(varying)), StorageClass::Input)
            | (Some(Variable::Output(varying)), StorageClass::Output) => {
                let ty = self.ty(shape.ty)?;
                match &varying.contents {
                    _ if !varying.signed || varying.builtin.is_some() => ty,
                    Some(contents) => self.signed_as(ty, contents),
                    None => self.signed(ty),
                }
            }
            (Some(Variable::Workgroup(_)), StorageClass::Workgroup)
            | (Some(Variable::TaskPayload(_)), StorageClass::TaskPayloadWorkgroupEXT) => self.ty(shape.ty)?,
            (Some(_), _) => refuse!("`@{}` is not in the address space for what its section describes", header.name),
            (None, StorageClass::PushConstant) => self.block_type(&shape, class, false, [].into())?,
            (None, _) => self.ty(shape.ty)?,
        };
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
            (_, None)
            | (StorageClass::Input | StorageClass::PushConstant | StorageClass::TaskPayloadWorkgroupEXT, _) => None,
            (StorageClass::Output, Some(_)) if header.description().is_some() => {
                refuse!("a described output cannot have an initializer")
            }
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
        let mut decorations =
            self.decorations(header.attachment(self.pool, "spirv.Decorations"), Decorated::Variable(class))?;
        decorations.extend(varying(header).into_iter().flat_map(varying_decorations));
        if decorations.iter().any(|decoration| decoration.kind == spirv::Decoration::Sample) {
            self.needs.capability(Capability::SampleRateShading);
        }
        if decorations.iter().any(|decoration| decoration.kind == spirv::Decoration::PerPrimitiveEXT) {
            self.needs.capability(Capability::MeshShadingEXT);
            self.needs.extension(MESH_EXTENSION);
        }
        let mut declaration = Declaration::variable(pointer, class, initializer).decorated(decorations);
        let given = header.description().map(Variable::name).filter(|name| !name.is_empty());
        declaration.details_mut().name = Some(given.map_or_else(|| self.target.name_of(header), Box::from));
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
            Op::Chain(_) => self.chain(inst.args[0], &inst.args[1..]).map(Some),
            Op::Load(access) => {
                let ty = self.cx.ty(inst.ty)?;
                let (pointer, held) = self.accessed(inst.args[0], ty)?;
                let loaded = self.op(Spv::Load, held, words![pointer].into_iter().chain(volatile(access.volatile)));
                Ok(Some(if held == ty { loaded } else { self.op(Spv::Bitcast, ty, words![loaded]) }))
            }
            Op::Store(access) => {
                let value = self.value(inst.args[1])?;
                let (pointer, held) = self.accessed(inst.args[0], value.ty)?;
                let value = if held == value.ty { value } else { self.op(Spv::Bitcast, held, words![value]) };
                self.statement(Spv::Store, words![pointer, value].into_iter().chain(volatile(access.volatile)));
                Ok(None)
            }
            _ => unreachable!("the pointer pass leaves no {:?}", inst.op),
        }
    }

    /// The pointer for an access of type `ty`, and the type that memory has there, which may be signed.
    fn accessed(&mut self, pointer: Value, ty: Key) -> Result<(Typed, Key), Refusal> {
        let given = self.value(pointer)?;
        match *self.cx.global(given.ty) {
            Global::Pointer { pointee, .. } if self.cx.is_signed(pointee) => Ok((given, pointee)),
            _ => Ok((self.pointer_to(pointer, ty)?, ty)),
        }
    }

    fn chain(&mut self, root: Value, indices: &[Value]) -> Result<Typed, Refusal> {
        let leaf = |cx: &Context, whole: Key| {
            let member = |ty, index: &Value| cx.member_type(ty, index.as_unsigned().unwrap_or(0) as usize);
            indices.iter().try_fold(whole, member).expect("a chain follows its root's shape")
        };
        let ids = self.ids(indices)?;
        if let Some(resource) = self.resource(root) {
            let block = self.cx.binding_keys(resource.binding)?.element;
            return self.resource_chain(resource, leaf(&self.cx, block), &ids);
        }
        let root = self.value(root)?;
        let Global::Pointer { pointee, .. } = *self.cx.global(root.ty) else { unreachable!("a root is a variable") };
        Ok(self.access_chain(root, leaf(&self.cx, pointee), ids))
    }

    pub(super) fn access_chain(&mut self, root: Typed, pointee: Key, indices: Operands) -> Typed {
        if indices.is_empty() {
            return root;
        }
        let class = self.cx.class_of(root.ty).expect("a root is a variable");
        self.op(Spv::AccessChain, self.cx.pointer_type(class, pointee), [root.id].into_iter().chain(indices))
    }
}
