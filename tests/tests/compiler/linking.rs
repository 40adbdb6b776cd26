//! Several files as one module.

use spvd_queries::{Build, Compiler, Request};
use spvd_tests::{disassemble, opencl, validate};

const MAIN: &str = "declare i32 @value()
    define spir_kernel void @main(ptr addrspace(1) %out) { %x = call i32 @value() store i32 %x, ptr addrspace(1) %out ret void }";

fn link(sources: &[&str], libraries: &[&str]) -> Build {
    let mut compiler = Compiler::new();
    let mut add = |prefix: &str, texts: &[&str]| {
        let names: Vec<String> = (0..texts.len()).map(|n| format!("{prefix}{n}.ll")).collect();
        names.iter().zip(texts).for_each(|(name, &text)| _ = compiler.set_source(name, text));
        names
    };
    let mut request = Request::new(add("source", sources));
    request.libraries = add("library", libraries);
    compiler.build(&request)
}

fn result_of(sources: &[&str]) -> u32 {
    let module = link(sources, &[]).result.unwrap();
    validate(module.words(), "spv1.0");
    let mut out = [0u32];
    opencl::run(module.words(), "main", 1, &mut [opencl::Argument::buffer(&mut out)]);
    out[0]
}

fn value(linkage: &str, result: u32) -> String {
    format!("define {linkage} i32 @value() {{ ret i32 {result} }}")
}

#[test]
fn the_first_of_the_strongest_definitions_wins() {
    assert_eq!(result_of(&[&value("weak", 1), MAIN, &value("", 2), &value("linkonce_odr", 3)]), 2);
    assert_eq!(result_of(&[&value("linkonce", 1), &value("weak", 2), &value("weak", 3), MAIN]), 2);
    assert_eq!(result_of(&[&value("internal", 1), &value("available_externally", 2), &value("linkonce", 3), MAIN]), 3);
}

#[test]
fn variables_link_and_internal_names_stay_apart() {
    let user = "@shared = external addrspace(1) global i32
        @own = internal addrspace(1) global i32 1
        declare i32 @other()
        define i32 @value() {
          %a = load i32, ptr addrspace(1) @shared  %b = load i32, ptr addrspace(1) @own  %c = call i32 @other()
          %ab = add i32 %a, %b  %abc = add i32 %ab, %c  ret i32 %abc
        }";
    let owner = "@shared = addrspace(1) global i32 100
        @own = internal addrspace(1) global i32 20
        define i32 @other() { %x = load i32, ptr addrspace(1) @own ret i32 %x }";
    assert_eq!(result_of(&[MAIN, user, owner]), 121);
}

#[test]
fn conflicts_are_reported_at_both_places() {
    let cases = [
        (value("", 1), format!("\n{}", value("", 2)), "is defined twice"),
        (value("", 1), "\ndeclare float @value()".to_owned(), "has different types"),
        (value("", 1), "\n@value = external global i32".to_owned(), "has different types"),
    ];
    for (first, second, message) in cases {
        let diagnostic = link(&[&first, &second], &[]).result.unwrap_err()[0].to_string();
        assert!(diagnostic.starts_with("source1.ll:2:1") && diagnostic.ends_with("source0.ll:1:1"), "{diagnostic}");
        assert!(diagnostic.contains(message), "{diagnostic}");
    }
    let triples = link(&["target triple = \"spir\""], &["target triple = \"spir64\""]).result.unwrap_err();
    assert!(triples[0].file == "library0.ll" && triples[0].message.contains("source0.ll:1:17"));
}

#[test]
fn a_library_is_linked_only_as_far_as_it_is_used() {
    let library = value("", 1) + " define spir_kernel void @unused() { call void asm \"\", \"\"() ret void }";
    let build = link(&[MAIN], &[&library]);
    assert_eq!(build.executed.lower, 2);
    assert!(!disassemble(build.result.unwrap().words()).contains("unused"));
}

#[test]
fn a_shared_library_is_parsed_and_lowered_once() {
    let mut compiler = Compiler::new();
    let requests = ["a.ll", "b.ll", "c.ll"].map(|name| {
        compiler.set_source(name, MAIN);
        let mut request = Request::new([name]);
        request.libraries.push("library.ll".to_owned());
        request
    });
    let mut build_all = |library: String| {
        compiler.set_source("library.ll", library);
        requests
            .each_ref()
            .map(|request| compiler.build(request).executed)
            .map(|executed| (executed.parse, executed.lower))
    };
    assert_eq!(build_all(value("", 1)), [(3, 2), (2, 1), (2, 1)]);
    assert_eq!(build_all(value("", 2)), [(1, 1), (0, 0), (0, 0)]);
}

