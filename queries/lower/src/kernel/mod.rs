//! What is particular to OpenCL kernels.

mod addresses;
mod builtins;
mod calls;
mod entry;
mod memory;
mod pointers;
mod types;
mod variables;

pub(crate) use self::{entry::entry_point, pointers::wanted_pointees, variables::memory_decorations};
