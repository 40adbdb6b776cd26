//! A kernel module's `OpSource`. Drivers choose their library of builtins by it.

use rspirv::spirv::{Capability, SourceLanguage};
use spvd_ir::{Metadata, Program, Symbol};

use crate::Needs;

/// The language to name for a module whose files state none. OpenCL C 2.0 has every builtin, but Intel's driver finds those
/// for generic pointers only if it is given `-cl-std`, or if the module is OpenCL C++ as SYCL's are.
pub fn unstated_language(needs: &Needs) -> (u32, SourceLanguage) {
    match needs.capabilities.contains(&Capability::GenericPointer) {
        true => (100_000, SourceLanguage::OpenCL_CPP),
        false => (200_000, SourceLanguage::OpenCL_C),
    }
}

/// The version and the language of the file that holds `near`, if it states them.
pub fn source_language(program: &dyn Program, near: Symbol) -> Option<(u32, SourceLanguage)> {
    let pairs = |name| {
        let pair = |node: &Metadata| Some((node.operands().first()?.as_u32()?, node.operands().get(1)?.as_u32()?));
        program.named_metadata(near, name).iter().filter_map(pair)
    };
    let stated = pairs("spirv.Source").find_map(|(language, version)| match SourceLanguage::from_u32(language)? {
        language @ (SourceLanguage::OpenCL_C | SourceLanguage::OpenCL_CPP) => Some((version, language)),
        _ => None,
    });
    stated.or_else(|| {
        let versions = pairs("opencl.ocl.version").filter(|version| matches!(version, (1..10, ..10)));
        versions.max().map(|(major, minor)| (major * 100_000 + minor * 1000, SourceLanguage::OpenCL_C))
    })
}
