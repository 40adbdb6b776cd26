//! An incremental LLVM IR to SPIR-V compiler, as a library.
//!
//! A [`Compiler`] holds sources and everything derived from them. It touches no file, socket, clock or
//! environment variable: its output depends on the bytes and options that it is given, and on nothing else.
//!
//! ```
//! use spvd_queries::{Compiler, Request};
//!
//! let mut compiler = Compiler::new();
//! let request = Request::new(["fill.ll"]);
//! let kernel = |value: u32| {
//!     format!("define spir_kernel void @fill(ptr addrspace(1) %p) {{ store i32 {value}, ptr addrspace(1) %p ret void }}")
//! };
//!
//! compiler.set_source("fill.ll", kernel(1));
//! let module = compiler.build(&request).result.expect("the IR is valid");
//! assert_eq!(module.reflection().entry_points[0].name, "fill");
//!
//! // After an edit, only what it touched is computed again.
//! compiler.set_source("fill.ll", kernel(2));
//! assert_eq!(compiler.build(&request).executed.lower, 1);
//! ```

#![warn(missing_docs)]

mod build;
mod compiler;
mod conventions;
mod database;
mod debug_info;
mod diagnostic;
mod disassemble;
mod handles;
mod items;
mod journal;
mod lowering;
mod module;
mod output;
mod parallel;
mod passes;
mod request;
mod sources;

pub use compiler::{Build, Cancellation, Compiler, Progress};
pub use diagnostic::Diagnostic;
pub use disassemble::disassemble;
pub use journal::{Executed, Recomputed};
pub use output::Module;
pub use passes::{Pass, UnknownPass};
pub use request::{Options, Request, SpirvVersion, TargetEnv, UnknownTargetEnv, UnknownVersion};
pub use sources::MAX_SOURCE_BYTES;
pub use spvd_passes::{DebugFormat, Extensions, InvalidExtension};
pub use spvd_reflection::Reflection;
