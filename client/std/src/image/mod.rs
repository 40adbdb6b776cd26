//! Images and samplers.

mod properties;
pub mod sample_with;
mod texels;

use core::marker::PhantomData;

pub use self::properties::*;
use self::{
    sample_with::{bias, lod},
    texels::{Detail, Implicit, Texture, Which, floats, gradients, project, words},
};
pub use crate::Image;
use crate::{Float, Integer, glam::Vec2};

/// The type of an image: `Image!(2D, type = f32, sampled)`, `Image!(2D, format = rgba8, sampled = false)`.
///
/// It takes `1D`, `2D`, `3D`, `cube`, `buffer` or `subpass`, a `type` or a `format`, and any of `sampled`, `arrayed`,
/// `multisampled`, `depth` and `components = N`.
#[macro_export]
macro_rules! Image {
    ($($property:tt)*) => { $crate::__private::image_type!($crate $($property)*) };
}

/// How an image is filtered and addressed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sampler {
    handle: u32,
}

/// An image. [`Image!`] writes its parameters, which are the numbers of the enums in this module.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Image<
    SampledType: SampleType<FORMAT, COMPONENTS>,
    const DIM: u32,
    const DEPTH: u32,
    const ARRAYED: u32,
    const MULTISAMPLED: u32,
    const SAMPLED: u32,
    const FORMAT: u32,
    const COMPONENTS: u32,
> {
    handle: u32,
    channel: PhantomData<SampledType>,
}

/// An image and a sampler in one descriptor.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SampledImage<I> {
    image: I,
}

macro_rules! aliases {
    ($($plain:ident, $layered:ident, $storage:ident: $channel:ty, $dim:literal;)*) => {$(
        /// A sampled image.
        pub type $plain = Image<$channel, $dim, 2, 0, 0, 1, 0, 4>;
        /// A sampled image with layers.
        pub type $layered = Image<$channel, $dim, 2, 1, 0, 1, 0, 4>;
        /// An image that is read and written.
        pub type $storage = Image<$channel, $dim, 2, 0, 0, 2, 0, 4>;
    )*};
}

aliases! {
    Image1d, Image1dArray, StorageImage1d: f32, 0;
    Image2d, Image2dArray, StorageImage2d: f32, 1;
    Image3d, Image3dArray, StorageImage3d: f32, 2;
    Image1dU, Image1dUArray, StorageImage1dU: u32, 0;
    Image2dU, Image2dUArray, StorageImage2dU: u32, 1;
    Image3dU, Image3dUArray, StorageImage3dU: u32, 2;
    Image1dI, Image1dIArray, StorageImage1dI: i32, 0;
    Image2dI, Image2dIArray, StorageImage2dI: i32, 1;
    Image3dI, Image3dIArray, StorageImage3dI: i32, 2;
}

/// A sampled cube.
pub type Cubemap = Image<f32, { Dimensionality::Cube as u32 }, 2, 0, 0, 1, 0, 4>;

/// An `impl` for images, which is generic over the listed parameters as well as over those that no method depends on.
macro_rules! for_images {
    (<$($free:ident),*> $image:ty { $($methods:tt)* }) => {
        impl<T: SampleType<FORMAT, COMPONENTS>, const DEPTH: u32, const FORMAT: u32, const COMPONENTS: u32, $(const $free: u32),*>
            $image { $($methods)* }
    };
}

