//! Bindings, layouts and images, as DXC gives them.

use serde_json::{Value, json};

use crate::support::{Shader, assert_lines};

const MAIN: &str = "[numthreads(1, 1, 1)] void main() {}";

/// The bindings of a shader that declares these and uses none.
fn bindings(declarations: &str, flags: &str) -> Vec<Value> {
    let reflection = Shader::new(format!("{declarations}\n{MAIN}")).reflect(&format!("--preserve-bindings {flags}"));
    reflection["bindings"].as_array().unwrap().clone()
}

fn numbers(declarations: &str, flags: &str) -> Value {
    bindings(declarations, flags).iter().map(|it| json!([it["set"], it["binding"], it["name"]])).collect()
}

fn offsets(ty: &Value) -> Value {
    ty["struct"]["members"].as_array().unwrap().iter().map(|member| member["offset"].clone()).collect()
}

#[test]
fn what_names_no_binding_takes_the_lowest_free_one() {
    let declarations = "Texture2D first; float loose; [[vk::binding(1)]] SamplerState given : register(s7);
        cbuffer Block : register(b3) { float x; }; Texture2D spaced : register(space2); Buffer<float> last;";
    let expected = json!([
        [0, 0, "first"],
        [0, 1, "given"],
        [0, 2, "$Globals"],
        [0, 3, "Block"],
        [0, 4, "last"],
        [2, 0, "spaced"]
    ]);
    assert_eq!(numbers(declarations, ""), expected);
}

#[test]
fn registers_are_shifted_by_their_class() {
    let declarations =
        "Texture2D t : register(ps_5_0, t1); SamplerState s : register(s1, space1); RWBuffer<int> u : register(u1);";
    let expected = json!([[0, 1, "u"], [0, 17, "t"], [1, 33, "s"]]);
    assert_eq!(numbers(declarations, "--register-shift t=16 --register-shift s=32"), expected);
}

#[test]
fn a_combined_sampler_is_shifted_as_its_texture_is() {
    let declarations = "[[vk::combinedImageSampler]] Texture2D t : register(ps, t1) : register(vs, t5);
        [[vk::combinedImageSampler]] SamplerState s : register(s1);";
    let found = bindings(declarations, "--register-shift t=16 --register-shift s=32");
    assert_eq!(found.iter().map(|it| it["binding"].clone()).collect::<Value>(), json!([17, 17]));
}

#[test]
fn a_cbuffer_is_numbered_after_its_resources_and_only_if_it_has_members() {
    let declarations = "cbuffer Empty : register(b0) {}; cbuffer Only { Texture2D a; };
        cbuffer Mixed { float x; Texture2D b; }; Texture2D c;";
    assert_eq!(numbers(declarations, ""), json!([[0, 0, "a"], [0, 1, "b"], [0, 2, "Mixed"], [0, 3, "c"]]));
}

#[test]
fn the_corners_of_a_layout_are_dxcs() {
    let first = |declarations, flags| offsets(&bindings(declarations, flags)[0]["type"]);
    assert_eq!(first("cbuffer C { float4 a : register(c2); float4 b; };", ""), json!([0, 16]));
    assert_eq!(first("struct E {}; cbuffer C { float a; E none; float b; };", ""), json!([0, 4]));
    assert_eq!(first("tbuffer T { float3 a; float2 b; float c[2]; };", "--hlsl-layout packed"), json!([0, 16, 32]));
    let bits = "struct S { uint a : 8; uint b : 8; int c : 8; float d; }; ConstantBuffer<S> s;";
    assert_eq!(first(bits, ""), json!([0, 4, 8]));
}

#[test]
fn an_unused_resource_keeps_its_number_and_stays_only_if_asked() {
    let shader =
        Shader::new("Texture2D unused; Texture2D used; float4 main() : SV_Target { return used[uint2(0, 0)]; }");
    assert_eq!(shader.reflect("")["bindings"].as_array().unwrap().len(), 1);
    assert_eq!(shader.reflect("")["bindings"][0]["binding"], 1);
    assert_eq!(shader.reflect("--preserve-bindings")["bindings"][0]["name"], "unused");
}

