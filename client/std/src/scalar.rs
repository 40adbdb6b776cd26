//! The kinds of scalar that operations take.

use core::num::NonZeroUsize;

use crate::{ScalarComposite, ScalarOrVector, ScalarOrVectorTransform};

/// A Boolean, an integer of up to 64 bits, or a float.
///
/// # Safety
///
/// Only this crate implements it and the traits below it.
pub unsafe trait Scalar: ScalarOrVector<Scalar = Self> {
    /// Its width, and 0x100 for a float.
    #[doc(hidden)]
    const CODE: u32;

    /// As `as` converts it.
    #[doc(hidden)]
    fn to_word(self) -> u32;

    #[doc(hidden)]
    fn to_float(self) -> f32;
}

/// An integer or a float.
///
/// # Safety
///
/// As for [`Scalar`].
pub unsafe trait Number: Scalar {}

/// An integer of up to 64 bits.
///
/// # Safety
///
/// As for [`Scalar`].
pub unsafe trait Integer: num_traits::PrimInt + Number {
    /// In bits.
    const WIDTH: usize;
    /// Whether it can be negative.
    const SIGNED: bool;
}

/// `i8` to `i64`.
///
/// # Safety
///
/// As for [`Scalar`].
pub unsafe trait SignedInteger: num_traits::Signed + Integer {}

/// `u8` to `u64`.
///
/// # Safety
///
/// As for [`Scalar`].
pub unsafe trait UnsignedInteger: num_traits::Unsigned + Integer {}

/// `f32` or `f64`.
///
/// # Safety
///
/// As for [`Scalar`].
pub unsafe trait Float: num_traits::Float + Number {
    /// In bits.
    const WIDTH: usize;
}

macro_rules! scalar {
    ($ty:ty, $code:expr, $number:ty) => {
        impl ScalarComposite for $ty {
            #[inline(always)]
            fn transform<F: ScalarOrVectorTransform>(self, transform: &mut F) -> Self {
                transform.transform_scalar(self)
            }
        }

        // SAFETY: it is its own one lane.
        unsafe impl ScalarOrVector for $ty {
            type Scalar = Self;
            const N: NonZeroUsize = NonZeroUsize::MIN;
        }

        // SAFETY: the code is its own.
        unsafe impl Scalar for $ty {
            const CODE: u32 = $code;

            #[inline(always)]
            fn to_word(self) -> u32 {
                <$number>::from(self) as u32
            }

            #[inline(always)]
            fn to_float(self) -> f32 {
                <$number>::from(self) as f32
            }
        }
    };
}

macro_rules! integers {
    ($sign:ident: $($ty:ty),*) => {$(
        scalar!($ty, <$ty>::BITS, $ty);
        // SAFETY: it is one.
        unsafe impl Number for $ty {}
        // SAFETY: it is one.
        unsafe impl $sign for $ty {}
        // SAFETY: it is one.
        unsafe impl Integer for $ty {
            const WIDTH: usize = <$ty>::BITS as usize;
            const SIGNED: bool = <$ty>::MIN != 0;
        }
    )*};
}

macro_rules! floats {
    ($($ty:ty: $bits:literal),*) => {$(
        scalar!($ty, 0x100 | $bits, $ty);
        // SAFETY: it is one.
        unsafe impl Number for $ty {}
        // SAFETY: it is one.
        unsafe impl Float for $ty {
            const WIDTH: usize = $bits;
        }
    )*};
}

scalar!(bool, 1, u8);
integers!(UnsignedInteger: u8, u16, u32, u64);
integers!(SignedInteger: i8, i16, i32, i64);
floats!(f32: 32, f64: 64);
