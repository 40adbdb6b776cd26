//! Chooses the target from the options, the triple and the data layout.

use spvd_ir::{DataLayout, Space, Symbol};
use spvd_lower::{Api, Target, Version};
use spvd_passes::DebugFormat;
use spvd_passes::Dialect;
use spvd_syntax::{Namespace, Span};

use super::Unit;
use crate::{
    TargetEnv,
    database::Db,
    diagnostic::{Location, Problem},
    items::{self, FileView},
    lowering::TargetId,
    sources::File,
};

/// For IR without a layout of its own: what Clang has long used for these targets.
const USUAL_LAYOUT: &str = "e-i64:64";

#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub(crate) struct Chosen<'db> {
    pub id: TargetId<'db>,
    /// The environment, where the options or the triple name one.
    pub env: Option<TargetEnv>,
}

/// What a triple says.
#[derive(Clone, Copy, Default)]
struct Triple {
    api: Option<Api>,
    pointer_bits: Option<u16>,
    version: Option<Version>,
    vulkan: Option<TargetEnv>,
    is_host: bool,
}

impl Triple {
    fn merge(self, other: Self) -> Option<Self> {
        let agree = self.is_host == other.is_host
            && self.api.zip(other.api).is_none_or(|(a, b)| a == b)
            && self.pointer_bits.zip(other.pointer_bits).is_none_or(|(a, b)| a == b);
        agree.then_some(Self {
            api: self.api.or(other.api),
            pointer_bits: self.pointer_bits.or(other.pointer_bits),
            ..self
        })
    }
}

/// OpenCL's address spaces and SYCL's.
const KERNEL_SPACES: std::ops::RangeInclusive<Space> = 0..=6;

/// The CPUs whose IR can be a shader, with the width of their pointers.
const HOSTS: [(&str, u16); 5] = [("x86_64", 64), ("amd64", 64), ("aarch64", 64), ("arm64", 64), ("wasm32", 32)];

fn for_another_target(triple: &str) -> String {
    let shown: String = triple.split('-').next().unwrap_or("").escape_debug().take(40).collect();
    format!("this IR is for `{shown}`; have the front end target `spirv64` or `spirv-unknown-vulkan1.3`")
}

fn parse_triple(text: &str) -> Result<Triple, String> {
    let architecture = text.split('-').next().unwrap_or("");
    if let Some(&(_, bits)) = HOSTS.iter().find(|row| row.0 == architecture) {
        return Ok(Triple { api: Some(Api::Vulkan), pointer_bits: Some(bits), is_host: true, ..Triple::default() });
    }
    let families =
        [("spirv32", Some(32)), ("spirv64", Some(64)), ("spirv", None), ("spir64", Some(64)), ("spir", Some(32))];
    let family = families.iter().find_map(|&(name, bits)| Some((architecture.strip_prefix(name)?, bits)));
    let Some((suffix, pointer_bits)) = family else {
        return Err(for_another_target(text));
    };
    let minor = suffix.trim_start_matches('v').strip_prefix("1.").and_then(|minor| minor.parse().ok());
    let vulkan = match text.split('-').find(|part| part.starts_with("vulkan")) {
        Some("vulkan") => Some(TargetEnv::DEFAULT_VULKAN),
        Some(name) => Some(name.parse().map_err(|_| "only Vulkan 1.1 to 1.4 are supported")?),
        None => None,
    };
    let api = if vulkan.is_some() { Some(Api::Vulkan) } else { pointer_bits.map(|_| Api::OpenCl) };
    Ok(Triple {
        api,
        pointer_bits,
        version: minor.map(Version).filter(|&minor| minor <= Version::LATEST),
        vulkan,
        is_host: false,
    })
}

