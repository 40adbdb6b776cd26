//! The stages of Vulkan's pipelines, in one table, and a shader as the entry point of one.

use rspirv::spirv::{ExecutionMode, ExecutionModel};
use spvd_ir::{Header, Refusal, StageUse, Type, refuse};

use crate::{EntryPoint, Mode, context::Context};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Compute,
    Vertex,
    Pixel,
}

/// What sets a stage apart. Which builtins it has is in the table of builtins.
pub(super) struct Row {
    /// The value of its entry points' `"hlsl.shader"`.
    pub name: &'static str,
    model: ExecutionModel,
    /// The modes that each of its entry points has.
    modes: &'static [ExecutionMode],
    /// Whether it runs in workgroups, which have a size and memory of their own.
    pub has_workgroups: bool,
    /// Whether it has outputs, and inputs other than builtins.
    pub has_locations: bool,
    pub interpolates_inputs: bool,
    /// Whether its outputs may say how they are interpolated.
    pub feeds_rasterizer: bool,
    pub can: &'static [StageUse],
}

impl Stage {
    const ALL: [Self; 3] = [Self::Compute, Self::Vertex, Self::Pixel];

    pub(super) const fn row(self) -> &'static Row {
        match self {
            Self::Compute => &Row {
                name: "compute",
                model: ExecutionModel::GLCompute,
                modes: &[],
                has_workgroups: true,
                has_locations: false,
                interpolates_inputs: false,
                feeds_rasterizer: false,
                can: &[StageUse::Derivatives, StageUse::Workgroup],
            },
            Self::Vertex => &Row {
                name: "vertex",
                model: ExecutionModel::Vertex,
                modes: &[],
                has_workgroups: false,
                has_locations: true,
                interpolates_inputs: false,
                feeds_rasterizer: true,
                can: &[],
            },
            Self::Pixel => &Row {
                name: "pixel",
                model: ExecutionModel::Fragment,
                modes: &[ExecutionMode::OriginUpperLeft],
                has_workgroups: false,
                has_locations: true,
                interpolates_inputs: true,
                feeds_rasterizer: false,
                can: &[StageUse::Derivatives, StageUse::Discard, StageUse::Pixels],
            },
        }
    }

    pub fn model(self) -> ExecutionModel {
        self.row().model
    }
}

/// A set of stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stages(u16);

impl Stages {
    pub const NONE: Self = Self(0);

    pub const fn with(self, stage: Stage) -> Self {
        Self(self.0 | 1 << stage as u16)
    }

    pub fn contains(self, stage: Stage) -> bool {
        self.with(stage) == self
    }
}

pub(crate) fn entry_point(context: &mut Context, header: &Header) -> Result<EntryPoint, Refusal> {
    if header.function().is_none_or(|function| function.result.ty != Type::Void || !function.params.is_empty()) {
        refuse!("a shader's entry point can have no parameters and no result: its inputs and outputs are variables");
    }
    let name = header.attribute("hlsl.shader").unwrap_or_default();
    let Some(stage) = Stage::ALL.into_iter().find(|stage| stage.row().name == name) else {
        let [others @ .., last] = Stage::ALL.map(|stage| stage.row().name);
        refuse!("the shader stage `{name}` is not supported: only `{}` and `{last}` are", others.join("`, `"));
    };
    let mut modes: Vec<Mode> = stage.row().modes.iter().copied().map(Mode::plain).collect();
    if stage.row().has_workgroups {
        modes.push(Mode(ExecutionMode::LocalSize, workgroup_size(header)?.into()));
    }
    if header.attribute("enable-maximal-reconvergence") == Some("true") {
        context.needs.extension("SPV_KHR_maximal_reconvergence");
        modes.push(Mode::plain(ExecutionMode::MaximallyReconvergesKHR));
    }
    Ok(EntryPoint { stage: Some(stage), modes })
}

pub(super) fn workgroup_size(header: &Header) -> Result<[u32; 3], Refusal> {
    let text = header.attribute("hlsl.numthreads").unwrap_or("1,1,1");
    let sizes = text.split(',').map(|size| size.trim().parse().ok().filter(|&size| size > 0));
    match sizes.collect::<Option<Vec<u32>>>().as_deref() {
        Some(&[x, y, z]) => Ok([x, y, z]),
        _ => refuse!("`\"hlsl.numthreads\"` must be three positive numbers, such as \"8,8,1\""),
    }
}
