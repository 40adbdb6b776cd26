//! Whatever `llvm-stress` writes gives a valid module or a located refusal.

use spvd_queries::{Compiler, Request};
use spvd_tests::{tools, try_validate};

use super::{oracle::keep, seeds};

/// The function as a kernel module's export.
fn as_kernel(function: &str) -> String {
    format!("target triple = \"spirv64-unknown-unknown\"\n{function}")
}

/// The function called from a compute shader, on variables of its own.
fn as_shader(function: &str, seed: u64) -> String {
    format!(
        r#"target triple = "spirv-unknown-vulkan1.3-compute"
{}
define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {{
  %id = call i32 @llvm.spv.thread.id.i32(i32 0)
  %a = alloca [32 x i32]
  %b = alloca [16 x i64]
  %c = alloca [8 x <4 x float>]
  call void @autogen_SD{seed}(ptr %a, ptr %b, ptr %c, i32 %id, i64 7, i8 9)
  ret void
}}
declare i32 @llvm.spv.thread.id.i32(i32)"#,
        function.replace("define void", "define internal void")
    )
}

/// Whether the input was compiled rather than refused, or what is wrong.
fn outcome(ir: &str) -> Result<bool, String> {
    let mut compiler = Compiler::new();
    compiler.set_source("stress.ll", ir);
    match compiler.build(&Request::new(["stress.ll"])).result {
        Ok(module) => try_validate(module.words(), &module.target_env().to_string()).map(|()| true),
        Err(errors) => match errors.iter().find(|error| error.line <= 1 || error.message.contains("internal")) {
            Some(error) => Err(error.render(false)),
            None => Ok(false),
        },
    }
}

#[test]
fn stress_input_is_compiled_validly_or_refused_in_place() {
    let (mut faults, mut compiled) = (0, [0, 0]);
    for seed in seeds(0..30) {
        let mut stress = tools::command("llvm-stress-22");
        stress.args([format!("-seed={seed}"), format!("-size={}", 20 + seed % 5 * 40)]);
        let function = tools::run(&mut stress);
        for (flavour, ir) in [as_kernel(&function), as_shader(&function, seed)].iter().enumerate() {
            match outcome(ir) {
                Ok(accepted) => compiled[flavour] += u32::from(accepted),
                Err(fault) => {
                    eprintln!("{}: {fault}", keep(&format!("stress{seed}-{flavour}.ll"), ir));
                    faults += 1;
                }
            }
        }
    }
    assert_eq!(faults, 0);
    assert!(!compiled.contains(&0), "refusing everything proves nothing: {compiled:?} were compiled");
}
