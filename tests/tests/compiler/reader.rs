//! Every dialect of LLVM IR reads alike, and what is wrong gets a located message.

use spvd_queries::{Compiler, Diagnostic, Request};
use spvd_tests::compile;

pub fn build(bytes: impl AsRef<[u8]> + Into<Vec<u8>>) -> Result<Vec<u32>, Vec<Diagnostic>> {
    let mut compiler = Compiler::new();
    compiler.set_source("t.ll", bytes);
    compiler.build(&Request::new(["t.ll"])).result.map(|module| module.words().to_vec())
}

/// Asserts that the first diagnostic says `message`, at the place that `«` marks.
#[track_caller]
pub fn assert_refused(marked: &str, message: &str) {
    let before = &marked[..marked.find('«').unwrap()];
    let place = (before.split('\n').count() as u32, before.rsplit('\n').next().unwrap().chars().count() as u32 + 1);
    let diagnostics = build(marked.replace('«', "")).expect_err(marked);
    let first = &diagnostics[0];
    assert!(first.message.contains(message) && (first.line, first.column) == place, "{marked}\n{first}");
}

const SAVED: &str = "; naïve\ndefine i32 @f(i32 %x) {\n  %y = add i32 %x, 1 ; one\n  ret i32 %y\n}\n";

#[test]
fn how_a_file_is_saved_changes_nothing() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{SAVED}").encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>()
    };
    let variants = [
        SAVED.replace('\n', "\r\n").into_bytes(),
        SAVED.replace('\n', "\r").into_bytes(),
        format!("\u{FEFF}{SAVED}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        SAVED.chars().map(|latin1| latin1 as u8).collect(),
        b"define\ti32\n@f\n(\ni32\n%x)/* c */{%y=add i32%x,1 ret i32%y}".to_vec(),
    ];
    for variant in variants {
        assert_eq!(build(variant), build(SAVED));
    }
}

#[test]
fn a_space_that_llvm_does_not_take_is_shown() {
    assert_refused("define void @f() { ret«\u{A0}void }", r"found `\u{a0}`");
}

#[test]
fn llvm_3_reads_as_its_later_spelling_does() {
    let old = "%S = type { i32, float }
        @v = addrspace(1) global [2 x i32] [i32 1, i32 2]
        @w = alias [2 x i32] addrspace(1)* @v
        define float @f(%S* %s) nounwind readonly {
          %p = getelementptr inbounds %S* %s, i32 0, i32 1
          call void @llvm.dbg.declare(metadata !{%S* %s}, metadata !0)
          %n = load i32 addrspace(1)* getelementptr ([2 x i32] addrspace(1)* @w, i32 0, i32 1), !tbaa !0
          %x = load float* %p, align 4
          ret float %x
        }
        !0 = metadata !{metadata !\"int\", i32 1}";
    let later = "%S = type { i32, float }
        @v = addrspace(1) global [2 x i32] [i32 1, i32 2]
        define float @f(%S* %s) {
          %p = getelementptr inbounds %S, %S* %s, i32 0, i32 1
          %n = load i32, i32 addrspace(1)* getelementptr ([2 x i32], [2 x i32] addrspace(1)* @v, i32 0, i32 1)
          %x = load float, float* %p, align 4
          ret float %x
        }";
    assert_eq!(compile(old).words(), compile(later).words());
}

#[test]
fn new_and_unknown_syntax_is_read_or_skipped() {
    let new = r#"source_filename = "a.cl"
        $f = comdat any
        define dso_local range(i32 0, 5) next_year <2 x float> @f(<2 x float> nofpclass(nan) shiny(1, (2)) %0) local_unnamed_addr brand_new(3) #0 comdat !dbg !1 {
            #dbg_value(<2 x float> %0, !1, !DIExpression(DW_OP_deref), !1)
          %2 = fadd <2 x float> %0, splat (float f0x3FC00000), !unheard.of !{}
          tail call void @llvm.assume(i1 true) novel [ "align"(ptr null, i64 4), "cold"() ]
          ret <2 x float> %2
        }
        attributes #0 = { memory(argmem: read) invented=4 "key"="value" }
        !1 = distinct !DISubprogram(name: "}", flags: DIFlagA | DIFlagB)
        ^0 = module: (path: "a", hash: (0, 0))"#;
    let plain =
        "define <2 x float> @f(<2 x float> %x) { %y = fadd <2 x float> %x, <float 1.5, float 1.5> ret <2 x float> %y }";
    assert_eq!(compile(new).words(), compile(plain).words());
}

