//! An incremental LLVM IR to SPIR-V compiler, as a library.

mod api;

pub use api::*;
pub use spvd_reflection::Reflection;
