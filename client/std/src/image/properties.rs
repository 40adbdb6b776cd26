//! What an image's type says of it, and the types that follow from that.

use crate::{
    Integer, Scalar, ScalarOrVector, Vector, VectorTruncateInto,
    glam::{IVec2, IVec3, IVec4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4},
};

macro_rules! properties {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u32)]
        #[allow(missing_docs)]
        pub enum $name {
            $($variant),*
        }
    )*};
}

properties! {
    /// Whether it is read, written or both.
    AccessQualifier { ReadOnly, WriteOnly, ReadWrite }
    /// Whether it has layers.
    Arrayed { False, True }
    /// Its shape.
    Dimensionality { OneD, TwoD, ThreeD, Cube, Rect, Buffer, SubpassData }
    /// Whether it holds depths.
    ImageDepth { False, True, Unknown }
    /// Whether each texel has several samples.
    Multisampled { False, True }
    /// Whether it is sampled, rather than read and written. If unknown, one with a format is the latter.
    Sampled { Unknown, Yes, No }
    /// How its texels are stored.
    ImageFormat {
        Unknown, Rgba32f, Rgba16f, R32f, Rgba8, Rgba8Snorm, Rg32f, Rg16f, R11fG11fB10f, R16f, Rgba16, Rgb10A2, Rg16,
        Rg8, R16, R8, Rgba16Snorm, Rg16Snorm, Rg8Snorm, R16Snorm, R8Snorm, Rgba32i, Rgba16i, Rgba8i, R32i, Rg32i,
        Rg16i, Rg8i, R16i, R8i, Rgba32ui, Rgba16ui, Rgba8ui, R32ui, Rgb10A2ui, Rg32ui, Rg16ui, Rg8ui, R16ui, R8ui,
        R64ui, R64i
    }
}

/// The type of an image's channels.
pub trait SampleType<const FORMAT: u32, const COMPONENTS: u32>: Scalar {
    /// A texel.
    type SampleResult: ScalarOrVector;
    /// Two channels.
    type Vec2: ScalarOrVector;
    /// Three channels.
    type Vec3: ScalarOrVector;
    /// Four channels.
    type Vec4: ScalarOrVector + VectorTruncateInto<Self::SampleResult>;
}

macro_rules! sample_types {
    ($($channel:ty),* => $one:ty, $two:ty, $three:ty, $four:ty) => {
        $(sample_types!(@each $channel, [$two, $three, $four] 1 $one, 2 $two, 3 $three, 4 $four);)*
    };
    (@each $channel:ty, [$two:ty, $three:ty, $four:ty] $($count:literal $texel:ty),*) => {$(
        impl<const FORMAT: u32> SampleType<FORMAT, $count> for $channel {
            type SampleResult = $texel;
            type Vec2 = $two;
            type Vec3 = $three;
            type Vec4 = $four;
        }
    )*};
}

sample_types!(f32 => f32, Vec2, Vec3, Vec4);
sample_types!(u8, u16, u32 => u32, UVec2, UVec3, UVec4);
sample_types!(i8, i16, i32 => i32, IVec2, IVec3, IVec4);

/// A position in an image, with its layer last.
pub trait ImageCoordinate<T, const DIM: u32, const ARRAYED: u32>: ScalarOrVector {}

/// The size of an image, with its number of layers last.
pub trait ImageSizeQuery<T, const DIM: u32, const ARRAYED: u32>: ScalarOrVector {}

/// An offset from the fragment's own position.
pub trait ImageCoordinateSubpassData<T, const ARRAYED: u32>: ScalarOrVector {}

impl<V: Vector<I, 2>, I: Integer> ImageCoordinateSubpassData<I, 0> for V {}

/// Each row has a dimension, whether there are layers, and how many lanes that makes.
macro_rules! shapes {
    ($trait:ident: $($dim:ident $arrayed:literal => $lanes:tt),*) => {
        $(shapes!(@one $trait $dim $arrayed $lanes);)*
    };
    (@one $trait:ident $dim:ident $arrayed:literal 1) => {
        impl<S: Scalar> $trait<S, { Dimensionality::$dim as u32 }, $arrayed> for S {}
    };
    (@one $trait:ident $dim:ident $arrayed:literal $lanes:literal) => {
        impl<S: Scalar, V: Vector<S, $lanes>> $trait<S, { Dimensionality::$dim as u32 }, $arrayed> for V {}
    };
}

shapes!(ImageCoordinate: OneD 0 => 1, OneD 1 => 2, TwoD 0 => 2, TwoD 1 => 3, ThreeD 0 => 3, ThreeD 1 => 4);
shapes!(ImageCoordinate: Cube 0 => 3, Cube 1 => 4, Rect 0 => 2, Rect 1 => 3, Buffer 0 => 1);
shapes!(ImageSizeQuery: OneD 0 => 1, OneD 1 => 2, TwoD 0 => 2, TwoD 1 => 3, ThreeD 0 => 3);
shapes!(ImageSizeQuery: Cube 0 => 2, Cube 1 => 3, Rect 0 => 2, Rect 1 => 3, Buffer 0 => 1);
