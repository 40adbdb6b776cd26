//! How sources other than IR are read.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::protocol::fields::paths;

/// The value of each macro that tells a shader's permutations apart, by the macro's name.
pub type Permutation = BTreeMap<String, String>;

/// What a front end is told. IR is read the same whatever these are. Start from `SourceOptions::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SourceOptions {
    /// `None` lets each file's extension decide.
    pub language: Option<Language>,
    /// `None` lets the file's name, or its `[shader("...")]`, decide.
    pub stage: Option<ShaderStage>,
    /// The entry points. With none, it is `main`.
    pub entries: Vec<String>,
    /// The value of each macro, by its name.
    pub defines: BTreeMap<String, String>,
    /// The directories where headers are looked for, in order.
    #[serde(with = "paths")]
    pub include: Vec<PathBuf>,
    /// What is added to the number of each HLSL register to make its binding.
    pub register_shift: BTreeMap<RegisterClass, u32>,
    /// How HLSL's buffers are laid out. `None` is the manifest's choice, or else DXC's.
    pub hlsl_layout: Option<HlslLayout>,
    /// Whether HLSL's `half` has 16 bits, and `int16_t` and the like exist.
    pub hlsl_16bit_types: bool,
}

impl SourceOptions {
    /// The name and the value in `NAME=VALUE`. As for `-D`, a name alone has the value 1.
    pub fn split_define(define: &str) -> (String, String) {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        (name.to_owned(), value.to_owned())
    }
}

/// A language that spvd reads with no rule in a manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Language {
    /// HLSL, through Clang
    Hlsl,
}

/// A stage that spvd compiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ShaderStage {
    /// A vertex shader
    #[cfg_attr(feature = "cli", value(alias = "vert"))]
    #[serde(alias = "vert")]
    Vertex,
    /// A pixel shader
    #[cfg_attr(feature = "cli", value(alias = "frag", alias = "pixel"))]
    #[serde(alias = "frag", alias = "pixel")]
    Fragment,
    /// A compute shader
    #[cfg_attr(feature = "cli", value(alias = "comp"))]
    #[serde(alias = "comp")]
    Compute,
}

/// The letter of an HLSL register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum RegisterClass {
    /// Constant buffers
    B,
    /// Textures and read-only buffers
    T,
    /// Samplers
    S,
    /// Writable textures and buffers
    U,
}

/// The rules that place the members of HLSL's buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum HlslLayout {
    /// As DXC lays them out for Vulkan
    #[default]
    Dxc,
    /// As Direct3D does, which needs scalar block layout
    Packed,
}
