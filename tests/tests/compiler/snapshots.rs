//! Small whole modules, whose snapshots show in review what a change does to the output, and the IR between passes.
//!
//! `INSTA_UPDATE=always` rewrites the snapshots.

use std::fs;

use spvd_queries::{Compiler, Pass, Request};
use spvd_tests::{compile, disassemble, tools};

fn print_after(pass: &str, ir: &str) -> String {
    let mut compiler = Compiler::new();
    compiler.set_source("test.ll", ir);
    let printed = compiler.print_after(&Request::new(["test.ll"]), pass.parse().unwrap());
    printed.unwrap_or_else(|errors| panic!("{ir}\n{}", errors[0]))
}

#[test]
fn small_modules_are_as_their_snapshots_show() {
    insta::glob!("modules/*.ll", |path| {
        let module = compile(&fs::read_to_string(path).unwrap());
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!("module", disassemble(module.words()));
        });
    });
}

#[test]
fn what_is_printed_of_real_shaders_reads_back_after_every_pass() {
    for name in ["particles.compute.optimised.ll", "mesh.pixel.pristine.ll", "skinning.vertex.optimised.ll"] {
        let ir = fs::read_to_string(tools::workspace().join("tests/engine/game/shaders").join(name)).unwrap();
        for pass in Pass::names() {
            let once = print_after("read", &print_after(pass, &ir));
            assert!(once.contains("define void @main()"), "{name} after {pass}:\n{once}");
            assert_eq!(print_after("read", &once), once, "{name} after {pass}");
        }
    }
}

#[test]
fn a_function_that_a_later_pass_refuses_can_still_be_seen() {
    let ir = "define void @f() { call void @llvm.no.such.thing() ret void }";
    assert!(print_after("builtins", ir).contains("call void @llvm.no.such.thing()"));
    assert!(print_after("intrinsics", ir).starts_with("; @f does not get this far by itself: `llvm.no.such.thing`"));
    assert!("nothing".parse::<Pass>().unwrap_err().to_string().contains("legalize"));
}
