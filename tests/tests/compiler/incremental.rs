//! What an edit recomputes, by salsa's own count of executions.

use spvd_queries::{Build, Cancellation, Compiler, Progress, Request};

const KERNEL: &str = r#"
%struct.Pair.3 = type { i32, i32 }
@.str.1 = private unnamed_addr addrspace(2) constant [3 x i8] c"ab\00"

define i32 @callee(ptr %pair) #0 {
  %field = getelementptr %struct.Pair.3, ptr %pair, i32 0, i32 1
  %x = load i32, ptr %field, !tbaa !7
  %y = add i32 %x, %x
  ret i32 %y
}

define spir_kernel void @caller(ptr addrspace(1) %out) #1 {
entry:
  %pair = alloca %struct.Pair.3
  br label %loop
loop:
  %x = call i32 @callee(ptr %pair) #0
  %letter = load i8, ptr addrspace(2) @.str.1
  store i8 %letter, ptr addrspace(1) %out
  %more = icmp ne i32 %x, 0
  br i1 %more, label %loop, label %done, !llvm.loop !8
done:
  ret void
}

attributes #0 = { noinline }
attributes #1 = { nounwind }
!7 = !{!"int"}
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.unroll.disable"}
"#;

fn clean(ir: &str) -> Build {
    let mut compiler = Compiler::new();
    compiler.set_source("k.ll", ir);
    compiler.build(&Request::new(["k.ll"]))
}

