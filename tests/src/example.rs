//! A scratch copy of the example project, for tests that edit it as a user would.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use tempfile::TempDir;

use crate::tools;

/// Long enough for a loaded machine. It only ends a test that would otherwise hang.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// The manifest and shaders of docs/examples, in a folder with a space in its name, with a socket of its own.
/// Dropping it stops any daemon there.
pub struct Example(TempDir);

impl Example {
    pub fn copy() -> Self {
        let example = Self(tempfile::Builder::new().prefix("my game ").tempdir().expect("a scratch folder"));
        let mut copy = tools::command("cp");
        copy.current_dir(tools::workspace().join("docs/examples")).args(["-R", "spvd.toml", "shaders"]);
        tools::run(copy.arg(example.0.path()));
        example
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn socket(&self) -> PathBuf {
        self.path("socket")
    }

    /// A command that runs in the project, and finds its socket and this checkout's `spvd`.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = tools::with_tools(program);
        let (_, inherited) = command.get_envs().find(|(name, _)| *name == "PATH").expect("the tools are on PATH");
        let folders = [tools::programs().to_owned()].into_iter().chain(env::split_paths(inherited.unwrap_or_default()));
        let search_path = env::join_paths(folders).expect("the programs' folder fits in PATH");
        command.current_dir(self.0.path()).env("PATH", search_path).env("SPVD_SOCKET", self.socket());
        command.env("SPVD_CACHE", self.path("cache"));
        command
    }

    /// Saves a file in one step, so that a watcher never sees half of it.
    pub fn write(&self, relative: &str, text: &str) {
        fs::write(self.path("draft"), text).expect("the draft is written");
        fs::rename(self.path("draft"), self.path(relative)).expect("the draft is renamed");
    }

    #[track_caller]
    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(relative)).expect("the file to edit");
        assert!(text.contains(from), "{relative} has no `{from}`");
        self.write(relative, &text.replacen(from, to, 1));
    }
}

impl Drop for Example {
    fn drop(&mut self) {
        if self.socket().exists() {
            _ = self.command("spvctl").arg("stop").output();
        }
    }
}

/// A running program, read line by line. Dropping it kills the program.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().expect("the program starts");
        let stdout = BufReader::new(child.stdout.take().expect("standard output is piped"));
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("the program prints another line")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
