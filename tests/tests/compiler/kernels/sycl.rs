//! What DPC++ writes. `tests/sycl/run` does the same with DPC++ itself.

use spvd_queries::{Extensions, Options};
use spvd_tests::{
    compile, compile_with, disassemble,
    opencl::{Argument, Program},
};

use super::{assert_refused, assert_shows, compile_c, run_ir};

#[test]
fn fp_builtins_are_the_plain_operations() {
    let found: [u32; 3] = run_ir(
        r#"declare float @llvm.fpbuiltin.sqrt.f32(float)
        declare float @llvm.fpbuiltin.fdiv.f32(float, float)
        declare float @llvm.fpbuiltin.hypot.f32(float, float)
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %root = call float @llvm.fpbuiltin.sqrt.f32(float 16.0) #0
          %quotient = call float @llvm.fpbuiltin.fdiv.f32(float %root, float 8.0) #0
          %length = call float @llvm.fpbuiltin.hypot.f32(float %root, float 3.0) #0
          %a = insertvalue [3 x float] poison, float %root, 0
          %b = insertvalue [3 x float] %a, float %quotient, 1
          %c = insertvalue [3 x float] %b, float %length, 2
          store [3 x float] %c, ptr addrspace(1) %out
          ret void
        }
        attributes #0 = { "fpbuiltin-max-error"="3.0" }"#,
    );
    for (found, expected) in found.map(f32::from_bits).into_iter().zip([4.0, 0.5, 5.0]) {
        assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
    }
}

#[test]
fn a_device_global_is_known_to_the_host_with_or_without_an_extension() {
    let ir = r#"@counter = internal addrspace(1) global i32 0, !spirv.Decorations !{!{i32 6147, i32 2, !"_Z7counter"}, !{i32 6149, i32 1}}
        define spir_kernel void @test() { store i32 1, ptr addrspace(1) @counter ret void }"#;
    assert_shows(ir, &["SPV_INTEL_global_variable_host_access", "HostAccessINTEL ReadWriteINTEL \"_Z7counter\""]);
    let mut options = Options::default();
    options.extensions = Extensions::none();
    let listing = disassemble(compile_with(ir, options).words());
    assert!(listing.contains("\"_Z7counter\" Export") && !listing.contains("OpExtension"), "{listing}");
}

#[test]
fn sub_groups_shuffle_and_move_blocks() {
    let source = "#define OVERLOAD __attribute__((overloadable, convergent))
        uint OVERLOAD intel_sub_group_shuffle(uint, uint), OVERLOAD intel_sub_group_shuffle_xor(uint, uint);
        uint OVERLOAD intel_sub_group_shuffle_down(uint, uint, uint), OVERLOAD intel_sub_group_shuffle_up(uint, uint, uint);
        uint2 OVERLOAD intel_sub_group_block_read2(const global uint *);
        void OVERLOAD intel_sub_group_block_write4(global uint *, uint4);
        __attribute__((intel_reqd_sub_group_size(8))) kernel void test(global uint *cells) {
          uint2 pair = intel_sub_group_block_read2(cells);
          intel_sub_group_block_write4(cells, (uint4)(
            intel_sub_group_shuffle(pair.y, 5), intel_sub_group_shuffle_xor(pair.x, 1),
            intel_sub_group_shuffle_down(pair.x, pair.y, 3), intel_sub_group_shuffle_up(pair.x, pair.y, 2)));
        }";
    let (words, mut cells) = (compile_c(&["-O2"], source), std::array::from_fn::<u32, 32, _>(|at| at as u32));
    let listing = disassemble(&words);
    assert!(listing.contains("OpGroupNonUniformShuffleXor") && listing.contains("OpSubgroupShuffleDownINTEL"));
    Program::new(&words).run("test", &[8], Some(&[8]), &mut [Argument::buffer(&mut cells)]);
    let by_lane: [fn(u32) -> u32; 4] = [|_| 13, |lane| lane ^ 1, |lane| lane + 3, |lane| lane + 6];
    assert_eq!(cells[..], Vec::from_iter(by_lane.iter().flat_map(|expected| (0..8).map(expected))));
}

#[test]
fn an_unoptimised_kernel_keeps_the_size_of_its_sub_groups() {
    let source = "uint __attribute__((overloadable, convergent)) get_sub_group_size(void);
        __attribute__((intel_reqd_sub_group_size(8))) kernel void test(global uint *out) { *out = get_sub_group_size(); }";
    let (words, mut size) = (compile_c(&["-O0"], source), [0u32]);
    assert!(disassemble(&words).contains("OptNone"));
    Program::with_options(&words, c"-cl-opt-disable").run("test", &[8], Some(&[8]), &mut [Argument::buffer(&mut size)]);
    assert_eq!(size, [8]);
    let any_size = compile_c(&["-O0"], &source.replace("__attribute__((intel_reqd_sub_group_size(8)))", ""));
    assert!(!disassemble(&any_size).contains("OpExtension"));
}