/// Builds `KERNEL`, makes the replacements, and builds again.
fn rebuild(replacements: &[(&str, &str)]) -> Build {
    let (mut compiler, request) = (Compiler::new(), Request::new(["k.ll"]));
    compiler.set_explaining(true);
    compiler.set_source("k.ll", KERNEL);
    compiler.build(&request).result.unwrap();
    let edited = replacements.iter().fold(KERNEL.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    assert!(compiler.set_source("k.ll", edited.as_str()));
    let build = compiler.build(&request);
    assert_eq!(build.result.as_ref().unwrap().words(), clean(&edited).result.unwrap().words());
    build
}

/// Items parsed, functions lowered, globals declared and layouts computed.
fn counts(build: &Build) -> [u32; 4] {
    [build.executed.parse, build.executed.lower, build.executed.global, build.executed.layout]
}

#[test]
fn a_cold_build_runs_each_query_once() {
    let build = clean(KERNEL);
    let declared = build.result.as_ref().unwrap().disassemble();
    let declared =
        declared.lines().take_while(|line| !line.contains("OpFunction ")).filter(|line| line.contains(" = "));
    assert_eq!(counts(&build), [6, 2, declared.count() as u32, 1]);
}

#[test]
fn an_opcode_edit_lowers_one_function_and_computes_no_layout() {
    assert_eq!(counts(&rebuild(&[("add i32 %x", "mul i32 %x")])), [1, 1, 0, 0]);
}

#[test]
fn a_new_constant_declares_only_itself() {
    assert_eq!(counts(&rebuild(&[("add i32 %x, %x", "add i32 %x, 77")])), [1, 1, 1, 1]);
}

#[test]
fn comments_and_shifted_lines_lower_nothing() {
    assert_eq!(counts(&rebuild(&[("\ndefine", "\n\n; a note\ndefine")])), [0, 0, 0, 0]);
    assert_eq!(counts(&rebuild(&[("  ret i32 %y", "\n  ; a note\n  ret   i32 %y")])), [1, 0, 0, 0]);
    assert_eq!(counts(&rebuild(&[("\n", "\r\n")]))[1..], [0, 0, 0]);
}

#[test]
fn renumbering_lowers_nothing() {
    let metadata = [("!9", "!10"), ("!8", "!9"), ("!7", "!8")];
    let attributes = [("#1", "#2"), ("#0", "#1")];
    let names = [("Pair.3", "Pair.12"), (".str.1", ".str.2"), ("%field", "%second")];
    for replacements in [&metadata[..], &attributes, &names] {
        assert_eq!(counts(&rebuild(replacements))[1..], [0, 0, 0], "{replacements:?}");
    }
}

#[test]
fn editing_a_callee_does_not_lower_its_callers() {
    let inferred = ("@callee(ptr %pair) #0 {", "@callee(ptr readonly captures(none) dereferenceable(8) %pair) #0 {");
    let build = rebuild(&[("ret i32 %y", "%z = sub i32 %y, %x\n  ret i32 %z"), inferred]);
    assert_eq!(counts(&build), [1, 1, 0, 0]);
}

#[test]
fn editing_one_file_runs_nothing_for_another() {
    let (mut compiler, requests) = (Compiler::new(), [Request::new(["a.ll"]), Request::new(["b.ll"])]);
    for request in &requests {
        compiler.set_source(&request.sources[0], KERNEL);
        compiler.build(request);
    }
    compiler.set_source("a.ll", KERNEL.replace("add i32", "sub i32"));
    assert!(!compiler.set_source("b.ll", KERNEL));
    assert_eq!(requests.map(|request| counts(&compiler.build(&request))), [[1, 1, 0, 0], [0, 0, 0, 0]]);
}

#[test]
fn a_diagnostic_follows_shifted_lines() {
    // The first is found by the reader and the second by lowering.
    for (fault, column) in [("%y = add i32 %x, %nowhere", 20), ("%y = call i32 asm \"nop\", \"=r\"()", 3)] {
        let (mut compiler, request) = (Compiler::new(), Request::new(["k.ll"]));
        let broken = KERNEL.replace("%y = add i32 %x, %x", fault);
        for shift in [0, 3] {
            compiler.set_source("k.ll", "\n".repeat(shift) + &broken);
            let build = compiler.build(&request);
            assert!(shift == 0 || counts(&build) == [0, 0, 0, 0]);
            let diagnostic = &build.result.unwrap_err()[0];
            assert_eq!((diagnostic.line, diagnostic.column), (8 + shift as u32, column));
        }
    }
}

#[test]
fn a_missing_item_is_found_once_it_is_added() {
    let user = "define void @f(%T %x) #0 !dbg !0 { ret void } @alias = alias i8, ptr addrspace(1) @g";
    let items = ["%T = type { i32 }", "attributes #0 = { noinline }", "!0 = !{}", "@g = addrspace(1) global i8 0"];
    for missing in items {
        let whole = format!("{user} {}", items.join(" "));
        let (without, unused) = (whole.replace(missing, ""), whole.replace(user, ""));
        // In the second history the item comes back as it was, and nothing asked for it in between.
        for history in [&[&without, &whole][..], &[&unused, &String::new(), &without, &whole]] {
            let (mut compiler, request) = (Compiler::new(), Request::new(["k.ll"]));
            for text in history {
                compiler.set_source("k.ll", text.as_str());
                let results =
                    [compiler.build(&request), clean(text)].map(|build| build.result.map(|it| it.words().to_vec()));
                assert_eq!(results[0], results[1], "{missing}");
            }
        }
    }
}

#[test]
fn a_recomputation_names_the_edit_behind_it() {
    let build = rebuild(&[("{ noinline }", "{ alwaysinline }")]);
    let lowered = build.recomputed.iter().find(|run| run.query == "lower" && run.subject == "@callee").unwrap();
    assert_eq!(lowered.causes, ["#0 in k.ll"]);
}

#[test]
fn a_cancelled_build_reports_nothing_and_harms_nothing() {
    let function = |n: usize| format!("define i32 @f{n}(i32 %x) {{ %y = add i32 %x, {n} ret i32 %y }}\n");
    let ir: String = (0..3000).map(function).collect();
    let (mut compiler, request, cancellation) = (Compiler::new(), Request::new(["k.ll"]), Cancellation::default());
    compiler.set_source("k.ll", ir.as_str());
    compiler.build_many(std::slice::from_ref(&request), &cancellation, |progress| match progress {
        Progress::Lowered { .. } => cancellation.cancel(),
        _ => panic!("a cancelled build was reported"),
    });
    let build = compiler.build(&request);
    assert!((1..3000).contains(&build.executed.lower));
    assert_eq!(build.result.unwrap().words(), clean(&ir).result.unwrap().words());
}

#[test]
fn garbage_is_collected_once_it_outgrows_what_is_alive() {
    let (mut compiler, request) = (Compiler::new(), Request::new(["k.ll"]));
    let edit = |n: usize| KERNEL.replace("%x, %x", &format!("%x, {n}"));
    let collected_after = (0..10_000).find(|&n| {
        compiler.set_source("k.ll", edit(n));
        compiler.build(&request);
        compiler.collect_garbage()
    });
    let last = collected_after.filter(|&edits| edits > 100).unwrap();
    assert_eq!(compiler.build(&request).result.unwrap().words(), clean(&edit(last)).result.unwrap().words());
}
