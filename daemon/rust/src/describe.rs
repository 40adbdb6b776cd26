//! An entry point's parameters as the variables of docs/interface.md.

use serde::Deserialize;
use spvd_interface::{
    BuiltIn, Descriptor, EntryPoint, ExecutionModel, Image, Interpolation, PushConstants, Resource, Shared, Type,
    Variable, Varying,
};

use crate::{
    Error, Place,
    contents::{Alignment, contents, locations},
    layout::{Kind, Layout},
};

pub struct Entry {
    /// Of its function, from the crate's name on.
    pub path: String,
    pub description: EntryPoint,
    pub place: Place,
    pub parameters: Vec<(Parameter, Result<Layout, String>)>,
}

/// What `#[spirv(...)]` says of a parameter.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Parameter {
    number: usize,
    name: String,
    place: Option<Place>,
    is_mutable: bool,
    class: Option<Class>,
    builtin: Option<BuiltIn>,
    descriptor_set: Option<u32>,
    binding: Option<u32>,
    location: Option<u32>,
    component: Option<u32>,
    index: Option<u32>,
    input_attachment_index: Option<u32>,
    flat: bool,
    noperspective: bool,
    centroid: bool,
    sample: bool,
    invariant: bool,
    patch: bool,
    per_primitive_ext: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Class {
    Uniform,
    StorageBuffer,
    PushConstant,
    Workgroup,
    TaskPayloadWorkgroupExt,
    UniformConstant,
    SpecConstant,
}

/// A parameter's variable in the IR.
pub struct Declared {
    pub number: usize,
    pub ty: String,
    pub section: String,
}

impl Entry {
    pub fn variables(&self) -> Result<Vec<Declared>, Error> {
        let mut next_locations = [0; 2];
        let mut declare = |parameter: &Parameter, layout: &Result<Layout, String>| {
            let layout = layout.as_ref().map_err(String::clone)?;
            let variable = parameter.variable(layout, self.description.stage, &mut next_locations)?;
            let section = variable.to_section();
            Variable::from_section(&section).transpose()?;
            let ty = match (&variable, &layout.kind) {
                (Variable::Resource(resource), _) => format!("[{} x i32]", resource.count.unwrap_or(1)),
                (Variable::Input(_), Kind::Bool) => "i1".into(),
                (Variable::Output(_), Kind::Array(element, Some(length))) if matches!(element.kind, Kind::Bool) => {
                    format!("[{length} x i1]")
                }
                _ => format!("[{} x i8]", layout.size),
            };
            Ok(Declared { number: parameter.number, ty, section })
        };
        let in_memory = self.parameters.iter().filter(|(parameter, _)| parameter.class != Some(Class::SpecConstant));
        in_memory
            .map(|(it, layout)| declare(it, layout).map_err(|message| Error { place: it.place.clone(), message }))
            .collect()
    }
}

fn is_descriptor(kind: &Kind) -> bool {
    matches!(kind, Kind::Image(_) | Kind::SampledImage(_) | Kind::Sampler | Kind::TypedBuffer(_))
}

impl Parameter {
    /// `next_locations` are those of the next input and the next output.
    fn variable(
        &self,
        layout: &Layout,
        stage: ExecutionModel,
        next_locations: &mut [u32; 2],
    ) -> Result<Variable, String> {
        let name = self.name.clone();
        let shared =
            || Ok::<_, String>(Shared { name: name.clone(), contents: Some(contents(layout, Alignment::VARIABLE)?) });
        Ok(match self.class {
            Some(Class::Uniform | Class::PushConstant) if self.is_mutable => {
                return Err("a shader can only read uniforms and push constants, so this cannot be `&mut`".into());
            }
            Some(Class::PushConstant) => {
                Variable::PushConstants(PushConstants { contents: contents(layout, Alignment::BUFFER)?, name })
            }
            Some(Class::Workgroup) => Variable::Workgroup(shared()?),
            Some(Class::TaskPayloadWorkgroupExt) => Variable::TaskPayload(shared()?),
            None if !layout.contains(&is_descriptor) => {
                let varying = self.varying(layout, stage, &mut next_locations[usize::from(self.is_mutable)])?;
                if self.is_mutable { Variable::Output(varying) } else { Variable::Input(varying) }
            }
            _ => Variable::Resource(self.resource(layout)?),
        })
    }

