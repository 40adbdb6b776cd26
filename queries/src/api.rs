//! The outline of the public interface, for the daemon to be written against. It compiles nothing yet.
#![allow(unused)]

use std::{fmt, num::NonZeroUsize, str::FromStr, sync::Arc};

use crate::Reflection;

/// The most bytes that one source may have.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

/// A target environment, by spirv-val's name for it: `"vulkan1.3".parse()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetEnv(u8);

impl TargetEnv {
    /// Every name that parses.
    pub fn names() -> impl Iterator<Item = &'static str> {
        ["vulkan1.3"].into_iter()
    }
}

/// A name that is no target environment.
#[derive(Debug)]
pub struct UnknownTargetEnv(String);

impl fmt::Display for UnknownTargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "unknown target environment `{}`", self.0)
    }
}

impl std::error::Error for UnknownTargetEnv {}

impl FromStr for TargetEnv {
    type Err = UnknownTargetEnv;
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(Self(0))
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("vulkan1.3")
    }
}

/// How a module is compiled. Start from `Options::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// `None` lets the triple decide.
    pub target_env: Option<TargetEnv>,
    pub strip: bool,
    pub debug_lines: bool,
    pub preserve_bindings: bool,
}

/// One module to build.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Request {
    /// Names given to `set_source`. Their entry points and exported definitions make the module.
    pub sources: Vec<String>,
    /// Linked only as far as `sources` use them.
    pub libraries: Vec<String>,
    pub options: Options,
}

impl Request {
    pub fn new(sources: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { sources: sources.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// Why an input was refused. Shown as `FILE:LINE:COLUMN: error: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl Diagnostic {
    /// The diagnostic with its source line and any second place, as rustc shows them.
    pub fn render(&self, colour: bool) -> String {
        format!("error: {}\n --> {}:{}:{}", self.message, self.file, self.line, self.column)
    }
}

/// A compiled module. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Module(Arc<[u32]>);

impl Module {
    pub fn words(&self) -> &[u32] {
        &self.0
    }
    /// The words as a `.spv` file holds them. No copy is made.
    pub fn bytes(&self) -> &[u8] {
        &[]
    }
    pub fn disassemble(&self) -> String {
        String::new()
    }
    /// The environment that the module was built for, to give to spirv-val.
    pub fn target_env(&self) -> TargetEnv {
        TargetEnv(0)
    }
    /// Whether it is a Vulkan shader module. If so, spirv-val needs `--scalar-block-layout` for HLSL's buffers.
    pub fn is_shader(&self) -> bool {
        false
    }
    /// Whether the module has no entry point and exports nothing.
    pub fn is_empty(&self) -> bool {
        true
    }
    /// Computed on first use, and again only if the module's declarations changed.
    pub fn reflection(&self) -> Arc<Reflection> {
        Arc::default()
    }
}

/// Query executions, as salsa reports them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Executed {
    pub parse: u32,
    pub lower: u32,
    pub global: u32,
    pub layout: u32,
}

/// A query that ran again, and the edits behind it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recomputed {
    /// `parse`, `lower`, `global` or `layout`.
    pub query: &'static str,
    /// Such as `@blur`.
    pub subject: String,
    /// The changed items that it depends on, such as `@noise in lib.ll`. Empty for work done for the first time.
    pub causes: Vec<String>,
}

/// The outcome of one request. A panic in the compiler becomes a diagnostic of that request alone.
#[derive(Debug)]
#[non_exhaustive]
pub struct Build {
    pub result: Result<Module, Vec<Diagnostic>>,
    pub executed: Executed,
    /// Empty unless `Compiler::set_explaining` turned it on.
    pub recomputed: Vec<Recomputed>,
}

/// Stops builds from another thread.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<std::sync::atomic::AtomicBool>);

impl Cancellation {
    pub fn cancel(&self) {}
}

/// What `Compiler::build_many` reports, from any of its threads.
#[derive(Debug)]
#[non_exhaustive]
pub enum Progress {
    /// `done` of the `total` functions of the request at `index` are lowered.
    Lowered { index: usize, done: usize, total: usize },
    /// The request at `index` is finished.
    Built { index: usize, build: Build },
}

/// Holds sources and everything derived from them. It is `Send`.
#[derive(Default)]
pub struct Compiler {}

impl Compiler {
    pub fn new() -> Self {
        Self {}
    }
    /// The default is every core. Threads start only for work that is worth them.
    pub fn set_threads(&mut self, threads: NonZeroUsize) {}
    pub fn set_explaining(&mut self, explaining: bool) {}
    /// Sets a source to a file's raw bytes, and returns whether they differ from the last ones.
    /// `name` is what diagnostics show.
    pub fn set_source(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> bool {
        true
    }
    pub fn remove_source(&mut self, name: &str) {}
    pub fn build(&mut self, request: &Request) -> Build {
        let message = "the compiler is not connected yet".to_owned();
        let diagnostic = Diagnostic { file: request.sources[0].clone(), line: 1, column: 1, message };
        Build { result: Err(vec![diagnostic]), executed: Executed::default(), recomputed: Vec::new() }
    }
    /// Builds on all threads. After a cancellation it returns soon, and the unfinished requests are not reported.
    pub fn build_many(&mut self, requests: &[Request], cancellation: &Cancellation, report: impl Fn(Progress) + Sync) {
        for (index, request) in requests.iter().enumerate() {
            report(Progress::Built { index, build: self.build(request) });
        }
    }
    /// Drops what past edits left behind, if that has grown large, and returns whether it did.
    /// The next build of each module then starts cold. Call it when idle; it is cheap when it does nothing.
    pub fn collect_garbage(&mut self) -> bool {
        false
    }
}
