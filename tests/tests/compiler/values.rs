//! Values that SPIR-V lacks: their layout in memory, the capabilities that they cost, and their limits.

use spvd_queries::{Compiler, Request};
use spvd_tests::{
    compile, disassemble,
    opencl::{self, Argument},
};

pub const KERNEL: &str = "target triple = \"spirv64-unknown-unknown\"\n";
pub const SHADER: &str = "target triple = \"spirv-unknown-vulkan1.3-compute\"\n";

/// Runs `body` once on `%p`, which points to `bytes`.
pub fn run_on(globals: &str, body: &str, bytes: &mut [u8]) {
    let ir = format!("{KERNEL}{globals}\ndefine spir_kernel void @k(ptr addrspace(1) %p) {{\n{body}\nret void\n}}");
    opencl::run(compile(&ir).words(), "k", 1, &mut [Argument::buffer(bytes)]);
}

/// A compute shader whose `body` turns the `i32` `%x` into `%y`.
pub fn shader(body: &str) -> String {
    format!(
        r#"{SHADER}@cell = internal addrspace(3) global i32 undef
define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {{
  %x = load i32, ptr addrspace(3) @cell
  {body}
  store i32 %y, ptr addrspace(3) @cell
  ret void
}}"#
    )
}

/// Asserts that a kernel's function with this first instruction is refused there.
#[track_caller]
pub fn assert_refused(params: &str, instruction: &str, message: &str) {
    let mut compiler = Compiler::new();
    compiler.set_source("test.ll", format!("{KERNEL}define void @f({params}) {{\n{instruction}\nret void\n}}"));
    let errors = compiler.build(&Request::new(["test.ll"])).result.expect_err("the input is refused");
    assert!(errors[0].line == 3 && errors[0].message.contains(message), "{}", errors[0].render(false));
}

#[test]
fn a_store_writes_exactly_its_own_bytes() {
    let stores = [
        ("i1 true", &[1u8][..]),
        ("i24 u0x030201", &[1, 2, 3]),
        ("i56 u0x07060504030201", &[1, 2, 3, 4, 5, 6, 7]),
        ("i72 u0x090807060504030201", &[1, 2, 3, 4, 5, 6, 7, 8, 9]),
        ("<8 x i1> <i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 1>", &[0x85]),
        ("<4 x i4> <i4 1, i4 2, i4 3, i4 4>", &[0x21, 0x43]),
        ("<2 x i24> <i24 1, i24 2>", &[1, 0, 0, 2, 0, 0]),
        ("<5 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5>", &[1, 2, 3, 4, 5]),
    ];
    let store = |(index, (value, _)): (usize, &(&str, _))| {
        format!(
            "%p{index} = getelementptr i128, ptr addrspace(1) %p, i32 {index}\nstore {value}, ptr addrspace(1) %p{index}\n"
        )
    };
    let mut bytes = vec![0xee; 16 * stores.len()];
    run_on("", &stores.iter().enumerate().map(store).collect::<String>(), &mut bytes);
    for ((value, written), found) in stores.iter().zip(bytes.chunks(16)) {
        assert_eq!(found, [written, &[0xee; 16][written.len()..]].concat(), "{value}");
    }
}

#[test]
fn memory_keeps_llvms_layout_where_opencl_has_another() {
    // Under this layout an `i64` is aligned to four bytes, and a vector like its lanes.
    let globals = "target datalayout = \"e-ve-i64:32\"
        %T = type { i8, i64, <3 x i16>, [0 x i16], i24, i1, <2 x i4> }
        @table = addrspace(2) constant [2 x %T] [%T zeroinitializer,
            %T { i8 1, i64 2, <3 x i16> <i16 3, i16 4, i16 5>, [0 x i16] poison, i24 6, i1 true, <2 x i4> <i4 7, i4 8> }]";
    let body = "%second = getelementptr %T, ptr addrspace(2) @table, i32 1
        call void @llvm.memcpy(ptr addrspace(1) %p, ptr addrspace(2) %second, i64 26, i1 false)
        %value = load %T, ptr addrspace(2) %second
        %copy = getelementptr %T, ptr addrspace(1) %p, i32 1
        store %T %value, ptr addrspace(1) %copy";
    let mut bytes = [0; 56];
    run_on(globals, body, &mut bytes);
    let expected = [1, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 3, 0, 4, 0, 5, 0, 0, 0, 6, 0, 0, 0, 1, 0x87, 0, 0];
    assert_eq!(bytes[..], expected.repeat(2));
}

#[test]
fn vectors_of_pointers_reach_each_lanes_address() {
    let body = "%all = getelementptr { i8, i24 }, ptr addrspace(1) %p, <2 x i3> <i3 1, i3 0>, <2 x i32> splat (i32 1)
        %back = getelementptr i8, <2 x ptr addrspace(1)> %all, <2 x i1> <i1 true, i1 false>
        call void @llvm.masked.scatter(<2 x i8> <i8 7, i8 9>, <2 x ptr addrspace(1)> %back, <2 x i1> splat (i1 true))";
    let mut bytes = [0; 13];
    run_on("", body, &mut bytes);
    assert_eq!(bytes, [0, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 7, 0]);
}

#[test]
fn odd_widths_cost_a_shader_no_capability() {
    let body = "%odd = trunc i32 %x to i5
        %count = call i5 @llvm.ctpop(i5 %odd)
        %lanes = bitcast i5 %count to <5 x i1>
        %any = call i1 @llvm.vector.reduce.or(<5 x i1> %lanes)
        %pair = call { i32, i1 } @llvm.smul.with.overflow(i32 %x, i32 %x)
        %overflowed = extractvalue { i32, i1 } %pair, 1
        %sum = add i1 %any, %overflowed
        %y = sext i1 %sum to i32";
    let text = disassemble(compile(&shader(body)).words());
    assert_eq!(text.lines().filter(|line| line.contains("Capability")).collect::<Vec<_>>(), ["OpCapability Shader"]);
}

#[test]
fn counting_in_64_bits_costs_a_shader_no_capability() {
    let body = "br label %loop
        loop:
        %count = phi i64 [ 0, %0 ], [ %next, %loop ]
        %next = add nuw i64 %count, 1
        %limit = zext i32 %x to i64
        %done = icmp eq i64 %next, %limit
        br i1 %done, label %after, label %loop
        after:
        %index = mul i64 %count, 2
        %words = insertelement <6 x i32> zeroinitializer, i32 %x, i64 %index
        %doubles = bitcast <6 x i32> %words to <3 x double>
        %floats = fptrunc <3 x double> %doubles to <3 x float>
        %float = extractelement <3 x float> %floats, i64 %count
        %y = bitcast float %float to i32";
    let text = disassemble(compile(&shader(body)).words());
    assert!(text.contains("Float64") && !text.contains("Int64"), "{text}");

    let index_only = "%index = zext i32 %x to i64\n%y = extractelement <2 x i32> <i32 5, i32 6>, i64 %index";
    assert!(!disassemble(compile(&shader(index_only)).words()).contains("Int64"));
}

#[test]
fn what_is_past_a_limit_is_refused_in_place() {
    assert_refused("ptr %p", "%y = load <4096 x i2>, ptr %p", "limit of 4096 bits");
    assert_refused("ptr %p", "%y = load [4000000000 x i24], ptr %p", "limit of 1048576 instructions");
    assert_refused(
        "ptr addrspace(1) %p",
        "%y = atomicrmw add ptr addrspace(1) %p, i128 1 monotonic",
        "no atomic operations on `i128`",
    );
    assert_refused("i128 %x", "%y = bitcast i128 %x to fp128", "fp128");
}
