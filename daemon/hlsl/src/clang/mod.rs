//! Finding and running Clang.

mod find;
pub(crate) mod messages;
mod pool;
#[cfg_attr(unix, path = "process/unix.rs")]
#[cfg_attr(not(unix), path = "process/portable.rs")]
mod process;

use std::{
    ffi::OsString,
    fmt, io,
    path::{Path, PathBuf},
    time::Duration,
};

use crossbeam_channel::Receiver;
use serde::{Deserialize, Serialize};

use self::pool::Pool;
use crate::{DebugInfo, Unit};

/// What one run of Clang gave. It depends on nothing but the unit's key and Clang's identity, so it can be cached.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    /// `None` if Clang refused the shader.
    pub ir: Option<Vec<u8>>,
    pub log: String,
}

/// Why there is no [`Output`]. Unlike one of those, it may not happen again.
#[derive(Debug)]
pub enum ClangError {
    /// With what is wrong and how to mend it.
    Unusable(String),
    Cancelled,
    TimedOut(Duration),
    /// With its version and its last words.
    Crashed(u32, String),
    Io(io::Error),
}

impl fmt::Display for ClangError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unusable(reason) => write!(f, "{reason}; {}", find::ADVICE),
            Self::Cancelled => f.write_str("the build was superseded"),
            Self::TimedOut(limit) => write!(f, "Clang had not finished this shader after {limit:?}"),
            Self::Crashed(version, log) => {
                write!(f, "Clang {version} ended early: {}", log.lines().next().unwrap_or("it gave no reason"))
            }
            Self::Io(error) => write!(f, "cannot run Clang: {error}"),
        }
    }
}

impl std::error::Error for ClangError {}

impl From<io::Error> for ClangError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// One installation of Clang, with the processes of it that wait for work. They end when this is dropped.
pub struct Clang {
    path: PathBuf,
    identity: String,
    pool: Pool,
}

impl Clang {
    /// The one that `SPVD_CLANG` names, or else the newest on `PATH`. Both are looked up in `environment`.
    pub fn find(environment: &[(OsString, OsString)]) -> Result<Self, ClangError> {
        let (path, version) = find::newest(environment)?;
        let pool = Pool::new(path.clone(), environment.to_vec(), version.major);
        Ok(Self { path, identity: version.line, pool })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its version and build, which are the same wherever it is installed.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// Compiles until it is done, `limit` has passed, or the other end of `cancelled` is dropped. Any thread may call it.
    pub fn compile(&self, unit: &Unit, limit: Duration, cancelled: &Receiver<()>) -> Result<Output, ClangError> {
        let output = self.pool.compile(unit.flags, &unit.text, limit, cancelled)?;
        Ok(unit.complete(messages::refuse_if_deleted(output)))
    }
}

/// What of a unit's options must be given to Clang when it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flags {
    pub native_16bit_types: bool,
    pub debug_info: DebugInfo,
}

#[rustfmt::skip]
const ARGUMENTS: &[&str] = &[
    // Each entry point names its own stage. A `library` would leave its static variables' initializers to the module.
    "-cc1", "-triple", "spirv1.6-unknown-vulkan1.3-compute", "-hlsl-entry", "__hlsl_none", "-x", "hlsl",
    "-emit-llvm", "-discard-value-names", "-disable-llvm-verifier",
    // Only `[unroll]` unrolls. `-fno-unroll-loops` would mark the other loops so that no driver unrolls them either.
    "-funroll-loops", "-mllvm", "-unroll-threshold=1", "-mllvm", "-unroll-partial-threshold=0", "-mllvm", "-unroll-allow-peeling=false",
    // As with DXC, only the driver rearranges arithmetic. A NaN or an infinity is a value, where fast-math makes it poison.
    "-fno-fast-math", "-fno-signed-zeros", "-fapprox-func", "-ffp-contract=fast",
    // What becomes of those values is up to the device.
    "-default-function-attr", "spvd.device-floats",
    // What C++ leaves undefined must not let the optimiser delete code.
    "-fwrapv", "-fno-strict-return", "-relaxed-aliasing", "-no-enable-noundef-analysis", "-ftrivial-auto-var-init=zero", "-fno-threadsafe-statics",
    // The optimiser would count loops in 64 bits, which a device may lack.
    "-mllvm", "-indvars-widen-indvars=false", "-mllvm", "-replexitval=never",
    "-fno-caret-diagnostics", "-fno-diagnostics-use-presumed-location", "-fno-diagnostics-show-option", "-ferror-limit", "20",
    "-ftemplate-backtrace-limit=0", "-fno-elide-type",
    // DXC warns where a vector is cut short, and of no other conversion.
    "-Wno-sign-conversion", "-Wno-float-conversion", "-Wno-implicit-float-conversion", "-Wno-implicit-int-conversion",
    "-Wno-shorten-64-to-32", "-Wno-c++11-narrowing", "-Wno-hlsl-extensions", "-Wno-parentheses", "-Wno-pass-failed",
    "-Wno-dangling-else", "-Wno-unsequenced", "-Wno-undefined-inline", "-Wno-empty-body", "-Wno-address-of-packed-member",
    "-fdebug-compilation-dir=.", "-main-file-name", "shader.hlsl",
];

pub(crate) fn arguments(flags: Flags) -> Vec<&'static str> {
    let narrow = ["-fnative-half-type", "-fnative-int16-type"].into_iter().filter(|_| flags.native_16bit_types);
    let debug = match flags.debug_info {
        // The optimiser would lose every variable that is a struct or an array.
        DebugInfo::Full => ["-O0", "-debug-info-kind=limited"],
        // Lines are always there, for the places of the compiler's own errors.
        DebugInfo::None | DebugInfo::Lines => ["-O2", "-debug-info-kind=line-tables-only"],
    };
    ARGUMENTS.iter().copied().chain(narrow).chain(debug).collect()
}
