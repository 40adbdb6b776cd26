//! The interface of a SPIR-V module, as typed values.
//!
//! Everything here serializes with serde, to JSON and to binary formats alike. Names are those of the module's
//! debug instructions, and `None` where it has none.

mod compare;
#[cfg(feature = "read")]
mod read;
mod types;
mod value;

#[cfg(feature = "read")]
pub use read::{code_has_requirements, reflect};
use serde::{Deserialize, Serialize};
pub use types::{Access, AddressSpace, Dimension, Image, Member, Scalar, Type};
pub use value::Value;

/// What a host program must know to run a module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reflection {
    /// In the module's order.
    pub entry_points: Vec<EntryPoint>,
    /// By set, then binding. A texture and a sampler may share one.
    pub bindings: Vec<Binding>,
    /// Each entry point uses at most one of these.
    pub push_constants: Vec<PushConstants>,
    /// By id.
    pub specialization_constants: Vec<SpecializationConstant>,
    /// As the SPIR-V specification spells them, such as `Float16`. Sorted.
    pub capabilities: Vec<String>,
    /// Such as `SPV_KHR_maximal_reconvergence`. Sorted.
    pub extensions: Vec<String>,
    /// What a shader needs of its device. `None` for kernels, and in JSON from before this was reflected.
    #[serde(default)]
    pub vulkan: Option<Requirements>,
}

/// What a Vulkan device must have to run a module, by Vulkan's own names. Each list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Requirements {
    /// The least version of Vulkan that takes the module, such as `[1, 3]`.
    pub version: [u32; 2],
    /// The device extensions to enable, without those that are part of that version.
    pub extensions: Vec<String>,
    /// The features to enable, such as `shaderInt64`.
    pub features: Vec<String>,
    /// The properties that must be true, such as `shaderRoundingModeRTEFloat32`, or have a flag, as in
    /// `subgroupSupportedOperations=VK_SUBGROUP_FEATURE_VOTE_BIT`.
    pub properties: Vec<String>,
}

/// A shader or kernel that the host can start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    /// A compute shader's size, or the one that a kernel requires.
    pub workgroup_size: Option<[u32; 3]>,
    /// By location.
    pub inputs: Vec<StageVariable>,
    /// By location.
    pub outputs: Vec<StageVariable>,
    /// The built-in inputs and outputs that it uses, such as `FragCoord`. Sorted.
    pub builtins: Vec<String>,
    /// A kernel's arguments, in order.
    pub arguments: Vec<Argument>,
}

/// What kind of program an entry point is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    Vertex,
    Fragment,
    Compute,
    /// An OpenCL kernel.
    Kernel,
    /// A stage that this version does not know.
    Other,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Task,
    Mesh,
    // Only another compiler gives the rest.
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

/// A value that one stage hands to the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageVariable {
    pub location: u32,
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub ty: Type,
}

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Argument {
    pub name: Option<String>,
    /// In bytes, on the device. Zero for images, samplers and other opaque objects.
    pub size: u64,
    /// A structure passed by value is shown as that structure, though SPIR-V passes a pointer to it.
    #[serde(rename = "type")]
    pub ty: Type,
}

/// A descriptor, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub name: Option<String>,
    pub kind: DescriptorKind,
    /// How many descriptors it takes. `None` for an unbounded array.
    pub count: Option<u32>,
    /// Whether the shader is barred from writing to it.
    pub read_only: bool,
    /// The bytes that a buffer needs, without an unbounded array at its end. Zero for other kinds.
    pub size: u64,
    /// The type of one descriptor.
    #[serde(rename = "type")]
    pub ty: Type,
}

/// What a descriptor refers to. `kind as i32` is the `VkDescriptorType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DescriptorKind {
    Sampler = 0,
    CombinedImageSampler = 1,
    SampledImage = 2,
    StorageImage = 3,
    UniformTexelBuffer = 4,
    StorageTexelBuffer = 5,
    UniformBuffer = 6,
    StorageBuffer = 7,
    InputAttachment = 10,
    AccelerationStructure = 1_000_150_000,
}

/// A block of push constants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PushConstants {
    pub name: Option<String>,
    /// From offset zero to the end of the last member.
    pub size: u64,
    #[serde(rename = "type")]
    pub ty: Type,
}

/// A constant that the host may override when it makes a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpecializationConstant {
    pub id: u32,
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub ty: Scalar,
    pub default: Value,
}
