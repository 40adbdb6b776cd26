//! Inputs, outputs and entry points, as DXC arranges them.

use serde_json::{Value, json};
use spvd_tests::vulkan::{self, Attribute, Draw, Resources};

use crate::support::{Shader, assert_lines};

fn locations(variables: &Value) -> Value {
    variables.as_array().unwrap().iter().map(|it| json!([it["location"], it["name"]])).collect()
}

#[test]
fn a_target_is_at_the_location_of_its_index() {
    let shader = Shader::new(
        "struct O { float4 b : SV_Target2; float4 a : SV_TARGET; };
         O main(out float4 c : COLOR1) { O o = (O)0; c = 1; return o; }",
    );
    let outputs = locations(&shader.reflect("")["entry_points"][0]["outputs"]);
    assert_eq!(outputs, json!([[0, "out.var.SV_TARGET"], [1, "out.var.COLOR1"], [2, "out.var.SV_Target2"]]));
}

#[test]
fn locations_follow_the_declarations_and_go_round_those_that_are_given() {
    let shader = Shader::new(
        "struct I { float unused : A; float3x4 m : B; [[vk::location(5)]] int2 given : C; uint id : SV_VertexID; };
         float4 main(I i, float d[2] : D, uint e : E) : SV_Position { return i.m[2] + i.given.y + i.id + d[1] + e; }",
    );
    let inputs = &shader.reflect("")["entry_points"][0]["inputs"];
    assert_eq!(locations(inputs), json!([[1, "in.var.B"], [4, "in.var.E"], [5, "in.var.C"], [6, "in.var.D"]]));
    assert_eq!(inputs[1]["type"], json!({ "scalar": "u32" }));
    assert_eq!(inputs[2]["type"], json!({ "vector": { "element": "i32", "count": 2 } }));
}

#[test]
fn two_stages_of_one_file_meet_and_draw() {
    let shader = Shader::new(
        "struct V { float4 p : SV_Position; nointerpolation int n[2] : N; noperspective float2 uv : UV; bool b : B; };
         [[vk::constant_id(3)]] const int SHIFT = -1;
         struct Push { [[vk::offset(8)]] float2 add; };
         [[vk::push_constant]] ConstantBuffer<Push> push;
         void vs(float4 at : POSITION, uint id : SV_VertexID, out V v) {
             v.p = at; v.n[0] = -7; v.n[1] = id - 2; v.uv = at.xy; v.b = true;
         }
         float4 ps(V v, bool front : SV_IsFrontFace) : SV_Target {
             clip(v.p.x < 1 ? -1 : 1);
             return float4(v.uv + push.add, v.n[0] * v.n[1] + SHIFT, v.b + ddx(v.p.x));
         }",
    );
    let draw = |vertex: &[u32], fragment: &[u32]| {
        let corners = [[-1.0, -1.0, 0.0, 1.0], [3.0, -1.0, 0.0, 1.0], [-1.0, 3.0, 0.0, 1.0]];
        let draw = Draw { vertex, fragment, attributes: &[Attribute::Float(&corners)], vertex_count: 3, size: [2, 2] };
        vulkan::draw(&draw, Resources::new().push_constants(&[0.0f32, 0.0, 10.0, 20.0]).specialize(3, -4i32 as u32))
    };
    let image = draw(&shader.build("-Dvs=main"), &shader.build("-Dps=main"));
    assert_eq!((image.at(0, 0), image.at(1, 0)), ([0.0; 4], [10.5, 19.5, 10.0, 2.0]));

    let both = &shader.reflect("--entry vs --entry ps")["entry_points"];
    let at =
        |variables: &Value| variables.as_array().unwrap().iter().map(|it| it["location"].clone()).collect::<Value>();
    assert_eq!([&both[0]["outputs"], &both[1]["inputs"]].map(at), [json!([0, 2, 3]), json!([0, 2, 3])]);
    assert_eq!(both[1]["name"], "ps");
}

