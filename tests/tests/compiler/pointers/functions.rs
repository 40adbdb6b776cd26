//! Inlining, promotion, and handles that pass through variables.

use spvd_queries::{Compiler, Request};
use spvd_tests::{
    compile, validate,
    vulkan::{self, Resources},
};

use super::{count, run, shader};

/// As Clang leaves it with no passes: a constructor binds a global, and helpers reach it through a method.
const UNOPTIMISED: &str = "@Out = internal global { WORDS } poison
@holder = internal global target(\"spirv.VulkanBuffer\", <{ i32 }>, 2, 0) poison
@scale = external addrspace(12) global i32
define internal void @construct(ptr sret({ WORDS }) %result, i32 %binding) {
  %binding.at = alloca i32
  %result.at = alloca ptr
  %made = alloca { WORDS }
  store i32 %binding, ptr %binding.at
  store ptr %result, ptr %result.at
  %number = load i32, ptr %binding.at
  %h = call WORDS @bind.words(i32 0, i32 %number, i32 1, i32 0, ptr null)
  store WORDS %h, ptr %made
  %to = load ptr, ptr %result.at
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %made, i32 8, i1 false)
  ret void
}
define internal REF @subscript(ptr %this, i32 %index) {
  %h = load WORDS, ptr %this
  %at = call REF @at.words(WORDS %h, i32 %index)
  ret REF %at
}
define internal void @initialise() {
  call void @construct(ptr sret({ WORDS }) @Out, i32 1)
  %h = call target(\"spirv.VulkanBuffer\", <{ i32 }>, 2, 0) @bind.block(i32 0, i32 2, i32 1, i32 0, ptr null)
  store target(\"spirv.VulkanBuffer\", <{ i32 }>, 2, 0) %h, ptr @holder
  ret void
}
define internal void @first() {
  %scale = load i32, ptr addrspace(12) @scale
  %value = mul i32 %scale, 11
  %at = call REF @subscript(ptr @Out, i32 0)
  store i32 %value, REF %at
  ret void
}
define internal void @second() {
  %at = call REF @subscript(ptr @Out, i32 1)
  store i32 22, REF %at
  ret void
}
define void @main() #0 {
  call void @initialise()
  call void @first()
  call void @second()
  ret void
}
declare target(\"spirv.VulkanBuffer\", <{ i32 }>, 2, 0) @bind.block(i32, i32, i32, i32, ptr)
!hlsl.cbs = !{!0}
!0 = !{ptr @holder, ptr addrspace(12) @scale}";

#[test]
fn helpers_that_read_global_resources_stay_functions() {
    let (module, mut out) = (compile(&shader(UNOPTIMISED)), [0u32; 2]);
    vulkan::dispatch(module.words(), "main", [1; 3], Resources::new().storage(0, 1, &mut out).uniform(0, 2, &[3u32]));
    assert_eq!(out, [33, 22]);
    assert_eq!(["OpFunctionEnd", "Private", "OpVariable"].map(|text| count(&module, text)), [4, 0, 2]);
}

#[test]
fn an_edit_lowers_only_the_functions_that_it_changes() {
    let (mut compiler, request, mut text) = (Compiler::new(), Request::new(["a.ll"]), UNOPTIMISED.to_owned());
    let edits = [
        ("", "", 4),
        ("%scale, 11", "%scale, 12", 1),
        ("store i32 22", "store i32 23", 1),
        // Both callers hold a copy of the method.
        ("%h, i32 %index)", "%h, i32 1)", 2),
        // The binding of the buffer, which both helpers use, and then of the cbuffer, which one does.
        ("@Out, i32 1)\n  %h", "@Out, i32 5)\n  %h", 3),
        ("(i32 0, i32 2, i32 1", "(i32 0, i32 6, i32 1", 2),
    ];
    for (old, new, lowered) in edits {
        assert!(text.contains(old));
        text = text.replacen(old, new, 1);
        compiler.set_source("a.ll", shader(&text));
        let build = compiler.build(&request);
        assert_eq!(build.executed.lower, lowered, "after `{new}`");
        assert_eq!(build.result.unwrap().words(), compile(&shader(&text)).words());
    }
}

#[test]
fn a_global_that_holds_different_handles_needs_no_inlining() {
    let module = compile(&shader(
        "@current = internal global WORDS poison
define internal void @choose(i32 %which) {
  %a = call WORDS @bind.words(i32 0, i32 1, i32 1, i32 0, ptr null)
  %b = call WORDS @bind.words(i32 0, i32 2, i32 1, i32 0, ptr null)
  %is_first = icmp eq i32 %which, 0
  %h = select i1 %is_first, WORDS %a, WORDS %b
  store WORDS %h, ptr @current
  ret void
}
define internal void @write(i32 %value) {
  %h = load WORDS, ptr @current
  %at = call REF @at.words(WORDS %h, i32 0)
  store i32 %value, REF %at
  ret void
}
define void @main() #0 {
  call void @choose(i32 1)
  call void @write(i32 7)
  call void @choose(i32 0)
  call void @write(i32 8)
  ret void
}",
    ));
    let (mut a, mut b) = ([0u32], [0u32]);
    vulkan::dispatch(module.words(), "main", [1; 3], Resources::new().storage(0, 1, &mut a).storage(0, 2, &mut b));
    assert_eq!((a, b, count(&module, "OpFunctionEnd")), ([8], [7], 3));
}

#[test]
fn handles_are_indexed_and_copied_in_local_arrays() {
    let module = compile(&shader(
        "define void @main() #0 {
  %array = alloca [3 x { WORDS, i32 }]
  %copy = alloca WORDS
  %a = call WORDS @bind.words(i32 0, i32 1, i32 1, i32 0, ptr null)
  %b = call WORDS @bind.words(i32 0, i32 2, i32 1, i32 0, ptr null)
  %second = getelementptr i8, ptr %array, i64 16
  store WORDS %a, ptr %array
  store WORDS %b, ptr %second
  %i = call i32 @get(i32 0)
  %j = call i32 @get(i32 1)
  %from = getelementptr [16 x i8], ptr %array, i32 %i
  %to = getelementptr [16 x i8], ptr %array, i32 %j
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 16, i1 false)
  %number = getelementptr i8, ptr %array, i32 %j
  %anywhere = getelementptr i8, ptr %number, i32 6
  store i32 7, ptr %anywhere
  %seven.at = getelementptr i8, ptr %array, i64 8
  %seven = load i32, ptr %seven.at
  %third = getelementptr i8, ptr %array, i64 32
  %bits = load i64, ptr %third
  store i64 %bits, ptr %copy
  %h = load WORDS, ptr %copy
  %at = call REF @at.words(WORDS %h, i32 0)
  store i32 %seven, REF %at
  ret void
}",
    ));
    for (from, expected) in [(0u32, [7, 0]), (1, [0, 7])] {
        let (mut io, mut a, mut b) = ([from, 2], [0u32], [0u32]);
        let resources = Resources::new().storage(0, 0, &mut io).storage(0, 1, &mut a).storage(0, 2, &mut b);
        vulkan::dispatch(module.words(), "main", [1; 3], resources);
        assert_eq!([a[0], b[0]], expected);
    }
}

