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
    assert_refused(copy, "types that `llvm.memcpy` takes");
}

#[test]
fn a_variable_whose_type_has_no_null_has_no_initializer() {
    let ir = r#"@sampler = addrspace(1) global target("spirv.Sampler") zeroinitializer"#;
    assert_shows(ir, &["CrossWorkgroup\n"]);
}

#[test]
fn a_copy_of_a_private_constant_is_never_told_from_it() {
    let copied_out = "@c = constant i32 1
        define void @f(ptr %out) {
          %own = alloca ptr  store ptr @c, ptr %own
          call void @llvm.memcpy(ptr %out, ptr %own, i64 8, i1 false) ret void
        }";
    let published = "@c = constant i32 1 @slot = addrspace(1) global ptr null
        define void @keep(ptr %p) { store ptr %p, ptr addrspace(1) @slot ret void }
        define void @f() { call void @keep(ptr @c) ret void }";
    let compared = "@c = constant i32 1 define i1 @f(ptr %p) { %is = icmp eq ptr %p, @c ret i1 %is }";
    let sizeless =
        "@c = external constant [0 x i32] declare void @g(ptr) define void @f() { call void @g(ptr @c) ret void }";
    for ir in [copied_out, published, compared, sizeless] {
        assert_refused(ir, "address space 0");
    }
}

#[test]
fn a_constant_of_local_memory_has_its_value() {
    let ir = "@c = addrspace(3) constant i32 3
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %x = load i32, ptr addrspace(3) @c store i32 %x, ptr addrspace(1) %out ret void
        }";
    assert_eq!(run_ir(ir), [3]);
}

#[test]
fn what_opencl_would_silently_change_is_refused() {
    assert_refused("@m = addrspace(3) global i32 5", "does not initialize local memory");
    assert_refused("@own = thread_local addrspace(1) global i32 0", "`thread_local`");
}

#[test]
fn memory_intrinsics_may_have_the_alignment_argument_of_llvm_6() {
    let ir = "define spir_kernel void @test(ptr addrspace(1) %a) {
          %b = getelementptr i32, ptr addrspace(1) %a, i32 1  %c = getelementptr i32, ptr addrspace(1) %a, i32 2
          call void @llvm.memset.p1i8.i32(ptr addrspace(1) %a, i8 1, i32 3, i32 4, i1 false)
          call void @llvm.memmove.p1i8.p1i8.i32(ptr addrspace(1) %b, ptr addrspace(1) %a, i32 2, i32 0, i1 false)
          call void @llvm.memcpy.p1i8.p1i8.i32(ptr addrspace(1) %c, ptr addrspace(1) %b, i32 1, i32 4, i1 false)
          ret void
        }";
    assert_eq!(run_ir(ir), [0x010101, 0x0101, 0x01]);
}

#[test]
fn a_splice_goes_left_or_right() {
    for (side, expected) in [("left", [2, 3, 4, 5]), ("right", [4, 5, 6, 7])] {
        let ir = format!(
            "define spir_kernel void @test(ptr addrspace(1) %out) {{
              %v = call <4 x i32> @llvm.vector.splice.{side}.v4i32(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> <i32 5, i32 6, i32 7, i32 8>, i32 1)
              store <4 x i32> %v, ptr addrspace(1) %out, align 4 ret void
            }}"
        );
        assert_eq!(run_ir(&ir), expected);
    }
}
