//! Bitcode gives the module that its text gives, and a damaged file gives an error.

use spvd_queries::{Build, Compiler, Diagnostic, Request};
use spvd_tests::{compile, tools};

use crate::reader::build;

const EVERYTHING: &str = include_str!("everything.ll");

/// What LLVM 9 cannot read.
const RECENT: &str = r#"
target triple = "spirv64"
@table = addrspace(1) global [4 x i32] zeroinitializer
define spir_kernel void @recent(ptr addrspace(1) captures(none) initializes((0, 4), (8, 12)) %out,
                                i32 range(i32 0, 9) %a, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image) {
  %frozen = freeze i32 %a
  %joined = or disjoint i32 %frozen, 16
  %wide = zext nneg i32 %joined to i64
  %narrow = trunc nuw nsw i64 %wide to i16
  %real = uitofp nneg i16 %narrow to float
  %lanes = insertelement <2 x float> splat (float 2.0), float %real, i32 0
  %cell = getelementptr nusw nuw i8, ptr addrspace(1) %out, i64 %wide
  store <2 x float> %lanes, ptr addrspace(1) %cell
  %old = atomicrmw uinc_wrap ptr addrspace(1) getelementptr inbounds inrange(-4, 8) (i8, ptr addrspace(1) @table, i64 4), i32 %a monotonic, align 8
  store i32 poison, ptr addrspace(1) %out
  ret void
}"#;

const KERNEL: &str = "struct Pair { int a; float b; };
float scale(struct Pair pair) { return pair.a * pair.b; }
kernel void run(global float *out, int n) {
  for (int i = 0; i < n; i++) { struct Pair pair = { i, 0.5f }; out[i] = sin(scale(pair)); }
}";