#[test]
fn faults_are_reported_where_they_stand() {
    let in_function = [
        ("%y = add i32 %x, «%z ret i32 %y", "`%z` is not defined"),
        ("br label «%nowhere", "`%nowhere` is not defined"),
        ("%y = call i32 «@g() ret i32 %y", "`@g` is not defined"),
        ("%y = alloca «%T ret i32 0", "`%T` is not defined"),
        ("ret i32 0, !dbg «!4", "`!4` is not defined"),
        ("%y = add i32 %x, 1\n«%y = add i32 %x, 2 ret i32 %y", "`%y` is defined twice"),
        ("%y = fadd float «%x, 1.0 ret i32 0", "`%x` has type `i32`, but is used as `float`"),
        ("%y = fadd «i32 %x, %x ret i32 0", "expected floats"),
        ("%y = add i32 %x, «1.5 ret i32 0", "not a value of type `i32`"),
        ("%y = zext «i32 %x to i16 ret i32 0", "`zext` cannot turn `i32` into `i16`"),
        ("ret «void", "expected `i32`"),
        ("%y = extractvalue { i32 } undef, «1 ret i32 0", "has no member 1"),
        ("%y = getelementptr «{ i8, i8 }, ptr null, i32 0, i1 1 ret i32 0", "index 2 names no member"),
        ("%y = add i32 %x, 1\n«next: ret i32 0", "a terminator"),
        ("call void @llvm.donothing()\n«frobnicate\nret i32 0", "expected an instruction"),
        ("switch i32 %x, label %a [ i32 1, label %a «i32 1, label %a ] a: ret i32 0", "different integer constant"),
        ("e: «br label %e", "entry block"),
        ("br label %a a: «%p = phi i32 [ 1, %0 ], [ 2, %a ] ret i32 %p", "does not branch here"),
        ("br label %a a: «%p = phi i32 [ 1, %0 ] br label %a", "no value for a block"),
        ("br label %a a: %y = add i32 %x, 1 «%p = phi i32 [ 1, %0 ] ret i32 %p", "at the top of a block"),
        ("«%y = add i32 %z, 1 %z = add i32 %x, 1 ret i32 %y", "does not dominate"),
        ("br i1 true, label %a, label %b a: %y = add i32 %x, 1 br label %b b: «ret i32 %y", "does not dominate"),
    ];
    for (body, message) in in_function {
        assert_refused(&format!("\ndefine i32 @f(i32 %x) {{\n{body}\n}}"), message);
    }
    assert_refused("declare void @f()\n«@f = global i8 0", "`@f` is defined twice; the other is at t.ll:1:1");
    assert_refused("«%A = type { [2 x %B] } %B = type { %A }", "contains itself");
    assert_refused("@a = addrspace(1) global [2 x i8] «[i8 1]", "has 2 members");
    assert_refused("define void @f() {\n  ret void«\n", "expected `}`");
}

#[test]
fn one_run_reports_several_errors_and_no_echoes() {
    let ir = "@g = global i8 1.0\ndefine void @f() {\n  %a = add i32 1\n  %b = add i32 %a, 1\n  store i8 1, ptr @h\n  ret void\n}";
    let lines: Vec<u32> = build(ir).unwrap_err().iter().map(|diagnostic| diagnostic.line).collect();
    assert_eq!(lines, [1, 4, 5]);
}

#[test]
fn a_diagnostic_shows_its_line() {
    let rendered = build("define void @f() {\n  br label %gone\n}").unwrap_err()[0].render(false);
    let expected = "error: `%gone` is not defined\n --> t.ll:2:12\n  |\n2 |   br label %gone\n  |            ^^^^^";
    assert_eq!(rendered, expected);
}

