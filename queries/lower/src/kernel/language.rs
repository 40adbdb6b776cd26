//! A kernel module's `OpSource`. Drivers choose their library of builtins by it.

use rspirv::spirv::SourceLanguage;
use spvd_ir::{Metadata, Program, Symbol};

/// OpenCL C 2.0, which has every builtin.
const UNSTATED: u32 = 200_000;

/// The version and the language of the file that holds `near`.
pub fn source_language(program: &dyn Program, near: Symbol) -> (u32, SourceLanguage) {
    let pairs = |name| {
        let pair = |node: &Metadata| Some((node.operands().first()?.as_u32()?, node.operands().get(1)?.as_u32()?));
        program.named_metadata(near, name).iter().filter_map(pair)
    };
    let stated = pairs("spirv.Source").find_map(|(language, version)| match SourceLanguage::from_u32(language)? {
        language @ (SourceLanguage::OpenCL_C | SourceLanguage::OpenCL_CPP) => Some((version, language)),
        _ => None,
    });
    stated.unwrap_or_else(|| {
        let versions = pairs("opencl.ocl.version").filter(|version| matches!(version, (1..10, ..10)));
        (versions.max().map_or(UNSTATED, |(major, minor)| major * 100_000 + minor * 1000), SourceLanguage::OpenCL_C)
    })
}
