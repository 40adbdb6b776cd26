//! A directory to work in, and programs that run there.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec},
    process::{Pid, PidfdFlags, Signal},
};
use serde_json::Value;
use spvd_client::{Client, Config};
use spvd_tests::tools;
use tempfile::TempDir;

/// Long enough for a loaded machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub const BROKEN: &str = "define spir_kernel void @main() {\n  %x = add i32 %undefined, 1\n  ret void\n}\n";

/// A kernel that stores `value`. Values with as many digits give texts of one length.
pub fn kernel(value: u32) -> String {
    format!(
        "target triple = \"spir64-unknown-unknown\"\n\
         define spir_kernel void @main(ptr addrspace(1) %out) {{\n  \
         store i32 {value}, ptr addrspace(1) %out\n  ret void\n}}\n"
    )
}

/// A kernel that stores what `@function` makes of `value`.
pub fn user_of(function: &str, value: u32) -> String {
    format!(
        "target triple = \"spir64-unknown-unknown\"\n\
         declare spir_func i32 @{function}(i32)\n\
         define spir_kernel void @main(ptr addrspace(1) %out) {{\n  \
         %x = call spir_func i32 @{function}(i32 {value})\n  store i32 %x, ptr addrspace(1) %out\n  ret void\n}}\n"
    )
}

/// Functions of one instruction, each by its name and opcode.
pub fn library(functions: &[(&str, &str)]) -> String {
    let define = |(name, opcode): &(&str, &str)| {
        format!("define spir_func i32 @{name}(i32 %x) {{\n  %y = {opcode} i32 %x, 3\n  ret i32 %y\n}}\n")
    };
    "target triple = \"spir64-unknown-unknown\"\n".to_owned() + &functions.iter().map(define).collect::<String>()
}

/// Stops its daemon when it is dropped.
pub struct Sandbox {
    root: PathBuf,
    _directory: TempDir,
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command, stdin: &str) -> Self {
        let output = tools::output(command, stdin.as_bytes());
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Self { code: output.status.code(), stdout: output.stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!((self.code, &*self.stderr), (Some(0), ""));
        self
    }

    #[track_caller]
    pub fn exits(self, code: i32, saying: &str) -> Self {
        assert!(self.code == Some(code) && self.stderr.contains(saying), "{:?}: {}", self.code, self.stderr);
        self
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let sandbox = Self { root: directory.path().canonicalize().unwrap(), _directory: directory };
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn socket(&self) -> PathBuf {
        self.path("run/socket")
    }

    /// Writes in place.
    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Writes by renaming a draft.
    pub fn save(&self, name: &str, text: impl AsRef<[u8]>) {
        self.write("drafts/draft", text);
        self.rename("drafts/draft", name);
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn list(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(directory)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Differs once a file has been written, replaced or touched.
    pub fn stamp(&self, name: &str) -> (u64, i64, i64) {
        let file = self.path(name).metadata().unwrap();
        (file.ino(), file.mtime(), file.mtime_nsec())
    }

    /// A command line, split at its spaces. `spvd` and `spvctl` are this checkout's.
    pub fn command(&self, line: &str) -> Command {
        let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let ours = program.starts_with("spv").then(|| tools::programs().join(program));
        let mut command = tools::with_tools(ours.unwrap_or(program.into()));
        command.args(arguments.split_whitespace()).current_dir(&self.root).env("SPVD_SOCKET", self.socket());
        command.env("SPVD_CACHE", self.path("run/cache"));
        command
    }

    /// A shell script, in which `$spvd` and `$spvctl` are this checkout's.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.command("sh -c");
        command.arg(script).envs(["spvd", "spvctl"].map(|name| (name, tools::programs().join(name))));
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line), "")
    }

    pub fn start(&self, line: &str) -> Running {
        Running::new(&mut self.command(line))
    }

    /// `spvd watch src -o out`, once it is ready.
    pub fn watch(&self) -> Running {
        self.start("spvd watch src -o out --json").once_ready()
    }

    /// Checks an output against a clean build of a text.
    #[track_caller]
    pub fn assert_built_from(&self, output: &str, text: &str) {
        assert!(self.read(output) == self.clean_build(text), "{output} is not the build of:\n{text}");
    }

    pub fn clean_build(&self, text: &str) -> Vec<u8> {
        Outcome::of(&mut self.command("spvd build -"), text).succeeds().stdout
    }

    pub fn config(&self) -> Config {
        let mut config = Config::default();
        (config.socket, config.daemon) = (Some(self.socket()), Some(tools::programs().join("spvd")));
        config
    }

    pub fn client(&self) -> Client {
        Client::connect_with(self.config()).unwrap()
    }

    pub fn status(&self) -> Value {
        self.run("spvctl status --json").succeeds().json()
    }

    pub fn daemon(&self) -> Process {
        Process(self.status()["pid"].as_u64().unwrap() as u32)
    }

    pub fn make_pipe(&self, name: &str) {
        self.run(&format!("mkfifo {name}")).succeeds();
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if self.socket().exists() {
            self.run("spvctl stop");
        }
    }
}

/// A process that a test started, or had started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(pub u32);

