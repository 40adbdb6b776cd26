//! Checks what an entry point reaches against its stage, and adds what the stage makes of it.
//!
//! A function is lowered once for all stages, so this can happen only when the module is laid out.

use rspirv::spirv::{self, BuiltIn, Capability, ExecutionMode, ExecutionModel, StorageClass};
use spvd_ir::{Refusal, refuse};

use super::locations::Place;
use crate::{Declaration, EntryPoint, Global, Key, Keys, Mode, Needs, StageUse, Target, Version};

/// The sides of stages that a builtin may stand on.
type Sides = u8;
const VERTEX_IN: Sides = 1;
const VERTEX_OUT: Sides = 1 << 1;
const PIXEL_IN: Sides = 1 << 2;
const PIXEL_OUT: Sides = 1 << 3;
const COMPUTE_IN: Sides = 1 << 4;
const ANY_IN: Sides = VERTEX_IN | PIXEL_IN | COMPUTE_IN;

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
const BUILTINS: [(BuiltIn, Sides, Form, Option<Capability>); 37] = [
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
    (BuiltIn::ViewIndex, VERTEX_IN | PIXEL_IN, Ints(1), Some(Capability::MultiView)),
    (BuiltIn::VertexIndex, VERTEX_IN, Ints(1), None),
    (BuiltIn::InstanceIndex, VERTEX_IN, Ints(1), None),
    (BuiltIn::BaseVertex, VERTEX_IN, Ints(1), Some(Capability::DrawParameters)),
    (BuiltIn::BaseInstance, VERTEX_IN, Ints(1), Some(Capability::DrawParameters)),
    (BuiltIn::DrawIndex, VERTEX_IN, Ints(1), Some(Capability::DrawParameters)),
    (BuiltIn::Position, VERTEX_OUT, Floats(4), None),
    (BuiltIn::PointSize, VERTEX_OUT, Floats(1), None),
    (BuiltIn::ClipDistance, VERTEX_OUT | PIXEL_IN, FloatArray, Some(Capability::ClipDistance)),
    (BuiltIn::CullDistance, VERTEX_OUT | PIXEL_IN, FloatArray, Some(Capability::CullDistance)),
    (BuiltIn::Layer, VERTEX_OUT | PIXEL_IN, Ints(1), Some(Capability::ShaderLayer)),
    (BuiltIn::ViewportIndex, VERTEX_OUT | PIXEL_IN, Ints(1), Some(Capability::ShaderViewportIndex)),
    (BuiltIn::FragCoord, PIXEL_IN, Floats(4), None),
    (BuiltIn::PointCoord, PIXEL_IN, Floats(2), None),
    (BuiltIn::FrontFacing, PIXEL_IN, Bool, None),
    (BuiltIn::HelperInvocation, PIXEL_IN, Bool, None),
    (BuiltIn::PrimitiveId, PIXEL_IN, Ints(1), Some(Capability::Geometry)),
    (BuiltIn::SampleId, PIXEL_IN, Ints(1), Some(Capability::SampleRateShading)),
    (BuiltIn::SamplePosition, PIXEL_IN, Floats(2), Some(Capability::SampleRateShading)),
    (BuiltIn::SampleMask, PIXEL_IN | PIXEL_OUT, IntArray, None),
    (BuiltIn::FragDepth, PIXEL_OUT, Floats(1), None),
    (BuiltIn::FragStencilRefEXT, PIXEL_OUT, Ints(1), Some(Capability::StencilExportEXT)),
];

fn direction(side: Sides) -> &'static str {
    if side & ANY_IN == 0 { "output" } else { "input" }
}

/// Whether a variable on this side of a stage can have a decoration.
fn can_have(kind: spirv::Decoration, side: Sides, is_builtin: bool) -> bool {
    use spirv::Decoration::*;
    match kind {
        Location | Component => !is_builtin,
        Index => !is_builtin && side == PIXEL_OUT,
        Flat | NoPerspective | Centroid | Sample => side & (VERTEX_OUT | PIXEL_IN) != 0,
        _ => true,
    }
}

/// One entry point of a module that is being laid out.
pub struct Stage<'a> {
    keys: &'a Keys,
    target: &'a Target,
    entry_point: &'a EntryPoint,
    /// What all that it reaches needs.
    needs: &'a mut Needs,
    builtins: Vec<(Sides, BuiltIn)>,
    places: Vec<(Sides, Place)>,
    has_push_constants: bool,
}

impl<'a> Stage<'a> {
    pub fn new(keys: &'a Keys, target: &'a Target, entry_point: &'a EntryPoint, needs: &'a mut Needs) -> Self {
        Self { keys, target, entry_point, needs, builtins: Vec::new(), places: Vec::new(), has_push_constants: false }
    }

