//! What each system value is on Vulkan.

use spvd_interface::{BuiltIn, ExecutionMode};

use crate::{
    Stage::{self, Compute, Fragment, Vertex},
    types::Scalar::{self, Bool, Float, Uint},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Input,
    Output,
}

use Side::{Input, Output};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    /// It takes a location, as any name of the user's does.
    Plain,
    /// Its index is its location.
    Target,
    BuiltIn(BuiltIn),
    /// `FragDepth`, with a promise.
    Depth(ExecutionMode),
}

use Meaning::{Depth, Plain, Target};

const fn builtin(builtin: BuiltIn) -> Meaning {
    Meaning::BuiltIn(builtin)
}

const SYSTEM_VALUES: [(&str, Stage, Side, Meaning); 41] = [
    ("SV_VertexID", Vertex, Input, builtin(BuiltIn::VertexIndex)),
    ("SV_InstanceID", Vertex, Input, builtin(BuiltIn::InstanceIndex)),
    ("SV_StartVertexLocation", Vertex, Input, builtin(BuiltIn::BaseVertex)),
    ("SV_StartInstanceLocation", Vertex, Input, builtin(BuiltIn::BaseInstance)),
    ("SV_ViewID", Vertex, Input, builtin(BuiltIn::ViewIndex)),
    ("SV_Position", Vertex, Input, Plain),
    ("SV_ClipDistance", Vertex, Input, Plain),
    ("SV_CullDistance", Vertex, Input, Plain),
    ("SV_Position", Vertex, Output, builtin(BuiltIn::Position)),
    ("SV_ClipDistance", Vertex, Output, builtin(BuiltIn::ClipDistance)),
    ("SV_CullDistance", Vertex, Output, builtin(BuiltIn::CullDistance)),
    ("SV_RenderTargetArrayIndex", Vertex, Output, builtin(BuiltIn::Layer)),
    ("SV_ViewportArrayIndex", Vertex, Output, builtin(BuiltIn::ViewportIndex)),
    ("SV_ShadingRate", Vertex, Output, builtin(BuiltIn::PrimitiveShadingRateKHR)),
    ("SV_InstanceID", Vertex, Output, Plain),
    ("SV_InstanceID", Fragment, Input, Plain),
    ("SV_Position", Fragment, Input, builtin(BuiltIn::FragCoord)),
    ("SV_ClipDistance", Fragment, Input, builtin(BuiltIn::ClipDistance)),
    ("SV_CullDistance", Fragment, Input, builtin(BuiltIn::CullDistance)),
    ("SV_RenderTargetArrayIndex", Fragment, Input, builtin(BuiltIn::Layer)),
    ("SV_ViewportArrayIndex", Fragment, Input, builtin(BuiltIn::ViewportIndex)),
    ("SV_ShadingRate", Fragment, Input, builtin(BuiltIn::ShadingRateKHR)),
    ("SV_IsFrontFace", Fragment, Input, builtin(BuiltIn::FrontFacing)),
    ("SV_PrimitiveID", Fragment, Input, builtin(BuiltIn::PrimitiveId)),
    ("SV_SampleIndex", Fragment, Input, builtin(BuiltIn::SampleId)),
    ("SV_Coverage", Fragment, Input, builtin(BuiltIn::SampleMask)),
    ("SV_InnerCoverage", Fragment, Input, builtin(BuiltIn::FullyCoveredEXT)),
    ("SV_Barycentrics", Fragment, Input, builtin(BuiltIn::BaryCoordKHR)),
    ("SV_ViewID", Fragment, Input, builtin(BuiltIn::ViewIndex)),
    ("SV_Target", Fragment, Output, Target),
    ("SV_Depth", Fragment, Output, builtin(BuiltIn::FragDepth)),
    ("SV_DepthGreaterEqual", Fragment, Output, Depth(ExecutionMode::DepthGreater)),
    ("SV_DepthLessEqual", Fragment, Output, Depth(ExecutionMode::DepthLess)),
    ("SV_Coverage", Fragment, Output, builtin(BuiltIn::SampleMask)),
    ("SV_StencilRef", Fragment, Output, builtin(BuiltIn::FragStencilRefEXT)),
    // Direct3D 9's names, which can mean nothing else here.
    ("COLOR", Fragment, Output, Target),
    ("DEPTH", Fragment, Output, builtin(BuiltIn::FragDepth)),
    ("SV_DispatchThreadID", Compute, Input, builtin(BuiltIn::GlobalInvocationId)),
    ("SV_GroupID", Compute, Input, builtin(BuiltIn::WorkgroupId)),
    ("SV_GroupThreadID", Compute, Input, builtin(BuiltIn::LocalInvocationId)),
    ("SV_GroupIndex", Compute, Input, builtin(BuiltIn::LocalInvocationIndex)),
];

/// `name` is without its index. `None` if that side of the stage has no such thing.
pub(super) fn meaning(name: &str, stage: Stage, side: Side) -> Option<Meaning> {
    let known = SYSTEM_VALUES.iter().find(|row| row.0.eq_ignore_ascii_case(name) && (row.1, row.2) == (stage, side));
    let is_system_value = name.get(..3).is_some_and(|prefix| prefix.eq_ignore_ascii_case("SV_"));
    let may_be_plain = !is_system_value && matches!((stage, side), (Vertex, _) | (Fragment, Input));
    known.map(|row| row.3).or(may_be_plain.then_some(Plain))
}

/// The scalar and the lanes that Vulkan gives a builtin, or each element of one that is an array.
pub(super) fn builtin_type(builtin: BuiltIn) -> (Scalar, u8) {
    use BuiltIn::*;
    match builtin {
        Position | FragCoord => (Float, 4),
        BaryCoordKHR | BaryCoordNoPerspKHR => (Float, 3),
        PointCoord | SamplePosition => (Float, 2),
        PointSize | FragDepth | ClipDistance | CullDistance => (Float, 1),
        FrontFacing | HelperInvocation | FullyCoveredEXT => (Bool, 1),
        GlobalInvocationId | WorkgroupId | LocalInvocationId | NumWorkgroups => (Uint, 3),
        _ => (Uint, 1),
    }
}