#[test]
fn what_spirv_cannot_express_is_named() {
    let cases = [
        ("«call void asm sideeffect \"nop\", \"\"() ret void", "inline assembly"),
        ("«call void %p() ret void", "an indirect call"),
        ("«%x = fadd fp128 0xL00000000000000000000000000000000, undef ret void", "fp128"),
        (
            "«invoke void @f(ptr %p) to label %a unwind label %b a: ret void b: %e = landingpad i32 cleanup resume i32 %e",
            "exception",
        ),
        ("«call void @f(i32 1) ret void", "does not match the type of `@f`"),
    ];
    for (body, message) in cases {
        assert_refused(&format!("define void @f(ptr %p) {{ {body} }}"), message);
    }
    assert_refused("«module asm \"nop\"", "assembly");
}

#[test]
fn variables_that_spirv_cannot_declare_are_refused() {
    assert_refused("«@input = addrspace(7) global i32 1", "cannot have an initializer");
    let located = r#"«@v = addrspace(10) global i32 0, !spirv.Decorations !{!{i32 30, i32 0}}
        define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" { store i32 1, ptr addrspace(10) @v ret void }"#;
    assert_refused(located, "cannot have the decoration Location");
    let masked =
        "define void @f(float %x) { «%y = fadd float %x, %x, !spirv.Decorations !{!{i32 40, i32 255}} ret void }";
    assert_refused(masked, "cannot have these operands");
    let two_blocks = "%a = load i32, ptr addrspace(13) @a  %b = load i32, ptr addrspace(13) @b  %x = add i32 %a, %b";
    let cbuffer = r#"target("spirv.VulkanBuffer", <{ half, i32 }>, 2, 0)"#;
    let misaligned = format!(
        "%h = call {cbuffer} @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
         %p = call ptr addrspace(12) @llvm.spv.resource.getpointer({cbuffer} %h, i32 1)
         %x = load i32, ptr addrspace(12) %p"
    );
    for (body, message) in [(two_blocks, "one block of push constants"), (&misaligned, "aligned to 4")] {
        let ir = format!(
            r#"@a = external addrspace(13) global i32  @b = external addrspace(13) global i32  @out = addrspace(10) global i32 0
            define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {{
              {body}  store i32 %x, ptr addrspace(10) @out  ret void
            }}"#
        );
        let diagnostic = &build(ir).unwrap_err()[0];
        assert!(diagnostic.message.contains(message), "{diagnostic}");
    }
}

#[test]
fn a_file_given_by_mistake_is_recognised() {
    assert_refused("target triple = «\"x86_64-pc-linux-gnu\"", "this IR is for `x86_64`");
    assert_refused("target triple = «\"nvptx64-nvidia-cuda\"", "this IR is for `nvptx64`");
    assert_refused("«kernel void f(global int *p) { *p = 1; }", "not LLVM IR");
    assert_refused("«#include <hlsl.h>\n#define N 4\n[numthreads(1,1,1)] void main() {}", "not LLVM IR");
    for (bytes, what) in [(compile("").bytes(), "SPIR-V binary"), (b"BC\xC0\xDE\x35\x14", "bitcode")] {
        assert!(build(bytes).unwrap_err()[0].message.contains(what));
    }
}

#[test]
fn a_misspelt_keyword_that_would_change_the_meaning_is_refused() {
    assert_refused("define «spir_kernal void @k() { ret void }", "`spir_kernel`");
    assert_refused("@h = «adrspace(1) global i32 0", "`global` or `constant`");
    assert_eq!(build("define cc 76 void @k() { ret void }"), build("define spir_kernel void @k() { ret void }"));
}

#[test]
fn a_message_names_a_wrong_encoding() {
    let message = |bytes: &[u8]| build(bytes).unwrap_err().remove(0).message;
    assert!(message(b"@s = constant [1 x i8] c\"\xE9\"").contains("not UTF-8"));
    assert!(message(&SAVED.bytes().flat_map(|byte| [0, byte]).collect::<Vec<u8>>()).contains("not in UTF-8"));
    assert!(message("@a = global i32 0\n\u{FEFF}@b = global i32 0".as_bytes()).contains("\\u{feff}"));
}
