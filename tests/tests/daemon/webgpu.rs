//! With `--target-env webgpu`, naga's translation of a shader computes what the Vulkan module does.

use serde_json::json;
use spvd_tests::{
    to_words,
    vulkan::{self, Image, Resources, Sampler},
    webgpu::through_naga,
};

use crate::support::Sandbox;

const OUTPUT: &str = "RWStructuredBuffer<uint> io : register(u0);\n";

fn build(name: &str, source: &str, env: &str) -> Vec<u32> {
    let here = Sandbox::with(&[(name, source)]);
    to_words(&here.run(&format!("spvd build {name} --target-env {env} --validate -o -")).succeeds().stdout)
}

/// Runs a compute shader both ways. `io` starts as `inputs`, and every other buffer holds distinct floats.
#[track_caller]
fn assert_same(declarations: &str, body: &str, inputs: &[u32]) {
    let source = format!("{OUTPUT}{declarations}\n[numthreads(1, 1, 1)] void main() {{\n{body}\n}}\n");
    let floats: Vec<f32> = (1..=256).map(|n| n as f32).collect();
    let run = |words: &[u32]| {
        let (mut io, mut data) = ([inputs, &[0; 32]].concat(), floats.clone());
        let resources = Resources::new().storage(0, 0, &mut io).uniform(0, 1, &floats).storage(0, 2, &mut data);
        vulkan::dispatch(words, "main", [1; 3], resources.push_constants(&floats[..32]));
        (io, data)
    };
    let expected = run(&build("a.comp.hlsl", &source, "vulkan1.3"));
    assert!(expected.0 != [inputs, &[0; 32]].concat() || expected.1 != floats, "the shader does nothing");
    assert_eq!(run(&through_naga(&build("a.comp.hlsl", &source, "webgpu"))), expected);
}

#[test]
fn signed_operations_keep_their_sign() {
    let body = "int a = io[0], b = io[1];
        io[0] = a / b; io[1] = a % b; io[2] = a >> 2; io[3] = abs(a); io[4] = min(a, b); io[5] = max(a, b);
        io[6] = asuint(float(a)); io[7] = int(float(a) * 1.5); io[8] = firstbithigh(a); io[9] = clamp(a, -9, b);
        int64_t wide = int64_t(a) * b; io[10] = uint(wide >> 33); io[11] = uint((wide / 7) >> 32);
        io[12] = uint(a) / uint(b); io[13] = uint(a) >> 2;";
    assert_same("", body, &[-1234567i32 as u32, 321]);
}

#[test]
fn any_layout_keeps_its_offsets() {
    let declarations = "
        struct Item { float a; float3 b; float2x3 m; double d; };
        cbuffer Scene : register(b1) { float x; float3 y; float4x3 m; row_major float3x2 r; float rows[3]; float2x2 ms[2]; };
        RWStructuredBuffer<Item> items : register(u2);
        struct Push { float2 pairs[3]; float4x4 m; };
        [[vk::push_constant]] Push push;";
    let body = "uint i = io[0], count, stride;
        float3 sum = mul(float4(x, y), m) + mul(r, push.pairs[i]) + m[i] + rows[i] + ms[i][i].xyx;
        io[0] = asuint(sum.x); io[1] = asuint(sum.y); io[2] = asuint(sum.z); io[3] = asuint(mul(push.m, sum.xyzx).w);
        items[i + 1] = items[i]; items[0].m[i] = items[3].b; items[0].b[i] = y[i]; items[0].d = -items[i].d;
        items.GetDimensions(count, stride); io[4] = count;";
    assert_same(declarations, body, &[1]);
}

#[test]
fn atomics_reach_the_lanes_of_vectors() {
    let declarations = "RWStructuredBuffer<uint4> data : register(u2); groupshared uint4 mask;";
    let body = "uint before; mask = data[1]; InterlockedOr(mask[io[0]], 5); InterlockedAdd(data[0].z, 7, before);
        io[0] = before; data[2] = mask + data[0];";
    assert_same(declarations, body, &[2]);
}

#[test]
fn infinities_and_wide_switches_survive() {
    let body = "io[1] = asuint(io[0] > 1 ? asfloat(0x7f800000) : asfloat(io[0]) + 2);
        switch (uint64_t(io[0]) << 32) { case 0: io[2] = 1; break; case 2ull << 32: io[3] = 2; break; case 7: io[4] = 3; }";
    assert_same("", body, &[2]);
}

