//! What a module is compiled from and for.

use std::fmt;

use spvd_ir::{DataLayout, Header, Scalar, Space, Symbol, Type};

use crate::{Extensions, spaces};

/// The conventions of the source: how it marks entry points, names builtins and numbers address spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// SPIR, as OpenCL C, SYCL and the Khronos translator use it.
    Spir,
    /// What Clang writes for HLSL.
    Hlsl,
    /// What any front end writes for a CPU. It marks entry points as HLSL does.
    Host,
}

impl Dialect {
    pub const ALL: [Self; 2] = [Self::Hlsl, Self::Spir];

    pub fn is_entry_point(self, header: &Header) -> bool {
        header.defined
            && header.function().is_some_and(|function| match self {
                Self::Spir => function.kernel,
                Self::Hlsl | Self::Host => function.entry_point.is_some() || header.attribute("hlsl.shader").is_some(),
            })
    }
}

/// The client API whose environment a module runs in. It decides the types, the instructions and the control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Api {
    OpenCl,
    Vulkan,
}

impl Api {
    /// Whether a scalar or vector type exists. Any other type passes: its members are not looked at.
    #[inline]
    pub fn has(self, ty: Type) -> bool {
        match ty {
            Type::Vector(Scalar::Ptr(_), _) => false,
            Type::Vector(_, length) if !self.has_length(length) => false,
            Type::Int(bits) | Type::Vector(Scalar::Int(bits), _) => bits == 1 || is_machine_width(bits),
            _ => true,
        }
    }

    fn has_length(self, length: u16) -> bool {
        matches!(length, 2..=4) || self == Self::OpenCl && matches!(length, 8 | 16)
    }

    /// The width that holds an integer of up to 64 bits.
    ///
    /// Vulkan gets no 8- or 16-bit type that the source did not ask for, since each needs a capability.
    pub(crate) fn widened(self, bits: u16) -> u16 {
        match self {
            _ if is_machine_width(bits) => bits,
            Self::OpenCl => bits.next_power_of_two().max(8),
            Self::Vulkan => bits.next_power_of_two().max(32),
        }
    }
}

/// Whether SPIR-V has integers of this width.
pub(crate) fn is_machine_width(bits: u16) -> bool {
    matches!(bits, 8 | 16 | 32 | 64)
}

/// What the pointers of an address space are in SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerModel {
    /// A path into a variable, which cannot be computed with or stored.
    Logical,
    /// An address.
    Physical,
}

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

/// An extended instruction set for debug information.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugFormat {
    /// `OpenCL.DebugInfo.100`
    #[default]
    OpenCl,
    /// `NonSemantic.Shader.DebugInfo.100`
    NonSemantic,
}

impl DebugFormat {
    /// What [`Self::NonSemantic`] needs before SPIR-V 1.6.
    pub const NON_SEMANTIC_EXTENSION: &str = "SPV_KHR_non_semantic_info";
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub dialect: Dialect,
    pub api: Api,
    /// The version to write, which Vulkan always has. Without one, the module gets the lowest that it needs.
    pub version: Option<Version>,
    /// The latest version that the module may need.
    pub max_version: Version,
    pub extensions: Extensions,
    /// The major version of OpenCL whose rules to keep to, if one was asked for.
    pub opencl: Option<u8>,
    /// The width of a physical pointer.
    pub pointer_bits: u16,
    /// How the IR lays out its types.
    pub data_layout: DataLayout,
    /// Whether `!dbg` becomes `OpLine`.
    pub debug_lines: bool,
    /// How source-level debug information is written, if it is.
    pub debug_info: Option<DebugFormat>,
    /// Whether the module goes on to wgpu. Its fragments then keep where each word came from, for the refusals there.
    pub is_for_naga: bool,
    /// How the names of the unknown intrinsics that a kernel imports start.
    pub imported_intrinsics: Vec<String>,
    /// Whether every kernel forbids the driver to fuse floating-point operations.
    pub contraction_off: bool,
    /// Whether every floating-point operation counts as having all fast-math flags.
    pub fast_math: bool,
    /// Whether a kernel's constant memory is global memory, because a generic pointer must reach it.
    pub constants_are_global: bool,
    /// The variables that the module's initializer fills, because their values lead back to them.
    pub late_variables: Vec<Symbol>,
    /// Whether resources that are declared but not used stay in the module.
    pub preserve_bindings: bool,
    /// Whether a panic prints its place before it ends the invocation.
    pub reports_panics: bool,
}

impl Target {
    /// For a source in the API's own dialect, with no option set.
    pub fn new(api: Api, version: Option<Version>, pointer_bits: u16, data_layout: DataLayout) -> Self {
        let dialect = match api {
            Api::OpenCl => Dialect::Spir,
            Api::Vulkan => Dialect::Hlsl,
        };
        Self {
            dialect,
            api,
            version,
            opencl: None,
            pointer_bits,
            data_layout,
            max_version: Version::LATEST,
            extensions: Extensions::default(),
            debug_lines: false,
            debug_info: None,
            is_for_naga: false,
            imported_intrinsics: Vec::new(),
            contraction_off: false,
            fast_math: false,
            constants_are_global: false,
            late_variables: Vec::new(),
            preserve_bindings: false,
            reports_panics: false,
        }
    }

    /// A global's name in the module.
    pub fn name_of(&self, header: &Header) -> Box<str> {
        if self.dialect == Dialect::Host { crate::source_name(&header.name).into() } else { header.name.clone() }
    }

    pub fn is_opencl(&self) -> bool {
        self.api == Api::OpenCl
    }

    /// What a pointer of `space` is, once the passes have run.
    pub fn pointer_model(&self, space: Space) -> PointerModel {
        match (self.api, space) {
            (Api::OpenCl, _) | (Api::Vulkan, spaces::DEVICE_ADDRESS) => PointerModel::Physical,
            (Api::Vulkan, _) => PointerModel::Logical,
        }
    }

    /// Whether `ty` is a pointer that is an address.
    pub fn is_physical(&self, ty: Type) -> bool {
        matches!(ty, Type::Ptr(space) if self.pointer_model(space) == PointerModel::Physical)
    }

    /// Whether what `version` added can be used without raising the module's version.
    pub fn has(&self, version: Version) -> bool {
        self.version.unwrap_or_default() >= version
    }

    /// Whether the module may need `version`, even if that raises its own.
    pub fn may_need(&self, version: Version) -> bool {
        self.version.unwrap_or(self.max_version) >= version
    }

    /// Whether a discarded fragment can go on as a helper without an extension. If not, `discard` ends its block.
    pub fn can_demote(&self) -> bool {
        self.has(Version(6))
    }
}
