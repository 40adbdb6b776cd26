//! What to build, and how.

use std::{fmt, str::FromStr};

use spvd_lower::{Api, Version};
use spvd_passes::{DebugFormat, Extensions};

/// One module to build.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Request {
    /// Names given to [`Compiler::set_source`](crate::Compiler::set_source). Their entry points and
    /// exported definitions make the module.
    pub sources: Vec<String>,
    /// Sources that are linked only as far as `sources` use them.
    pub libraries: Vec<String>,
    /// How the module is compiled.
    pub options: Options,
}

impl Request {
    /// Links `sources` with default options.
    pub fn new(sources: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { sources: sources.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// How a module is compiled. Start from `Options::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// `None` lets the triple decide.
    pub target_env: Option<TargetEnv>,
    /// Leaves names out of the words. Reflection keeps them.
    pub strip: bool,
    /// Turns `!dbg` into `OpLine`.
    pub debug_lines: bool,
    /// Keeps resources that are declared but not used.
    pub preserve_bindings: bool,
    /// Has a panic in a shader print its file and line with `debugPrintf`.
    pub report_panics: bool,
    /// Writes the source's lines, scopes, types and variables, as far as the IR has them.
    pub debug_info: bool,
    /// How a kernel's debug information is written. One that needs an extension that is not allowed gives way to the
    /// default. A shader's is always [`DebugFormat::NonSemantic`].
    pub kernel_debug_format: DebugFormat,
    /// The extensions that the module may use.
    pub extensions: Extensions,
    /// The latest version that the module may have, unless [`Self::target_env`] names one.
    pub max_version: Option<SpirvVersion>,
    /// A kernel imports each unknown intrinsic whose name starts with one of these, such as `llvm.genx.`.
    pub imported_intrinsics: Vec<String>,
    /// Gives every kernel the execution mode `ContractionOff`.
    pub contraction_off: bool,
    /// Gives every floating-point operation all fast-math flags.
    pub fast_math: bool,
}

/// A version of SPIR-V: `"1.4".parse()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpirvVersion(pub(crate) Version);

impl FromStr for SpirvVersion {
    type Err = UnknownVersion;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let version = text.strip_prefix("1.").and_then(|minor| minor.parse().ok()).map(Version);
        version.filter(|&version| version <= Version::LATEST).map(Self).ok_or_else(|| UnknownVersion(text.to_owned()))
    }
}

/// A text that is no version of SPIR-V.
#[derive(Debug)]
pub struct UnknownVersion(String);

impl fmt::Display for UnknownVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "unknown version `{}`; the known ones are 1.0 to 1.{}", self.0, Version::LATEST.0)
    }
}

impl std::error::Error for UnknownVersion {}

/// A target environment, by spirv-val's name for it: `"vulkan1.3".parse()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetEnv {
    name: &'static str,
    /// None leaves it to the source.
    pub(crate) api: Option<Api>,
    /// None is the lowest that the module needs.
    pub(crate) version: Option<Version>,
}

const fn env(name: &'static str, api: Option<Api>, minor: u8) -> TargetEnv {
    TargetEnv { name, api, version: Some(Version(minor)) }
}

const ENVIRONMENTS: [TargetEnv; 17] = [
    env("vulkan1.1", Some(Api::Vulkan), 3),
    env("vulkan1.2", Some(Api::Vulkan), 5),
    env("vulkan1.3", Some(Api::Vulkan), 6),
    env("vulkan1.4", Some(Api::Vulkan), 6),
    TargetEnv::WEBGPU,
    env("opencl1.2", Some(Api::OpenCl), 0),
    env("opencl2.0", Some(Api::OpenCl), 0),
    env("opencl2.1", Some(Api::OpenCl), 0),
    env("opencl2.2", Some(Api::OpenCl), 2),
    // Each OpenCL 3.0 device says for itself which versions it takes.
    TargetEnv { name: "opencl3.0", api: Some(Api::OpenCl), version: None },
    env("spv1.0", None, 0),
    env("spv1.1", None, 1),
    env("spv1.2", None, 2),
    env("spv1.3", None, 3),
    env("spv1.4", None, 4),
    env("spv1.5", None, 5),
    env("spv1.6", None, 6),
];

impl TargetEnv {
    /// A Vulkan 1.1 module that wgpu loads. It implies [`Options::fast_math`], and has no debug information.
    pub const WEBGPU: Self = env("webgpu", Some(Api::Vulkan), 3);

    /// For a shader whose source names no Vulkan version.
    pub(crate) const DEFAULT_VULKAN: Self = ENVIRONMENTS[2];

    /// Every name that parses.
    pub fn names() -> impl Iterator<Item = &'static str> {
        ENVIRONMENTS.iter().map(|env| env.name)
    }

    /// The major version, if it is OpenCL.
    pub(crate) fn opencl(self) -> Option<u8> {
        self.name.strip_prefix("opencl")?.split_once('.')?.0.parse().ok()
    }

    /// `spv1.N`
    pub(crate) fn universal(version: Version) -> Self {
        let is_it = |env: &&Self| env.api.is_none() && env.version == Some(version);
        *ENVIRONMENTS.iter().find(is_it).expect("every version has an environment")
    }
}

impl FromStr for TargetEnv {
    type Err = UnknownTargetEnv;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        ENVIRONMENTS.into_iter().find(|env| env.name == name).ok_or_else(|| UnknownTargetEnv(name.to_owned()))
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// A name that is no target environment.
#[derive(Debug)]
pub struct UnknownTargetEnv(String);

impl fmt::Display for UnknownTargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let known = TargetEnv::names().collect::<Vec<_>>().join(", ");
        write!(f, "unknown target environment `{}`; the known ones are {known}", self.0)
    }
}

impl std::error::Error for UnknownTargetEnv {}
