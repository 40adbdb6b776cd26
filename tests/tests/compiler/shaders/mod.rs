//! The operations and stages of shaders.

mod environment;
mod maths;
mod stages;
mod textures;
mod waves;

use std::fmt::Write;

use spvd_queries::{Compiler, Options, Request};
use spvd_tests::{
    compile, compile_with, disassemble,
    vulkan::{self, Resources},
};

const TARGETS: [&str; 4] = ["vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4"];

/// A shader of one stage, whose `main` has the instructions `body`.
fn shader(stage: &str, globals: &str, body: &str) -> String {
    format!(
        r#"target triple = "spirv1.6-unknown-vulkan1.3-{stage}"
@name = private unnamed_addr constant [2 x i8] c"R\00"
{globals}
define void @main() #0 {{
{body}
  ret void
}}
attributes #0 = {{ "hlsl.shader"="{stage}" "hlsl.numthreads"="4,1,1" }}
"#
    )
}

/// The valid module for a target, as text.
#[track_caller]
fn listing(ir: &str, target: &str) -> String {
    let mut options = Options::default();
    options.target_env = Some(target.parse().unwrap());
    disassemble(compile_with(ir, options).words())
}

/// The module's capabilities and extensions, besides `Shader` and what any strict float asks for.
fn demands(listing: &str) -> Vec<&str> {
    let demand = |line| str::strip_prefix(line, "OpCapability ").or(line.strip_prefix("OpExtension "));
    let mut demands: Vec<_> = listing.lines().filter_map(demand).map(|name| name.trim_matches('"')).collect();
    demands.retain(|name| {
        !["Shader", "SignedZeroInfNanPreserve", "RoundingModeRTE", "SPV_KHR_float_controls"].contains(name)
    });
    demands.sort();
    demands
}

#[track_caller]
fn assert_refused(ir: &str, reason: &str) {
    let mut compiler = Compiler::new();
    compiler.set_source("test.ll", ir);
    let Err(errors) = compiler.build(&Request::new(["test.ll"])).result else { panic!("accepted:\n{ir}") };
    assert!(errors[0].message.contains(reason), "`{}` does not say `{reason}`", errors[0].message);
}

/// A call without `call`, such as `float @llvm.sqrt.f32(float 4.0)`, and the numbers that it must give.
///
/// They are the lanes of the result in invocation 0, then in 1 and so on, for as many as there are numbers.
type Case<'a> = (&'a str, &'a [f64]);

/// Runs the calls in four invocations, after `prologue`. They can use `%lane`. Integers are read as signed.
#[track_caller]
fn check_calls(globals: &str, prologue: &str, cases: &[Case], tolerance: f64, resources: Resources) {
    const ROW: usize = 32;
    const BUFFER: &str = r#"target("spirv.VulkanBuffer", [0 x double], 12, 1)"#;
    let mut body = format!(
        "  %lane = call i32 @llvm.spv.thread.id.i32(i32 0)
  %out = call {BUFFER} @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0f64_12_1t(i32 1, i32 0, i32 1, i32 0, ptr @name)\n{prologue}\n"
    );
    for (row, (call, _)) in cases.iter().enumerate() {
        let ty = call.split_once(" @").unwrap().0.trim_start_matches("afn ");
        let vector = ty.trim_matches(['<', '>']).split_once(" x ");
        let (lanes, scalar) = vector.map_or((1, ty), |(lanes, scalar)| (lanes.parse().unwrap(), scalar));
        let convert = match scalar {
            "double" => "bitcast",
            "half" | "float" => "fpext",
            "i1" => "uitofp",
            _ => "sitofp",
        };
        writeln!(body, "  %r{row} = call {call}\n  %first{row} = mul i32 %lane, {lanes}").unwrap();
        for lane in 0..lanes {
            let (n, start) = (format!("{row}.{lane}"), row * ROW + lane);
            let take = if vector.is_some() {
                format!("extractelement {ty} %r{row}, i32 {lane}")
            } else {
                format!("freeze {ty} %r{row}")
            };
            writeln!(body, "  %l{n} = {take}\n  %d{n} = {convert} {scalar} %l{n} to double").unwrap();
            writeln!(body, "  %i{n} = add i32 %first{row}, {start}").unwrap();
            writeln!(
                body,
                "  %p{n} = call ptr addrspace(11) @llvm.spv.resource.getpointer.p11({BUFFER} %out, i32 %i{n})"
            )
            .unwrap();
            writeln!(body, "  store double %d{n}, ptr addrspace(11) %p{n}").unwrap();
        }
    }
    let ir = shader("compute", globals, &body);
    listing(&ir, TARGETS[0]);
    let mut rows = vec![[0.0f64; ROW]; cases.len()];
    vulkan::dispatch(compile(&ir).words(), "main", [1; 3], resources.storage(1, 0, &mut rows));
    for ((call, expected), row) in cases.iter().zip(rows) {
        let agrees = |(&want, got): (&f64, f64)| {
            want == got || want.is_nan() && got.is_nan() || ((want - got) / want.abs().max(1.0)).abs() <= tolerance
        };
        assert!(expected.iter().zip(row).all(agrees), "{call}\ngave {:?}, not {expected:?}", &row[..expected.len()]);
    }
}
