//! The operations on images, for any type of image.

use super::sample_with::{NoneTy, SampleParams, SomeTy};
use crate::{
    Scalar, ScalarOrVector,
    operation::{NOTHING, direct, lanes, whole},
    vector::{as_lanes, as_lanes_mut},
};

/// The first `count` of four lanes.
#[derive(Clone, Copy)]
pub struct Lanes<S> {
    values: [S; 4],
    count: u32,
}

impl<S: Scalar> Lanes<S> {
    #[inline(always)]
    fn new<V: ScalarOrVector>(vector: V, convert: impl Fn(V::Scalar) -> S) -> Self {
        let lane = |index: usize| as_lanes(&vector).get(index).map_or(S::default(), |&lane| convert(lane));
        Self { values: [lane(0), lane(1), lane(2), lane(3)], count: V::N.get() as u32 }
    }
}

/// It points to a copy. A count beside the values would be in memory with them, and no longer a constant.
macro_rules! operand {
    ($lanes:ident) => {
        lanes({ $lanes.values }.as_ptr(), $lanes.count)
    };
}

#[inline(always)]
pub fn floats(vector: impl ScalarOrVector) -> Lanes<f32> {
    Lanes::new(vector, Scalar::to_float)
}

#[inline(always)]
pub fn words(vector: impl ScalarOrVector) -> Lanes<u32> {
    Lanes::new(vector, Scalar::to_word)
}

/// A position divided by its last lane, and that lane.
#[inline(always)]
pub fn project(vector: impl ScalarOrVector) -> (Lanes<f32>, f32) {
    let Lanes { values: values @ [x, y, z, _], count } = floats(vector);
    let divisor = values[count as usize - 1];
    (Lanes { values: [x / divisor, y / divisor, z / divisor, 0.0], count: count - 1 }, divisor)
}

/// The handles of an image and of its sampler.
#[derive(Clone, Copy)]
pub struct Texture(pub u32, pub u32);

/// How the level of detail is chosen. Each way has its own type, so that its operation is a constant.
pub trait Detail {
    fn sample<R: ScalarOrVector>(self, texture: Texture, at: Lanes<f32>) -> R;
    fn compare<R: ScalarOrVector>(self, texture: Texture, at: Lanes<f32>, reference: f32) -> R;
}

pub struct Implicit;

macro_rules! details {
    ($([$($generics:tt)*] $ty:ty: $plain:literal, $comparing:literal, |$this:pat_param| $($operand:ident = $value:expr),*;)*) => {$(
        impl<$($generics)*> Detail for $ty {
            #[inline(always)]
            fn sample<R: ScalarOrVector>(self, Texture(image, sampler): Texture, at: Lanes<f32>) -> R {
                let $this = self;
                $(let $operand = floats($value);)*
                compute!($plain, direct(image), direct(sampler), operand!(at) $(, operand!($operand))*)
            }

            #[inline(always)]
            fn compare<R: ScalarOrVector>(self, Texture(image, sampler): Texture, at: Lanes<f32>, reference: f32) -> R {
                let $this = self;
                $(let $operand = floats($value);)*
                compute!($comparing, direct(image), direct(sampler), operand!(at), whole(&reference) $(, operand!($operand))*)
            }
        }
    )*};
}

details! {
    [] Implicit: c"resource.sample", c"resource.samplecmp", |_|;
    [B: Scalar] SampleParams<SomeTy<B>, NoneTy, NoneTy, NoneTy>:
        c"resource.samplebias", c"resource.samplecmpbias", |params| bias = params.bias.0;
    [L: Scalar] SampleParams<NoneTy, SomeTy<L>, NoneTy, NoneTy>:
        c"resource.samplelevel", c"resource.samplecmplevel", |params| level = params.lod.0;
    [X: ScalarOrVector, Y: ScalarOrVector] SampleParams<NoneTy, NoneTy, SomeTy<(X, Y)>, NoneTy>:
        c"resource.samplegrad", c"resource.samplecmpgrad", |params| across = params.grad.0.0, down = params.grad.0.1;
}

