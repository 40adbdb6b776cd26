//! Shaders as entry points.

use rspirv::spirv::{ExecutionMode, ExecutionModel};
use spvd_ir::{Header, Refusal, Type, refuse};

use crate::{EntryPoint, Mode, context::Context};

pub(crate) fn entry_point(context: &mut Context, header: &Header) -> Result<EntryPoint, Refusal> {
    if header.function().is_none_or(|function| function.result.ty != Type::Void || !function.params.is_empty()) {
        refuse!("a shader's entry point can have no parameters and no result: its inputs and outputs are variables");
    }
    let (model, mode) = match header.attribute("hlsl.shader").unwrap_or_default() {
        "compute" => (ExecutionModel::GLCompute, Some(Mode(ExecutionMode::LocalSize, workgroup_size(header)?.into()))),
        "vertex" => (ExecutionModel::Vertex, None),
        "pixel" => (ExecutionModel::Fragment, Some(Mode::plain(ExecutionMode::OriginUpperLeft))),
        stage => refuse!("the shader stage `{stage}` is not supported: only `compute`, `vertex` and `pixel` are"),
    };
    let mut modes = Vec::from_iter(mode);
    if header.attribute("enable-maximal-reconvergence") == Some("true") {
        context.needs.extension("SPV_KHR_maximal_reconvergence");
        modes.push(Mode::plain(ExecutionMode::MaximallyReconvergesKHR));
    }
    Ok(EntryPoint { model, modes })
}

pub(super) fn workgroup_size(header: &Header) -> Result<[u32; 3], Refusal> {
    let text = header.attribute("hlsl.numthreads").unwrap_or("1,1,1");
    let sizes = text.split(',').map(|size| size.trim().parse().ok().filter(|&size| size > 0));
    match sizes.collect::<Option<Vec<u32>>>().as_deref() {
        Some(&[x, y, z]) => Ok([x, y, z]),
        _ => refuse!("`\"hlsl.numthreads\"` must be three positive numbers, such as \"8,8,1\""),
    }
}
