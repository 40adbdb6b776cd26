//! The time from a save in a Rust crate to its module: `taskset -c 0,1 cargo bench -p spvd-tests --bench rust`.

#[allow(dead_code)]
#[path = "../tests/daemon/support.rs"]
mod support;

use std::{
    process::ExitCode,
    time::{Duration, Instant},
};

use spvd_tests::{median, tools};
use support::Sandbox;

const SCENE: &str = include_str!("scene.rs.in");
const SAVES: u32 = 11;

/// The least number of lines, how many scenes share a Rust module, and the target in milliseconds.
const CRATES: [(usize, usize, u64); 3] = [(100, usize::MAX, 300), (10_000, 8, 1500), (10_000, usize::MAX, 1500)];

/// Each `edit` changes a constant of the first scene.
fn source(scenes: usize, per_module: usize, edit: u32) -> String {
    let scene = |n: usize| SCENE.replace('#', &n.to_string()).replace("EDIT", &(edit * u32::from(n == 0)).to_string());
    let numbers: Vec<_> = (0..scenes).collect();
    let module = |numbers: &[usize]| {
        let items: String = numbers.iter().copied().map(scene).collect();
        format!("use part{0}::*;\nmod part{0} {{\nuse spirv_std::glam::*;\n{items}}}\n", numbers[0])
    };
    let modules: String = numbers.chunks(per_module).map(module).collect();
    let arms: String = numbers.iter().map(|n| format!("{n} => scene{n}(uv, frame.1),\n")).collect();
    format!(
        "use spirv_std::{{glam::*, spirv}};\n{modules}#[spirv(fragment)]\n\
         pub fn main_fs(uv: Vec2, #[spirv(push_constant)] frame: &(u32, f32), colour: &mut Vec4) {{\n\
         *colour = match frame.0 {{\n{arms}_ => Vec4::ZERO,\n}};\n}}\n"
    )
}

fn median_save(scenes: usize, per_module: usize) -> Duration {
    let library = tools::workspace().join("client/std");
    let manifest = format!(
        "[package]\nname = \"scenes\"\nedition = \"2024\"\n\
         [dependencies]\nspirv-std = {{ package = \"spvd-std\", path = {library:?} }}\n"
    );
    let here = Sandbox::with(&[
        ("scenes/Cargo.toml", &manifest),
        ("scenes/Cargo.lock", include_str!("../../Cargo.lock")),
        ("scenes/src/lib.rs", &source(scenes, per_module, 0)),
    ]);
    let watch = here.start("spvd watch scenes/Cargo.toml --fast-math -o scenes.spv --json").once_ready();
    let save = |edit| {
        here.write("draft", source(scenes, per_module, edit));
        let start = Instant::now();
        here.rename("draft", "scenes/src/lib.rs");
        watch.expect("built", "scenes");
        start.elapsed()
    };
    median((1..=SAVES).map(save))
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, without that argument.
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let mut outcome = ExitCode::SUCCESS;
    for (lines, per_module, target) in CRATES {
        let scenes = lines.div_ceil(SCENE.lines().count());
        let (lines, modules) = (source(scenes, per_module, 0).lines().count(), scenes.div_ceil(per_module));
        let (time, target) = (median_save(scenes, per_module), Duration::from_millis(target));
        println!("{lines} lines in {modules} modules: {time:.0?} for a save, with a target of {target:?}");
        if time > target {
            outcome = ExitCode::FAILURE;
        }
    }
    outcome
}
