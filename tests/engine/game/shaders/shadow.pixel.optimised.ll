; ModuleID = 'shadow.pixel.hlsl'
source_filename = "shadow.pixel.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-pixel"

%struct.Light = type { [4 x <4 x float>], <2 x float>, float }

@light = external hidden local_unnamed_addr addrspace(13) externally_initialized global %struct.Light, align 1
@_ZL10shadow_map.0 = internal unnamed_addr global target("spirv.Image", float, 1, 2, 0, 0, 1, 0) poison, align 8
@.str = private unnamed_addr constant [11 x i8] c"shadow_map\00", align 1
@_ZL7at_most.0 = internal unnamed_addr global target("spirv.Sampler") poison, align 8
@.str.2 = private unnamed_addr constant [8 x i8] c"at_most\00", align 1
@TEXCOORD0 = external hidden thread_local local_unnamed_addr addrspace(7) externally_initialized constant <2 x float>, !spirv.Decorations !0
@SV_Target0 = external hidden thread_local local_unnamed_addr addrspace(8) global <4 x float>, !spirv.Decorations !0

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(read)
define hidden spir_func noundef nofpclass(nan inf) float @_Z10visibilityDv3_f(<3 x float> noundef nofpclass(nan inf) %0) local_unnamed_addr #0 {
  %2 = load target("spirv.Sampler"), ptr @_ZL7at_most.0, align 8, !tbaa !8
  %3 = shufflevector <3 x float> %0, <3 x float> poison, <2 x i32> <i32 0, i32 1>
  %4 = load <2 x float>, ptr addrspace(13) getelementptr inbounds nuw (i8, ptr addrspace(13) @light, i64 64), align 1, !tbaa !10
  %5 = extractelement <3 x float> %0, i64 2
  %6 = load float, ptr addrspace(13) getelementptr inbounds nuw (i8, ptr addrspace(13) @light, i64 72), align 1, !tbaa !11
  %7 = fsub reassoc nnan ninf nsz arcp afn float %5, %6
  %8 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr @_ZL10shadow_map.0, align 8, !tbaa !14
  %9 = fsub reassoc nnan ninf nsz arcp afn <2 x float> %3, %4
  %10 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %8, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %9, float nofpclass(nan inf) %7, <2 x i32> zeroinitializer)
  %11 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %4, <2 x float> <float 0.000000e+00, float -1.000000e+00>, <2 x float> %3)
  %12 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %8, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %11, float nofpclass(nan inf) %7, <2 x i32> zeroinitializer)
  %13 = fadd reassoc nnan ninf nsz arcp afn float %12, %10
  %14 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %4, <2 x float> <float 1.000000e+00, float -1.000000e+00>, <2 x float> %3)
  %15 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %8, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %14, float nofpclass(nan inf) %7, <2 x i32> zeroinitializer)
  %16 = fadd reassoc nnan ninf nsz arcp afn float %15, %13
  %17 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %4, <2 x float> <float -1.000000e+00, float 0.000000e+00>, <2 x float> %3)
  %18 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %8, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %17, float nofpclass(nan inf) %7, <2 x i32> zeroinitializer)
  %19 = fadd reassoc nnan ninf nsz arcp afn float %18, %16
  %20 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %8, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %3, float nofpclass(nan inf) %7, <2 x i32> zeroinitializer)
  %21 = fadd reassoc nnan ninf nsz arcp afn float %20, %19
  %22 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %4, <2 x float> <float 1.000000e+00, float 0.000000e+00>, <2 x float> %3)
  %23 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %8, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %22, float nofpclass(nan inf) %7, <2 x i32> zeroinitializer)
  %24 = fadd reassoc nnan ninf nsz arcp afn float %23, %21
  %25 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %4, <2 x float> <float -1.000000e+00, float 1.000000e+00>, <2 x float> %3)
  %26 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %8, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %25, float nofpclass(nan inf) %7, <2 x i32> zeroinitializer)
  %27 = fadd reassoc nnan ninf nsz arcp afn float %26, %24
  %28 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %4, <2 x float> <float 0.000000e+00, float 1.000000e+00>, <2 x float> %3)
  %29 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %8, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %28, float nofpclass(nan inf) %7, <2 x i32> zeroinitializer)
  %30 = fadd reassoc nnan ninf nsz arcp afn float %29, %27
  %31 = fadd reassoc nnan ninf nsz arcp afn <2 x float> %4, %3
  %32 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %8, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %31, float nofpclass(nan inf) %7, <2 x i32> zeroinitializer)
  %33 = fadd reassoc nnan ninf nsz arcp afn float %32, %30
  %34 = fmul reassoc nnan ninf nsz arcp afn float %33, f0x3DE38E39
  ret float %34
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x float> @llvm.fmuladd.v2f32(<2 x float>, <2 x float>, <2 x float>) #1

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn
define void @main() local_unnamed_addr #2 {
  %1 = tail call target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_1_2_0_0_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %1, ptr @_ZL10shadow_map.0, align 8, !tbaa !14
  %2 = tail call target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32 0, i32 1, i32 1, i32 0, ptr nonnull @.str.2)
  store target("spirv.Sampler") %2, ptr @_ZL7at_most.0, align 8, !tbaa !8
  %3 = load <2 x float>, ptr addrspace(7) @TEXCOORD0, align 4
  %4 = shufflevector <2 x float> %3, <2 x float> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
  %5 = load <16 x float>, ptr addrspace(13) @light, align 1, !tbaa !17
  %6 = shufflevector <4 x float> %4, <4 x float> <float poison, float poison, float 0.000000e+00, float 1.000000e+00>, <4 x i32> <i32 0, i32 1, i32 6, i32 7>
  %7 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float> nofpclass(nan inf) %5, <4 x float> nofpclass(nan inf) %6, i32 4, i32 4, i32 1)
  %8 = shufflevector <4 x float> %7, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %9 = shufflevector <4 x float> %7, <4 x float> poison, <3 x i32> <i32 3, i32 3, i32 3>
  %10 = fdiv reassoc nnan ninf nsz arcp afn <3 x float> %8, %9
  %11 = extractelement <3 x float> %10, i64 2
  %12 = fcmp reassoc nnan ninf nsz arcp afn ogt float %11, 1.000000e+00
  br i1 %12, label %13, label %14

