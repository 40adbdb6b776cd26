//! The IR-to-IR passes of the spvd compiler.
