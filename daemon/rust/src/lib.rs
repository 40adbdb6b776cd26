//! The front end of spvd for Rust: a crate, built by Cargo and stable rustc for the host, to linked files of LLVM IR.
//!
//! 1. `cargo check` runs with spvd as the wrapper of rustc, which has each crate write IR ([`rustc`], [`cargo`]).
//! 2. A probe crate tells the attributes and the types of each entry point's parameters ([`probe`]).
//! 3. Those become descriptions in the IR, and the codegen units that they need are linked ([`Program`]).
//!
//! This crate is internal to spvd and has no stable interface.

pub mod cargo;
mod contents;
mod debug_info;
mod describe;
mod ir;
mod layout;
pub mod probe;
mod program;
pub mod rustc;
mod trace;

use std::path::PathBuf;

use serde::Deserialize;

pub use self::{
    program::{Program, files_of},
    trace::{Fault, Frame},
};

/// In a source file. A relative path starts at the workspace's root.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Place {
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub struct Error {
    /// Without one, the crate as a whole is at fault.
    pub place: Option<Place>,
    pub message: String,
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self { place: None, message }
    }
}
