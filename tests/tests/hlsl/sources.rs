//! Files, as users save and arrange them.

use std::fs;

use spvd_tests::{to_words, tools};

use crate::support::Shader;

const SOURCE: &str = "// é\n#define SCALE \\\n  2\nfloat4 main(float4 c : C) : SV_Target {\n  return c * SCALE;\n}\n";

#[test]
fn line_ends_encodings_and_comments_change_nothing() {
    let utf16 = format!("\u{feff}{SOURCE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = SOURCE.chars().map(|letter| letter as u8).collect();
    let texts =
        [SOURCE.replace('\n', "\r\n"), format!("\u{feff}{SOURCE}"), format!("/* more */\n\n{}", SOURCE.trim_end())];
    let expected = Shader::new(SOURCE).build("");
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        assert_eq!(Shader::new(&bytes).build(""), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn includes_are_found_beside_the_includer_and_then_in_the_named_folders() {
    let shader = Shader::new(
        "#include \"lib\\b.hlsli\"\n#include <c.hlsli>\nfloat4 main(float4 c : C) : SV_Target { return c * B; }",
    );
    let shader = shader
        .with("lib/b.hlsli", "#include \"d.hlsli\"\n#include \"../engine/c.hlsli\"")
        .with("lib/d.hlsli", "#define B (C + D)");
    let shader =
        shader.with("engine/c.hlsli", "#pragma once\nstatic const int C = 1;").with("engine/d.hlsli", "#error hidden");
    assert_eq!(shader.build("-Iengine -DD"), Shader::new(SOURCE).build(""));
}

#[test]
fn a_shader_is_the_same_alone_and_after_any_others() {
    let source = |number: u32| {
        format!(
            "struct S {{ float4 v{number}; }}; ConstantBuffer<S> b; float4 main() : SV_Target {{ return sin(b.v{number}); }}"
        )
    };
    // More than one process of Clang takes, on each of a few cores.
    let folder = (0..60)
        .fold(Shader::new(source(0)), |folder, number| folder.with(&format!("all/{number}.hlsl"), source(number)));
    assert!(folder.run("build all -x hlsl -o out").status.success());
    for number in [0, 7, 33, 59] {
        let built = to_words(&fs::read(folder.folder().join(format!("out/{number}.spv"))).unwrap());
        assert_eq!(built, Shader::new(source(number)).build(""));
    }
}

#[test]
fn a_shader_calls_a_linked_file() {
    let library = "cbuffer L : register(b1) { float4 tint; }; export float4 tinted(float4 c) { return c * tint; }";
    let shader = Shader::new("float4 tinted(float4 c); float4 main(float4 c : C) : SV_Target { return tinted(c); }");
    assert_eq!(shader.with("b.hlsl", library).reflect("b.hlsl")["bindings"][0]["name"], "L");
}

#[test]
fn a_projects_own_rule_builds_a_cbuffer_and_a_linked_file() {
    let example = |name: &str| fs::read(tools::workspace().join("docs/examples").join(name)).unwrap();
    let rule = example("own-clang.toml");
    let user = "cbuffer C : register(b0) { float4 base; }; export float4 tinted(float4 c);
        [shader(\"pixel\")] float4 main() : SV_Target { return tinted(base); }";
    let library = "cbuffer L : register(b1) { float4 tint; }; export float4 tinted(float4 c) { return c * tint; }";
    let project = Shader::new(user)
        .with("b.hlsl", library)
        .with("spvd.toml", rule)
        .with("shaders/prelude/hlsl.h", example("shaders/prelude/hlsl.h"));
    assert_eq!(project.reflect("b.hlsl")["bindings"].as_array().unwrap().len(), 2);

    // Nothing would run this initializer.
    let project = project.with(
        "b.hlsl",
        library.replace("export", "static float4 twice = 2 * tint; export").replace("* tint; }", "* twice; }"),
    );
    assert!(String::from_utf8_lossy(&project.run("build a.hlsl b.hlsl -o -").stderr).contains("constructor"));
}

#[test]
fn a_shader_that_becomes_a_header_is_passed_over_as_in_a_clean_build() {
    let shader = Shader::new(SOURCE).with("b.hlsl", SOURCE);
    assert!(shader.run("build . -o out -x hlsl").status.success());
    let shader = shader.with("b.hlsl", "static const int B = 1;");
    assert!(shader.run("build . -o out -x hlsl").status.success());
}
