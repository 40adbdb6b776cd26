//! Targets, names, lines and disassembly.

use spvd_queries::{Compiler, Options, Request};
use spvd_tests::{assemble, compile, compile_with, disassemble};

const SHADER: &str = r#"define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,2,1" { ret void }"#;
const KERNEL: &str = "define spir_kernel void @main(i32 %count) { ret void }";

fn options(set: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    set(&mut options);
    options
}

#[test]
fn the_triple_or_the_option_decides_the_target() {
    let cases = [
        ("spir", None, KERNEL, "Physical32", 0),
        ("spirv64-unknown-unknown", None, KERNEL, "Physical64", 0),
        ("spirv32v1.2-unknown-unknown", None, KERNEL, "Physical32", 2),
        ("spirv-unknown-unknown", None, KERNEL, "Physical64", 0),
        ("", Some("spv1.5"), KERNEL, "Physical64", 5),
        ("", None, SHADER, "Logical", 6),
        ("spirv-unknown-vulkan1.1-compute", None, SHADER, "Logical", 3),
        ("spirv1.5-unknown-vulkan1.3-compute", None, SHADER, "Logical", 5),
        ("spirv1.6-unknown-vulkan1.3-compute", Some("vulkan1.2"), SHADER, "Logical", 5),
    ];
    for (triple, env, ir, addressing, minor) in cases {
        let options = options(|options| options.target_env = env.map(|env| env.parse().unwrap()));
        let module = compile_with(&format!("target triple = \"{triple}\"\n{ir}"), options);
        assert_eq!(module.words()[1], 0x1_0000 | minor << 8, "{triple}");
        assert!(disassemble(module.words()).contains(&format!("OpMemoryModel {addressing}")), "{triple}");
    }
}

#[test]
fn what_the_target_lacks_is_refused_where_it_is_used() {
    let mut compiler = Compiler::new();
    let ir = "declare i32 @_Z17sub_group_shufflejj(i32, i32)\ndefine i32 @f(i32 %x) {
        %y = call i32 @_Z17sub_group_shufflejj(i32 %x, i32 0) ret i32 %y }";
    compiler.set_source("k.ll", ir);
    let mut request = Request::new(["k.ll"]);
    request.options.target_env = "opencl2.1".parse().ok();
    let diagnostic = compiler.build(&request).result.unwrap_err()[0].to_string();
    assert_eq!(diagnostic, "k.ll:3:9: error: this needs SPIR-V 1.3, but the target has SPIR-V 1.0");
}

#[test]
fn an_opencl_version_refuses_what_its_validator_would() {
    let refusal = |env: &str, ir: &str| {
        let (mut compiler, mut request) = (Compiler::new(), Request::new(["k.ll"]));
        compiler.set_source("k.ll", ir);
        request.options.target_env = env.parse().ok();
        compiler.build(&request).result.err().map(|diagnostics| diagnostics[0].message.clone())
    };
    let atomic = "define void @f(ptr addrspace(1) %p) { atomicrmw add ptr addrspace(1) %p, i64 1 monotonic ret void }";
    assert!(refusal("opencl2.2", atomic).unwrap().contains("Int64Atomics"));
    assert_eq!([refusal("opencl3.0", atomic), refusal("spv1.0", atomic)], [None, None]);
    let typed_image = r#"define void @f(target("spirv.Image", i32, 1, 0, 0, 0, 0, 0, 0) %image) { ret void }"#;
    assert!(refusal("opencl1.2", typed_image).unwrap().contains("no type like"));
}

#[test]
fn stripping_removes_names_from_the_words_only() {
    let (named, stripped) = (compile(KERNEL), compile_with(KERNEL, options(|options| options.strip = true)));
    assert!(named.disassemble().contains("OpName") && !stripped.disassemble().contains("OpName"));
    assert_eq!(stripped.reflection().entry_points[0].arguments[0].name.as_deref(), Some("count"));
}

#[test]
fn debug_locations_become_lines_on_request() {
    let ir = r#"define i32 @f(i32 %x) !dbg !1 {
          %y = add i32 %x, 1, !dbg !2
          %z = mul i32 %y, 3
          ret i32 %z, !dbg !DILocation(line: 9, scope: !1)
        }
        !0 = !DIFile(filename: "f.cl", directory: "src")
        !1 = distinct !DISubprogram(name: "f", file: !0, line: 6)
        !2 = !DILocation(line: 7, column: 12, scope: !1)"#;
    assert!(!compile(ir).disassemble().contains("OpLine"));
    let text = compile_with(ir, options(|options| options.debug_lines = true)).disassemble();
    let file = text.lines().find_map(|line| line.strip_suffix(" = OpString \"src/f.cl\"")).unwrap();
    let lines: Vec<&str> = text.lines().filter(|line| line.contains("Line")).collect();
    assert_eq!(lines, [&format!("OpLine {file} 7 12"), "OpNoLine", &format!("OpLine {file} 9 0")]);
}

#[test]
fn the_disassembly_assembles_to_the_same_module() {
    let module = compile(
        r#"@floats = addrspace(1) global { half, half, float, float, float, double, i64 }
             { half 0xH0001, half 0xH7E01, float 0.1, float -inf, float -0.0, double 0x7FF0000000000123, i64 -2 }
           @"a \22name\22\5C" = addrspace(1) global ptr addrspace(1) getelementptr (i16, ptr addrspace(1) @floats, i64 1)
           define float @f(float %x, i64 %n) {
             switch i64 %n, label %a [ i64 4294967296, label %b ]
           a: %y = call float @llvm.sqrt.f32(float %x)
             %z = fadd nnan ninf float %y, %y
             store volatile float %z, ptr addrspace(1) @floats, align 4
             br label %b
           b: ret float %x
           }"#,
    );
    let assembled = assemble(&module.disassemble(), "spv1.0");
    // spirv-as numbers ids afresh, so both go through it.
    assert_eq!(assembled, assemble(&disassemble(module.words()), "spv1.0"));
}
