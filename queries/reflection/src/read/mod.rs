//! Reads a module's interface from its words.

mod index;
mod layouts;
mod requirements;
mod types;

use index::Index;
pub use requirements::code_has_requirements;
use spirv::{
    BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, FunctionParameterAttribute, Op, StorageClass,
};
use types::Types;

use crate::{
    Argument, Binding, DescriptorKind, EntryPoint, PushConstants, Reflection, Scalar, SpecializationConstant, Stage,
    StageVariable, Type,
};

const STAGES: [(ExecutionModel, Stage); 17] = [
    (ExecutionModel::Vertex, Stage::Vertex),
    (ExecutionModel::Fragment, Stage::Fragment),
    (ExecutionModel::GLCompute, Stage::Compute),
    (ExecutionModel::Kernel, Stage::Kernel),
    (ExecutionModel::TessellationControl, Stage::TessellationControl),
    (ExecutionModel::TessellationEvaluation, Stage::TessellationEvaluation),
    (ExecutionModel::Geometry, Stage::Geometry),
    (ExecutionModel::TaskEXT, Stage::Task),
    (ExecutionModel::TaskNV, Stage::Task),
    (ExecutionModel::MeshEXT, Stage::Mesh),
    (ExecutionModel::MeshNV, Stage::Mesh),
    (ExecutionModel::RayGenerationKHR, Stage::RayGeneration),
    (ExecutionModel::IntersectionKHR, Stage::Intersection),
    (ExecutionModel::AnyHitKHR, Stage::AnyHit),
    (ExecutionModel::ClosestHitKHR, Stage::ClosestHit),
    (ExecutionModel::MissKHR, Stage::Miss),
    (ExecutionModel::CallableKHR, Stage::Callable),
];

/// Reads the interface of a valid module. Other words give a meaningless result, but no panic.
///
/// Of the functions it reads only the `OpFunction` and `OpFunctionParameter` instructions of kernels, so everything
/// else after the declarations may be left out, unless [`code_has_requirements`].
pub fn reflect(words: &[u32]) -> Reflection {
    let index = Index::new(words);
    let reader = Reader { index: &index, types: Types::new(&index) };
    let variables = || index.variables.iter().filter_map(|&id| reader.variable(id));
    let capability = |&number| Capability::from_u32(number).map_or(number.to_string(), |known| format!("{known:?}"));
    let mut reflection = Reflection {
        entry_points: index.entry_points.iter().filter_map(|operands| reader.entry_point(operands)).collect(),
        bindings: variables().filter_map(|variable| reader.binding(variable)).collect(),
        push_constants: variables().filter_map(|variable| reader.push_constants(variable)).collect(),
        specialization_constants: index.specializable.iter().filter_map(|&id| reader.specialization(id)).collect(),
        capabilities: index.capabilities.iter().map(capability).collect(),
        extensions: index.extensions.clone(),
        vulkan: None,
    };
    // The module has these in order of first use, which any edit can change.
    let identity = |it: &Binding| (it.set, it.binding, it.kind as i32, it.name.clone());
    reflection.bindings.sort_by_cached_key(|binding| (identity(binding), word_bits(binding)));
    reflection.bindings.dedup_by(|view, kept| word_bits(view).is_some() && identity(view) == identity(kept));
    reflection.push_constants.sort_by_key(|block| block.size);
    reflection.specialization_constants.sort_by_key(|constant| constant.id);
    reflection.capabilities.sort();
    reflection.extensions.sort();
    reflection.vulkan = requirements::of(words, &reader, &reflection);
    reflection
}