/// The methods that sample. An image's take a `$sampler`, and those of one with its own do not.
macro_rules! sampling {
    ($($sampler:ident)?) => {
        /// The filtered texel, at the level of detail that the coordinate's derivatives give.
        #[inline(always)]
        pub fn sample<F: Float>(&self, $($sampler: Sampler,)? coordinate: impl ImageCoordinate<F, DIM, ARRAYED>) -> T::SampleResult {
            Implicit.sample(self.texture($($sampler)?), floats(coordinate))
        }

        /// The same, with a bias added to the level.
        #[inline(always)]
        pub fn sample_bias<F: Float>(
            &self, $($sampler: Sampler,)? coordinate: impl ImageCoordinate<F, DIM, ARRAYED>, level_bias: f32,
        ) -> T::SampleResult {
            bias(level_bias).sample(self.texture($($sampler)?), floats(coordinate))
        }

        /// The filtered texel at a level.
        #[inline(always)]
        pub fn sample_by_lod<F: Float>(
            &self, $($sampler: Sampler,)? coordinate: impl ImageCoordinate<F, DIM, ARRAYED>, level: f32,
        ) -> T::SampleResult {
            lod(level).sample(self.texture($($sampler)?), floats(coordinate))
        }

        /// The filtered texel for these derivatives.
        #[inline(always)]
        pub fn sample_by_gradient<F: Float>(
            &self, $($sampler: Sampler,)? coordinate: impl ImageCoordinate<F, DIM, ARRAYED>,
            dx: impl ImageCoordinate<F, DIM, 0>, dy: impl ImageCoordinate<F, DIM, 0>,
        ) -> T::SampleResult {
            gradients(dx, dy).sample(self.texture($($sampler)?), floats(coordinate))
        }

        /// How much of the filter passes the sampler's comparison with `reference`.
        #[inline(always)]
        pub fn sample_depth_reference<F: Float>(
            &self, $($sampler: Sampler,)? coordinate: impl ImageCoordinate<F, DIM, ARRAYED>, reference: f32,
        ) -> T {
            Implicit.compare(self.texture($($sampler)?), floats(coordinate), reference)
        }

        /// The same, at a level.
        #[inline(always)]
        pub fn sample_depth_reference_by_lod<F: Float>(
            &self, $($sampler: Sampler,)? coordinate: impl ImageCoordinate<F, DIM, ARRAYED>, reference: f32, level: f32,
        ) -> T {
            lod(level).compare(self.texture($($sampler)?), floats(coordinate), reference)
        }

        /// The same, for these derivatives.
        #[inline(always)]
        pub fn sample_depth_reference_by_gradient<F: Float>(
            &self, $($sampler: Sampler,)? coordinate: impl ImageCoordinate<F, DIM, ARRAYED>, reference: f32,
            dx: impl ImageCoordinate<F, DIM, 0>, dy: impl ImageCoordinate<F, DIM, 0>,
        ) -> T {
            gradients(dx, dy).compare(self.texture($($sampler)?), floats(coordinate), reference)
        }

        /// One channel of the four texels that a linear filter would blend.
        #[inline(always)]
        pub fn gather<F: Float>(
            &self, $($sampler: Sampler,)? coordinate: impl ImageCoordinate<F, DIM, ARRAYED>, component: u32,
        ) -> T::Vec4 {
            texels::gather(self.texture($($sampler)?), floats(coordinate), component)
        }

        /// The level that would be read, and the level of detail before it is clamped.
        #[inline(always)]
        pub fn query_lod(&self, $($sampler: Sampler,)? coordinate: impl ImageCoordinate<f32, DIM, 0>) -> Vec2 {
            texels::level_of_detail(self.texture($($sampler)?), floats(coordinate)).into()
        }
    };
}

/// The methods that need no sampler.
macro_rules! querying {
    () => {
        /// One texel of the first level.
        #[inline(always)]
        pub fn fetch<I: Integer>(&self, coordinate: impl ImageCoordinate<I, DIM, ARRAYED>) -> T::SampleResult {
            self.fetch_with_lod(coordinate, 0)
        }

        /// One texel of a level.
        #[inline(always)]
        pub fn fetch_with_lod<I: Integer>(
            &self,
            coordinate: impl ImageCoordinate<I, DIM, ARRAYED>,
            level: u32,
        ) -> T::SampleResult {
            texels::fetch(self.handle(), words(coordinate), ARRAYED, level)
        }

        /// How many levels it has.
        #[inline(always)]
        pub fn query_levels(&self) -> u32 {
            texels::size_and_levels::<u32>(self.handle(), 0).1
        }

        /// The size of its first level.
        #[inline(always)]
        pub fn query_size<Size: ImageSizeQuery<u32, DIM, ARRAYED>>(&self) -> Size {
            texels::size(self.handle())
        }

        /// The size of a level.
        #[inline(always)]
        pub fn query_size_lod<Size: ImageSizeQuery<u32, DIM, ARRAYED>>(&self, level: u32) -> Size {
            texels::size_and_levels(self.handle(), level).0
        }

        /// How many samples each texel of a multisampled image has.
        #[inline(always)]
        pub fn query_samples(&self) -> u32 {
            texels::samples(self.handle())
        }
    };
}

