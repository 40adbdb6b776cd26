//! `!spirv.Decorations`: decorations that a front end asks for by number.

use rspirv::{
    dr::Operand,
    spirv::{self, BuiltIn, Capability, Decoration::*, LinkageType, StorageClass},
};
use spvd_ir::{BinaryOp, CastOp, Inst, Metadata, Op, Refusal, Type, refuse};
use spvd_passes::unsupported_extension;

use crate::{Api, Decoration, Version, context::Context, needs::extension_of, string_words};

/// What carries a list of decorations.
#[derive(Clone, Copy)]
pub(crate) enum Decorated<'a> {
    Variable(StorageClass),
    Parameter(Type),
    Result(&'a Inst),
}

/// What follows a decoration's number.
#[derive(Clone, Copy)]
enum Operands {
    Nothing,
    UpTo(u32),
    PowerOfTwo,
    Text,
    TextAndUpTo(u32),
}

use Operands::*;

const ANY_NUMBER: Operands = UpTo(u32::MAX);
const KERNELS: Option<Api> = Some(Api::OpenCl);
const SHADERS: Option<Api> = Some(Api::Vulkan);

/// Whether a decoration can stand on something.
type Admits = fn(Decorated) -> bool;

/// Each decoration that can be asked for: its operands, the one API that has it, its version, and its targets.
#[rustfmt::skip]
const DECORATIONS: [(spirv::Decoration, Operands, Option<Api>, Version, Admits); 26] = [
    (UserSemantic, Text, None, Version(4), |_| true),
    (Restrict, Nothing, None, Version(0), is_memory),
    (Aliased, Nothing, None, Version(0), is_memory),
    (Volatile, Nothing, None, Version(0), is_memory),
    (Coherent, Nothing, None, Version(0), is_memory),
    (NoSignedWrap, Nothing, None, Version(4), can_wrap),
    (NoUnsignedWrap, Nothing, None, Version(4), can_wrap),
    (spirv::Decoration::BuiltIn, ANY_NUMBER, None, Version(0), is_interface),

    (Alignment, PowerOfTwo, KERNELS, Version(0), is_pointer),
    (MaxByteOffset, ANY_NUMBER, KERNELS, Version(1), is_pointer),
    (Constant, Nothing, KERNELS, Version(0), |it| matches!(it, Decorated::Variable(_))),
    (LinkageAttributes, TextAndUpTo(LinkageType::Import as u32), KERNELS, Version(0), |it| matches!(it, Decorated::Variable(_))),
    (FuncParamAttr, UpTo(7), KERNELS, Version(0), |it| matches!(it, Decorated::Parameter(_))),
    // The later bits of the mask need an extension.
    (FPFastMathMode, UpTo(31), KERNELS, Version(0), |it| matches!(it, Decorated::Result(inst) if inst.ty.is_float() || inst.ty.is_bool())),
    (FPRoundingMode, UpTo(3), KERNELS, Version(0), can_round),
    (SaturatedConversion, Nothing, KERNELS, Version(0), can_saturate),

    (RelaxedPrecision, Nothing, SHADERS, Version(0), |_| true),
    (NoContraction, Nothing, SHADERS, Version(0), |it| matches!(it, Decorated::Result(_))),
    (Location, ANY_NUMBER, SHADERS, Version(0), is_interface),
    (Component, UpTo(3), SHADERS, Version(0), is_interface),
    (Index, UpTo(1), SHADERS, Version(0), is_interface),
    (Invariant, Nothing, SHADERS, Version(0), is_interface),
    (Flat, Nothing, SHADERS, Version(0), is_interface),
    (NoPerspective, Nothing, SHADERS, Version(0), is_interface),
    (Centroid, Nothing, SHADERS, Version(0), is_interface),
    (Sample, Nothing, SHADERS, Version(0), is_interface),
];

/// The capabilities whose decorations only tune the code.
const HINTS: [Capability; 16] = [
    Capability::CacheControlsINTEL,
    Capability::FPGAArgumentInterfacesALTERA,
    Capability::FPGABufferLocationALTERA,
    Capability::FPGAClusterAttributesALTERA,
    Capability::FPGAClusterAttributesV2ALTERA,
    Capability::FPGADSPControlALTERA,
    Capability::FPGAInvocationPipeliningAttributesALTERA,
    Capability::FPGALatencyControlALTERA,
    Capability::FPGAMemoryAccessesALTERA,
    Capability::FPGAMemoryAttributesALTERA,
    Capability::FPMaxErrorINTEL,
    Capability::GlobalVariableFPGADecorationsALTERA,
    Capability::LoopFuseALTERA,
    Capability::MemoryAccessAliasingINTEL,
    Capability::RuntimeAlignedAttributeALTERA,
    Capability::UniformDecoration,
];

/// The decoration that took the place of one of `SPV_INTEL_global_variable_decorations`. That extension stayed a
/// draft, which `spirv-val` does not know, but DPC++ still writes its numbers.
fn drafted(number: u32) -> Option<spirv::Decoration> {
    [(6147, HostAccessINTEL), (6148, InitModeALTERA), (6149, ImplementInRegisterMapALTERA)]
        .iter()
        .find(|row| row.0 == number)
        .map(|row| row.1)
}

/// Whether a decoration is left out: it tunes, is a promise that can be done without, or means nothing to OpenCL.
fn is_idle(kind: spirv::Decoration, api: Api) -> bool {
    match kind {
        NonWritable | NonReadable => true,
        AlignmentId | MaxByteOffsetId | RelaxedPrecision | Binding | DescriptorSet | Location => api == Api::OpenCl,
        _ => Operand::Decoration(kind).required_capabilities().iter().any(|capability| HINTS.contains(capability)),
    }
}

