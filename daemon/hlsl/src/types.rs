//! HLSL's types, as far as the front end must know them.

use std::{fmt, rc::Rc};

use spvd_interface::{self as described, Dim};

use crate::scopes::StructId;

/// In the order in which the operands of an operator are converted: to the later of the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scalar {
    Bool,
    Int16,
    Uint16,
    /// This and the other `Min` types have 32 bits, but an image of them has a 16-bit format.
    MinInt,
    MinUint,
    Int,
    Uint,
    Int64,
    Uint64,
    Float16,
    MinFloat,
    /// `half` where it has 32 bits.
    Half,
    Float,
    Double,
}

use Scalar::*;

/// Each name with its type, first without and then with 16-bit types.
const SCALAR_NAMES: [(&str, Option<Scalar>, Scalar); 23] = [
    ("bool", Some(Bool), Bool),
    ("int", Some(Int), Int),
    ("uint", Some(Uint), Uint),
    ("dword", Some(Uint), Uint),
    ("int8_t4_packed", Some(Uint), Uint),
    ("uint8_t4_packed", Some(Uint), Uint),
    ("half", Some(Half), Float16),
    ("float", Some(Float), Float),
    ("double", Some(Double), Double),
    ("min10float", Some(MinFloat), Float16),
    ("min16float", Some(MinFloat), Float16),
    ("min12int", Some(MinInt), Int16),
    ("min16int", Some(MinInt), Int16),
    ("min16uint", Some(MinUint), Uint16),
    ("int16_t", None, Int16),
    ("uint16_t", None, Uint16),
    ("float16_t", None, Float16),
    ("int32_t", Some(Int), Int),
    ("uint32_t", Some(Uint), Uint),
    ("float32_t", Some(Float), Float),
    ("int64_t", Some(Int64), Int64),
    ("uint64_t", Some(Uint64), Uint64),
    ("float64_t", Some(Double), Double),
];

impl Scalar {
    pub fn is_float(self) -> bool {
        self >= Float16
    }

    /// What an operator converts both to. Unlike C's, it is unsigned if either is, even the narrower.
    pub fn common(self, other: Self) -> Self {
        let is_unsigned = |scalar| matches!(scalar, Uint16 | MinUint | Uint | Uint64);
        match self.max(other) {
            later if !is_unsigned(self.min(other)) => later,
            MinInt => MinUint,
            Int => Uint,
            Int64 => Uint64,
            later => later,
        }
    }

    /// How it is kept in a buffer.
    pub fn stored(self) -> described::Scalar {
        match self {
            Int16 => described::Scalar::I16,
            Uint16 => described::Scalar::U16,
            MinInt | Int => described::Scalar::I32,
            Bool | MinUint | Uint => described::Scalar::U32,
            Int64 => described::Scalar::I64,
            Uint64 => described::Scalar::U64,
            Float16 => described::Scalar::F16,
            MinFloat | Half | Float => described::Scalar::F32,
            Double => described::Scalar::F64,
        }
    }
}

/// Clang's keywords for it.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Bool => "bool",
            Int16 => "short",
            Uint16 => "unsigned short",
            MinInt | Int => "int",
            MinUint | Uint => "unsigned int",
            Int64 => "long",
            Uint64 => "unsigned long",
            Float16 | MinFloat | Half => "half",
            Float => "float",
            Double => "double",
        })
    }
}

/// How a matrix lies in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    RowMajor,
    ColumnMajor,
}

