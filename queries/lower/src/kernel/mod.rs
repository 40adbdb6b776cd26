//! What is particular to OpenCL kernels.

mod addresses;
mod builtins;
mod entry;
mod halves;
mod language;
mod long_arrays;
mod memory;
mod parameters;
mod pointers;
mod types;
mod variables;

pub use self::language::source_language;
pub(crate) use self::{
    entry::{entry_control, entry_point},
    pointers::wanted_pointees,
    variables::memory_decorations,
};
