//! Compiles the Rust examples of the manual.
#![cfg(doctest)]
#![doc = include_str!("../../docs/engine.md")]
#![doc = include_str!("../../docs/pack.md")]
