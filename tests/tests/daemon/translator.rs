//! `spvd` behind a link named `llvm-spirv`, as compiler drivers run it.

use std::os::unix::fs::symlink;

use spvd_tests::{
    disassemble,
    opencl::{self, Argument},
    to_words, tools, validate,
};

use crate::support::{Outcome, Sandbox, kernel};

const CLOCK: &str = "declare i64 @__spirv_ReadClockKHR(i32)
define spir_kernel void @k(ptr addrspace(1) %out) {
  %now = call i64 @__spirv_ReadClockKHR(i32 1)
  store i64 %now, ptr addrspace(1) %out
  ret void
}";

/// A sandbox whose `bin` holds the link under both of its names.
fn with_link(files: &[(&str, &str)]) -> Sandbox {
    let here = Sandbox::with(files);
    std::fs::create_dir(here.path("bin")).unwrap();
    for name in ["bin/llvm-spirv", "bin/llvm-spirv-19"] {
        symlink(tools::programs().join("spvd"), here.path(name)).unwrap();
    }
    here
}

fn translate(here: &Sandbox, arguments: &str) -> Outcome {
    here.run(&format!("{} {arguments}", here.path("bin/llvm-spirv").display()))
}

fn listing(here: &Sandbox, arguments: &str) -> String {
    translate(here, &format!("{arguments} -o listed.spv")).succeeds();
    let words = to_words(&here.read("listed.spv"));
    validate(&words, "spv1.6");
    disassemble(&words)
}

#[test]
fn clang_builds_a_program_that_runs_right() {
    let source = "typedef struct { int steps; uint peak; } Flight;
        Flight fly(uint n) { Flight f = { 0, n }; for (; n > 1; f.steps++) f.peak = max(f.peak, n = n % 2 ? 3 * n + 1 : n / 2); return f; }
        kernel void run(global uint *cells) { size_t i = get_global_id(0); Flight f = fly(cells[i]); cells[i] = 1000 * f.peak + f.steps; }";
    let here = with_link(&[("collatz.cl", source)]);
    let clang = |flags: &str| {
        let script = format!("PATH=$PWD/bin:$PATH clang-19 --target=spirv64 {flags} collatz.cl -o out");
        Outcome::of(&mut here.shell(&script), "").succeeds();
    };
    for flags in ["-c -O0", "-c -O2", "-c -O0 -g", "-c -O2 -g"] {
        clang(flags);
        let (words, mut cells) = (to_words(&here.read("out")), [1u32, 6, 7, 27]);
        validate(&words, "spv1.0");
        assert_eq!(words[2], 0, "another program than spvd wrote this");
        assert_eq!(disassemble(&words).contains("OpenCL.DebugInfo.100"), flags.ends_with("-g"));
        opencl::run(&words, "run", cells.len(), &mut [Argument::buffer(&mut cells)]);
        assert_eq!(cells, [1_000, 16_008, 52_016, 9_232_111], "{flags}");
    }
    clang("-S");
    assert!(here.text("out").contains("OpEntryPoint Kernel"));
}

#[test]
fn the_output_lies_beside_the_input_or_follows_it_down_the_pipe() {
    let text = kernel(1).replace("%out\n", "%out, align 4\n");
    let here = with_link(&[("a.ll", &text)]);
    here.run("llvm-as-22 a.ll").succeeds();
    translate(&here, "a.bc").succeeds();
    here.assert_built_from("a.spv", &text);
    Outcome::of(&mut here.shell("bin/llvm-spirv-19 < a.bc > piped.spv"), "").succeeds();
    here.assert_built_from("piped.spv", &text);
    for program in ["spvd", "spvctl"] {
        let script = format!("{} build - < a.bc > {program}.spv", tools::programs().join(program).display());
        Outcome::of(&mut here.shell(&script), "").succeeds();
        here.assert_built_from(&format!("{program}.spv"), &text);
    }
    translate(&here, "a.bc -o ./a.bc").exits(2, "would overwrite a.bc");
    translate(&here, "missing.bc").exits(2, "cannot read missing.bc");
}

