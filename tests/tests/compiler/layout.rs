//! The rules of a module's layout. Every module here is also validated.

use spvd_tests::{compile, disassemble, opencl};

fn text(ir: &str) -> String {
    disassemble(compile(ir).words())
}

/// The number of the first line that holds `needle`.
#[track_caller]
fn line_of(text: &str, needle: &str) -> usize {
    text.lines().position(|line| line.contains(needle)).unwrap_or_else(|| panic!("no `{needle}` in:\n{text}"))
}

#[track_caller]
fn assert_in_order(text: &str, needles: &[&str]) {
    assert!(needles.iter().map(|needle| line_of(text, needle)).is_sorted(), "{needles:?} are out of order in:\n{text}");
}

#[test]
fn sections_are_in_order_and_declarations_precede_definitions() {
    let text = text(
        "define spir_kernel void @first(ptr addrspace(1) %p) !reqd_work_group_size !{i32 4, i32 1, i32 1} {
           %x = call float @later(float 1.0)
           %y = call float @llvm.sqrt.f32(float %x)
           store float %y, ptr addrspace(1) %p
           ret void
         }
         declare float @later(float)",
    );
    let sections = ["OpCapability", "OpExtInstImport", "OpMemoryModel", "OpEntryPoint", "OpExecutionMode", "OpName"];
    assert_in_order(
        &text,
        &[&sections[..], &["OpDecorate", "OpType", "%later = OpFunction", "%first = OpFunction"]].concat(),
    );
}

#[test]
fn initializers_may_name_later_variables() {
    let ir = "@outer = addrspace(1) global { i32, ptr addrspace(1) } { i32 7, ptr addrspace(1) @middle }
        @middle = addrspace(1) global ptr addrspace(1) getelementptr ([3 x i32], ptr addrspace(1) @inner, i64 0, i64 2)
        @inner = addrspace(1) global [3 x i32] [i32 10, i32 20, i32 30]
        define spir_kernel void @follow(ptr addrspace(1) %out) {
          %middle = load ptr addrspace(1), ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @outer, i64 8)
          %element = load ptr addrspace(1), ptr addrspace(1) %middle
          %value = load i32, ptr addrspace(1) %element
          store i32 %value, ptr addrspace(1) %out
          ret void
        }";
    let order = ["OpTypeArray", "%inner = ", "OpSpecConstantOp", "%middle = ", "OpSpecConstantComposite", "%outer = "];
    assert_in_order(&text(ir), &order);
    let mut out = [0u32];
    opencl::run(compile(ir).words(), "follow", 1, &mut [opencl::Argument::buffer(&mut out)]);
    assert_eq!(out, [30]);
}

#[test]
fn recursive_types_get_forward_pointers_from_wherever_they_are_entered() {
    let types = "%Even = type { i32, %Odd addrspace(1)* }
        %Odd = type { [2 x %Even addrspace(1)*], %Even, %Odd addrspace(1)* }";
    for ty in ["%Even", "%Odd", "%Even addrspace(1)*", "[2 x %Odd addrspace(1)*]"] {
        let text = text(&format!("{types} @root = addrspace(1) global {ty} zeroinitializer"));
        assert_in_order(&text, &["OpTypeForwardPointer", "OpVariable"]);
    }
}

#[test]
fn a_long_chain_of_initializers_needs_no_deep_stack() {
    let link = |n: usize| format!("@v{n} = addrspace(1) global ptr addrspace(1) @v{}\n", n + 1);
    let ir = (0..5000).map(link).collect::<String>() + "@v5000 = addrspace(1) global i32 1";
    assert_in_order(&text(&ir), &["%v5000 = ", "%v2500 = ", "%v0 = "]);
}

#[test]
fn variables_stand_at_the_top_of_the_first_block() {
    let text = text(
        "define i32 @f(i32 %n) {
           %m = add i32 %n, 1
           %early = alloca i32
           br label %next
         next:
           %late = alloca float
           store i32 %m, ptr %late
           ret i32 %m
         }",
    );
    let opcodes: Vec<&str> =
        text.lines().skip(line_of(&text, "OpLabel")).filter_map(|line| line.split(' ').nth(2)).collect();
    assert_eq!(opcodes[..4], ["OpLabel", "OpVariable", "OpVariable", "OpIAdd"]);
}

#[test]
fn an_alloca_keeps_its_whole_type() {
    for usage in ["", "%first = load ptr addrspace(1), ptr %slot", "store i8 1, ptr %slot"] {
        let text =
            text(&format!("define void @f() {{ %slot = alloca [5 x {{ ptr addrspace(1), i64 }}] {usage} ret void }}"));
        let variable = text.lines().nth(line_of(&text, "OpVariable")).unwrap();
        assert!(variable.contains("_ptr_Function__arr__struct") && variable.contains("_uint_5 "), "{variable}");
    }
}

