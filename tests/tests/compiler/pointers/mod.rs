//! Shaders' pointers, memory and resources.

mod accesses;
mod addresses;
mod cbuffers;
mod functions;
mod random;
mod refusals;
mod resources;
mod uniformity;

use spvd_queries::{Compiler, Diagnostic, Module, Request};
use spvd_tests::vulkan::{self, Resources};

/// Clang 23 aligns vectors as their elements, and Clang 22 as powers of two.
const CLANG_23: &str = "e-ve-i64:64-n8:16:32:64-G10";
const CLANG_22: &str = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-n8:16:32:64-G10";

const WORDS: &str = r#"target("spirv.VulkanBuffer", [0 x i32], 12, 1)"#;
const BYTES: &str = r#"target("spirv.VulkanBuffer", [0 x i8], 12, 1)"#;

/// A module from `text`, with these short forms spelled out:
///
/// - `WORDS` and `BYTES`, the types of a structured and a byte-address buffer, and `REF`, a pointer into one;
/// - `@bind.T(set, binding, count, index)`, `@implicit.T(order, ...)` and `@at.T(handle, index)`, for each `(T, type)`
///   of `handles` and for `words` and `bytes`;
/// - `@get(index)` and `@put(index, value)`, for the words of binding 0;
/// - `#0`, the attributes of an entry point with one thread.
fn module(layout: &str, handles: &[(&str, &str)], text: &str) -> String {
    let mut ir = format!(
        r#"{text}
target datalayout = "{layout}"
target triple = "spirv-unknown-vulkan1.3-compute"
@io.name = private unnamed_addr constant [3 x i8] c"io\00"
define i32 @get(i32 %index) {{
  %io = call WORDS @bind.words(i32 0, i32 0, i32 1, i32 0, ptr @io.name)
  %at = call REF @at.words(WORDS %io, i32 %index)
  %value = load i32, REF %at
  ret i32 %value
}}
define void @put(i32 %index, i32 %value) {{
  %io = call WORDS @bind.words(i32 0, i32 0, i32 1, i32 0, ptr @io.name)
  %at = call REF @at.words(WORDS %io, i32 %index)
  store i32 %value, REF %at
  ret void
}}
declare i32 @llvm.spv.thread.id.i32(i32)
declare i32 @llvm.spv.resource.nonuniformindex(i32)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
attributes #0 = {{ "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" }}
"#
    );
    for (name, ty) in handles.iter().chain(&[("words", WORDS), ("bytes", BYTES)]) {
        ir += &format!("declare {ty} @bind.{name}(i32, i32, i32, i32, ptr)\n");
        ir += &format!("declare {ty} @implicit.{name}(i32, i32, i32, i32, ptr)\n");
        ir += &format!("declare REF @at.{name}({ty}, i32)\n");
        ir = ir.replace(&name.to_uppercase(), ty);
    }
    ir.replace("REF", "ptr addrspace(11)")
        .replace("@bind.", "@llvm.spv.resource.handlefrombinding.tspirv.")
        .replace("@implicit.", "@llvm.spv.resource.handlefromimplicitbinding.tspirv.")
        .replace("@at.", "@llvm.spv.resource.getpointer.p11.tspirv.")
}

fn shader(text: &str) -> String {
    module(CLANG_23, &[], text)
}

/// Runs one thread with `io` at binding 0, and gives that back.
fn run<const N: usize>(module: &Module, mut io: [u32; N]) -> [u32; N] {
    vulkan::dispatch(module.words(), "main", [1; 3], Resources::new().storage(0, 0, &mut io));
    io
}

#[track_caller]
fn refusal(ir: &str) -> Diagnostic {
    let mut compiler = Compiler::new();
    compiler.set_source("test.ll", ir);
    compiler.build(&Request::new(["test.ll"])).result.expect_err("the module is refused").remove(0)
}

fn count(module: &Module, text: &str) -> usize {
    spvd_tests::disassemble(module.words()).matches(text).count()
}
