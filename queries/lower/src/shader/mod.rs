//! What is particular to Vulkan shaders.

mod blocks;
mod calls;
mod entry;
mod ids;
mod images;
mod interface;
mod locations;
mod maths;
mod memory;
mod resources;
mod stages;
mod textures;
mod waves;

pub use self::interface::Stage;
pub(crate) use self::{entry::entry_point, resources::BindingKeys};
