//! HLSL's intrinsics: the types of those in the prelude, and why the others are refused.

use crate::types::{
    Matrix,
    Scalar::{self, *},
    Type,
};

/// How the result's type follows from the arguments'.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// Element by element, in the arguments' common type.
    Common,
    /// The same, with floats for integers.
    Real,
    /// The same, with results of this type.
    To(Scalar),
    /// A vector of floats, from others.
    Geometric,
    /// One number of the arguments' type.
    Reduce,
    /// One float.
    Measure,
    /// A scalar or a vector, whatever the arguments.
    Fixed(Scalar, u8),
    /// The type of the first argument, from other lanes of the wave.
    Wave,
    Select,
    Multiply,
    Transpose,
    /// The first argument is a place in memory.
    Atomic,
    /// It reads or writes plain bytes.
    Raw,
    /// It has `out` parameters or other effects.
    Effect,
}

use Rule::*;

#[rustfmt::skip]
const INTRINSICS: [(Rule, &[&str]); 28] = [
    (Common, &["abs", "clamp", "fma", "mad", "max", "min", "reversebits"]),
    (Real, &[
        "acos", "asin", "atan", "atan2", "ceil", "cos", "cosh", "ddx", "ddx_coarse", "ddx_fine", "ddy", "ddy_coarse",
        "ddy_fine", "degrees", "exp", "exp2", "floor", "fmod", "frac", "fwidth", "ldexp", "lerp", "log", "log10", "log2",
        "pow", "radians", "rcp", "round", "rsqrt", "saturate", "sin", "sinh", "smoothstep", "sqrt", "step", "tan", "tanh",
        "trunc",
    ]),
    (To(Bool), &["and", "or", "isfinite", "isinf", "isnan", "isnormal", "WaveActiveAllEqual"]),
    (To(Int), &["asint", "sign"]),
    (To(Uint), &["asuint", "countbits", "f32tof16", "firstbithigh", "firstbitlow", "NonUniformResourceIndex"]),
    (To(Float), &["asfloat", "f16tof32"]),
    (To(Double), &["asdouble"]),
    (To(Int16), &["asint16"]),
    (To(Uint16), &["asuint16"]),
    (To(Float16), &["asfloat16"]),
    (Geometric, &["cross", "dst", "faceforward", "normalize", "reflect", "refract"]),
    (Reduce, &["dot"]),
    (Measure, &["determinant", "distance", "length"]),
    (Fixed(Bool, 1), &[
        "all", "any", "CheckAccessFullyMapped", "IsHelperLane", "QuadAll", "QuadAny", "WaveActiveAllTrue",
        "WaveActiveAnyTrue", "WaveIsFirstLane",
    ]),
    (Fixed(Int, 1), &["dot4add_i8packed"]),
    (Fixed(Uint, 1), &[
        "dot4add_u8packed", "pack_clamp_s8", "pack_clamp_u8", "pack_s8", "pack_u8",
        "WaveActiveCountBits", "WaveGetLaneCount", "WaveGetLaneIndex", "WavePrefixCountBits",
    ]),
    (Fixed(Float, 1), &["dot2add"]),
    (Fixed(Int, 4), &["D3DCOLORtoUBYTE4", "unpack_s8s32"]),
    (Fixed(Uint, 4), &["msad4", "unpack_u8u32", "WaveActiveBallot"]),
    (Fixed(Float, 4), &["lit"]),
    (Wave, &[
        "QuadReadAcrossDiagonal", "QuadReadAcrossX", "QuadReadAcrossY", "QuadReadLaneAt", "WaveActiveBitAnd",
        "WaveActiveBitOr", "WaveActiveBitXor", "WaveActiveMax", "WaveActiveMin", "WaveActiveProduct", "WaveActiveSum",
        "WavePrefixProduct", "WavePrefixSum", "WaveReadLaneAt", "WaveReadLaneFirst",
    ]),
    (Select, &["select"]),
    (Multiply, &["mul"]),
    (Transpose, &["transpose"]),
    (Atomic, &[
        "InterlockedAdd", "InterlockedAnd", "InterlockedCompareExchange", "InterlockedCompareExchangeFloatBitwise",
        "InterlockedCompareStore", "InterlockedCompareStoreFloatBitwise", "InterlockedExchange", "InterlockedMax",
        "InterlockedMin", "InterlockedOr", "InterlockedXor",
    ]),
    (Raw, &["vk_RawBufferLoad", "vk_RawBufferStore"]),
    (Effect, &[
        "AllMemoryBarrier", "AllMemoryBarrierWithGroupSync", "DeviceMemoryBarrier", "DeviceMemoryBarrierWithGroupSync",
        "GroupMemoryBarrier", "GroupMemoryBarrierWithGroupSync",
    ]),
    (Effect, &["AddUint64", "clip", "frexp", "modf", "printf", "sincos", "unpack_s8s16", "unpack_u8u16"]),
];

#[derive(Clone, Copy)]
pub(super) struct Intrinsic {
    pub name: &'static str,
    pub rule: Rule,
}

