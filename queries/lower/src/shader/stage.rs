//! The stages of Vulkan's pipelines, in one table, and a shader as the entry point of one.

use rspirv::spirv::{
    Capability,
    ExecutionMode::{self, *},
    ExecutionModel,
};
use spvd_ir::{Header, Refusal, StageUse, Type, interface, refuse};

use crate::{EntryPoint, Mode, Version, context::Context};

pub(super) const MESH_EXTENSION: &str = "SPV_EXT_mesh_shader";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Compute,
    Vertex,
    Pixel,
    Geometry,
    TessellationControl,
    TessellationEvaluation,
    Task,
    Mesh,
}

/// Modes of which an entry point has at most one.
#[derive(Clone, Copy)]
enum Choice {
    Optional(&'static [ExecutionMode]),
    Required(&'static [ExecutionMode]),
}

use Choice::*;

/// Either tessellation shader may have these.
const DOMAIN: Choice = Optional(&[Triangles, Quads, Isolines]);
const SPACING: Choice = Optional(&[SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd]);
const WINDING: Choice = Optional(&[VertexOrderCw, VertexOrderCcw]);

/// How many operands each mode has that has any.
const OPERANDS: [(ExecutionMode, usize); 4] =
    [(LocalSize, 3), (Invocations, 1), (OutputVertices, 1), (OutputPrimitivesEXT, 1)];

/// What sets a stage apart. Which builtins it has is in the table of builtins.
pub(super) struct Row {
    /// As messages and `"hlsl.shader"` have it.
    pub name: &'static str,
    model: ExecutionModel,
    capability: Capability,
    /// The modes that each of its entry points has.
    modes: &'static [ExecutionMode],
    /// The modes that a description can give it.
    choices: &'static [Choice],
    /// Whether it runs in workgroups, which have a size and memory of their own.
    pub has_workgroups: bool,
    /// Whether it has inputs, and outputs, other than builtins.
    pub has_locations: [bool; 2],
    /// Whether its inputs, and its outputs, are arrays with an element for each vertex or primitive.
    pub is_arrayed: [bool; 2],
    pub can: &'static [StageUse],
}

const PLAIN: Row = Row {
    name: "vertex",
    model: ExecutionModel::Vertex,
    capability: Capability::Shader,
    modes: &[],
    choices: &[],
    has_workgroups: false,
    has_locations: [true; 2],
    is_arrayed: [false; 2],
    can: &[],
};

impl Stage {
    pub(super) const ALL: [Self; 8] = [
        Self::Compute,
        Self::Vertex,
        Self::Pixel,
        Self::Geometry,
        Self::TessellationControl,
        Self::TessellationEvaluation,
        Self::Task,
        Self::Mesh,
    ];

    pub(super) const fn row(self) -> &'static Row {
        match self {
            Self::Compute => &Row {
                name: "compute",
                model: ExecutionModel::GLCompute,
                choices: &[Required(&[LocalSize])],
                has_workgroups: true,
                has_locations: [false; 2],
                can: &[StageUse::Derivatives, StageUse::Workgroup],
                ..PLAIN
            },
            Self::Vertex => &PLAIN,
            Self::Pixel => &Row {
                name: "pixel",
                model: ExecutionModel::Fragment,
                modes: &[OriginUpperLeft],
                choices: &[
                    Optional(&[OriginUpperLeft]),
                    Optional(&[EarlyFragmentTests]),
                    Optional(&[DepthReplacing]),
                    Optional(&[DepthGreater, DepthLess, DepthUnchanged]),
                ],
                can: &[StageUse::Derivatives, StageUse::Discard, StageUse::Pixels],
                ..PLAIN
            },
            Self::Geometry => &Row {
                name: "geometry",
                model: ExecutionModel::Geometry,
                capability: Capability::Geometry,
                choices: &[
                    Required(&[InputPoints, InputLines, InputLinesAdjacency, Triangles, InputTrianglesAdjacency]),
                    Required(&[OutputPoints, OutputLineStrip, OutputTriangleStrip]),
                    Required(&[OutputVertices]),
                    Required(&[Invocations]),
                ],
                is_arrayed: [true, false],
                can: &[StageUse::EmitsVertices],
                ..PLAIN
            },
            Self::TessellationControl => &Row {
                name: "tessellation control",
                model: ExecutionModel::TessellationControl,
                capability: Capability::Tessellation,
                choices: &[Optional(&[OutputVertices]), DOMAIN, SPACING, WINDING, Optional(&[PointMode])],
                is_arrayed: [true; 2],
                can: &[StageUse::Workgroup],
                ..PLAIN
            },
            Self::TessellationEvaluation => &Row {
                name: "tessellation evaluation",
                model: ExecutionModel::TessellationEvaluation,
                capability: Capability::Tessellation,
                choices: &[Optional(&[OutputVertices]), DOMAIN, SPACING, WINDING, Optional(&[PointMode])],
                is_arrayed: [true, false],
                ..PLAIN
            },
            Self::Task => &Row {
                name: "task",
                model: ExecutionModel::TaskEXT,
                capability: Capability::MeshShadingEXT,
                choices: &[Required(&[LocalSize])],
                has_workgroups: true,
                has_locations: [false; 2],
                can: &[StageUse::Workgroup, StageUse::LaunchesMeshes],
                ..PLAIN
            },
            Self::Mesh => &Row {
                name: "mesh",
                model: ExecutionModel::MeshEXT,
                capability: Capability::MeshShadingEXT,
                choices: &[
                    Required(&[LocalSize]),
                    Required(&[OutputPoints, OutputLinesEXT, OutputTrianglesEXT]),
                    Required(&[OutputVertices]),
                    Required(&[OutputPrimitivesEXT]),
                ],
                has_workgroups: true,
                has_locations: [false, true],
                is_arrayed: [false, true],
                can: &[StageUse::Workgroup, StageUse::SizesMesh],
                ..PLAIN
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
    let (stage, mut modes) = header.entry_point().map_or_else(|| from_attributes(header), from_description)?;
    let fixed = stage.row().modes.iter().copied().map(Mode::plain).filter(|mode| !modes.contains(mode));
    modes.extend(fixed.collect::<Vec<_>>());
    context.needs.capability(stage.row().capability);
    if stage.row().capability == Capability::MeshShadingEXT {
        context.needs.extension(MESH_EXTENSION);
        context.needs.version(Version(4));
    }
    if header.attribute("enable-maximal-reconvergence") == Some("true") {
        context.needs.extension("SPV_KHR_maximal_reconvergence");
        modes.push(Mode::plain(MaximallyReconvergesKHR));
    }
    Ok(EntryPoint { stage: Some(stage), modes })
}

fn from_attributes(header: &Header) -> Result<(Stage, Vec<Mode>), Refusal> {
    let name = header.attribute("hlsl.shader").unwrap_or_default();
    match [Stage::Compute, Stage::Vertex, Stage::Pixel].into_iter().find(|stage| stage.row().name == name) {
        Some(Stage::Compute) => Ok((Stage::Compute, vec![Mode(LocalSize, workgroup_size(header)?.into())])),
        Some(stage) => Ok((stage, Vec::new())),
        None => refuse!("the shader stage `{name}` is not supported: only `compute`, `vertex` and `pixel` are"),
    }
}

fn from_description(entry: &interface::EntryPoint) -> Result<(Stage, Vec<Mode>), Refusal> {
    let Some(stage) = Stage::ALL.into_iter().find(|stage| stage.model() == entry.stage) else {
        refuse!("the shader stage `{:?}` is not supported", entry.stage);
    };
    let Row { name, choices, .. } = stage.row();
    for (mode, operands) in &entry.modes {
        if !choices.iter().any(|(Optional(modes) | Required(modes))| modes.contains(mode)) {
            refuse!("a {name} shader cannot have the execution mode {mode:?}");
        }
        let count = OPERANDS.iter().find(|row| row.0 == *mode).map_or(0, |row| row.1);
        if operands.len() != count || operands.contains(&0) {
            refuse!("the execution mode {mode:?} takes {count} numbers, none of them 0");
        }
    }
    for choice @ (Optional(modes) | Required(modes)) in *choices {
        match (modes.iter().filter(|mode| entry.modes.contains_key(mode)).count(), choice) {
            (0, Required(_)) => refuse!("a {name} shader needs one of the execution modes {modes:?}"),
            (2.., _) => refuse!("a {name} shader can have only one of the execution modes {modes:?}"),
            _ => {}
        }
    }
    Ok((stage, entry.modes.iter().map(|(&mode, operands)| Mode(mode, operands[..].into())).collect()))
}

pub(super) fn workgroup_size(header: &Header) -> Result<[u32; 3], Refusal> {
    if let Some(&[x, y, z]) = header.entry_point().and_then(|entry| entry.modes.get(&LocalSize)).map(Vec::as_slice) {
        return Ok([x, y, z]);
    }
    let text = header.attribute("hlsl.numthreads").unwrap_or("1,1,1");
    let sizes = text.split(',').map(|size| size.trim().parse().ok().filter(|&size| size > 0));
    match sizes.collect::<Option<Vec<u32>>>().as_deref() {
        Some(&[x, y, z]) => Ok([x, y, z]),
        _ => refuse!("`\"hlsl.numthreads\"` must be three positive numbers, such as \"8,8,1\""),
    }
}
