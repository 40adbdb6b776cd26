//! The compiler, from IR text to validated and executed SPIR-V.

mod bitcode;
mod debug_info;
mod decorations;
mod differential;
mod floats;
mod flow;
mod histories;
mod incremental;
mod intrinsics;
mod kernels;
mod layout;
mod limits;
mod linking;
mod options;
mod pointers;
mod producers;
mod reader;
mod shaders;
mod snapshots;
mod values;