    fn name(&self) -> &'static str {
        match self.entry_point.model {
            ExecutionModel::Vertex => "a vertex shader",
            ExecutionModel::Fragment => "a pixel shader",
            _ => "a compute shader",
        }
    }

    /// Admits the operations that the entry point reaches.
    pub fn admit_operations(&mut self) -> Result<(), Refusal> {
        for used in self.needs.stage_uses.clone() {
            let what = match (used, self.entry_point.model) {
                (StageUse::Derivatives | StageUse::Discard, ExecutionModel::Fragment) => continue,
                (StageUse::Workgroup, ExecutionModel::GLCompute) => continue,
                (StageUse::Derivatives, ExecutionModel::GLCompute) => {
                    self.group_for_derivatives()?;
                    continue;
                }
                (StageUse::Derivatives, _) => "take derivatives, or sample a texture without a level or gradients",
                (StageUse::Discard, _) => "discard",
                (StageUse::Workgroup, _) => "synchronise with a workgroup",
            };
            refuse!("{} cannot {what}", self.name());
        }
        Ok(())
    }

    /// Forms quads as HLSL does: from 2 by 2 threads, or from 4 in a row if the workgroup is a row.
    fn group_for_derivatives(&mut self) -> Result<(), Refusal> {
        let size = self.entry_point.modes.iter().find(|mode| mode.0 == ExecutionMode::LocalSize);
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
        let side = match (self.entry_point.model, variable.class()) {
            (ExecutionModel::Vertex, Some(StorageClass::Input)) => VERTEX_IN,
            (ExecutionModel::Vertex, Some(StorageClass::Output)) => VERTEX_OUT,
            (ExecutionModel::Fragment, Some(StorageClass::Input)) => PIXEL_IN,
            (ExecutionModel::Fragment, Some(StorageClass::Output)) => PIXEL_OUT,
            (ExecutionModel::GLCompute, Some(StorageClass::Input)) => COMPUTE_IN,
            (ExecutionModel::GLCompute, Some(StorageClass::Output)) => refuse!("a compute shader has no outputs"),
            (ExecutionModel::Vertex | ExecutionModel::Fragment, Some(StorageClass::Workgroup)) => {
                refuse!("{} has no groupshared memory", self.name())
            }
            (_, Some(StorageClass::PushConstant)) if std::mem::replace(&mut self.has_push_constants, true) => {
                refuse!("a shader can use only one block of push constants")
            }
            _ => return Ok(None),
        };
        let Some(&Global::Pointer { pointee, .. }) = variable.ty.map(|ty| &self.keys[ty]) else { return Ok(None) };
        let decorations = variable.details.as_ref().map_or(&[][..], |details| &details.decorations);
        let operand = |kind| decorations.iter().find(|known| known.kind == kind).map(|known| known.operands[0]);
        let builtin = operand(spirv::Decoration::BuiltIn);
        if let Some(misplaced) = decorations.iter().find(|it| !can_have(it.kind, side, builtin.is_some())) {
            refuse!("this {} of {} cannot have the decoration {:?}", direction(side), self.name(), misplaced.kind);
        }
        match (builtin, operand(spirv::Decoration::Location)) {
            (Some(builtin), _) => self.admit_builtin(builtin, side, pointee)?,
            _ if side == COMPUTE_IN => refuse!("a compute shader has no inputs but builtins"),
            (None, Some(location)) => {
                let [component, index] = [spirv::Decoration::Component, spirv::Decoration::Index].map(operand);
                let wanted = Place::new(self.keys, pointee, location, component, index)?;
                let mut taken = self.places.iter().filter(|taken| taken.0 == side);
                if let Some((location, other)) = taken.find_map(|(_, it)| Some((it.shared_location(&wanted)?, it))) {
                    let why = match wanted.takes_several_locations() || other.takes_several_locations() {
                        true => "; a matrix or an array takes several, so leave room after it with `vk::location`",
                        false => "",
                    };
                    refuse!("{} has two variables at location {location}{why}", self.name());
                }
                self.places.push((side, wanted));
            }
            _ => refuse!("an input or output needs a Location or a BuiltIn in its `!spirv.Decorations`"),
        }
        // Its value changes when a `discard` makes the pixel a helper.
        let changes = builtin == Some(BuiltIn::HelperInvocation as u32)
            && self.target.can_demote()
            && self.needs.stage_uses.contains(&StageUse::Discard);
        let added = match side {
            PIXEL_IN if changes => Some(spirv::Decoration::Volatile),
            PIXEL_IN if Self::must_be_flat(self.keys, variable) => Some(spirv::Decoration::Flat),
            _ => None,
        };
        Ok(added.filter(|&kind| decorations.iter().all(|it| it.kind != kind)))
    }

    /// Whether `variable` is an input that a pixel shader cannot interpolate.
    pub fn must_be_flat(keys: &Keys, variable: &Declaration) -> bool {
        matches!(variable.ty.map(|ty| &keys[ty]),
            Some(&Global::Pointer { class: StorageClass::Input, pointee }) if !can_interpolate(keys, pointee))
    }

    fn admit_builtin(&mut self, number: u32, side: Sides, ty: Key) -> Result<(), Refusal> {
        let Some(&(builtin, sides, form, capability)) = BUILTINS.iter().find(|row| row.0 as u32 == number) else {
            refuse!("the builtin {number} is not supported in shaders");
        };
        if sides & side == 0 {
            refuse!("{} has no {} {builtin:?}", self.name(), direction(side));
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
            BuiltIn::FragStencilRefEXT => {
                self.needs.extension("SPV_EXT_shader_stencil_export");
                self.needs.mode(Mode::plain(ExecutionMode::StencilRefReplacingEXT));
            }
            BuiltIn::Layer | BuiltIn::ViewportIndex if !self.target.has(Version(5)) => {
                self.needs.extension("SPV_EXT_shader_viewport_index_layer");
                self.needs.capability(Capability::ShaderViewportIndexLayerEXT);
                return Ok(());
            }
            _ => {}
        }
        capability.into_iter().for_each(|capability| self.needs.capability(capability));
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

fn can_interpolate(keys: &Keys, ty: Key) -> bool {
    match &keys[ty] {
        Global::Int { .. } | Global::Float { bits: 64 } => false,
        Global::Vector { lane: member, .. } | Global::Array { element: member, .. } => can_interpolate(keys, *member),
        Global::Struct { members, .. } => members.iter().all(|&member| can_interpolate(keys, member)),
        _ => true,
    }
}
