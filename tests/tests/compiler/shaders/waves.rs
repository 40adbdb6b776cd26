use spvd_tests::vulkan::Resources;

use super::{TARGETS, check_calls, demands, listing, shader};

/// In the four lanes, `%n` is -1, 0, 1 and 2.
const PROLOGUE: &str = "  %n = sub i32 %lane, 1
  %short = trunc i32 %n to i16
  %long = sext i32 %n to i64
  %odd = trunc i32 %lane to i1
  %next = add i32 %lane, 2
  %other = and i32 %next, 3
  %real = uitofp i32 %next to float
  %half = fptrunc float %real to half
  %pair = insertelement <2 x i32> <i32 7, i32 7>, i32 %n, i32 1
  %six = insertelement <6 x float> splat (float 1.0), float %real, i32 5";

#[test]
fn lanes_combine_and_exchange_values() {
    #[rustfmt::skip]
    check_calls("declare i32 @__hlsl_wave_get_lane_index()", PROLOGUE, &[
        ("i32 @__hlsl_wave_get_lane_index()", &[0.0, 1.0, 2.0, 3.0]),
        ("i64 @llvm.spv.wave.reduce.sum.i64(i64 %long)", &[2.0; 4]),
        ("<6 x float> @llvm.spv.wave.reduce.sum.v6f32(<6 x float> %six)", &[4.0, 4.0, 4.0, 4.0, 4.0, 14.0]),
        ("half @llvm.spv.wave.product.f16(half %half)", &[120.0; 4]),
        ("i16 @llvm.spv.wave.reduce.min.i16(i16 %short)", &[-1.0; 4]),
        ("i16 @llvm.spv.wave.reduce.umin.i16(i16 %short)", &[0.0; 4]),
        ("i32 @llvm.spv.wave.reduce.max.i32(i32 %n)", &[2.0; 4]),
        ("i32 @llvm.spv.wave.reduce.umax.i32(i32 %n)", &[-1.0; 4]),
        ("float @llvm.spv.wave.reduce.min.f32(float %real)", &[2.0; 4]),
        ("i32 @llvm.spv.wave.reduce.and.i32(i32 %next)", &[0.0; 4]),
        ("i32 @llvm.spv.wave.reduce.or.i32(i32 %next)", &[7.0; 4]),
        ("i32 @llvm.spv.wave.reduce.xor.i32(i32 %n)", &[-4.0; 4]),
        ("i1 @llvm.spv.wave.reduce.or.i1(i1 %odd)", &[1.0; 4]),
        ("i32 @llvm.spv.wave.prefix.sum.i32(i32 %next)", &[0.0, 2.0, 5.0, 9.0]),
        ("float @llvm.spv.wave.prefix.product.f32(float %real)", &[1.0, 2.0, 6.0, 24.0]),
        ("i1 @llvm.spv.wave.all(i1 %odd)", &[0.0; 4]),
        ("i1 @llvm.spv.wave.any(i1 %odd)", &[1.0; 4]),
        ("<2 x i1> @llvm.spv.wave.all.equal.v2i32(<2 x i32> %pair)", &[1.0, 0.0]),
        ("i1 @llvm.spv.wave.is.first.lane()", &[1.0, 0.0, 0.0, 0.0]),
        ("<4 x i32> @llvm.spv.subgroup.ballot(i1 %odd)", &[10.0, 0.0, 0.0, 0.0]),
        ("i32 @llvm.spv.wave.active.countbits(i1 %odd)", &[2.0; 4]),
        ("i32 @llvm.spv.subgroup.prefix.bit.count(i1 %odd)", &[0.0, 0.0, 1.0, 1.0]),
        ("i32 @llvm.spv.wave.readlane.i32(i32 %lane, i32 %other)", &[2.0, 3.0, 0.0, 1.0]),
        ("i32 @llvm.spv.quad.read.across.x.i32(i32 %lane)", &[1.0, 0.0, 3.0, 2.0]),
        ("i32 @llvm.spv.quad.read.across.y.i32(i32 %lane)", &[2.0, 3.0, 0.0, 1.0]),
        ("i32 @llvm.spv.quad.read.across.diagonal.i32(i32 %lane)", &[3.0, 2.0, 1.0, 0.0]),
    ], 0.0, Resources::new());
}

#[test]
fn invocations_know_where_they_are() {
    #[rustfmt::skip]
    check_calls("", "", &[
        ("i64 @llvm.spv.thread.id.in.group.i64(i32 0)", &[0.0, 1.0, 2.0, 3.0]),
        ("i32 @llvm.spv.flattened.thread.id.in.group()", &[0.0, 1.0, 2.0, 3.0]),
        ("i32 @llvm.spv.group.id.i32(i32 %lane)", &[0.0; 4]),
        ("i32 @llvm.spv.num.workgroups.i32(i32 %lane)", &[1.0; 4]),
        ("i32 @llvm.spv.workgroup.size.i32(i32 %lane)", &[4.0, 1.0, 1.0, 1.0]),
        ("i32 @llvm.spv.global.size.i32(i32 0)", &[4.0]),
        ("i32 @llvm.spv.global.offset.i32(i32 0)", &[0.0]),
        ("i32 @llvm.spv.num.subgroups()", &[1.0]),
        ("i32 @llvm.spv.subgroup.id()", &[0.0]),
    ], 0.0, Resources::new());
}

#[test]
fn barriers_and_atomics_order_a_workgroup() {
    let prologue = "  %first = icmp eq i32 %lane, 0
  br i1 %first, label %clear, label %count
clear:
  store i32 0, ptr addrspace(3) @total
  br label %count
count:
  call void @llvm.spv.group.memory.barrier.with.group.sync()
  %before = call i32 @llvm.spv.interlocked.add.i32.p3(ptr addrspace(3) @total, i32 %lane)
  call void @llvm.spv.group.memory.barrier()
  call void @llvm.spv.device.memory.barrier()
  call void @llvm.spv.all.memory.barrier()
  call void @llvm.spv.device.memory.barrier.with.group.sync()
  call void @llvm.spv.all.memory.barrier.with.group.sync()";
    let read = ("i32 @llvm.spv.interlocked.or.i32.p3(ptr addrspace(3) @total, i32 2)", &[6.0; 4][..]);
    check_calls("@total = internal addrspace(3) global i32 undef", prologue, &[read], 0.0, Resources::new());
}

#[test]
fn each_operation_asks_for_just_its_capability() {
    for (call, capability) in [
        ("i32 @llvm.spv.wave.get.lane.count()", "GroupNonUniform"),
        ("i1 @llvm.spv.wave.is.first.lane()", "GroupNonUniform"),
        ("i1 @llvm.spv.wave.any(i1 true)", "GroupNonUniformVote"),
        ("i32 @llvm.spv.wave.prefix.sum.i32(i32 1)", "GroupNonUniformArithmetic"),
        ("i32 @llvm.spv.wave.active.countbits(i1 true)", "GroupNonUniformBallot"),
        ("i32 @llvm.spv.wave.readlane.i32(i32 1, i32 1)", "GroupNonUniformShuffle"),
        ("i32 @llvm.spv.quad.read.across.x.i32(i32 1)", "GroupNonUniformQuad"),
    ] {
        for (stage, target) in ["compute", "vertex", "pixel", "compute"].into_iter().zip(TARGETS) {
            assert_eq!(demands(&listing(&shader(stage, "", &format!("  %r = call {call}")), target)), [capability]);
        }
    }
}
