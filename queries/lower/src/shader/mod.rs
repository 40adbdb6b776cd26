//! What is particular to Vulkan shaders.

mod calls;
mod entry;
mod ids;
mod interface;
mod maths;
mod memory;
mod stages;
mod waves;

pub(crate) use self::entry::entry_point;
pub use self::interface::Stage;
