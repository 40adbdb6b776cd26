//! What to build or watch.

use std::{num::NonZeroUsize, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{
    SourceOptions,
    protocol::fields::{added, added_path, paths},
};

/// What to build or watch: the arguments of `spvd build`. The default is the nearest `spvd.toml`.
///
/// Relative paths start at the calling process's working directory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Project {
    /// Files to link into one module, or one directory of modules, or nothing for a manifest.
    #[serde(with = "paths")]
    pub inputs: Vec<PathBuf>,
    /// The output file, or the output directory.
    #[serde(default, with = "paths")]
    pub output: Option<PathBuf>,
    /// The manifest to use instead of the nearest. Beside `inputs`, it supplies only front ends.
    #[serde(default, with = "paths")]
    pub manifest: Option<PathBuf>,
    /// How each module is compiled. These override the manifest.
    pub options: Options,
    /// Where to write the reflection, as JSON.
    #[serde(default, with = "paths")]
    pub reflect: Option<PathBuf>,
    /// Where to write Make rules that name every file read.
    #[serde(default, with = "paths")]
    pub depfile: Option<PathBuf>,
    /// The most threads, and front ends, to run at once. The default is one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// Whether a watch looks at the files in turn, for mounts that give no events.
    pub poll: bool,
    /// Where to write every module and its reflection, as one pack.
    #[serde(default, with = "added_path")]
    pub pack: Option<PathBuf>,
}

impl Project {
    /// One module, linked from `inputs`.
    pub fn files(inputs: impl IntoIterator<Item = impl Into<PathBuf>>, output: impl Into<PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), output: Some(output.into()), ..Self::default() }
    }

    /// One module for each source under `sources`.
    pub fn directory(sources: impl Into<PathBuf>, outputs: impl Into<PathBuf>) -> Self {
        Self::files([sources], outputs)
    }

    /// Every module of a `spvd.toml`.
    pub fn manifest(path: impl Into<PathBuf>) -> Self {
        Self { manifest: Some(path.into()), ..Self::default() }
    }
}

/// How a module is compiled. Start from `Options::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Options {
    /// spirv-val's name for the target, such as `vulkan1.3`. `None` lets the triple decide.
    pub target_env: Option<String>,
    /// The form of the output file. `None` is the manifest's choice, or else binary.
    pub emit: Option<Emit>,
    /// Keep resources that are declared but unused.
    pub preserve_bindings: bool,
    /// Turn `!dbg` into `OpLine`.
    pub debug_lines: bool,
    /// Leave out names.
    pub strip: bool,
    /// Run `spirv-val` on each module before it is published.
    pub validate: bool,
    /// The pattern of the modules' names, and so of their outputs', as a manifest's `name`.
    #[serde(default, with = "added")]
    pub name: Option<String>,
    /// The language, the macros and all else that a front end is told.
    #[serde(default, with = "added")]
    pub source: SourceOptions,
    /// Write the source, with its scopes, types and variables, for a debugger.
    #[serde(default, with = "added")]
    pub debug_info: bool,
    /// Let the driver treat all floating point as fast.
    #[serde(default, with = "added")]
    pub fast_math: bool,
    /// Have a panic in Rust print its file and line with `debugPrintf`.
    #[serde(default, with = "added")]
    pub report_panics: bool,
    /// Which extensions of SPIR-V may be used: lists such as `-all,+SPV_KHR_shader_clock`, applied in turn after the
    /// manifest's. All are allowed at first.
    #[serde(default, with = "added")]
    pub spirv_ext: Vec<String>,
}

/// The form of an output file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Emit {
    /// A binary module
    #[default]
    Spv,
    /// Its disassembly
    Asm,
    /// A C header with an array of words
    C,
    /// Rust source with a slice of words
    Rust,
}
