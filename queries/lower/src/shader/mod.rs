//! What is particular to Vulkan shaders.

mod calls;
mod entry;
mod memory;

pub(crate) use self::entry::entry_point;
