; ModuleID = 'blur.pixel.hlsl'
source_filename = "blur.pixel.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-pixel"

%__cblayout_Pass = type <{ <2 x float> }>

@_ZL6source.0 = internal unnamed_addr global target("spirv.Image", float, 1, 2, 0, 0, 1, 0) poison, align 8
@.str = private unnamed_addr constant [7 x i8] c"source\00", align 1
@_ZL7nearest.0 = internal unnamed_addr global target("spirv.Sampler") poison, align 8
@.str.2 = private unnamed_addr constant [8 x i8] c"nearest\00", align 1
@Pass.cb = internal global target("spirv.VulkanBuffer", %__cblayout_Pass, 2, 0) poison
@texel_step = external hidden local_unnamed_addr addrspace(12) global <2 x float>, align 4
@Pass.str = private unnamed_addr constant [5 x i8] c"Pass\00", align 1
@_ZL7WEIGHTS = internal unnamed_addr addrspace(10) constant [5 x float] [float 7.000000e+01, float 5.600000e+01, float 2.800000e+01, float 8.000000e+00, float 1.000000e+00], align 4
@TEXCOORD0 = external hidden thread_local local_unnamed_addr addrspace(7) externally_initialized constant <2 x float>, !spirv.Decorations !0
@SV_Target0 = external hidden thread_local local_unnamed_addr addrspace(8) global <4 x float>, !spirv.Decorations !0
@_ZL6RADIUS = internal addrspace(10) global i32 0, align 4
@llvm.compiler.used = appending addrspace(10) global [1 x ptr] [ptr @Pass.cb], section "llvm.metadata"

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Pass, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Passs_2_0t(i32, i32, i32, i32, ptr) #0

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(read, argmem: readwrite)
define hidden spir_func void @_Z7add_tapRDv4_fRfDv2_fi(ptr noalias nofree noundef nonnull align 4 captures(none) dereferenceable(16) %0, ptr noalias nofree noundef nonnull align 4 captures(none) dereferenceable(4) %1, <2 x float> noundef nofpclass(nan inf) %2, i32 noundef %3) local_unnamed_addr #1 {
  %5 = tail call noundef i32 @llvm.abs.i32(i32 %3, i1 false)
  %6 = sext i32 %5 to i64
  %7 = getelementptr inbounds [4 x i8], ptr addrspace(10) @_ZL7WEIGHTS, i64 %6
  %8 = load float, ptr addrspace(10) %7, align 4, !tbaa !9
  %9 = load target("spirv.Sampler"), ptr @_ZL7nearest.0, align 8, !tbaa !11
  %10 = load <2 x float>, ptr addrspace(12) @texel_step, align 4, !tbaa !13
  %11 = sitofp reassoc nnan ninf nsz arcp afn i32 %3 to float
  %12 = insertelement <2 x float> poison, float %11, i64 0
  %13 = shufflevector <2 x float> %12, <2 x float> poison, <2 x i32> zeroinitializer
  %14 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %10, <2 x float> %13, <2 x float> %2)
  %15 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr @_ZL6source.0, align 8, !tbaa !14
  %16 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <4 x float> @llvm.spv.resource.samplelevel.v4f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %15, target("spirv.Sampler") %9, <2 x float> nofpclass(nan inf) %14, float 0.000000e+00, <2 x i32> zeroinitializer)
  %17 = insertelement <4 x float> poison, float %8, i64 0
  %18 = shufflevector <4 x float> %17, <4 x float> poison, <4 x i32> zeroinitializer
  %19 = load <4 x float>, ptr %0, align 4, !tbaa !13
  %20 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %16, <4 x float> %18, <4 x float> %19)
  store <4 x float> %20, ptr %0, align 4, !tbaa !13
  %21 = load float, ptr %1, align 4, !tbaa !9
  %22 = fadd reassoc nnan ninf nsz arcp afn float %21, %8
  store float %22, ptr %1, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x float> @llvm.fmuladd.v2f32(<2 x float>, <2 x float>, <2 x float>) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #2