#[inline(always)]
pub fn gradients<X, Y>(across: X, down: Y) -> SampleParams<NoneTy, NoneTy, SomeTy<(X, Y)>, NoneTy> {
    SampleParams { bias: NoneTy, lod: NoneTy, grad: SomeTy((across, down)), sample_index: NoneTy }
}

/// What names a level, or a sample of a multisampled image.
pub trait Which {
    fn number(self) -> u32;
}

impl<L: Scalar> Which for SampleParams<NoneTy, SomeTy<L>, NoneTy, NoneTy> {
    #[inline(always)]
    fn number(self) -> u32 {
        self.lod.0.to_word()
    }
}

impl<S: Scalar> Which for SampleParams<NoneTy, NoneTy, NoneTy, SomeTy<S>> {
    #[inline(always)]
    fn number(self) -> u32 {
        self.sample_index.0.to_word()
    }
}

#[inline(always)]
pub fn gather<R: ScalarOrVector>(Texture(image, sampler): Texture, at: Lanes<f32>, channel: u32) -> R {
    // The channel must be a constant. If it is one already, the other arms go away.
    macro_rules! of {
        ($channel:literal) => {
            compute!(c"resource.gather", direct(image), direct(sampler), operand!(at), direct($channel))
        };
    }
    match channel {
        0 => of!(0u32),
        1 => of!(1u32),
        2 => of!(2u32),
        _ => of!(3u32),
    }
}

#[inline(always)]
pub fn fetch<R: ScalarOrVector>(image: u32, at: Lanes<u32>, layers: u32, which: u32) -> R {
    let offset = Lanes { values: [0u32; 4], count: at.count - layers };
    compute!(c"resource.load.level", direct(image), operand!(at), direct(which), operand!(offset))
}

#[inline(always)]
pub fn read<R: ScalarOrVector>(image: u32, at: Lanes<u32>) -> R {
    compute!(c"resource.load.typedbuffer", direct(image), operand!(at))
}

#[inline(always)]
pub fn write<T: ScalarOrVector>(image: u32, at: Lanes<u32>, texel: T) {
    // Vulkan wants every channel of the image, which may have more than its type here says.
    let texel = Lanes { count: 4, ..Lanes::new(texel, |channel| channel) };
    crate::__operate!(c"resource.store.typedbuffer", NOTHING, direct(image), operand!(at), operand!(texel));
}

#[inline(always)]
pub fn level_of_detail(Texture(image, sampler): Texture, at: Lanes<f32>) -> [f32; 2] {
    let (image, sampler) = (direct(image), direct(sampler));
    [
        compute!(c"resource.calculate.lod", image, sampler, operand!(at)),
        compute!(c"resource.calculate.lod.unclamped", image, sampler, operand!(at)),
    ]
}

/// `R` has lanes of `u32`.
#[inline(always)]
pub fn size<R: ScalarOrVector>(image: u32) -> R {
    let name = const {
        [c"resource.getdimensions.x", c"resource.getdimensions.xy", c"resource.getdimensions.xyz"][R::N.get() - 1]
    };
    compute!(name, direct(image))
}

/// The size of a level, and the number of levels. `R` has lanes of `u32`.
#[inline(always)]
pub fn size_and_levels<R: ScalarOrVector>(image: u32, level: u32) -> (R, u32) {
    const NAMES: [&core::ffi::CStr; 3] =
        [c"resource.getdimensions.levels.x", c"resource.getdimensions.levels.xy", c"resource.getdimensions.levels.xyz"];
    let (mut all, count) = ([R::Scalar::default(); 4], R::N.get());
    crate::__operate!(
        const { NAMES[R::N.get() - 1] },
        lanes(all.as_mut_ptr(), count as u32 + 1),
        direct(image),
        direct(level)
    );
    let mut size = R::default();
    as_lanes_mut(&mut size).copy_from_slice(&all[..count]);
    (size, all[count].to_word())
}

#[inline(always)]
pub fn samples(image: u32) -> u32 {
    let size_and_samples: crate::glam::UVec3 = compute!(c"resource.getdimensions.ms.xy", direct(image));
    size_and_samples.z
}
