//! What spvd's tests share: the outside tools, the built programs, and real drivers to run modules on.
//!
//! Everything here panics on failure, with a message that says what to do. Nothing skips.

pub mod example;
pub mod opencl;
mod spirv;
pub mod tools;
pub mod vulkan;

pub use spirv::{assemble, compile, compile_with, disassemble, to_words, try_validate, validate};
