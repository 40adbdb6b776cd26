//! Checks what an entry point reaches against its stage, and adds what the stage makes of it.
//!
//! A function is lowered once for all stages, so this can happen only when the module is laid out.

use rspirv::spirv::{self, BuiltIn, Capability, ExecutionMode, StorageClass};
use spvd_ir::{Refusal, StageUse, refuse};

use super::{
    locations::LocationRange,
    stage::{Stage, Stages},
};
use crate::{Declaration, Global, Key, Keys, Mode, Needs, Target, Version};

/// The inputs or the outputs of a stage.
#[derive(Clone, Copy, PartialEq)]
struct Side {
    stage: Stage,
    is_output: bool,
}

/// A set of sides.
type Sides = u32;

impl Side {
    const fn bit(self) -> Sides {
        1 << (2 * self.stage as u32 + self.is_output as u32)
    }

    fn direction(self) -> &'static str {
        if self.is_output { "output" } else { "input" }
    }

    fn is_interpolated(self) -> bool {
        self.bit() == PIXEL_IN
    }

    fn has_locations(self) -> bool {
        self.stage.row().has_locations[usize::from(self.is_output)]
    }

    /// Whether a variable here can have a decoration.
    fn can_have(self, kind: spirv::Decoration, is_builtin: bool) -> bool {
        use spirv::Decoration::*;
        match kind {
            Location | Component => !is_builtin,
            Index => !is_builtin && self.bit() == PIXEL_OUT,
            Flat | NoPerspective | Centroid | Sample => self.bit() & (VERTEX_IN | PIXEL_OUT | COMPUTE_IN) == 0,
            Patch => self.bit() & PATCH != 0,
            PerPrimitiveEXT => self.bit() & (MESH_OUT | PIXEL_IN) != 0,
            _ => true,
        }
    }
}

const VERTEX_IN: Sides = Side { stage: Stage::Vertex, is_output: false }.bit();
const VERTEX_OUT: Sides = Side { stage: Stage::Vertex, is_output: true }.bit();
const PIXEL_IN: Sides = Side { stage: Stage::Pixel, is_output: false }.bit();
const PIXEL_OUT: Sides = Side { stage: Stage::Pixel, is_output: true }.bit();
const GEOMETRY_IN: Sides = Side { stage: Stage::Geometry, is_output: false }.bit();
const GEOMETRY_OUT: Sides = Side { stage: Stage::Geometry, is_output: true }.bit();
const CONTROL_IN: Sides = Side { stage: Stage::TessellationControl, is_output: false }.bit();
const CONTROL_OUT: Sides = Side { stage: Stage::TessellationControl, is_output: true }.bit();
const EVALUATION_IN: Sides = Side { stage: Stage::TessellationEvaluation, is_output: false }.bit();
const EVALUATION_OUT: Sides = Side { stage: Stage::TessellationEvaluation, is_output: true }.bit();
const MESH_IN: Sides = Side { stage: Stage::Mesh, is_output: false }.bit();
const MESH_OUT: Sides = Side { stage: Stage::Mesh, is_output: true }.bit();
const TASK_IN: Sides = Side { stage: Stage::Task, is_output: false }.bit();
/// Of every stage that has workgroups.
const COMPUTE_IN: Sides = Side { stage: Stage::Compute, is_output: false }.bit() | TASK_IN | MESH_IN;
/// Of the stages that are given a whole primitive.
const PRIMITIVE_IN: Sides = GEOMETRY_IN | CONTROL_IN | EVALUATION_IN;
const ANY_IN: Sides = VERTEX_IN | PIXEL_IN | COMPUTE_IN | PRIMITIVE_IN;
/// Of the stages that can come last before the rasterizer.
const LAST_OUT: Sides = VERTEX_OUT | EVALUATION_OUT | GEOMETRY_OUT | MESH_OUT;
const PER_VERTEX: Sides = LAST_OUT | CONTROL_OUT | PRIMITIVE_IN;
const PATCH: Sides = CONTROL_OUT | EVALUATION_IN;

/// The builtins that are arrays wherever a stage's other variables are. In a mesh shader, all outputs are.
const OF_A_VERTEX: [BuiltIn; 4] = [BuiltIn::Position, BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance];

