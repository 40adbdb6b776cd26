//! What is particular to OpenCL kernels.

mod addresses;
mod arguments;
mod builtins;
mod calls;
mod entry;
mod handles;
mod language;
mod long_arrays;
mod loops;
mod memory;
mod parameters;
mod pointers;
mod repair;
mod types;
mod variables;

pub use self::language::source_language;
pub(crate) use self::{
    entry::entry_point, loops::mark_hinted_loops, pointers::wanted_pointees, variables::memory_decorations,
};
