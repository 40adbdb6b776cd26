//! The address spaces that Clang uses for Vulkan.

use spvd_ir::Space;
/// `BUFFER` has storage buffers and texels.
pub use spvd_ir::interface::spaces::{BUFFER, INPUT, OUTPUT, PUSH_CONSTANT, TASK_PAYLOAD, WORKGROUP};

pub const PRIVATE: Space = 10;
/// A cbuffer's members.
pub const UNIFORM: Space = 12;

/// Buffer device addresses. The number is that of SPIR-V's `PhysicalStorageBuffer`.
pub const DEVICE_ADDRESS: Space = 5349;
