//! What a daemon says about itself.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What a daemon says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// Its process id.
    pub pid: u32,
    /// Its version.
    pub version: String,
    /// Where it listens.
    pub socket: PathBuf,
    /// Where it logs.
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
    pub path: PathBuf,
    /// Where its outputs go.
    pub output: PathBuf,
    /// How many modules it has.
    pub modules: usize,
}