    fn resource(&self, layout: &Layout) -> Result<Resource, String> {
        let (one, count) = match &layout.kind {
            Kind::Array(element, length) if is_descriptor(&element.kind) => (&**element, Some(length.unwrap_or(0))),
            _ => (layout, None),
        };
        let held = if let Kind::TypedBuffer(held) = &one.kind { held } else { one };
        let with_attachment = |image: &Image| Image { attachment: self.input_attachment_index, ..image.clone() };
        let descriptor = match (self.class, &one.kind) {
            (Some(Class::Uniform), _) => Descriptor::UniformBuffer(contents(held, Alignment::BUFFER)?),
            (Some(Class::StorageBuffer), _) => Descriptor::StorageBuffer {
                contents: contents(held, Alignment::BUFFER)?,
                writable: self.is_mutable || held.contains(&|kind| matches!(kind, Kind::Cell(_))),
                counter: None,
            },
            (_, Kind::Image(image)) => Descriptor::Image(with_attachment(image)),
            (_, Kind::SampledImage(image)) => Descriptor::SampledImage(with_attachment(image)),
            (_, Kind::Sampler) => Descriptor::Sampler,
            (_, Kind::TypedBuffer(_)) => return Err("a buffer needs `uniform` or `storage_buffer`".into()),
            _ => return Err(format!("`{}` is not an image, a sampler or an array of them", layout.name)),
        };
        let binding = self.binding.ok_or("a buffer, an image or a sampler needs a `binding`")?;
        Ok(Resource {
            name: self.name.clone(),
            set: self.descriptor_set.unwrap_or(0),
            binding,
            count,
            coherent: false,
            descriptor,
        })
    }

    fn varying(&self, layout: &Layout, stage: ExecutionModel, next_location: &mut u32) -> Result<Varying, String> {
        use {BuiltIn::*, ExecutionModel::*};
        if self.binding.or(self.descriptor_set).is_some() {
            return Err("data with a binding needs `uniform` or `storage_buffer`".into());
        }
        let layout = layout.without_wrappers();
        let has_bools = layout.contains(&|kind| matches!(kind, Kind::Bool));
        if self.builtin.is_none() && (has_bools || layout.contains(&|kind| matches!(kind, Kind::Bytes))) {
            return Err(format!(
                "`{}` cannot pass between stages, which takes numbers, vectors, and arrays and structs of them",
                layout.name
            ));
        }
        let contents = (!has_bools).then(|| contents(layout, Alignment::VARIABLE)).transpose()?;
        let patch = self.patch || matches!(self.builtin, Some(TessLevelOuter | TessLevelInner));
        let is_arrayed = matches!(
            (stage, self.is_mutable),
            (TessellationControl, _) | (Geometry | TessellationEvaluation, false) | (MeshEXT, true)
        );
        let location = self.builtin.is_none().then(|| self.location.unwrap_or(*next_location));
        if let (Some(location), Some(whole)) = (location, &contents) {
            let one = match whole {
                Type::Array { element, .. } if is_arrayed && !patch => element,
                _ => whole,
            };
            *next_location = location.saturating_add(locations(one));
        }
        let is_of_primitive = matches!(
            self.builtin,
            Some(PrimitiveId | Layer | ViewportIndex | CullPrimitiveEXT | PrimitiveShadingRateKHR)
        );
        let interpolation = [
            (self.flat, Interpolation::Flat),
            (self.noperspective, Interpolation::NoPerspective),
            (self.centroid, Interpolation::Centroid),
            (self.sample, Interpolation::Sample),
        ];
        Ok(Varying {
            name: self.name.clone(),
            builtin: self.builtin,
            location,
            index: self.index,
            signed: layout.contains(
                &|kind| matches!(kind, Kind::Scalar(lane) | Kind::Vector(lane, _) if lane.is_signed_integer()),
            ),
            interpolation: interpolation.into_iter().filter_map(|(is_set, kind)| is_set.then_some(kind)).collect(),
            component: self.component,
            patch,
            per_primitive: self.per_primitive_ext || stage == MeshEXT && is_of_primitive,
            invariant: self.invariant,
            contents,
        })
    }
}