/// What a builtin's type must be made of.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Bool,
    /// So many 32-bit integers: a scalar or a vector.
    Ints(u16),
    Floats(u16),
    IntArray,
    FloatArray,
    Other,
}

use Form::*;

#[rustfmt::skip]
const BUILTINS: [(BuiltIn, Sides, Form, Option<Capability>); 51] = [
    (BuiltIn::InvocationId, GEOMETRY_IN | CONTROL_IN, Ints(1), None),
    (BuiltIn::PatchVertices, CONTROL_IN | EVALUATION_IN, Ints(1), None),
    (BuiltIn::TessCoord, EVALUATION_IN, Floats(3), None),
    (BuiltIn::TessLevelOuter, PATCH, FloatArray, None),
    (BuiltIn::TessLevelInner, PATCH, FloatArray, None),
    (BuiltIn::PrimitivePointIndicesEXT, MESH_OUT, Ints(1), None),
    (BuiltIn::PrimitiveLineIndicesEXT, MESH_OUT, Ints(2), None),
    (BuiltIn::PrimitiveTriangleIndicesEXT, MESH_OUT, Ints(3), None),
    (BuiltIn::CullPrimitiveEXT, MESH_OUT, Bool, None),
    (BuiltIn::GlobalInvocationId, COMPUTE_IN, Ints(3), None),
    (BuiltIn::LocalInvocationId, COMPUTE_IN, Ints(3), None),
    (BuiltIn::LocalInvocationIndex, COMPUTE_IN, Ints(1), None),
    (BuiltIn::WorkgroupId, COMPUTE_IN, Ints(3), None),
    (BuiltIn::NumWorkgroups, COMPUTE_IN, Ints(3), None),
    (BuiltIn::NumSubgroups, COMPUTE_IN, Ints(1), Some(Capability::GroupNonUniform)),
    (BuiltIn::SubgroupId, COMPUTE_IN, Ints(1), Some(Capability::GroupNonUniform)),
    (BuiltIn::SubgroupSize, ANY_IN, Ints(1), Some(Capability::GroupNonUniform)),
    (BuiltIn::SubgroupLocalInvocationId, ANY_IN, Ints(1), Some(Capability::GroupNonUniform)),
    (BuiltIn::SubgroupEqMask, ANY_IN, Ints(4), Some(Capability::GroupNonUniformBallot)),
    (BuiltIn::SubgroupGeMask, ANY_IN, Ints(4), Some(Capability::GroupNonUniformBallot)),
    (BuiltIn::SubgroupGtMask, ANY_IN, Ints(4), Some(Capability::GroupNonUniformBallot)),
    (BuiltIn::SubgroupLeMask, ANY_IN, Ints(4), Some(Capability::GroupNonUniformBallot)),
    (BuiltIn::SubgroupLtMask, ANY_IN, Ints(4), Some(Capability::GroupNonUniformBallot)),
    (BuiltIn::DeviceIndex, ANY_IN, Ints(1), Some(Capability::DeviceGroup)),
    (BuiltIn::ViewIndex, VERTEX_IN | PIXEL_IN | PRIMITIVE_IN | MESH_IN, Ints(1), Some(Capability::MultiView)),
    (BuiltIn::VertexIndex, VERTEX_IN, Ints(1), None),
    (BuiltIn::InstanceIndex, VERTEX_IN, Ints(1), None),
    (BuiltIn::BaseVertex, VERTEX_IN, Ints(1), Some(Capability::DrawParameters)),
    (BuiltIn::BaseInstance, VERTEX_IN, Ints(1), Some(Capability::DrawParameters)),
    (BuiltIn::DrawIndex, VERTEX_IN | TASK_IN | MESH_IN, Ints(1), Some(Capability::DrawParameters)),
    (BuiltIn::Position, PER_VERTEX, Floats(4), None),
    (BuiltIn::PointSize, PER_VERTEX, Floats(1), None),
    (BuiltIn::ClipDistance, PER_VERTEX | PIXEL_IN, FloatArray, Some(Capability::ClipDistance)),
    (BuiltIn::CullDistance, PER_VERTEX | PIXEL_IN, FloatArray, Some(Capability::CullDistance)),
    (BuiltIn::Layer, LAST_OUT | PIXEL_IN, Ints(1), Some(Capability::ShaderLayer)),
    (BuiltIn::ViewportIndex, LAST_OUT | PIXEL_IN, Ints(1), Some(Capability::ShaderViewportIndex)),
    (BuiltIn::FragCoord, PIXEL_IN, Floats(4), None),
    (BuiltIn::PointCoord, PIXEL_IN, Floats(2), None),
    (BuiltIn::FrontFacing, PIXEL_IN, Bool, None),
    (BuiltIn::HelperInvocation, PIXEL_IN, Bool, None),
    (BuiltIn::PrimitiveId, PIXEL_IN | PRIMITIVE_IN | GEOMETRY_OUT | MESH_OUT, Ints(1), Some(Capability::Geometry)),
    (BuiltIn::SampleId, PIXEL_IN, Ints(1), Some(Capability::SampleRateShading)),
    (BuiltIn::SamplePosition, PIXEL_IN, Floats(2), Some(Capability::SampleRateShading)),
    (BuiltIn::SampleMask, PIXEL_IN | PIXEL_OUT, IntArray, None),
    (BuiltIn::FragDepth, PIXEL_OUT, Floats(1), None),
    (BuiltIn::FragStencilRefEXT, PIXEL_OUT, Ints(1), Some(Capability::StencilExportEXT)),
    (BuiltIn::FullyCoveredEXT, PIXEL_IN, Bool, Some(Capability::FragmentFullyCoveredEXT)),
    (BuiltIn::ShadingRateKHR, PIXEL_IN, Ints(1), Some(Capability::FragmentShadingRateKHR)),
    (BuiltIn::PrimitiveShadingRateKHR, VERTEX_OUT | GEOMETRY_OUT | MESH_OUT, Ints(1), Some(Capability::FragmentShadingRateKHR)),
    (BuiltIn::BaryCoordKHR, PIXEL_IN, Floats(3), Some(Capability::FragmentBarycentricKHR)),
    (BuiltIn::BaryCoordNoPerspKHR, PIXEL_IN, Floats(3), Some(Capability::FragmentBarycentricKHR)),
];

