//! Shaders in stable Rust, for spvd. It has the interface of rust-gpu's `spirv-std`, and is taken under that name.
//!
//! ```
//! use spirv_std::{glam::{Vec2, Vec4}, spirv};
//!
//! #[spirv(fragment)]
//! pub fn main_fs(uv: Vec2, #[spirv(push_constant)] time: &f32, colour: &mut Vec4) {
//!     *colour = uv.extend(time.sin()).extend(1.0);
//! }
//!
//! // On the CPU, an entry point is a plain function.
//! let mut colour = Vec4::ZERO;
//! main_fs(Vec2::X, &0.0, &mut colour);
//! assert_eq!(colour, Vec4::new(1.0, 0.0, 0.0, 1.0));
//! ```
//!
//! What only a GPU can do, such as sampling an image, panics on the CPU.

#![no_std]

#[macro_use]
#[doc(hidden)]
mod operation;

pub mod arch;
mod buffers;
pub mod byte_addressable_buffer;
#[doc(hidden)]
mod entry;
pub mod float;
pub mod image;
pub mod indirect_command;
pub mod matrix;
pub mod memory;
pub mod scalar;
pub mod vector;

pub use num_traits;
pub use spvd_std_macros::{ScalarComposite, spirv};

pub use self::{
    buffers::{RuntimeArray, TypedBuffer},
    byte_addressable_buffer::ByteAddressableBuffer,
    image::Sampler,
    scalar::{Float, Integer, Number, Scalar, SignedInteger, UnsignedInteger},
    vector::{ScalarComposite, ScalarOrVector, ScalarOrVectorTransform, Vector, VectorTruncateInto},
};

// Features add up, so a crate that asks for an older glam may get the default one too.
cfg_select! {
    feature = "glam_0_30" => { pub use glam_0_30 as glam; }
    feature = "glam_0_31" => { pub use glam_0_31 as glam; }
    feature = "glam_0_32" => { pub use glam_0_32 as glam; }
    feature = "glam_0_33" => { pub use glam_0_33 as glam; }
    feature = "glam_0_34" => { pub use glam_0_34 as glam; }
    _ => { compile_error!("spvd-std needs one of its features `glam_0_30` to `glam_0_34`"); }
}

/// The older path of the integers' traits.
pub mod integer {
    pub use crate::{Integer, SignedInteger, UnsignedInteger};
}

/// The older path of [`Number`].
pub mod number {
    pub use crate::Number;
}

/// Every macro.
pub mod macros {
    pub use spvd_std_macros::{ScalarComposite, gpu_only, spirv};

    pub use crate::{Image, debug_printf, debug_printfln};
}

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use spvd_std_macros::image_type;

    pub use crate::{entry::*, operation::*};
}
