//! `--debug-info` on HLSL: a debugger sees the user's own files, and nothing of what spvd gives Clang.

use spvd_tests::{disassemble, to_words, validate};

use crate::support::Sandbox;

const SHADER: &str = "#include \"lib/shade.hlsli\"
Texture2D<float4> albedo; SamplerState smooth;
// A \"quoted\" comment, with a \\ and an é.
float4 main(float2 uv : TEXCOORD) : SV_Target {
    float4 colour = albedo.Sample(smooth, uv);
    float level = max(colour.r, 0) * shade(uv.x);
    return colour * level;
}
";
const HEADER: &str = "float shade(float along) {\n    float wave = sin(along);\n    return wave * wave;\n}\n";

fn build(here: &Sandbox) -> Vec<u32> {
    here.run("spvd build a.frag.hlsl --debug-info -o a.spv").succeeds();
    let words = to_words(&here.read("a.spv"));
    validate(&words, "vulkan1.3");
    words
}

fn end_of_string(text: &str) -> usize {
    text.match_indices('"').find(|(at, _)| !text[..*at].ends_with('\\')).unwrap().0
}

/// The operands of each such debug instruction, with strings and numbers spelled out.
fn instructions(listing: &str, name: &str) -> Vec<Vec<String>> {
    let spell = |id: &str| match listing.split_once(&format!("\n{id} = OpString \"")) {
        Some((_, rest)) => rest[..end_of_string(rest)].replace("\\\"", "\"").replace("\\\\", "\\"),
        None => id.trim_start_matches("%uint_").to_owned(),
    };
    let operands = listing.lines().filter_map(|line| Some(line.split_once(&format!(" {name} "))?.1));
    operands.map(|operands| operands.split(' ').map(spell).collect()).collect()
}

#[test]
fn the_files_functions_and_variables_are_the_users() {
    let listing = disassemble(&build(&Sandbox::with(&[("a.frag.hlsl", SHADER), ("lib/shade.hlsli", HEADER)])));
    assert_eq!(instructions(&listing, "DebugSource"), [["a.frag.hlsl", SHADER], ["lib/shade.hlsli", HEADER]]);
    let named_lines = |kind| {
        let mut all = Vec::from_iter(instructions(&listing, kind).iter().map(|it| format!("{} {}", it[0], it[3])));
        all.sort();
        all
    };
    assert_eq!(named_lines("DebugFunction"), ["main 4", "shade 1"]);
    assert_eq!(named_lines("DebugLocalVariable"), ["along 1", "colour 5", "level 6", "uv 4", "wave 2"]);
    // The `*` of line 6, which follows a call that was rewritten.
    assert!(instructions(&listing, "DebugLine").iter().any(|it| it[1] == "6" && it[3] == "36"), "{listing}");
}

#[test]
fn the_text_is_never_stale_and_line_endings_change_nothing() {
    let here = Sandbox::with(&[("a.frag.hlsl", SHADER), ("lib/shade.hlsli", HEADER)]);
    let first = build(&here);
    here.write("a.frag.hlsl", format!("\u{feff}{}", SHADER.replace('\n', "\r\n")));
    assert!(build(&here) == first);
    here.write("a.frag.hlsl", SHADER.replace("comment", "remark"));
    assert!(disassemble(&build(&here)).contains("remark"));
}
