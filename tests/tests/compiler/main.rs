//! The compiler, from IR text to validated and executed SPIR-V.

mod differential;
mod intrinsics;
mod values;
