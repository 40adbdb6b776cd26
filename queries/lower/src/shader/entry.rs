//! Shaders as entry points.

use rspirv::spirv::{ExecutionMode, ExecutionModel};
use spvd_ir::{Header, Refusal, refuse};

use crate::{EntryPoint, Mode, context::Context};

pub(crate) fn entry_point(_context: &mut Context, header: &Header) -> Result<EntryPoint, Refusal> {
    let sizes = header.attribute("hlsl.numthreads").unwrap_or("1,1,1").split(',').map(|size| size.trim().parse().ok());
    match (header.attribute("hlsl.shader"), sizes.collect()) {
        (Some("compute"), Some(sizes)) => {
            Ok(EntryPoint { model: ExecutionModel::GLCompute, modes: vec![Mode(ExecutionMode::LocalSize, sizes)] })
        }
        _ => refuse!("this shader stage is not supported"),
    }
}