for_images!(<DIM, ARRAYED, MULTISAMPLED, SAMPLED> Image<T, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT, COMPONENTS> {
    #[inline(always)]
    fn handle(&self) -> u32 {
        self.handle
    }

    #[inline(always)]
    fn texture(&self, sampler: Sampler) -> Texture {
        Texture(self.handle, sampler.handle)
    }

    sampling!(sampler);
    querying!();

    /// One texel of a storage image.
    #[inline(always)]
    pub fn read<I: Integer>(&self, coordinate: impl ImageCoordinate<I, DIM, ARRAYED>) -> T::SampleResult {
        texels::read(self.handle, words(coordinate))
    }

    /// Writes one texel of a storage image.
    ///
    /// # Safety
    ///
    /// No other invocation touches the texel meanwhile.
    #[inline(always)]
    pub unsafe fn write<I: Integer>(&self, coordinate: impl ImageCoordinate<I, DIM, ARRAYED>, texel: impl crate::ScalarOrVector<Scalar = T>) {
        texels::write(self.handle, words(coordinate), texel);
    }

    /// The fragment's own texel of an input attachment. Vulkan has no other, so the offset is not looked at.
    #[inline(always)]
    pub fn read_subpass<I: Integer>(&self, _offset: impl ImageCoordinateSubpassData<I, ARRAYED>) -> T::SampleResult {
        texels::read(self.handle, words(crate::glam::UVec2::ZERO))
    }
});

for_images!(<DIM, ARRAYED, MULTISAMPLED, SAMPLED>
    SampledImage<Image<T, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT, COMPONENTS>> {
    #[inline(always)]
    fn handle(&self) -> u32 {
        self.image.handle
    }

    #[inline(always)]
    fn texture(&self) -> Texture {
        Texture(self.image.handle, self.image.handle)
    }

    sampling!();
    querying!();
});

// Each of these divides its coordinate, and its reference, by the coordinate's last lane.
for_images!(<DIM, SAMPLED> Image<T, DIM, DEPTH, 0, 0, SAMPLED, FORMAT, COMPONENTS> {
    /// As [`Self::sample`], projected.
    #[inline(always)]
    pub fn sample_with_project_coordinate<F: Float>(&self, sampler: Sampler, coordinate: impl ImageCoordinate<F, DIM, 1>) -> T::SampleResult {
        Implicit.sample(self.texture(sampler), project(coordinate).0)
    }

    /// As [`Self::sample_by_lod`], projected.
    #[inline(always)]
    pub fn sample_with_project_coordinate_by_lod<F: Float>(
        &self, sampler: Sampler, coordinate: impl ImageCoordinate<F, DIM, 1>, level: f32,
    ) -> T::Vec4 {
        lod(level).sample(self.texture(sampler), project(coordinate).0)
    }

    /// As [`Self::sample_by_gradient`], projected.
    #[inline(always)]
    pub fn sample_with_project_coordinate_by_gradient<F: Float>(
        &self, sampler: Sampler, coordinate: impl ImageCoordinate<F, DIM, 1>,
        dx: impl ImageCoordinate<F, DIM, 0>, dy: impl ImageCoordinate<F, DIM, 0>,
    ) -> T::Vec4 {
        gradients(dx, dy).sample(self.texture(sampler), project(coordinate).0)
    }

    /// As [`Self::sample_depth_reference`], projected.
    #[inline(always)]
    pub fn sample_depth_reference_with_project_coordinate<F: Float>(
        &self, sampler: Sampler, coordinate: impl ImageCoordinate<F, DIM, 1>, reference: f32,
    ) -> T {
        let (at, divisor) = project(coordinate);
        Implicit.compare(self.texture(sampler), at, reference / divisor)
    }

    /// As [`Self::sample_depth_reference_by_lod`], projected.
    #[inline(always)]
    pub fn sample_depth_reference_with_project_coordinate_by_lod<F: Float>(
        &self, sampler: Sampler, coordinate: impl ImageCoordinate<F, DIM, 1>, reference: f32, level: f32,
    ) -> T {
        let (at, divisor) = project(coordinate);
        lod(level).compare(self.texture(sampler), at, reference / divisor)
    }

    /// As [`Self::sample_depth_reference_by_gradient`], projected.
    #[inline(always)]
    pub fn sample_depth_reference_with_project_coordinate_by_gradient<F: Float>(
        &self, sampler: Sampler, coordinate: impl ImageCoordinate<F, DIM, 1>, reference: f32,
        dx: impl ImageCoordinate<F, DIM, 0>, dy: impl ImageCoordinate<F, DIM, 0>,
    ) -> T {
        let (at, divisor) = project(coordinate);
        gradients(dx, dy).compare(self.texture(sampler), at, reference / divisor)
    }
});

