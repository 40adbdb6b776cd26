//! What particular graphs become.

use std::fmt::Write;

use spvd_queries::{Compiler, Request};
use spvd_tests::{compile, disassemble};

use super::{LANES, run, shader};

/// Writes a body from lines such as `a: b c`: a block, and the blocks that it may go to, or `!` if none can reach it.
///
/// It has no phi, and compares with nothing but `ult`, so that any phi or other comparison is the compiler's.
fn sketch(graph: &str) -> String {
    let mut ir = String::new();
    for (line, n) in graph.split(';').zip(1..) {
        let (block, targets) = line.trim().split_once(':').unwrap();
        writeln!(ir, "{block}:").unwrap();
        if block != "return" && targets != " !" {
            writeln!(ir, "  %test{n} = icmp ult i32 %lane, {n}\n  store volatile i32 {n}, ptr addrspace(3) @trace")
                .unwrap();
        }
        ir += &match targets.split_whitespace().collect::<Vec<_>>()[..] {
            [] => "  ret i32 0\n".to_owned(),
            ["!"] => "  unreachable\n".to_owned(),
            [only] => format!("  br label %{only}\n"),
            [a, b] => format!("  br i1 %test{n}, label %{a}, label %{b}\n"),
            [default, ref cases @ ..] => {
                let cases: Vec<_> =
                    cases.iter().zip(0..).map(|(to, case)| format!("i32 {case}, label %{to}")).collect();
                format!("  switch i32 %lane, label %{default} [ {} ]\n", cases.join(" "))
            }
        };
    }
    ir
}

fn module(body: String) -> String {
    shader(&[body]) + "@trace = internal addrspace(3) global i32 undef\n"
}

#[test]
fn ordinary_code_takes_no_selector() {
    // With the number of selections and of loops that each needs.
    let cases = [
        ("if", "a: b c; b: c; c:", 1, 0),
        ("if and else", "a: b c; b: d; c: d; d:", 1, 0),
        ("else if", "a: b c; b: z; c: d e; d: z; e: z; z:", 2, 0),
        ("and", "a: b z; b: c z; c: z; z:", 2, 0),
        ("nested early return", "a: b d; b: return c; c: d; d: return; return:", 2, 0),
        ("while", "a: h; h: b z; b: h; z:", 0, 1),
        ("do", "a: h; h: h z; z:", 0, 1),
        ("break", "a: h; h: b z; b: z l; l: h; z:", 0, 1),
        ("work before a break", "a: h; h: b z; b: w l; w: z; l: h; z:", 1, 1),
        ("break from a rotated loop", "a: h z; h: w l; w: z; l: h e; e: z; z:", 3, 1),
        ("nested continue", "a: h; h: b z; b: c e; c: l d; d: e; e: l; l: h; z:", 1, 1),
        ("two back edges", "a: h; h: b z; b: c e; c: h d; d: e; e: h; z:", 1, 1),
        ("return from two loops", "a: h; h: i z; i: b l; b: return m; m: i; l: h; z: return; return:", 1, 2),
        ("switch", "a: z b c c; b: z; c: z; z:", 1, 0),
        ("nested break from a switch", "a: z b f; b: c e; c: z d; d: e; e: z; f: z; z:", 2, 0),
        ("switch in a loop", "a: h; h: l b c z; b: l; c: l; l: h; z:", 1, 1),
        ("endless loop", "a: h; h: b c; b: l; c: l; l: h", 1, 1),
        ("unreachable default", "a: u b c; u: !; b: z; c: z; z:", 1, 0),
    ];
    for (name, graph, selections, loops) in cases {
        let text = disassemble(compile(&module(sketch(graph))).words());
        let counts = ["OpSelectionMerge", "OpLoopMerge", "OpPhi", "OpIEqual"].map(|op| text.matches(op).count());
        assert_eq!(counts, [selections, loops, 0, 0], "{name}:\n{text}");
        let stores = graph.split(';').count() - graph.matches("return:").count() - graph.matches('!').count();
        assert_eq!(text.matches("OpStore %trace").count(), stores, "{name}:\n{text}");
        assert!(!graph.contains('!') || !text.contains("OpUnreachable"), "{name}:\n{text}");
    }
}

