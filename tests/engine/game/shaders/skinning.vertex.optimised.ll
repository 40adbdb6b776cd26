; ModuleID = 'skinning.vertex.hlsl'
source_filename = "skinning.vertex.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-vertex"

%__cblayout_Skeleton = type <{ [4 x <4 x float>], [8 x [4 x <4 x float>]] }>

@Skeleton.cb = internal global target("spirv.VulkanBuffer", %__cblayout_Skeleton, 2, 0) poison
@view_projection = external hidden local_unnamed_addr addrspace(12) global [4 x <4 x float>], align 4
@bones = external hidden local_unnamed_addr addrspace(12) global [8 x [4 x <4 x float>]], align 4
@Skeleton.str = private unnamed_addr constant [9 x i8] c"Skeleton\00", align 1
@POSITION0 = external hidden thread_local local_unnamed_addr addrspace(7) externally_initialized constant <3 x float>, !spirv.Decorations !0
@BLENDINDICES0 = external hidden thread_local local_unnamed_addr addrspace(7) externally_initialized constant <4 x i32>, !spirv.Decorations !2
@BLENDWEIGHT0 = external hidden thread_local local_unnamed_addr addrspace(7) externally_initialized constant <4 x float>, !spirv.Decorations !4
@SV_Position = external hidden thread_local local_unnamed_addr addrspace(8) global <4 x float>, !spirv.Decorations !6
@COLOR0 = external hidden thread_local local_unnamed_addr addrspace(8) global <4 x float>, !spirv.Decorations !0
@llvm.compiler.used = appending addrspace(10) global [1 x ptr] [ptr @Skeleton.cb], section "llvm.metadata"

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Skeleton, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Skeletons_2_0t(i32, i32, i32, i32, ptr) #0

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem: none)
define void @main() local_unnamed_addr #1 {
  %1 = tail call target("spirv.VulkanBuffer", %__cblayout_Skeleton, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Skeletons_2_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @Skeleton.str)
  store target("spirv.VulkanBuffer", %__cblayout_Skeleton, 2, 0) %1, ptr @Skeleton.cb, align 8
  %2 = load <3 x float>, ptr addrspace(7) @POSITION0, align 4
  %3 = load <4 x i32>, ptr addrspace(7) @BLENDINDICES0, align 4
  %4 = load <4 x float>, ptr addrspace(7) @BLENDWEIGHT0, align 4
  %5 = extractelement <4 x i32> %3, i64 0
  %6 = zext i32 %5 to i64
  %7 = getelementptr inbounds nuw [64 x i8], ptr addrspace(12) @bones, i64 %6
  %8 = load <16 x float>, ptr addrspace(12) %7, align 4, !tbaa !15, !noalias !17
  %9 = shufflevector <4 x float> %4, <4 x float> poison, <16 x i32> zeroinitializer
  %10 = fmul reassoc nnan ninf nsz arcp afn <16 x float> %8, %9
  %11 = extractelement <4 x float> %4, i64 1
  %12 = fcmp reassoc nnan ninf nsz arcp afn oeq float %11, 0.000000e+00
  br i1 %12, label %38, label %13

13:                                               ; preds = %0
  %14 = extractelement <4 x i32> %3, i64 1
  %15 = zext i32 %14 to i64
  %16 = getelementptr inbounds nuw [64 x i8], ptr addrspace(12) @bones, i64 %15
  %17 = load <16 x float>, ptr addrspace(12) %16, align 4, !tbaa !15, !noalias !17
  %18 = shufflevector <4 x float> %4, <4 x float> poison, <16 x i32> <i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1>
  %19 = tail call reassoc nnan ninf nsz arcp afn <16 x float> @llvm.fmuladd.v16f32(<16 x float> %17, <16 x float> %18, <16 x float> %10)
  %20 = extractelement <4 x float> %4, i64 2
  %21 = fcmp reassoc nnan ninf nsz arcp afn oeq float %20, 0.000000e+00
  br i1 %21, label %38, label %22

