//! What a module needs of a Vulkan device, by the appendix "Vulkan Environment for SPIR-V".

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};

use super::{
    Reader,
    index::{instructions, string},
    layouts::{self, is_standard},
};
use crate::{DescriptorKind, Reflection, Requirements, Scalar, Stage};

/// An extension without `VK_`, and the minor version of Vulkan that took it in.
type Extension = (&'static str, u32);

const CORE: Extension = ("", 0);
const NEVER: u32 = u32::MAX;
const FLOAT16_INT8: Extension = ("KHR_shader_float16_int8", 2);
const STORAGE_16: Extension = ("KHR_16bit_storage", 1);
const STORAGE_8: Extension = ("KHR_8bit_storage", 2);
const INDEXING: Extension = ("EXT_descriptor_indexing", 2);
const DERIVATIVES: Extension = ("KHR_compute_shader_derivatives", NEVER);
const MESH: Extension = ("EXT_mesh_shader", NEVER);
const SHADING_RATE: Extension = ("KHR_fragment_shading_rate", NEVER);
const INTERLOCK: Extension = ("EXT_fragment_shader_interlock", NEVER);
const IMAGE_INT64: Extension = ("EXT_shader_image_atomic_int64", NEVER);
const FLOAT_CONTROLS: Extension = ("KHR_shader_float_controls", 2);

/// The capabilities that need one feature, whatever the code does with them.
#[rustfmt::skip]
const FEATURES: &[(Capability, &str, Extension)] = {
    use Capability::*;
    &[
        (Geometry, "geometryShader", CORE),
        (Tessellation, "tessellationShader", CORE),
        (TessellationPointSize, "shaderTessellationAndGeometryPointSize", CORE),
        (GeometryPointSize, "shaderTessellationAndGeometryPointSize", CORE),
        (Float64, "shaderFloat64", CORE),
        (Int64, "shaderInt64", CORE),
        (Int16, "shaderInt16", CORE),
        (Float16, "shaderFloat16", FLOAT16_INT8),
        (Int8, "shaderInt8", FLOAT16_INT8),
        (ImageGatherExtended, "shaderImageGatherExtended", CORE),
        (StorageImageMultisample, "shaderStorageImageMultisample", CORE),
        (ImageMSArray, "shaderStorageImageMultisample", CORE),
        (StorageImageReadWithoutFormat, "shaderStorageImageReadWithoutFormat", CORE),
        (StorageImageWriteWithoutFormat, "shaderStorageImageWriteWithoutFormat", CORE),
        (ImageCubeArray, "imageCubeArray", CORE),
        (SampledCubeArray, "imageCubeArray", CORE),
        (SparseResidency, "shaderResourceResidency", CORE),
        (MinLod, "shaderResourceMinLod", CORE),
        (ClipDistance, "shaderClipDistance", CORE),
        (CullDistance, "shaderCullDistance", CORE),
        (SampleRateShading, "sampleRateShading", CORE),
        (InterpolationFunction, "sampleRateShading", CORE),
        (MultiViewport, "multiViewport", CORE),
        (ShaderViewportIndex, "shaderOutputViewportIndex", CORE),
        (ShaderLayer, "shaderOutputLayer", CORE),
        (DrawParameters, "shaderDrawParameters", ("KHR_shader_draw_parameters", 1)),
        (MultiView, "multiview", ("KHR_multiview", 1)),
        (VariablePointersStorageBuffer, "variablePointersStorageBuffer", ("KHR_variable_pointers", 1)),
        (VariablePointers, "variablePointers", ("KHR_variable_pointers", 1)),
        (StorageBuffer16BitAccess, "storageBuffer16BitAccess", STORAGE_16),
        (UniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess", STORAGE_16),
        (StoragePushConstant16, "storagePushConstant16", STORAGE_16),
        (StorageInputOutput16, "storageInputOutput16", STORAGE_16),
        (StorageBuffer8BitAccess, "storageBuffer8BitAccess", STORAGE_8),
        (UniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess", STORAGE_8),
        (StoragePushConstant8, "storagePushConstant8", STORAGE_8),
        (UniformBufferArrayDynamicIndexing, "shaderUniformBufferArrayDynamicIndexing", CORE),
        (SampledImageArrayDynamicIndexing, "shaderSampledImageArrayDynamicIndexing", CORE),
        (StorageBufferArrayDynamicIndexing, "shaderStorageBufferArrayDynamicIndexing", CORE),
        (StorageImageArrayDynamicIndexing, "shaderStorageImageArrayDynamicIndexing", CORE),
        (RuntimeDescriptorArray, "runtimeDescriptorArray", INDEXING),
        (InputAttachmentArrayDynamicIndexing, "shaderInputAttachmentArrayDynamicIndexing", INDEXING),
        (UniformTexelBufferArrayDynamicIndexing, "shaderUniformTexelBufferArrayDynamicIndexing", INDEXING),
        (StorageTexelBufferArrayDynamicIndexing, "shaderStorageTexelBufferArrayDynamicIndexing", INDEXING),
        (UniformBufferArrayNonUniformIndexing, "shaderUniformBufferArrayNonUniformIndexing", INDEXING),
        (SampledImageArrayNonUniformIndexing, "shaderSampledImageArrayNonUniformIndexing", INDEXING),
        (StorageBufferArrayNonUniformIndexing, "shaderStorageBufferArrayNonUniformIndexing", INDEXING),
        (StorageImageArrayNonUniformIndexing, "shaderStorageImageArrayNonUniformIndexing", INDEXING),
        (InputAttachmentArrayNonUniformIndexing, "shaderInputAttachmentArrayNonUniformIndexing", INDEXING),
        (UniformTexelBufferArrayNonUniformIndexing, "shaderUniformTexelBufferArrayNonUniformIndexing", INDEXING),
        (StorageTexelBufferArrayNonUniformIndexing, "shaderStorageTexelBufferArrayNonUniformIndexing", INDEXING),
        (VulkanMemoryModel, "vulkanMemoryModel", ("KHR_vulkan_memory_model", 2)),
        (VulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope", ("KHR_vulkan_memory_model", 2)),
        (PhysicalStorageBufferAddresses, "bufferDeviceAddress", ("KHR_buffer_device_address", 2)),
        (DemoteToHelperInvocation, "shaderDemoteToHelperInvocation", ("EXT_shader_demote_to_helper_invocation", 3)),
        (DotProduct, "shaderIntegerDotProduct", ("KHR_shader_integer_dot_product", 3)),
        (GroupNonUniformRotateKHR, "shaderSubgroupRotate", ("KHR_shader_subgroup_rotate", 4)),
        (FloatControls2, "shaderFloatControls2", ("KHR_shader_float_controls2", 4)),
        (Int64ImageEXT, "shaderImageInt64Atomics", IMAGE_INT64),
        (ComputeDerivativeGroupQuadsKHR, "computeDerivativeGroupQuads", DERIVATIVES),
        (ComputeDerivativeGroupLinearKHR, "computeDerivativeGroupLinear", DERIVATIVES),
        (FragmentBarycentricKHR, "fragmentShaderBarycentric", ("KHR_fragment_shader_barycentric", NEVER)),
        (FragmentShadingRateKHR, "pipelineFragmentShadingRate", SHADING_RATE),
        (FragmentShaderPixelInterlockEXT, "fragmentShaderPixelInterlock", INTERLOCK),
        (FragmentShaderSampleInterlockEXT, "fragmentShaderSampleInterlock", INTERLOCK),
        (QuadControlKHR, "shaderQuadControl", ("KHR_shader_quad_control", NEVER)),
        (CooperativeMatrixKHR, "cooperativeMatrix", ("KHR_cooperative_matrix", NEVER)),
        (RayQueryKHR, "rayQuery", ("KHR_ray_query", NEVER)),
        (RayTracingKHR, "rayTracingPipeline", ("KHR_ray_tracing_pipeline", NEVER)),
    ]
};

/// The extensions of SPIR-V that none of those features brings.
const EXTENSIONS: [(&str, Extension); 11] = [
    ("SPV_KHR_float_controls", FLOAT_CONTROLS),
    ("SPV_KHR_storage_buffer_storage_class", ("KHR_storage_buffer_storage_class", 1)),
    ("SPV_KHR_non_semantic_info", ("KHR_shader_non_semantic_info", 3)),
    ("SPV_KHR_maximal_reconvergence", ("KHR_shader_maximal_reconvergence", NEVER)),
    ("SPV_KHR_shader_clock", ("KHR_shader_clock", NEVER)),
    ("SPV_KHR_post_depth_coverage", ("EXT_post_depth_coverage", NEVER)),
    ("SPV_EXT_descriptor_indexing", INDEXING),
    ("SPV_EXT_shader_stencil_export", ("EXT_shader_stencil_export", NEVER)),
    ("SPV_EXT_shader_viewport_index_layer", ("EXT_shader_viewport_index_layer", NEVER)),
    ("SPV_EXT_fragment_fully_covered", ("EXT_conservative_rasterization", NEVER)),
    ("SPV_GOOGLE_hlsl_functionality1", ("GOOGLE_hlsl_functionality1", NEVER)),
];

/// Each with its `VK_SUBGROUP_FEATURE_*_BIT`.
const SUBGROUP_OPERATIONS: [(Capability, &str); 8] = [
    (Capability::GroupNonUniform, "BASIC"),
    (Capability::GroupNonUniformVote, "VOTE"),
    (Capability::GroupNonUniformArithmetic, "ARITHMETIC"),
    (Capability::GroupNonUniformBallot, "BALLOT"),
    (Capability::GroupNonUniformShuffle, "SHUFFLE"),
    (Capability::GroupNonUniformShuffleRelative, "SHUFFLE_RELATIVE"),
    (Capability::GroupNonUniformClustered, "CLUSTERED"),
    (Capability::GroupNonUniformQuad, "QUAD"),
];

/// The stages before and after the rasterizer, each with its `VK_SHADER_STAGE_*` and the feature that lets it write.
const GRAPHICS_STAGES: [(Stage, &str, Option<&str>); 7] = [
    (Stage::Vertex, "VERTEX_BIT", Some("vertexPipelineStoresAndAtomics")),
    (Stage::TessellationControl, "TESSELLATION_CONTROL_BIT", Some("vertexPipelineStoresAndAtomics")),
    (Stage::TessellationEvaluation, "TESSELLATION_EVALUATION_BIT", Some("vertexPipelineStoresAndAtomics")),
    (Stage::Geometry, "GEOMETRY_BIT", Some("vertexPipelineStoresAndAtomics")),
    (Stage::Fragment, "FRAGMENT_BIT", Some("fragmentStoresAndAtomics")),
    (Stage::Task, "TASK_BIT_EXT", None),
    (Stage::Mesh, "MESH_BIT_EXT", None),
];

/// By the minor version of SPIR-V, that of the first Vulkan to take it.
const VULKAN_VERSIONS: [u32; 7] = [0, 1, 1, 1, 2, 2, 3];

fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32))
        || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}

fn is_subgroup_operation(op: Op) -> bool {
    (Op::GroupNonUniformElect as u32..=Op::GroupNonUniformQuadSwap as u32).contains(&(op as u32))
}

/// Whether a shader's functions may need more of a device than its declarations show.
pub fn code_has_requirements(words: &[u32]) -> bool {
    instructions(words).any(|(op, _)| op.is_some_and(|op| is_atomic(op) || is_subgroup_operation(op)))
}

struct Collector<'a> {
    reader: &'a Reader<'a>,
    /// The minor version of Vulkan.
    version: u32,
    extensions: BTreeSet<String>,
    features: BTreeSet<String>,
    properties: BTreeSet<String>,
}

