//! `__spirv_*` and `llvm.spv.*`, as SYCL, Julia and Clang's own headers use them.

use super::{assert_refused, assert_shows, run_ir};

/// Runs `body` and gives `%r`. Each function that it calls is declared from the call itself.
#[track_caller]
fn result_of(globals: &str, body: &str) -> u32 {
    let declare = |line: &str| {
        let (head, args) = line.split_once("call ")?.1.strip_suffix(')')?.split_once('(')?;
        let types: Vec<&str> = args.split(", ").filter_map(|arg| Some(arg.rsplit_once(' ')?.0)).collect();
        Some(format!("declare {head}({})\n", types.join(", ")))
    };
    let declarations: String = body.lines().filter_map(declare).collect();
    let [result] = run_ir(&format!(
        "{globals} {declarations} define spir_kernel void @test(ptr addrspace(1) %out) {{
            {body}
            store i32 %r, ptr addrspace(1) %out
            ret void
        }}"
    ));
    result
}

#[test]
fn instructions_are_called_by_name() {
    let cases = [
        ("%r = call i32 @_Z17__spirv_ocl_u_maxjj(i32 -1, i32 2)", u32::MAX),
        ("%r = call i32 @_Z33__spirv_ConvertFToU_Ruint_sat_rtpf(float 2.25)", 3),
        ("%r = call i32 @__spirv_IsNan(float 0x7FF8000000000000)", 1),
        ("%r = call i32 @__spirv_SMod(i32 -7, i32 3)", 2),
        ("%r = call i32 @_Z20__spirv_SpecConstantii(i32 3, i32 42)", 42),
        ("%r = call i32 @_Z25__spirv_BuiltInGlobalSizei(i32 0)", 1),
        ("%r = call i32 @llvm.spv.num.workgroups.i32(i32 0)", 1),
        ("%r = call i32 @__spirv_GroupIAdd(i32 2, i32 0, i32 6)", 6),
        (
            "call i32 @__spirv_AtomicIAdd(ptr addrspace(1) %out, i32 1, i32 528, i32 9)
             %r = call i32 @__spirv_AtomicLoad(ptr addrspace(1) %out, i32 1, i32 0)",
            9,
        ),
        (
            "%pair = alloca [2 x i32]
             call void @__spirv_UMulExtended(ptr %pair, i32 -1, i32 4)
             %high = getelementptr i32, ptr %pair, i32 1
             %r = load i32, ptr %high",
            3,
        ),
        (
            "%sum = call {i32,i32} @__spirv_IAddCarry(i32 -1, i32 4)
             %difference = call {i32,i32} @__spirv_ISubBorrow(i32 4, i32 3)
             %carry = extractvalue {i32,i32} %sum, 1
             %borrow = extractvalue {i32,i32} %difference, 1
             %r = sub i32 %carry, %borrow",
            1,
        ),
    ];
    for (body, expected) in cases {
        assert_eq!(result_of("", body), expected, "{body}");
    }
}

#[test]
fn a_built_in_variable_is_read_through_any_pointer() {
    let variable = "@__spirv_BuiltInGlobalSize = external addrspace(1) constant <3 x i64>";
    let body = "%generic = addrspacecast ptr addrspace(1) @__spirv_BuiltInGlobalSize to ptr addrspace(4)
        %at = getelementptr i8, ptr addrspace(4) %generic, i64 8
        %size = load i64, ptr addrspace(4) %at
        %r = trunc i64 %size to i32";
    assert_eq!(result_of(variable, body), 1);
}

#[test]
fn a_specialization_constant_can_size_an_array() {
    let ir = "declare i32 @_Z20__spirv_SpecConstantii(i32, i32)
        define void @f() { %n = call i32 @_Z20__spirv_SpecConstantii(i32 7, i32 2) %p = alloca float, i32 %n ret void }";
    assert_shows(ir, &["SpecId 7", "OpSpecConstant %uint 2", "OpTypeArray %float"]);
}

#[test]
fn operands_that_must_be_constant_are_checked() {
    let call = |name: &str, args: &str| {
        format!("declare void @{name}(i32, i32) define void @f(i32 %x) {{ call void @{name}({args}) ret void }}")
    };
    assert_refused(&call("__spirv_MemoryBarrier", "i32 9, i32 16"), "no scope 9");
    assert_refused(&call("__spirv_MemoryBarrier", "i32 1, i32 6"), "semantics 0x6");
    assert_refused(&call("__spirv_SpecConstant", "i32 %x, i32 6"), "constant");
}

#[test]
fn a_failed_compare_exchange_releases_nothing() {
    for (given, on_failure) in [(0x308, "%uint_770 "), (0x304, "%uint_0 ")] {
        let ir = format!(
            "declare i32 @__spirv_AtomicCompareExchange(ptr addrspace(1), i32, i32, i32, i32, i32)
            define i32 @f(ptr addrspace(1) %p) {{
              %old = call i32 @__spirv_AtomicCompareExchange(ptr addrspace(1) %p, i32 1, i32 {given}, i32 {given}, i32 5, i32 6)
              ret i32 %old
            }}"
        );
        assert_shows(&ir, &[&format!("%uint_{given} {on_failure}%uint_5")]);
    }
}

#[test]
fn a_composite_is_returned_in_its_own_layout() {
    let ir = "declare void @__spirv_SpecConstantComposite(ptr sret(<{ i8, i32 }>), i8, i32)
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %pair = alloca <{ i8, i32 }>
          call void @__spirv_SpecConstantComposite(ptr sret(<{ i8, i32 }>) %pair, i8 1, i32 7)
          %at = getelementptr i8, ptr %pair, i32 1  %second = load i32, ptr %at, align 1
          store i32 %second, ptr addrspace(1) %out ret void
        }";
    assert_eq!(run_ir(ir), [7]);
}
