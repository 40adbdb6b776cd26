//! What a shader writes for Vulkan's indirect commands.

use crate::glam::UVec3;

macro_rules! commands {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $ty:ty),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "bytemuck", derive(bytemuck::Pod, bytemuck::Zeroable))]
        #[repr(C)]
        #[allow(missing_docs)]
        pub struct $name {
            $(pub $field: $ty),*
        }
    )*};
}

/// `VkDeviceSize`
pub type DeviceSize = u64;
/// `VkDeviceAddress`
pub type DeviceAddress = u64;

commands! {
    /// `VkDrawIndirectCommand`
    DrawIndirectCommand { vertex_count: u32, instance_count: u32, first_vertex: u32, first_instance: u32 }
    /// `VkDrawIndexedIndirectCommand`
    DrawIndexedIndirectCommand {
        index_count: u32, instance_count: u32, first_index: u32, vertex_offset: i32, first_instance: u32
    }
    /// `VkDispatchIndirectCommand`
    DispatchIndirectCommand { x: u32, y: u32, z: u32 }
    /// `VkDrawMeshTasksIndirectCommandEXT`
    DrawMeshTasksIndirectCommandEXT { group_count_x: u32, group_count_y: u32, group_count_z: u32 }
    /// `VkTraceRaysIndirectCommandKHR`
    TraceRaysIndirectCommandKHR { width: u32, height: u32, depth: u32 }
}

macro_rules! sizes {
    ($($name:ident: $x:ident, $y:ident, $z:ident;)*) => {$(
        impl From<UVec3> for $name {
            #[inline]
            fn from(size: UVec3) -> Self {
                Self { $x: size.x, $y: size.y, $z: size.z }
            }
        }

        impl From<$name> for UVec3 {
            #[inline]
            fn from(command: $name) -> Self {
                Self::new(command.$x, command.$y, command.$z)
            }
        }
    )*};
}

sizes! {
    DispatchIndirectCommand: x, y, z;
    DrawMeshTasksIndirectCommandEXT: group_count_x, group_count_y, group_count_z;
    TraceRaysIndirectCommandKHR: width, height, depth;
}
