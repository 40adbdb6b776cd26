//! Reading `spvd.toml`.

use std::{
    collections::BTreeMap,
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Deserialize;
use spvd_client::{Diagnostic, Emit, Options};
use toml::Spanned;

use super::{Pattern, Place};
use crate::{diagnostic, files, frontend::Frontend};

pub const FILE_NAME: &str = "spvd.toml";

pub fn nearest(directory: &Path) -> Option<PathBuf> {
    directory.ancestors().map(|ancestor| ancestor.join(FILE_NAME)).find(|path| path.is_file())
}

/// A manifest that has been checked, with every path absolute.
pub struct Manifest {
    pub out_dir: PathBuf,
    pub groups: Vec<Group>,
    pub frontends: Vec<(String, Frontend)>,
}

pub struct Group {
    pub files: Vec<PathBuf>,
    pub patterns: Vec<Pattern>,
    pub link: Vec<PathBuf>,
    pub options: Options,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Document {
    out_dir: Option<PathBuf>,
    #[serde(default)]
    module: Vec<ModuleTable>,
    #[serde(default)]
    frontend: BTreeMap<String, Spanned<FrontendTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct ModuleTable {
    sources: Vec<Spanned<String>>,
    #[serde(default)]
    link: Vec<PathBuf>,
    target_env: Option<Spanned<String>>,
    emit: Option<Emit>,
    #[serde(default)]
    preserve_bindings: bool,
    #[serde(default)]
    debug_lines: bool,
    #[serde(default)]
    strip: bool,
    #[serde(default)]
    validate: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct FrontendTable {
    command: Spanned<Vec<String>>,
    timeout: Option<Spanned<f64>>,
}

impl Manifest {
    pub fn read(file: &Place) -> Result<Self, Diagnostic> {
        let unreadable = |error| diagnostic::about(&file.shown, format_args!("cannot read the manifest: {error}"));
        let text = std::fs::read_to_string(&file.path).map_err(unreadable)?;
        let directory = file.path.parent().unwrap_or(&file.path).canonicalize().map_err(unreadable)?;
        Reader { text: text.trim_start_matches('\u{feff}'), shown: &file.shown, directory }.manifest()
    }
}

struct Reader<'a> {
    text: &'a str,
    shown: &'a Path,
    directory: PathBuf,
}

impl Reader<'_> {
    fn manifest(&self) -> Result<Manifest, Diagnostic> {
        let document: Document = toml::from_str(self.text)
            .map_err(|error| self.fault(error.span().unwrap_or_default(), error.message().trim_end()))?;
        if document.module.is_empty() && document.frontend.is_empty() {
            return Err(self.fault(0..0, "the manifest has no `[[module]]`"));
        }
        if document.out_dir.is_none() && !document.module.is_empty() {
            return Err(self.fault(0..0, "the manifest has no `out-dir` to put its modules in"));
        }
        Ok(Manifest {
            out_dir: files::absolute(&self.directory, &document.out_dir.unwrap_or_default()),
            groups: document.module.into_iter().map(|table| self.group(table)).collect::<Result<_, _>>()?,
            frontends: document.frontend.into_iter().map(|rule| self.frontend(rule)).collect::<Result<_, _>>()?,
        })
    }

    fn group(&self, table: ModuleTable) -> Result<Group, Diagnostic> {
        let (mut files, mut patterns) = (Vec::new(), Vec::new());
        for source in &table.sources {
            match Pattern::glob(&self.directory, source.get_ref())
                .map_err(|error| self.fault(source.span(), error.kind()))?
            {
                Some(pattern) => patterns.push(pattern),
                None => files.push(files::absolute(&self.directory, Path::new(source.get_ref()))),
            }
        }
        if let Some(name) = &table.target_env {
            super::target_env(name.get_ref()).map_err(|reason| self.fault(name.span(), reason))?;
        }
        let mut options = Options::default();
        (options.target_env, options.emit) = (table.target_env.map(Spanned::into_inner), table.emit);
        (options.preserve_bindings, options.debug_lines) = (table.preserve_bindings, table.debug_lines);
        (options.strip, options.validate) = (table.strip, table.validate);
        Ok(Group {
            files,
            patterns,
            link: table.link.iter().map(|library| files::absolute(&self.directory, library)).collect(),
            options,
        })
    }

    fn frontend(&self, (extension, table): (String, Spanned<FrontendTable>)) -> Result<(String, Frontend), Diagnostic> {
        if extension.contains('.') {
            return Err(self.fault(table.span(), "a front end is named by an extension with no dot, such as `hlsl`"));
        }
        let FrontendTable { command, timeout } = table.into_inner();
        if !command.get_ref().iter().any(|argument| argument.contains("{input}")) {
            return Err(self.fault(command.span(), "the command never mentions `{input}`"));
        }
        let mut frontend = Frontend::new(command.into_inner(), &self.directory);
        if let Some(seconds) = timeout {
            let positive = Duration::try_from_secs_f64(*seconds.get_ref()).ok().filter(|time| !time.is_zero());
            frontend.timeout =
                positive.ok_or_else(|| self.fault(seconds.span(), "a timeout is a number of seconds above 0"))?;
        }
        Ok((extension, frontend))
    }

    fn fault(&self, span: Range<usize>, message: impl Display) -> Diagnostic {
        let before = &self.text[..self.text.floor_char_boundary(span.start)];
        let column = before.chars().rev().take_while(|letter| *letter != '\n').count() + 1;
        diagnostic::at(self.shown, before.matches('\n').count() as u32 + 1, column as u32, message)
    }
}