#[test]
fn resources_that_share_a_binding_move_apart() {
    let source = "cbuffer C : register(b0) { float2 at; }; RWStructuredBuffer<float4> o : register(u0);
        Texture2D t : register(t1); SamplerState s : register(s1); RWTexture2D<float3> image : register(u2);
        [numthreads(1, 1, 1)] void main() {
            o[0] = t.SampleLevel(s, at, 0, int2(-1, 0)); o[1] = t.Load(int3(at * 4, 0), int2(1, -1));
            #ifdef WRITES
            image[int2(0, 0)] = 1;
            #endif
        }";
    let here = Sandbox::with(&[("a.comp.hlsl", source)]);
    let reflection = here.run("spvd reflect a.comp.hlsl --target-env webgpu -DWRITES").succeeds().json();
    let bindings: Vec<_> = reflection["bindings"].as_array().unwrap().iter().map(|it| it["binding"].clone()).collect();
    assert_eq!(json!(bindings), json!([0, 1, 2, 200, 301]), "{reflection}");
    assert!(reflection.to_string().to_lowercase().contains("rgba32f"), "{reflection}");

    let (texture, mut seen) = (Image::from_fn([4, 4], |x, y| [x as f32, y as f32, 0.0, 1.0]), [[0.0f32; 4]; 2]);
    let resources = Resources::new().uniform(0, 0, &[0.625f32; 4]).storage(0, 200, &mut seen).texture(0, 1, &texture);
    let words = through_naga(&build("a.comp.hlsl", source, "webgpu"));
    vulkan::dispatch(&words, "main", [1; 3], resources.sampler(0, 301, Sampler::Nearest));
    assert_eq!(seen, [[1.0, 2.0, 0.0, 1.0], [3.0, 1.0, 0.0, 1.0]]);
}

#[test]
fn matrices_arrays_and_integers_pass_between_stages() {
    let common = "struct V { float4 at : SV_Position; float3x3 m : BASIS; float2 uv[2] : TEXCOORD; nointerpolation int id : ID; };\n";
    let vertex =
        "V main(float4x4 m : MODEL, int id : ID) { V v = (V)0; v.at = m[1]; v.m = (float3x3)m; v.id = id; return v; }";
    let fragment = "float4 main(V v) : SV_Target { if (v.id < 0) discard; return float4(v.m[v.id], v.uv[v.id].x); }";
    for (name, source) in [("a.vert.hlsl", vertex), ("a.frag.hlsl", fragment)] {
        through_naga(&build(name, &format!("{common}{source}"), "webgpu"));
    }
}

#[test]
fn what_naga_lacks_or_would_misread_is_refused_at_its_line() {
    let declarations = "Buffer<uint> texels : register(t1); Texture2DArray<float> layers : register(t2); \
        SamplerComparisonState compare : register(s3); RWStructuredBuffer<uint> many[2] : register(u4); \
        RWTexture2D<uint> image : register(u5); SamplerState plain : register(s6);";
    for (statement, saying) in [
        ("io[0] = texels[0];", "naga lacks Buffer images"),
        ("io[0] = many[io[1]][0];", "an array of buffers"),
        ("uint w, h, n; layers.GetDimensions(w, h, n); io[0] = n;", "how many layers"),
        ("io[0] = layers.GatherRed(plain, 0, int2(io[1], 0)).x;", "must be constant"),
        ("InterlockedAdd(image[int2(0, 0)], 1);", "atomic operations on images"),
    ] {
        let source = format!("{OUTPUT}{declarations}\n[numthreads(1, 1, 1)] void main() {{\n{statement}\n}}\n");
        let here = Sandbox::with(&[("a.comp.hlsl", &source)]);
        here.run("spvd build a.comp.hlsl --target-env webgpu").exits(1, saying).exits(1, "a.comp.hlsl:4:");
    }
}

#[test]
fn another_compilers_module_is_checked() {
    let rule = "[frontend.frag]\ncommand = [\"glslc\", \"{input}\", \"-o\", \"{output}\"]\nproduces = \"spirv\"\n";
    let reads_attachment = "#version 450\nlayout(location = 0) out vec4 o;
        layout(input_attachment_index = 0, binding = 0) uniform subpassInput before;
        void main() { o = subpassLoad(before); }\n";
    let plain = "#version 450\nlayout(location = 0) out vec4 o;\nvoid main() { o = vec4(1); }\n";
    let here = Sandbox::with(&[("spvd.toml", rule), ("a.frag", plain), ("b.frag", reads_attachment)]);
    here.run("spvd build a.frag --target-env webgpu --validate").succeeds();
    here.run("spvd build b.frag --target-env webgpu").exits(1, "naga lacks SubpassData images");
}