22:                                               ; preds = %13
  %23 = extractelement <4 x i32> %3, i64 2
  %24 = zext i32 %23 to i64
  %25 = getelementptr inbounds nuw [64 x i8], ptr addrspace(12) @bones, i64 %24
  %26 = load <16 x float>, ptr addrspace(12) %25, align 4, !tbaa !15, !noalias !17
  %27 = shufflevector <4 x float> %4, <4 x float> poison, <16 x i32> <i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2>
  %28 = tail call reassoc nnan ninf nsz arcp afn <16 x float> @llvm.fmuladd.v16f32(<16 x float> %26, <16 x float> %27, <16 x float> %19)
  %29 = extractelement <4 x float> %4, i64 3
  %30 = fcmp reassoc nnan ninf nsz arcp afn oeq float %29, 0.000000e+00
  br i1 %30, label %38, label %31

31:                                               ; preds = %22
  %32 = extractelement <4 x i32> %3, i64 3
  %33 = zext i32 %32 to i64
  %34 = getelementptr inbounds nuw [64 x i8], ptr addrspace(12) @bones, i64 %33
  %35 = load <16 x float>, ptr addrspace(12) %34, align 4, !tbaa !15, !noalias !17
  %36 = shufflevector <4 x float> %4, <4 x float> poison, <16 x i32> <i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3>
  %37 = tail call reassoc nnan ninf nsz arcp afn <16 x float> @llvm.fmuladd.v16f32(<16 x float> %35, <16 x float> %36, <16 x float> %28)
  br label %38

38:                                               ; preds = %31, %22, %13, %0
  %39 = phi <16 x float> [ %37, %31 ], [ %10, %0 ], [ %19, %13 ], [ %28, %22 ]
  %40 = shufflevector <3 x float> %2, <3 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  %41 = insertelement <4 x float> %40, float 1.000000e+00, i64 3
  %42 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float> nofpclass(nan inf) %39, <4 x float> nofpclass(nan inf) %41, i32 4, i32 4, i32 1)
  %43 = load <16 x float>, ptr addrspace(12) @view_projection, align 4, !tbaa !15, !noalias !17
  %44 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float> nofpclass(nan inf) %43, <4 x float> nofpclass(nan inf) %42, i32 4, i32 4, i32 1)
  store <4 x float> %44, ptr addrspace(8) @SV_Position, align 4
  store <4 x float> %42, ptr addrspace(8) @COLOR0, align 4
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <16 x float> @llvm.fmuladd.v16f32(<16 x float>, <16 x float>, <16 x float>) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float>, <4 x float>, i32 immarg, i32 immarg, i32 immarg) #3

attributes #0 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem: none) "frame-pointer"="all" "hlsl.shader"="vertex" "no-signed-zeros-fp-math"="false" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!hlsl.cbs = !{!8}
!llvm.module.flags = !{!9}
!llvm.errno.tbaa = !{!10}

!0 = !{!1}
!1 = !{i32 30, i32 0}
!2 = !{!3}
!3 = !{i32 30, i32 1}
!4 = !{!5}
!5 = !{i32 30, i32 2}
!6 = !{!7}
!7 = !{i32 11, i32 0}
!8 = !{ptr @Skeleton.cb, ptr addrspace(12) @view_projection, ptr addrspace(12) @bones}
!9 = !{i32 7, !"frame-pointer", i32 2}
!10 = !{!11, !12, i64 0}
!11 = !{!"__libc_errno", !12, i64 0}
!12 = !{!"int", !13, i64 0}
!13 = !{!"omnipotent char", !14, i64 0}
!14 = !{!"Simple C++ TBAA"}
!15 = !{!16, !16, i64 0}
!16 = !{!"float", !13, i64 0}
!17 = !{!18}
!18 = distinct !{!18, !19, !"_Z4main6Vertex: argument 0"}
!19 = distinct !{!19, !"_Z4main6Vertex"}
