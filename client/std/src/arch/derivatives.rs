//! How values differ between neighbouring pixels.

use crate::{
    ScalarOrVector,
    glam::{Vec2, Vec3, Vec3A, Vec4},
    operation::unary,
};

macro_rules! derivatives {
    ($($(#[$doc:meta])* $method:ident, $function:ident: $operation:literal;)*) => {
        /// A float or a vector of them. A fine derivative is the pixel's own, and a coarse one may be its quad's.
        pub trait Derivative: ScalarOrVector<Scalar = f32> {
            $($(#[$doc])*
            #[inline(always)]
            fn $method(self) -> Self {
                unary($operation, self)
            })*

            /// The sum of the sizes of both fine derivatives.
            #[inline(always)]
            fn fwidth_fine(self) -> Self {
                self.dfdx_fine().add_sizes(self.dfdy_fine())
            }

            /// The sum of the sizes of both coarse derivatives.
            #[inline(always)]
            fn fwidth_coarse(self) -> Self {
                self.dfdx_coarse().add_sizes(self.dfdy_coarse())
            }

            #[doc(hidden)]
            fn add_sizes(self, other: Self) -> Self;
        }

        $(#[doc = concat!("The older name of [`Derivative::", stringify!($method), "`].")]
        #[inline(always)]
        pub fn $function<T: Derivative>(value: T) -> T {
            value.$method()
        })*
    };
}

derivatives! {
    /// Across the screen.
    dfdx, ddx: c"ddx";
    /// Across the screen, fine.
    dfdx_fine, ddx_fine: c"ddx.fine";
    /// Across the screen, coarse.
    dfdx_coarse, ddx_coarse: c"ddx.coarse";
    /// Down the screen.
    dfdy, ddy: c"ddy";
    /// Down the screen, fine.
    dfdy_fine, ddy_fine: c"ddy.fine";
    /// Down the screen, coarse.
    dfdy_coarse, ddy_coarse: c"ddy.coarse";
    /// The sum of the sizes of both derivatives.
    fwidth, fwidth: c"fwidth";
}

/// The older name of [`Derivative::fwidth_fine`].
#[inline(always)]
pub fn fwidth_fine<T: Derivative>(value: T) -> T {
    value.fwidth_fine()
}

/// The older name of [`Derivative::fwidth_coarse`].
#[inline(always)]
pub fn fwidth_coarse<T: Derivative>(value: T) -> T {
    value.fwidth_coarse()
}

pub use self::{
    ddx as ddx_vector, ddx_coarse as ddx_coarse_vector, ddx_fine as ddx_fine_vector, ddy as ddy_vector,
    ddy_coarse as ddy_coarse_vector, ddy_fine as ddy_fine_vector, fwidth as fwidth_vector,
    fwidth_coarse as fwidth_coarse_vector, fwidth_fine as fwidth_fine_vector,
};

macro_rules! differentiable {
    ($($ty:ty),*) => {$(
        impl Derivative for $ty {
            #[inline(always)]
            fn add_sizes(self, other: Self) -> Self {
                self.abs() + other.abs()
            }
        }
    )*};
}

differentiable!(f32, Vec2, Vec3, Vec3A, Vec4);
