//! Metadata that changes a kernel module.

use spvd_tests::disassemble;

use super::{assert_refused, assert_shows, assert_values, compile_c};

#[track_caller]
fn assert_c_shows(flags: &[&str], source: &str, expected: &[&str]) {
    let listing = disassemble(&compile_c(flags, source));
    assert!(expected.iter().all(|text| listing.contains(text)), "not all of {expected:?} in:\n{listing}");
}

fn with_modes(modes: &str) -> String {
    format!("define spir_kernel void @k() {{ ret void }} !spirv.ExecutionMode = !{{!0}} !0 = !{{ptr @k, {modes}}}")
}

#[test]
fn attributes_become_execution_modes() {
    let source = "__attribute__((reqd_work_group_size(2, 3, 4), work_group_size_hint(5, 6, 7), vec_type_hint(float4),
        intel_reqd_sub_group_size(8))) kernel void k() {}";
    assert_c_shows(&[], source, &["LocalSize 2 3 4", "LocalSizeHint 5 6 7", "VecTypeHint 262149", "SubgroupSize 8"]);
    let listed = r#"define spir_kernel void @k() { ret void }
        !opencl.kernels = !{!0} !0 = !{ptr @k, !1} !1 = !{!"reqd_work_group_size", i32 8, i32 2}"#;
    assert_shows(listed, &["LocalSize 8 2 1"]);
}

#[test]
fn the_source_language_is_stated() {
    assert_c_shows(&["-cl-std=CL1.2"], "kernel void k() {}", &["OpSource OpenCL_C 102000"]);
    let sycl = "define spir_kernel void @k() { ret void } !spirv.Source = !{!0} !0 = !{i32 4, i32 100000}";
    assert_shows(sycl, &["OpSource OpenCL_CPP 100000"]);
}

#[test]
fn a_numbered_mode_is_kept_dropped_as_a_hint_or_refused() {
    assert_shows(&with_modes("i32 4459, i32 32"), &["DenormPreserve 32"]);
    assert!(!assert_shows(&with_modes("i32 5896, i32 4"), &[]).contains("OpExecutionMode"));
    assert_refused(&with_modes("i32 5620, i32 32"), "RoundingModeRTPINTEL");
    assert_refused(&with_modes("i32 17, i32 1"), "operands");
}

#[test]
fn arguments_keep_their_names_and_types() {
    let source = "kernel void k(global volatile uint *restrict counts, float scale) {}";
    let expected = ["\"counts\"", "\"kernel_arg_type.k.uint*,float,\"", "%counts Volatile", "FuncParamAttr NoAlias"];
    assert_c_shows(&["-cl-kernel-arg-info"], source, &expected);
}

#[test]
fn a_decoration_is_kept_dropped_as_a_hint_or_refused() {
    let on_parameter = |decoration| {
        format!("define void @f(ptr %p) !spirv.ParameterDecorations !0 {{ ret void }} !0 = !{{!{{!{{{decoration}}}}}}}")
    };
    assert_shows(&on_parameter("i32 45, i32 64"), &["MaxByteOffset 64"]);
    assert!(!assert_shows(&on_parameter("i32 6442, i32 0, i32 1"), &[]).contains("CacheControl"));
    assert_refused(&on_parameter("i32 5624"), "vendor extension");
    assert_refused(&on_parameter("i32 28"), "SaturatedConversion");
}

#[test]
fn loops_keep_their_unrolling_hints() {
    let prelude = r#"int sum = 0;
        _Pragma("nounroll") for (int i = zero; i < 4; i++)
            _Pragma("unroll") for (int j = zero; j < i; j++) sum += cell[j] + j;"#;
    let source = format!("kernel void k(global int *cell, int zero) {{ {prelude} *cell = sum; }}");
    assert_c_shows(&["-O0"], &source, &[" DontUnroll", " Unroll"]);
    assert_values(prelude, &[("sum", 4)]);
}

#[test]
fn only_a_product_and_a_sum_that_both_allow_it_are_fused() {
    let is_off = |product: &str, between: &str, sum: &str| {
        let ir = format!(
            "define spir_kernel void @k(ptr addrspace(1) %p, float %x) {{
              %product = fmul {product} float %x, %x {between}
              %sum = fadd {sum} float %{}, %x  store float %sum, ptr addrspace(1) %p ret void
            }}",
            if between.is_empty() { "product" } else { "kept" }
        );
        assert_shows(&ir, &[]).contains("ContractionOff")
    };
    assert!(is_off("", "store float %product, ptr addrspace(1) %p %kept = load float, ptr addrspace(1) %p", ""));
    assert!(is_off("", "", "contract") && is_off("contract", "", ""));
    assert!(!is_off("contract", "", "contract"));
}
