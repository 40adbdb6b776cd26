//! The address spaces that Clang uses for Vulkan.

use spvd_ir::Space;

pub const WORKGROUP: Space = 3;
pub const INPUT: Space = 7;
pub const OUTPUT: Space = 8;
pub const PRIVATE: Space = 10;
/// Storage buffers and texels.
pub const BUFFER: Space = 11;
/// A cbuffer's members.
pub const UNIFORM: Space = 12;
pub const PUSH_CONSTANT: Space = 13;

/// Buffer device addresses. The number is that of SPIR-V's `PhysicalStorageBuffer`.
pub const DEVICE_ADDRESS: Space = 5349;
