//! Which Clang to run.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::ClangError;

const OLDEST: u32 = 22;
/// The version that the prelude is written for.
pub(super) const STANDARD: u32 = 23;

pub(super) const ADVICE: &str = "HLSL needs Clang 23, or 22 for most shaders. Install it from your distribution, from \
    conda-forge (`clang=23`) or from llvm.org, and put it on PATH or name it in SPVD_CLANG";

pub(super) struct Version {
    pub major: u32,
    /// The first that `--version` prints.
    pub line: String,
}

pub(super) fn newest(environment: &[(OsString, OsString)]) -> Result<(PathBuf, Version), ClangError> {
    let variable =
        |name: &str| environment.iter().find(|it| it.0 == name && !it.1.is_empty()).map(|it| it.1.as_os_str());
    let folders: Vec<_> = env::split_paths(variable("PATH").unwrap_or_default()).collect();
    let (path, version) = match variable("SPVD_CLANG") {
        Some(given) => {
            let on_path = || folders.iter().map(|folder| folder.join(given)).find(|path| path.is_file());
            let path = on_path().filter(|_| Path::new(given).components().count() == 1).unwrap_or(given.into());
            let version = version(&path, environment).map_err(|reason| {
                ClangError::Unusable(format!("SPVD_CLANG names `{}`, which {reason}", path.display()))
            })?;
            (path, version)
        }
        None => search(&folders, environment).ok_or(ClangError::Unusable("there is no Clang on PATH".into()))?,
    };
    if version.major < OLDEST {
        return Err(ClangError::Unusable(format!("`{}` is Clang {}, which is too old", path.display(), version.major)));
    }
    Ok((path, version))
}

/// Asking for a version takes as long as compiling a shader, so names are believed as far as they go.
fn search(folders: &[PathBuf], environment: &[(OsString, OsString)]) -> Option<(PathBuf, Version)> {
    let mut candidates: Vec<(Option<u32>, PathBuf)> = Vec::new();
    for folder in folders {
        let mut paths: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| named_version(path).is_some());
        paths.sort();
        for path in paths {
            // `clang` is mostly a link to a program whose name has its version.
            let resolved = || named_version(&fs::canonicalize(&path).ok()?)?;
            candidates.push((named_version(&path).flatten().or_else(resolved), path));
        }
    }
    candidates.sort_by_key(|(named, _)| std::cmp::Reverse(named.unwrap_or(u32::MAX)));
    let mut best: Option<(PathBuf, Version)> = None;
    for (named, path) in candidates {
        let beats_best = |major: u32| best.as_ref().is_none_or(|(_, best)| major > best.major);
        if named.is_none_or(beats_best)
            && let Ok(version) = version(&path, environment)
            && beats_best(version.major)
        {
            best = Some((path, version));
        }
    }
    best
}

/// `Some(None)` for `clang`, and `Some(Some(23))` for `clang-23`.
fn named_version(path: &Path) -> Option<Option<u32>> {
    let name = path.file_name().and_then(OsStr::to_str)?;
    match name.strip_suffix(env::consts::EXE_SUFFIX)?.strip_prefix("clang")? {
        "" => Some(None),
        suffix => suffix.strip_prefix('-')?.parse().ok().map(Some),
    }
}

fn version(path: &Path, environment: &[(OsString, OsString)]) -> Result<Version, String> {
    let mut command = Command::new(path);
    command.arg("--version").env_clear().envs(environment.iter().cloned()).stdin(Stdio::null());
    let output = command.output().map_err(|error| format!("cannot be run: {error}"))?;
    let line = String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().to_owned();
    let major = line.split_once("clang version ").and_then(|(_, version)| version.split('.').next()?.parse().ok());
    Ok(Version { major: major.ok_or("is not Clang")?, line })
}
