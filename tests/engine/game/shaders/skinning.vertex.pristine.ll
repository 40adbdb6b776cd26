; ModuleID = 'skinning.vertex.hlsl'
source_filename = "skinning.vertex.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-vertex"

%__cblayout_Skeleton = type <{ [4 x <4 x float>], [8 x [4 x <4 x float>]] }>
%struct.Skinned = type { <4 x float>, <4 x float> }
%struct.Vertex = type { <3 x float>, <4 x i32>, <4 x float> }

$_ZN4hlsl3mulILi4ELi4EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f = comdat any

@Skeleton.cb = internal global target("spirv.VulkanBuffer", %__cblayout_Skeleton, 2, 0) poison
@llvm.compiler.used = appending addrspace(10) global [1 x ptr] [ptr @Skeleton.cb], section "llvm.metadata"
@view_projection = external hidden addrspace(12) global [4 x <4 x float>], align 4
@bones = external hidden addrspace(12) global [8 x [4 x <4 x float>]], align 4
@Skeleton.str = private unnamed_addr constant [9 x i8] c"Skeleton\00", align 1
@POSITION0 = external hidden thread_local addrspace(7) externally_initialized constant <3 x float>, !spirv.Decorations !0
@BLENDINDICES0 = external hidden thread_local addrspace(7) externally_initialized constant <4 x i32>, !spirv.Decorations !2
@BLENDWEIGHT0 = external hidden thread_local addrspace(7) externally_initialized constant <4 x float>, !spirv.Decorations !4
@SV_Position = external hidden thread_local addrspace(8) global <4 x float>, !spirv.Decorations !6
@COLOR0 = external hidden thread_local addrspace(8) global <4 x float>, !spirv.Decorations !0

; Function Attrs: alwaysinline
define internal void @_init_buffer_Skeleton.cb() #0 {
  %1 = call target("spirv.VulkanBuffer", %__cblayout_Skeleton, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Skeletons_2_0t(i32 0, i32 0, i32 1, i32 0, ptr @Skeleton.str)
  store target("spirv.VulkanBuffer", %__cblayout_Skeleton, 2, 0) %1, ptr @Skeleton.cb, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Skeleton, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Skeletons_2_0t(i32, i32, i32, i32, ptr) #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define internal spir_func void @_Z4main6Vertex(ptr dead_on_unwind noalias writable sret(%struct.Skinned) align 1 %0, ptr noundef align 1 dead_on_return %1) #2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  %6 = alloca [4 x <4 x float>], align 4
  %7 = alloca i32, align 4
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %8 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 1
  %9 = load <4 x i32>, ptr %8, align 1
  %10 = extractelement <4 x i32> %9, i64 0
  %11 = zext i32 %10 to i64
  %12 = getelementptr inbounds nuw [8 x [4 x <4 x float>]], ptr addrspace(12) @bones, i64 0, i64 %11
  %13 = load <16 x float>, ptr addrspace(12) %12, align 4
  %14 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 2
  %15 = load <4 x float>, ptr %14, align 1
  %16 = extractelement <4 x float> %15, i64 0
  %17 = insertelement <16 x float> poison, float %16, i64 0
  %18 = shufflevector <16 x float> %17, <16 x float> poison, <16 x i32> zeroinitializer
  %19 = fmul reassoc nnan ninf nsz arcp afn <16 x float> %13, %18
  store <16 x float> %19, ptr %6, align 4
  store i32 1, ptr %7, align 4
  br label %20

20:                                               ; preds = %47, %2
  %21 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %3) ]
  %22 = load i32, ptr %7, align 4
  %23 = icmp slt i32 %22, 4
  br i1 %23, label %24, label %50

24:                                               ; preds = %20
  %25 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 2
  %26 = load <4 x float>, ptr %25, align 1
  %27 = load i32, ptr %7, align 4
  %28 = extractelement <4 x float> %26, i32 %27
  %29 = fcmp reassoc nnan ninf nsz arcp afn oeq float %28, 0.000000e+00
  br i1 %29, label %30, label %31

30:                                               ; preds = %24
  br label %50

31:                                               ; preds = %24
  %32 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 1
  %33 = load <4 x i32>, ptr %32, align 1
  %34 = load i32, ptr %7, align 4
  %35 = extractelement <4 x i32> %33, i32 %34
  %36 = zext i32 %35 to i64
  %37 = getelementptr inbounds nuw [8 x [4 x <4 x float>]], ptr addrspace(12) @bones, i64 0, i64 %36
  %38 = load <16 x float>, ptr addrspace(12) %37, align 4
  %39 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 2
  %40 = load <4 x float>, ptr %39, align 1
  %41 = load i32, ptr %7, align 4
  %42 = extractelement <4 x float> %40, i32 %41
  %43 = insertelement <16 x float> poison, float %42, i64 0
  %44 = shufflevector <16 x float> %43, <16 x float> poison, <16 x i32> zeroinitializer
  %45 = load <16 x float>, ptr %6, align 4
  %46 = call reassoc nnan ninf nsz arcp afn <16 x float> @llvm.fmuladd.v16f32(<16 x float> %38, <16 x float> %44, <16 x float> %45)
  store <16 x float> %46, ptr %6, align 4
  br label %47