#[test]
fn a_counter_has_a_binding_of_its_own() {
    let shader = Shader::new(
        "AppendStructuredBuffer<uint> a; [[vk::counter_binding(9)]] RWStructuredBuffer<uint> b; RWStructuredBuffer<uint> c;
         [numthreads(1, 1, 1)] void main() { a.Append(b.IncrementCounter()); c[0] = b[0]; }",
    );
    let found: Value = shader.reflect("")["bindings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["binding"], it["name"]]))
        .collect();
    assert_eq!(found, json!([[0, "a"], [1, "counter.var.a"], [2, "b"], [3, "c"], [9, "counter.var.b"]]));
}

#[test]
fn buffers_have_dxcs_layout_unless_the_packed_one_is_asked_for() {
    let declarations = "struct V { float4 p; float2 uv; float4 c; float3 n; };
        cbuffer C { float a[2]; float b; float3 c; float2x2 m; float d; }; StructuredBuffer<V> s;";
    let layout = |flags: &str| {
        let found =
            Shader::new(format!("{declarations}\n{MAIN}")).run(&format!("reflect a.hlsl --preserve-bindings {flags}"));
        let found = &serde_json::from_slice::<Value>(&found.stdout).unwrap()["bindings"];
        let array = &found[1]["type"]["struct"]["members"][0]["type"]["array"];
        json!([offsets(&found[0]["type"]), offsets(&array["element"]), array["stride"]])
    };
    assert_eq!(layout(""), json!([[0, 32, 36, 48, 80], [0, 16, 32, 48], 64]));
    assert_eq!(layout("--hlsl-layout packed"), json!([[0, 20, 32, 48, 72], [0, 16, 24, 40], 52]));
}

#[test]
fn reflection_has_names_signs_and_the_order_of_matrices() {
    let found = bindings(
        "cbuffer C { float2x3 plain;\n#pragma pack_matrix(row_major)\nfloat2x3 packed; column_major float2x3 own; int2 whole; };",
        "",
    );
    let members = &found[0]["type"]["struct"]["members"];
    // As in DXC's modules, a row of HLSL is a column of SPIR-V.
    let matrix = |row_major| json!({ "matrix": { "element": "f32", "rows": 3, "columns": 2, "stride": 16, "row_major": row_major } });
    assert_eq!([0, 1, 2].map(|index| members[index]["type"].clone()), [matrix(true), matrix(false), matrix(true)]);
    assert_eq!(
        members[3],
        json!({ "name": "whole", "offset": 128, "type": { "vector": { "element": "i32", "count": 2 } } })
    );

    let shader = Shader::new("[[vk::constant_id(4)]] const int STEP = -2; float4 main() : SV_Target { return STEP; }");
    let constant = &shader.reflect("")["specialization_constants"][0];
    assert_eq!(json!([constant["id"], constant["name"], constant["type"]]), json!([4, "STEP", "i32"]));
}

#[test]
fn an_image_has_the_format_that_is_given_or_that_its_texels_suggest() {
    let declarations = "[[vk::image_format(\"rgba8\")]] RWTexture2D<float4> a; RWTexture3D<int2> b; RWBuffer<uint> c;
        RWTexture2D<float3> d; Texture2D<uint> e; RWTexture2D<half4> f;";
    let formats: Value = bindings(declarations, "").iter().map(|it| it["type"]["image"]["format"].clone()).collect();
    assert_eq!(formats, json!(["Rgba8", "Rg32i", "R32ui", null, null, "Rgba16f"]));
}

#[test]
fn every_kind_of_texture_has_its_methods() {
    let shader = Shader::new(
        "SamplerState s; SamplerComparisonState c; Texture1D<float> t1; Texture1DArray t1a; Texture2D t2; Texture2DArray t2a;
         Texture3D<half4> t3; TextureCube cube; TextureCubeArray cubes; Texture2DMS<int2, 4> ms; Texture2DMSArray<float> msa;
         Buffer<uint3> texels; RWTexture2DArray<uint> rw; globallycoherent RWBuffer<int> counts; Texture2D many[];
         [[vk::input_attachment_index(2)]] SubpassInput last; [[vk::input_attachment_index(3)]] SubpassInputMS<uint> lasts;
         float4 main(float4 p : P, uint i : I) : SV_Target {
             uint w, h, n, levels, status, old;
             t1a.GetDimensions(w, n); t3.GetDimensions(1, w, h, n, levels); cubes.GetDimensions(w, h, n);
             msa.GetDimensions(w, h, n, levels); texels.GetDimensions(w); rw.GetDimensions(w, h, n);
             InterlockedMax(rw[uint3(w, h, n)], levels, old); InterlockedMin(counts[old], -1); rw[i.xxx] += 2;
             printf(\"%u\", old);
             return t1.Sample(s, p.x) + t1a.SampleBias(s, p.xy, 1, 2) + t2.Sample(s, p.xy, 0, 1, status)
                 + CheckAccessFullyMapped(status) + t2a.SampleCmp(c, p.xyz, p.w) + t2.GatherCmp(c, p.xy, p.z)
                 + t2.GatherRed(s, p.xy, 0, 1, 2, 3, status)
                 + t3.SampleGrad(s, p.xyz, 0, 0) + cube.SampleCmpLevelZero(c, p.xyz, 1) + cubes.GatherAlpha(s, p)
                 + cube.CalculateLevelOfDetail(s, p.xyz) + ms.Load(p.xy, i).xyxy + ms.GetSamplePosition(i).xyxy
                 + msa.sample[i][p.xyz] + texels[i].z + last.SubpassLoad() + lasts.SubpassLoad(i)
                 + many[NonUniformResourceIndex(i)].Sample(s, p.xy);
         }",
    );
    let expected = [
        "OpImageSampleDrefImplicitLod",
        "OpImageSampleDrefExplicitLod",
        "OpImageSparseSampleImplicitLod",
        "OpImageDrefGather",
        "OpImageQueryLod",
        "OpImageQuerySamples",
        "OpAtomicUMax",
        "OpAtomicSMin",
        "%counts Coherent",
        "%lasts InputAttachmentIndex 3",
        "SampledImageArrayNonUniformIndexing",
        "NonSemantic.DebugPrintf",
    ];
    assert_lines(&shader.listing(""), &expected);
}

#[test]
fn a_loop_loads_a_coherent_resource_in_each_turn() {
    for (ty, load) in [("RWByteAddressBuffer", "it.Load(0)"), ("RWTexture1D<uint>", "it[0]")] {
        let listing = Shader::new(format!(
            "void wait(globallycoherent {ty} it) {{ while ({load} == 0) {{}} }}
             globallycoherent {ty} flag; [numthreads(1, 1, 1)] void main() {{ wait(flag); }}"
        ))
        .listing("");
        let (_, from_header) = listing.split_once("OpLoopMerge").unwrap();
        let (before, _) = listing.split_once("OpLoopMerge").unwrap();
        let in_loop = before.rsplit("OpLabel").next().unwrap().to_owned() + from_header;
        assert!(in_loop.contains("OpLoad") || in_loop.contains("OpImageRead"), "{listing}");
    }
}

#[test]
fn an_atomic_operation_on_a_parameter_is_atomic() {
    let shader = Shader::new(
        "void bump(inout uint2 counts) { InterlockedAdd(counts.y, 1); } void pass_on(inout uint2 counts) { bump(counts); }
         struct Tally { uint2 counts; void add() { pass_on(counts); } }; RWStructuredBuffer<Tally> b;
         [numthreads(8, 1, 1)] void main() { b[0].add(); }",
    );
    ["", "--debug-info"].into_iter().for_each(|flags| assert_lines(&shader.listing(flags), &["OpAtomicIAdd"]));
}

#[test]
fn a_static_variable_that_is_set_at_its_first_use_needs_no_feature() {
    let shader = Shader::new(
        "float scale; float scaled(float x); float4 main(float x : X) : SV_Target { return scaled(x); }
         float scaled(float x) { static const float factor = 1 / log(scale); return factor * x; }",
    );
    assert_eq!(shader.reflect("")["vulkan"]["features"], json!([]));
}

#[test]
fn any_resource_can_be_an_array() {
    let shader = Shader::new(
        "struct S { float4 v; }; ConstantBuffer<S> blocks[3]; StructuredBuffer<S> buffers[]; Texture2D grid[2][4]; SamplerState s[2];
         float4 main(uint i : I) : SV_Target {
             ConstantBuffer<S> block = blocks[NonUniformResourceIndex(i)];
             return block.v + blocks[2].v + buffers[i][1].v + grid[1][i].Sample(s[1], 0);
         }",
    );
    let counts: Value =
        shader.reflect("")["bindings"].as_array().unwrap().iter().map(|it| it["count"].clone()).collect();
    assert_eq!(counts, json!([3, null, 8, 2]));
    assert_lines(&shader.listing(""), &["UniformBufferArrayNonUniformIndexing", "%blocks %uint_2 %uint_0"]);
}

#[test]
fn a_raw_buffer_is_reached_by_its_address() {
    let shader = Shader::new(
        "struct Node { float weight; float3 at; }; struct P { uint64_t nodes; }; [[vk::push_constant]] P p;
         [numthreads(1, 1, 1)] void main() {
             Node node = vk::RawBufferLoad<Node>(p.nodes, 4);
             vk::RawBufferStore<float2>(p.nodes + 16, node.at.yz * node.weight + vk::RawBufferLoad<float>(p.nodes + 4));
         }",
    );
    let mut floats = [2.0f32, 3.0, 4.0, 5.0, 0.0, 0.0];
    spvd_tests::vulkan::dispatch(
        &shader.build(""),
        "main",
        [1; 3],
        spvd_tests::vulkan::Resources::new().addressed(&mut floats),
    );
    assert_eq!(floats[4..], [11.0, 13.0]);
}

#[test]
fn a_vector_that_straddles_in_its_buffer_needs_the_scalar_layout() {
    let source = "struct S { float a; float2 b; }; struct T { float2 p; S s; }; RWStructuredBuffer<T> all;
        [numthreads(1, 1, 1)] void main() { all[0].p = all[1].s.b; }";
    let reflection: serde_json::Value =
        serde_json::from_slice(&Shader::new(source).run("reflect a.hlsl").stdout).unwrap();
    assert_eq!(reflection["vulkan"]["features"], serde_json::json!(["scalarBlockLayout"]));
}
