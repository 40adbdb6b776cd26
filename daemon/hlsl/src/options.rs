//! How a shader is compiled.

use std::path::PathBuf;

use crate::Stage;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// `None` leaves it to the source and the file's name.
    pub stage: Option<Stage>,
    /// If empty: `main`, or else every function with a `[shader]` attribute.
    pub entries: Vec<String>,
    /// Whether it is only linked into others, which may then call any of its functions. A file that has `export`
    /// functions and no entry point is a library without this.
    pub is_library: bool,
    /// Names and values, as in `-DNAME=VALUE`.
    pub defines: Vec<(String, String)>,
    pub include: Vec<PathBuf>,
    pub register_shift: RegisterShift,
    pub layout: Layout,
    /// Whether `half` and the `min16` types have 16 bits.
    pub native_16bit_types: bool,
    /// Whether unused resources reach the IR.
    pub preserve_bindings: bool,
    pub debug_info: DebugInfo,
}

/// What is added to the number of each kind of register to give its binding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegisterShift {
    pub b: u32,
    pub t: u32,
    pub s: u32,
    pub u: u32,
}

/// Where the members of buffers lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Layout {
    /// DXC's default for Vulkan: std140 and std430, with vectors aligned as their elements.
    #[default]
    Dxc,
    /// Direct3D's, as with DXC's `-fvk-use-dx-layout`.
    Packed,
}

/// What the IR says of the user's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DebugInfo {
    #[default]
    None,
    Lines,
    /// Types and variables too.
    Full,
}