const SHADER: &str = "[[vk::binding(0)]] RWStructuredBuffer<float> cells;
[numthreads(4, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
  for (uint i = 0; i < id.x; i++) cells[id.x] += (float)i * (float)(int)id.y;
}";

fn assemble(ir: &str) -> Vec<u8> {
    tools::pipe(&mut tools::command("llvm-as-22"), ir.as_bytes())
}

fn clang(name: &str, flags: &[&str], source: &str) -> Vec<u8> {
    tools::pipe(tools::command(name).args(flags).args(["-w", "-o", "-", "-"]), source.as_bytes())
}

fn build_with_lines(bytes: Vec<u8>) -> Result<Vec<u32>, Vec<Diagnostic>> {
    let (mut compiler, mut request) = (Compiler::new(), Request::new(["input"]));
    request.options.debug_lines = true;
    compiler.set_source("input", bytes);
    compiler.build(&request).result.map(|module| module.words().to_vec())
}

#[test]
fn every_record_reads_as_its_disassembly_does() {
    for (version, ir) in [(9, EVERYTHING), (22, EVERYTHING), (22, RECENT)] {
        let bitcode = tools::pipe(&mut tools::command(&format!("llvm-as-{version}")), ir.as_bytes());
        let text = tools::pipe(&mut tools::command(&format!("llvm-dis-{version}")), &bitcode);
        assert_eq!(build(bitcode).unwrap(), compile(str::from_utf8(&text).unwrap()).words(), "LLVM {version}");
    }
}

#[test]
fn each_clang_gives_one_module_as_bitcode_and_as_text() {
    let prelude = format!("-I{}", tools::workspace().join("docs/examples/shaders/prelude").display());
    let kernel = (&["-x", "cl", "--target=spir64", "-emit-llvm"][..], KERNEL);
    let shader = (&["-x", "hlsl", "--target=spirv-unknown-vulkan1.3-compute", &prelude][..], SHADER);
    for (name, (language, source)) in
        [("clang-15", kernel), ("clang-19", kernel), ("clang-23", kernel), ("clang-22", shader), ("clang-23", shader)]
    {
        for level in ["-O0", "-O2"] {
            let [bitcode, text] = ["-emit-llvm-bc", "-emit-llvm"]
                .map(|form| clang(name, &[language, &[level, "-g", "-c", "-Xclang", form]].concat(), source));
            assert!(bitcode.starts_with(b"BC"));
            assert_eq!(build_with_lines(bitcode).unwrap(), build_with_lines(text).unwrap(), "{name} {level}");
        }
    }
}

#[test]
fn a_large_file_reads_alike_on_any_number_of_threads() {
    let source = (0..400).map(|n| {
        KERNEL.replace("Pair", &format!("P{n}")).replace("scale", &format!("s{n}")).replace("run", &format!("k{n}"))
    });
    let bitcode = clang(
        "clang-19",
        &["-x", "cl", "--target=spir64", "-O0", "-g", "-c", "-emit-llvm"],
        &source.collect::<String>(),
    );
    assert!(bitcode.len() > 128 << 10);
    let [one, four] = [1, 4].map(|threads: usize| {
        let (mut compiler, mut request) = (Compiler::new(), Request::new(["input"]));
        request.options.debug_info = true;
        compiler.set_threads(threads.try_into().unwrap());
        compiler.set_source("input", &*bitcode);
        compiler.build(&request).result.unwrap()
    });
    assert!(one.words() == four.words());
}

#[test]
fn a_wrapper_and_padding_change_nothing() {
    let bitcode = assemble(RECENT);
    let header = [0x0B17_C0DE, 0, 20, bitcode.len() as u32, 0].map(u32::to_le_bytes).concat();
    let expected = build(bitcode.clone()).unwrap();
    assert_eq!(build([&header[..], &bitcode, &[0; 12]].concat()).unwrap(), expected);
    assert_eq!(build([&bitcode[..], b"\n\n"].concat()).unwrap(), expected);
}

#[test]
fn a_function_is_not_lowered_again_when_its_numbers_move() {
    let edited = format!(
        "@new = addrspace(1) global [5 x i8] c\"moved\"
        define i16 @first(i16 %x) \"new\"=\"group\" {{ ret i16 9, !hint !{{!\"new\"}} }}\n{EVERYTHING}"
    );
    let mut compiler = Compiler::new();
    let mut rebuild = |ir: &str| -> Build {
        compiler.set_source("t.bc", assemble(&ir.replace("target triple = \"spir64\"", "")));
        compiler.build(&Request::new(["t.bc"]))
    };
    assert!(rebuild(EVERYTHING).executed.lower > 4);
    let warm = rebuild(&edited);
    assert_eq!(warm.executed.lower, 1);
    assert_eq!(
        warm.result.unwrap().words(),
        build(assemble(&edited.replace("target triple = \"spir64\"", ""))).unwrap()
    );
}

#[test]
fn a_diagnostic_names_the_function_and_shows_the_instruction() {
    let ir = "define void @f(ptr %callee) { call void %callee(i32 7)\n ret void }";
    let error = &build(assemble(ir)).unwrap_err()[0];
    assert_eq!((&*error.file, error.line), ("t.ll", 1));
    assert!(error.message.ends_with("; in `@f`, at `call void %callee(i32 7)`"), "{error}");

    let source = "kernel void run(global int *out) {\n  *out = 1;\n  __asm__(\"nop\");\n}";
    let error =
        &build(clang("clang-22", &["-x", "cl", "--target=spir64", "-g", "-c", "-emit-llvm"], source)).unwrap_err()[0];
    assert!(error.file.ends_with("<stdin>") && (error.line, error.column) == (3, 3), "{error}");
    assert!(error.message.contains("inline assembly") && error.message.contains("in `@"), "{error}");
}

#[test]
fn a_file_that_is_cut_short_says_so() {
    let bitcode = assemble(EVERYTHING);
    for length in (4..bitcode.len()).step_by(7) {
        assert_eq!(build(&bitcode[..length]).unwrap_err()[0].message, "this bitcode is cut short", "{length} bytes");
    }
}

#[test]
fn a_damaged_file_is_no_internal_error() {
    let (bitcode, mut random) = (assemble(EVERYTHING), fastrand::Rng::with_seed(1));
    let mut noticed = 0;
    for _ in 0..400 {
        let mut damaged = bitcode.clone();
        damaged[random.usize(4..bitcode.len())] ^= 1 << random.u8(..8);
        for error in build(damaged).err().unwrap_or_default() {
            assert!(!error.message.contains("internal error"), "{error}");
            noticed += usize::from(error.message.contains("this bitcode is damaged"));
        }
    }
    assert!(noticed > 50, "{noticed}");
}

#[test]
fn a_small_file_that_stands_for_a_huge_text_is_refused() {
    // Text cannot say this briefly, but `opt` builds it: a constant that holds the one before it twice, 21 times over.
    let mut ir = "%t0 = type { i8 }\n".to_owned();
    let mut body = "%v0 = insertvalue %t0 undef, i8 1, 0\n".to_owned();
    for (inner, outer) in (0..21).zip(1..) {
        ir += &format!("%t{outer} = type {{ %t{inner}, %t{inner} }}\n");
        body += &format!("%h{outer} = insertvalue %t{outer} undef, %t{inner} %v{inner}, 0\n");
        body += &format!("%v{outer} = insertvalue %t{outer} %h{outer}, %t{inner} %v{inner}, 1\n");
    }
    ir += &format!("define %t21 @f() {{ {body} ret %t21 %v21 }}");
    let bitcode = tools::pipe(tools::command("opt-22").args(["-passes=instsimplify", "-o", "-"]), ir.as_bytes());
    assert!(build(bitcode).unwrap_err()[0].message.ends_with("bytes as text, the limit"));
}
