//! Errors and warnings, which name the user's own line.

use spvd_tests::tools;

use crate::support::{Shader, run_in};

/// Each with the line that it must be reported at, and some of the words.
const REFUSED: [(&str, u32, &str); 21] = [
    ("float4 main(float4 c : C) : SV_Target {\n  return (float4x4)c.x * c;\n}", 2, "`mul(a, b)`"),
    ("float4 main() : SV_Target {\n  return colour;\n}", 2, "undeclared identifier 'colour'"),
    ("float4 main() : SV_Target {\n  float a = 1\n  return a;\n}", 2, "expected `;`"),
    ("#define TWICE(x) (x + missing)\n\nfloat4 main() : SV_Target { return TWICE(1); }", 3, "'missing'"),
    ("struct S { int a; };\nfloat4 main() : SV_Target {\n  return sin((S)0);\n}", 3, "'sin'"),
    ("float4 main(float4 c : C) : SV_Target {\n  return (float4)((float2x2)c.x + c);\n}", 2, "a matrix and a vector"),
    ("\nfloat4 main(float3x1 c : C) : SV_Target { return c._11; }", 2, "make it a vector"),
    (
        "RWBuffer<uint> b;\n[numthreads(1, 1, 1)] void main() { uint n = 0; if (b[0] % n) b[1] = 1; }",
        2,
        "dividing by zero",
    ),
    (
        "template <class T> void bump(inout T n) {\n  InterlockedAdd(n, 1);\n}\nRWStructuredBuffer<uint> b; [numthreads(1, 1, 1)] void main() { bump(b[0]); }",
        2,
        "is a copy",
    ),
    (
        "void bump(inout uint n) { InterlockedAdd(n, 1); } groupshared uint2 v;\n[numthreads(1, 1, 1)] void main() { bump(v.x); }",
        2,
        "vector element",
    ),
    ("#include \"absent.hlsli\"", 1, "cannot find `absent.hlsli`"),
    ("\nfloat4 main(float2 uv) : SV_Target { return uv.x; }", 2, "needs a semantic"),
    ("\nfloat4 main(uint i : SV_VertexID) : SV_Target { return i; }", 2, "no input `SV_VertexID`"),
    ("\n[shader(\"compute\")] void main() {}", 2, "needs `[numthreads"),
    (
        "template <typename T> void set(out T x) { x = 1; }\nfloat4 main() : SV_Target { bool b; set(b); return b; }",
        1,
        "overload of their own",
    ),
    ("float4 shade() : SV_Target { return 1; }", 1, "such as `shade`"),
    (
        "struct V { float4 p : SV_Position; };\nvoid main(triangle V v[3], inout TriangleStream<V> s) {}",
        2,
        "produces = \"spirv\"",
    ),
    (
        "cbuffer C {\n  float4 a : packoffset(c0);\n  float b : packoffset(c0.y);\n};\nfloat4 main() : SV_Target { return b; }",
        1,
        "overlaps",
    ),
    (
        "Texture2D t; SamplerState s; int2 o;\nfloat4 main(float2 uv : UV) : SV_Target {\n  return t.Sample(s, uv, o);\n}",
        3,
        "constant",
    ),
    ("StructuredBuffer<float> b;\n[numthreads(1, 1, 1)] void main() {\n  b[0] = 1;\n}", 3, "can only read"),
    (
        "float f(float x) {\n  return x > 1 ? f(x / 2) * f(x / 3) : x;\n}\nfloat4 main(float x : X) : SV_Target { return f(x); }",
        2,
        "recurs",
    ),
];

#[test]
fn a_refusal_is_at_the_shaders_line() {
    let mut wrong = Vec::new();
    for (source, line, words) in REFUSED {
        let output = Shader::new(source).run("build a.hlsl -o -");
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.code() != Some(1) || !said.contains(&format!("a.hlsl:{line}:")) || !said.contains(words) {
            wrong.push(format!("{source}\n{said}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_cannot_be_compiled_matters_only_if_it_is_reached() {
    let source = "RaytracingAccelerationStructure scene; void trace() { RayQuery<0> query; }
        float4 main() : SV_Target { return 1; }";
    Shader::new(source).build("");
}

#[test]
fn a_warning_names_its_header_and_travels_in_the_event() {
    let shader = Shader::new("#include \"lib/b.hlsli\"\nfloat4 main() : SV_Target { return cut(1).xyxy; }");
    let shader = shader.with("lib/b.hlsli", "\nfloat2 cut(float4 v) { return v; }");
    let said = String::from_utf8(shader.run("build a.hlsl -o a.spv").stderr).unwrap();
    assert!(said.starts_with("warning: implicit conversion truncates vector") && said.contains("b.hlsli:2:"), "{said}");

    let events = String::from_utf8(shader.run("build a.hlsl -o a.spv --json").stdout).unwrap();
    let built: serde_json::Value = serde_json::from_str(events.lines().next().unwrap()).unwrap();
    assert_eq!(built["warnings"][0]["line"], 2);
}

#[test]
fn an_overload_that_drops_a_fraction_is_warned_of() {
    let shader = Shader::new(
        "float most(float a, float b) { return max(a, b); } int most(int a, int b) { return max(a, b); }
         float4 main(float x : X) : SV_Target { return most(x, 0); }",
    );
    let said = String::from_utf8(shader.run("build a.hlsl -o a.spv").stderr).unwrap();
    assert!(said.starts_with("warning: as with DXC, the overload") && said.contains("a.hlsl:2:"), "{said}");
}

#[test]
fn a_missing_or_old_clang_is_explained() {
    let shader = Shader::new("float4 main() : SV_Target { return missing; }");
    let said = |output: std::process::Output| String::from_utf8(output.stderr).unwrap();
    let mut bare = tools::spvd();
    bare.current_dir(shader.folder())
        .args(["build", "a.hlsl"])
        .env("PATH", "")
        .env_remove("SPVD_CLANG")
        .env("SPVD_CACHE", "off");
    assert!(said(tools::output(&mut bare, &[])).contains("there is no Clang on PATH; HLSL needs Clang 23"));
    assert!(
        said(run_in(shader.folder(), tools::path("clang-19"), "build a.hlsl"))
            .contains("is Clang 19, which is too old")
    );
    assert!(said(run_in(shader.folder(), tools::path("clang-22"), "build a.hlsl")).contains("this is Clang 22"));
}

#[test]
fn a_crash_of_clang_is_placed_and_fails_no_other_shader() {
    let good = "float4 main() : SV_Target { return 1; }";
    let crashing = "float4 main() : SV_Target {\n  float a = 1; CRASH;\n  return a;\n}";
    let shader = Shader::new(good).with("b.hlsl", crashing).with("c.hlsl", good.replace('1', "2"));
    let clang = tools::path("clang-23");
    let script = format!("#!/bin/sh\nexec {clang:?} \"$@\" '-DCRASH=_Pragma(\"clang __debug crash\")'\n");
    let shader = shader.with("clang", script);
    tools::run(tools::command("chmod").arg("+x").arg(shader.folder().join("clang")));
    let output = run_in(shader.folder(), shader.folder().join("clang"), "build . -x hlsl -o out");
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(said.contains("Clang crashed") && said.contains("b.hlsl:2:"), "{said}");
    assert_eq!(
        ["a", "b", "c"].map(|name| shader.folder().join(format!("out/{name}.spv")).exists()),
        [true, false, true]
    );
}
