//! Shaders in Rust, and in C by the same door.

mod c;
mod cargo;
mod execution;

use std::path::{Path, PathBuf};

/// Shared by all tests and kept between runs, so that the dependencies of a workspace are checked once.
fn lasting(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("rust").join(name)
}
