//! Front ends, which turn sources into IR or SPIR-V: those that are built in, and a project's own rules.
//!
//! Each gives a [`Translation`]: its product, and a [`Reading`] of every file that decided it.

mod cargo;
mod clang;
mod hlsl;
mod includes;
mod messages;
mod products;
mod reading;
mod recall;
mod rule;
mod runner;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::SystemTime,
};

use crossbeam_channel::Receiver;
pub use hlsl::{Purpose, Role};
use parking_lot::Mutex;
pub use products::Product;
use products::Products;
pub use reading::Reading;
pub use rule::{Produces, Rule};
pub use runner::{Finished, Lane, Runner};
use spvd_client::{Diagnostic, SourceOptions, protocol::Caller};
use tempfile::TempDir;

use crate::{diagnostic, disk::Disk, environment, files};

/// For each thread that runs a front end, whose parser may recurse as deep as its limit on nesting.
const STACK_BYTES: usize = 16 << 20;

/// A translator with all that it is told. Equal front ends make the same of the same files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frontend {
    pub translator: Translator,
    /// With absolute paths.
    pub options: SourceOptions,
    /// A hash of the caller's variables. Under another `PATH` or `CPATH`, the same command may give another text.
    pub environment: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Translator {
    Rule(Arc<Rule>),
    Hlsl(hlsl::Purpose),
    Cargo(spvd_rust::cargo::DebugInfo),
}

impl Translator {
    /// The front end for a crate, if `file` is the manifest of one.
    pub fn for_crate(file: &Path, options: &spvd_queries::Options) -> Option<Self> {
        file.ends_with(cargo::MANIFEST).then(|| Self::Cargo(cargo::debug_info(options)))
    }

    /// A hash of those of the caller's variables that can matter to it.
    pub fn environment(&self, caller: &Caller) -> u64 {
        match self {
            Self::Rule(_) | Self::Cargo(_) => files::hash(environment::lasting(caller)),
            Self::Hlsl(_) => files::hash(hlsl::environment(caller)),
        }
    }

    /// Whether every file that it reads is known, so that its product can be trusted while they stay the same.
    pub fn lists_its_inputs(&self) -> bool {
        self.rule().is_none_or(Rule::lists_its_inputs)
    }

    pub fn is_cached(&self) -> bool {
        self.rule().is_none_or(|rule| rule.is_cached)
    }

    pub fn produces(&self) -> Produces {
        self.rule().map_or(Produces::Ir, |rule| rule.produces)
    }

    pub fn rule(&self) -> Option<&Rule> {
        if let Self::Rule(rule) = self { Some(rule) } else { None }
    }
}

/// One source to translate.
#[derive(Clone)]
pub struct Order {
    pub frontend: Arc<Frontend>,
    pub caller: Arc<Caller>,
    pub input: PathBuf,
    /// What stands in for the file, if the source comes from memory.
    pub text: Option<Arc<[u8]>>,
    /// What the last run read, and this one is likely to.
    pub previous: Arc<Reading>,
    pub lane: Lane,
    /// The latest goes first.
    pub wanted: SystemTime,
}

pub struct Translation {
    pub product: Result<Arc<Product>, Vec<Diagnostic>>,
    pub warnings: Vec<Diagnostic>,
    pub reading: Reading,
    /// Whether it failed only because the source has no entry point.
    pub is_header: bool,
}

/// What all runs share.
pub struct Workshop {
    pub disk: Disk,
    /// Where rules keep their files while they run.
    scratch: PathBuf,
    products: Products,
    clangs: clang::Clangs,
    /// Where crates are built if the cache is off.
    crates: Mutex<Option<TempDir>>,
}

/// What a run is given besides its order.
struct Bench<'a> {
    workshop: &'a Workshop,
    /// Its other end is dropped when the run is no longer wanted.
    superseded: &'a Receiver<()>,
    /// Whether to wait for another run that is making the same product, or to give way to other orders.
    may_wait: bool,
}

impl Workshop {
    pub fn new(scratch: PathBuf) -> Self {
        let (disk, products, clangs, crates) = Default::default();
        Self { disk, scratch, products, clangs, crates }
    }

    /// Ends what runs have left waiting, and removes what they have left on disk.
    fn clear(&self) {
        self.clangs.dismiss();
        self.crates.lock().take();
    }
}

impl Order {
    /// `None` if it gave way, and should be tried again later.
    fn run(&self, bench: &Bench) -> Option<Translation> {
        let translate = || match &self.frontend.translator {
            Translator::Rule(rule) => Some(rule.translate(self, bench)),
            Translator::Hlsl(purpose) => hlsl::translate(self, *purpose, bench),
            Translator::Cargo(debug_info) => cargo::translate(self, *debug_info, bench),
        };
        diagnostic::contain(&self.input.to_string_lossy(), || Ok(translate())).unwrap_or_else(|panic| {
            Some(Translation::failure(panic, self.previous.afresh(&self.input, &bench.workshop.disk)))
        })
    }

    /// Moves one of the compiler's diagnostics from its place in a product to the source's, if that is known.
    ///
    /// `part` names one of the product's linked files, if it has several.
    pub fn trace(
        &self,
        product: &Product,
        part: Option<&str>,
        fault: &spvd_queries::Diagnostic,
        workshop: &Workshop,
    ) -> Option<Diagnostic> {
        match &self.frontend.translator {
            Translator::Rule(_) => None,
            Translator::Cargo(debug_info) => cargo::trace(self, *debug_info, (product, part?), fault, workshop),
            Translator::Hlsl(purpose) => thread::scope(|scope| {
                let trace = || hlsl::trace(self, *purpose, product, fault, workshop);
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, trace).ok()?.join().ok()?
            }),
        }
    }
}

impl Translation {
    fn failure(diagnostics: Vec<Diagnostic>, reading: Reading) -> Self {
        let reading = Reading { is_complete: false, ..reading };
        Self { product: Err(diagnostics), warnings: Vec::new(), reading, is_header: false }
    }

    fn success(product: Arc<Product>, warnings: Vec<Diagnostic>, reading: Reading) -> Self {
        Self { product: Ok(product), warnings, reading, is_header: false }
    }
}
