//! The built-in front end for HLSL: `spvd-hlsl`, with the cache in front of each of its two steps.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use spvd_client::{Diagnostic, HlslLayout, RegisterClass, ShaderStage, SourceOptions, protocol::Caller};
use spvd_hlsl::{DebugInfo, Failure, Layout, Options, Output, RegisterShift, Stage, Unit};

use super::{
    Bench, Order, Product, Reading, Translation, Workshop,
    clang::Installation,
    recall::{History, Relative},
};
use crate::{
    cache::Cache,
    diagnostic::{self, Severity},
    digest::Digest,
    environment, process,
};

/// What the compiler's own options ask of the front end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Purpose {
    preserve_bindings: bool,
    debug_info: DebugInfo,
    role: Role,
}

/// What a file is to its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    First,
    /// Named after the first. It is a library if it has no entry point.
    Further,
    Library,
}

impl Purpose {
    pub fn new(options: &spvd_queries::Options, role: Role) -> Self {
        let debug_info = match (options.debug_info, options.debug_lines) {
            (true, _) => DebugInfo::Full,
            (false, true) => DebugInfo::Lines,
            (false, false) => DebugInfo::None,
        };
        Self { preserve_bindings: options.preserve_bindings, debug_info, role }
    }
}

pub fn environment(caller: &Caller) -> [Option<OsString>; 2] {
    ["SPVD_CLANG", "PATH"].map(|name| environment::variable(caller, name))
}

/// `None` if another run is compiling the same unit, and this one may not wait for it.
pub fn translate(order: &Order, purpose: Purpose, bench: &Bench) -> Option<Translation> {
    let (workshop, cache) = (bench.workshop, Cache::of(&order.caller));
    let cache = cache.as_ref();
    let clang = workshop.clangs.find(&order.caller, cache);
    let tools = clang.as_ref().map(|clang| clang.marks.clone()).unwrap_or_default();
    let history = |source: Digest| history(order, purpose, clang.as_ref().ok()?, cache?, source);

    let source = cache.filter(|_| order.text.is_none()).and_then(|_| workshop.disk.version(&order.input));
    if let Some((product, reading)) = source.and_then(|source| history(source.digest)?.recall(workshop)) {
        return Some(Translation::success(product, Vec::new(), Reading { tools, ..reading }));
    }
    let (unit, reading) = prepare(order, purpose, workshop);
    let reading = Reading { tools, ..reading };
    let unit = match unit {
        Ok(unit) => unit,
        Err(Failure { diagnostic, is_header }) => {
            return Some(Translation { is_header, ..Translation::failure(vec![render(&diagnostic)], reading) });
        }
    };
    let product = match &clang {
        Ok(clang) => compile(order, &unit, clang, cache, bench)?,
        Err(reason) => Err(vec![diagnostic::about(&order.input, reason)]),
    };
    let product = match product {
        Ok(product) => product,
        Err(errors) => return Some(Translation::failure(errors, reading)),
    };
    let output = Output { ir: Some(Vec::new()), log: product.log.clone() };
    let warnings: Vec<_> = unit.diagnostics(&output).iter().map(render).collect();
    // Only the unit can place warnings in another checkout's files, so a shader that has any is always prepared.
    let source = reading.files.get(&order.input).copied().flatten().filter(|_| warnings.is_empty());
    if let Some(history) = source.and_then(|source| history(source.digest)) {
        history.record(&reading, &product, |_| true);
    }
    cache.inspect(|cache| cache.trim());
    Some(Translation::success(product, warnings, reading))
}

/// Moves a diagnostic from a line of the IR to the HLSL. Units are not kept, as they are quick to make again.
pub fn trace(
    order: &Order,
    purpose: Purpose,
    product: &Product,
    fault: &spvd_queries::Diagnostic,
    workshop: &Workshop,
) -> Option<Diagnostic> {
    let unit = prepare(order, purpose, workshop).0.ok()?;
    let clang = workshop.clangs.find(&order.caller, None).ok()?;
    (key(&unit, &clang) == product.key).then(|| render(&unit.locate(&product.bytes, fault.line, &fault.message)))
}

