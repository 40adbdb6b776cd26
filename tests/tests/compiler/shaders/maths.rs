use std::f64::consts::PI;

use spvd_tests::vulkan::Resources;

use super::{Case, assert_refused, check_calls, demands, listing, shader};

const INFINITY: f64 = f64::INFINITY;

#[track_caller]
fn check(cases: &[Case], tolerance: f64) {
    check_calls("", "", cases, tolerance, Resources::new());
}

#[test]
fn single_instructions() {
    #[rustfmt::skip]
    check(&[
        ("float @llvm.spv.fdot.v2f32(<2 x float> <float 1.0, float 2.0>, <2 x float> <float 3.0, float 4.0>)", &[11.0]),
        ("half @llvm.spv.lerp.f16(half 2.0, half 6.0, half 0.25)", &[3.0]),
        ("<2 x float> @llvm.spv.normalize.v2f32(<2 x float> <float 3.0, float 4.0>)", &[0.6, 0.8]),
        ("<4 x float> @llvm.spv.saturate.v4f32(<4 x float> <float -1.0, float 0.5, float 2.0, float +qnan>)", &[0.0, 0.5, 1.0, 0.0]),
        ("double @llvm.spv.nclamp.f64(double 9.0, double 1.0, double 2.0)", &[2.0]),
        ("i16 @llvm.spv.sclamp.i16(i16 -9, i16 -2, i16 5)", &[-2.0]),
        ("i64 @llvm.spv.uclamp.i64(i64 -9, i64 2, i64 5)", &[5.0]),
        ("float @llvm.spv.frac.f32(float -1.25)", &[0.75]),
        ("float @llvm.spv.rsqrt.f32(float 16.0)", &[0.25]),
        ("<2 x float> @llvm.spv.step.v2f32(<2 x float> splat (float 1.0), <2 x float> <float 0.5, float 1.0>)", &[0.0, 1.0]),
        ("float @llvm.spv.smoothstep.f32(float 0.0, float 4.0, float 1.0)", &[0.15625]),
        ("float @llvm.spv.degrees.f32(float 1.0)", &[180.0 / PI]),
        ("float @llvm.spv.radians.f32(float 180.0)", &[PI]),
        ("float @llvm.spv.distance.v2f32(<2 x float> <float 4.0, float 5.0>, <2 x float> splat (float 1.0))", &[5.0]),
        ("<3 x float> @llvm.spv.cross.v3f32(<3 x float> <float 1.0, float 0.0, float 0.0>, <3 x float> <float 0.0, float 2.0, float 0.0>)", &[0.0, 0.0, 2.0]),
        ("i32 @llvm.spv.packhalf2x16.i32.v2f32(<2 x float> <float 1.0, float 2.0>)", &[0x4000_3c00 as f64]),
        ("<2 x float> @llvm.spv.unpackhalf2x16.v2f32(i32 1073757184)", &[1.0, 2.0]),
        ("<2 x i1> @llvm.spv.isnan.v2f32(<2 x float> <float +inf, float +qnan>)", &[0.0, 1.0]),
        ("<2 x i1> @llvm.spv.isinf.v2f32(<2 x float> <float -inf, float +qnan>)", &[1.0, 0.0]),
    ], 1e-6);
}

#[test]
fn geometry_works_for_any_vector_length() {
    for length in [1, 2, 4, 6] {
        let ty = format!("<{length} x float>");
        let vector = |first: f32| format!("{ty} <float {first:?}{}>", ", float 0.0".repeat(length - 1));
        let (down, up) = (vector(-1.0), vector(1.0));
        let cases = [
            (
                format!("float @llvm.spv.fdot.v{length}f32({ty} splat (float 2.0), {ty} splat (float 3.0))"),
                6.0 * length as f64,
            ),
            (format!("float @llvm.spv.length.v{length}f32({ty} splat (float -2.0))"), 2.0 * (length as f64).sqrt()),
            (format!("float @llvm.spv.distance.v{length}f32({down}, {up})"), 2.0),
            (format!("{ty} @llvm.spv.normalize.v{length}f32({ty} splat (float 3.0))"), (length as f64).sqrt().recip()),
            (format!("{ty} @llvm.spv.reflect.v{length}f32({down}, {up})"), 1.0),
            (
                format!("{ty} @llvm.spv.refract.v{length}f32.f32({}, {up}, float 0.5)", vector(-0.5)),
                -(0.8125f64.sqrt()),
            ),
            (format!("{ty} @llvm.spv.refract.v{length}f32.f32({}, {up}, float 2.0)", vector(-0.5)), 0.0),
            (format!("{ty} @llvm.spv.faceforward.v{length}f32({}, {up}, {up})", vector(3.0)), -3.0),
            (format!("i1 @llvm.spv.all.v{length}f32({up})"), f64::from(length == 1)),
            (format!("i1 @llvm.spv.any.v{length}f32({down})"), 1.0),
        ];
        check(&cases.each_ref().map(|(call, first)| (&**call, std::slice::from_ref(first))), 1e-6);
    }
}

