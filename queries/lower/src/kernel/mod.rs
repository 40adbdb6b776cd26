//! What is particular to OpenCL kernels.

mod addresses;
mod builtins;
mod entry;
mod halves;
mod indices;
mod language;
mod long_arrays;
mod memory;
mod parameters;
mod pointers;
mod scopes;
mod types;
mod variables;
mod vector_compute;

pub use self::language::{source_language, unstated_language};
pub(crate) use self::{
    entry::{entry_control, entry_point, start_up_entry_point},
    indices::signed_indices,
    pointers::wanted_pointees,
    variables::memory_decorations,
};