/// The width of a buffer's words, if it is only those. That is how a buffer is declared again for atomic operations.
fn word_bits(binding: &Binding) -> Option<u32> {
    let Type::Struct { members, .. } = &binding.ty else { return None };
    let Type::Array { element, length: None, .. } = &members.first()?.ty else { return None };
    match **element {
        Type::Scalar(Scalar::U32) => Some(32),
        Type::Scalar(Scalar::U64) => Some(64),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Variable {
    id: u32,
    class: StorageClass,
    pointee: u32,
}

struct Reader<'a> {
    index: &'a Index<'a>,
    types: Types<'a>,
}

impl Reader<'_> {
    fn variable(&self, id: u32) -> Option<Variable> {
        let (Op::Variable, &[pointer, _, class, ..]) = self.index.definition(id) else { return None };
        Some(Variable { id, class: StorageClass::from_u32(class)?, pointee: self.pointee(pointer)? })
    }

    fn pointee(&self, pointer: u32) -> Option<u32> {
        let (Op::TypePointer, &[_, _, pointee]) = self.index.definition(pointer) else { return None };
        Some(pointee)
    }

    fn entry_point(&self, operands: &[u32]) -> Option<EntryPoint> {
        let [model, function, rest @ ..] = operands else { return None };
        let (name, interface) = index::string(rest);
        let known = STAGES.iter().find(|(known, _)| *known as u32 == *model);
        let stage = known.map_or(Stage::Other, |(_, stage)| *stage);
        let builtin = |target| BuiltIn::from_u32(self.index.decoration(target, Decoration::BuiltIn)?);
        let members = |&id| self.members(id).into_iter().map(|(target, _)| target).chain([(id, None)]);
        let targets = interface.iter().flat_map(members);
        let mut builtins: Vec<_> = targets.filter_map(builtin).map(|known| format!("{known:?}")).collect();
        builtins.sort();
        builtins.dedup();
        let parameters = self.index.parameters.get(function).into_iter().flatten();
        Some(EntryPoint {
            name,
            stage,
            workgroup_size: self.workgroup_size(*function),
            inputs: self.stage_variables(interface, StorageClass::Input),
            outputs: self.stage_variables(interface, StorageClass::Output),
            builtins,
            arguments: parameters.map(|&(ty, id)| self.argument(ty, id)).collect(),
        })
    }

    fn workgroup_size(&self, function: u32) -> Option<[u32; 3]> {
        self.index.execution_modes.get(&function)?.iter().find_map(|operands| {
            let &&[mode, x, y, z] = operands else { return None };
            match ExecutionMode::from_u32(mode)? {
                ExecutionMode::LocalSize => Some([x, y, z]),
                ExecutionMode::LocalSizeId => Some([self.index.count(x)?, self.index.count(y)?, self.index.count(z)?]),
                _ => None,
            }
        })
    }

    fn stage_variables(&self, interface: &[u32], class: StorageClass) -> Vec<StageVariable> {
        let located = |(target, ty)| {
            let location = self.index.decoration(target, Decoration::Location)?;
            Some(StageVariable { location, name: self.index.name(target), ty: self.types.get(ty).ty })
        };
        let parts = |variable: Variable| match self.index.has((variable.id, None), Decoration::Location) {
            true => vec![((variable.id, None), variable.pointee)],
            false => self.members(variable.id),
        };
        let variables = interface.iter().filter_map(|&id| self.variable(id)).filter(|variable| variable.class == class);
        let mut variables: Vec<_> = variables.flat_map(parts).filter_map(located).collect();
        variables.sort_by_key(|variable| variable.location);
        variables
    }

    /// The members of a stage's input or output block, with their types. GLSL keeps built-ins and locations there.
    fn members(&self, id: u32) -> Vec<(index::Target, u32)> {
        let is_staged = |variable: &Variable| matches!(variable.class, StorageClass::Input | StorageClass::Output);
        let Some(Variable { pointee, .. }) = self.variable(id).filter(is_staged) else { return Vec::new() };
        // Some stages have one block for each vertex.
        let block = match self.index.definition(pointee) {
            (Op::TypeArray | Op::TypeRuntimeArray, &[_, element, ..]) => element,
            _ => pointee,
        };
        let (Op::TypeStruct, [_, members @ ..]) = self.index.definition(block) else { return Vec::new() };
        (0..).zip(members).map(|(member, &ty)| ((block, Some(member)), ty)).collect()
    }

    fn argument(&self, ty: u32, id: u32) -> Argument {
        let mut attributes = self.index.decorations((id, None), Decoration::FuncParamAttr);
        let by_value = attributes.any(|attribute| attribute == FunctionParameterAttribute::ByVal as u32);
        let laid = self.types.get(self.pointee(ty).filter(|_| by_value).unwrap_or(ty));
        Argument { name: self.index.name((id, None)), size: laid.padded_size(), ty: laid.ty }
    }

    fn binding(&self, variable: Variable) -> Option<Binding> {
        let target = (variable.id, None);
        let binding = self.index.decoration(target, Decoration::Binding)?;
        // Vulkan allows one level of array around a descriptor.
        let (descriptor, count) = match self.index.definition(variable.pointee) {
            (Op::TypeArray, &[_, element, length]) => (element, self.index.count(length)),
            (Op::TypeRuntimeArray, &[_, element]) => (element, None),
            _ => (variable.pointee, Some(1)),
        };
        let kind = self.descriptor_kind(variable.class, descriptor)?;
        let read_only = match kind {
            DescriptorKind::StorageBuffer | DescriptorKind::StorageImage | DescriptorKind::StorageTexelBuffer => {
                self.index.has(target, Decoration::NonWritable) || self.no_member_is_writable(descriptor)
            }
            _ => true,
        };
        let set = self.index.decoration(target, Decoration::DescriptorSet).unwrap_or(0);
        let laid = self.types.get(descriptor);
        Some(Binding {
            set,
            binding,
            name: self.index.name(target),
            kind,
            count,
            read_only,
            size: laid.size,
            ty: laid.ty,
        })
    }

    fn descriptor_kind(&self, class: StorageClass, ty: u32) -> Option<DescriptorKind> {
        const STORAGE: u32 = 2;
        Some(match self.index.definition(ty) {
            (Op::TypeStruct, _) if class == StorageClass::Uniform && self.index.has((ty, None), Decoration::Block) => {
                DescriptorKind::UniformBuffer
            }
            (Op::TypeStruct, _) => DescriptorKind::StorageBuffer,
            (Op::TypeSampler, _) => DescriptorKind::Sampler,
            (Op::TypeSampledImage, _) => DescriptorKind::CombinedImageSampler,
            (Op::TypeAccelerationStructureKHR, _) => DescriptorKind::AccelerationStructure,
            (Op::TypeImage, &[_, _, dim, _, _, _, sampled, ..]) => match (Dim::from_u32(dim)?, sampled) {
                (Dim::DimSubpassData, _) => DescriptorKind::InputAttachment,
                (Dim::DimBuffer, STORAGE) => DescriptorKind::StorageTexelBuffer,
                (Dim::DimBuffer, _) => DescriptorKind::UniformTexelBuffer,
                (_, STORAGE) => DescriptorKind::StorageImage,
                _ => DescriptorKind::SampledImage,
            },
            _ => return None,
        })
    }

    fn no_member_is_writable(&self, ty: u32) -> bool {
        let (Op::TypeStruct, [_, members @ ..]) = self.index.definition(ty) else { return false };
        (0..members.len() as u32).all(|member| self.index.has((ty, Some(member)), Decoration::NonWritable))
    }

    fn push_constants(&self, variable: Variable) -> Option<PushConstants> {
        let laid = (variable.class == StorageClass::PushConstant).then(|| self.types.get(variable.pointee))?;
        Some(PushConstants { name: self.index.name((variable.id, None)), size: laid.size, ty: laid.ty })
    }

    fn specialization(&self, constant: u32) -> Option<SpecializationConstant> {
        let id = self.index.decoration((constant, None), Decoration::SpecId)?;
        let (ty, default) = self.index.constant(constant)?;
        Some(SpecializationConstant { id, name: self.index.name((constant, None)), ty, default })
    }
}
