//! The variables of descriptor sets, and the way from a handle to its resource.

use rspirv::spirv::{self, Capability, Dim, Op as Spv, StorageClass};
use spvd_ir::{
    Binding, BufferType, Compound, Inst, Intrinsic, Name, Refusal, Resource, Type, Uniformity, Value, refuse,
};
use spvd_passes::{Shape, ShapeKind, Shapes};

use super::images::ImageType;
use crate::{
    Declaration, Decoration, Global, Key, Needs, Target, Version, Word,
    code::words,
    context::{BindingKeys, Context},
    writer::{Typed, Writer, Written},
};

const DESCRIPTOR_INDEXING: &str = "SPV_EXT_descriptor_indexing";

impl Needs {
    fn index_non_uniformly(&mut self, target: &Target, capability: Capability) {
        self.capability(Capability::ShaderNonUniform);
        self.capability(capability);
        if !target.has(Version(5)) {
            self.extension(DESCRIPTOR_INDEXING);
        }
    }

    /// For a whole module: asks for what its indices of unknown uniformity need, if they count as non-uniform.
    pub fn settle_uniformity(&mut self, target: &Target) {
        for capability in std::mem::take(&mut self.if_non_uniform) {
            if self.non_uniform_escapes {
                self.index_non_uniformly(target, capability);
            }
        }
    }
}