impl Intrinsic {
    fn all() -> impl Iterator<Item = Self> {
        INTRINSICS.iter().flat_map(|&(rule, names)| names.iter().map(move |&name| Self { name, rule }))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|known| known.name == name)
    }

    pub fn is_pure(self) -> bool {
        !matches!(self.rule, Atomic | Raw | Effect)
    }

    /// Whether it takes a matrix row by row.
    pub fn is_elementwise(self) -> bool {
        matches!(self.rule, Common | Real | To(_) | Wave | Select)
    }

    pub fn result(self, arguments: &[&Type]) -> Type {
        let Some((&first, rest)) = arguments.split_first() else {
            return if let Fixed(scalar, length) = self.rule { Type::vector(scalar, length) } else { Type::Unknown };
        };
        let common = rest.iter().fold(first.common(first), |common, next| common.common(next));
        let real = common.scalar().map(|scalar| if scalar.is_float() { scalar } else { Float });
        let of =
            |scalar: Option<Scalar>, shape: &Type| scalar.map_or(Type::Unknown, |scalar| shape.with_scalar(scalar));
        match (self.rule, arguments) {
            (Common, _) => common,
            (Real | Geometric, _) => of(real, &common),
            (To(scalar), _) => common.with_scalar(scalar),
            (Reduce, _) => of(common.scalar(), &Type::Scalar(Bool)),
            (Measure, _) => of(real, &Type::Scalar(Bool)),
            (Fixed(scalar, length), _) => Type::vector(scalar, length),
            (Wave, _) => first.clone(),
            (Select, [condition, one, other]) => one.common(other).common(&condition.with_scalar(Bool)),
            (Multiply, [left, right]) => {
                of(left.scalar().zip(right.scalar()).map(|(a, b)| a.common(b)), &product(left, right))
            }
            (Transpose, [Type::Matrix(it)]) => Type::Matrix(Matrix { rows: it.columns, columns: it.rows, ..*it }),
            _ => Type::Unknown,
        }
    }
}

/// The shape of what `mul` gives.
fn product(left: &Type, right: &Type) -> Type {
    match (left, right) {
        (Type::Vector(scalar, _), Type::Vector(..)) => Type::Scalar(*scalar),
        (Type::Vector(..), Type::Matrix(right)) => Type::Vector(right.scalar, right.columns),
        (Type::Matrix(left), Type::Vector(..)) => Type::Vector(left.scalar, left.rows),
        (Type::Matrix(left), Type::Matrix(right)) => Type::Matrix(Matrix { columns: right.columns, ..*left }),
        _ => left.common(right),
    }
}

/// Why something of HLSL is not compiled.
#[derive(Clone, Copy)]
pub(crate) enum Lack {
    OtherStage,
    RayTracing,
    Feature,
}

impl Lack {
    pub fn explain(self, name: &str) -> String {
        let why = match self {
            Self::OtherStage => "belongs to a stage that Clang cannot compile",
            Self::RayTracing => "is for ray tracing, which Clang cannot compile",
            Self::Feature => "is not supported",
        };
        format!("`{name}` {why}; {}", crate::interface::WAY_ROUND)
    }
}

#[rustfmt::skip]
const LACKING_TYPES: [(Lack, &[&str]); 3] = [
    (Lack::OtherStage, &["InputPatch", "LineStream", "OutputPatch", "PointStream", "TriangleStream"]),
    (Lack::RayTracing, &["BuiltInTriangleIntersectionAttributes", "RayDesc", "RayQuery", "RaytracingAccelerationStructure"]),
    (Lack::Feature, &[
        "FeedbackTexture2D", "FeedbackTexture2DArray", "RasterizerOrderedBuffer", "RasterizerOrderedByteAddressBuffer",
        "RasterizerOrderedStructuredBuffer", "RasterizerOrderedTexture1D", "RasterizerOrderedTexture1DArray",
        "RasterizerOrderedTexture2D", "RasterizerOrderedTexture2DArray", "RasterizerOrderedTexture3D", "RWTexture2DMS",
        "RWTexture2DMSArray", "sampler1D", "sampler2D", "sampler3D", "samplerCUBE", "string",
    ]),
];

#[rustfmt::skip]
const LACKING_VALUES: [(Lack, &[&str]); 3] = [
    (Lack::OtherStage, &["DispatchMesh", "SetMeshOutputCounts"]),
    (Lack::RayTracing, &[
        "AcceptHitAndEndSearch", "CallShader", "DispatchRaysDimensions", "DispatchRaysIndex", "GeometryIndex", "HitKind",
        "IgnoreHit", "InstanceID", "InstanceIndex", "ObjectRayDirection", "ObjectRayOrigin", "ObjectToWorld3x4",
        "ObjectToWorld4x3", "PrimitiveIndex", "RayFlags", "RayTCurrent", "RayTMin", "ReportHit", "TraceRay",
        "WorldRayDirection", "WorldRayOrigin", "WorldToObject3x4", "WorldToObject4x3",
    ]),
    (Lack::Feature, &[
        "EvaluateAttributeAtSample", "EvaluateAttributeCentroid", "EvaluateAttributeSnapped", "GetAttributeAtVertex",
        "GetRenderTargetSampleCount", "GetRenderTargetSamplePosition", "ResourceDescriptorHeap", "SamplerDescriptorHeap",
        "WaveMatch", "WaveMultiPrefixBitAnd", "WaveMultiPrefixBitOr", "WaveMultiPrefixBitXor", "WaveMultiPrefixCountBits",
        "WaveMultiPrefixProduct", "WaveMultiPrefixSum",
    ]),
];

pub(super) fn is_lacking_type(name: &str) -> bool {
    LACKING_TYPES.iter().any(|row| row.1.contains(&name))
}

pub(super) fn lack(name: &str) -> Option<Lack> {
    LACKING_TYPES.iter().chain(&LACKING_VALUES).find(|row| row.1.contains(&name)).map(|row| row.0)
}

#[cfg(test)]
#[test]
fn the_prelude_has_every_intrinsic() {
    let missing: Vec<_> = Intrinsic::all().map(|it| it.name).filter(|name| !crate::prelude::defines(name)).collect();
    assert_eq!(missing, [""; 0]);
}
