//! A described resource as a binding.

use std::sync::Arc;

use spvd_ir::{
    Binding, BufferType, Compound, Pool, Refusal, Type,
    interface::{self, Descriptor, Dim, ImageFormat, Resource, Scalar},
    refuse,
};

pub(crate) fn scalar_type(scalar: Scalar) -> Type {
    match scalar {
        Scalar::F16 => Type::F16,
        Scalar::F32 => Type::F32,
        Scalar::F64 => Type::F64,
        integer => Type::Int(8 * integer.bytes() as u16),
    }
}

fn buffer(pool: &Pool, contents: interface::Type, uniform: bool, writable: bool) -> Type {
    BufferType { contents: pool.compound_type(Compound::Described(Arc::new(contents))), uniform, writable }.handle(pool)
}

pub(super) fn binding(pool: &Pool, resource: &Resource) -> Binding {
    let target = |name, types: &[Type], ints: &[u32]| {
        pool.compound_type(Compound::Target { name: pool.name(name), types: types.into(), ints: ints.into() })
    };
    let (ty, attachment) = match &resource.descriptor {
        Descriptor::UniformBuffer(contents) => (buffer(pool, contents.clone(), true, false), None),
        Descriptor::StorageBuffer { contents, writable, .. } => {
            (buffer(pool, contents.clone(), false, *writable), None)
        }
        Descriptor::Sampler => (target("spirv.Sampler", &[], &[]), None),
        Descriptor::Image(image) | Descriptor::SampledImage(image) => {
            const MAY_BE_DEPTH: u32 = 2;
            let depth = image.depth.map_or(MAY_BE_DEPTH, u32::from);
            let usage = 1 + u32::from(image.storage || image.dim == Dim::DimSubpassData);
            let format = image.format.unwrap_or(ImageFormat::Unknown) as u32;
            let ints = [image.dim as u32, depth, image.arrayed.into(), image.multisampled.into(), usage, format];
            let name = if image.channel.is_signed_integer() { "spirv.SignedImage" } else { "spirv.Image" };
            let ty = target(name, &[scalar_type(image.channel)], &ints);
            let has_sampler = matches!(resource.descriptor, Descriptor::SampledImage(_));
            (if has_sampler { target("spirv.SampledImage", &[ty], &[]) } else { ty }, image.attachment)
        }
    };
    Binding {
        ty,
        set: resource.set,
        number: resource.binding,
        implicit: false,
        counter: false,
        count: resource.count.unwrap_or(1),
        name: pool.name(&resource.name),
        holder: None,
        coherent: resource.coherent,
        attachment,
    }
}

pub(super) fn counter(pool: &Pool, resource: &Resource) -> Result<Binding, Refusal> {
    let Descriptor::StorageBuffer { counter: Some(number), .. } = resource.descriptor else {
        refuse!("`{}` has no counter", resource.name);
    };
    let member = interface::Member {
        name: "counter".into(),
        offset: 0,
        source_offset: None,
        ty: interface::Type::Scalar(Scalar::I32),
    };
    let ty = buffer(
        pool,
        interface::Type::Struct { name: "type.ACSBuffer.counter".into(), members: vec![member] },
        false,
        true,
    );
    let name = pool.name(&format!("counter.var.{}", resource.name));
    Ok(Binding { ty, number, counter: true, name, coherent: false, ..binding(pool, resource) })
}

/// That of a structured buffer's elements, for the host.
pub(super) fn stride(resource: &Resource) -> Result<u32, Refusal> {
    match resource.descriptor {
        Descriptor::StorageBuffer { contents: interface::Type::Array { stride, .. }, .. } => Ok(stride),
        _ => refuse!("`{}` is no array, and so has no stride", resource.name),
    }
}