pub(super) fn of(words: &[u32], reader: &Reader, reflection: &Reflection) -> Option<Requirements> {
    let version = *VULKAN_VERSIONS.get((words.get(1)? >> 8 & 0xff) as usize)?;
    let (extensions, features, properties) = Default::default();
    let mut collector = Collector { reader, version, extensions, features, properties };
    if collector.has(Capability::Kernel) {
        return None;
    }
    collector.declarations();
    collector.layouts(reflection);
    collector.stages(reflection);
    if code_has_requirements(words) {
        collector.code(words);
    }
    let [extensions, features, properties] =
        [collector.extensions, collector.features, collector.properties].map(Vec::from_iter);
    Some(Requirements { version: [1, version], extensions, features, properties })
}

impl Collector<'_> {
    fn has(&self, capability: Capability) -> bool {
        self.reader.index.capabilities.contains(&(capability as u32))
    }

    fn extension(&mut self, (name, since): Extension) {
        if self.version < since {
            self.extensions.insert(format!("VK_{name}"));
        }
    }

    fn feature(&mut self, name: &str, extension: Extension) {
        self.features.insert(name.to_owned());
        self.extension(extension);
    }

    fn declarations(&mut self) {
        let index = self.reader.index;
        for &(capability, feature, extension) in FEATURES {
            self.has(capability).then(|| self.feature(feature, extension));
        }
        for (name, extension) in EXTENSIONS {
            index.extensions.iter().any(|declared| declared == name).then(|| self.extension(extension));
        }
        for (capability, bit) in SUBGROUP_OPERATIONS {
            if self.has(capability) {
                self.properties.insert(format!("subgroupSupportedOperations=VK_SUBGROUP_FEATURE_{bit}_BIT"));
            }
        }
        for mode in index.execution_modes.values().flatten() {
            use ExecutionMode::*;
            match (mode.first().copied().and_then(ExecutionMode::from_u32), mode.get(1)) {
                (
                    Some(
                        control @ (DenormPreserve
                        | DenormFlushToZero
                        | SignedZeroInfNanPreserve
                        | RoundingModeRTE
                        | RoundingModeRTZ),
                    ),
                    Some(bits),
                ) => {
                    self.properties.insert(format!("shader{control:?}Float{bits}"));
                }
                (Some(MaximallyReconvergesKHR), _) => self.feature("shaderMaximalReconvergence", CORE),
                (Some(LocalSizeId), _) => self.feature("maintenance4", ("KHR_maintenance4", 3)),
                _ => {}
            }
        }
        for &id in &index.variables {
            if matches!(index.definition(id).1, &[_, _, class, _] if class == StorageClass::Workgroup as u32) {
                self.feature("shaderZeroInitializeWorkgroupMemory", ("KHR_zero_initialize_workgroup_memory", 3));
            }
            if index.decoration((id, None), Decoration::Index) == Some(1) {
                self.feature("dualSrcBlend", CORE);
            }
        }
    }

    fn layouts(&mut self, reflection: &Reflection) {
        let buffers = reflection.bindings.iter().filter_map(|binding| match binding.kind {
            DescriptorKind::UniformBuffer => Some((&binding.ty, layouts::EXTENDED)),
            DescriptorKind::StorageBuffer => Some((&binding.ty, layouts::BASE)),
            _ => None,
        });
        for (block, least) in buffers.chain(reflection.push_constants.iter().map(|block| (&block.ty, layouts::BASE))) {
            if !is_standard(block, layouts::BASE) {
                self.feature("scalarBlockLayout", ("EXT_scalar_block_layout", 2));
            } else if !is_standard(block, least) {
                self.feature("uniformBufferStandardLayout", ("KHR_uniform_buffer_standard_layout", 2));
            }
        }
    }

    fn stages(&mut self, reflection: &Reflection) {
        let index = self.reader.index;
        let is_writable =
            |&id: &u32| self.reader.variable(id).and_then(|it| self.reader.binding(it)).is_some_and(|it| !it.read_only);
        for (entry, operands) in reflection.entry_points.iter().zip(&index.entry_points) {
            let Some(&(stage, bit, writing)) = GRAPHICS_STAGES.iter().find(|row| row.0 == entry.stage) else {
                continue;
            };
            // Only from SPIR-V 1.4 does an entry point list its resources.
            let used =
                if self.version >= 2 { string(operands.get(2..).unwrap_or_default()).1 } else { &index.variables };
            if let Some(feature) = writing.filter(|_| used.iter().any(is_writable)) {
                self.feature(feature, CORE);
            }
            if SUBGROUP_OPERATIONS.iter().any(|row| self.has(row.0)) {
                self.properties.insert(format!("subgroupSupportedStages=VK_SHADER_STAGE_{bit}"));
            }
            if self.has(Capability::GroupNonUniformQuad) && stage != Stage::Fragment {
                self.properties.insert("subgroupQuadOperationsInAllStages".to_owned());
            }
            let has_quads = self.has(Capability::ComputeDerivativeGroupQuadsKHR);
            if has_quads && matches!(stage, Stage::Task | Stage::Mesh) {
                self.properties.insert("meshAndTaskShaderDerivatives".to_owned());
            }
            match stage {
                Stage::Task => self.feature("taskShader", MESH),
                Stage::Mesh => self.feature("meshShader", MESH),
                _ => {}
            }
            if entry.builtins.iter().any(|builtin| builtin == "PrimitiveShadingRateKHR") {
                self.feature("primitiveFragmentShadingRate", SHADING_RATE);
            }
        }
    }

    /// The features for atomic and subgroup operations go by their types and their memory.
    fn code(&mut self, words: &[u32]) {
        let (index, mut types) = (self.reader.index, FxHashMap::default());
        for (op, operands) in instructions(words) {
            let (Some(op), &[first, second, ref rest @ ..]) = (op, operands) else { continue };
            let has_result = index.definition(first).0.is_type();
            if has_result && !op.is_type() && !op.is_annotation() && !op.is_debug() {
                types.insert(second, first);
            }
            if is_atomic(op) {
                let pointer = if has_result { rest.first() } else { Some(&first) };
                pointer.and_then(|pointer| self.atomic(op, *types.get(pointer)?));
            } else if is_subgroup_operation(op) {
                let value = if op == Op::GroupNonUniformAllEqual {
                    rest.last().and_then(|value| types.get(value))
                } else {
                    Some(&first)
                };
                let lane = value.and_then(|&ty| match index.definition(ty) {
                    (Op::TypeVector, &[_, lane, _]) => index.scalar(lane),
                    _ => index.scalar(ty),
                });
                if lane.is_some_and(|lane| !matches!(lane, Scalar::Bool | Scalar::F64) && lane.size() != 4) {
                    self.feature("shaderSubgroupExtendedTypes", ("KHR_shader_subgroup_extended_types", 2));
                }
            }
        }
    }

    fn atomic(&mut self, op: Op, pointer_type: u32) -> Option<()> {
        let (Op::TypePointer, &[_, class, pointee]) = self.reader.index.definition(pointer_type) else { return None };
        let memory = match StorageClass::from_u32(class)? {
            StorageClass::Image => "Image",
            StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT => "Shared",
            _ => "Buffer",
        };
        let operations = match op {
            Op::AtomicFAddEXT => "AtomicAdd",
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => "AtomicMinMax",
            _ => "Atomics",
        };
        match self.reader.index.scalar(pointee)? {
            Scalar::I64 | Scalar::U64 => {
                let extension = if memory == "Image" { IMAGE_INT64 } else { ("KHR_shader_atomic_int64", 2) };
                self.feature(&format!("shader{memory}Int64Atomics"), extension);
            }
            float @ (Scalar::F16 | Scalar::F32 | Scalar::F64) => {
                let feature = format!("shader{memory}Float{}{operations}", float.size() * 8);
                self.feature(&feature, ("EXT_shader_atomic_float", NEVER));
                if float == Scalar::F16 || operations == "AtomicMinMax" {
                    self.extension(("EXT_shader_atomic_float2", NEVER));
                }
            }
            _ => {}
        }
        Some(())
    }
}
