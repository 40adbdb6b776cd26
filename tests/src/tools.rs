//! Finds the programs that `tests/setup` installs, and those that this workspace builds.

use std::{
    env,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::OnceLock,
    thread,
};

const ADVICE: &str = "run `tests/setup` to install the tools that the tests need";

/// The root of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests lie inside the workspace")
}

/// A file that `tests/setup` installed from conda-forge, such as `clang/bin/clang-23`.
pub fn installed(relative: &str) -> PathBuf {
    let root = env::var_os("SPVD_TOOLS")
        .map_or_else(|| env::home_dir().expect("a home directory").join(".cache/spvd-tools"), PathBuf::from);
    let path = root.join(relative);
    assert!(path.exists(), "{} is missing: {ADVICE}", path.display());
    path
}

/// Where a tool is. SPIRV-Tools (`spirv-val`, `spirv-dis`, ...), `clang-23` and LLVM 9's are the installed ones; any
/// other (`clang-22`, `opt-22`, `lli-22`, `llvm-dis-22`, `cmake`, `cc`, ...) is looked up on `PATH`.
pub fn path(name: &str) -> PathBuf {
    match name {
        "clang-23" => installed("clang/bin/clang-23"),
        _ if let Some(tool) = name.strip_suffix("-9") => installed(&format!("llvm-9/bin/{tool}")),
        _ if name.starts_with("spirv-") => installed(&format!("spirv-tools/bin/{name}")),
        _ => search_path()
            .map(|folder| folder.join(name))
            .find(|path| path.is_file())
            .unwrap_or_else(|| panic!("`{name}` is not on PATH: {ADVICE}")),
    }
}

/// A command for the tool that [`path`] finds.
pub fn command(name: &str) -> Command {
    Command::new(path(name))
}

/// The `spvd` program of this checkout.
pub fn spvd() -> Command {
    with_tools(programs().join("spvd"))
}

/// The `spvctl` program of this checkout.
pub fn spvctl() -> Command {
    with_tools(programs().join("spvctl"))
}

/// A command whose `PATH` holds `spirv-val`, `clang-23`, `glslc` and `llvm-dis`, and whose Vulkan driver is lavapipe.
pub fn with_tools(program: impl AsRef<Path>) -> Command {
    let llvm_dis = path("llvm-dis-22").canonicalize().expect("llvm-dis-22 leads to a file");
    let last = [installed("clang/bin"), installed("shaderc/bin"), llvm_dis.with_file_name("")];
    let folders = [installed("spirv-tools/bin")].into_iter().chain(search_path()).chain(last);
    let mut command = Command::new(program.as_ref());
    command.env("PATH", env::join_paths(folders).expect("the tools' folders fit in PATH"));
    command.env("VK_ICD_FILENAMES", installed("lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json"));
    command
}

/// The folder with an up-to-date `spvd` and `spvctl`: `$SPVD_BIN`, or else they are built on first use.
pub fn programs() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| match env::var_os("SPVD_BIN") {
        Some(folder) => workspace().join(folder),
        None => cargo_build(&["spvd", "spvd-client"]),
    })
}

/// Builds packages with the profile of the running test, and returns the folder that holds their products.
/// Cargo itself builds only the programs of the package under test.
pub fn cargo_build(packages: &[&str]) -> PathBuf {
    let test = env::current_exe().expect("the test's own path");
    let folder = test.ancestors().nth(2).expect("tests run from TARGET/PROFILE/deps");
    let profile = folder.file_name().filter(|name| *name != "debug").unwrap_or("dev".as_ref());
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace()).args(["build", "--quiet", "--profile"]).arg(profile);
    cargo.arg("--target-dir").arg(folder.with_file_name(""));
    run(cargo.args(packages.iter().flat_map(|package| ["--package", package])));
    folder.to_owned()
}

/// Runs a command that must succeed, and returns what it printed.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    String::from_utf8_lossy(&pipe(command, &[])).into_owned()
}

/// Feeds `input` to a command that must succeed, and returns its standard output.
#[track_caller]
pub fn pipe(command: &mut Command, input: &[u8]) -> Vec<u8> {
    let Output { status, stdout, stderr } = output(command, input);
    let text = String::from_utf8_lossy;
    assert!(status.success(), "{command:?} failed ({status}):\n{}{}", text(&stdout), text(&stderr));
    stdout
}

/// Feeds `input` to a command, and returns its outcome, good or bad.
#[track_caller]
pub fn output(command: &mut Command, input: &[u8]) -> Output {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let mut stdin = child.stdin.take().expect("standard input is piped");
    thread::scope(|scope| {
        // A command may exit without reading everything; its status tells the rest.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().expect("the command's output is readable")
    })
}

fn search_path() -> impl Iterator<Item = PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>().into_iter()
}
