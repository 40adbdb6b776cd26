//! The compiler, from IR text to validated and executed SPIR-V.

mod differential;
mod flow;
mod intrinsics;
mod shaders;
mod values;
