; Each kind of instruction, constant and global that has a meaning in SPIR-V, as LLVM 9 and later read it.
target triple = "spir64"

%0 = type { i8, <2 x half> }
%"a list" = type <{ %"a list" addrspace(1)*, [2 x %0], i64 }>
%pair = type { %0, %0 }
%opencl.image2d_ro_t = type opaque

@0 = internal addrspace(1) global i32 -7, align 8
@"odd \22name\5C" = weak addrspace(1) global [3 x i16] [i16 1, i16 -2, i16 3], section "data"
@list = addrspace(1) global %"a list" <{ %"a list" addrspace(1)* null, [2 x %0] [%0 { i8 1, <2 x half> <half 1.0, half -0.0> }, %0 zeroinitializer], i64 -9223372036854775808 }>
@inside = addrspace(1) global i16 addrspace(1)* getelementptr inbounds ([3 x i16], [3 x i16] addrspace(1)* @"odd \22name\5C", i64 0, i64 2)
@text = private unnamed_addr addrspace(2) constant [4 x i8] c"a\22\FF\00"
@bytes = addrspace(2) constant [2 x i8] c"ab"
@floats = addrspace(2) constant { float, double } { float 0x7FF8000020000000, double 1.0e300 }
@elsewhere = external addrspace(1) global i32
@other = alias i32, i32 addrspace(1)* @0

declare spir_func i32 @_Z15get_image_width14ocl_image2d_ro(%opencl.image2d_ro_t addrspace(1)*)
declare void @llvm.memcpy.p1i8.p2i8.i64(i8 addrspace(1)*, i8 addrspace(2)*, i64, i1)
declare spir_func i32 @printf(i8 addrspace(2)*, ...)

define internal signext i8 @1(%pair* byval(%pair) align 4 %pair, i32 zeroext) noinline {
  %first = getelementptr inbounds %pair, %pair* %pair, i32 0, i32 0, i32 0
  %byte = load volatile i8, i8* %first, align 4
  ret i8 %byte
}

define i64 @integers(i32 %a, i32 %b) {
  %1 = add nsw i32 %a, %b
  %2 = sub nuw i32 %1, 2147483647
  %3 = mul nuw nsw i32 %2, -2147483648
  %4 = udiv exact i32 %3, %a
  %5 = sdiv i32 %4, %a
  %6 = urem i32 %5, %a
  %7 = srem i32 %6, %a
  %8 = shl nsw i32 %7, %a
  %9 = lshr i32 %8, %a
  %10 = ashr exact i32 %9, %a
  %11 = and i32 %10, %a
  %12 = or i32 %11, %a
  %13 = xor i32 %12, ptrtoint (i32 addrspace(1)* @other to i32)
  %14 = sext i32 %13 to i128
  %15 = add i128 %14, -36893488147419103234
  %16 = lshr i128 %15, 40
  %17 = trunc i128 %16 to i64
  ret i64 %17
}

define <2 x float> @floating(<2 x float> %v, double %d, i32 %i) {
  %1 = fadd fast <2 x float> %v, <float 1.5, float undef>
  %2 = fsub nnan ninf <2 x float> %1, %v
  %3 = fmul contract reassoc <2 x float> %2, %v
  %4 = fdiv arcp nsz afn <2 x float> %3, %v
  %5 = fneg nsz <2 x float> %4
  %6 = fcmp nnan ule <2 x float> %5, zeroinitializer
  %7 = select <2 x i1> %6, <2 x float> %5, <2 x float> %v
  %8 = shufflevector <2 x float> %7, <2 x float> %v, <3 x i32> <i32 3, i32 undef, i32 0>
  %9 = extractelement <3 x float> %8, i32 %i
  %10 = fpext float %9 to double
  %11 = frem double %10, %d
  %12 = fptoui double %11 to i32
  %13 = sitofp i32 %12 to float
  %14 = insertelement <2 x float> %v, float %13, i64 1
  ret <2 x float> %14
}

define i32 @atomics(i32 addrspace(1)* %cells, %"a list" addrspace(1)* %list) {
  %cell = getelementptr i32, i32 addrspace(1)* %cells, i64 1
  %tail = getelementptr %"a list", %"a list" addrspace(1)* %list, i64 0, i32 2
  %wide = atomicrmw umax i64 addrspace(1)* %tail, i64 5 monotonic
  %old = atomicrmw volatile sub i32 addrspace(1)* %cell, i32 1 syncscope("workgroup") acq_rel
  %pair = cmpxchg weak i32 addrspace(1)* %cell, i32 %old, i32 0 syncscope("singlethread") seq_cst acquire
  %seen = extractvalue { i32, i1 } %pair, 0
  fence syncscope("subgroup") release
  store atomic i32 %seen, i32 addrspace(1)* @elsewhere release, align 4
  %now = load atomic i32, i32 addrspace(1)* %cells acquire, align 4
  ret i32 %now
}

define spir_kernel void @flow(i8 addrspace(1)* noalias nocapture %"the output", i32 %count, %opencl.image2d_ro_t addrspace(1)* %image) #0 !reqd_work_group_size !0 {
entry:
  %local = alloca %pair, align 16
  %made = insertvalue { i1, [2 x i32] } { i1 true, [2 x i32] undef }, i32 %count, 1, 1
  %taken = extractvalue { i1, [2 x i32] } %made, 1, 1
  br label %head
latch:
  %next = add i32 %ahead, %turn
  %more = icmp slt i32 %next, %taken
  br i1 %more, label %head, label %done, !llvm.loop !1
head:
  %turn = phi i32 [ 0, %entry ], [ %next, %latch ]
  %ahead = call spir_func i32 @_Z15get_image_width14ocl_image2d_ro(%opencl.image2d_ro_t addrspace(1)* %image)
  switch i32 %turn, label %latch [ i32 -1, label %never i32 7, label %done ]
never:
  unreachable
done:
  %byte = call signext i8 @1(%pair* byval(%pair) %local, i32 1)
  store i8 %byte, i8 addrspace(1)* %"the output", align 1, !nontemporal !3
  call void @llvm.memcpy.p1i8.p2i8.i64(i8 addrspace(1)* align 2 %"the output", i8 addrspace(2)* align 1 bitcast ([2 x i8] addrspace(2)* @bytes to i8 addrspace(2)*), i64 2, i1 false)
  %printed = call spir_func i32 (i8 addrspace(2)*, ...) @printf(i8 addrspace(2)* getelementptr ([4 x i8], [4 x i8] addrspace(2)* @text, i32 0, i32 0), i32 %turn, i8 %byte)
  ret void
}

attributes #0 = { nounwind "uniform-work-group-size"="true" }

!opencl.ocl.version = !{!4}
!0 = !{i32 4, i32 2, i32 1}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.unroll.disable"}
!3 = !{i32 1}
!4 = !{i32 2, i32 0}
