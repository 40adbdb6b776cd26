//! How IR from any front end says what its variables are to Vulkan: as JSON in each variable's section.
//!
//! Front ends write these types and the compiler reads them. docs/interface.md is the reference.

mod check;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub use spirv::{BuiltIn, Dim, ExecutionMode, ExecutionModel, ImageFormat};

/// How the section of a described variable starts.
pub const SECTION_PREFIX: &str = "spvd:";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Variable {
    Input(Varying),
    Output(Varying),
    PushConstants(PushConstants),
    /// The variable holds a 32-bit handle for each of its descriptors.
    Resource(Resource),
    Workgroup(Shared),
    /// What a task shader hands to its mesh shaders.
    TaskPayload(Shared),
}

/// The address spaces of described variables. All but the last are Clang's.
pub mod spaces {
    pub const WORKGROUP: u16 = 3;
    pub const INPUT: u16 = 7;
    pub const OUTPUT: u16 = 8;
    pub const BUFFER: u16 = 11;
    pub const PUSH_CONSTANT: u16 = 13;
    /// The number is that of SPIR-V's `TaskPayloadWorkgroupEXT`.
    pub const TASK_PAYLOAD: u16 = 5402;
}

impl Variable {
    pub fn to_section(&self) -> String {
        spell(self)
    }

    /// `None` for a section that describes nothing. What it gives has been checked.
    pub fn from_section(section: &str) -> Option<Result<Self, String>> {
        Some(parse(section)?.and_then(|variable: Self| variable.check().map(|()| variable)))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Input(Varying { name, .. })
            | Self::Output(Varying { name, .. })
            | Self::PushConstants(PushConstants { name, .. })
            | Self::Resource(Resource { name, .. })
            | Self::Workgroup(Shared { name, .. })
            | Self::TaskPayload(Shared { name, .. }) => name,
        }
    }

    pub fn address_space(&self) -> u16 {
        match self {
            Self::Input(_) => spaces::INPUT,
            Self::Output(_) => spaces::OUTPUT,
            Self::PushConstants(_) => spaces::PUSH_CONSTANT,
            Self::Resource(_) => spaces::BUFFER,
            Self::Workgroup(_) => spaces::WORKGROUP,
            Self::TaskPayload(_) => spaces::TASK_PAYLOAD,
        }
    }

    /// What memory that has no explicit layout holds, if the description says so in place of the IR's type.
    pub fn contents(&self) -> Option<&Type> {
        match self {
            Self::Input(Varying { contents, .. })
            | Self::Output(Varying { contents, .. })
            | Self::Workgroup(Shared { contents, .. })
            | Self::TaskPayload(Shared { contents, .. }) => contents.as_ref(),
            Self::PushConstants(_) | Self::Resource(_) => None,
        }
    }
}

/// What a function's section can say.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Function {
    Entry(EntryPoint),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EntryPoint {
    /// If empty, the function's.
    #[serde(default)]
    pub name: String,
    pub stage: ExecutionModel,
    /// Each with its operands.
    #[serde(default)]
    pub modes: BTreeMap<ExecutionMode, Vec<u32>>,
}

impl EntryPoint {
    pub fn to_section(&self) -> String {
        spell(&Function::Entry(self.clone()))
    }

    /// `None` for a section that describes nothing.
    pub fn from_section(section: &str) -> Option<Result<Self, String>> {
        Some(parse(section)?.map(|Function::Entry(entry)| entry))
    }
}

/// Memory that the invocations of a workgroup share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shared {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub contents: Option<Type>,
}

fn spell(description: &impl Serialize) -> String {
    format!("{SECTION_PREFIX}{}", serde_json::to_string(description).expect("every description is JSON"))
}

fn parse<T: DeserializeOwned>(text: &str) -> Option<Result<T, String>> {
    let json = text.strip_prefix(SECTION_PREFIX)?;
    Some(serde_json::from_str(json).map_err(|error| format!("this description cannot be read: {error}")))
}

/// An input or output of a stage.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Varying {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub builtin: Option<BuiltIn>,
    #[serde(skip_serializing_if = "is_default")]
    pub location: Option<u32>,
    /// Which source of blending it is.
    #[serde(skip_serializing_if = "is_default")]
    pub index: Option<u32>,
    /// Whether its integers are signed, which IR cannot say.
    #[serde(skip_serializing_if = "is_default")]
    pub signed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub interpolation: Vec<Interpolation>,
    /// The first of its location's four components that it takes.
    #[serde(skip_serializing_if = "is_default")]
    pub component: Option<u32>,
    /// Whether there is one for a whole patch, rather than for each of its vertices.
    #[serde(skip_serializing_if = "is_default")]
    pub patch: bool,
    /// Whether there is one for each primitive of a mesh, rather than for each vertex.
    #[serde(skip_serializing_if = "is_default")]
    pub per_primitive: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub invariant: bool,
    /// For a language whose types in the IR say too little.
    #[serde(skip_serializing_if = "is_default")]
    pub contents: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Interpolation {
    Flat,
    NoPerspective,
    Centroid,
    Sample,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PushConstants {
    #[serde(default)]
    pub name: String,
    pub contents: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resource {
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub set: u32,
    pub binding: u32,
    /// The length of an array of descriptors, with 0 for one that has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub count: Option<u32>,
    /// Whether its writes are visible to other workgroups.
    #[serde(default, skip_serializing_if = "is_default")]
    pub coherent: bool,
    pub descriptor: Descriptor,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Descriptor {
    UniformBuffer(Type),
    StorageBuffer {
        contents: Type,
        #[serde(default)]
        writable: bool,
        /// The binding of a buffer that holds one integer, in the same set.
        #[serde(default, skip_serializing_if = "is_default")]
        counter: Option<u32>,
    },
    Image(Image),
    /// An image with its sampler. An operation that takes both is given its handle twice.
    SampledImage(Image),
    Sampler,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Image {
    pub dim: Dim,
    pub channel: Scalar,
    #[serde(default, skip_serializing_if = "is_default")]
    pub arrayed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub multisampled: bool,
    /// Whether it is read and written, rather than sampled.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<ImageFormat>,
    /// The input attachment of a subpass.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attachment: Option<u32>,
    /// Whether it holds depths, if that is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub depth: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub fn bytes(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }
}

/// What a buffer holds. Offsets and strides are the host's; a `source_` one is the IR's, where that differs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// In SPIR-V's terms. The IR has its columns one after another, whatever the host has.
    Matrix {
        scalar: Scalar,
        columns: u8,
        rows: u8,
        #[serde(default)]
        row_major: bool,
        stride: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        source_stride: Option<u32>,
    },
    Array {
        element: Box<Type>,
        /// `None` if the buffer's size decides it.
        #[serde(default, skip_serializing_if = "is_default")]
        length: Option<u32>,
        stride: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        source_stride: Option<u32>,
    },
    Struct {
        #[serde(default)]
        name: String,
        /// In the IR's order.
        members: Vec<Member>,
    },
}

impl Type {
    /// The name of the `target` type that stands for it in printed IR.
    pub fn to_name(&self) -> String {
        spell(self)
    }

    /// As [`Variable::from_section`].
    pub fn from_name(name: &str) -> Option<Result<Self, String>> {
        Some(parse(name)?.and_then(|ty: Self| ty.check(true).map(|()| ty)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    #[serde(default)]
    pub name: String,
    pub offset: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub source_offset: Option<u32>,
    #[serde(rename = "type")]
    pub ty: Type,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
