//! `spvd_add_shaders`, in a project whose paths have spaces.

use std::{fs, process::Output};

use spvd_tests::{example::Example, to_words, tools, validate};

fn configure(example: &Example, generator: &str, calls: &str) -> Output {
    let head = "cmake_minimum_required(VERSION 3.20)\nproject(game NONE)\ninclude(\"${SPVD_CMAKE}\")\n";
    example.write("CMakeLists.txt", &format!("{head}{calls}\n"));
    let module = format!("-DSPVD_CMAKE={}", tools::workspace().join("client/cmake/Spvd.cmake").display());
    tools::output(example.command(tools::path("cmake")).args(["-G", generator, "-B", "build tree", &module]), &[])
}

/// The shaders that a build compiled.
fn build(example: &Example) -> Vec<String> {
    let log = tools::run(example.command("cmake").args(["--build", "build tree"]));
    let mut names: Vec<_> =
        log.lines().filter_map(|line| Some(line.split_once("Compiling shader ")?.1.into())).collect();
    names.sort();
    names
}

fn rebuilds_only_what_was_edited(generator: &str) {
    let example = Example::copy();
    fs::rename(example.path("shaders/tonemap.hlsl"), example.path("shaders/tone map.hlsl")).unwrap();
    fs::rename(example.path("shaders/palette.hlsli"), example.path("shaders/my palette.hlsli")).unwrap();
    example.edit("shaders/dusk.hlsl", "palette.hlsli", "my palette.hlsli");
    let call = r#"spvd_add_shaders(shaders SOURCES shaders/dusk.hlsl "shaders/tone map.hlsl"
        MANIFEST spvd.toml OUTPUT_DIRECTORY "compiled shaders" TARGET_ENV vulkan1.1 REFLECT OPTIONS --validate)"#;
    let configured = configure(&example, generator, call);
    assert!(configured.status.success(), "{}", String::from_utf8_lossy(&configured.stderr));
    let output = |name: &str| fs::read(example.path(&format!("build tree/compiled shaders/{name}"))).unwrap();

    assert_eq!(build(&example), ["dusk", "tone map"]);
    assert_eq!(build(&example), [""; 0]);
    validate(&to_words(&output("tone map.spv")), "vulkan1.1");
    assert!(String::from_utf8(output("tone map.json")).unwrap().contains("storage_buffer"));

    let edits = [
        ("shaders/tone map.hlsl", "(1 + exposed)", "(2 + exposed)", "tone map", true),
        ("shaders/my palette.hlsli", "0.52", "0.25", "dusk", true),
        ("shaders/dusk.hlsl", "Ridges", "Hills", "dusk", false),
    ];
    for (file, from, to, module, changes) in edits {
        let before = output(&format!("{module}.spv"));
        example.edit(file, from, to);
        assert_eq!(build(&example), [module], "after editing {file}");
        assert_eq!(output(&format!("{module}.spv")) != before, changes, "after editing {file}");
        assert_eq!(build(&example), [""; 0], "after building {file}");
    }
}

#[test]
fn ninja_rebuilds_only_what_was_edited() {
    rebuilds_only_what_was_edited("Ninja");
}

#[test]
fn make_rebuilds_only_what_was_edited() {
    rebuilds_only_what_was_edited("Unix Makefiles");
}

#[test]
fn linked_ir_becomes_a_c_header() {
    let example = Example::copy();
    example.write("kernel.ll", "define spir_kernel void @k() {\n  call void @f()\n  ret void\n}\ndeclare void @f()\n");
    example.write("library.ll", "define void @f() {\n  ret void\n}\n");
    let calls = "spvd_add_shaders(kernels SOURCES kernel.ll LINK library.ll EMIT c)\nmessage(\"${kernels_OUTPUTS}\")";
    let configured = configure(&example, "Ninja", calls);
    let header = example.path("build tree/kernels/kernel.h");
    assert_eq!(String::from_utf8_lossy(&configured.stderr).trim(), header.to_string_lossy());

    assert_eq!(build(&example), ["kernel"]);
    assert!(fs::read_to_string(header).unwrap().contains("0x07230203"));
    example.edit("library.ll", "  ret", "  ; Nothing to do.\n  ret");
    assert_eq!(build(&example), ["kernel"]);
}

#[test]
fn a_wrong_call_is_refused_when_configuring() {
    let calls = [
        ("SOURCES a/blur.ll b/blur.hlsl", "two sources"),
        ("SOURCES blur.ll EMIT dxil", "EMIT is `dxil`"),
        ("blur.ll", "unknown arguments"),
        ("REFLECT", "has no SOURCES"),
    ];
    for (arguments, complaint) in calls {
        let configured = configure(&Example::copy(), "Ninja", &format!("spvd_add_shaders(shaders {arguments})"));
        let log = String::from_utf8_lossy(&configured.stderr);
        assert!(!configured.status.success() && log.contains(complaint), "{arguments}: {log}");
    }
}
