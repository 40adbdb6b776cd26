//! What a shader cannot do with pointers is refused at the instruction.

use super::{CLANG_23, module, refusal, shader};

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

/// A shader that loads a word through `getpointer` on a resource of type `handle`.
fn reading(handle: &str, index: &str) -> String {
    let body = format!(
        "define void @main() #0 {{
  %h = call THING @bind.thing(i32 0, i32 1, i32 1, i32 0, ptr null)
  %at = call REF @at.thing(THING %h, {index})
  %word = load i32, REF %at
  call void @put(i32 0, i32 %word)
  ret void
}}"
    );
    module(CLANG_23, &[("thing", handle)], &body)
}

#[test]
fn a_buffer_that_vulkan_cannot_lay_out_is_refused() {
    let cases = [
        (r#"{ double, [2 x <{ double, target("spirv.Padding", 12) }>] }, 2"#, "array has the stride 20"),
        (r#"target("spirv.Layout", { i32, i32 }, 8, 4, 4), 2"#, "overlaps the one before it"),
        ("{ i32, [0 x i32] }, 2", "no fixed length"),
        ("{ i32, { i32, [0 x i32] } }, 12", "no fixed length"),
    ];
    for (contents, message) in cases {
        let diagnostic = refusal(&reading(&format!(r#"target("spirv.VulkanBuffer", {contents}, 0)"#), "i32 0"));
        assert!(diagnostic.message.contains(message), "{diagnostic}");
    }
    // Elements whose stand-ins would overlap are declared as words.
    spvd_tests::compile(&reading(r#"target("spirv.VulkanBuffer", [0 x <4 x i24>], 12, 0)"#, "i32 1"));
}

#[test]
fn an_image_that_vulkan_lacks_is_refused() {
    let cases = [
        (r#"Image", float, 5, 2, 0, 0, 2, 24"#, "i32 0", "does not fit"),
        (r#"Image", i32, 5, 2, 0, 0, 2, 41"#, "i32 0", "does not fit"),
        (r#"SignedImage", i32, 5, 2, 0, 0, 2, 33"#, "i32 0", "does not fit"),
        (r#"Image", i32, 5, 2, 1, 0, 2, 33"#, "<2 x i32> zeroinitializer", "no layers"),
        (r#"Image", i32, 0, 2, 0, 1, 2, 33"#, "i32 0", "samples only in a 2D one"),
    ];
    for (image, coordinate, message) in cases {
        let diagnostic = refusal(&reading(&format!(r#"target("spirv.{image})"#), coordinate));
        assert!(diagnostic.message.contains(message), "{diagnostic}");
    }
    let bytes = reading(r#"target("spirv.Image", i32, 5, 2, 0, 0, 2, 39)"#, "i32 0");
    let atomic = "atomicrmw add ptr addrspace(11) %at, i32 1 monotonic";
    let diagnostic = refusal(&bytes.replacen("load i32, ptr addrspace(11) %at", atomic, 1));
    assert!(diagnostic.message.contains("32 or 64 bits"), "{diagnostic}");
}

#[test]
fn a_variable_of_unknown_size_is_refused() {
    let text = "@dynamic = external addrspace(3) global [0 x i32]
define void @main() #0 {
  store i32 1, ptr addrspace(3) @dynamic ; here
  ret void
}";
    assert_refused(text, "without its size");
}

#[test]
fn a_source_cannot_name_what_only_a_pass_makes() {
    for name in ["buffer.length", "texel.pointer", "resource", "constant.sampler"] {
        let text = format!(
            "define void @main() #0 {{
               %io = call WORDS @bind.words(i32 0, i32 0, i32 1, i32 0, ptr null)
               %n = call i32 @llvm.spvd.{name}(WORDS %io) ; here
               ret void
             }}"
        );
        assert_refused(&text, &format!("`llvm.spvd.{name}` is not supported"));
    }
}
