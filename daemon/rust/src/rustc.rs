//! The wrapper that Cargo runs in place of rustc. It makes a check of a crate write LLVM IR too.
//!
//! Build scripts and procedural macros are built as ever, and no machine code is made for the rest.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use serde_json::json;

/// Tells the wrapper rustc's `-C debuginfo` for the user's own crates.
pub(crate) const DEBUG_INFO: &str = "SPVD_RUSTC_DEBUG_INFO";
/// The directory of the whole build.
pub(crate) const DIRECTORY: &str = "SPVD_RUSTC_DIRECTORY";
/// In that directory: rustc's path, and a list of the files of dependencies of the user's crates that rustc was run for.
pub(crate) const PROGRAM_FILE: &str = "rustc";
pub(crate) const ATTEMPTS_FILE: &str = "attempts";

/// They replace every `-C` option of the user's.
pub const FLAGS: [&str; 10] = [
    "-Copt-level=2",
    "-Cpanic=abort",
    "-Cdebug-assertions=off",
    "-Coverflow-checks=off",
    // A GPU's driver optimises again, so LLVM only removes Rust's abstractions. That takes a third of the time of `-O`.
    "-Cno-prepopulate-passes",
    "-Cpasses=forceattrs,always-inline,cgscc(inline,function(sroa<modify-cfg>,early-cse,\
        instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,simplifycfg)),globaldce",
    // Any call may hold a barrier or a derivative, and must not be copied into two branches.
    "-Cllvm-args=-force-attribute=convergent",
    // Other invocations write what a `&mut` leads to, so no load may be answered from before a barrier.
    "-Cllvm-args=-available-load-scan-limit=1",
    "-Cllvm-args=-enable-noalias-to-md-conversion=false",
    "-Clto=off",
];

/// The arguments from rustc's path on, if this process was started as the wrapper.
pub fn wrapped_command() -> Option<Vec<OsString>> {
    let arguments: Vec<OsString> = env::var_os(DIRECTORY).map(|_| env::args_os().skip(1).collect())?;
    // A build script inherits the variable, and may itself run spvd.
    Path::new(arguments.first()?).file_name()?.to_string_lossy().contains("rustc").then_some(arguments)
}

pub fn wrap(command: &[OsString]) -> ExitCode {
    let mut rustc = Command::new(&command[0]);
    let is_check =
        command.iter().any(|it| it == "--emit=dep-info,metadata") && command.iter().any(|it| it == "--target");
    let prepared = if is_check { emit_ir(&mut rustc, &command[1..]) } else { Ok(_ = rustc.args(&command[1..])) };
    match prepared.and_then(|()| rustc.status()) {
        Ok(status) => ExitCode::from(status.code().map_or(1, |code| code as u8)),
        Err(error) => {
            eprintln!("error: cannot run `{}`: {error}", command[0].display());
            ExitCode::FAILURE
        }
    }
}

/// Where the IR of the crate with this metadata lies, as a file for each codegen unit.
pub(crate) fn ir_directory(metadata: &Path) -> PathBuf {
    metadata.with_extension("ir")
}

/// Where the daemon notes what an artifact was made from. A run of rustc removes it first.
pub fn receipt(artifact: &Path) -> PathBuf {
    artifact.with_added_extension("read")
}

/// What Cargo's arguments say of a crate.
#[derive(Default)]
struct Invocation<'a> {
    name: String,
    suffix: String,
    directory: PathBuf,
    root: Option<&'a OsStr>,
    /// Cargo caps the lints of what comes from a registry or from Git.
    is_remote: bool,
    uses_library: bool,
    kept: Vec<&'a OsStr>,
}

impl<'a> Invocation<'a> {
    fn new(arguments: &'a [OsString]) -> Self {
        let (mut invocation, mut rest) = (Self::default(), arguments.iter());
        while let Some(argument) = rest.next() {
            let mut value = || rest.next().map(|value| value.to_string_lossy().into_owned()).unwrap_or_default();
            match &*argument.to_string_lossy() {
                "-C" | "--codegen" => invocation.suffix += value().strip_prefix("extra-filename=").unwrap_or(""),
                "--crate-name" => invocation.name = value(),
                "--crate-type" => _ = value(),
                "--out-dir" => invocation.directory = rest.next().map(PathBuf::from).unwrap_or_default(),
                "-g" | "-O" => {}
                text if ["-C", "--codegen=", "--emit="].iter().any(|start| text.starts_with(start)) => {}
                text => {
                    invocation.is_remote |= text == "--cap-lints";
                    invocation.uses_library |= text.contains("libspirv_std-");
                    invocation.root = invocation.root.or(text.ends_with(".rs").then_some(argument));
                    invocation.kept.push(argument);
                }
            }
        }
        invocation
    }
}