#[test]
fn a_byval_parameter_is_a_copy_and_pointers_in_it_are_followed() {
    let module = compile(&shader(
        "define internal i32 @bump(ptr byval({ i32, ptr }) %pair) {
  %old = load i32, ptr %pair
  %is_zero = icmp eq i32 %old, 0
  br i1 %is_zero, label %early, label %late
early:
  ret i32 99
late:
  %new = add i32 %old, 1
  store i32 %new, ptr %pair
  %link = getelementptr i8, ptr %pair, i32 8
  %target = load ptr, ptr %link
  store i32 40, ptr %target
  ret i32 %new
}
define void @main() #0 {
  %pair = alloca { i32, ptr }
  %target = alloca i32
  store i32 30, ptr %target
  %given = call i32 @get(i32 0)
  %half = insertvalue { i32, ptr } poison, i32 %given, 0
  %whole = insertvalue { i32, ptr } %half, ptr %target, 1
  store { i32, ptr } %whole, ptr %pair
  %result = call i32 @bump(ptr byval({ i32, ptr }) %pair)
  %kept = load i32, ptr %pair
  %changed = load i32, ptr %target
  call void @put(i32 0, i32 %result)
  call void @put(i32 1, i32 %kept)
  call void @put(i32 2, i32 %changed)
  ret void
}",
    ));
    assert_eq!([5, 0].map(|given| run(&module, [given, 0, 0])), [[6, 5, 40], [99, 0, 30]]);
    assert_eq!(count(&module, "_ptr_Function"), 0);
}

