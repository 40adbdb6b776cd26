//! The builtins of OpenCL C that one work-item computes alone.

use spvd_tests::opencl::Argument;

use super::{assert_refused, assert_shows, assert_values, programs, run_ir};

#[test]
fn work_item_functions_take_any_dimension() {
    let source = "kernel void test(global ulong *out, uint zero) {
        if (get_global_linear_id() != 4 * 6 - 1) return;
        for (uint axis = zero; axis < 5; axis++) {
            *out++ = get_global_id(axis); *out++ = get_local_id(axis); *out++ = get_group_id(axis);
            *out++ = get_global_size(axis); *out++ = get_local_size(axis); *out++ = get_num_groups(axis);
        }
        *out++ = get_global_id(7); *out++ = get_global_size(7); *out++ = get_global_offset(1);
        *out++ = get_work_dim(); *out++ = get_local_linear_id(); *out++ = get_enqueued_local_size(1);
    }";
    let beyond = [0, 0, 0, 1, 1, 1];
    for program in programs(source) {
        let mut found = [[9u64; 6]; 6];
        program.run("test", &[4, 6], Some(&[2, 3]), &mut [Argument::buffer(&mut found), Argument::value(&0)]);
        assert_eq!(found, [[3, 1, 1, 4, 2, 2], [5, 2, 1, 6, 3, 2], beyond, beyond, beyond, [0, 1, 0, 2, 5, 3]]);
    }
}

#[test]
fn maths_functions_compute() {
    let prelude = "float4 v = (float4)(1, -2, 3, 8) + zero; float part; int2 pair; int exponent;";
    assert_values(
        prelude,
        &[
            ("round(1000 * sin(1.0f))", 841),
            ("round(1000 * cos(1.0))", 540),
            ("round(100 * native_exp(1.0f))", 272),
            ("round(half_divide(v, (float4)2).w)", 4),
            ("round(pown(v, (int4)3).y)", -8),
            ("round(rootn(v.w, 3))", 2),
            ("ldexp(v, 2 + zero).z", 12),
            ("fmax(v, 2.0f).y", 2),
            ("min(v, v.z).w", 3),
            ("clamp(v, -1.0f, v.z).y", -1),
            ("mix(v, 3 * v, 0.5f).w", 16),
            ("step(2.0f, v).z", 1),
            ("8 * smoothstep(0.0f, 2.0f, v).x", 4),
            ("ilogb(v).w", 3),
            ("4 * fract(2.25f, &part) + 10 * part", 21),
            ("(frexp(v.zw, &pair), pair.y)", 4),
            ("remquo(7.0f, 2.0f, &exponent) + 10 * exponent", 39),
            ("(modf(5.5f, (global float *)cell), *(global float *)cell)", 5),
            ("isnan(nan(1u))", 1),
            ("dot(v, v)", 78),
            ("dot(v.z, v.w)", 24),
            ("round(length((float2)(3, 4)))", 5),
            ("cross(v.xyz, v.wzy).x", -5),
        ],
    );
}

#[test]
fn integer_functions_follow_their_signedness() {
    assert_values(
        "int minus = zero - 5; uint big = minus; char4 bytes = (char4)(1, -2, 100, -128);",
        &[
            ("max(minus, 3)", 3),
            ("max(big, 3u)", 0xFFFF_FFFB),
            ("min(bytes, (char)0).y", -2),
            ("clamp(as_uchar4(bytes), (uchar)2, (uchar)200).y", 200),
            ("abs(minus)", 5),
            ("abs(big)", 0xFFFF_FFFB),
            ("abs_diff(bytes.z, bytes.w)", 228),
            ("add_sat(bytes, bytes).z", 127),
            ("sub_sat(3u, big)", 0),
            ("hadd(minus, -6)", -6),
            ("mul_hi(minus, 2)", -1),
            ("mul_hi(big, 2u)", 1),
            ("mad24(minus, 3, 1)", -14),
            ("upsample(bytes.y, (uchar)1)", -511),
            ("upsample(1u, big)", 0x1_FFFF_FFFB),
            ("rotate(0x80000001u, 1u)", 3),
            ("clz(bytes).x + 10 * ctz(bytes).w + 100 * popcount(bytes).y", 777),
        ],
    );
}

