//! What the daemon reports about modules.

use std::{
    borrow::Cow,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::{
    Permutation, Reflection,
    protocol::fields::{added, as_json, paths},
};

/// Something that happened to a module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// A module was built, and its output is in place.
    Built(Update),
    /// A module, or the manifest, was refused. The last good output stays.
    Failed(Failure),
    /// A module's source is gone. Its last output stays.
    Removed(Removal),
    /// The watch is in place and the first build of everything has been reported.
    Ready,
}

/// One build of a module: its words and their reflection, under one generation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Update {
    /// The module's name, such as `blur` for `blur.ll`.
    pub module: String,
    /// The file that holds the module. Empty for IR that was compiled from memory.
    #[serde(with = "paths")]
    pub output: PathBuf,
    /// Grows with each build of this module.
    pub generation: u64,
    /// Whether the words differ from the last good ones. True of the first that a subscriber gets.
    pub changed: bool,
    /// Whether the reflection differs so that the engine needs more than a new pipeline.
    pub interface_changed: bool,
    /// The work that this build took.
    pub executed: Executed,
    /// The time from noticing the change to having the output in place.
    pub micros: u64,
    /// The SPIR-V module.
    pub words: Vec<u32>,
    /// The interface of `words`.
    #[serde(with = "as_json")]
    pub reflection: Arc<Reflection>,
    /// What the front end warned of.
    #[serde(default, with = "added")]
    pub warnings: Vec<Diagnostic>,
    /// The module's name without its permutation, such as `lit.frag` for `lit.frag.FOG-1`.
    #[serde(default, with = "added")]
    pub shader: String,
    /// Which of the shader's permutations this is. Empty if it has none.
    #[serde(default, with = "added")]
    pub permutation: Permutation,
    /// A hash of the words, by which identical modules can share one `VkShaderModule`. `None` for IR files.
    #[serde(default, with = "added")]
    pub digest: Option<String>,
}

/// Query executions, as salsa reports them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Executed {
    /// Items parsed.
    pub parse: u32,
    /// Functions lowered.
    pub lower: u32,
    /// Type, constant and variable declarations built.
    pub global: u32,
    /// Section layouts computed.
    pub layout: u32,
}

/// A build that gave no module. Shown as its diagnostics.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The module's name, or the manifest's file name.
    pub module: String,
    /// The file that would have been written. Empty for a manifest.
    #[serde(with = "paths")]
    pub output: PathBuf,
    /// At least one.
    pub diagnostics: Vec<Diagnostic>,
}

/// A module that is no longer built.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Removal {
    /// The module's name.
    pub module: String,
    /// The file that holds its last build.
    #[serde(with = "paths")]
    pub output: PathBuf,
}

/// Why an input was refused, or a warning about it. Shown as `rendered`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file at fault.
    pub file: String,
    /// Counted from 1. A fault of the whole file is at line 1, column 1.
    pub line: u32,
    /// Counted from 1.
    pub column: u32,
    /// What is wrong.
    pub message: String,
    /// The message with its place and source line, for people.
    pub rendered: String,
    /// `rendered`, with a terminal's colours.
    pub coloured: String,
}

impl Event {
    /// The line that `--json` prints for this event, without words or reflection.
    pub fn to_json(&self) -> String {
        let line = match self {
            Self::Built(update) => Line::Built {
                module: &update.module,
                output: update.output.to_string_lossy(),
                generation: update.generation,
                changed: update.changed,
                interface_changed: update.interface_changed,
                executed: update.executed,
                micros: update.micros,
                warnings: Located::all(&update.warnings),
                digest: update.digest.as_deref(),
                shader: (!update.permutation.is_empty()).then_some(&update.shader),
                permutation: &update.permutation,
            },
            Self::Failed(failure) => {
                Line::Failed { module: &failure.module, diagnostics: Located::all(&failure.diagnostics) }
            }
            Self::Removed(removal) => Line::Removed { module: &removal.module },
            Self::Ready => Line::Ready,
        };
        serde_json::to_string(&line).expect("strings and numbers always serialize")
    }

    /// The errors of a failure, or the warnings of a build.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Self::Built(update) => &update.warnings,
            Self::Failed(failure) => &failure.diagnostics,
            Self::Removed(_) | Self::Ready => &[],
        }
    }

    /// The name and output of the module that this is about.
    pub(crate) fn subject(&self) -> Option<(&str, &Path)> {
        match self {
            Self::Built(Update { module, output, .. })
            | Self::Failed(Failure { module, output, .. })
            | Self::Removed(Removal { module, output }) => Some((module, output)),
            Self::Ready => None,
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Line<'a> {
    Built {
        module: &'a str,
        output: Cow<'a, str>,
        generation: u64,
        changed: bool,
        interface_changed: bool,
        executed: Executed,
        micros: u64,
        warnings: Vec<Located<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        digest: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        shader: Option<&'a str>,
        #[serde(skip_serializing_if = "Permutation::is_empty")]
        permutation: &'a Permutation,
    },
    Failed {
        module: &'a str,
        diagnostics: Vec<Located<'a>>,
    },
    Removed {
        module: &'a str,
    },
    Ready,
}

#[derive(Serialize)]
struct Located<'a> {
    file: &'a str,
    line: &'a u32,
    column: &'a u32,
    message: &'a str,
}

impl<'a> Located<'a> {
    fn all(diagnostics: &'a [Diagnostic]) -> Vec<Self> {
        diagnostics
            .iter()
            .map(|Diagnostic { file, line, column, message, .. }| Self { file, line, column, message })
            .collect()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.rendered)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_all(f, &self.diagnostics)
    }
}

pub(crate) fn write_all(f: &mut fmt::Formatter, diagnostics: &[Diagnostic]) -> fmt::Result {
    let rendered: Vec<&str> = diagnostics.iter().map(|diagnostic| diagnostic.rendered.as_str()).collect();
    f.write_str(&rendered.join("\n\n"))
}
