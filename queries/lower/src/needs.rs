//! What a piece of code asks of its module. The module's header is the union of these.

use std::fmt::Display;

use rspirv::{
    dr::Operand,
    spirv::{Capability, ExecutionMode},
};
use smallvec::SmallVec;
use spvd_ir::{Binding, Refusal, StageUse, Symbol, refuse};
use spvd_passes::unsupported_extension;

use crate::{Target, Version};

/// An execution mode with its literal operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mode(pub ExecutionMode, pub SmallVec<[u32; 3]>);

impl Mode {
    pub(crate) fn plain(mode: ExecutionMode) -> Self {
        Self(mode, SmallVec::new())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<&'static str>,
    pub version: Version,
    /// For each entry point that reaches this code.
    pub modes: Vec<Mode>,
    pub stage_uses: Vec<StageUse>,
    /// Whether a shader orders its plain accesses to buffers and images for other invocations.
    pub orders_resources: bool,
    /// Whether a value that is marked as non-uniform goes where its function cannot follow it.
    pub non_uniform_escapes: bool,
    /// Whether a function has a trap, which its callers must then heed.
    pub traps: bool,
    /// Whether a shader has a compare-exchange, which a helper invocation must not wait on.
    pub compares_and_exchanges: bool,
    /// Whether a pointer to constant memory is cast to or from another kind. The code is not valid until those are one.
    pub casts_constants: bool,
    /// A function whose address is taken.
    pub addressed_function: Option<Symbol>,
    /// The storage images that a shader reads, and those that it writes.
    pub read_images: Vec<Binding>,
    pub written_images: Vec<Binding>,
    /// The capabilities that it needs if some code of the module does that.
    pub(crate) if_non_uniform: Vec<Capability>,
}

/// The version that brought in each capability, which rspirv's grammar does not tell.
const INTRODUCED: [(Capability, Version); 12] = [
    (Capability::SubgroupDispatch, Version(1)),
    (Capability::NamedBarrier, Version(1)),
    (Capability::PipeStorage, Version(1)),
    (Capability::GroupNonUniform, Version(3)),
    (Capability::GroupNonUniformVote, Version(3)),
    (Capability::GroupNonUniformArithmetic, Version(3)),
    (Capability::GroupNonUniformBallot, Version(3)),
    (Capability::GroupNonUniformShuffle, Version(3)),
    (Capability::GroupNonUniformShuffleRelative, Version(3)),
    (Capability::GroupNonUniformClustered, Version(3)),
    (Capability::GroupNonUniformQuad, Version(3)),
    (Capability::UniformDecoration, Version(6)),
];

/// The capabilities that not every OpenCL has, each with the major version from which a module may declare it.
const OPENCL_SINCE: [(Capability, u8); 7] = [
    (Capability::GenericPointer, 2),
    (Capability::Groups, 2),
    (Capability::Pipes, 2),
    (Capability::DeviceEnqueue, 2),
    (Capability::ImageReadWrite, 2),
    // These need extensions of OpenCL, which `spirv-val` takes the earlier versions not to have.
    (Capability::Int64Atomics, 3),
    (Capability::ImageMipmap, 3),
];

/// The extension that brought in a capability, by SPIR-V's grammar.
pub(crate) fn extension_of(capability: Capability) -> Option<&'static str> {
    /// A core capability has a lower number, though an extension may offer it too.
    const FIRST_EXTENDED: u32 = 4096;
    let extensions =
        (capability as u32 >= FIRST_EXTENDED).then(|| Operand::Capability(capability).required_extensions());
    extensions?.first().copied()
}

/// The refusal of `what`, which needs one of these capabilities. It names the extension, if they are of one.
pub(crate) fn unsupported(what: impl Display, capabilities: &[Capability]) -> Refusal {
    match capabilities.iter().find_map(|&capability| extension_of(capability)) {
        Some(name) => Refusal::new(format!("a kernel cannot have {what}: {}", unsupported_extension(name).message)),
        None => Refusal::new(format!("a kernel cannot have {what}")),
    }
}

pub(crate) fn add<T: PartialEq>(set: &mut Vec<T>, member: T) {
    if !set.contains(&member) {
        set.push(member);
    }
}

impl Needs {
    pub fn capability(&mut self, capability: Capability) {
        if let Some(&(_, version)) = INTRODUCED.iter().find(|row| row.0 == capability) {
            self.version(version);
        }
        add(&mut self.capabilities, capability);
    }

    /// Asks for a capability together with the extension that it comes from.
    pub(crate) fn extended_capability(&mut self, capability: Capability) {
        self.capability(capability);
        extension_of(capability).into_iter().for_each(|extension| self.extension(extension));
    }

    pub(crate) fn capability_if_non_uniform(&mut self, capability: Capability) {
        add(&mut self.if_non_uniform, capability);
    }

    pub fn extension(&mut self, extension: &'static str) {
        add(&mut self.extensions, extension);
    }

    pub fn version(&mut self, version: Version) {
        self.version = self.version.max(version);
    }

    pub fn mode(&mut self, mode: Mode) {
        add(&mut self.modes, mode);
    }

    pub fn stage_use(&mut self, used: StageUse) {
        add(&mut self.stage_uses, used);
    }

    pub fn include(&mut self, other: &Self) {
        other.capabilities.iter().for_each(|&capability| add(&mut self.capabilities, capability));
        other.extensions.iter().for_each(|extension| self.extension(extension));
        other.modes.iter().for_each(|mode| self.mode(mode.clone()));
        other.stage_uses.iter().for_each(|&used| self.stage_use(used));
        other.if_non_uniform.iter().for_each(|&capability| self.capability_if_non_uniform(capability));
        self.orders_resources |= other.orders_resources;
        self.traps |= other.traps;
        self.compares_and_exchanges |= other.compares_and_exchanges;
        self.casts_constants |= other.casts_constants;
        self.addressed_function = self.addressed_function.or(other.addressed_function);
        other.read_images.iter().for_each(|&image| add(&mut self.read_images, image));
        other.written_images.iter().for_each(|&image| add(&mut self.written_images, image));
        self.non_uniform_escapes |= other.non_uniform_escapes;
        self.version(other.version);
    }

    pub(crate) fn check(&self, target: &Target) -> Result<(), Refusal> {
        if let Some(major) = target.opencl
            && let Some((capability, since)) =
                OPENCL_SINCE.iter().find(|row| major < row.1 && self.capabilities.contains(&row.0))
        {
            refuse!("this needs the capability {capability:?}, which the target lacks; `opencl{since}.0` allows it");
        }
        let limit = target.version.unwrap_or(target.max_version);
        if self.version > limit && target.is_for_naga {
            refuse!("wgpu cannot load this: naga lacks what needs {}, such as task and mesh shaders", self.version);
        }
        if self.version > limit {
            refuse!("this needs {}, but the target has {limit}", self.version);
        }
        self.check_extensions(target)
    }

    pub fn check_extensions(&self, target: &Target) -> Result<(), Refusal> {
        match self.extensions.iter().find(|extension| !target.extensions.allows(extension)) {
            Some(name) => refuse!("this needs an extension that is not allowed; `--spirv-ext=+{name}` allows it"),
            None => Ok(()),
        }
    }
}