impl Process {
    fn pid(self) -> Pid {
        Pid::from_raw(self.0 as i32).unwrap()
    }

    pub fn signal(self, signal: Signal) {
        rustix::process::kill_process(self.pid(), signal).unwrap();
    }

    #[track_caller]
    pub fn wait_until_gone(self) {
        let Ok(handle) = rustix::process::pidfd_open(self.pid(), PidfdFlags::empty()) else { return };
        let patience = Timespec::try_from(PATIENCE).unwrap();
        let ended = rustix::event::poll(&mut [PollFd::new(&handle, PollFlags::IN)], Some(&patience)).unwrap();
        assert_eq!(ended, 1, "process {} is still running", self.0);
    }

    /// Its open files, which are the last things that a process lets go of.
    pub fn open_files(self) -> Vec<PathBuf> {
        let descriptors = fs::read_dir(format!("/proc/{}/fd", self.0)).into_iter().flatten().flatten();
        descriptors.filter_map(|descriptor| fs::read_link(descriptor.path()).ok()).collect()
    }

    /// The processes that have `file` open.
    pub fn holders_of(file: &Path) -> Vec<Self> {
        let all = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        all.map(Self).filter(|process| process.open_files().iter().any(|open| open == file)).collect()
    }
}

/// A program that prints lines. It is killed when it is dropped.
pub struct Running {
    child: Child,
    lines: mpsc::Receiver<String>,
}

impl Running {
    pub fn new(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    pub fn process(&self) -> Process {
        Process(self.child.id())
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("another line")
    }

    #[track_caller]
    pub fn next(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    /// The very next event, which must be of this kind and about this module.
    #[track_caller]
    pub fn expect(&self, kind: &str, module: &str) -> Value {
        let event = self.next();
        assert!(event["event"] == kind && event["module"] == module, "expected {kind} {module}, not {event}");
        event
    }

    /// The next events, in whatever order they come, each as `KIND MODULE`.
    #[track_caller]
    pub fn expect_all(&self, expected: &[&str]) {
        let mut events: Vec<String> = expected.iter().map(|_| summary(&self.next())).collect();
        events.sort();
        assert_eq!(events, expected);
    }

    /// The events before the next `ready`, each as `KIND MODULE`, in order of that text.
    pub fn until_ready(&self) -> Vec<String> {
        let events = std::iter::repeat_with(|| self.next()).take_while(|event| event["event"] != "ready");
        let mut events: Vec<String> = events.map(|event| summary(&event)).collect();
        events.sort();
        events
    }

    pub fn once_ready(self) -> Self {
        self.until_ready();
        self
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process().wait_until_gone();
        self.child.wait().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn summary(event: &Value) -> String {
    format!("{} {}", event["event"].as_str().unwrap(), event["module"].as_str().unwrap_or_default())
}

pub fn message(failure: &Value) -> &str {
    failure["diagnostics"][0]["message"].as_str().unwrap()
}

/// A rule for `.pp` files that notes each run in `runs`, and preprocesses IR as C with headers from `game` and `engine`.
pub const PREPROCESSOR: &str = r#"[frontend.pp]
command = ["sh", "pp.sh", "-Igame", "-Iengine", "{input}", "-o", "{output}", "-MD", "-MF", "{depfile}"]
"#;
pub const PP_SCRIPT: &str = "echo \"$3\" >> runs; exec cc -E -P -nostdinc -ffreestanding -x c \"$@\"\n";

/// A kernel that stores an expression of macros, which a header may define.
pub fn including(header: &str, value: &str) -> String {
    format!("#include \"{header}\"\n{}", kernel(7777).replace("7777", value))
}

impl Sandbox {
    /// A project of `src/*.pp`, with more keys for its module and for its rule.
    pub fn preprocessed(module: &str, rule: &str, files: &[(&str, &str)]) -> Self {
        let here = Self::with(files);
        here.write(
            "spvd.toml",
            format!("out-dir = \"out\"\n[[module]]\nsources = [\"src/*.pp\"]\n{module}\n{PREPROCESSOR}{rule}\n"),
        );
        here.write("pp.sh", PP_SCRIPT);
        here
    }

    /// The source of each run of the preprocessor since this was last asked.
    pub fn take_runs(&self) -> Vec<String> {
        let runs = fs::read_to_string(self.path("runs")).unwrap_or_default();
        let _ = fs::remove_file(self.path("runs"));
        runs.lines().map(str::to_owned).collect()
    }

    /// Every file under a directory, by its path there.
    pub fn tree(&self, directory: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for name in self.list(directory).into_iter().filter(|name| !name.starts_with('.')) {
            let path = format!("{directory}/{name}");
            if self.path(&path).is_dir() {
                files.extend(self.tree(&path).into_iter().map(|(below, bytes)| (format!("{name}/{below}"), bytes)));
            } else {
                files.insert(name, self.read(&path));
            }
        }
        files
    }
}

/// Waits for what no event announces.
#[track_caller]
pub fn eventually(mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !is_so() {
        assert!(Instant::now() < deadline, "it never came to be");
        thread::sleep(Duration::from_millis(10));
    }
}
