//! The command line that `spvd` and `spvctl` share. It is not a stable interface.

mod arguments;
mod console;
pub mod spvctl;

pub use arguments::{BuildArguments, CompileArguments, CompletionArguments, WatchArguments};
pub use console::{Console, MAX_STDIN_BYTES, complain, exit_status, read_stdin};
