//! What is particular to Vulkan.

mod addresses;
mod bindings;
mod blocks;
mod calls;
mod checks;
mod cooperation;
mod described;
mod directives;
mod floats;
mod ids;
mod images;
mod interface;
mod locations;
mod maths;
mod memory;
mod primitives;
mod resources;
mod stage;
mod textures;
mod traps;
mod waves;

pub(crate) use self::stage::entry_point;
pub use self::{
    addresses::device_block_decoration,
    bindings::{Variable, preserved_resources, resource_decorations},
    interface::{Interface, needs_own_copy},
    stage::{Stage, Stages},
};
