//! What a shader cannot do with pointers is refused at the instruction.

use super::{refusal, shader};

/// Asserts that the refusal is on the line that ends in `; here`.
#[track_caller]
fn assert_refused(text: &str, message: &str) {
    let line = text.lines().position(|line| line.ends_with("; here")).expect("a line is marked") + 1;
    let diagnostic = refusal(&shader(text));
    assert!(diagnostic.message.contains(message), "{diagnostic}");
    assert_eq!(diagnostic.line as usize, line, "{diagnostic}");
}

#[test]
fn pointers_without_a_root_are_refused() {
    let cases = [
        ("%p = inttoptr i32 %n to ptr ; here\n store i32 1, ptr %p", "`inttoptr`"),
        ("%bits = ptrtoint ptr %local to i32 ; here\n call void @put(i32 0, i32 %bits)", "`ptrtoint`"),
        ("store ptr %local, ptr @slot ; here", "cannot keep a pointer in memory"),
        ("%p = load ptr, ptr @slot ; here\n store i32 1, ptr %p", "cannot keep a pointer in memory"),
        ("%bits = load i32, ptr @slot ; here\n call void @put(i32 0, i32 %bits)", "the bytes of a pointer"),
        ("store i32 1, ptr null ; here", "null or undefined"),
        ("%p = call REF @at.words(WORDS poison, i32 0)\n store i32 1, REF %p ; here", "never bound"),
        ("%h = call WORDS @bind.words(i32 0, i32 %n, i32 1, i32 0, ptr null) ; here", "must be constants"),
        (
            "%p = alloca i32, i32 %n ; here\n %q = getelementptr i32, ptr %p, i32 %n\n store i32 1, ptr %q",
            "constant size",
        ),
        ("store i32 1, ptr addrspace(13) @push ; here", "can only read"),
        ("store i16 1, ptr addrspace(3) @shared ; here", "part of a groupshared `float`"),
        ("%old = atomicrmw add ptr addrspace(3) @shared, i32 1 monotonic ; here", "declared with that type"),
        ("%old = atomicrmw add ptr %local, i32 1 monotonic ; here", "only on buffers"),
    ];
    for (body, message) in cases {
        let text = format!(
            "@slot = internal global ptr null
@push = external addrspace(13) global i32
@shared = external addrspace(3) global float
define void @main() #0 {{
  %local = alloca i32
  %n = call i32 @get(i32 0)
  {body}
  ret void
}}"
        );
        assert_refused(&text, message);
    }
}

#[test]
fn recursion_is_refused_whether_or_not_it_would_be_inlined() {
    for (param, argument) in [("i32 %x", "i32 0"), ("ptr %x", "ptr null")] {
        for callee in ["a", "b"] {
            let text = format!(
                "define void @main() #0 {{\n call void @a({argument})\n ret void\n}}
define void @a({param}) {{\n call void @b({param})\n ret void\n}}
define void @b({param}) {{\n call void @{callee}({param}) ; here\n ret void\n}}"
            );
            assert_refused(&text, &format!("`@{callee}` is recursive"));
        }
    }
}

#[test]
fn inlining_has_a_limit() {
    let level = |n: u32| {
        let call = format!("  call void @f{}(ptr %p)\n", n + 1);
        format!("define void @f{n}(ptr %p) {{\n{}  ret void\n}}\n", call.repeat(if n < 30 { 8 } else { 0 }))
    };
    let text =
        (0..=30).map(level).collect::<String>() + "define void @main() #0 {\n call void @f0(ptr null)\n ret void\n}";
    assert!(refusal(&shader(&text)).message.contains("limit of 1048576 inlined instructions"));
}
