//! How Cargo is run, and what it says.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde::Deserialize;

use crate::{Place, rustc};

/// For the user's own crates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DebugInfo {
    None,
    Lines,
    Full,
}

/// A check of one package.
pub struct Build<'a> {
    pub manifest: &'a Path,
    /// In place of `target`. It belongs to one workspace, and one build uses it at a time.
    pub directory: &'a Path,
    /// Each name is a feature, which is on unless its value is 0. Only `default` can be turned off.
    pub defines: &'a BTreeMap<String, String>,
    pub debug_info: DebugInfo,
}

impl Build<'_> {
    /// Completes a `cargo` command. `wrapper` is a program that calls [`rustc::wrap`].
    pub fn configure(&self, cargo: &mut Command, wrapper: &Path) {
        cargo.args([
            "check",
            "--lib",
            "--quiet",
            "--target=host-tuple",
            "--message-format=json-diagnostic-rendered-ansi",
        ]);
        cargo.arg("--manifest-path").arg(self.manifest).arg("--target-dir").arg(self.directory);
        for (name, value) in self.defines {
            match (&**name, value == "0") {
                ("default", true) => _ = cargo.arg("--no-default-features"),
                (_, true) => {}
                (_, false) => _ = cargo.arg(format!("--features={name}")),
            }
        }
        let level = ["none", "line-tables-only", "full"][self.debug_info as usize];
        cargo
            .env("RUSTC_WRAPPER", wrapper)
            .env("RUSTC_WORKSPACE_WRAPPER", "")
            .env("CARGO_BUILD_BUILD_DIR", self.directory);
        cargo.env(rustc::DIRECTORY, self.directory).env(rustc::DEBUG_INFO, level);
        _ = fs::remove_file(self.directory.join(rustc::ATTEMPTS_FILE));
    }

    /// The rustc that Cargo ran.
    pub fn rustc(&self) -> PathBuf {
        fs::read_to_string(self.directory.join(rustc::PROGRAM_FILE)).unwrap_or("rustc".into()).into()
    }

    /// What the user's crates read that the last run compiled, whether or not they had errors.
    pub fn attempted_files(&self) -> Vec<PathBuf> {
        let text = fs::read_to_string(self.directory.join(rustc::ATTEMPTS_FILE)).unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        let files = |&[list, manifest]: &[&str; 2]| prerequisites(Path::new(list)).into_iter().chain([manifest.into()]);
        lines.as_chunks().0.iter().flat_map(files).collect()
    }
}

/// The files that rustc's list of dependencies names. It gives each a rule of its own with no prerequisite.
fn prerequisites(list: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(list).unwrap_or_default();
    let targets = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.strip_suffix(':'));
    targets.map(|path| path.replace("\\ ", " ").into()).collect()
}

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Line {
    CompilerArtifact(Artifact),
    CompilerMessage { message: Message },
    BuildScriptExecuted { package_id: String, out_dir: PathBuf },
}

#[derive(Deserialize)]
pub struct Artifact {
    package_id: String,
    pub manifest_path: PathBuf,
    target: Target,
    pub filenames: Vec<PathBuf>,
    /// Whether Cargo found it up to date, which it tells by the times of files.
    pub fresh: bool,
}

#[derive(Deserialize)]
struct Target {
    name: String,
}

#[derive(Deserialize)]
pub struct Message {
    pub message: String,
    level: String,
    spans: Vec<Span>,
    children: Vec<Message>,
    /// With colours.
    pub rendered: Option<String>,
}

#[derive(Deserialize)]
struct Span {
    file_name: PathBuf,
    line_start: u32,
    column_start: u32,
    is_primary: bool,
}

/// All that a run of Cargo printed.
#[derive(Default)]
pub struct Report {
    pub artifacts: Vec<Artifact>,
    pub messages: Vec<Message>,
    /// The package and the output directory of each build script.
    scripts: Vec<(String, PathBuf)>,
}

impl Report {
    pub fn parse(output: &str) -> Self {
        let mut report = Self::default();
        for line in output.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            match line {
                Line::CompilerArtifact(artifact) => report.artifacts.push(artifact),
                Line::CompilerMessage { message } => report.messages.push(message),
                Line::BuildScriptExecuted { package_id, out_dir } => report.scripts.push((package_id, out_dir)),
            }
        }
        // They come in the order in which they happened to finish.
        report
            .artifacts
            .sort_by_cached_key(|it| (it.target.name.clone(), it.package_id.rsplit('#').next().map(String::from)));
        report
    }

    /// The files that the user's build scripts ask to be run again for.
    pub fn script_inputs(&self) -> Vec<PathBuf> {
        let mut inputs = Vec::new();
        for (package, out_dir) in &self.scripts {
            let Some(artifact) = self.artifacts.iter().find(|it| it.package_id == *package && it.is_local()) else {
                continue;
            };
            let output = fs::read_to_string(out_dir.with_file_name("output")).unwrap_or_default();
            let named = output.lines().filter_map(|line| {
                line.strip_prefix("cargo:")?.trim_start_matches(':').strip_prefix("rerun-if-changed=")
            });
            inputs.extend(named.map(|path| artifact.manifest_path.with_file_name(path)));
        }
        inputs
    }
}

impl Artifact {
    /// Whether its package is named by a path, and so may be edited.
    pub fn is_local(&self) -> bool {
        self.package_id.starts_with("path+")
    }

    /// Whether it is `spvd-std` or, by mistake, the `spirv-std` that it stands in for.
    pub fn is_library(&self) -> bool {
        self.target.name == "spirv_std"
    }

    /// If it was built for the GPU.
    pub fn metadata(&self) -> Option<&Path> {
        self.filenames.first().map(PathBuf::as_path).filter(|path| rustc::ir_directory(path).is_dir())
    }

    /// The files that rustc read for it.
    pub fn sources(&self) -> Vec<PathBuf> {
        let Some(output) = self.filenames.first() else { return Vec::new() };
        let stem = output.file_stem().unwrap_or_default().to_string_lossy();
        // A build script has a directory of its own, whose name ends in the same hash.
        let hash = output.parent().and_then(Path::file_name).and_then(|name| name.to_str()?.rsplit_once('-'));
        let stem = match hash.filter(|_| stem.starts_with("build-script-")) {
            Some((_, hash)) => format!("{}-{hash}", stem.replace('-', "_")),
            None => stem.strip_prefix("lib").unwrap_or(&stem).to_owned(),
        };
        prerequisites(&output.with_file_name(stem + ".d"))
    }
}

impl Message {
    pub fn is_error(&self) -> bool {
        self.level.starts_with("error") && !self.message.starts_with("aborting due to")
    }

    pub fn is_warning(&self) -> bool {
        self.level == "warning" && !self.spans.is_empty()
    }

    pub fn place(&self) -> Option<Place> {
        let span = self.spans.iter().find(|span| span.is_primary)?;
        Some(Place { file: span.file_name.clone(), line: span.line_start, column: span.column_start })
    }

    /// The files that rustc looked for in vain.
    pub fn missing_files(&self) -> impl Iterator<Item = PathBuf> {
        let modules = self.children.iter().filter(|help| help.message.contains("create file"));
        let included = self.message.strip_prefix("couldn't read `").and_then(|rest| rest.split('`').next());
        modules.flat_map(|help| help.message.split('"').skip(1).step_by(2)).chain(included).map(PathBuf::from)
    }
}
