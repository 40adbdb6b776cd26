//! Builds HLSL as a user would.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Output,
};

use serde_json::Value;
use spvd_tests::{disassemble, to_words, tools};
use tempfile::TempDir;

/// A folder with the shader `a.hlsl`.
pub struct Shader(TempDir);

impl Shader {
    pub fn new(source: impl AsRef<[u8]>) -> Self {
        Self(tempfile::tempdir().unwrap()).with("a.hlsl", source)
    }

    pub fn with(self, name: &str, text: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn run(&self, arguments: &str) -> Output {
        run_in(self.0.path(), tools::path("clang-23"), arguments)
    }

    #[track_caller]
    pub fn build(&self, flags: &str) -> Vec<u32> {
        module(self.run(&format!("build a.hlsl -o - {flags}")))
    }

    #[track_caller]
    pub fn listing(&self, flags: &str) -> String {
        disassemble(&self.build(flags))
    }

    #[track_caller]
    pub fn reflect(&self, flags: &str) -> Value {
        self.build(flags);
        serde_json::from_slice(&self.run(&format!("reflect a.hlsl {flags}")).stdout).unwrap()
    }
}

pub fn run_in(folder: &Path, clang: PathBuf, arguments: &str) -> Output {
    let mut spvd = tools::spvd();
    spvd.current_dir(folder).args(arguments.split_whitespace());
    tools::output(spvd.env("SPVD_CLANG", clang).env("SPVD_CACHE", "off"), &[])
}

/// The module that a build printed. It must be valid without the scalar layout, which DXC's default does not need.
#[track_caller]
pub fn module(output: Output) -> Vec<u32> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    tools::pipe(tools::command("spirv-val").args(["--target-env", "vulkan1.3", "-"]), &output.stdout);
    to_words(&output.stdout)
}

#[track_caller]
pub fn assert_lines(listing: &str, expected: &[&str]) {
    let missing: Vec<_> = expected.iter().filter(|&text| !listing.contains(text)).collect();
    assert!(missing.is_empty(), "{missing:?} in\n{listing}");
}