#[test]
fn a_static_local_is_initialised_once() {
    let module = compile(&shader(
        "@guard = internal addrspace(10) global i64 0
@total = internal addrspace(10) global i32 0
declare i32 @__cxa_guard_acquire(ptr addrspace(10))
declare void @__cxa_guard_release(ptr addrspace(10))
define internal void @add(i32 %n) {
entry:
  %is_first = call i32 @__cxa_guard_acquire(ptr addrspace(10) @guard)
  %is_done = icmp eq i32 %is_first, 0
  br i1 %is_done, label %done, label %initialise
initialise:
  store i32 %n, ptr addrspace(10) @total
  call void @__cxa_guard_release(ptr addrspace(10) @guard)
  br label %done
done:
  %old = load atomic i32, ptr addrspace(10) @total acquire, align 4
  %new = add i32 %old, %n
  store i32 %new, ptr addrspace(10) @total
  call void @put(i32 0, i32 %new)
  ret void
}
define void @main() #0 {
  call void @add(i32 10)
  call void @add(i32 1)
  ret void
}",
    ));
    assert_eq!(run(&module, [0]), [21]);
}

#[test]
fn a_function_of_a_linked_file_is_inlined() {
    let library = "target triple = \"spirv-unknown-vulkan1.3-library\"
define void @double(ptr %at) {
  %old = load i32, ptr %at
  %new = shl i32 %old, 1
  store i32 %new, ptr %at
  ret void
}";
    let main = "declare void @double(ptr)
define void @main() #0 {
  %at = alloca i32
  store i32 21, ptr %at
  call void @double(ptr %at)
  %value = load i32, ptr %at
  call void @put(i32 0, i32 %value)
  ret void
}";
    let mut compiler = Compiler::new();
    compiler.set_source("main.ll", shader(main));
    for (shift, expected) in [("1", 42), ("2", 84)] {
        compiler.set_source("library.ll", library.replace("%old, 1", &format!("%old, {shift}")));
        let module = compiler.build(&Request::new(["main.ll", "library.ll"])).result.unwrap();
        validate(module.words(), "vulkan1.3");
        assert_eq!(run(&module, [0]), [expected]);
    }
}

#[test]
fn a_struct_with_a_pointer_can_be_cleared() {
    let module = compile(&shader(
        "%Cursor = type { REF, { i32, i32 } }
define void @main() #0 {
  %cursor = alloca %Cursor
  %idle = alloca [2 x %Cursor]
  call void @llvm.memset.p0.i32(ptr %cursor, i8 0, i32 16, i1 false)
  call void @llvm.memset.p0.i32(ptr %idle, i8 0, i32 32, i1 false)
  %h = call WORDS @bind.words(i32 0, i32 0, i32 1, i32 0, ptr @io.name)
  %at = call REF @at.words(WORDS %h, i32 1)
  store REF %at, ptr %cursor
  %i = call i32 @get(i32 0)
  %near = getelementptr %Cursor, ptr %cursor, i32 0, i32 1, i32 1
  %far = getelementptr %Cursor, ptr %idle, i32 %i, i32 1, i32 0
  %a = load i32, ptr %near
  %b = load i32, ptr %far
  %sum = add i32 %a, %b
  %to = load REF, ptr %cursor
  store i32 %sum, REF %to
  ret void
}",
    ));
    assert_eq!(run(&module, [1, 9]), [1, 0]);
}

