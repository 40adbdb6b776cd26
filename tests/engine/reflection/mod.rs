//! Reflection, read from modules written by hand and from spvd's own.

mod independent;

use serde_json::{Value, json};
use spvd_reflection::{Reflection, reflect};
use spvd_tests::assemble;

const SHADER: &str = include_str!("shader.spvasm");
const KERNEL: &str = include_str!("kernel.spvasm");

fn shader(text: &str) -> Reflection {
    reflect(&assemble(text, "vulkan1.3"))
}

fn kernel(text: &str) -> Reflection {
    reflect(&assemble(text, "spv1.0"))
}

/// The named fields of each object in a list.
fn columns(list: &Value, fields: &[&str]) -> Value {
    let row = |object: &Value| fields.iter().map(|field| object[field].clone()).collect::<Value>();
    list.as_array().unwrap().iter().map(row).collect()
}

fn floats(count: u32) -> Value {
    json!({"vector": {"element": "f32", "count": count}})
}

#[test]
fn a_shader_has_its_stages_and_constants() {
    let json = json!(shader(SHADER));
    assert_eq!(
        columns(&json["entry_points"], &["name", "stage", "workgroup_size", "builtins"]),
        json!([["draw", "fragment", null, ["FragCoord"]], ["step", "compute", [8, 4, 1], []]])
    );
    let variables = |side| columns(&json["entry_points"][0][side], &["location", "name", "type"]);
    assert_eq!(variables("inputs"), json!([[0, "uv", floats(2)], [3, null, floats(4)]]));
    assert_eq!(variables("outputs"), json!([[0, null, floats(4)]]));
    assert_eq!(columns(&json["push_constants"], &["size"]), json!([[16]]));
    assert_eq!(
        columns(&json["specialization_constants"], &["id", "type", "default"]),
        json!([[0, "i32", -3], [1, "f16", 1.5], [2, "u64", u64::MAX], [3, "bool", true], [4, "f32", "inf"]])
    );
    assert_eq!(json["capabilities"], json!(["Float16", "Int64", "RuntimeDescriptorArray", "SampledBuffer", "Shader"]));
}

#[test]
fn a_shader_has_its_bindings_and_their_layouts() {
    let bindings = &json!(shader(SHADER))["bindings"];
    assert_eq!(
        columns(bindings, &["set", "binding", "kind", "count", "read_only", "size"]),
        json!([
            [0, 0, "storage_buffer", 1, true, 16],
            [0, 1, "uniform_buffer", 1, true, 116],
            [1, 0, "sampler", 4, true, 0],
            [1, 1, "storage_image", 1, false, 0],
            [1, 2, "uniform_texel_buffer", 1, true, 0],
            [2, 0, "sampled_image", null, true, 0],
        ])
    );
    let members =
        |binding: usize| columns(&bindings[binding]["type"]["struct"]["members"], &["name", "offset", "type"]);
    assert_eq!(members(0)[1], json!([null, 16, {"array": {"element": floats(3), "length": null, "stride": 12}}]));
    assert_eq!(
        members(1),
        json!([
            ["view", 0, {"matrix": {"element": "f32", "rows": 3, "columns": 4, "stride": 16, "row_major": true}}],
            [null, 64, {"array": {"element": {"scalar": "f32"}, "length": 4, "stride": 16}}],
        ])
    );
    let images = json!([bindings[3]["type"]["image"], bindings[5]["type"]["image"]]);
    assert_eq!(
        columns(&images, &["dimension", "arrayed", "depth", "element", "format"]),
        json!([["2d", true, false, "i32", "R32i"], ["cube", false, true, "f32", null]])
    );
}

#[test]
fn a_kernel_has_its_arguments_laid_out_as_in_opencl_c() {
    let entry = &json!(kernel(KERNEL))["entry_points"][0];
    assert_eq!(entry["workgroup_size"], json!([16, 2, 1]));
    let arguments = &entry["arguments"];
    assert_eq!(columns(arguments, &["size"]), json!([[4], [4], [16], [48], [5], [0], [0]]));
    assert_eq!(arguments[0], json!({"name": "data", "size": 4, "type": {"pointer": {"space": "global"}}}));
    assert_eq!(arguments[1]["type"], json!({"pointer": {"space": "local"}}));
    assert_eq!(columns(&arguments[3]["type"]["struct"]["members"], &["offset"]), json!([[0], [16], [32]]));
    assert_eq!(columns(&arguments[4]["type"]["struct"]["members"], &["offset"]), json!([[0], [1]]));
    assert_eq!(arguments[5]["type"]["image"]["access"], "write_only");
    assert_eq!(arguments[6]["type"], "sampler");
}

