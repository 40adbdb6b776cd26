//! The IR-to-IR passes of the spvd compiler.

mod discard;
mod expansion;
mod intrinsics;
mod legal;
mod legalize;
mod memory;
mod structurize;

pub use discard::stop_at_discard;
pub use intrinsics::expand_intrinsics;
pub use legal::Legal;
pub use legalize::{legal_constant, legal_type, legalize};
pub use memory::{lay_out_memory, storage_constant, storage_type};
pub use structurize::structurize;
