//! The IR-to-IR passes of the spvd compiler.
//!
//! [`PASSES`] lists them, and [`prepare`] runs them. This crate is internal to spvd and has no stable interface.

mod address;
mod allocas;
mod bfloat;
mod builtins;
mod chains;
mod debug_records;
mod described;
mod device;
mod expansion;
mod extensions;
mod fast_math;
mod formula;
mod freeze;
mod host;
mod inline;
mod interface;
mod intrinsics;
mod legalize;
mod library_atomics;
mod loop_hints;
mod memory;
mod pipeline;
mod pointers;
mod promote;
mod provenance;
mod shapes;
pub mod spaces;
mod spir;
mod structurize;
mod target;
mod traps;
mod weak;

pub use builtins::{no_overload, refuse_builtin, unsupported_extension};
pub use debug_records::attach_debug_records;
pub use expansion::argument_alignment;
pub use extensions::{Extensions, InvalidExtension};
pub use fast_math::FloatControl;
pub use host::{Convention, ConventionOf, Facts, source_name};
pub use interface::{builtin_input, varying};
pub use legalize::legal_type;
pub use memory::{storage_constant, storage_type};
pub use pipeline::{Input, ModuleFacts, PASSES, Pass, Prepared, prepare};
pub use provenance::{Held, HeldBy, HeldHandles, only_binds_resources, stores_handles};
pub use shapes::{Field, Shape, ShapeKind, Shapes};
pub use spir::{Arguments, Signatures, constant_data, is_own_variable, nodes_about};
pub use target::{Api, DebugFormat, Dialect, PointerModel, Target, Version};