#[test]
fn only_what_the_host_must_act_on_changes_the_interface() {
    let draw_first = SHADER.lines().filter(|line| line.starts_with("OpEntryPoint")).collect::<Vec<_>>();
    let (draw_first, step_first) = (draw_first.join("\n"), [draw_first[1], draw_first[0]].join("\n"));
    let edits = [
        ("\"scene\"", "\"world\"", true),
        ("\"Scene\"", "\"World\"", true),
        ("\"view\"", "\"camera\"", true),
        ("\"uv\"", "\"st\"", true),
        ("\"gain\"", "\"volume\"", true),
        ("OpCapability Int64", "OpCapability Int64 OpCapability Int16", true),
        ("%uv %coord", "%uv", true),
        (&draw_first, &step_first, true),
        ("\"draw\"", "\"paint\"", false),
        ("%eight %four %one", "%four %eight %one", false),
        ("%tint Location 3", "%tint Location 2", false),
        ("%target Location 0", "%target Location 1", false),
        ("%scene Binding 1", "%scene Binding 2", false),
        ("%Scene 1 Offset 64", "%Scene 1 Offset 80", false),
        ("RowMajor", "ColMajor", false),
        ("ArrayStride 12", "ArrayStride 16", false),
        ("%Sampler %four", "%Sampler %eight", false),
        ("%Pushed 0 Offset 8", "%Pushed 0 Offset 0", false),
        ("SpecId 4", "SpecId 5", false),
        ("%f16 1.5", "%f16 2.5", false),
    ];
    let original = shader(SHADER);
    for (from, to, same) in edits {
        let edited = shader(&SHADER.replacen(from, to, 1));
        assert_ne!(edited, original, "{to}");
        assert_eq!(edited.same_interface(&original), same, "{to}");
    }

    let same_kernel = |from, to| kernel(&KERNEL.replace(from, to)).same_interface(&kernel(KERNEL));
    assert!(same_kernel("\"data\"", "\"input\"") && same_kernel("CrossWorkgroup %f32", "CrossWorkgroup %u8"));
    assert!(!same_kernel("OpDecorate %Packed CPacked", "") && !same_kernel(" Workgroup", " UniformConstant"));
}

fn assert_survives_serialization(reflection: &Reflection) {
    assert_eq!(&serde_json::from_str::<Reflection>(&serde_json::to_string(reflection).unwrap()).unwrap(), reflection);
    let bytes = bincode::serde::encode_to_vec(reflection, bincode::config::standard()).unwrap();
    let (decoded, _): (Reflection, _) = bincode::serde::decode_from_slice(&bytes, bincode::config::standard()).unwrap();
    assert_eq!(&decoded, reflection);
}

#[test]
fn reflection_survives_json_and_bincode() {
    assert_survives_serialization(&shader(&SHADER.replace("%f16 1.5", "%f16 -0x1.8p+16")));
    assert_survives_serialization(&kernel(KERNEL));
}

#[test]
fn a_type_too_deep_to_unfold_is_elided_and_matches_nothing() {
    let nest: String = (1..=40).map(|level| format!("%n{level} = OpTypeStruct %n{}\n", level - 1)).collect();
    let nest = format!("%n0 = OpTypeStruct %u8\n{nest}%Padded = OpTypeStruct %n40");
    let deep = kernel(&KERNEL.replace("%Padded = OpTypeStruct %u8 %f32x3 %u8", &nest));
    assert!(json!(deep).to_string().contains("\"elided\""));
    assert!(!deep.same_interface(&deep));
    assert_survives_serialization(&deep);
}

#[test]
fn damaged_words_cause_no_panic() {
    for words in [assemble(SHADER, "vulkan1.3"), assemble(KERNEL, "spv1.0")] {
        let whole = reflect(&words);
        let mut differences = 0;
        for at in 0..words.len() {
            let neighbour = words[at.saturating_sub(1)];
            // Repeating the word before makes types that contain themselves.
            for damage in [0, u32::MAX, words[at].wrapping_add(1), words[at] ^ 0x10000, neighbour] {
                differences += usize::from(reflect(&[&words[..at], &[damage], &words[at + 1..]].concat()) != whole);
            }
            differences += usize::from(reflect(&words[..at]) != whole);
        }
        assert!(differences > words.len());
    }
}