#[test]
fn a_struct_with_a_pointer_can_be_returned_selected_and_carried_round_a_loop() {
    let module = compile(&shader(
        "%Slice = type { { REF }, i32 }
define %Slice @advance(%Slice %slice) {
  %left = extractvalue %Slice %slice, 1
  %is_empty = icmp eq i32 %left, 0
  br i1 %is_empty, label %stay, label %go
stay:
  ret %Slice %slice
go:
  %at = extractvalue %Slice %slice, 0, 0
  %next = getelementptr i32, REF %at, i32 1
  %fewer = sub i32 %left, 1
  %moved = insertvalue %Slice %slice, REF %next, 0, 0
  %rest = insertvalue %Slice %moved, i32 %fewer, 1
  ret %Slice %rest
}
define void @main() #0 {
entry:
  %h = call WORDS @bind.words(i32 0, i32 0, i32 1, i32 0, ptr @io.name)
  %first = call REF @at.words(WORDS %h, i32 0)
  %whole = insertvalue %Slice { { REF } poison, i32 3 }, REF %first, 0, 0
  %turns = call i32 @get(i32 0)
  br label %loop
loop:
  %slice = phi %Slice [ %whole, %entry ], [ %rest, %loop ]
  %turn = phi i32 [ 1, %entry ], [ %next, %loop ]
  %rest = call %Slice @advance(%Slice %slice)
  %next = add i32 %turn, 1
  %more = icmp ult i32 %turn, %turns
  br i1 %more, label %loop, label %done
done:
  %none = icmp eq i32 %turns, 0
  %chosen = select i1 %none, %Slice %whole, %Slice %rest
  %at = extractvalue %Slice %chosen, 0, 0
  %left = extractvalue %Slice %chosen, 1
  store i32 %left, REF %at
  ret void
}",
    ));
    assert_eq!([0, 2, 7].map(|turns| run(&module, [turns, 9, 9, 9])), [[3, 9, 9, 9], [2, 9, 1, 9], [7, 9, 9, 0]]);
}

#[test]
fn a_handle_from_a_linked_function_reaches_a_global() {
    let library = |binding| {
        shader(&format!(
            "define WORDS @make() {{
               %handle = call WORDS @bind.words(i32 0, i32 {binding}, i32 1, i32 0, ptr null)
               ret WORDS %handle
             }}"
        ))
    };
    let user = r#"target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
        @kept = internal global WORDS poison
        declare WORDS @make()
        define internal void @use() noinline {
          %handle = load WORDS, ptr @kept
          %at = call ptr addrspace(11) @llvm.spv.resource.getpointer(WORDS %handle, i32 0)
          store i32 7, ptr addrspace(11) %at
          ret void
        }
        define void @main() "hlsl.shader"="compute" {
          %handle = call WORDS @make()
          store WORDS %handle, ptr @kept
          call void @use()
          ret void
        }"#;
    let (mut compiler, request) = (Compiler::new(), Request::new(["user.ll", "library.ll"]));
    compiler.set_source("user.ll", user.replace("WORDS", super::WORDS));
    compiler.set_source("library.ll", library(3));
    assert_eq!(count(&compiler.build(&request).result.unwrap(), "Binding 3"), 1);
    compiler.set_source("library.ll", library(0));
    assert_eq!(run(&compiler.build(&request).result.unwrap(), [0]), [7]);
}
