//! The IR-to-IR passes of the spvd compiler.

mod structurize;

pub use structurize::structurize;
