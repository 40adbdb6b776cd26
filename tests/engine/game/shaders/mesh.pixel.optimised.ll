; ModuleID = 'mesh.pixel.hlsl'
source_filename = "mesh.pixel.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-pixel"

%__cblayout_Scene = type <{ [4 x <4 x float>], [4 x <4 x float>], <3 x float>, float, <2 x float>, target("spirv.Padding", 8), <3 x float> }>

@Scene.cb = internal global target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) poison
@to_light = external hidden local_unnamed_addr addrspace(12) global <3 x float>, align 4
@ambient = external hidden local_unnamed_addr addrspace(12) global float, align 4
@light_colour = external hidden local_unnamed_addr addrspace(12) global <3 x float>, align 4
@Scene.str = private unnamed_addr constant [6 x i8] c"Scene\00", align 1
@.str = private unnamed_addr constant [7 x i8] c"albedo\00", align 1
@.str.2 = private unnamed_addr constant [9 x i8] c"bilinear\00", align 1
@NORMAL0 = external hidden thread_local local_unnamed_addr addrspace(7) externally_initialized constant <3 x float>, !spirv.Decorations !0
@TEXCOORD0 = external hidden thread_local local_unnamed_addr addrspace(7) externally_initialized constant <2 x float>, !spirv.Decorations !2
@SV_Target0 = external hidden thread_local local_unnamed_addr addrspace(8) global <4 x float>, !spirv.Decorations !0
@llvm.compiler.used = appending addrspace(10) global [1 x ptr] [ptr @Scene.cb], section "llvm.metadata"

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Scenes_2_0t(i32, i32, i32, i32, ptr) #0

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(read, argmem: none, inaccessiblemem: none, target_mem: none)
define hidden spir_func noundef nofpclass(nan inf) <3 x float> @_Z8lightingDv3_f(<3 x float> noundef nofpclass(nan inf) %0) local_unnamed_addr #1 {
  %2 = load float, ptr addrspace(12) @ambient, align 4, !tbaa !11
  %3 = insertelement <3 x float> poison, float %2, i64 0
  %4 = shufflevector <3 x float> %3, <3 x float> poison, <3 x i32> zeroinitializer
  %5 = load <3 x float>, ptr addrspace(12) @light_colour, align 4, !tbaa !13
  %6 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <3 x float> @llvm.spv.normalize.v3f32(<3 x float> nofpclass(nan inf) %0)
  %7 = load <3 x float>, ptr addrspace(12) @to_light, align 4, !tbaa !13
  %8 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.fdot.v3f32(<3 x float> nofpclass(nan inf) %6, <3 x float> nofpclass(nan inf) %7)
  %9 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.saturate.f32(float nofpclass(nan inf) %8)
  %10 = insertelement <3 x float> poison, float %9, i64 0
  %11 = shufflevector <3 x float> %10, <3 x float> poison, <3 x i32> zeroinitializer
  %12 = tail call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %5, <3 x float> %11, <3 x float> %4)
  ret <3 x float> %12
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <3 x float> @llvm.fmuladd.v3f32(<3 x float>, <3 x float>, <3 x float>) #2

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, argmem: read, inaccessiblemem: read, target_mem: read)
define void @main() local_unnamed_addr #3 {
  %1 = tail call target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Scenes_2_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @Scene.str)
  store target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) %1, ptr @Scene.cb, align 8
  %2 = tail call target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_1_2_0_0_1_0t(i32 1, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %3 = tail call target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32 1, i32 1, i32 1, i32 0, ptr nonnull @.str.2)
  %4 = load <3 x float>, ptr addrspace(7) @NORMAL0, align 4
  %5 = load <2 x float>, ptr addrspace(7) @TEXCOORD0, align 4
  %6 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <4 x float> @llvm.spv.resource.sample.v4f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %2, target("spirv.Sampler") %3, <2 x float> nofpclass(nan inf) %5, <2 x i32> zeroinitializer)
  %7 = shufflevector <4 x float> %6, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %8 = load float, ptr addrspace(12) @ambient, align 4, !tbaa !11
  %9 = insertelement <3 x float> poison, float %8, i64 0
  %10 = shufflevector <3 x float> %9, <3 x float> poison, <3 x i32> zeroinitializer
  %11 = load <3 x float>, ptr addrspace(12) @light_colour, align 4, !tbaa !13
  %12 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <3 x float> @llvm.spv.normalize.v3f32(<3 x float> nofpclass(nan inf) %4)
  %13 = load <3 x float>, ptr addrspace(12) @to_light, align 4, !tbaa !13
  %14 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.fdot.v3f32(<3 x float> nofpclass(nan inf) %12, <3 x float> nofpclass(nan inf) %13)
  %15 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.saturate.f32(float nofpclass(nan inf) %14)
  %16 = insertelement <3 x float> poison, float %15, i64 0
  %17 = shufflevector <3 x float> %16, <3 x float> poison, <3 x i32> zeroinitializer
  %18 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <3 x float> @llvm.fmuladd.v3f32(<3 x float> %11, <3 x float> %17, <3 x float> %10)
  %19 = fmul reassoc nnan ninf nsz arcp afn <3 x float> %18, %7
  %20 = shufflevector <3 x float> %19, <3 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  %21 = shufflevector <4 x float> %20, <4 x float> %6, <4 x i32> <i32 0, i32 1, i32 2, i32 7>
  store <4 x float> %21, ptr addrspace(8) @SV_Target0, align 4
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_1_2_0_0_1_0t(i32, i32, i32, i32, ptr) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32, i32, i32, i32, ptr) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare <3 x float> @llvm.spv.normalize.v3f32(<3 x float>) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare float @llvm.spv.fdot.v3f32(<3 x float>, <3 x float>) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare float @llvm.spv.saturate.f32(float) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(read)
declare <4 x float> @llvm.spv.resource.sample.v4f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0), target("spirv.Sampler"), <2 x float>, <2 x i32>) #4

attributes #0 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(read, argmem: none, inaccessiblemem: none, target_mem: none) "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, argmem: read, inaccessiblemem: read, target_mem: read) "frame-pointer"="all" "hlsl.shader"="pixel" "no-signed-zeros-fp-math"="false" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(read) }

!hlsl.cbs = !{!4}
!llvm.module.flags = !{!5}
!llvm.errno.tbaa = !{!6}

!0 = !{!1}
!1 = !{i32 30, i32 0}
!2 = !{!3}
!3 = !{i32 30, i32 1}
!4 = distinct !{ptr @Scene.cb, null, null, ptr addrspace(12) @to_light, ptr addrspace(12) @ambient, null, ptr addrspace(12) @light_colour}
!5 = !{i32 7, !"frame-pointer", i32 2}
!6 = !{!7, !8, i64 0}
!7 = !{!"__libc_errno", !8, i64 0}
!8 = !{!"int", !9, i64 0}
!9 = !{!"omnipotent char", !10, i64 0}
!10 = !{!"Simple C++ TBAA"}
!11 = !{!12, !12, i64 0}
!12 = !{!"float", !9, i64 0}
!13 = !{!9, !9, i64 0}
