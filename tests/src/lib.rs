//! What spvd's tests share: the outside tools, the built programs, and real drivers to run modules on.
//!
//! Everything here panics on failure, with a message that says what to do. Nothing skips.

mod environment;
pub mod example;
pub mod opencl;
mod spirv;
pub mod tools;
pub mod vulkan;
pub mod webgpu;

use std::{ops::Range, time::Duration};

pub use spirv::{assemble, compile, compile_with, disassemble, to_words, try_validate, validate};

/// The seeds of a random test: `SPVD_SEEDS`, or else the default.
pub fn seeds(default: Range<u64>) -> Range<u64> {
    std::env::var("SPVD_SEEDS").map_or(default, |range| {
        let bounds = range.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
        bounds.expect("SPVD_SEEDS is a range, such as 0..5000")
    })
}

pub fn median(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort();
    times[times.len() / 2]
}