/// `target NAME = "..."` as `parse` reads it, unless the file has none or an empty one.
fn setting<T>(
    db: &dyn Db,
    file: File,
    name: &str,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Option<(T, Location)>, Problem> {
    let Some(symbol): Option<Symbol> = db.inputs().find(file, Namespace::Target, name) else {
        return Ok(None);
    };
    let at = |span: Span, message: &str| Problem::in_text(symbol, span, message);
    let (text, span) = spvd_syntax::read_string_item(&FileView::new(db, symbol), symbol)
        .map_err(|errors| at(errors[0].span, &errors[0].message))?;
    let parsed = (!text.is_empty()).then(|| parse(&text).map_err(|message| at(span, &message)));
    Ok(parsed.transpose()?.map(|value| (value, Location::Text(symbol, span))))
}

/// What the linked files' settings say together. `merge` gives nothing for two that disagree.
fn common_setting<T>(
    db: &dyn Db,
    unit: Unit,
    name: &str,
    parse: impl Fn(&str) -> Result<T, String>,
    merge: impl Fn(T, T) -> Option<T>,
) -> Result<Option<T>, Problem> {
    let mut common: Option<(T, Location)> = None;
    for file in unit.link(db).files(db) {
        common = match (common, setting(db, file, name, &parse)?) {
            (Some((known, first)), Some((other, location))) => {
                let disagreement = || {
                    Problem::new(location, format!("linked files must agree on their `target {name}`")).against(first)
                };
                Some((merge(known, other).ok_or_else(disagreement)?, first))
            }
            (known, found) => known.or(found),
        };
    }
    Ok(common.map(|(value, _)| value))
}

/// SPIR-V has one width for all pointers, which the triple gives, or else the data layout.
fn data_layout(db: &dyn Db, unit: Unit, triple: &Triple, api: Api) -> Result<(u16, DataLayout), Problem> {
    let pointer_bits = match triple.pointer_bits {
        Some(bits) => bits,
        None if api == Api::Vulkan => 64,
        None => match common_setting(db, unit, "datalayout", DataLayout::parse, |first, _| Some(first))? {
            Some(stated) if stated.pointer_bits(0) == 32 => 32,
            _ => 64,
        },
    };
    let parse = |text: &str| {
        let layout = DataLayout::parse(&format!("{text}-p:{pointer_bits}:{pointer_bits}"))?;
        match KERNEL_SPACES.into_iter().find(|&space| layout.pointer_bits(space) != u32::from(pointer_bits)) {
            Some(space) if api == Api::OpenCl => Err(format!(
                "all of a kernel's pointers have {pointer_bits} bits, so those of address space {space} must"
            )),
            _ => Ok(layout),
        }
    };
    let layout = common_setting(db, unit, "datalayout", parse, |first, other| (first == other).then_some(first))?;
    Ok((pointer_bits, layout.unwrap_or_else(|| parse(USUAL_LAYOUT).expect("the usual layout is valid"))))
}

/// None unless it is asked for and some file has a compile unit, so that IR without any is not read twice.
fn debug_format(db: &dyn Db, unit: Unit, api: Api) -> Option<DebugFormat> {
    let options = unit.options(db);
    let has_unit = |file| items::find_named_metadata(db, file, "llvm.dbg.cu").is_some();
    (options.debug_info && unit.link(db).files(db).any(has_unit)).then(|| match api {
        Api::Vulkan => DebugFormat::NonSemantic,
        Api::OpenCl if options.extensions.allows(DebugFormat::NON_SEMANTIC_EXTENSION) => options.kernel_debug_format,
        Api::OpenCl => DebugFormat::OpenCl,
    })
}

#[salsa::tracked]
pub(crate) fn target<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Result<Chosen<'db>, Problem> {
    let options = unit.options(db);
    let triple = common_setting(db, unit, "triple", parse_triple, Triple::merge)?.unwrap_or_default();
    let has_shader =
        |&file: &File| items::visible(db, file).iter().any(|global| global.entry_point == Some(Dialect::Hlsl));
    let by_content = || if unit.link(db).sources(db).iter().any(has_shader) { Api::Vulkan } else { Api::OpenCl };
    let api = options.target_env.and_then(|env| env.api).or(triple.api).unwrap_or_else(by_content);
    // Only an entry point tells a shader from IR that was made for the wrong target.
    if triple.is_host && !(api == Api::Vulkan && unit.link(db).sources(db).iter().any(has_shader)) {
        let files = unit.link(db).files(db);
        let found =
            files.filter_map(|file| setting(db, file, "triple", |text| Ok(for_another_target(text))).ok()?).next();
        let (message, location) = found.expect("some file has the triple");
        return Err(Problem::new(location, message + ", or describe a shader's entry point in a function's section"));
    }
    let max_version = options.max_version.map_or(Version::LATEST, |latest| latest.0);
    let (env, version) = match (options.target_env, api) {
        (Some(env), _) => (Some(env), env.version),
        (None, Api::OpenCl) => (None, triple.version.map(|asked| asked.min(max_version))),
        (None, Api::Vulkan) => {
            let env = triple.vulkan.unwrap_or(TargetEnv::DEFAULT_VULKAN);
            (Some(env), env.version.min(Some(triple.version.unwrap_or(max_version).min(max_version))))
        }
    };

    let (pointer_bits, data_layout) = data_layout(db, unit, &triple, api)?;
    let plain = Target::new(api, version, pointer_bits, data_layout);
    let is_webgpu = env == Some(TargetEnv::WEBGPU);
    let target = Target {
        dialect: if triple.is_host { Dialect::Host } else { plain.dialect },
        reports_panics: options.report_panics,
        opencl: env.and_then(TargetEnv::opencl),
        max_version,
        extensions: options.extensions.clone(),
        debug_lines: options.debug_lines && !is_webgpu,
        debug_info: debug_format(db, unit, api).filter(|_| !is_webgpu),
        is_for_naga: is_webgpu,
        imported_intrinsics: options.imported_intrinsics.clone(),
        contraction_off: options.contraction_off,
        fast_math: options.fast_math || is_webgpu,
        preserve_bindings: options.preserve_bindings,
        ..plain
    };
    Ok(Chosen { id: TargetId::new(db, target), env })
}
