; ModuleID = 'screen.vertex.hlsl'
source_filename = "screen.vertex.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-vertex"

%struct.Corner = type { <4 x float>, <2 x float> }

@SV_VertexID = external hidden thread_local addrspace(7) externally_initialized constant i32, !spirv.Decorations !0
@SV_Position = external hidden thread_local addrspace(8) global <4 x float>, !spirv.Decorations !2
@TEXCOORD0 = external hidden thread_local addrspace(8) global <2 x float>, !spirv.Decorations !4

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define internal spir_func void @_Z4mainj(ptr dead_on_unwind noalias writable sret(%struct.Corner) align 1 %0, i32 noundef %1) #0 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca i32, align 4
  %6 = alloca <2 x float>, align 4
  %7 = alloca <2 x float>, align 4
  store ptr %0, ptr %4, align 8
  store i32 %1, ptr %5, align 4
  %8 = load i32, ptr %5, align 4
  %9 = shl i32 %8, 1
  %10 = and i32 %9, 2
  %11 = uitofp reassoc nnan ninf nsz arcp afn i32 %10 to float
  %12 = insertelement <2 x float> poison, float %11, i32 0
  %13 = load i32, ptr %5, align 4
  %14 = and i32 %13, 2
  %15 = uitofp reassoc nnan ninf nsz arcp afn i32 %14 to float
  %16 = insertelement <2 x float> %12, float %15, i32 1
  %17 = getelementptr inbounds nuw %struct.Corner, ptr %0, i32 0, i32 1
  store <2 x float> %16, ptr %17, align 1
  %18 = getelementptr inbounds nuw %struct.Corner, ptr %0, i32 0, i32 1
  %19 = load <2 x float>, ptr %18, align 1
  %20 = call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %19, <2 x float> splat (float 2.000000e+00), <2 x float> splat (float -1.000000e+00))
  store <2 x float> %20, ptr %6, align 4
  %21 = load <2 x float>, ptr %6, align 4
  %22 = extractelement <2 x float> %21, i32 0
  %23 = insertelement <4 x float> poison, float %22, i32 0
  %24 = getelementptr inbounds nuw %struct.Corner, ptr %0, i32 0, i32 1
  %25 = load <2 x float>, ptr %24, align 1
  %26 = call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %25, <2 x float> splat (float 2.000000e+00), <2 x float> splat (float -1.000000e+00))
  store <2 x float> %26, ptr %7, align 4
  %27 = load <2 x float>, ptr %7, align 4
  %28 = extractelement <2 x float> %27, i32 1
  %29 = insertelement <4 x float> %23, float %28, i32 1
  %30 = insertelement <4 x float> %29, float 0.000000e+00, i32 2
  %31 = insertelement <4 x float> %30, float 1.000000e+00, i32 3
  %32 = getelementptr inbounds nuw %struct.Corner, ptr %0, i32 0, i32 0
  store <4 x float> %31, ptr %32, align 1
  ret void
}

; Function Attrs: convergent noinline norecurse
define void @main() #1 {
  %1 = call token @llvm.experimental.convergence.entry()
  %2 = alloca %struct.Corner, align 8
  %3 = load i32, ptr addrspace(7) @SV_VertexID, align 4
  call spir_func void @_Z4mainj(ptr %2, i32 %3) [ "convergencectrl"(token %1) ]
  %4 = load %struct.Corner, ptr %2, align 4
  %5 = extractvalue %struct.Corner %4, 0
  store <4 x float> %5, ptr addrspace(8) @SV_Position, align 4
  %6 = extractvalue %struct.Corner %4, 1
  store <2 x float> %6, ptr addrspace(8) @TEXCOORD0, align 4
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x float> @llvm.fmuladd.v2f32(<2 x float>, <2 x float>, <2 x float>) #3

attributes #0 = { alwaysinline convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { convergent noinline norecurse "frame-pointer"="all" "hlsl.shader"="vertex" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!6, !7}

!0 = !{!1}
!1 = !{i32 11, i32 42}
!2 = !{!3}
!3 = !{i32 11, i32 0}
!4 = !{!5}
!5 = !{i32 30, i32 0}
!6 = !{i32 4, !"dx.disable_optimizations", i32 1}
!7 = !{i32 7, !"frame-pointer", i32 2}