#[test]
fn an_alias_defines_its_name_for_other_files() {
    let alias = "@value = alias i32 (), ptr @inner define internal i32 @inner() { ret i32 2 }";
    assert_eq!(result_of(&[MAIN, alias]), 2);
    assert_eq!(result_of(&[&value("weak", 1), MAIN, alias]), 2);
    let user = "@cell = external addrspace(1) global i32
        define i32 @value() { %x = load i32, ptr addrspace(1) @cell ret i32 %x }";
    let owner = "@inner = internal addrspace(1) global i32 7 @cell = alias i32, ptr addrspace(1) @inner";
    assert_eq!(result_of(&[MAIN, user, owner]), 7);

    let refusal = |sources: &[&str]| link(sources, &[]).result.unwrap_err().remove(0).message;
    assert!(refusal(&[alias, &value("", 1)]).contains("defined twice"));
    assert!(refusal(&[&alias.replace("= alias", "= weak alias"), &value("", 1)]).contains("cannot override"));
    let part = owner.replace("ptr addrspace(1) @inner", "getelementptr (i8, ptr addrspace(1) @inner, i32 2)");
    assert!(refusal(&[user, &part]).contains("alias of an expression"));
}

#[test]
fn an_array_links_as_c_declares_and_clang_defines_it() {
    let user = |length: u32| {
        format!(
            "@table = external addrspace(2) constant [{length} x i32]
            define i32 @value() {{
              %at = getelementptr [{length} x i32], ptr addrspace(2) @table, i32 0, i32 1
              %x = load i32, ptr addrspace(2) %at ret i32 %x
            }}"
        )
    };
    let whole = "@table = addrspace(2) constant [2 x i32] [i32 4, i32 5]";
    let short =
        "@table = addrspace(2) constant <{ i32, i32, [18 x i32] }> <{ i32 1, i32 6, [18 x i32] zeroinitializer }>";
    assert_eq!(result_of(&[MAIN, &user(0), whole]), 5);
    assert_eq!(result_of(&[MAIN, &user(20), short]), 6);
    for owner in [whole, short] {
        assert!(link(&[&user(30), owner], &[]).result.unwrap_err()[0].message.contains("has different types"));
    }
}

#[test]
fn a_linked_definition_wins_over_a_builtin() {
    for name in ["_Z3absi", "_Z4signi"] {
        let user =
            format!("declare i32 @{name}(i32) define i32 @value() {{ %x = call i32 @{name}(i32 -3) ret i32 %x }}");
        let owner = format!("define i32 @{name}(i32 %x) {{ ret i32 8 }}");
        assert_eq!(result_of(&[MAIN, &user, &owner]), 8);

        let (mut compiler, request) = (Compiler::new(), Request::new(["source0.ll", "source1.ll"]));
        compiler.set_source("source0.ll", user.as_str());
        for other in ["", &owner, ""] {
            compiler.set_source("source1.ll", other);
            let [warm, clean] = [compiler.build(&request), link(&[&user, other], &[])]
                .map(|build| build.result.map(|module| module.words().to_vec()));
            assert_eq!(warm, clean);
        }
    }
}

fn text_of(sources: &[&str]) -> String {
    let module = link(sources, &[]).result.unwrap();
    validate(module.words(), "spv1.6");
    disassemble(module.words())
}

fn fault_of(sources: &[&str]) -> String {
    link(sources, &[]).result.unwrap_err()[0].message.clone()
}

#[test]
fn a_definition_that_yields_is_neither_inlined_nor_folded() {
    let hook =
        |linkage, value| format!("define {linkage} void @hook(ptr %p) {{ store i32 {value}, ptr %p  ret void }}");
    let shader = hook("linkonce", 111)
        + r#" @out = addrspace(3) global i32 undef
        define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
          %a = alloca i32  call void @hook(ptr %a)  %v = load i32, ptr %a  store i32 %v, ptr addrspace(3) @out  ret void }"#;
    let text = text_of(&[&shader, &hook("", 222)]);
    assert!(text.contains("222") && !text.contains("111"), "{text}");

    let sampler = r#"@s = weak addrspace(2) constant i32 16
        declare target("spirv.Sampler") @__translate_sampler_initializer(i32)
        define target("spirv.Sampler") @get() { %v = load i32, ptr addrspace(2) @s
          %s = call target("spirv.Sampler") @__translate_sampler_initializer(i32 %v)  ret target("spirv.Sampler") %s }"#;
    assert!(fault_of(&[sampler, "@s = addrspace(2) constant i32 39"]).contains("constant"));
}