; Function Attrs: noinline norecurse nounwind
define void @main() local_unnamed_addr #3 {
  %1 = tail call i32 @_Z20__spirv_SpecConstantii(i32 3, i32 4) #7
  store i32 %1, ptr addrspace(10) @_ZL6RADIUS, align 4, !tbaa !17
  %2 = tail call ptr @llvm.invariant.start.p10(i64 4, ptr addrspace(10) @_ZL6RADIUS)
  %3 = tail call target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_1_2_0_0_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %3, ptr @_ZL6source.0, align 8, !tbaa !14
  %4 = tail call target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32 0, i32 1, i32 1, i32 0, ptr nonnull @.str.2)
  store target("spirv.Sampler") %4, ptr @_ZL7nearest.0, align 8, !tbaa !11
  %5 = tail call target("spirv.VulkanBuffer", %__cblayout_Pass, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Passs_2_0t(i32 0, i32 2, i32 1, i32 0, ptr nonnull @Pass.str)
  store target("spirv.VulkanBuffer", %__cblayout_Pass, 2, 0) %5, ptr @Pass.cb, align 8
  %6 = load <2 x float>, ptr addrspace(7) @TEXCOORD0, align 4
  %7 = icmp slt i32 %1, 0
  br i1 %7, label %30, label %8

8:                                                ; preds = %0
  %9 = sub nsw i32 0, %1
  %10 = load <2 x float>, ptr addrspace(12) @texel_step, align 4, !tbaa !13, !noalias !18
  br label %11

11:                                               ; preds = %8, %11
  %12 = phi i32 [ %9, %8 ], [ %28, %11 ]
  %13 = phi float [ 0.000000e+00, %8 ], [ %27, %11 ]
  %14 = phi <4 x float> [ zeroinitializer, %8 ], [ %26, %11 ]
  %15 = tail call noundef i32 @llvm.abs.i32(i32 %12, i1 false)
  %16 = sext i32 %15 to i64
  %17 = getelementptr inbounds [4 x i8], ptr addrspace(10) @_ZL7WEIGHTS, i64 %16
  %18 = load float, ptr addrspace(10) %17, align 4, !tbaa !9, !noalias !18
  %19 = sitofp reassoc nnan ninf nsz arcp afn i32 %12 to float
  %20 = insertelement <2 x float> poison, float %19, i64 0
  %21 = shufflevector <2 x float> %20, <2 x float> poison, <2 x i32> zeroinitializer
  %22 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %10, <2 x float> %21, <2 x float> nofpclass(nan inf) %6)
  %23 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <4 x float> @llvm.spv.resource.samplelevel.v4f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %3, target("spirv.Sampler") %4, <2 x float> nofpclass(nan inf) %22, float 0.000000e+00, <2 x i32> zeroinitializer), !noalias !18
  %24 = insertelement <4 x float> poison, float %18, i64 0
  %25 = shufflevector <4 x float> %24, <4 x float> poison, <4 x i32> zeroinitializer
  %26 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %23, <4 x float> %25, <4 x float> %14)
  %27 = fadd reassoc nnan ninf nsz arcp afn float %18, %13
  %28 = add i32 %12, 1
  %29 = icmp eq i32 %12, %1
  br i1 %29, label %30, label %11, !llvm.loop !22

30:                                               ; preds = %11, %0
  %31 = phi <4 x float> [ zeroinitializer, %0 ], [ %26, %11 ]
  %32 = phi float [ 0.000000e+00, %0 ], [ %27, %11 ]
  %33 = insertelement <4 x float> poison, float %32, i64 0
  %34 = shufflevector <4 x float> %33, <4 x float> poison, <4 x i32> zeroinitializer
  %35 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %31, %34
  store <4 x float> %35, ptr addrspace(8) @SV_Target0, align 4
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_1_2_0_0_1_0t(i32, i32, i32, i32, ptr) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32, i32, i32, i32, ptr) #0

declare i32 @_Z20__spirv_SpecConstantii(i32, i32) local_unnamed_addr

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare ptr @llvm.invariant.start.p10(i64 immarg, ptr addrspace(10) captures(none)) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(read)
declare <4 x float> @llvm.spv.resource.samplelevel.v4f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0), target("spirv.Sampler"), <2 x float>, float, <2 x i32>) #6

attributes #0 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(read, argmem: readwrite) "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { noinline norecurse nounwind "frame-pointer"="all" "hlsl.shader"="pixel" "no-signed-zeros-fp-math"="false" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(read) }
attributes #7 = { nounwind }

!hlsl.cbs = !{!2}
!llvm.module.flags = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{!1}
!1 = !{i32 30, i32 0}
!2 = !{ptr @Pass.cb, ptr addrspace(12) @texel_step}
!3 = !{i32 7, !"frame-pointer", i32 2}
!4 = !{!5, !6, i64 0}
!5 = !{!"__libc_errno", !6, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C++ TBAA"}
!9 = !{!10, !10, i64 0}
!10 = !{!"float", !7, i64 0}
!11 = !{!12, !7, i64 0}
!12 = !{!"_ZTSN4hlsl12SamplerStateE", !7, i64 0}
!13 = !{!7, !7, i64 0}
!14 = !{!15, !7, i64 0}
!15 = !{!"_ZTSN4hlsl9Texture2DIDv4_fEE", !7, i64 0, !16, i64 8}
!16 = !{!"_ZTSN4hlsl9Texture2DIDv4_fE9mips_typeE", !7, i64 0}
!17 = !{!6, !6, i64 0}
!18 = !{!19, !21}
!19 = distinct !{!19, !20, !"_Z7add_tapRDv4_fRfDv2_fi: argument 0"}
!20 = distinct !{!20, !"_Z7add_tapRDv4_fRfDv2_fi"}
!21 = distinct !{!21, !20, !"_Z7add_tapRDv4_fRfDv2_fi: argument 1"}
!22 = distinct !{!22, !23}
!23 = !{!"llvm.loop.mustprogress"}