/// The builtins' capabilities that no version of SPIR-V has taken in.
const EXTENSIONS: [(Capability, &str); 4] = [
    (Capability::StencilExportEXT, "SPV_EXT_shader_stencil_export"),
    (Capability::FragmentFullyCoveredEXT, "SPV_EXT_fragment_fully_covered"),
    (Capability::FragmentShadingRateKHR, "SPV_KHR_fragment_shading_rate"),
    (Capability::FragmentBarycentricKHR, "SPV_KHR_fragment_shader_barycentric"),
];

/// One entry point of a module that is being laid out.
pub struct Interface<'a> {
    keys: &'a Keys,
    target: &'a Target,
    stage: Stage,
    /// The entry point's own.
    modes: &'a [Mode],
    /// What all that it reaches needs.
    needs: &'a mut Needs,
    builtins: Vec<(Side, BuiltIn)>,
    locations: Vec<(Side, LocationRange)>,
    has_push_constants: bool,
    has_payload: bool,
}

impl<'a> Interface<'a> {
    pub fn new(keys: &'a Keys, target: &'a Target, stage: Stage, modes: &'a [Mode], needs: &'a mut Needs) -> Self {
        Self {
            keys,
            target,
            stage,
            modes,
            needs,
            builtins: Vec::new(),
            locations: Vec::new(),
            has_push_constants: false,
            has_payload: false,
        }
    }

    fn name(&self) -> String {
        format!("a {} shader", self.stage.row().name)
    }

