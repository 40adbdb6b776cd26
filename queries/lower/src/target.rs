//! What a module is compiled for.

use std::fmt;

use spvd_ir::DataLayout;
use spvd_passes::Flavour;

/// SPIR-V 1.N.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u8);

impl Version {
    pub const LATEST: Self = Self(6);

    /// As a module's header holds it.
    pub fn word(self) -> u32 {
        1 << 16 | u32::from(self.0) << 8
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "SPIR-V 1.{}", self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub flavour: Flavour,
    /// The version to write, which shaders always have. Without one, the module gets the lowest that it needs.
    pub version: Option<Version>,
    /// The major version of OpenCL whose rules kernels must keep to, if one was asked for.
    pub opencl: Option<u8>,
    /// The width of a kernel's addresses.
    pub pointer_bits: u16,
    /// How the IR lays out its types.
    pub data_layout: DataLayout,
    /// Whether `!dbg` becomes `OpLine`.
    pub debug_lines: bool,
    /// Whether resources that are declared but not used stay in the module.
    pub preserve_bindings: bool,
}

impl Target {
    pub fn is_kernel(&self) -> bool {
        self.flavour == Flavour::Kernel
    }

    /// Whether what `version` added can be used without raising the module's version.
    pub fn has(&self, version: Version) -> bool {
        self.version.unwrap_or_default() >= version
    }
}