13:                                               ; preds = %0
  tail call void @llvm.spv.discard()
  br label %14

14:                                               ; preds = %0, %13
  %15 = shufflevector <3 x float> %10, <3 x float> poison, <2 x i32> <i32 0, i32 1>
  %16 = load <2 x float>, ptr addrspace(13) getelementptr inbounds nuw (i8, ptr addrspace(13) @light, i64 64), align 1, !tbaa !10
  %17 = load float, ptr addrspace(13) getelementptr inbounds nuw (i8, ptr addrspace(13) @light, i64 72), align 1, !tbaa !11
  %18 = fsub reassoc nnan ninf nsz arcp afn float %11, %17
  %19 = fsub reassoc nnan ninf nsz arcp afn <2 x float> %15, %16
  %20 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %1, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %19, float nofpclass(nan inf) %18, <2 x i32> zeroinitializer)
  %21 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %16, <2 x float> <float 0.000000e+00, float -1.000000e+00>, <2 x float> %15)
  %22 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %1, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %21, float nofpclass(nan inf) %18, <2 x i32> zeroinitializer)
  %23 = fadd reassoc nnan ninf nsz arcp afn float %22, %20
  %24 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %16, <2 x float> <float 1.000000e+00, float -1.000000e+00>, <2 x float> %15)
  %25 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %1, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %24, float nofpclass(nan inf) %18, <2 x i32> zeroinitializer)
  %26 = fadd reassoc nnan ninf nsz arcp afn float %25, %23
  %27 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %16, <2 x float> <float -1.000000e+00, float 0.000000e+00>, <2 x float> %15)
  %28 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %1, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %27, float nofpclass(nan inf) %18, <2 x i32> zeroinitializer)
  %29 = fadd reassoc nnan ninf nsz arcp afn float %28, %26
  %30 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %1, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %15, float nofpclass(nan inf) %18, <2 x i32> zeroinitializer)
  %31 = fadd reassoc nnan ninf nsz arcp afn float %30, %29
  %32 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %16, <2 x float> <float 1.000000e+00, float 0.000000e+00>, <2 x float> %15)
  %33 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %1, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %32, float nofpclass(nan inf) %18, <2 x i32> zeroinitializer)
  %34 = fadd reassoc nnan ninf nsz arcp afn float %33, %31
  %35 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %16, <2 x float> <float -1.000000e+00, float 1.000000e+00>, <2 x float> %15)
  %36 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %1, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %35, float nofpclass(nan inf) %18, <2 x i32> zeroinitializer)
  %37 = fadd reassoc nnan ninf nsz arcp afn float %36, %34
  %38 = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %16, <2 x float> <float 0.000000e+00, float 1.000000e+00>, <2 x float> %15)
  %39 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %1, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %38, float nofpclass(nan inf) %18, <2 x i32> zeroinitializer)
  %40 = fadd reassoc nnan ninf nsz arcp afn float %39, %37
  %41 = fadd reassoc nnan ninf nsz arcp afn <2 x float> %16, %15
  %42 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %1, target("spirv.Sampler") %2, <2 x float> nofpclass(nan inf) %41, float nofpclass(nan inf) %18, <2 x i32> zeroinitializer)
  %43 = fadd reassoc nnan ninf nsz arcp afn float %42, %40
  %44 = shufflevector <3 x float> %10, <3 x float> poison, <4 x i32> <i32 poison, i32 poison, i32 2, i32 poison>
  %45 = fmul reassoc nnan ninf nsz arcp afn float %43, f0x3DE38E39
  %46 = insertelement <4 x float> <float poison, float poison, float 0.000000e+00, float 1.000000e+00>, float %45, i64 0
  %47 = shufflevector <4 x float> %46, <4 x float> %44, <4 x i32> <i32 0, i32 6, i32 2, i32 3>
  store <4 x float> %47, ptr addrspace(8) @SV_Target0, align 4
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_1_2_0_0_1_0t(i32, i32, i32, i32, ptr) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32, i32, i32, i32, ptr) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(read)
declare float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0), target("spirv.Sampler"), <2 x float>, float, <2 x i32>) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float>, <4 x float>, i32 immarg, i32 immarg, i32 immarg) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.spv.discard() #6

attributes #0 = { alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(read) "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nofree noinline norecurse nosync nounwind willreturn "frame-pointer"="all" "hlsl.shader"="pixel" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(read) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn }

!llvm.module.flags = !{!2}
!llvm.errno.tbaa = !{!3}

!0 = !{!1}
!1 = !{i32 30, i32 0}
!2 = !{i32 7, !"frame-pointer", i32 2}
!3 = !{!4, !5, i64 0}
!4 = !{!"__libc_errno", !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C++ TBAA"}
!8 = !{!9, !6, i64 0}
!9 = !{!"_ZTSN4hlsl22SamplerComparisonStateE", !6, i64 0}
!10 = !{!6, !6, i64 0}
!11 = !{!12, !13, i64 72}
!12 = !{!"_ZTS5Light", !13, i64 0, !6, i64 64, !13, i64 72}
!13 = !{!"float", !6, i64 0}
!14 = !{!15, !6, i64 0}
!15 = !{!"_ZTSN4hlsl9Texture2DIfEE", !6, i64 0, !16, i64 8}
!16 = !{!"_ZTSN4hlsl9Texture2DIfE9mips_typeE", !6, i64 0}
!17 = !{!12, !13, i64 0}
