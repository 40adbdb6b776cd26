; ModuleID = 'colour.pixel.hlsl'
source_filename = "colour.pixel.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-pixel"

@COLOR0 = external hidden thread_local addrspace(7) externally_initialized constant <4 x float>, !spirv.Decorations !0
@SV_Target0 = external hidden thread_local addrspace(8) global <4 x float>, !spirv.Decorations !0

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define internal spir_func noundef nofpclass(nan inf) <4 x float> @_Z4mainDv4_f(<4 x float> noundef nofpclass(nan inf) %0) #0 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca <4 x float>, align 4
  store <4 x float> %0, ptr %3, align 4
  %4 = load <4 x float>, ptr %3, align 4
  ret <4 x float> %4
}

; Function Attrs: convergent noinline norecurse
define void @main() #1 {
  %1 = call token @llvm.experimental.convergence.entry()
  %2 = load <4 x float>, ptr addrspace(7) @COLOR0, align 4
  %3 = call spir_func <4 x float> @_Z4mainDv4_f(<4 x float> %2) [ "convergencectrl"(token %1) ]
  store <4 x float> %3, ptr addrspace(8) @SV_Target0, align 4
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #2

attributes #0 = { alwaysinline convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { convergent noinline norecurse "frame-pointer"="all" "hlsl.shader"="pixel" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }

!llvm.module.flags = !{!2, !3}

!0 = !{!1}
!1 = !{i32 30, i32 0}
!2 = !{i32 4, !"dx.disable_optimizations", i32 1}
!3 = !{i32 7, !"frame-pointer", i32 2}