#[test]
fn hints_reach_the_merge_instructions() {
    let looping = "a: h; h: b z; b: c l; c: l; l: h; z:";
    let cases = [
        (r#"!{!"llvm.loop.unroll.enable"}"#, 1, "Unroll", "DontFlatten"),
        (r#"!{!"llvm.loop.unroll.disable"}"#, 2, "DontUnroll", "Flatten"),
    ];
    for (loop_hint, branch_hint, loop_control, selection_control) in cases {
        let body = sketch(looping)
            .replace("br label %h\nz:", "br label %h, !llvm.loop !0\nz:")
            .replace("label %c, label %l", "label %c, label %l, !hlsl.controlflow.hint !2");
        let nodes = format!(
            "!0 = distinct !{{!0, !1}}\n!1 = {loop_hint}\n!2 = !{{!\"hlsl.controlflow.hint\", i32 {branch_hint}}}\n"
        );
        let text = disassemble(compile(&(module(body) + &nodes)).words());
        let control = |op| text.lines().find(|line| line.starts_with(op)).and_then(|line| line.split(' ').next_back());
        assert_eq!(
            [control("OpLoopMerge"), control("OpSelectionMerge")],
            [Some(loop_control), Some(selection_control)]
        );
    }
}

fn nested_loops(depth: usize) -> String {
    let heads = (0..depth).map(|level| format!("h{level}: h{};", level + 1));
    let latches = (0..depth).rev().map(|level| format!("l{}: h{level} l{level};", level + 1));
    sketch(&format!("a: h0; {} h{depth}: l{depth}; {} l0:", heads.collect::<String>(), latches.collect::<String>()))
}

fn build(ir: String) -> Result<usize, String> {
    let mut compiler = Compiler::new();
    compiler.set_source("test.ll", ir);
    let result = compiler.build(&Request::new(["test.ll"])).result;
    result.map(|module| module.words().len()).map_err(|errors| errors[0].message.clone())
}

#[test]
fn loops_nest_up_to_the_limit() {
    assert!(build(module(nested_loops(1023))).is_ok());
    assert!(build(module(nested_loops(1024))).unwrap_err().contains("limit of 1023"));
}

/// `if (lane == 0) .. else if (lane == 1) ..`, giving three times the lane.
fn else_if_chain(length: u32) -> String {
    let mut ir = String::new();
    for n in 0..length {
        writeln!(ir, "t{n}:\n  %is{n} = icmp eq i32 %lane, {n}\n  br i1 %is{n}, label %y{n}, label %t{}", n + 1)
            .unwrap();
        writeln!(ir, "y{n}:\n  %v{n} = mul i32 %lane, 3\n  br label %z").unwrap();
    }
    let edges: String = (0..length).map(|n| format!(", [ %v{n}, %y{n} ]")).collect();
    ir + &format!(
        "t{length}:\n  br label %z\nz:\n  %v = phi i32 [ 0, %t{length} ]{edges}\n  %r = add i32 %v, 1\n  ret i32 %r\n"
    )
}

#[test]
fn naga_is_given_no_deeper_nest_than_wgsl_has() {
    let nest = |depth: usize| {
        let enter: String = (0..depth).map(|n| format!("br label %head{n}\nhead{n}:\n")).collect();
        let leave = |n| {
            format!("%again{n} = icmp eq i32 %lane, {n}\nbr i1 %again{n}, label %head{n}, label %exit{n}\nexit{n}:\n")
        };
        let body = format!("{enter}{}ret i32 0\n", (0..depth).rev().map(leave).collect::<String>());
        spvd_tests::webgpu::compile(&super::shader(&[body]).replace("enable-maximal-reconvergence", "unused"))
    };
    // The test's own use of naga needs room too.
    assert!(std::thread::Builder::new().stack_size(64 << 20).spawn(move || nest(120)).unwrap().join().unwrap().is_ok());
    assert!(nest(900).unwrap_err().message.contains("more than 127 deep"));
}

#[test]
fn selections_never_reach_the_limit() {
    assert_eq!(run(&[else_if_chain(LANES)])[0], std::array::from_fn(|lane| lane as u32 * 3 + 1));
    compile(&module(else_if_chain(280)));
    let [short, long] = [1_000, 10_000].map(|length| build(module(else_if_chain(length))).unwrap());
    assert!(long < short * 12, "{short} words grew to {long}");
}