#[test]
fn relational_functions_give_one_alone_and_all_bits_in_a_vector() {
    assert_values(
        "float2 v = (float2)(NAN, -1) + zero; int4 i = (int4)(10, 11, 12, -13) + zero;",
        &[
            ("isnan(v.x)", 1),
            ("isnan(v).x", -1),
            ("isless((double2)(1, 2), (double2)2).x", -1),
            ("isnotequal(v.x, v.x) + 2 * islessgreater(v.x, v.y) + 4 * isunordered(v.x, v.y)", 5),
            ("signbit(v.y) + 2 * isfinite(v.y) + 4 * isinf(v.y) + 8 * isnormal(v.y)", 11),
            ("any(i) + 2 * all(i) + 4 * any(i.xy) + 8 * all(i.w) + 16 * any(i.x)", 9),
            ("select(1, 2, i.x)", 2),
            ("select(i, -i, i).x + select(i, -i, i).w", 23),
            ("bitselect(0xF0, 0x0F, 0x3C)", 0xCC),
            ("shuffle(i, (uint2)(3, 6)).y", 12),
            ("shuffle2(i, -i, (uint8)5).s7", -11),
        ],
    );
}

#[test]
fn conversions_round_and_saturate() {
    assert_values(
        "float f = zero + 2.5f; int n = zero - 300;",
        &[
            ("convert_int(f) + 10 * convert_int_rte(f) + 100 * convert_int_rtp(f)", 322),
            ("convert_int2_rtn((float2)-f).y", -3),
            ("convert_uchar_sat(200 * f)", 255),
            ("convert_uchar_sat_rte(-f)", 0),
            ("convert_int_sat(NAN)", 0),
            ("convert_char(n)", -44),
            ("convert_char_sat(n)", -128),
            ("convert_uint_sat(n)", 0),
            ("convert_int_sat((uint)n)", i32::MAX.into()),
            ("convert_ulong(n)", -300),
            ("convert_long((uint)n)", 0xFFFF_FED4),
            ("convert_long_sat(n)", -300),
            ("convert_ushort3_sat((uint3)n).z", 0xFFFF),
            ("convert_int_sat_rtz(n)", -300),
            ("convert_float_rtp(0x1000001)", 0x100_0002),
            ("convert_float_rtz(0x1000003u)", 0x100_0002),
            ("convert_float_rtn(16777217.5)", 0x100_0000),
            ("convert_double(n)", -300),
        ],
    );
}

#[test]
fn vectors_load_and_store_at_their_strides() {
    assert_values(
        "for (int i = 0; i < 16; i++) cell[i] = i; global half *halves = (global half *)(cell + 16);
         global ushort *bits = (global ushort *)halves;",
        &[
            ("vload3(2, cell).y", 7),
            ("(vstore2((int2)(-1, -2), 3, cell), cell[7])", -2),
            ("(vstore_half(1.0f, 1, halves), bits[1])", 0x3C00),
            ("(vstore_half_rtp(1.0001f, 1, halves), bits[1])", 0x3C01),
            ("(vstore_half3((float3)(2, 3, 4), 1, halves), vload_half(5, halves))", 4),
            ("(vstorea_half3_rtz((float3)(5, 6, 7), 2, halves), vload_half(8, halves))", 5),
            ("vloada_half3(2, halves).z + vload_half2(2, halves).x", 10),
        ],
    );
}

#[test]
fn generic_pointers_tell_their_space() {
    assert_values(
        "int own; int *mine = &own, *shared = cell; prefetch(cell, 4);",
        &[
            ("to_global(shared) == cell", 1),
            ("to_private(mine) != 0", 1),
            ("get_fence(shared) == CLK_GLOBAL_MEM_FENCE", 1),
        ],
    );
}

