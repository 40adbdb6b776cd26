//! Vectors, and values that are made of them.

use core::num::NonZeroUsize;

use crate::{Scalar, glam};

/// A scalar or a vector.
///
/// # Safety
///
/// It starts with `N` values of `Scalar`, from 1 to 4, and any such values make a valid one.
pub unsafe trait ScalarOrVector: ScalarComposite + Default {
    /// The type of its lanes.
    type Scalar: Scalar;
    /// How many lanes it has.
    const N: NonZeroUsize;
}

/// A vector of `N` lanes of `T`.
///
/// # Safety
///
/// `N` is that of its [`ScalarOrVector`].
pub unsafe trait Vector<T: Scalar, const N: usize>: ScalarOrVector<Scalar = T> {}

/// A value that a subgroup operation can take part by part. It can be derived.
pub trait ScalarComposite: Copy + Send + Sync + 'static {
    /// The value whose parts are what `transform` makes of this one's.
    fn transform<F: ScalarOrVectorTransform>(self, transform: &mut F) -> Self;
}

/// An operation on each part of a [`ScalarComposite`].
pub trait ScalarOrVectorTransform {
    /// On any part.
    fn transform<T: ScalarOrVector>(&mut self, value: T) -> T;

    /// On a scalar.
    #[inline(always)]
    fn transform_scalar<T: Scalar>(&mut self, value: T) -> T {
        self.transform(value)
    }

    /// On a vector.
    #[inline(always)]
    fn transform_vector<V: Vector<S, N>, S: Scalar, const N: usize>(&mut self, value: V) -> V {
        self.transform(value)
    }
}

impl<T: ScalarComposite, const N: usize> ScalarComposite for [T; N] {
    #[inline(always)]
    fn transform<F: ScalarOrVectorTransform>(mut self, transform: &mut F) -> Self {
        for element in &mut self {
            *element = element.transform(transform);
        }
        self
    }
}

/// Keeps the first lanes.
pub trait VectorTruncateInto<T> {
    /// As many lanes as `T` has.
    fn truncate_into(self) -> T;
}

impl<V: ScalarOrVector, T: ScalarOrVector<Scalar = V::Scalar>> VectorTruncateInto<T> for V {
    #[inline(always)]
    fn truncate_into(self) -> T {
        const { assert!(T::N.get() <= V::N.get(), "a vector cannot be truncated to a longer one") };
        let mut short = T::default();
        as_lanes_mut(&mut short).copy_from_slice(&as_lanes(&self)[..T::N.get()]);
        short
    }
}

#[inline(always)]
pub(crate) fn as_lanes<T: ScalarOrVector>(value: &T) -> &[T::Scalar] {
    // SAFETY: the trait promises these lanes.
    unsafe { core::slice::from_raw_parts((&raw const *value).cast(), T::N.get()) }
}

#[inline(always)]
pub(crate) fn as_lanes_mut<T: ScalarOrVector>(value: &mut T) -> &mut [T::Scalar] {
    // SAFETY: the trait promises these lanes, and that they may have any values.
    unsafe { core::slice::from_raw_parts_mut((&raw mut *value).cast(), T::N.get()) }
}

macro_rules! vectors {
    ($($scalar:ty: $($vector:ident $lanes:literal),*;)*) => {$($(
        impl ScalarComposite for glam::$vector {
            #[inline(always)]
            fn transform<F: ScalarOrVectorTransform>(self, transform: &mut F) -> Self {
                transform.transform_vector(self)
            }
        }

        // SAFETY: glam's vectors are `repr(C)` or SIMD, and start with their lanes.
        unsafe impl ScalarOrVector for glam::$vector {
            type Scalar = $scalar;
            const N: NonZeroUsize = NonZeroUsize::new($lanes).unwrap();
        }

        // SAFETY: as above.
        unsafe impl Vector<$scalar, $lanes> for glam::$vector {}
    )*)*};
}

vectors! {
    f32: Vec2 2, Vec3 3, Vec3A 3, Vec4 4;
    f64: DVec2 2, DVec3 3, DVec4 4;
    u32: UVec2 2, UVec3 3, UVec4 4;
    i32: IVec2 2, IVec3 3, IVec4 4;
    bool: BVec2 2, BVec3 3, BVec4 4;
}
