//! A studio's figures: `cargo bench -p spvd-tests --bench pipeline [-- cache|header]`.

mod choice;
#[allow(dead_code)]
#[path = "../tests/daemon/support.rs"]
mod support;

use std::{
    collections::BTreeSet,
    process::ExitCode,
    time::{Duration, Instant},
};

use support::{Outcome, Sandbox, kernel};

fn main() -> ExitCode {
    choice::run(&[("cache", cache), ("header", header)])
}

const COMMON: &str = "
struct Light { float4 position; float4 colour; };
cbuffer Scene : register(b0) { float4 eye; float4 fog; Light lights[8]; };
float3 shade(Light light, float3 position, float3 normal) {
    float3 to_light = normalize(light.position.xyz - position);
    float3 halfway = normalize(to_light + normalize(eye.xyz - position));
    return light.colour.rgb * (saturate(dot(normal, to_light)) + pow(saturate(dot(normal, halfway)), GLOSS));
}
";

const SHADER: &str = r#"
#include "common.hlsli"
Texture2D albedo : register(t1);
SamplerState linear_sampler : register(s2);
float4 main(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD) : SV_Target {
    float3 light = AMBIENT;
    for (int at = 0; at < LIGHTS; at++)
        light += shade(lights[at], position, normalize(normal));
    float4 colour = albedo.Sample(linear_sampler, uv * TILING);
#if CUTOUT
    clip(colour.a - 0.5);
#endif
#if FOG
    light = lerp(fog.rgb, light, exp(-fog.a * length(position - eye.xyz)));
#endif
    return float4(colour.rgb * light, colour.a);
}
"#;

const MANIFEST: &str = r#"
out-dir = "out"
[[module]]
sources = ["src/*.hlsl"]
include = ["include"]
permutations = { CUTOUT = [0, 1], FOG = [0, 1], LIGHTS = [1, 2, 3, 4, 8], TILING = [1, 2, 4, 8, 16] }
"#;
const PERMUTATIONS: usize = 100;

fn common(gloss: u32) -> String {
    format!("#define GLOSS {gloss}.0\n{COMMON}")
}

/// No two of its modules are the same, so none is spared its compile.
fn checkout(modules: usize) -> Sandbox {
    let here = Sandbox::with(&[("spvd.toml", MANIFEST), ("include/common.hlsli", &common(32))]);
    for n in 0..modules / PERMUTATIONS {
        here.write(&format!("src/material{n}.frag.hlsl"), format!("#define AMBIENT 0.{}1\n{SHADER}", n + 1));
    }
    here
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn cache() -> bool {
    const MODULES: usize = 5000;
    let (first, second) = (checkout(MODULES), checkout(MODULES));
    let [cold, cached] = [&first, &second].map(|here| {
        timed(|| Outcome::of(here.command("spvd build").env("SPVD_CACHE", first.path("run/cache")), "").succeeds())
    });
    let outputs = first.tree("out");
    assert_eq!(outputs.values().collect::<BTreeSet<_>>().len(), MODULES);
    assert!(outputs == second.tree("out"), "the checkouts' modules differ");
    let share = cached.as_secs_f64() / cold.as_secs_f64();
    let megabytes = first.run("spvd cache --json").json()["bytes"].as_u64().unwrap() >> 20;
    println!(
        "cache: {MODULES} permutations take {cold:.1?}, and in another checkout {cached:.2?}, which is {:.1}%; \
         the cache holds {megabytes} MiB",
        share * 100.0
    );
    share < 0.03
}

/// Asks for other builds, one after another, from the save of a header until all its users are rebuilt.
fn header() -> bool {
    const USERS: usize = 1000;
    let here = checkout(USERS);
    let watch = here.start("spvd watch --json").once_ready();
    let (mut rebuilt, mut waits) = (0, Vec::new());
    let all = timed(|| {
        here.save("include/common.hlsli", common(64));
        while rebuilt < USERS {
            here.write("other.ll", kernel(waits.len() as u32));
            let mut build = here.command("spvctl build other.ll");
            waits.push(timed(|| assert!(build.status().unwrap().success())));
            // A few of the users' events, which also spaces the builds out.
            for event in (0..10).map(|_| watch.next()).filter(|event| event["module"] != "other").take(USERS - rebuilt)
            {
                assert_eq!(event["event"], "built");
                rebuilt += 1;
            }
        }
    });
    waits.sort();
    let (median, longest) = (waits[waits.len() / 2], waits[waits.len() - 1]);
    println!(
        "header: {USERS} users are rebuilt in {all:.1?}; {} unrelated builds meanwhile take {median:.1?}, \
         and at most {longest:.1?}",
        waits.len()
    );
    longest < Duration::from_millis(100)
}
