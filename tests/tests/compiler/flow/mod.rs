//! Structured control flow: any graph computes what it says, and ordinary code stays ordinary.

mod graphs;
mod lanes;
mod shapes;

use std::fmt::Write;

use spvd_tests::{
    compile,
    vulkan::{self, Resources},
};

/// How many invocations run each function.
const LANES: u32 = 32;

/// A compute shader that stores `@f0(lane)`, `@f1(lane)`... in one row each. `bodies` take `i32 %lane`.
fn shader(bodies: &[String]) -> String {
    let mut ir = format!(
        r#"target triple = "spirv1.6-unknown-vulkan1.3-compute"
%Buffer = type target("spirv.VulkanBuffer", [0 x i32], 12, 1)
@name = private unnamed_addr constant [4 x i8] c"Out\00"
declare %Buffer @llvm.spv.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare ptr addrspace(11) @llvm.spv.resource.getpointer(%Buffer, i32)
declare i32 @llvm.spv.thread.id.i32(i32)
declare i32 @llvm.spv.wave.reduce.sum.i32(i32) convergent
declare i32 @llvm.spv.subgroup.size()
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
attributes #0 = {{ "hlsl.shader"="compute" "hlsl.numthreads"="{LANES},1,1" "enable-maximal-reconvergence"="true" }}
define void @main() #0 {{
  %lane = call i32 @llvm.spv.thread.id.i32(i32 0)
  %out = call %Buffer @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
"#
    );
    for row in 0..bodies.len() as u32 {
        writeln!(ir, "  %value{row} = call i32 @f{row}(i32 %lane)").unwrap();
        writeln!(ir, "  %index{row} = add i32 %lane, {}", row * LANES).unwrap();
        writeln!(
            ir,
            "  %to{row} = call ptr addrspace(11) @llvm.spv.resource.getpointer(%Buffer %out, i32 %index{row})"
        )
        .unwrap();
        writeln!(ir, "  store i32 %value{row}, ptr addrspace(11) %to{row}").unwrap();
    }
    ir += "  ret void\n}\n";
    for (row, body) in bodies.iter().enumerate() {
        writeln!(ir, "define internal i32 @f{row}(i32 %lane) convergent {{\n{body}}}").unwrap();
    }
    ir
}

/// What each body gives in each lane.
fn run(bodies: &[String]) -> Vec<[u32; LANES as usize]> {
    run_words(compile(&shader(bodies)).words(), bodies.len())
}

fn run_words(words: &[u32], bodies: usize) -> Vec<[u32; LANES as usize]> {
    let mut rows = vec![[0; LANES as usize]; bodies];
    vulkan::dispatch(words, "main", [1; 3], Resources::new().storage(0, 0, &mut rows));
    rows
}

/// Stirs `value` into a running hash, as [`mix_ir`] does.
fn mix(hash: u32, value: u32) -> u32 {
    let product = (hash ^ value).wrapping_mul(740_864_109);
    product ^ (product >> 15)
}

fn mix_ir(result: &str, hash: &str, value: &str) -> String {
    format!(
        "  {result}.a = xor i32 {hash}, {value}
  {result}.b = mul i32 {result}.a, 740864109
  {result}.c = lshr i32 {result}.b, 15
  {result} = xor i32 {result}.b, {result}.c\n"
    )
}