#[test]
fn system_values_and_modifiers_become_builtins_and_modes() {
    let vertex = Shader::new(
        "float4 main(uint i : SV_InstanceID, [[vk::builtin(\"BaseInstance\")]] int base : B, out float2 c : SV_ClipDistance1,
                     out float d : SV_ClipDistance0, [[vk::builtin(\"PointSize\")]] out float s : S,
                     out uint layer : SV_RenderTargetArrayIndex) : SV_Position { c = 1; d = 2; s = base; layer = i; return 0; }",
    );
    let builtins = json!(["BaseInstance", "ClipDistance", "InstanceIndex", "Layer", "PointSize", "Position"]);
    assert_eq!(vertex.reflect("")["entry_points"][0]["builtins"], builtins);

    let pixel = Shader::new(
        "[earlydepthstencil] float4 main(centroid float a : A, sample float b : B, uint unread : SV_SampleIndex,
             uint mask : SV_Coverage, out float z : SV_DepthLessEqual,
             [[vk::location(0), vk::index(1)]] out float4 second : SV_Target1) : SV_Target0 {
             z = a; second = mask; return b;
         }",
    );
    let expected = [
        "EarlyFragmentTests",
        "DepthLess",
        "%in_var_A Centroid",
        "%in_var_B Sample",
        "BuiltIn SampleId",
        "BuiltIn SampleMask",
        "%out_var_SV_Target1 Index 1",
    ];
    assert_lines(&pixel.listing(""), &expected);
}

#[test]
fn the_stage_comes_from_the_flag_the_attribute_or_the_name() {
    let stage = |name: &str, source: &str, flags: &str| {
        let output = Shader::new("").with(name, source).run(&format!("reflect {name} {flags}"));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["entry_points"][0]["stage"].clone()
    };
    for name in ["a.frag.hlsl", "a_ps.hlsl", "BlurPS.hlsl"] {
        assert_eq!(stage(name, "void main() {}", ""), "fragment");
    }
    assert_eq!(stage("a.vert", "void main() {}", "-x hlsl"), "vertex");
    assert_eq!(stage("b.hlsl", "void main() {}", "--stage vertex"), "vertex");
    assert_eq!(stage("b.hlsl", "[shader(\"pixel\")] void other() {}", ""), "fragment");
    assert_eq!(stage("b.hlsl", "[numthreads(1, 2, 3)] void main() {}", ""), "compute");
}

#[test]
fn an_optimisation_asks_for_no_device_feature() {
    let shader = Shader::new(
        "RWStructuredBuffer<uint2> o; struct P { uint a, b; }; RWStructuredBuffer<P> p; groupshared float g[100];
         [numthreads(8, 8, 1)] void main(uint i : SV_GroupIndex) {
             for (uint j = i & 63; j < 100; j += 64) g[j] = j % 10 + j / 10;
             p[i] = p[i + 1];
             o[i] = any(o[0] == o[1].yx) ? g[i] : (i & 1023) % 19;
         }",
    );
    assert_eq!(shader.reflect("")["capabilities"], json!(["Shader"]));
    let listing = shader.listing("");
    assert!(!listing.contains("NoContraction") && !listing.contains("DontUnroll"), "{listing}");
}

#[test]
fn a_module_is_for_the_oldest_vulkan_unless_one_is_named() {
    let shader =
        Shader::new("float4 main(float4 c : C, uint i : I) : SV_Target { clip(c.a); return QuadReadLaneAt(c, i); }");
    spvd_tests::validate(&shader.build(""), "vulkan1.1");
    assert_lines(&shader.listing(""), &["OpKill", "OpGroupNonUniformShuffle"]);
    assert_lines(
        &shader.listing("--target-env vulkan1.3"),
        &["OpDemoteToHelperInvocation", "OpGroupNonUniformQuadBroadcast"],
    );
}

#[test]
fn arithmetic_stays_as_it_is_written() {
    let shader = Shader::new("float main(float x : X) : SV_Target { return floor(x / 49) + ((x + 1e7) - 1e7); }");
    assert_lines(&shader.listing(""), &["OpFDiv", "%float_10000000"]);
}

#[test]
fn precise_forbids_fusing() {
    let shader = Shader::new("float4 main(float4 a : A) : SV_Position { precise float4 p = a * a.x + 1; return p; }");
    assert_eq!(shader.listing("").matches("NoContraction").count(), 2);
}

#[test]
fn an_inherited_position_tells_the_stage() {
    let source = "struct A { float4 p : SV_Position; }; struct B : A { float x : X; }; B main() { return (B)0; }";
    assert!(Shader::new(source).listing("").contains("OpEntryPoint Vertex"));
}
