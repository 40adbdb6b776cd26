//! Types as the host sees them, with their layout in bytes.

use serde::{Deserialize, Serialize};

/// The type of a resource, a stage variable or a kernel's argument.
///
/// Offsets and strides are the module's own. Where it states none, as for kernels, they follow OpenCL C.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Type {
    Scalar(Scalar),
    #[non_exhaustive]
    Vector {
        element: Scalar,
        count: u32,
    },
    /// `stride` parts columns, or rows if `row_major`.
    #[non_exhaustive]
    Matrix {
        element: Scalar,
        rows: u32,
        columns: u32,
        stride: u32,
        row_major: bool,
    },
    /// `length` is `None` where the bound buffer decides it.
    #[non_exhaustive]
    Array {
        element: Box<Type>,
        length: Option<u64>,
        stride: u64,
    },
    #[non_exhaustive]
    Struct {
        name: Option<String>,
        members: Vec<Member>,
    },
    /// What it points to is left out: LLVM IR does not say, and the host binds any buffer alike.
    #[non_exhaustive]
    Pointer {
        space: AddressSpace,
    },
    Image(Image),
    Sampler,
    /// Another object of the device, by SPIR-V's name for its type, such as `Pipe`.
    Opaque(String),
    /// Stands for what is nested more than 24 deep, or comes after the first 262,144 types of one reflection.
    Elided,
}

/// A number or truth value. LLVM IR has no signedness, so an integer is unsigned unless SPIR-V needs it signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// In bytes. A `Bool` takes four, as Vulkan's specialization constants do.
    pub fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// One member of a structure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    pub name: Option<String>,
    pub offset: u64,
    #[serde(rename = "type")]
    pub ty: Type,
}

/// The memory that a pointer leads to, in OpenCL's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AddressSpace {
    Global,
    Constant,
    Local,
    Private,
    Generic,
}

/// A texture, a storage image or a texel buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Image {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    /// Whether it is declared to hold depths.
    pub depth: bool,
    /// What reading it gives. Kernels do not say.
    pub element: Option<Scalar>,
    /// The format that it must have, as SPIR-V spells it, such as `Rgba32f`.
    pub format: Option<String>,
    /// What a kernel may do with it.
    pub access: Option<Access>,
}

/// The shape of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Dimension {
    #[serde(rename = "1d")]
    D1,
    #[serde(rename = "2d")]
    D2,
    #[serde(rename = "3d")]
    D3,
    Cube,
    Rect,
    Buffer,
    Subpass,
}

/// OpenCL's access qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}
