//! What is particular to OpenCL kernels: builtins, handles and metadata.

mod cooperation;
mod environment;
mod functions;
mod globals;
mod handles;
mod lifetime;
mod metadata;
mod overloads;
mod spirv_functions;
mod sycl;

use spvd_tests::{
    compile, disassemble,
    opencl::{Argument, Program},
    tools,
};

fn clang(flags: &[&str], source: &str) -> String {
    let mut clang = tools::command("clang-22");
    clang.args(["-x", "cl", "-cl-std=CL2.0", "--target=spir64", "-w", "-o", "-", "-"]).args(flags);
    String::from_utf8(tools::pipe(&mut clang, source.as_bytes())).unwrap()
}

/// OpenCL C as a valid module that imports nothing.
#[track_caller]
fn compile_c(flags: &[&str], source: &str) -> Vec<u32> {
    let module = compile(&clang(&[&["-S", "-emit-llvm"], flags].concat(), source));
    let listing = disassemble(module.words());
    assert_eq!(listing.lines().find(|line| line.ends_with(" Import")), None);
    module.words().to_vec()
}

/// Builds OpenCL C with and without optimisation.
#[track_caller]
fn programs(source: &str) -> [Program; 2] {
    ["-O0", "-O2"].map(|level| Program::with_options(&compile_c(&[level], source), c"-cl-std=CL2.0"))
}

/// Runs `prelude` and then evaluates each expression in turn, in one work-item. `zero` is unknown to the compiler.
#[track_caller]
fn assert_values(prelude: &str, cases: &[(&str, i64)]) {
    let body: String = cases.iter().map(|(expression, _)| format!("*out++ = ({expression});\n")).collect();
    let source = format!("kernel void test(global long *out, global int *cell, int zero) {{ {prelude}\n{body} }}");
    for program in programs(&source) {
        let (mut found, mut cell) = (vec![i64::MIN; cases.len()], [0i64; 16]);
        let arguments = &mut [Argument::buffer(&mut found), Argument::buffer(&mut cell), Argument::value(&0)];
        program.run("test", &[1], None, arguments);
        let wrong: Vec<_> = cases.iter().zip(found).filter(|(case, found)| case.1 != *found).collect();
        assert!(wrong.is_empty(), "((expression, expected), found): {wrong:#?}");
    }
}

/// Runs the kernel `@test`, whose one parameter is a buffer of `N` words.
#[track_caller]
fn run_ir<const N: usize>(ir: &str) -> [u32; N] {
    let mut words = [0; N];
    Program::new(compile(ir).words()).run("test", &[1], None, &mut [Argument::buffer(&mut words)]);
    words
}

/// Asserts that some line of the module holds each of `expected`, and gives the whole listing.
#[track_caller]
fn assert_shows(ir: &str, expected: &[&str]) -> String {
    let listing = disassemble(compile(ir).words());
    for text in expected {
        assert!(listing.contains(text), "no `{text}` in:\n{listing}");
    }
    listing
}

#[track_caller]
fn assert_refused(ir: &str, cause: &str) {
    let Err(diagnostics) = crate::reader::build(ir) else { panic!("accepted: {ir}") };
    assert!(diagnostics[0].message.contains(cause), "{}", diagnostics[0].render(false));
}