impl Context<'_> {
    pub(super) fn binding_keys(&mut self, binding: Binding) -> Result<BindingKeys, Refusal> {
        if let Some(&known) = self.bindings.get(&binding) {
            return Ok(known);
        }
        let (class, element) = match BufferType::of(self.pool, binding.ty) {
            Some(buffer) => {
                let shape = Shapes::new(&self.layout).buffer(buffer);
                let class = if buffer.uniform { StorageClass::Uniform } else { StorageClass::StorageBuffer };
                if !buffer.uniform {
                    self.extension_before(Version(3), "SPV_KHR_storage_buffer_storage_class");
                }
                let is_read_only = !buffer.uniform && !buffer.writable;
                let block = match self.pool.compound(buffer.contents) {
                    Some(Compound::Described(contents)) => self.described_block(contents, &shape, class, is_read_only),
                    _ => self.block_type(&shape, class, is_read_only, self.member_names(binding, &shape))?,
                };
                (class, block)
            }
            None => (StorageClass::UniformConstant, self.ty(binding.ty)?),
        };
        let pointee = match binding.count {
            1 => element,
            count => self.key(Global::Array { element, length: (count != 0).then_some(count.into()), stride: None }),
        };
        let keys = BindingKeys {
            variable: self.key(Global::Resource(binding)),
            pointer: self.pointer_type(class, pointee),
            element,
        };
        self.bindings.insert(binding, keys);
        Ok(keys)
    }

    /// The names of a cbuffer's members. `!hlsl.cbs` lists `null` for one that the optimiser has removed.
    fn member_names(&self, binding: Binding, shape: &Shape) -> Box<[Option<Name>]> {
        let (Some(holder), ShapeKind::Struct(fields)) = (binding.holder, &shape.kind) else { return [].into() };
        let is_holder =
            |operand: &spvd_ir::Metadata| matches!(operand.as_value(), Some(Value::Global(it, _)) if it == holder);
        let mut entries = self.env.named_metadata(holder, "hlsl.cbs").iter().map(spvd_ir::Metadata::operands);
        let Some([_, members @ ..]) = entries.find(|entry| entry.first().is_some_and(is_holder)) else {
            return [].into();
        };
        let name = |position: u32| match members.get(position as usize)?.as_value()? {
            Value::Global(member, _) => Some(self.pool.name(&self.env.header(member).name)),
            _ => None,
        };
        fields.iter().map(|field| name(field.position)).collect()
    }

    /// An implicit binding gets its number when the module is laid out.
    pub fn resource_variable(&mut self, binding: Binding) -> Result<Declaration, Refusal> {
        let pointer = self.binding_keys(binding)?.pointer;
        if binding.count == 0 {
            self.needs.capability(Capability::RuntimeDescriptorArray);
            self.extension_before(Version(5), DESCRIPTOR_INDEXING);
        }
        let class = self.class_of(pointer).expect("a variable's type is a pointer");
        let mut declaration = Declaration::variable(pointer, class, None)
            .decorated([Decoration::new(spirv::Decoration::DescriptorSet, [binding.set])])
            .decorated((!binding.implicit).then(|| Decoration::new(spirv::Decoration::Binding, [binding.number])))
            .decorated(
                binding.attachment.map(|index| Decoration::new(spirv::Decoration::InputAttachmentIndex, [index])),
            );
        declaration.details_mut().name = Some(&self.pool[binding.name]).filter(|name| !name.is_empty()).map(Box::from);
        Ok(declaration)
    }

    /// Asks for what it takes to index an array of resources with a run-time value.
    fn allow_indexing(&mut self, resource: Resource) {
        use Capability::*;
        let (buffer, image) =
            (BufferType::of(self.pool, resource.binding.ty), ImageType::of(self.pool, resource.binding.ty));
        let (dynamic, non_uniform) = match (buffer, image.map(|image| (image.dim == Dim::DimBuffer, image.is_storage)))
        {
            (Some(BufferType { uniform: true, .. }), _) => {
                (UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing)
            }
            (Some(_), _) => (StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing),
            (_, Some((true, true))) => {
                (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
            }
            (_, Some((true, false))) => {
                (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
            }
            _ if resource.binding.attachment.is_some() => {
                (InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing)
            }
            (_, Some((false, true))) => (StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing),
            _ => (SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing),
        };
        match resource.uniformity {
            Uniformity::NonUniform => return self.needs.index_non_uniformly(self.target, non_uniform),
            Uniformity::Unknown => self.needs.capability_if_non_uniform(non_uniform),
            Uniformity::Uniform => {}
        }
        self.needs.capability(dynamic);
        if image.is_some_and(|image| matches!(image.dim, Dim::DimBuffer | Dim::DimSubpassData)) {
            self.extension_before(Version(5), DESCRIPTOR_INDEXING);
        }
    }
}

impl Writer<'_> {
    /// The resource that a handle stands for. For an image or a sampler, [`Writer::value`] gives it loaded.
    pub(super) fn resource(&self, handle: Value) -> Option<Resource> {
        Resource::of(self.cx.pool, self.function.definition(handle)?)
    }

    /// Marks `id`, which is made from `handles`, as non-uniform if one of them is.
    pub(super) fn inherit_non_uniform(&mut self, id: Word, handles: &[Value]) {
        let worst = handles.iter().filter_map(|&handle| Some(self.resource(handle)?.uniformity)).max();
        self.decorate_uniformity(id, worst.unwrap_or(Uniformity::Uniform));
    }

    fn decorate_uniformity(&mut self, id: Word, uniformity: Uniformity) {
        match uniformity {
            Uniformity::Uniform => {}
            Uniformity::Unknown => self.decorate_if_non_uniform(id),
            Uniformity::NonUniform => self.decorate(id, spirv::Decoration::NonUniform, []),
        }
    }

    /// A pointer to the `pointee` that `indices` lead to within a resource.
    pub(super) fn resource_chain(
        &mut self,
        resource: Resource,
        pointee: Key,
        indices: &[Word],
    ) -> Result<Typed, Refusal> {
        let keys = self.cx.binding_keys(resource.binding)?;
        let element = resource.binding.is_array().then(|| self.value(resource.index)).transpose()?;
        let indices = element.map(Word::from).into_iter().chain(indices.iter().copied()).collect();
        let pointer = self.access_chain(Typed { id: keys.variable.into(), ty: keys.pointer }, pointee, indices);
        if element.is_some() && !resource.index.is_constant() {
            self.cx.allow_indexing(resource);
            self.decorate_uniformity(pointer.id, resource.uniformity);
        }
        Ok(pointer)
    }

    /// A pointer to a whole resource.
    pub(super) fn resource_pointer(&mut self, resource: Resource) -> Result<Typed, Refusal> {
        let element = self.cx.binding_keys(resource.binding)?.element;
        self.resource_chain(resource, element, &[])
    }

    /// Loads an image or a sampler. A buffer is no value: each access chain starts from its variable.
    pub fn load_resource(&mut self, inst: &Inst) -> Written {
        let resource = Resource::of(self.cx.pool, inst).expect("the instruction is a resource");
        if BufferType::of(self.cx.pool, resource.binding.ty).is_some() {
            return Ok(None);
        }
        let (pointer, ty) = (self.resource_pointer(resource)?, self.cx.ty(resource.binding.ty)?);
        let loaded = self.op(Spv::Load, ty, words![pointer]);
        self.decorate_uniformity(loaded.id, resource.uniformity);
        Ok(Some(loaded))
    }

    fn buffer_length(&mut self, handle: Value) -> Written {
        let resource = self.resource(handle);
        let buffer = resource.and_then(|resource| BufferType::of(self.cx.pool, resource.binding.ty));
        let shape = buffer.map(|buffer| Shapes::new(&self.cx.layout).buffer(buffer));
        let (Some(resource), Some(ShapeKind::Struct(fields))) = (resource, shape.as_ref().map(|shape| &shape.kind))
        else {
            refuse!("this needs a storage buffer");
        };
        let (pointer, ty) = (self.resource_pointer(resource)?, self.cx.ty(Type::I32)?);
        Ok(Some(self.op(Spv::ArrayLength, ty, words![pointer, fields.len() as u32 - 1])))
    }
}

/// Writes the intrinsics that the pointer pass makes or leaves.
pub(super) fn write(writer: &mut Writer, intrinsic: Intrinsic, call: &Inst) -> Option<Written> {
    Some(match (intrinsic, &call.args[..]) {
        (Intrinsic::BufferLength, &[buffer]) => writer.buffer_length(buffer),
        (Intrinsic::LoadTexel, &[image, at]) => writer.load_texel(image, at, call.ty).map(Some),
        (Intrinsic::StoreTexel, &[image, at, texel]) => writer.store_texel(image, at, texel).map(|()| None),
        (Intrinsic::TexelPointer, &[image, at]) => writer.texel_pointer(image, at).map(Some),
        (Intrinsic::NonUniformIndex, &[index]) => writer.value(index).map(Some),
        _ => return None,
    })
}