fn is_pointer(target: Decorated) -> bool {
    match target {
        Decorated::Variable(_) => true,
        Decorated::Parameter(ty) | Decorated::Result(&Inst { ty, .. }) => ty.is_ptr(),
    }
}

fn is_memory(target: Decorated) -> bool {
    is_pointer(target) && !matches!(target, Decorated::Result(inst) if !matches!(inst.op, Op::Alloca(..)))
}

fn is_interface(target: Decorated) -> bool {
    matches!(target, Decorated::Variable(StorageClass::Input | StorageClass::Output))
}

fn can_wrap(target: Decorated) -> bool {
    use BinaryOp::*;
    matches!(target, Decorated::Result(Inst { op: Op::Binary(Add | Sub | Mul | Shl), .. }))
}

fn can_round(target: Decorated) -> bool {
    use CastOp::*;
    matches!(target, Decorated::Result(Inst { op: Op::Cast(FpToSi | FpToUi | SiToFp | UiToFp | FpTrunc | FpExt), .. }))
}

fn can_saturate(target: Decorated) -> bool {
    use CastOp::*;
    matches!(target, Decorated::Result(Inst { op: Op::Cast(FpToSi | FpToUi | Trunc | ZExt | SExt), .. }))
}

impl Context<'_> {
    /// Reads a list of nodes, each a decoration's number and then its operands.
    pub fn decorations(&mut self, list: Option<&Metadata>, target: Decorated) -> Result<Vec<Decoration>, Refusal> {
        let mut decorations = Vec::new();
        for node in list.map_or(&[][..], Metadata::operands) {
            let number = node.operands().first().and_then(Metadata::as_u32);
            let Some(kind) = number.and_then(|number| spirv::Decoration::from_u32(number).or(drafted(number))) else {
                refuse!("`!spirv.Decorations` has a node that starts with no known decoration");
            };
            if kind == HostAccessINTEL {
                decorations.push(self.host_access(node.operands(), target)?);
            } else if !is_idle(kind, self.target.api) {
                decorations.push(self.decoration(kind, &node.operands()[1..], target)?);
            }
        }
        Ok(decorations)
    }

    /// The name by which the host reads and writes a SYCL `device_global`. Drivers also find one that is exported
    /// under that name, which needs no extension.
    fn host_access(&mut self, node: &[Metadata], target: Decorated) -> Result<Decoration, Refusal> {
        let (&[_, _, Metadata::Text(name)], Decorated::Variable(StorageClass::CrossWorkgroup)) = (node, target) else {
            refuse!("the decoration HostAccessINTEL needs a variable in global memory, an access and a name");
        };
        let capability = Capability::GlobalVariableHostAccessINTEL;
        if extension_of(capability).is_some_and(|extension| self.target.extensions.allows(extension)) {
            self.needs.extended_capability(capability);
            // The draft numbers the kinds of access otherwise. Allowing all is never wrong.
            let access = spirv::HostAccessQualifier::ReadWriteINTEL as u32;
            return Ok(Decoration::new(HostAccessINTEL, [access].into_iter().chain(string_words(&self.pool[name]))));
        }
        self.needs.capability(Capability::Linkage);
        Ok(Decoration::linkage(&self.pool[name], LinkageType::Export))
    }

    fn decoration(
        &mut self,
        kind: spirv::Decoration,
        given: &[Metadata],
        target: Decorated,
    ) -> Result<Decoration, Refusal> {
        let api = self.target.api;
        let row = DECORATIONS.iter().find(|row| row.0 == kind && row.2.is_none_or(|only| only == api));
        let (operands, version) = match row {
            Some(&(_, operands, _, version, admits)) if admits(target) => (operands, version),
            None if let Some(name) =
                Operand::Decoration(kind).required_capabilities().into_iter().find_map(extension_of) =>
            {
                refuse!("this cannot have the decoration {kind:?}: {}", unsupported_extension(name).message)
            }
            _ => refuse!("this cannot have the decoration {kind:?}"),
        };
        let Some(words) = self.decoration_words(operands, given) else {
            refuse!("the decoration {kind:?} cannot have these operands");
        };
        self.needs.version(version);
        match kind {
            LinkageAttributes => self.needs.capability(Capability::Linkage),
            Sample => self.needs.capability(Capability::SampleRateShading),
            // A shader's builtins are checked against its stage.
            spirv::Decoration::BuiltIn if api == Api::OpenCl => {
                let needed =
                    BuiltIn::from_u32(words[0]).map(|builtin| Operand::BuiltIn(builtin).required_capabilities());
                if !needed.is_some_and(|needed| needed.is_empty() || needed.contains(&Capability::Kernel)) {
                    refuse!("the builtin {} is not supported in kernels", words[0]);
                }
            }
            _ => {}
        }
        Ok(Decoration::new(kind, words))
    }

    fn decoration_words(&self, expected: Operands, given: &[Metadata]) -> Option<Vec<u32>> {
        let text = |node: &Metadata| Some(string_words(&self.pool[node.as_text()?]));
        let up_to = |node: &Metadata, limit: u32| node.as_u32().filter(|&number| number <= limit);
        Some(match (expected, given) {
            (Nothing, []) => Vec::new(),
            (UpTo(limit), [number]) => vec![up_to(number, limit)?],
            (PowerOfTwo, [number]) => vec![number.as_u32().filter(|number| number.is_power_of_two())?],
            (Text, [node]) => text(node)?.collect(),
            (TextAndUpTo(limit), [node, number]) => text(node)?.chain([up_to(number, limit)?]).collect(),
            _ => return None,
        })
    }
}
