//! Takes a module the way that wgpu does on Vulkan: into naga, and out again.

use naga::{
    back::spv as writer,
    front::spv as reader,
    valid::{Capabilities, ValidationFlags, Validator},
};
use spvd_queries::{Compiler, Diagnostic, Request, TargetEnv};

/// What the driver is given for IR that is built for `webgpu`, unless spvd refuses it.
#[track_caller]
pub fn compile(ir: &str) -> Result<Vec<u32>, Diagnostic> {
    let (mut compiler, mut request) = (Compiler::new(), Request::new(["test.ll"]));
    compiler.set_source("test.ll", ir);
    request.options.target_env = Some(TargetEnv::WEBGPU);
    let module = compiler.build(&request).result.map_err(|mut errors| errors.remove(0))?;
    Ok(through_naga(module.words()))
}

/// Asserts that the module is valid for Vulkan and for naga, and gives naga's own translation of it.
#[track_caller]
pub fn through_naga(words: &[u32]) -> Vec<u32> {
    crate::validate(words, "vulkan1.1");
    let options = reader::Options { adjust_coordinate_space: false, ..Default::default() };
    let module = reader::Frontend::new(words.iter().copied(), &options).parse().expect("naga reads it");
    let facts = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).expect("naga accepts it");
    let options = writer::Options { lang_version: (1, 3), flags: writer::WriterFlags::empty(), ..Default::default() };
    writer::write_vec(&module, &facts, &options, None).expect("naga writes it")
}
