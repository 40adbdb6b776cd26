//! What the daemon reports about modules.

use std::{
    borrow::Cow,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::Reflection;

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
    pub output: PathBuf,
}

/// Why an input was refused. Shown as `rendered`.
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
            },
            Self::Failed(failure) => Line::Failed {
                module: &failure.module,
                diagnostics: (failure.diagnostics.iter())
                    .map(|Diagnostic { file, line, column, message, .. }| Located { file, line, column, message })
                    .collect(),
            },
            Self::Removed(removal) => Line::Removed { module: &removal.module },
            Self::Ready => Line::Ready,
        };
        serde_json::to_string(&line).expect("strings and numbers always serialize")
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

/// Reflection travels as JSON, so that it can gain fields without a new protocol.
mod as_json {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use crate::Reflection;

    pub fn serialize<S: Serializer>(reflection: &Reflection, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(reflection).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Reflection>, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