impl Order {
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        match keyword {
            "row_major" => Some(Self::RowMajor),
            "column_major" => Some(Self::ColumnMajor),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrix {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
    pub order: Option<Order>,
}

/// Its order is no part of a value's type.
impl PartialEq for Matrix {
    fn eq(&self, other: &Self) -> bool {
        (self.scalar, self.rows, self.columns) == (other.scalar, other.rows, other.columns)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Length {
    Fixed(u32),
    /// `[]`
    Open,
    /// A constant that only Clang can work out.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Matrix(Matrix),
    Array(Rc<Type>, Length),
    Struct(StructId),
    /// With its qualified name.
    Enum(Rc<str>, Scalar),
    /// With the type of its elements.
    Resource(&'static ResourceType, Rc<Type>),
    /// A template's parameter, or anything else that is left to Clang. Code is then adapted for whatever it may be.
    Unknown,
}

/// A name of a 16-bit type was used without those types.
pub(crate) struct Needs16Bits;

impl Type {
    pub const FLOAT4: Self = Self::Vector(Float, 4);

    /// The type that a name such as `uint`, `half3` or `float4x4` stands for.
    pub fn from_name(name: &str, native_16bit_types: bool) -> Option<Result<Self, Needs16Bits>> {
        let (stem, shape) = match *name.as_bytes() {
            [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => (name.len() - 3, (rows - b'0', columns - b'0')),
            [.., length @ b'1'..=b'4'] => (name.len() - 1, (0, length - b'0')),
            _ => (name.len(), (0, 0)),
        };
        let &(_, wide, narrow) = SCALAR_NAMES.iter().find(|row| row.0 == &name[..stem])?;
        let Some(scalar) = (if native_16bit_types { Some(narrow) } else { wide }) else {
            return Some(Err(Needs16Bits));
        };
        Some(Ok(match shape {
            (0, 0) => Self::Scalar(scalar),
            (0, length) => Self::Vector(scalar, length),
            (rows, columns) => Self::Matrix(Matrix { scalar, rows, columns, order: None }),
        }))
    }

    /// A scalar if `length` is 1.
    pub fn vector(scalar: Scalar, length: u8) -> Self {
        if length == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, length) }
    }

    /// The type of a number, or of the numbers in a vector or a matrix.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) | Self::Enum(_, scalar) => Some(scalar),
            Self::Matrix(matrix) => Some(matrix.scalar),
            _ => None,
        }
    }

    /// The same shape of other numbers.
    pub fn with_scalar(&self, scalar: Scalar) -> Self {
        match *self {
            Self::Scalar(_) | Self::Enum(..) => Self::Scalar(scalar),
            Self::Vector(_, length) => Self::Vector(scalar, length),
            Self::Matrix(matrix) => Self::Matrix(Matrix { scalar, ..matrix }),
            _ => Self::Unknown,
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Scalar(_) | Self::Enum(..))
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self, Self::Matrix(_))
    }

    pub fn may_be_matrix(&self) -> bool {
        matches!(self, Self::Matrix(_) | Self::Unknown)
    }

    /// Whether it may be an instance of a template. Clang crashes on a cast or a reference that is the first use of one.
    pub fn may_be_instance(&self) -> bool {
        matches!(self.without_arrays().0, Self::Matrix(_) | Self::Struct(_) | Self::Resource(..) | Self::Unknown)
    }

    /// What the operands of an arithmetic operator are converted to.
    pub fn common(&self, other: &Self) -> Self {
        let Some(scalar) = self.scalar().zip(other.scalar()).map(|(one, other)| one.common(other)) else {
            return Self::Unknown;
        };
        let shape = match (self, other) {
            (Self::Scalar(_) | Self::Enum(..) | Self::Vector(_, 1), shape) => shape.clone(),
            (shape, Self::Scalar(_) | Self::Enum(..) | Self::Vector(_, 1)) => shape.clone(),
            (Self::Vector(_, one), Self::Vector(_, other)) => Self::Vector(scalar, *one.min(other)),
            (&Self::Matrix(one), Self::Matrix(other)) => {
                Self::Matrix(Matrix { rows: one.rows.min(other.rows), columns: one.columns.min(other.columns), ..one })
            }
            _ => Self::Unknown,
        };
        shape.with_scalar(scalar)
    }

    /// The type without its arrays, and their lengths from the outermost in.
    pub fn without_arrays(&self) -> (&Self, Vec<Length>) {
        let (mut ty, mut lengths) = (self, Vec::new());
        while let Self::Array(element, length) = ty {
            lengths.push(*length);
            ty = element;
        }
        (ty, lengths)
    }

    /// Changes the order of a matrix, or of an array's matrices.
    pub fn ordered(&self, choose: &impl Fn(Option<Order>) -> Option<Order>) -> Self {
        match self {
            &Self::Matrix(matrix) => Self::Matrix(Matrix { order: choose(matrix.order), ..matrix }),
            Self::Array(element, length) => Self::Array(element.ordered(choose).into(), *length),
            other => other.clone(),
        }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct ResourceType {
    pub name: &'static str,
    pub class: ResourceClass,
    pub is_writable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ResourceClass {
    Image {
        dim: Dim,
        arrayed: bool,
        multisampled: bool,
    },
    Structured(Counter),
    Bytes,
    /// `ConstantBuffer<T>`, whose name stands for its contents.
    Constants,
    /// `TextureBuffer<T>`: the same, in a storage buffer.
    StoredConstants,
    Sampler,
}

/// When a structured buffer has a counter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Counter {
    Never,
    IfUsed,
    Always,
}

const fn image(name: &'static str, dim: Dim, arrayed: bool, multisampled: bool) -> ResourceType {
    let is_writable = matches!(name.as_bytes(), [b'R', b'W', ..]);
    ResourceType { name, class: ResourceClass::Image { dim, arrayed, multisampled }, is_writable }
}

const fn resource(name: &'static str, class: ResourceClass, is_writable: bool) -> ResourceType {
    ResourceType { name, class, is_writable }
}

static RESOURCE_TYPES: [ResourceType; 29] = [
    image("Texture1D", Dim::Dim1D, false, false),
    image("Texture1DArray", Dim::Dim1D, true, false),
    image("Texture2D", Dim::Dim2D, false, false),
    image("Texture2DArray", Dim::Dim2D, true, false),
    image("Texture2DMS", Dim::Dim2D, false, true),
    image("Texture2DMSArray", Dim::Dim2D, true, true),
    image("Texture3D", Dim::Dim3D, false, false),
    image("TextureCube", Dim::DimCube, false, false),
    image("TextureCubeArray", Dim::DimCube, true, false),
    image("Buffer", Dim::DimBuffer, false, false),
    image("RWTexture1D", Dim::Dim1D, false, false),
    image("RWTexture1DArray", Dim::Dim1D, true, false),
    image("RWTexture2D", Dim::Dim2D, false, false),
    image("RWTexture2DArray", Dim::Dim2D, true, false),
    image("RWTexture3D", Dim::Dim3D, false, false),
    image("RWBuffer", Dim::DimBuffer, false, false),
    image("SubpassInput", Dim::DimSubpassData, false, false),
    image("SubpassInputMS", Dim::DimSubpassData, false, true),
    resource("StructuredBuffer", ResourceClass::Structured(Counter::Never), false),
    resource("RWStructuredBuffer", ResourceClass::Structured(Counter::IfUsed), true),
    resource("AppendStructuredBuffer", ResourceClass::Structured(Counter::Always), true),
    resource("ConsumeStructuredBuffer", ResourceClass::Structured(Counter::Always), true),
    resource("ByteAddressBuffer", ResourceClass::Bytes, false),
    resource("RWByteAddressBuffer", ResourceClass::Bytes, true),
    resource("ConstantBuffer", ResourceClass::Constants, false),
    resource("TextureBuffer", ResourceClass::StoredConstants, false),
    resource("SamplerState", ResourceClass::Sampler, false),
    resource("SamplerComparisonState", ResourceClass::Sampler, false),
    resource("sampler", ResourceClass::Sampler, false),
];

impl ResourceType {
    pub fn from_name(name: &str) -> Option<&'static Self> {
        RESOURCE_TYPES.iter().find(|known| known.name == name)
    }

    pub fn has_elements(&self) -> bool {
        !matches!(self.class, ResourceClass::Bytes | ResourceClass::Sampler)
    }

    /// Whether a variable of it is used as its contents are.
    pub fn is_transparent(&self) -> bool {
        matches!(self.class, ResourceClass::Constants | ResourceClass::StoredConstants)
    }
}
