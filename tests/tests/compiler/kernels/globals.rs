//! Variables and pointers that have no direct form in SPIR-V.

use super::{assert_refused, assert_shows, run_ir};

#[test]
fn a_constant_may_be_longer_than_an_instruction() {
    let numbers: Vec<String> = (0..70_000).map(|number| format!("i32 {}", number % 251)).collect();
    let ir = format!(
        "@table = addrspace(2) constant {{ i8, [70000 x i32] }} {{ i8 1, [70000 x i32] [{}] }}
        define spir_kernel void @test(ptr addrspace(1) %out) {{
          %at = getelementptr {{ i8, [70000 x i32] }}, ptr addrspace(2) @table, i32 0, i32 1, i32 65535
          %pair = load <2 x i32>, ptr addrspace(2) %at, align 4
          store <2 x i32> %pair, ptr addrspace(1) %out
          ret void
        }}",
        numbers.join(", ")
    );
    assert_eq!(run_ir(&ir), [65535 % 251, 65536 % 251]);
}

#[test]
fn a_private_constant_can_be_passed_and_selected() {
    let ir = "@odd = internal constant [2 x i32] [i32 1, i32 3]
        @even = private unnamed_addr constant [2 x i32] [i32 2, i32 4]
        define i32 @second(ptr %pair) { %at = getelementptr i32, ptr %pair, i32 1 %v = load i32, ptr %at ret i32 %v }
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %zero = load i32, ptr addrspace(1) %out
          %is_zero = icmp eq i32 %zero, 0
          %pair = select i1 %is_zero, ptr @even, ptr @odd
          %value = call i32 @second(ptr %pair)
          store i32 %value, ptr addrspace(1) %out
          ret void
        }";
    assert_eq!(run_ir(ir), [4]);
}

#[test]
fn a_loop_can_walk_a_private_global() {
    let ir = "@row = internal global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
        define spir_kernel void @test(ptr addrspace(1) %out) {
        entry:
          br label %loop
        loop:
          %at = phi ptr [@row, %entry], [%next, %loop]
          %value = load i32, ptr %at
          atomicrmw add ptr addrspace(1) %out, i32 %value monotonic
          %next = getelementptr i32, ptr %at, i32 1
          %is_end = icmp eq ptr %next, getelementptr (i8, ptr @row, i32 16)
          br i1 %is_end, label %done, label %loop
        done:
          ret void
        }";
    assert_eq!(run_ir(ir), [10]);
}

#[test]
fn an_address_that_cannot_be_private_is_refused() {
    assert_refused("@c = constant i32 1 define ptr @f() { ret ptr @c }", "address space 0");
    let kept_by_a_callee = "@c = constant i32 1
        define void @keep(ptr %slot, ptr %p) { store ptr %p, ptr %slot ret void }
        define void @f(ptr %slot) { call void @keep(ptr %slot, ptr @c) ret void }";
    assert_refused(kept_by_a_callee, "address space 0");
    assert_refused(
        "@v = global i32 1 declare void @g(ptr) define void @f() { call void @g(ptr @v) ret void }",
        "address space 0",
    );
    assert_refused(
        "define void @f(ptr addrspace(2) %p) { store i32 1, ptr addrspace(2) %p ret void }",
        "constant memory",
    );
}

#[test]
fn null_is_null_in_every_space() {
    let ir = "@none = addrspace(1) global ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))
        define ptr addrspace(2) @f() { ret ptr addrspace(2) addrspacecast (ptr addrspace(4) null to ptr addrspace(2)) }";
    assert_shows(ir, &["OpConstantNull %_ptr_Workgroup_uchar", "OpConstantNull %_ptr_UniformConstant_uchar"]);
}

#[test]
fn sizes_and_argument_lists_must_be_fixed() {
    assert_refused("define void @f(i32 %n) { %p = alloca i8, i32 %n ret void }", "not constant");
    let variadic = "declare void @g(i32, ...) define void @f() { call void (i32, ...) @g(i32 1, i32 2) ret void }";
    assert_refused(variadic, "variable argument list");
    let copy = "define void @f(ptr %p, i1 %n) { call void @llvm.memcpy.p0(ptr %p, ptr %p, i1 %n, i1 false) ret void }";
    assert_refused(copy, "argument types");
}

#[test]
fn a_variable_whose_type_has_no_null_has_no_initializer() {
    let ir = r#"@sampler = addrspace(1) global target("spirv.Sampler") zeroinitializer"#;
    assert_shows(ir, &["CrossWorkgroup\n"]);
}
