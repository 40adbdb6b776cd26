//! The IR-to-IR passes of the spvd compiler.

mod address;
mod allocas;
mod expansion;
mod flavour;
mod inline;
mod intrinsics;
mod legalize;
mod memory;
mod pointers;
mod promote;
mod stages;
mod structurize;
mod traps;

pub use allocas::check_allocas;
pub use expansion::argument_alignment;
pub use flavour::Flavour;
pub use intrinsics::expand_intrinsics;
pub use legalize::{legal_type, legalize};
pub use memory::{lay_out_memory, storage_constant, storage_type};
pub use pointers::{
    Binding, BufferType, Field, Held, HeldHandles, Resource, Shape, ShapeKind, Shapes, Uniformity, lets_mark_out,
    logical_pointers, spaces, stores_handles,
};
pub use promote::flatten;
pub use stages::{builtin_input, stop_at_discard};
pub use structurize::structurize;
pub use traps::return_after_calls;