#[test]
fn one_strong_declaration_makes_a_weak_symbol_an_import() {
    let user = |name, linkage| {
        format!(
            "@x = {linkage} addrspace(1) global i32  define ptr addrspace(1) @{name}() {{ ret ptr addrspace(1) @x }}"
        )
    };
    let (weak, strong) = (user("a", "extern_weak"), user("b", "external"));
    for files in [[&*weak, &strong], [&strong, &weak]] {
        let text = text_of(&files);
        assert!(text.contains("\"x\" Import") && !text.contains("OpConstantNull"), "{text}");
    }
}

#[test]
fn an_entry_point_is_neither_overridden_by_a_function_nor_reached_when_internal() {
    let weak = "define weak spir_kernel void @k() { ret void }";
    assert!(fault_of(&[weak, "define void @k() { ret void }"]).contains("an entry point in only one"));
    let caller = "declare void @k()  define void @f() { call void @k()  ret void }";
    assert!(text_of(&[caller, &weak.replace("weak", "internal")]).contains("\"k\" Import"));
}

#[test]
fn each_function_has_one_address_of_its_own() {
    let addresses = |files: &[&str]| text_of(files).matches("ConvertUToPtr").count();
    let own = |name| format!("define internal void @f() {{ ret void }}  @{name} = addrspace(1) global ptr @f");
    assert_eq!(addresses(&[&own("p"), &own("q")]), 2);
    let aliased = "define void @f() { ret void }  @a = alias void (), ptr @f  @p = addrspace(1) global ptr @f";
    assert_eq!(addresses(&[aliased, "declare void @a()  @q = addrspace(1) global ptr @a"]), 1);
    assert_eq!(addresses(&[&own("p").replace("@f", "@on_block_invoked")]), 1);
}

#[test]
fn any_file_or_its_layout_gives_the_pointer_width() {
    let (open, narrow) = ("target triple = \"spirv\"", "target triple = \"spir\"");
    for files in [[open, narrow], [narrow, open], [open, "target datalayout = \"e-p:32:32\""]] {
        assert!(text_of(&files).contains("Physical32"), "{files:?}");
    }
    assert!(fault_of(&[open, narrow, "target triple = \"spir64\""]).contains("must agree"));
    assert!(fault_of(&["target datalayout = \"e-p3:32:32\""]).contains("address space 3"));
}

#[test]
fn an_alias_of_a_faulty_variable_gives_its_fault_at_any_size() {
    let text = "@g = addrspace(1) global i32 0, align 3  @a = internal alias i32, ptr addrspace(1) @g
        define spir_kernel void @k() { store i32 1, ptr addrspace(1) @a  ret void }";
    let large = (0..3000).fold(text.to_owned(), |text, n| text + &format!("\ndefine void @f{n}() {{ ret void }}"));
    assert!([text, &large].iter().all(|text| fault_of(&[text]).contains("power of two")));
}

#[test]
fn a_constant_keeps_its_meaning_through_an_integer_or_when_filled_from_outside() {
    let through = "@g = addrspace(2) constant i32 7
        define i32 @value() { %q = addrspacecast ptr addrspace(2) @g to ptr addrspace(4)
          %i = ptrtoint ptr addrspace(4) %q to i64  %p = inttoptr i64 %i to ptr addrspace(4)
          %v = load i32, ptr addrspace(4) %p  ret i32 %v }";
    assert!(!text_of(&[through]).contains("UniformConstant"));
    assert_eq!(result_of(&[MAIN, through]), 7);
    let pushed = r#"@in = internal unnamed_addr addrspace(13) externally_initialized constant i32 undef
        @out = addrspace(3) global i32 undef
        define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
          %v = load i32, ptr addrspace(13) @in  store i32 %v, ptr addrspace(3) @out  ret void }"#;
    assert!(text_of(&[pushed]).contains("PushConstant"));
}
