//! HLSL as DXC's users write it, to LLVM IR through Clang.
//!
//! Clang compiles the functions. This crate does what Clang lacks or gets wrong, before Clang starts:
//!
//! 1. `preprocess` expands macros and includes, so that every file that matters is known.
//! 2. `adapt` parses the result, and edits its tokens into HLSL that Clang compiles rightly.
//! 3. `interface` gives resources, inputs and outputs the bindings, layouts and locations that DXC would.
//! 4. `prelude` adds the intrinsics and resource types that the shader names.
//!
//! The outcome is a [`Unit`]: one text that wholly decides what [`Clang`] makes of it, and a map back to the source.

mod adapt;
mod clang;
mod debug_files;
mod diagnostic;
mod interface;
mod lexer;
mod options;
mod prelude;
mod preprocess;
mod scopes;
mod stage;
mod types;
mod unit;

use std::{io, path::Path, sync::Arc};

use bumpalo::Bump;
pub use clang::{Clang, ClangError, Output};
pub use diagnostic::{Diagnostic, Severity};
pub use options::{DebugInfo, Layout, Options, RegisterShift};
pub use stage::Stage;
pub use unit::Unit;

/// The only way in which a shader's files are read or looked for.
pub trait Files {
    fn read(&mut self, path: &Path) -> io::Result<Arc<[u8]>>;
}

impl<F: FnMut(&Path) -> io::Result<Arc<[u8]>>> Files for F {
    fn read(&mut self, path: &Path) -> io::Result<Arc<[u8]>> {
        self(path)
    }
}

/// Why a file gives no [`Unit`].
#[derive(Clone, Debug)]
pub struct Failure {
    pub diagnostic: Diagnostic,
    /// Whether it has no entry point and exports nothing, as a header does.
    pub is_header: bool,
}

/// Does everything that comes before Clang. It starts no process.
pub fn prepare(path: &Path, options: &Options, files: &mut dyn Files) -> Result<Unit, Failure> {
    let arena = Bump::new();
    let mut preprocessor = preprocess::Preprocessor::new(&arena, options, files);
    let tokens = preprocessor.run(path);
    let (sources, mut warnings) = preprocessor.finish();
    let adapted = tokens.and_then(|tokens| adapt::adapt(tokens, path, options, &mut warnings));
    match adapted {
        Ok(adapted) => Ok(Unit::new(&adapted, sources, warnings, options)),
        Err(fault) => {
            Err(Failure { diagnostic: sources.diagnose(Severity::Error, &fault), is_header: fault.is_header })
        }
    }
}
