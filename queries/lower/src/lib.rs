//! The SPIR-V back end of the spvd compiler.
//!
//! [`lower`] turns one function into a [`Fragment`], and [`declare`] turns one type, constant or variable into a
//! [`Declaration`]. Both name what they need by [`Key`], and neither knows a final id or the order of a module.
//! This crate is internal to spvd and has no stable interface.

mod code;
mod constants;
mod context;
mod debug;
mod declaration;
mod decorations;
mod fragment;
mod generated;
mod global;
mod kernel;
mod link;
mod needs;
mod shader;
mod storage;
mod types;
mod writer;

pub use code::{Code, Word, string_words};
pub use context::Environment;
pub use debug::{DebugSources, SourceText, annotate};
pub use declaration::{Declaration, Details, declare, scalar_constant};
pub use fragment::{EntryPoint, Fragment, Outline, Role, lower, run_passes};
pub use generated::{lower_alias, lower_start_up};
pub use global::{Decoration, Global, Key, Keys};
pub use kernel::{source_language, unstated_language};
pub use link::{linked_key, null_key};
pub use needs::{Mode, Needs};
pub use rspirv::spirv;
pub use shader::{
    Interface, Stage, Stages, Variable, device_block_decoration, needs_own_copy, preserved_resources,
    resource_decorations,
};
pub use spvd_passes::{Api, Dialect, Target, Version};