#[test]
fn the_flags_of_dpcpp_hip_and_julia_are_taken() {
    let here = with_link(&[("a.ll", &kernel(1))]);
    for flags in [
        "-o out.spv -spirv-max-version=1.5 -spirv-debug-info-version=nonsemantic-shader-200 \
         -spirv-allow-unknown-intrinsics=llvm.genx. -spirv-allow-unknown-intrinsics=llvm.genx. \
         -spirv-ext=-all,+SPV_INTEL_fpga_reg,+SPV_KHR_non_semantic_info a.ll",
        "--spirv-max-version=1.6 --spirv-ext=+all --spirv-allow-unknown-intrinsics --spirv-lower-const-expr \
         --spirv-preserve-auxdata a.ll -o=out.spv",
        "--spirv-debug-info-version=ocl-100 --spirv-max-version 1.2 -spirv-ext -all --opaque-pointers=0 -o out.spv a.ll",
    ] {
        translate(&here, flags).succeeds();
        here.assert_built_from("out.spv", &kernel(1));
        here.remove("out.spv");
    }
    translate(&here, "a.ll -spirv-unheard-of").exits(2, "--spirv-unheard-of");
}

#[test]
fn other_jobs_are_refused_by_name() {
    let here = with_link(&[("a.ll", &kernel(1))]);
    translate(&here, "-r a.spv").exits(2, "`-r` asks for the reverse translation");
    translate(&here, "--spirv-text a.ll").exits(2, "--spirv-tools-dis");
    assert!(!here.path("a.spv").exists());
}

#[test]
fn an_extension_is_used_only_if_it_is_allowed() {
    let here = with_link(&[("clock.ll", CLOCK)]);
    for flags in ["--spirv-ext=+SPV_KHR_shader_clock", "--spirv-ext=+all", "--spirv-ext=-all --spirv-ext=+all"] {
        let listing = listing(&here, &format!("clock.ll {flags}"));
        assert_eq!(
            Vec::from_iter(listing.lines().filter(|line| line.contains("OpExtension"))),
            ["OpExtension \"SPV_KHR_shader_clock\""]
        );
    }
    for flags in ["", "--spirv-ext=+all,-SPV_KHR_shader_clock"] {
        translate(&here, &format!("clock.ll {flags}")).exits(1, "--spirv-ext=+SPV_KHR_shader_clock");
    }
    translate(&here, "clock.ll --spirv-ext=SPV_KHR_shader_clock").exits(2, "is not `+` or `-`");

    here.run("spvd build clock.ll").succeeds();
    here.run("spvd build clock.ll --spirv-ext=-all").exits(1, "clock.ll:3:3");
    here.write("spvd.toml", "out-dir = \"out\"\n[[module]]\nsources = [\"clock.ll\"]\nspirv-ext = \"-all\"\n");
    here.run("spvd build").exits(1, "SPV_KHR_shader_clock");
    here.run("spvd build --spirv-ext=+SPV_KHR_shader_clock").succeeds();
}

#[test]
fn the_latest_version_is_a_limit_and_no_demand() {
    let elect = CLOCK
        .replace("ReadClockKHR(i32 1)", "GroupNonUniformElect(i32 3)")
        .replace("ReadClockKHR", "GroupNonUniformElect");
    let here = with_link(&[("elect.ll", &elect)]);
    translate(&here, "elect.ll --spirv-max-version=1.5").succeeds();
    assert_eq!(to_words(&here.read("elect.spv"))[1], 0x0001_0300);
    translate(&here, "elect.ll --spirv-max-version=1.2").exits(1, "this needs SPIR-V 1.3");
}

#[test]
fn unknown_intrinsics_are_imported_if_they_are_allowed() {
    let here = with_link(&[("a.ll", &CLOCK.replace("__spirv_ReadClockKHR", "llvm.genx.timer.i64"))]);
    for flag in ["--spirv-allow-unknown-intrinsics", "--spirv-allow-unknown-intrinsics=llvm.other.,llvm.genx."] {
        assert!(listing(&here, &format!("{flag} a.ll")).contains("\"llvm.genx.timer.i64\" Import"));
    }
    for flag in ["", "--spirv-allow-unknown-intrinsics=llvm.other."] {
        translate(&here, &format!("{flag} a.ll")).exits(1, "`llvm.genx.timer` is not supported");
    }
}

#[test]
fn contraction_can_be_forbidden() {
    let here = with_link(&[("a.ll", &kernel(1))]);
    assert!(listing(&here, "a.ll --spirv-fp-contract=off").contains("ContractionOff"));
    assert!(!listing(&here, "a.ll --spirv-fp-contract=fast").contains("ContractionOff"));
}
