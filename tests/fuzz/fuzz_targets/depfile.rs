//! Any depfile can be read, and the names that are read survive being written and read again.
#![no_main]

#[path = "../../../daemon/src/depfile.rs"]
mod depfile;

use std::path::{Path, PathBuf};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let names = depfile::prerequisites(text);
    let sources: Vec<&Path> = names.iter().map(PathBuf::as_path).collect();
    if let Ok(rule) = depfile::rule(Path::new("out.spv"), &sources, &[]) {
        assert_eq!(depfile::prerequisites(&rule), names, "{rule}");
    }
});
