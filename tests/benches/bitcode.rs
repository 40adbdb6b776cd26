//! Builds each `NAME.bc` in the given folders and the disassembly `NAME.ll` beside it. Fails unless both give the
//! same module or both are refused, and prints the time that each took.

use std::{
    env, fs,
    num::NonZeroUsize,
    path::Path,
    process::ExitCode,
    time::{Duration, Instant},
};

use spvd_queries::{Compiler, Diagnostic, Module, Request};

const REPEATS: usize = 3;

/// Adds the least time of several cold builds to `total`.
fn build(path: &Path, total: &mut Duration) -> Result<Module, Vec<Diagnostic>> {
    let bytes = fs::read(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    let mut request = Request::new(["input"]);
    request.options.debug_lines = true;
    let timed = |_| {
        let (mut compiler, bytes) = (Compiler::new(), bytes.clone());
        compiler.set_threads(NonZeroUsize::MIN);
        let start = Instant::now();
        compiler.set_source("input", bytes);
        let result = compiler.build(&request).result;
        (start.elapsed(), result)
    };
    let (time, result) = (0..REPEATS).map(timed).min_by_key(|run| run.0).expect("there is a run");
    *total += time;
    result
}

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for folder in env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let (mut same, mut refused, mut bitcode_time, mut text_time) = (0, 0, Duration::ZERO, Duration::ZERO);
        let paths = fs::read_dir(&folder).expect("a folder").map(|entry| entry.expect("an entry").path());
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "bc")) {
            match (build(&path, &mut bitcode_time), build(&path.with_extension("ll"), &mut text_time)) {
                (Ok(bitcode), Ok(text)) if bitcode.words() == text.words() => same += 1,
                (Err(_), Err(_)) => refused += 1,
                (bitcode, text) => {
                    let errors = bitcode.err().or(text.err()).unwrap_or_default();
                    println!("{} differs {}", path.display(), errors.first().map_or("", |error| &error.message));
                    status = ExitCode::FAILURE;
                }
            }
        }
        println!("{folder}: {same} the same, {refused} refused; bitcode {bitcode_time:.0?}, text {text_time:.0?}");
    }
    status
}
