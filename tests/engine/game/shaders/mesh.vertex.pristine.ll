; ModuleID = 'mesh.vertex.hlsl'
source_filename = "mesh.vertex.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-vertex"

%__cblayout_Scene = type <{ [4 x <4 x float>], [4 x <4 x float>], <3 x float>, float, <2 x float>, target("spirv.Padding", 8), <3 x float> }>
%struct.Surface = type { <4 x float>, <3 x float>, <2 x float> }
%struct.Vertex = type { <3 x float>, <3 x float>, <2 x float> }

$_ZN4hlsl3mulILi4ELi4EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f = comdat any

$_ZN4hlsl3mulILi4ELi4ELi4EEEu11matrix_typeIXT_EXT1_EfEu11matrix_typeIXT_EXT0_EfEu11matrix_typeIXT0_EXT1_EfE = comdat any

$_ZN4hlsl3mulILi3ELi3EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f = comdat any

@Scene.cb = internal global target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) poison
@llvm.compiler.used = appending addrspace(10) global [1 x ptr] [ptr @Scene.cb], section "llvm.metadata"
@view_projection = external hidden addrspace(12) global [4 x <4 x float>], align 4
@model = external hidden addrspace(12) global [4 x <4 x float>], align 4
@to_light = external hidden addrspace(12) global <3 x float>, align 4
@ambient = external hidden addrspace(12) global float, align 4
@uv_scale = external hidden addrspace(12) global <2 x float>, align 4
@light_colour = external hidden addrspace(12) global <3 x float>, align 4
@Scene.str = private unnamed_addr constant [6 x i8] c"Scene\00", align 1
@POSITION0 = external hidden thread_local addrspace(7) externally_initialized constant <3 x float>, !spirv.Decorations !0
@NORMAL0 = external hidden thread_local addrspace(7) externally_initialized constant <3 x float>, !spirv.Decorations !2
@TEXCOORD0 = external hidden thread_local addrspace(7) externally_initialized constant <2 x float>, !spirv.Decorations !4
@SV_Position = external hidden thread_local addrspace(8) global <4 x float>, !spirv.Decorations !6
@NORMAL0.1 = external hidden thread_local addrspace(8) global <3 x float>, !spirv.Decorations !0
@TEXCOORD0.2 = external hidden thread_local addrspace(8) global <2 x float>, !spirv.Decorations !2

; Function Attrs: alwaysinline
define internal void @_init_buffer_Scene.cb() #0 {
  %1 = call target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Scenes_2_0t(i32 0, i32 0, i32 1, i32 0, ptr @Scene.str)
  store target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) %1, ptr @Scene.cb, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Scenes_2_0t(i32, i32, i32, i32, ptr) #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define internal spir_func void @_Z4main6Vertex(ptr dead_on_unwind noalias writable sret(%struct.Surface) align 1 %0, ptr noundef align 1 dead_on_return %1) #2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load <16 x float>, ptr addrspace(12) @view_projection, align 4
  %7 = load <16 x float>, ptr addrspace(12) @model, align 4
  %8 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) <16 x float> @_ZN4hlsl3mulILi4ELi4ELi4EEEu11matrix_typeIXT_EXT1_EfEu11matrix_typeIXT_EXT0_EfEu11matrix_typeIXT0_EXT1_EfE(<16 x float> noundef nofpclass(nan inf) %6, <16 x float> noundef nofpclass(nan inf) %7) #7 [ "convergencectrl"(token %3) ]
  %9 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 0
  %10 = load <3 x float>, ptr %9, align 1
  %11 = extractelement <3 x float> %10, i32 0
  %12 = insertelement <4 x float> poison, float %11, i32 0
  %13 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 0
  %14 = load <3 x float>, ptr %13, align 1
  %15 = extractelement <3 x float> %14, i32 1
  %16 = insertelement <4 x float> %12, float %15, i32 1
  %17 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 0
  %18 = load <3 x float>, ptr %17, align 1
  %19 = extractelement <3 x float> %18, i32 2
  %20 = insertelement <4 x float> %16, float %19, i32 2
  %21 = insertelement <4 x float> %20, float 1.000000e+00, i32 3
  %22 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) <4 x float> @_ZN4hlsl3mulILi4ELi4EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f(<16 x float> noundef nofpclass(nan inf) %8, <4 x float> noundef nofpclass(nan inf) %21) #7 [ "convergencectrl"(token %3) ]
  %23 = getelementptr inbounds nuw %struct.Surface, ptr %0, i32 0, i32 0
  store <4 x float> %22, ptr %23, align 1
  %24 = load <16 x float>, ptr addrspace(12) @model, align 4
  %25 = shufflevector <16 x float> %24, <16 x float> poison, <9 x i32> <i32 0, i32 1, i32 2, i32 4, i32 5, i32 6, i32 8, i32 9, i32 10>
  %26 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 1
  %27 = load <3 x float>, ptr %26, align 1
  %28 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) <3 x float> @_ZN4hlsl3mulILi3ELi3EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f(<9 x float> noundef nofpclass(nan inf) %25, <3 x float> noundef nofpclass(nan inf) %27) #7 [ "convergencectrl"(token %3) ]
  %29 = getelementptr inbounds nuw %struct.Surface, ptr %0, i32 0, i32 1
  store <3 x float> %28, ptr %29, align 1
  %30 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 2
  %31 = load <2 x float>, ptr %30, align 1
  %32 = load <2 x float>, ptr addrspace(12) @uv_scale, align 4
  %33 = fmul reassoc nnan ninf nsz arcp afn <2 x float> %31, %32
  %34 = getelementptr inbounds nuw %struct.Surface, ptr %0, i32 0, i32 2
  store <2 x float> %33, ptr %34, align 1
  ret void
}