    /// Admits the operations that the entry point reaches.
    pub fn admit_operations(&mut self) -> Result<(), Refusal> {
        let (row, uses) = (self.stage.row(), &self.needs.stage_uses);
        if let Some(used) = uses.iter().find(|&&used| used != StageUse::Quads && !row.can.contains(&used)) {
            let what = match used {
                StageUse::Derivatives => "take derivatives, or sample a texture without a level or gradients",
                StageUse::Quads => unreachable!("every stage has quads"),
                StageUse::Discard => "discard",
                StageUse::Pixels => "read a subpass input, ask for a helper lane or set a pixel shader's mode",
                StageUse::Workgroup => "synchronise with a workgroup",
                StageUse::EmitsVertices => "emit a vertex or end a primitive",
                StageUse::SizesMesh => "set the size of a mesh",
                StageUse::LaunchesMeshes => "launch mesh shaders",
            };
            refuse!("{} cannot {what}", self.name());
        }
        // Unless told otherwise, a device takes any four invocations in a row for a quad.
        let size = self.modes.iter().find(|mode| mode.0 == ExecutionMode::LocalSize).map(|mode| &mode.1[..]);
        let has_square_quads = matches!(size, Some(&[x, y, _]) if x > 2 && x % 2 == 0 && y % 2 == 0);
        if row.has_workgroups && uses.contains(&StageUse::Derivatives)
            || has_square_quads && uses.contains(&StageUse::Quads)
        {
            self.group_for_derivatives()?;
        }
        Ok(())
    }

    /// Forms quads as HLSL does: from 2 by 2 threads, or from 4 in a row if the workgroup is a row.
    fn group_for_derivatives(&mut self) -> Result<(), Refusal> {
        let size = self.modes.iter().find(|mode| mode.0 == ExecutionMode::LocalSize);
        let (capability, mode) = match size.map(|mode| &mode.1[..]) {
            Some(&[x, y, _]) if x % 2 == 0 && y % 2 == 0 => {
                (Capability::ComputeDerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupQuadsKHR)
            }
            Some(&[x, 1, 1]) if x % 4 == 0 => {
                (Capability::ComputeDerivativeGroupLinearKHR, ExecutionMode::DerivativeGroupLinearKHR)
            }
            _ => refuse!(
                "derivatives in a compute shader need a workgroup of even width and height, or one row of 4, 8, 12... threads"
            ),
        };
        self.needs.extension("SPV_KHR_compute_shader_derivatives");
        self.needs.capability(capability);
        self.needs.mode(Mode::plain(mode));
        Ok(())
    }

