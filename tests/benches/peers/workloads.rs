//! Generated programs, in what OpenCL C and HLSL have in common.

use spvd_tests::tools;

const ADVECT: &str = include_str!("advect.in");

/// The functions of these numbers, each with constants of its own, and statements that pass `p` through them all.
fn functions(numbers: std::ops::Range<usize>) -> (String, String) {
    let definitions = numbers.clone().map(|n| ADVECT.replace('#', &(n + 1).to_string())).collect();
    let calls = numbers.map(|n| format!("p = advect{}(p, seed);\n", n + 1)).collect();
    (definitions, calls)
}

fn optimised_ir(clang: &str, flags: &[&str], source: &str) -> String {
    let mut clang = tools::command(clang);
    clang.current_dir(tools::workspace()).args(flags);
    clang.args(["-DNOINLINE=__attribute__((noinline))", "-O2", "-S", "-emit-llvm", "-o", "-", "-"]);
    String::from_utf8(tools::pipe(&mut clang, source.as_bytes())).unwrap()
}

/// From Clang 19, whose IR the translator reads.
pub fn kernel_ir(count: usize) -> String {
    let (definitions, calls) = functions(0..count);
    let source = format!(
        "{definitions}kernel void advect(global float4* motes) {{\n\
         uint seed = get_global_id(0);\nfloat4 p = motes[seed];\n{calls}motes[seed] = p;\n}}\n"
    );
    optimised_ir("clang-19", &["-x", "cl", "-cl-std=CL2.0", "--target=spirv64"], &source)
}

pub fn shader_ir(count: usize) -> String {
    let (definitions, calls) = functions(0..count);
    let source = format!(
        "{definitions}[[vk::binding(0)]] RWStructuredBuffer<float4> motes;\n\
         [numthreads(64, 1, 1)] void main(uint seed : SV_DispatchThreadID) {{\n\
         float4 p = motes[seed];\n{calls}motes[seed] = p;\n}}\n"
    );
    let flags = ["-x", "hlsl", "--target=spirv1.6-unknown-vulkan1.3-compute", "-Idocs/examples/shaders/prelude"];
    optimised_ir("clang-22", &flags, &source)
}

/// A pixel shader of some 45 lines. Each number gives another.
pub fn pixel_shader(number: usize) -> String {
    let (definitions, calls) = functions(2 * number..2 * number + 2);
    format!(
        "#define NOINLINE\n{definitions}float4 main(float4 p : COLOR) : SV_Target {{\n\
         uint seed = asuint(p.w);\n{calls}return p;\n}}\n"
    )
}
