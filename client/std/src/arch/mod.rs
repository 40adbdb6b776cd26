//! The GPU's own instructions.

mod atomics;
mod barriers;
mod derivatives;
mod stages;
mod subgroup;

pub use self::{atomics::*, barriers::*, derivatives::*, stages::*, subgroup::*};
use crate::{
    Scalar, SignedInteger, UnsignedInteger, Vector,
    glam::UVec2,
    operation::{IS_GPU, direct},
    vector::{as_lanes, as_lanes_mut},
};

/// A vector of Booleans, as a comparison gives it.
pub trait Mask: Copy {
    /// Whether any lane is true.
    fn any(self) -> bool;
    /// Whether every lane is true.
    fn all(self) -> bool;
}

macro_rules! masks {
    ($($mask:ident),*) => {$(
        impl Mask for crate::glam::$mask {
            #[inline]
            fn any(self) -> bool {
                Self::any(self)
            }

            #[inline]
            fn all(self) -> bool {
                Self::all(self)
            }
        }
    )*};
}

masks!(BVec2, BVec3, BVec3A, BVec4, BVec4A);

/// Whether any lane is true.
#[inline]
pub fn any(vector: impl Mask) -> bool {
    vector.any()
}

/// Whether every lane is true.
#[inline]
pub fn all(vector: impl Mask) -> bool {
    vector.all()
}

/// One lane.
///
/// # Safety
///
/// `index` is below `N`.
#[inline]
pub unsafe fn vector_extract_dynamic<T: Scalar, const N: usize>(vector: impl Vector<T, N>, index: usize) -> T {
    // SAFETY: the caller promises it.
    unsafe { *as_lanes(&vector).get_unchecked(index) }
}

/// The vector with one lane replaced.
///
/// # Safety
///
/// `index` is below `N`.
#[inline]
pub unsafe fn vector_insert_dynamic<T: Scalar, V: Vector<T, N>, const N: usize>(
    mut vector: V,
    index: usize,
    element: T,
) -> V {
    // SAFETY: the caller promises it.
    unsafe { *as_lanes_mut(&mut vector).get_unchecked_mut(index) = element };
    vector
}

/// Marks an index into an array of descriptors as one in which invocations may differ.
#[inline(always)]
pub fn non_uniform(index: usize) -> usize {
    let marked: u32 = if IS_GPU { compute!(c"resource.nonuniformindex", direct(index as u32)) } else { return index };
    marked as usize
}

/// The clock of a subgroup or of the device.
#[inline(always)]
pub fn read_clock_khr<const SCOPE: u32>() -> u64 {
    let words = read_clock_uvec2_khr::<SCOPE>();
    u64::from(words.y) << 32 | u64::from(words.x)
}

/// The same, as its low word and its high one.
#[inline(always)]
pub fn read_clock_uvec2_khr<const SCOPE: u32>() -> UVec2 {
    compute!(c"read.clock", direct(SCOPE))
}

macro_rules! extremes {
    ($($name:ident: $kind:ident, $method:ident;)*) => {$(
        #[doc = concat!("The same as [`Ord::", stringify!($method), "`].")]
        #[inline]
        pub fn $name<T: $kind>(a: T, b: T) -> T {
            a.$method(b)
        }
    )*};
}

extremes! {
    unsigned_min: UnsignedInteger, min;
    unsigned_max: UnsignedInteger, max;
    signed_min: SignedInteger, min;
    signed_max: SignedInteger, max;
}

/// Indexing with no check of the bounds.
pub trait IndexUnchecked<T> {
    /// One element.
    ///
    /// # Safety
    ///
    /// `index` is below the length.
    unsafe fn index_unchecked(&self, index: usize) -> &T;

    /// One element.
    ///
    /// # Safety
    ///
    /// `index` is below the length.
    unsafe fn index_unchecked_mut(&mut self, index: usize) -> &mut T;
}

macro_rules! index_unchecked {
    ($($header:tt)*) => {
        $($header)* {
            #[inline]
            unsafe fn index_unchecked(&self, index: usize) -> &T {
                // SAFETY: the caller promises it.
                unsafe { self.get_unchecked(index) }
            }

            #[inline]
            unsafe fn index_unchecked_mut(&mut self, index: usize) -> &mut T {
                // SAFETY: the caller promises it.
                unsafe { self.get_unchecked_mut(index) }
            }
        }
    };
}

index_unchecked!(impl<T> IndexUnchecked<T> for [T]);
index_unchecked!(impl<T, const N: usize> IndexUnchecked<T> for [T; N]);