/// An image's methods with the operands of [`sample_with`].
pub trait ImageWithMethods<
    T: SampleType<FORMAT, COMPONENTS>,
    const DIM: u32,
    const ARRAYED: u32,
    const FORMAT: u32,
    const COMPONENTS: u32,
>
{
    #[doc(hidden)]
    fn raw_handle(&self) -> u32;

    /// One texel of a level, or one sample.
    #[inline(always)]
    fn fetch_with<I: Integer>(
        &self,
        coordinate: impl ImageCoordinate<I, DIM, ARRAYED>,
        params: impl Which,
    ) -> T::SampleResult {
        texels::fetch(self.raw_handle(), words(coordinate), ARRAYED, params.number())
    }

    /// As [`Image::sample`].
    #[inline(always)]
    fn sample_with<F: Float>(
        &self,
        sampler: Sampler,
        coordinate: impl ImageCoordinate<F, DIM, ARRAYED>,
        params: impl Detail,
    ) -> T::SampleResult {
        params.sample(Texture(self.raw_handle(), sampler.handle), floats(coordinate))
    }

    /// As [`Image::sample_depth_reference`].
    #[inline(always)]
    fn sample_depth_reference_with<F: Float>(
        &self,
        sampler: Sampler,
        coordinate: impl ImageCoordinate<F, DIM, ARRAYED>,
        reference: f32,
        params: impl Detail,
    ) -> T {
        params.compare(Texture(self.raw_handle(), sampler.handle), floats(coordinate), reference)
    }

    /// As [`Image::sample_with_project_coordinate`].
    #[inline(always)]
    fn sample_with_project_coordinate_with<F: Float>(
        &self,
        sampler: Sampler,
        coordinate: impl ImageCoordinate<F, DIM, 1>,
        params: impl Detail,
    ) -> T::SampleResult {
        params.sample(Texture(self.raw_handle(), sampler.handle), project(coordinate).0)
    }

    /// As [`Image::sample_depth_reference_with_project_coordinate`].
    #[inline(always)]
    fn sample_depth_reference_with_project_coordinate_with<F: Float>(
        &self,
        sampler: Sampler,
        coordinate: impl ImageCoordinate<F, DIM, 1>,
        reference: f32,
        params: impl Detail,
    ) -> T {
        let (at, divisor) = project(coordinate);
        params.compare(Texture(self.raw_handle(), sampler.handle), at, reference / divisor)
    }
}

impl<
    T: SampleType<FORMAT, COMPONENTS>,
    const DIM: u32,
    const DEPTH: u32,
    const ARRAYED: u32,
    const MULTISAMPLED: u32,
    const SAMPLED: u32,
    const FORMAT: u32,
    const COMPONENTS: u32,
> ImageWithMethods<T, DIM, ARRAYED, FORMAT, COMPONENTS>
    for Image<T, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT, COMPONENTS>
{
    #[inline(always)]
    fn raw_handle(&self) -> u32 {
        self.handle
    }
}