; Function Attrs: convergent noinline norecurse
define void @main() #3 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @_GLOBAL__sub_I_mesh.vertex.hlsl() [ "convergencectrl"(token %1) ]
  %2 = alloca %struct.Surface, align 8
  %3 = load <3 x float>, ptr addrspace(7) @POSITION0, align 4
  %4 = insertvalue %struct.Vertex poison, <3 x float> %3, 0
  %5 = load <3 x float>, ptr addrspace(7) @NORMAL0, align 4
  %6 = insertvalue %struct.Vertex %4, <3 x float> %5, 1
  %7 = load <2 x float>, ptr addrspace(7) @TEXCOORD0, align 4
  %8 = insertvalue %struct.Vertex %6, <2 x float> %7, 2
  %9 = alloca %struct.Vertex, align 8
  store %struct.Vertex %8, ptr %9, align 4
  call spir_func void @_Z4main6Vertex(ptr %2, ptr %9) [ "convergencectrl"(token %1) ]
  %10 = load %struct.Surface, ptr %2, align 4
  %11 = extractvalue %struct.Surface %10, 0
  store <4 x float> %11, ptr addrspace(8) @SV_Position, align 4
  %12 = extractvalue %struct.Surface %10, 1
  store <3 x float> %12, ptr addrspace(8) @NORMAL0.1, align 4
  %13 = extractvalue %struct.Surface %10, 2
  store <2 x float> %13, ptr addrspace(8) @TEXCOORD0.2, align 4
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #4

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func noundef nofpclass(nan inf) <4 x float> @_ZN4hlsl3mulILi4ELi4EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f(<16 x float> noundef nofpclass(nan inf) %0, <4 x float> noundef nofpclass(nan inf) %1) #2 comdat {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca [4 x <4 x float>], align 4
  %5 = alloca <4 x float>, align 4
  store <16 x float> %0, ptr %4, align 4
  store <4 x float> %1, ptr %5, align 4
  %6 = load <16 x float>, ptr %4, align 4
  %7 = load <4 x float>, ptr %5, align 4
  %8 = call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float> %6, <4 x float> %7, i32 4, i32 4, i32 1)
  ret <4 x float> %8
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func noundef nofpclass(nan inf) <16 x float> @_ZN4hlsl3mulILi4ELi4ELi4EEEu11matrix_typeIXT_EXT1_EfEu11matrix_typeIXT_EXT0_EfEu11matrix_typeIXT0_EXT1_EfE(<16 x float> noundef nofpclass(nan inf) %0, <16 x float> noundef nofpclass(nan inf) %1) #2 comdat {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca [4 x <4 x float>], align 4
  %5 = alloca [4 x <4 x float>], align 4
  store <16 x float> %0, ptr %4, align 4
  store <16 x float> %1, ptr %5, align 4
  %6 = load <16 x float>, ptr %4, align 4
  %7 = load <16 x float>, ptr %5, align 4
  %8 = call reassoc nnan ninf nsz arcp afn <16 x float> @llvm.matrix.multiply.v16f32.v16f32.v16f32(<16 x float> %6, <16 x float> %7, i32 4, i32 4, i32 4)
  ret <16 x float> %8
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func noundef nofpclass(nan inf) <3 x float> @_ZN4hlsl3mulILi3ELi3EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f(<9 x float> noundef nofpclass(nan inf) %0, <3 x float> noundef nofpclass(nan inf) %1) #2 comdat {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca [3 x <3 x float>], align 4
  %5 = alloca <3 x float>, align 4
  store <9 x float> %0, ptr %4, align 4
  store <3 x float> %1, ptr %5, align 4
  %6 = load <9 x float>, ptr %4, align 4
  %7 = load <3 x float>, ptr %5, align 4
  %8 = call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.matrix.multiply.v3f32.v9f32.v3f32(<9 x float> %6, <3 x float> %7, i32 3, i32 3, i32 1)
  ret <3 x float> %8
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <16 x float> @llvm.matrix.multiply.v16f32.v16f32.v16f32(<16 x float>, <16 x float>, i32 immarg, i32 immarg, i32 immarg) #5

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float>, <4 x float>, i32 immarg, i32 immarg, i32 immarg) #5

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <3 x float> @llvm.matrix.multiply.v3f32.v9f32.v3f32(<9 x float>, <3 x float>, i32 immarg, i32 immarg, i32 immarg) #5

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @_GLOBAL__sub_I_mesh.vertex.hlsl() #6 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @_init_buffer_Scene.cb()
  ret void
}

attributes #0 = { alwaysinline }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { alwaysinline convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { convergent noinline norecurse "frame-pointer"="all" "hlsl.shader"="vertex" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
attributes #5 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { alwaysinline convergent nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { convergent }

!hlsl.cbs = !{!8}
!llvm.module.flags = !{!9, !10}

!0 = !{!1}
!1 = !{i32 30, i32 0}
!2 = !{!3}
!3 = !{i32 30, i32 1}
!4 = !{!5}
!5 = !{i32 30, i32 2}
!6 = !{!7}
!7 = !{i32 11, i32 0}
!8 = !{ptr @Scene.cb, ptr addrspace(12) @view_projection, ptr addrspace(12) @model, ptr addrspace(12) @to_light, ptr addrspace(12) @ambient, ptr addrspace(12) @uv_scale, ptr addrspace(12) @light_colour}
!9 = !{i32 4, !"dx.disable_optimizations", i32 1}
!10 = !{i32 7, !"frame-pointer", i32 2}