#[test]
fn decorations_from_bodies_land_among_the_annotations() {
    let text = text(
        "define float @f(float %x) {
           br label %next
         next:
           %slot = alloca float, align 64
           %y = fadd nnan float %x, %x
           ret float %y
         }",
    );
    assert_in_order(&text, &["Alignment 64", "FPFastMathMode NotNaN", "OpType"]);
}

#[test]
fn blocks_come_in_dominance_order() {
    let text = text(
        "define i32 @f(i32 %n) {
           br label %first
         third:  %c = xor i32 %b, 1   ret i32 %c
         dead:   %d = sub i32 %d, 1   br label %second
         second: %b = mul i32 %a, 3   br label %third
         first:  %a = add i32 %n, 5   br label %second
         }",
    );
    assert_in_order(&text, &["OpIAdd", "OpIMul", "OpBitwiseXor"]);
    assert!(!text.contains("OpISub"));
}

#[test]
fn capabilities_and_version_follow_from_use() {
    let capabilities = |ty: &str| {
        let module = compile(&format!("define spir_kernel void @k({ty} %x) {{ ret void }}"));
        assert_eq!(module.words()[1], 0x1_0000);
        module.reflection().capabilities.join(" ")
    };
    assert_eq!(capabilities("float"), "Addresses Kernel");
    assert_eq!(capabilities("<8 x double>"), "Addresses Float64 Kernel Vector16");
    assert_eq!(capabilities("ptr addrspace(4)"), "Addresses GenericPointer Int8 Kernel");

    let shuffle = "declare i32 @_Z17sub_group_shufflejj(i32, i32)
        define i32 @f(i32 %x) { %y = call i32 @_Z17sub_group_shufflejj(i32 %x, i32 0) ret i32 %y }";
    assert_eq!(compile(shuffle).words()[1], 0x1_0300);
}

#[test]
fn each_entry_point_lists_what_its_call_tree_uses() {
    let text = text(
        "target triple = \"spirv64v1.4-unknown-unknown\"
         @near = internal addrspace(1) global i32 0
         @far = internal addrspace(1) global i32 0
         @pointer = internal addrspace(1) global ptr addrspace(1) @far
         define internal void @helper() { %p = load ptr addrspace(1), ptr addrspace(1) @pointer ret void }
         define spir_kernel void @direct() { store i32 1, ptr addrspace(1) @near ret void }
         define spir_kernel void @indirect() { call void @helper() call void @helper() ret void }",
    );
    let entry_points: Vec<&str> = text.lines().filter(|line| line.starts_with("OpEntryPoint")).collect();
    let expected =
        ["OpEntryPoint Kernel %direct \"direct\" %near", "OpEntryPoint Kernel %indirect \"indirect\" %pointer %far"];
    assert_eq!(entry_points, expected);
}

#[test]
fn a_kernel_can_call_a_kernel() {
    let module = compile(
        "define spir_kernel void @inner(ptr addrspace(1) %p) { store i32 9, ptr addrspace(1) %p ret void }
         define spir_kernel void @outer(ptr addrspace(1) %p) { call spir_kernel void @inner(ptr addrspace(1) %p) ret void }",
    );
    for kernel in ["inner", "outer"] {
        let mut out = [0u32];
        opencl::run(module.words(), kernel, 1, &mut [opencl::Argument::buffer(&mut out)]);
        assert_eq!(out, [9]);
    }
}

#[test]
fn an_alloca_in_a_loop_is_one_variable_only_if_no_turn_sees_an_earlier_one() {
    let function = |carried: &str, more: &str| {
        format!(
            "define void @f(i1 %c, ptr %first) {{
entry:
  br label %loop
loop:
  %last = phi ptr [ %first, %entry ], [ {carried}, %inner ]
  «%new = alloca [4 x i32]
  %second = getelementptr i32, ptr %new, i32 1
  load volatile i32, ptr %last
  br label %inner
inner:
  %at = phi ptr [ %new, %loop ], [ %second, %inner ]
  store i32 1, ptr %at
  {more}
  br i1 %c, label %inner, label %loop
}}"
        )
    };
    let shader =
        r#" define void @main() "hlsl.shader"="compute" { %a = alloca i32 call void @f(i1 true, ptr %a) ret void }"#;
    for caller in ["", shader] {
        compile(&(function("%first", "").replace('«', "") + caller));
        crate::reader::assert_refused(&(function("%at", "") + caller), "each turn of a loop");
        crate::reader::assert_refused(
            &(function("%first", "store ptr %second, ptr %first") + caller),
            "each turn of a loop",
        );
    }
}
