//! C and C++ programs, built against the header and both libraries.

use std::{path::PathBuf, process::Command, sync::LazyLock};

use spvd_tests::{
    example::{Example, Running},
    tools,
};

static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| tools::cargo_build(&["spvd-capi"]));

const C: [&str; 3] = ["-x", "c", "-std=c99"];
const CXX: [&str; 3] = ["-x", "c++", "-std=c++20"];

/// Builds a program in the project, and returns the command that runs it.
fn program(example: &Example, language: [&str; 3], source: &str, library: &str) -> Command {
    let mut cc = tools::command("cc");
    cc.current_dir(tools::workspace()).args(["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iclient/capi/include"]);
    cc.args(language).args([source, "-x", "none"]).arg(LIBRARIES.join(library)).args(["-lpthread", "-ldl", "-lm"]);
    tools::run(cc.arg("-o").arg(example.path("program")));
    example.command(example.path("program"))
}

#[test]
fn a_c_program_receives_a_reload() {
    let example = Example::copy();
    let engine = Running::start(&mut program(&example, C, "docs/examples/reload.c", "libspvd_c.so"));
    let mut first = [engine.line(), engine.line()];
    first.sort();
    assert!(first[0].starts_with("dusk: generation 1,"), "{first:?}");
    assert!(first[1].starts_with("tonemap: generation 1,") && first[1].ends_with("1 bindings"), "{first:?}");

    example.edit("shaders/tonemap.hlsl", "(1 + exposed)", "(2 + exposed)");
    let reload = engine.line();
    assert!(reload.starts_with("tonemap: generation 2,"), "{reload}");

    example.edit("shaders/tonemap.hlsl", "settings.exposure", "settings.unknown");
    assert_eq!(engine.line(), "tonemap: failed at line 15");
}

#[test]
fn every_function_works_from_c_with_the_static_library() {
    let example = Example::copy();
    tools::run(&mut program(&example, C, "tests/engine/c_api.c", "libspvd_c.a"));
}

#[test]
fn every_function_works_from_cxx_with_the_shared_library() {
    let example = Example::copy();
    tools::run(&mut program(&example, CXX, "tests/engine/c_api.c", "libspvd_c.so"));
}
