//! Barriers.

use crate::{
    memory::{Scope, Semantics},
    operation::direct,
};

const BUFFERS: u32 = Semantics::UNIFORM_MEMORY.bits();
const IMAGES: u32 = Semantics::IMAGE_MEMORY.bits();
const SHARED: u32 = Semantics::WORKGROUP_MEMORY.bits();

/// Waits for the invocations of the scope `EXECUTION`, and orders memory as [`memory_barrier`] does.
#[inline(always)]
pub fn control_barrier<const EXECUTION: u32, const MEMORY: u32, const SEMANTICS: u32>() {
    perform!(c"control.barrier", direct(EXECUTION), direct(MEMORY), direct(SEMANTICS));
}

/// Orders this invocation's accesses to the memory that `SEMANTICS` names, as the scope `MEMORY` sees them.
#[inline(always)]
pub fn memory_barrier<const MEMORY: u32, const SEMANTICS: u32>() {
    perform!(c"memory.barrier", direct(MEMORY), direct(SEMANTICS));
}

macro_rules! barriers {
    ($($(#[$doc:meta])* $name:ident: $barrier:ident($($scope:ident),*; $memory:expr);)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name() {
            $barrier::<$({ Scope::$scope as u32 },)* { $memory | Semantics::ACQUIRE_RELEASE.bits() }>();
        }
    )*};
}

barriers! {
    /// Orders accesses to workgroup memory.
    workgroup_memory_barrier: memory_barrier(Workgroup; SHARED);
    /// Orders accesses to workgroup memory, and waits for the workgroup.
    workgroup_memory_barrier_with_group_sync: control_barrier(Workgroup, Workgroup; SHARED);
    /// Orders accesses to buffers and images.
    device_memory_barrier: memory_barrier(Device; BUFFERS | IMAGES);
    /// Orders accesses to buffers and images, and waits for the workgroup.
    device_memory_barrier_with_group_sync: control_barrier(Workgroup, Device; BUFFERS | IMAGES);
    /// Orders all accesses.
    all_memory_barrier: memory_barrier(Device; BUFFERS | IMAGES | SHARED);
    /// Orders all accesses, and waits for the workgroup.
    all_memory_barrier_with_group_sync: control_barrier(Workgroup, Device; BUFFERS | IMAGES | SHARED);
    /// Orders all accesses within the subgroup, and waits for it.
    subgroup_barrier: control_barrier(Subgroup, Subgroup; BUFFERS | IMAGES | SHARED);
    /// Orders all accesses within the subgroup.
    subgroup_memory_barrier: memory_barrier(Subgroup; BUFFERS | IMAGES | SHARED);
    /// Orders accesses to buffers within the subgroup.
    subgroup_memory_barrier_buffer: memory_barrier(Subgroup; BUFFERS);
    /// Orders accesses to workgroup memory within the subgroup.
    subgroup_memory_barrier_shared: memory_barrier(Subgroup; SHARED);
    /// Orders accesses to images within the subgroup.
    subgroup_memory_barrier_image: memory_barrier(Subgroup; IMAGES);
}
