//! The IR-to-IR passes of the spvd compiler.
//!
//! This crate is internal to spvd and has no stable interface.

mod address;
mod allocas;
mod chains;
mod expansion;
mod inline;
mod interface;
mod intrinsics;
mod legalize;
mod memory;
mod pointers;
mod promote;
mod provenance;
mod shapes;
pub mod spaces;
mod structurize;
mod target;
mod traps;

pub use allocas::check_allocas;
pub use expansion::argument_alignment;
pub use interface::{builtin_input, stop_at_discard};
pub use intrinsics::expand_intrinsics;
pub use legalize::{legal_type, legalize};
pub use memory::{lay_out_memory, storage_constant, storage_type};
pub use pointers::logical_pointers;
pub use promote::inline_and_promote;
pub use provenance::{Held, HeldBy, HeldHandles, non_uniform_escapes, stores_handles};
pub use shapes::{Field, Shape, ShapeKind, Shapes};
pub use structurize::structurize;
pub use target::{Api, Dialect, PointerModel, Target, Version};
pub use traps::return_after_calls;