#[test]
fn integers_of_every_width() {
    #[rustfmt::skip]
    check(&[
        ("<3 x i32> @llvm.spv.firstbitlow.v3i16(<3 x i16> <i16 0, i16 12, i16 -32768>)", &[-1.0, 2.0, 15.0]),
        ("<2 x i32> @llvm.spv.firstbitlow.v2i32(<2 x i32> <i32 0, i32 12>)", &[-1.0, 2.0]),
        ("<3 x i32> @llvm.spv.firstbitlow.v3i64(<3 x i64> <i64 0, i64 -4, i64 -4294967296>)", &[-1.0, 2.0, 32.0]),
        ("<2 x i32> @llvm.spv.firstbituhigh.v2i16(<2 x i16> <i16 0, i16 -1>)", &[-1.0, 15.0]),
        ("<3 x i32> @llvm.spv.firstbituhigh.v3i64(<3 x i64> <i64 0, i64 5, i64 -1>)", &[-1.0, 2.0, 63.0]),
        ("<3 x i32> @llvm.spv.firstbitshigh.v3i16(<3 x i16> <i16 -1, i16 -5, i16 9>)", &[-1.0, 2.0, 3.0]),
        ("<2 x i32> @llvm.spv.firstbitshigh.v2i32(<2 x i32> <i32 -1, i32 -5>)", &[-1.0, 2.0]),
        ("<4 x i32> @llvm.spv.firstbitshigh.v4i64(<4 x i64> <i64 -1, i64 -5, i64 4294967295, i64 -4294967297>)", &[-1.0, 2.0, 31.0, 32.0]),
        ("<3 x i32> @llvm.spv.sign.v3i64(<3 x i64> <i64 -4294967296, i64 0, i64 7>)", &[-1.0, 0.0, 1.0]),
        ("<3 x i32> @llvm.spv.sign.v3f16(<3 x half> <half -2.0, half -0.0, half 0.5>)", &[-1.0, 0.0, 1.0]),
        ("i16 @llvm.spv.sdot.v2i16(<2 x i16> <i16 -2, i16 3>, <2 x i16> <i16 5, i16 1>)", &[-7.0]),
        ("i32 @llvm.spv.dot4add.i8packed(i32 100, i32 -16711166, i32 50529027)", &[100.0 + 3.0 * (2.0 + 2.0 + 1.0 - 1.0)]),
        ("i32 @llvm.spv.dot4add.u8packed(i32 100, i32 -16711166, i32 50529027)", &[100.0 + 3.0 * (2.0 + 2.0 + 1.0 + 255.0)]),
        ("i1 @llvm.spv.all.i16(i16 256)", &[1.0]),
        ("i1 @llvm.spv.any.v2i64(<2 x i64> zeroinitializer)", &[0.0]),
    ], 0.0);
}

#[test]
fn what_glsl_lacks() {
    #[rustfmt::skip]
    check(&[
        ("<6 x float> @llvm.round.v6f32(<6 x float> <float 0.5, float -2.5, float f0x3EFFFFFF, float 8388609.0, float -inf, float 1.25>)", &[1.0, -3.0, 0.0, 8388609.0, -INFINITY, 1.0]),
        ("i32 @llvm.lround.i32.f64(double -0.5)", &[-1.0]),
        ("<4 x i1> @llvm.spv.isfinite.v4f32(<4 x float> <float 0.0, float -1.0, float -inf, float +qnan>)", &[1.0, 1.0, 0.0, 0.0]),
        ("<4 x i1> @llvm.spv.isnormal.v4f32(<4 x float> <float 0.0, float -1.0, float f0x00000001, float +inf>)", &[0.0, 1.0, 0.0, 0.0]),
        ("double @llvm.spv.degrees.f64(double 1.0)", &[180.0 / PI]),
        ("double @llvm.spv.radians.f64(double 1.0)", &[PI / 180.0]),
    ], 0.0);
    #[rustfmt::skip]
    check(&[
        ("float @llvm.log10.f32(float 1000.0)", &[3.0]),
        ("<2 x float> @llvm.exp10.v2f32(<2 x float> <float 3.0, float -1.0>)", &[1000.0, 0.1]),
        ("half @llvm.exp10.f16(half 3.0)", &[1000.0]),
        ("<4 x float> @llvm.pow.v4f32(<4 x float> splat (float -2.0), <4 x float> <float 2.0, float 3.0, float 0.5, float 0.0>)", &[4.0, -8.0, f64::NAN, 1.0]),
        ("<3 x float> @llvm.pow.v3f32(<3 x float> splat (float -0.0), <3 x float> <float -1.0, float 0.0, float 2.0>)", &[-INFINITY, 1.0, 0.0]),
        ("afn double @llvm.sin.f64(double 0.5)", &[0.5f64.sin()]),
    ], 1e-5);
}

#[test]
fn integer_dot_products_need_no_capability() {
    let body = "  %lane = call i32 @llvm.spv.thread.id.i32(i32 0)
  %sum = call i32 @llvm.spv.dot4add.i8packed(i32 %lane, i32 %lane, i32 %lane)
  store volatile i32 %sum, ptr addrspace(3) @shared";
    let text = listing(&shader("compute", "@shared = internal addrspace(3) global i32 undef", body), "vulkan1.3");
    assert_eq!(demands(&text), [""; 0]);
}

#[test]
fn calls_that_cannot_be_kept_are_refused() {
    for (call, reason) in [
        ("double @llvm.sin.f64(double 0.5)", "no `llvm.sin` on doubles"),
        ("float @llvm.spv.lerp.f32(float 0.5, float 1.0)", "argument and result types"),
        ("i32 @llvm.spv.frac.i32(i32 1)", "argument and result types"),
        ("<2 x float> @llvm.spv.cross.v2f32(<2 x float> zeroinitializer, <2 x float> zeroinitializer)", "result types"),
        ("float @llvm.spv.wave.reduce.xor.f32(float 0.5)", "argument and result types"),
        ("i32 @llvm.spv.no.such.thing()", "`llvm.spv.no.such.thing` is not supported"),
    ] {
        assert_refused(&shader("compute", "", &format!("  %r = call {call}")), reason);
    }
}
