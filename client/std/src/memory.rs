//! The scopes and semantics of barriers and atomic operations, with SPIR-V's numbers.

/// Which invocations take part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Scope {
    CrossDevice,
    Device,
    Workgroup,
    Subgroup,
    Invocation,
    QueueFamily,
}

bitflags::bitflags! {
    /// An ordering, and the kinds of memory that it is for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[repr(transparent)]
    pub struct Semantics: u32 {
        /// Relaxed.
        const NONE = 0;
        /// Later accesses stay after it.
        const ACQUIRE = 0x2;
        /// Earlier accesses stay before it.
        const RELEASE = 0x4;
        /// Both.
        const ACQUIRE_RELEASE = 0x8;
        /// To Vulkan, the same as both.
        const SEQUENTIALLY_CONST = 0x10;
        /// Buffers.
        const UNIFORM_MEMORY = 0x40;
        /// Vulkan has none.
        const SUBGROUP_MEMORY = 0x80;
        /// What a workgroup shares.
        const WORKGROUP_MEMORY = 0x100;
        /// Vulkan has none.
        const CROSS_WORKGROUP_MEMORY = 0x200;
        /// Vulkan has none.
        const ATOMIC_COUNTER_MEMORY = 0x400;
        /// Storage images.
        const IMAGE_MEMORY = 0x800;
        /// A barrier of a tessellation control shader always orders these.
        const OUTPUT_MEMORY = 0x1000;
        /// Implied by a release.
        const MAKE_AVAILABLE = 0x2000;
        /// Implied by an acquire.
        const MAKE_VISIBLE = 0x4000;
        /// Has no effect.
        const VOLATILE = 0x8000;
    }
}

impl Semantics {
    /// Panics if it has more than one ordering.
    pub const fn assert_valid(self) {
        assert!((self.bits() & 0x1E).count_ones() <= 1, "memory semantics can have only one ordering");
    }
}