#[test]
fn printf_gets_its_strings_from_constant_memory() {
    assert_values("", &[(r#"printf("%.0s%.0d", "unseen", zero) >= 0"#, 1)]);
    let ir = r#"@format = private addrspace(1) constant [3 x i8] c"%d\00"
        declare i32 @printf(ptr addrspace(4), ...)
        define spir_kernel void @test() {
          call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) addrspacecast (ptr addrspace(1) @format to ptr addrspace(4)), i32 1)
          ret void
        }"#;
    assert_shows(ir, &["OpVariable %_ptr_UniformConstant__arr_uchar_uint_3", " printf "]);
}

#[test]
fn integer_dot_products_extend_each_side_by_its_own_sign() {
    let ir = "declare i32 @_Z3dotDv4_hDv4_c(<4 x i8>, <4 x i8>)
        declare i32 @_Z28dot_acc_sat_4x8packed_ss_intjji(i32, i32, i32)
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %a = call i32 @_Z3dotDv4_hDv4_c(<4 x i8> <i8 -1, i8 2, i8 0, i8 0>, <4 x i8> <i8 -1, i8 3, i8 0, i8 0>)
          %b = call i32 @_Z28dot_acc_sat_4x8packed_ss_intjji(i32 -1, i32 -1, i32 2147483645)
          store i32 %a, ptr addrspace(1) %out
          %next = getelementptr i32, ptr addrspace(1) %out, i32 1
          store i32 %b, ptr addrspace(1) %next
          ret void
        }";
    assert_eq!(run_ir(ir).map(u32::cast_signed), [-249, i32::MAX]);
}

#[test]
fn a_definition_wins_over_the_builtin_of_its_name() {
    let ir = "define i32 @_Z3absi(i32 %x) { ret i32 7 }
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %value = call i32 @_Z3absi(i32 -1)
          store i32 %value, ptr addrspace(1) %out
          ret void
        }";
    assert_eq!(run_ir(ir), [7]);
}

#[test]
fn an_overload_for_a_class_is_no_builtin() {
    for name in ["_Z3minP8Interval", "_Z3minPN2ns8IntervalE"] {
        let ir = format!("declare void @{name}(ptr) define void @f(ptr %p) {{ call void @{name}(ptr %p) ret void }}");
        assert_shows(&ir, &[&format!("\"{name}\" Import")]);
    }
}

#[test]
fn only_a_device_that_computes_with_halves_needs_them() {
    let load = "declare float @_Z10vload_halfmPU3AS1KDh(i64, ptr addrspace(1))
        define float @f(ptr addrspace(1) %p) { %v = call float @_Z10vload_halfmPU3AS1KDh(i64 0, ptr addrspace(1) %p) ret float %v }";
    assert!(!assert_shows(load, &["OpCapability Float16Buffer"]).contains("OpCapability Float16\n"));
    assert_shows("define void @f(ptr %p) { store half 1.0, ptr %p ret void }", &["OpCapability Float16\n"]);
}

#[test]
fn a_builtin_with_other_types_is_refused() {
    let calls = [
        ("i32", "_Z3sinf", "i32"),
        ("float", "_Z3powff", "float"),
        ("<2 x float>", "_Z5crossDv2_fS_", "<2 x float>, <2 x float>"),
        ("i32", "_Z3max", "i32, i32"),
        ("float", "_Z13get_global_idj", "i32"),
        ("i16", "_Z11convert_intf", "float"),
        ("<4 x i32>", "_Z6vload2mPi", "i64, ptr"),
        ("i8", "_Z10atomic_addPcc", "ptr, i8"),
        ("i32", "_Z10atomic_incPU3AS2i", "ptr addrspace(2)"),
        ("void", "_Z7barrierj", "float"),
        ("i32", "_Z30sub_group_clustered_reduce_addij", "i32, i32"),
        ("i32", "_Z7amd_bfmjj", "i32, i32"),
        ("i32", "printf", "ptr addrspace(3)"),
        ("i32", "__spirv_Phi", "i32"),
    ];
    for (result, name, params) in calls {
        let args: Vec<String> = params.split(", ").map(|ty| format!("{ty} poison")).collect();
        let call = format!("call {result} @{name}({})", args.join(", "));
        assert_refused(
            &format!("declare {result} @{name}({params}) define void @f() {{ {call} ret void }}"),
            "builtin",
        );
    }
}
