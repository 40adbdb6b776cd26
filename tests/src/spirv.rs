//! Makes, validates and shows SPIR-V, with Khronos's own tools as the judge.

use spvd_queries::{Compiler, Module, Options, Request};

use crate::{environment, tools};

/// Compiles IR that must be accepted, and validates the module.
#[track_caller]
pub fn compile(ir: &str) -> Module {
    compile_with(ir, Options::default())
}

/// As [`compile`], with options.
#[track_caller]
pub fn compile_with(ir: &str, options: Options) -> Module {
    let mut compiler = Compiler::new();
    compiler.set_source("test.ll", ir);
    let mut request = Request::new(["test.ll"]);
    request.options = options;
    let module = match compiler.build(&request).result {
        Ok(module) => module,
        Err(errors) => panic!("refused:\n{}", errors.iter().map(|e| e.render(false) + "\n").collect::<String>()),
    };
    validate(module.words(), &module.target_env().to_string());
    module
}

/// Asserts that `spirv-val --target-env ENV` accepts the module.
#[track_caller]
pub fn validate(words: &[u32], env: &str) {
    if let Err(message) = try_validate(words, env) {
        let listing = tools::output(tools::command("spirv-dis").arg("-"), bytemuck::cast_slice(words)).stdout;
        panic!("{}\ninvalid for {env}: {message}", String::from_utf8_lossy(&listing));
    }
}

/// What `spirv-val`, or the rules that it lacks, have against the module. Vulkan modules may use the scalar layout, as HLSL's buffers do.
pub fn try_validate(words: &[u32], env: &str) -> Result<(), String> {
    let mut validator = tools::command("spirv-val");
    validator.args(["--target-env", env]).args(env.starts_with("vulkan").then_some("--scalar-block-layout"));
    let output = tools::output(validator.arg("-"), bytemuck::cast_slice(words));
    if output.status.success() {
        // Other compilers sign their modules.
        if words[2] == 0 { environment::check(words, env) } else { Ok(()) }
    } else {
        Err(String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned())
    }
}

/// The module as `spirv-dis` shows it, with friendly names and no header or indentation.
#[track_caller]
pub fn disassemble(words: &[u32]) -> String {
    let mut disassembler = tools::command("spirv-dis");
    let text = tools::pipe(disassembler.args(["--no-header", "--no-indent", "-"]), bytemuck::cast_slice(words));
    String::from_utf8_lossy(&text).into_owned()
}

/// Assembles SPIR-V text with `spirv-as`, and validates it.
#[track_caller]
pub fn assemble(text: &str, env: &str) -> Vec<u32> {
    let mut assembler = tools::command("spirv-as");
    let words = to_words(&tools::pipe(assembler.args(["--target-env", env, "-o", "-", "-"]), text.as_bytes()));
    validate(&words, env);
    words
}

/// The words of a `.spv` file.
#[track_caller]
pub fn to_words(bytes: &[u8]) -> Vec<u32> {
    assert!(bytes.len().is_multiple_of(4), "{} bytes are no whole number of words", bytes.len());
    bytemuck::pod_collect_to_vec(bytes)
}
