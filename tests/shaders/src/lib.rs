//! Rust that the tests run both on the CPU and on a GPU.

#![no_std]

pub mod compute;
pub mod graphics;
pub mod language;