47:                                               ; preds = %31
  %48 = load i32, ptr %7, align 4
  %49 = add nsw i32 %48, 1
  store i32 %49, ptr %7, align 4
  br label %20, !llvm.loop !11

50:                                               ; preds = %30, %20
  %51 = load <16 x float>, ptr %6, align 4
  %52 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 0
  %53 = load <3 x float>, ptr %52, align 1
  %54 = extractelement <3 x float> %53, i32 0
  %55 = insertelement <4 x float> poison, float %54, i32 0
  %56 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 0
  %57 = load <3 x float>, ptr %56, align 1
  %58 = extractelement <3 x float> %57, i32 1
  %59 = insertelement <4 x float> %55, float %58, i32 1
  %60 = getelementptr inbounds nuw %struct.Vertex, ptr %1, i32 0, i32 0
  %61 = load <3 x float>, ptr %60, align 1
  %62 = extractelement <3 x float> %61, i32 2
  %63 = insertelement <4 x float> %59, float %62, i32 2
  %64 = insertelement <4 x float> %63, float 1.000000e+00, i32 3
  %65 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) <4 x float> @_ZN4hlsl3mulILi4ELi4EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f(<16 x float> noundef nofpclass(nan inf) %51, <4 x float> noundef nofpclass(nan inf) %64) #8 [ "convergencectrl"(token %3) ]
  %66 = getelementptr inbounds nuw %struct.Skinned, ptr %0, i32 0, i32 1
  store <4 x float> %65, ptr %66, align 1
  %67 = load <16 x float>, ptr addrspace(12) @view_projection, align 4
  %68 = getelementptr inbounds nuw %struct.Skinned, ptr %0, i32 0, i32 1
  %69 = load <4 x float>, ptr %68, align 1
  %70 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) <4 x float> @_ZN4hlsl3mulILi4ELi4EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f(<16 x float> noundef nofpclass(nan inf) %67, <4 x float> noundef nofpclass(nan inf) %69) #8 [ "convergencectrl"(token %3) ]
  %71 = getelementptr inbounds nuw %struct.Skinned, ptr %0, i32 0, i32 0
  store <4 x float> %70, ptr %71, align 1
  ret void
}

; Function Attrs: convergent noinline norecurse
define void @main() #3 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @_GLOBAL__sub_I_skinning.vertex.hlsl() [ "convergencectrl"(token %1) ]
  %2 = alloca %struct.Skinned, align 8
  %3 = load <3 x float>, ptr addrspace(7) @POSITION0, align 4
  %4 = insertvalue %struct.Vertex poison, <3 x float> %3, 0
  %5 = load <4 x i32>, ptr addrspace(7) @BLENDINDICES0, align 4
  %6 = insertvalue %struct.Vertex %4, <4 x i32> %5, 1
  %7 = load <4 x float>, ptr addrspace(7) @BLENDWEIGHT0, align 4
  %8 = insertvalue %struct.Vertex %6, <4 x float> %7, 2
  %9 = alloca %struct.Vertex, align 8
  store %struct.Vertex %8, ptr %9, align 4
  call spir_func void @_Z4main6Vertex(ptr %2, ptr %9) [ "convergencectrl"(token %1) ]
  %10 = load %struct.Skinned, ptr %2, align 4
  %11 = extractvalue %struct.Skinned %10, 0
  store <4 x float> %11, ptr addrspace(8) @SV_Position, align 4
  %12 = extractvalue %struct.Skinned %10, 1
  store <4 x float> %12, ptr addrspace(8) @COLOR0, align 4
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #4

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.loop() #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <16 x float> @llvm.fmuladd.v16f32(<16 x float>, <16 x float>, <16 x float>) #5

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

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float>, <4 x float>, i32 immarg, i32 immarg, i32 immarg) #6

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @_GLOBAL__sub_I_skinning.vertex.hlsl() #7 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @_init_buffer_Skeleton.cb()
  ret void
}

attributes #0 = { alwaysinline }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { alwaysinline convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { convergent noinline norecurse "frame-pointer"="all" "hlsl.shader"="vertex" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
attributes #5 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { alwaysinline convergent nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #8 = { convergent }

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
!8 = !{ptr @Skeleton.cb, ptr addrspace(12) @view_projection, ptr addrspace(12) @bones}
!9 = !{i32 4, !"dx.disable_optimizations", i32 1}
!10 = !{i32 7, !"frame-pointer", i32 2}
!11 = distinct !{!11, !12}
!12 = !{!"llvm.loop.mustprogress"}