fn history<'a>(
    order: &'a Order,
    purpose: Purpose,
    clang: &Installation,
    cache: &'a Cache,
    source: Digest,
) -> Option<History<'a>> {
    let (base, options) = (order.input.parent()?, options(&order.frontend.options, purpose));
    let include: Vec<_> = options.include.iter().map(|directory| Relative::new(base, directory)).collect();
    let others = Options { include: Vec::new(), ..options };
    Some(History::new(cache, base, (clang.identity, others, purpose.role, include, order.input.file_name(), source)))
}

fn prepare(order: &Order, purpose: Purpose, workshop: &Workshop) -> (Result<Unit, Failure>, Reading) {
    let mut reading = Reading { is_complete: true, ..Reading::default() };
    let mut texts: BTreeMap<PathBuf, Arc<[u8]>> =
        order.text.iter().map(|text| (order.input.clone(), text.clone())).collect();
    // A file that is asked for twice gives the same both times, so that one version of it describes the run.
    let mut read = |path: &Path| -> io::Result<Arc<[u8]>> {
        if let Some(text) = texts.get(path) {
            return Ok(text.clone());
        }
        let found = workshop.disk.read(path);
        reading.files.entry(path.to_owned()).or_insert(found.as_ref().ok().map(|(version, _)| *version));
        found.map(|(_, text)| texts.entry(path.to_owned()).or_insert(text).clone())
    };
    let mut prepare = |purpose| spvd_hlsl::prepare(&order.input, &options(&order.frontend.options, purpose), &mut read);
    let unit = match prepare(purpose) {
        Err(failure) if failure.is_header && purpose.role == Role::Further => {
            prepare(Purpose { role: Role::Library, ..purpose })
        }
        unit => unit,
    };
    (unit, reading)
}

fn key(unit: &Unit, clang: &Installation) -> Digest {
    Digest::of_value(("hlsl", clang.identity, unit.key()))
}

fn compile(
    order: &Order,
    unit: &Unit,
    clang: &Installation,
    cache: Option<&Cache>,
    bench: &Bench,
) -> Option<Result<Arc<Product>, Vec<Diagnostic>>> {
    let (products, key) = (&bench.workshop.products, key(unit, clang));
    let _claim = products.claim(key, bench.may_wait)?;
    if let Some(product) = products.find(key, cache) {
        return Some(Ok(product));
    }
    let run = |clang: &spvd_hlsl::Clang| clang.compile(unit, process::DEFAULT_TIMEOUT, bench.superseded);
    Some(match clang.start().and_then(|clang| run(clang).map_err(|error| error.to_string())) {
        Ok(Output { ir: Some(ir), log }) => Ok(products.keep(Product::new(key, ir, log), cache)),
        Ok(refusal) => {
            let errors = unit.diagnostics(&refusal).into_iter().filter(|it| it.severity == spvd_hlsl::Severity::Error);
            Err(errors.map(|error| render(&error)).collect())
        }
        Err(reason) => Err(vec![diagnostic::about(&order.input, reason)]),
    })
}

fn options(source: &SourceOptions, Purpose { preserve_bindings, debug_info, role }: Purpose) -> Options {
    let shift = |class| source.register_shift.get(&class).copied().unwrap_or(0);
    let [b, t, s, u] = [RegisterClass::B, RegisterClass::T, RegisterClass::S, RegisterClass::U].map(shift);
    Options {
        stage: match source.stage {
            Some(ShaderStage::Vertex) => Some(Stage::Vertex),
            Some(ShaderStage::Fragment) => Some(Stage::Fragment),
            Some(ShaderStage::Compute) => Some(Stage::Compute),
            _ => None,
        },
        entries: source.entries.clone(),
        is_library: role == Role::Library,
        defines: source.defines.clone().into_iter().collect(),
        include: source.include.clone(),
        register_shift: RegisterShift { b, t, s, u },
        layout: if source.hlsl_layout == Some(HlslLayout::Packed) { Layout::Packed } else { Layout::Dxc },
        native_16bit_types: source.hlsl_16bit_types,
        preserve_bindings,
        debug_info,
    }
}

fn render(found: &spvd_hlsl::Diagnostic) -> Diagnostic {
    let severity = if found.severity == spvd_hlsl::Severity::Error { Severity::Error } else { Severity::Warning };
    severity.quoting(&found.path, found.line, found.column, &found.message, &found.source_line)
}