#[test]
fn a_shuffle_is_the_vendors_where_the_version_has_none() {
    let ir = "declare i32 @__spirv_SubgroupShuffleINTEL(i32, i32)
        define i32 @f(i32 %x) { %y = call i32 @__spirv_SubgroupShuffleINTEL(i32 %x, i32 0) ret i32 %y }";
    assert!(!disassemble(compile(ir).words()).contains("SPV_INTEL_subgroups"));
    let mut options = Options::default();
    options.max_version = "1.2".parse().ok();
    assert!(disassemble(compile_with(ir, options).words()).contains("OpSubgroupShuffleINTEL"));
}

#[test]
fn bfloat16_conversions_round_to_even() {
    let found: [u32; 2] = run_ir(
        "declare <2 x i16> @_Z27__spirv_ConvertFToBF16INTELDv2_f(<2 x float>)
        declare float @_Z27__spirv_ConvertBF16ToFINTELt(i16)
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %pair = call <2 x i16> @_Z27__spirv_ConvertFToBF16INTELDv2_f(<2 x float> <float f0x3F808000, float f0x3F818000>)
          store <2 x i16> %pair, ptr addrspace(1) %out
          %wide = call float @_Z27__spirv_ConvertBF16ToFINTELt(i16 16457)
          %next = getelementptr float, ptr addrspace(1) %out, i32 1
          store float %wide, ptr addrspace(1) %next
          ret void
        }",
    );
    assert_eq!(found, [0x3F82_3F80, 0x4049_0000]);
}

const MATRICES: &str = r#"
declare $A @__spirv_CooperativeMatrixLoadKHR_RA(ptr addrspace(1), i32, i64, i32)
declare $B @__spirv_CooperativeMatrixLoadKHR_RB(ptr addrspace(1), i32, i64, i32)
declare $C @__spirv_CompositeConstruct(float)
declare $C @__spirv_CooperativeMatrixMulAddKHR($A, $B, $C, i64)
declare i64 @__spirv_CooperativeMatrixLengthKHR($C)
declare ptr addrspace(4) @__spirv_AccessChain(ptr addrspace(4), i64)
declare void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1), $C, i32, i64, i32)
define spir_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %held = alloca { $C }
  %a = call $A @__spirv_CooperativeMatrixLoadKHR_RA(ptr addrspace(1) %in, i32 0, i64 16, i32 0)
  %b = call $B @__spirv_CooperativeMatrixLoadKHR_RB(ptr addrspace(1) %in, i32 1, i64 16, i32 0)
  %ones = call $C @__spirv_CompositeConstruct(float 1.0)
  %sum = call $C @__spirv_CooperativeMatrixMulAddKHR($A %a, $B %b, $C %ones, i64 0)
  store $C %sum, ptr %held
  %length = call i64 @__spirv_CooperativeMatrixLengthKHR($C %sum)
  %last = sub i64 %length, 1
  %generic = addrspacecast ptr %held to ptr addrspace(4)
  %element = call ptr addrspace(4) @__spirv_AccessChain(ptr addrspace(4) %generic, i64 %last)
  store float 0.0, ptr addrspace(4) %element
  %result = load $C, ptr %held
  call void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1) %out, $C %result, i32 0, i64 16, i32 0)
  ret void
}"#;

fn matrices(right_rows: u32) -> String {
    let ty =
        |element, rows, usage| format!(r#"target("spirv.CooperativeMatrixKHR", {element}, 3, {rows}, 16, {usage})"#);
    MATRICES
        .replace("$A", &ty("half", 8, 0))
        .replace("$B", &ty("half", right_rows, 1))
        .replace("$C", &ty("float", 8, 2))
}

#[test]
fn cooperative_matrices_are_loaded_multiplied_and_stored() {
    let instructions = [
        "MatrixLoadKHR",
        "MatrixMulAddKHR",
        "MatrixLengthKHR %uint",
        "MatrixStoreKHR",
        "OpAccessChain %_ptr_Generic_float",
    ];
    assert!(assert_shows(&matrices(16), &instructions).contains("SPV_KHR_cooperative_matrix"));
    assert_refused(&matrices(8), "no overload");
    assert_refused(&matrices(16).replace("%in, i32 1,", "%in, i32 2,"), "SPV_INTEL_joint_matrix");
}

#[test]
fn any_other_extension_is_refused_by_its_name() {
    let calling = |name: &str| {
        format!(
            "declare float @{name}(float) define float @f(float %x) {{ %y = call float @{name}(float %x) ret float %y }}"
        )
    };
    let cases = [
        (calling("__spirv_RoundFToTF32INTEL"), "SPV_INTEL_tensor_float32_conversion"),
        (calling("_Z32intel_sub_group_media_block_readf"), "SPV_INTEL_media_block_io"),
        (r#"define void @f(target("spirv.AvcMcePayloadINTEL") %x) { ret void }"#.into(), "SPV_INTEL_device_side_avc"),
        ("@g = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 5624}}".into(), "SPV_INTEL_vector_compute"),
        (
            "define spir_kernel void @k() { ret void } !spirv.ExecutionMode = !{!{ptr @k, i32 5620, i32 32}}".into(),
            "SPV_INTEL_float_controls2",
        ),
    ];
    for (ir, extension) in cases {
        assert_refused(&ir, extension);
    }
}