    /// Admits a variable that the entry point reaches, and gives the decoration that the stage adds to it.
    pub fn admit_variable(&mut self, variable: &Declaration) -> Result<Option<spirv::Decoration>, Refusal> {
        let (stage, row) = (self.stage, self.stage.row());
        let side = match variable.class() {
            Some(StorageClass::Input) => Side { stage, is_output: false },
            Some(StorageClass::TaskPayloadWorkgroupEXT) if !matches!(stage, Stage::Task | Stage::Mesh) => {
                refuse!("{} has no task payload", self.name())
            }
            Some(StorageClass::TaskPayloadWorkgroupEXT) if std::mem::replace(&mut self.has_payload, true) => {
                refuse!("a shader can use only one task payload")
            }
            Some(StorageClass::Output) if row.has_locations[1] => Side { stage, is_output: true },
            Some(StorageClass::Output) => refuse!("{} has no outputs", self.name()),
            Some(StorageClass::Workgroup) if !row.has_workgroups => {
                refuse!("{} has no groupshared memory", self.name())
            }
            Some(StorageClass::PushConstant) if std::mem::replace(&mut self.has_push_constants, true) => {
                refuse!("a shader can use only one block of push constants")
            }
            _ => return Ok(None),
        };
        let Some(&Global::Pointer { pointee, .. }) = variable.ty.map(|ty| &self.keys[ty]) else { return Ok(None) };
        let decorations = variable.details.as_ref().map_or(&[][..], |details| &details.decorations);
        let operand = |kind| decorations.iter().find(|known| known.kind == kind).map(|known| known.operands[0]);
        let builtin = operand(spirv::Decoration::BuiltIn);
        if let Some(misplaced) = decorations.iter().find(|it| !side.can_have(it.kind, builtin.is_some())) {
            refuse!("this {} of {} cannot have the decoration {:?}", side.direction(), self.name(), misplaced.kind);
        }
        let has = |kind| decorations.iter().any(|known| known.kind == kind);
        let is_of_vertex = builtin.is_none_or(|number| OF_A_VERTEX.iter().any(|&known| known as u32 == number));
        let is_arrayed = row.is_arrayed[usize::from(side.is_output)] && !has(spirv::Decoration::Patch);
        let pointee = match is_arrayed && (is_of_vertex || stage == Stage::Mesh) {
            true => self.element(variable, side, pointee)?,
            false => pointee,
        };
        match (builtin, operand(spirv::Decoration::Location)) {
            (Some(builtin), _) => self.admit_builtin(builtin, side, pointee)?,
            _ if !side.has_locations() => refuse!("{} has no inputs but builtins", self.name()),
            (None, Some(location)) => {
                let [component, index] = [spirv::Decoration::Component, spirv::Decoration::Index].map(operand);
                let wanted = LocationRange::new(self.keys, pointee, location, component, index)?;
                let mut taken = self.locations.iter().filter(|taken| taken.0 == side);
                if let Some((location, other)) = taken.find_map(|(_, it)| Some((it.shared_location(&wanted)?, it))) {
                    let why = match wanted.takes_several_locations() || other.takes_several_locations() {
                        true => "; a matrix or an array takes several, so leave room after it with `vk::location`",
                        false => "",
                    };
                    refuse!("{} has two variables at location {location}{why}", self.name());
                }
                self.locations.push((side, wanted));
            }
            _ => refuse!("an input or output needs a Location or a BuiltIn in its `!spirv.Decorations`"),
        }
        // Its value changes when a `discard` makes the pixel a helper.
        let changes = builtin == Some(BuiltIn::HelperInvocation as u32)
            && self.target.can_demote()
            && self.needs.stage_uses.contains(&StageUse::Discard);
        let added = match side {
            _ if !side.is_interpolated() => None,
            _ if changes => Some(spirv::Decoration::Volatile),
            _ if must_be_flat(self.keys, variable) => Some(spirv::Decoration::Flat),
            _ => None,
        };
        Ok(added.filter(|&kind| decorations.iter().all(|it| it.kind != kind)))
    }

    /// What a variable of type `ty` holds for one vertex or primitive.
    fn element(&self, variable: &Declaration, side: Side, ty: Key) -> Result<Key, Refusal> {
        let (name, direction) = (describe(variable), side.direction());
        let Global::Array { element, length: Some(length), .. } = self.keys[ty] else {
            refuse!(
                "{name} is an {direction} of {}, so it must be an array with an element for each vertex",
                self.name()
            );
        };
        let mut decorations = variable.details.iter().flat_map(|details| &details.decorations);
        let is_of_primitive = decorations.any(|it| match it.kind {
            spirv::Decoration::BuiltIn => OF_A_VERTEX.iter().all(|&known| known as u32 != it.operands[0]),
            kind => kind == spirv::Decoration::PerPrimitiveEXT,
        });
        let mode = if is_of_primitive { ExecutionMode::OutputPrimitivesEXT } else { ExecutionMode::OutputVertices };
        match self.modes.iter().find(|known| known.0 == mode && side.is_output) {
            Some(Mode(_, count)) if u64::from(count[0]) != length => {
                refuse!("{name} has {length} elements, and the execution mode {mode:?} asks for {}", count[0])
            }
            _ => Ok(element),
        }
    }