fn emit_ir(rustc: &mut Command, arguments: &[OsString]) -> io::Result<()> {
    let Invocation { name, suffix, directory, root, is_remote, uses_library, kept } = Invocation::new(arguments);
    let [package, version] = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|name| env::var(name).unwrap_or_default());
    let (metadata, dependencies) =
        (directory.join(format!("lib{name}{suffix}.rmeta")), directory.join(format!("{name}{suffix}.d")));
    let (ir, is_own) = (ir_directory(&metadata), !is_remote && package != "spvd-std");
    _ = fs::remove_file(receipt(&metadata));
    _ = fs::remove_dir_all(&ir);
    fs::create_dir_all(&ir)?;
    let option = |start: &str, path: &Path| [OsStr::new(start), path.as_os_str()].join(OsStr::new(""));
    rustc.args(kept).args(FLAGS).args(["--crate-type=lib", "--crate-name", &name, "--emit=llvm-ir", "--cfg=spvd"]);
    rustc.args([
        option("--emit=metadata=", &metadata),
        option("--emit=dep-info=", &dependencies),
        option("--out-dir=", &ir),
    ]);
    // Cargo's own hash depends on where a package lies, and the order of functions on that.
    rustc.arg(format!("-Cmetadata={package}-{version}"));
    // An incremental crate's functions are not inlined into others unasked, so the compiler can tell libm's by name.
    if is_own || package == "libm" {
        let level = env::var(DEBUG_INFO).ok().filter(|_| is_own).unwrap_or("none".into());
        rustc.args([option("-Cincremental=", &metadata.with_extension(&level)), format!("-Cdebuginfo={level}").into()]);
    }
    rustc.arg(if is_own { "-Ccodegen-units=256" } else { "-Ccodegen-units=1" });
    // `num_traits::Float` is unused where `std` is linked.
    rustc.args(["--check-cfg=cfg(spvd)", r#"--check-cfg=cfg(target_arch, values("spirv"))"#, "-Aunused_imports"]);
    if is_own || uses_library {
        match root.and_then(|root| Some((root, line_of_nightly_feature(&fs::read_to_string(root).ok()?)?))) {
            None => _ = rustc.args([r#"--cfg=target_arch="spirv""#, "-Aexplicit_builtin_cfgs_in_flags"]),
            Some((root, line)) => warn_of_nightly_feature(Path::new(root), line),
        }
    }

    let build = PathBuf::from(env::var_os(DIRECTORY).unwrap_or_default());
    if package == "spvd-std" {
        fs::write(build.join(PROGRAM_FILE), rustc.get_program().to_string_lossy().as_bytes())?;
    }
    if !is_remote {
        let manifest = env::var("CARGO_MANIFEST_PATH").unwrap_or_default();
        let lines = format!("{}\n{manifest}\n", dependencies.display());
        File::options().create(true).append(true).open(build.join(ATTEMPTS_FILE))?.write_all(lines.as_bytes())?;
    }
    Ok(())
}

/// Where a crate turns on an unstable feature if it is built for SPIR-V. Its code for the CPU is then taken.
fn line_of_nightly_feature(root: &str) -> Option<usize> {
    let is_nightly = |attribute: &str| attribute.contains(r#""spirv""#) && attribute.contains("feature(");
    let mut starts = root.match_indices("#![cfg_attr(").map(|(start, _)| start);
    let start = starts.find(|&start| root[start..].split(']').next().is_some_and(is_nightly))?;
    Some(root[..start].matches('\n').count() + 1)
}

/// In rustc's own form, so that Cargo keeps it and repeats it.
fn warn_of_nightly_feature(file: &Path, line: usize) {
    let message = "stable Rust lacks this feature, so `cfg(target_arch = \"spirv\")` is false in this crate";
    let span =
        json!({ "file_name": file.to_string_lossy(), "line_start": line, "column_start": 1, "is_primary": true });
    let rendered = format!("warning: {message}\n --> {}:{line}:1\n\n", file.display());
    eprintln!(
        "{}",
        json!({ "message": message, "level": "warning", "spans": [span], "children": [], "rendered": rendered })
    );
}
