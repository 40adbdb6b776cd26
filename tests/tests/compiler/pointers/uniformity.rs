//! Which indices into arrays of resources are non-uniform.

use spvd_queries::{Compiler, Module, Options, Request};
use spvd_tests::{compile, compile_with};

use super::{count, shader};

const TOUCH: &str = "  %h = call WORDS @bind.words(i32 1, i32 0, i32 8, i32 %k, ptr null)
  %at = call REF @at.words(WORDS %h, i32 0)
  store i32 1, REF %at";
const MARK: &str = "call i32 @llvm.spv.resource.nonuniformindex(i32 %i)";

/// A shader that runs `body` on the value `%n`, which `source` gives.
fn indexing(source: &str, body: &str) -> String {
    shader(&format!(
        "@kept = internal addrspace(10) global i32 0
define i32 @same(i32 %k) {{\n ret i32 %k\n}}
define i32 @made(i32 %i) {{\n %n = {source}\n ret i32 %n\n}}
define void @touch(i32 %k) {{\n{TOUCH}\n ret void\n}}
define void @main() #0 {{
  %local = alloca [4 x i32]
  %i = call i32 @llvm.spv.thread.id.i32(i32 0)
  %n = {source}
  {body}
  ret void
}}"
    ))
}

fn is_non_uniform(module: &Module) -> bool {
    let found =
        [" NonUniform\n", "ShaderNonUniform", "StorageBufferArrayNonUniformIndexing"].map(|it| count(module, it));
    assert!(found == [0; 3] || found == [1; 3], "{found:?}");
    found[0] == 1
}

#[test]
fn the_mark_reaches_an_index_by_every_way_and_costs_nothing_when_absent() {
    let chain: String = (0..300).map(|n| format!("%v{} = add i32 %v{n}, %i\n", n + 1)).collect();
    let ways = [
        "%k = call i32 @llvm.umin.i32(i32 %n, i32 7)",
        "%v = insertelement <2 x i32> zeroinitializer, i32 %n, i32 0\n %k = extractelement <2 x i32> %v, i32 %i",
        "%c = icmp eq i32 %n, 0\n %k = select i1 %c, i32 1, i32 2",
        "%k = call i32 @same(i32 %n)",
        "%k = call i32 @made(i32 %i)",
        "store i32 %n, ptr addrspace(10) @kept\n %k = load i32, ptr addrspace(10) @kept",
        "%slot = getelementptr i32, ptr %local, i32 %i\n store i32 %n, ptr %slot\n %k = load i32, ptr %local",
        &format!("%v0 = add i32 %n, 1\n{chain}%k = add i32 %v300, 1"),
    ];
    let bodies = ways.map(|way| format!("{way}\n{TOUCH}"));
    for body in bodies.iter().map(String::as_str).chain(["call void @touch(i32 %n)"]) {
        let mut oldest = Options::default();
        oldest.target_env = Some("vulkan1.1".parse().unwrap());
        assert!(is_non_uniform(&compile_with(&indexing(MARK, body), oldest)), "{body}");
        assert!(!is_non_uniform(&compile(&indexing("add i32 %i, 1", body))), "{body}");
    }
}

#[test]
fn a_mark_that_stays_in_its_function_leaves_other_indices_alone() {
    assert!(!is_non_uniform(&compile(&indexing(MARK, "call void @touch(i32 %i)"))));
}

#[test]
fn marking_an_argument_changes_a_warm_callee_as_it_does_a_clean_one() {
    let mut compiler = Compiler::new();
    for argument in ["%i", "%n", "%i"] {
        let ir = indexing(MARK, &format!("call void @touch(i32 {argument})"));
        compiler.set_source("test.ll", &*ir);
        let warm = compiler.build(&Request::new(["test.ll"])).result.unwrap();
        assert_eq!(warm.words(), compile(&ir).words());
        assert_eq!(is_non_uniform(&warm), argument == "%n");
    }
}
