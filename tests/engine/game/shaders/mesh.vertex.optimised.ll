; ModuleID = 'mesh.vertex.hlsl'
source_filename = "mesh.vertex.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-vertex"

%__cblayout_Scene = type <{ [4 x <4 x float>], [4 x <4 x float>], <3 x float>, float, <2 x float>, target("spirv.Padding", 8), <3 x float> }>

@Scene.cb = internal global target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) poison
@view_projection = external hidden local_unnamed_addr addrspace(12) global [4 x <4 x float>], align 4
@model = external hidden local_unnamed_addr addrspace(12) global [4 x <4 x float>], align 4
@uv_scale = external hidden local_unnamed_addr addrspace(12) global <2 x float>, align 4
@Scene.str = private unnamed_addr constant [6 x i8] c"Scene\00", align 1
@POSITION0 = external hidden thread_local local_unnamed_addr addrspace(7) externally_initialized constant <3 x float>, !spirv.Decorations !0
@NORMAL0 = external hidden thread_local local_unnamed_addr addrspace(7) externally_initialized constant <3 x float>, !spirv.Decorations !2
@TEXCOORD0 = external hidden thread_local local_unnamed_addr addrspace(7) externally_initialized constant <2 x float>, !spirv.Decorations !4
@SV_Position = external hidden thread_local local_unnamed_addr addrspace(8) global <4 x float>, !spirv.Decorations !6
@NORMAL0.1 = external hidden thread_local local_unnamed_addr addrspace(8) global <3 x float>, !spirv.Decorations !0
@TEXCOORD0.2 = external hidden thread_local local_unnamed_addr addrspace(8) global <2 x float>, !spirv.Decorations !2
@llvm.compiler.used = appending addrspace(10) global [1 x ptr] [ptr @Scene.cb], section "llvm.metadata"

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Scenes_2_0t(i32, i32, i32, i32, ptr) #0

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem: none)
define void @main() local_unnamed_addr #1 {
  %1 = tail call target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Scenes_2_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @Scene.str)
  store target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) %1, ptr @Scene.cb, align 8
  %2 = load <3 x float>, ptr addrspace(7) @POSITION0, align 4
  %3 = load <3 x float>, ptr addrspace(7) @NORMAL0, align 4
  %4 = load <2 x float>, ptr addrspace(7) @TEXCOORD0, align 4
  %5 = load <16 x float>, ptr addrspace(12) @view_projection, align 4, !tbaa !15, !noalias !17
  %6 = load <16 x float>, ptr addrspace(12) @model, align 4, !tbaa !15, !noalias !17
  %7 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <16 x float> @llvm.matrix.multiply.v16f32.v16f32.v16f32(<16 x float> nofpclass(nan inf) %5, <16 x float> nofpclass(nan inf) %6, i32 4, i32 4, i32 4)
  %8 = shufflevector <3 x float> %2, <3 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  %9 = insertelement <4 x float> %8, float 1.000000e+00, i64 3
  %10 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float> nofpclass(nan inf) %7, <4 x float> nofpclass(nan inf) %9, i32 4, i32 4, i32 1)
  %11 = shufflevector <16 x float> %6, <16 x float> poison, <9 x i32> <i32 0, i32 1, i32 2, i32 4, i32 5, i32 6, i32 8, i32 9, i32 10>
  %12 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <3 x float> @llvm.matrix.multiply.v3f32.v9f32.v3f32(<9 x float> nofpclass(nan inf) %11, <3 x float> nofpclass(nan inf) %3, i32 3, i32 3, i32 1)
  %13 = load <2 x float>, ptr addrspace(12) @uv_scale, align 4, !tbaa !20, !noalias !17
  %14 = fmul reassoc nnan ninf nsz arcp afn <2 x float> %13, %4
  store <4 x float> %10, ptr addrspace(8) @SV_Position, align 4
  store <3 x float> %12, ptr addrspace(8) @NORMAL0.1, align 4
  store <2 x float> %14, ptr addrspace(8) @TEXCOORD0.2, align 4
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <16 x float> @llvm.matrix.multiply.v16f32.v16f32.v16f32(<16 x float>, <16 x float>, i32 immarg, i32 immarg, i32 immarg) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float>, <4 x float>, i32 immarg, i32 immarg, i32 immarg) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <3 x float> @llvm.matrix.multiply.v3f32.v9f32.v3f32(<9 x float>, <3 x float>, i32 immarg, i32 immarg, i32 immarg) #2

attributes #0 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem: none) "frame-pointer"="all" "hlsl.shader"="vertex" "no-signed-zeros-fp-math"="false" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!8 = distinct !{ptr @Scene.cb, ptr addrspace(12) @view_projection, ptr addrspace(12) @model, null, null, ptr addrspace(12) @uv_scale, null}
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
!20 = !{!13, !13, i64 0}
