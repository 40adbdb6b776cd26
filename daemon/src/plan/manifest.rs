//! Reading `spvd.toml`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    io,
    ops::Range,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Deserialize;
use spvd_client::{Diagnostic, Emit, HlslLayout, Language, Options, RegisterClass, ShaderStage};
use spvd_queries::Extensions;
use toml::Spanned;

use super::{Pattern, UserPath, group, naming::Template, pattern::Exclusions};
use crate::{
    diagnostic::{self, Severity},
    files,
    frontend::{Produces, Rule},
};

pub const FILE_NAME: &str = "spvd.toml";
/// Of one source in one table.
const MAX_PERMUTATIONS: usize = 1 << 16;

pub fn nearest(directory: &Path) -> Option<PathBuf> {
    directory.ancestors().map(|ancestor| ancestor.join(FILE_NAME)).find(|path| path.is_file())
}

/// A manifest that has been checked, with every path absolute.
pub struct Manifest {
    pub out_dir: PathBuf,
    pub pack: Option<PathBuf>,
    pub tables: Vec<Table>,
    pub rules: Vec<(String, Rule)>,
}

/// One `[[module]]`.
pub struct Table {
    pub files: Vec<PathBuf>,
    pub patterns: Vec<Pattern>,
    pub exclude: Exclusions,
    pub link: Vec<PathBuf>,
    pub options: Options,
    /// The values that each macro takes in turn.
    pub axes: BTreeMap<String, Vec<String>>,
    pub name: Option<Template>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Document {
    out_dir: Option<PathBuf>,
    pack: Option<PathBuf>,
    #[serde(default)]
    module: Vec<ModuleTable>,
    #[serde(default)]
    frontend: BTreeMap<String, Spanned<FrontendTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct ModuleTable {
    sources: Vec<Spanned<String>>,
    exclude: Option<Spanned<Vec<String>>>,
    #[serde(default)]
    link: Vec<PathBuf>,
    target_env: Option<Spanned<String>>,
    emit: Option<Emit>,
    #[serde(default)]
    preserve_bindings: bool,
    #[serde(default)]
    debug_lines: bool,
    #[serde(default)]
    debug_info: bool,
    #[serde(default)]
    fast_math: bool,
    #[serde(default)]
    report_panics: bool,
    spirv_ext: Option<Spanned<String>>,
    #[serde(default)]
    strip: bool,
    #[serde(default)]
    validate: bool,
    language: Option<Language>,
    stage: Option<ShaderStage>,
    entry: Option<Entries>,
    #[serde(default)]
    defines: BTreeMap<String, Spanned<Value>>,
    #[serde(default)]
    include: Vec<PathBuf>,
    #[serde(default)]
    register_shift: BTreeMap<RegisterClass, u32>,
    hlsl_layout: Option<HlslLayout>,
    #[serde(default)]
    hlsl_16bit_types: bool,
    #[serde(default)]
    permutations: BTreeMap<String, Spanned<Vec<Value>>>,
    name: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name or a list of names")]
enum Entries {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a macro's value is a number, a string, `true` or `false`")]
enum Value {
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(String),
}

impl Value {
    fn to_source(&self) -> String {
        match self {
            Self::Boolean(value) => u8::from(*value).to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Float(value) => format!("{value:?}"),
            Self::Text(value) => value.clone(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct FrontendTable {
    command: Spanned<Vec<String>>,
    timeout: Option<Spanned<f64>>,
    #[serde(default)]
    produces: Produces,
    #[serde(default)]
    cache: bool,
}

impl Manifest {
    pub fn read(file: &UserPath) -> Result<Self, Diagnostic> {
        let unreadable = |error| diagnostic::about(&file.shown, format_args!("cannot read the manifest: {error}"));
        let text = files::read(&file.path).and_then(|it| String::from_utf8(it.bytes).map_err(io::Error::other));
        let text = text.map_err(unreadable)?;
        let directory = file.path.parent().unwrap_or(&file.path).canonicalize().map_err(unreadable)?;
        ManifestParser { text: text.trim_start_matches('\u{feff}'), shown: &file.shown, directory }.manifest()
    }
}

struct ManifestParser<'a> {
    text: &'a str,
    shown: &'a Path,
    directory: PathBuf,
}

impl ManifestParser<'_> {
    fn manifest(&self) -> Result<Manifest, Diagnostic> {
        let document: Document = toml::from_str(self.text)
            .map_err(|error| self.fault(error.span().unwrap_or_default(), error.message().trim_end()))?;
        if document.out_dir.is_none() && !document.module.is_empty() {
            return Err(self.fault(0..0, "the manifest has no `out-dir` to put its modules in"));
        }
        Ok(Manifest {
            out_dir: files::absolute(&self.directory, &document.out_dir.unwrap_or_default()),
            pack: document.pack.map(|pack| files::absolute(&self.directory, &pack)),
            tables: document.module.into_iter().map(|table| self.table(table)).collect::<Result<_, _>>()?,
            rules: document.frontend.into_iter().map(|rule| self.rule(rule)).collect::<Result<_, _>>()?,
        })
    }

    fn table(&self, table: ModuleTable) -> Result<Table, Diagnostic> {
        let (mut files, mut patterns) = (Vec::new(), Vec::new());
        for source in &table.sources {
            let warn =
                || self.at(Severity::Warning, source.span(), format_args!("`{}` matches no file", source.get_ref()));
            match Pattern::glob(&self.directory, source.get_ref(), warn)
                .map_err(|error| self.fault(source.span(), error.kind()))?
            {
                Some(pattern) => patterns.push(pattern),
                None => files.push(files::absolute(&self.directory, Path::new(source.get_ref()))),
            }
        }
        if let Some(name) = &table.target_env {
            group::target_env(name.get_ref()).map_err(|reason| self.fault(name.span(), reason))?;
        }
        if let Some(list) = &table.spirv_ext {
            Extensions::default().apply(list.get_ref()).map_err(|error| self.fault(list.span(), error))?;
        }
        let mut options = Options::default();
        options.debug_info = table.debug_info;
        options.fast_math = table.fast_math;
        options.report_panics = table.report_panics;
        options.spirv_ext.extend(table.spirv_ext.map(Spanned::into_inner));
        (options.target_env, options.emit) = (table.target_env.map(Spanned::into_inner), table.emit);
        (options.preserve_bindings, options.debug_lines) = (table.preserve_bindings, table.debug_lines);
        (options.strip, options.validate) = (table.strip, table.validate);
        let absolute = |paths: &[PathBuf]| paths.iter().map(|path| files::absolute(&self.directory, path)).collect();
        let source = &mut options.source;
        (source.language, source.stage, source.include) = (table.language, table.stage, absolute(&table.include));
        (source.register_shift, source.hlsl_layout) = (table.register_shift, table.hlsl_layout);
        source.hlsl_16bit_types = table.hlsl_16bit_types;
        source.entries = match table.entry {
            Some(Entries::One(name)) => vec![name],
            Some(Entries::Many(names)) => names,
            None => Vec::new(),
        };
        for (name, value) in &table.defines {
            source.defines.insert(name.clone(), self.value(name, value.get_ref(), value.span())?);
        }
        let axes = self.axes(&table.permutations)?;
        let template = |name: Spanned<String>| {
            Template::parse(name.get_ref(), |it| axes.contains_key(it))
                .map_err(|reason| self.fault(name.span(), reason))
        };
        let name = table.name.map(template).transpose()?;
        let exclusions = |globs: Spanned<Vec<String>>| {
            Exclusions::new(&self.directory, globs.get_ref()).map_err(|error| self.fault(globs.span(), error))
        };
        let exclude = table.exclude.map(exclusions).transpose()?.unwrap_or_default();
        Ok(Table { files, patterns, exclude, link: absolute(&table.link), options, axes, name })
    }

    fn axes(&self, table: &BTreeMap<String, Spanned<Vec<Value>>>) -> Result<BTreeMap<String, Vec<String>>, Diagnostic> {
        let (mut axes, mut count) = (BTreeMap::new(), 1usize);
        for (name, list) in table {
            let values = list.get_ref().iter().map(|value| self.value(name, value, list.span()));
            let values: Vec<String> = values.collect::<Result<_, _>>()?;
            count = count.saturating_mul(values.len());
            let fault = match count {
                0 => format!("`{name}` needs at least one value"),
                _ if count > MAX_PERMUTATIONS => {
                    format!("there are over {MAX_PERMUTATIONS} permutations, which is the limit")
                }
                _ if name.contains('(') => format!("`{name}` has parameters, so it cannot be permuted"),
                _ if values.iter().collect::<BTreeSet<_>>().len() < values.len() => {
                    format!("`{name}` has a value twice")
                }
                _ => {
                    axes.insert(name.clone(), values);
                    continue;
                }
            };
            return Err(self.fault(list.span(), fault));
        }
        Ok(axes)
    }

    fn value(&self, name: &str, value: &Value, span: Range<usize>) -> Result<String, Diagnostic> {
        let value = value.to_source();
        group::check_macro(name, &value).map(|()| value).map_err(|reason| self.fault(span, reason))
    }

    fn rule(&self, (extension, table): (String, Spanned<FrontendTable>)) -> Result<(String, Rule), Diagnostic> {
        if extension.contains('.') {
            return Err(self.fault(table.span(), "a front end is named by an extension with no dot, such as `hlsl`"));
        }
        let FrontendTable { command, timeout, produces, cache } = table.into_inner();
        if !command.get_ref().iter().any(|argument| argument.contains("{input}")) {
            return Err(self.fault(command.span(), "the command never mentions `{input}`"));
        }
        let mut rule = Rule::new(command.into_inner(), &self.directory);
        (rule.produces, rule.is_cached) = (produces, cache);
        if let Some(seconds) = timeout {
            let positive = Duration::try_from_secs_f64(*seconds.get_ref()).ok().filter(|time| !time.is_zero());
            rule.timeout =
                positive.ok_or_else(|| self.fault(seconds.span(), "a timeout is a number of seconds above 0"))?;
        }
        Ok((extension, rule))
    }

    fn fault(&self, span: Range<usize>, message: impl Display) -> Diagnostic {
        self.at(Severity::Error, span, message)
    }

    fn at(&self, severity: Severity, span: Range<usize>, message: impl Display) -> Diagnostic {
        let before = &self.text[..self.text.floor_char_boundary(span.start)];
        let column = before.chars().rev().take_while(|letter| *letter != '\n').count() + 1;
        severity.at(self.shown, before.matches('\n').count() as u32 + 1, column as u32, message)
    }
}