    fn admit_builtin(&mut self, number: u32, side: Side, ty: Key) -> Result<(), Refusal> {
        let Some(&(builtin, sides, form, capability)) = BUILTINS.iter().find(|row| row.0 as u32 == number) else {
            refuse!("the builtin {number} is not supported in shaders");
        };
        if sides & side.bit() == 0 {
            refuse!("{} has no {} {builtin:?}", self.name(), side.direction());
        }
        if self.form(ty) != form {
            refuse!("the builtin {builtin:?} cannot have this type");
        }
        if self.builtins.contains(&(side, builtin)) {
            refuse!("{} has two variables for the builtin {builtin:?}", self.name());
        }
        self.builtins.push((side, builtin));
        match builtin {
            BuiltIn::FragDepth => self.needs.mode(Mode::plain(ExecutionMode::DepthReplacing)),
            BuiltIn::FragStencilRefEXT => self.needs.mode(Mode::plain(ExecutionMode::StencilRefReplacingEXT)),
            // The stage's own capability allows these.
            BuiltIn::PrimitiveId | BuiltIn::Layer | BuiltIn::ViewportIndex if self.stage == Stage::Mesh => {
                return Ok(());
            }
            BuiltIn::PrimitiveId if self.stage != Stage::Pixel => return Ok(()),
            BuiltIn::Layer if self.stage == Stage::Geometry => return Ok(()),
            BuiltIn::ViewportIndex if self.stage == Stage::Geometry => {
                self.needs.capability(Capability::MultiViewport);
                return Ok(());
            }
            BuiltIn::PointSize if self.stage == Stage::Geometry => self.needs.capability(Capability::GeometryPointSize),
            BuiltIn::PointSize if !matches!(self.stage, Stage::Vertex | Stage::Mesh) => {
                self.needs.capability(Capability::TessellationPointSize);
            }
            BuiltIn::Layer | BuiltIn::ViewportIndex if !self.target.has(Version(5)) => {
                self.needs.extension("SPV_EXT_shader_viewport_index_layer");
                self.needs.capability(Capability::ShaderViewportIndexLayerEXT);
                return Ok(());
            }
            _ => {}
        }
        capability.into_iter().for_each(|capability| self.needs.capability(capability));
        EXTENSIONS.iter().filter(|row| Some(row.0) == capability).for_each(|row| self.needs.extension(row.1));
        Ok(())
    }

    fn form(&self, ty: Key) -> Form {
        match self.keys[ty] {
            Global::Bool => Bool,
            Global::Int { bits: 32, .. } => Ints(1),
            Global::Float { bits: 32 } => Floats(1),
            Global::Vector { lane, length } if self.form(lane) == Ints(1) => Ints(length),
            Global::Vector { lane, length } if self.form(lane) == Floats(1) => Floats(length),
            Global::Array { element, .. } if self.form(element) == Ints(1) => IntArray,
            Global::Array { element, .. } if self.form(element) == Floats(1) => FloatArray,
            _ => Other,
        }
    }
}

/// Whether a function that the stages `callers` reach needs a copy of `variable`, which the stages `users` reach.
///
/// Vulkan demands `Flat` of a pixel shader's integer inputs and forbids it to a vertex shader's.
pub fn needs_own_copy(keys: &Keys, variable: &Declaration, users: Stages, callers: Stages) -> Result<bool, Refusal> {
    let is_shared = callers.contains(Stage::Pixel) && users.contains(Stage::Vertex) && must_be_flat(keys, variable);
    if is_shared && callers != Stages::NONE.with(Stage::Pixel) {
        refuse!(
            "a pixel shader and another stage both call this function, and only the first needs {} to be Flat; inline the function or split the module",
            describe(variable)
        );
    }
    Ok(is_shared)
}

fn describe(input: &Declaration) -> String {
    let mut decorations = input.details.iter().flat_map(|details| &details.decorations);
    let builtin = decorations.find(|it| it.kind == spirv::Decoration::BuiltIn);
    match builtin.and_then(|it| BuiltIn::from_u32(it.operands[0])) {
        Some(builtin) => format!("the builtin {builtin:?}"),
        None => format!("`@{}`", input.details.as_ref().and_then(|it| it.name.as_deref()).unwrap_or_default()),
    }
}

/// Whether `variable` is an input that a pixel shader cannot interpolate.
fn must_be_flat(keys: &Keys, variable: &Declaration) -> bool {
    matches!(variable.ty.map(|ty| &keys[ty]),
        Some(&Global::Pointer { class: StorageClass::Input, pointee }) if !can_interpolate(keys, pointee))
}

fn can_interpolate(keys: &Keys, ty: Key) -> bool {
    match &keys[ty] {
        Global::Int { .. } | Global::Float { bits: 64 } => false,
        Global::Vector { lane: member, .. } | Global::Array { element: member, .. } => can_interpolate(keys, *member),
        Global::Struct { members, .. } => members.iter().all(|&member| can_interpolate(keys, member)),
        _ => true,
    }
}
