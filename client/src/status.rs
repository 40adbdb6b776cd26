//! What a daemon says about itself.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::protocol::fields::paths;

/// What a daemon says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// Its process id.
    pub pid: u32,
    /// Its version.
    pub version: String,
    /// Where it listens.
    #[serde(with = "paths")]
    pub socket: PathBuf,
    /// Where it logs.
    #[serde(with = "paths")]
    pub log: PathBuf,
    /// How many connections are streaming events.
    pub subscribers: usize,
    /// What it watches.
    pub watches: Vec<WatchStatus>,
}

/// One watched project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WatchStatus {
    /// The directory, manifest or first file.
    #[serde(with = "paths")]
    pub path: PathBuf,
    /// Where its outputs go.
    #[serde(with = "paths")]
    pub output: PathBuf,
    /// How many modules it has.
    pub modules: usize,
}
