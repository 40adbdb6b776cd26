//! Input past a limit gets a refusal that names the limit. Tests run on 2 MB stacks.

use crate::reader::build;

#[track_caller]
fn assert_over_limit(ir: String, limit: &str) {
    let diagnostics = build(ir).expect_err(limit);
    let message = &diagnostics[0].message;
    assert!(message.contains(limit) && message.contains("limit"), "{message}");
    assert!(diagnostics[0].render(false).len() < 2000);
}

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn nesting_is_bounded() {
    let deep = |open: &str, middle: &str, close: &str| open.repeat(100_000) + middle + &close.repeat(100_000);
    assert_over_limit(format!("@g = external global {}", deep("[1 x ", "i8", "]")), "128");
    assert_over_limit(format!("@g = external global i8{}", "*".repeat(100_000)), "128");
    assert_over_limit(format!("@g = global i32 {}", deep("add (i32 ", "1", ", i32 1)")), "128");
    assert_over_limit(format!("!spirv.Source = {}", deep("!{", "", "}")), "128");
    assert_over_limit(repeat(500, |n| format!("%T{n} = type {{ %T{} }}\n", n + 1)) + "%T500 = type {}", "128");
    assert_over_limit("@a = alias i8, ptr @b @b = alias i8, ptr @a".to_owned(), "128");
}

#[test]
fn definitions_that_double_at_each_level_are_bounded() {
    assert_over_limit(
        repeat(40, |n| format!("!{n} = !{{!{0}, !{0}}}\n", n + 1)) + "!40 = !{} !spirv.Source = !{!0}",
        "262144",
    );
    assert_over_limit(repeat(60, |n| format!("%T{n} = type {{ %T{0}, %T{0} }}\n", n + 1)) + "%T60 = type {}", "262144");
    assert_over_limit(doubling_aliases(30), "262144");
}

fn doubling_aliases(levels: usize) -> String {
    let alias =
        |n| format!("@a{n} = alias i8, ptr getelementptr (i8, ptr @a{0}, i64 ptrtoint (ptr @a{0} to i64))\n", n + 1);
    repeat(levels, alias) + &format!("@a{levels} = global i8 0\n")
}

/// Each of these is small, and would take minutes if some step were quadratic or exponential in it.
#[test]
fn repetition_and_sharing_cost_little() {
    let doubling = repeat(16, |n| format!("%T{n} = type {{ %T{0}, %T{0} }}\n", n + 1)) + "%T16 = type { i32, i8 }";
    let loads = "load volatile %T0, ptr @g\n".repeat(5000);
    let group = r#""a"="b" "#.repeat(10_000);
    let down = repeat(50_000, |n| format!("a{n}: br label %a{}\n", n + 1));
    let up = repeat(50_000, |n| format!("b{}: br i1 %c, label %a{n}, label %b{n}\n", n + 1));
    let inputs = [
        format!(
            r#"{doubling} @g = global %T0 undef define void @main() "hlsl.shader"="compute" {{ {loads} ret void }}"#
        ),
        doubling_aliases(16)
            + &repeat(500, |n| {
                format!("@u{n} = global ptr addrspace(4) addrspacecast (ptr @a0 to ptr addrspace(4))\n")
            }),
        format!("attributes #0 = {{ {group} }} define void @f() {} {{ ret void }}", "#0 noinline ".repeat(50_000)),
        format!("define void @f(i1 %c) {{ br label %a0 {down} a50000: br label %b50000 {up} b0: ret void }}"),
    ];
    for ir in inputs {
        assert!(build(ir).unwrap().len() > 5);
    }
}

#[test]
fn widths_are_bounded() {
    assert_over_limit("declare void @f(i8388608)".to_owned(), "4096");
    assert_over_limit("declare void @f(<1000000 x i8>)".to_owned(), "4096");
    let padding = r#"[99999 x target("spirv.Padding", 4000000000)]"#;
    let shader = r#"define void @main() "hlsl.shader"="compute" { load volatile i24, ptr @g ret void }"#;
    assert_over_limit(format!("@g = global {{ i24, {padding} }} {{ i24 1, {padding} undef }} {shader}"), "67108864");
}

#[test]
fn the_universal_limits_of_spirv_hold() {
    assert_over_limit(format!("define void @f(i32{}) {{ ret void }}", ", i32".repeat(255)), "255");
    assert_over_limit(format!("define void @f({{ i32{} }} %s) {{ ret void }}", ", i32".repeat(16383)), "16383");
    let cases = repeat(16384, |n| format!("i32 {n}, label %a "));
    assert_over_limit(format!("define void @f(i32 %x) {{ switch i32 %x, label %a [ {cases} ] a: ret void }}"), "16383");
    assert_over_limit(format!("define void @{}() {{ ret void }}", "n".repeat(300_000)), "65535");
    assert_over_limit(repeat(65536, |n| format!("@g{n} = addrspace(1) global i8 0\n")), "65535");
    assert_over_limit(format!("define void @f() {{ {} ret void }}", "alloca i8 ".repeat(524_288)), "524287");
    let select = |n| {
        format!(
            "define void @f{n}(i1 %c, [60000 x i8] %a) {{ select i1 %c, [60000 x i8] %a, [60000 x i8] %a ret void }}\n"
        )
    };
    assert_over_limit(repeat(10_000, select), "4194303");
}

#[test]
fn a_diagnostic_on_a_huge_line_stays_short() {
    let ir = format!("@g = global [100001 x i8] [{} i8 {}]", "i8 1,".repeat(100_000), "x".repeat(100_000));
    let diagnostic = &build(ir).unwrap_err()[0];
    let rendered = diagnostic.render(false);
    assert!(rendered.len() < 1500 && rendered.contains("t.ll:1:500032"), "{rendered}");
}
