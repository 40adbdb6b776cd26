//! Front ends: the user's compilers, which turn sources into IR.

mod messages;
mod run;
mod runner;

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

pub use run::{Order, Reading, Surroundings, Translation};
pub use runner::{Finished, Runner};
use spvd_client::protocol::Caller;

use crate::files;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// One `[frontend.EXT]` rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frontend {
    command: Vec<String>,
    /// Where it runs: beside its manifest, or else beside its input.
    directory: Option<PathBuf>,
    pub timeout: Duration,
    /// A hash of the caller's. Under another `PATH` or `CPATH`, the same command may give another text.
    environment: u64,
}

impl Frontend {
    pub fn new(command: Vec<String>, directory: &Path) -> Self {
        Self { command, directory: Some(directory.to_owned()), timeout: DEFAULT_TIMEOUT, environment: 0 }
    }

    pub fn llvm_dis() -> Self {
        let command = ["llvm-dis", "{input}", "-o", "{output}"].map(str::to_owned).into();
        Self { command, directory: None, timeout: DEFAULT_TIMEOUT, environment: 0 }
    }

    pub fn take_environment(&mut self, caller: &Caller) {
        self.environment = files::hash(environment(caller));
    }

    /// Whether every file that it reads is known, so that its output can be trusted while they stay the same.
    pub fn lists_its_inputs(&self) -> bool {
        self.directory.is_none() || self.mentions("{depfile}")
    }

    fn mentions(&self, placeholder: &str) -> bool {
        self.command.iter().any(|argument| argument.contains(placeholder))
    }
}

/// The caller's variables, apart from those that say nothing to a compiler and differ from one command to the next.
pub fn environment(caller: &Caller) -> BTreeMap<OsString, OsString> {
    const PASSING: [&str; 8] = ["PWD", "OLDPWD", "SHLVL", "_", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "CARGO_MAKEFLAGS"];
    let variables = caller.environment.clone().unwrap_or_else(|| env::vars_os().collect());
    variables.into_iter().filter(|(name, _)| PASSING.iter().all(|passing| name != passing)).collect()
}

/// A program, found and run as the caller would find and run it.
pub fn tool(program: impl AsRef<OsStr>, caller: &Caller) -> Command {
    let mut command = Command::new(program);
    if let Some(environment) = &caller.environment {
        command.env_clear().envs(environment.iter().map(|(name, value)| (name, value)));
    }
    command
}
