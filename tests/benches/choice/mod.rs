//! Running the benchmarks that the command line names, or else all.

use std::process::ExitCode;

/// Prints its figures, and returns whether they meet its target.
pub type Benchmark = fn() -> bool;

pub fn run(benchmarks: &[(&str, Benchmark)]) -> ExitCode {
    // `cargo test --all-targets` runs this too, without that argument.
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let chosen: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|chosen| chosen == name);
    let missed: Vec<_> =
        benchmarks.iter().filter(|(name, run)| is_chosen(name) && !run()).map(|(name, _)| name).collect();
    if missed.is_empty() {
        return ExitCode::SUCCESS;
    }
    println!("below target: {missed:?}");
    ExitCode::FAILURE
}
