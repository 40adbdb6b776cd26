; A vertex shader for one triangle that covers the screen.
target triple = "spirv1.6-unknown-vulkan1.3-vertex"

@index = external addrspace(7) constant i32, !spirv.Decorations !0
@position = external addrspace(8) global <4 x float>, !spirv.Decorations !2

define void @main() "hlsl.shader"="vertex" {
  %index = load i32, ptr addrspace(7) @index
  %is.right = icmp eq i32 %index, 1
  %is.bottom = icmp eq i32 %index, 2
  %x = select i1 %is.right, float 3.0, float -1.0
  %y = select i1 %is.bottom, float 3.0, float -1.0
  %with.x = insertelement <4 x float> <float 0.0, float 0.0, float 0.0, float 1.0>, float %x, i32 0
  %with.y = insertelement <4 x float> %with.x, float %y, i32 1
  store <4 x float> %with.y, ptr addrspace(8) @position
  ret void
}

!0 = !{!1}
!1 = !{i32 11, i32 42} ; BuiltIn VertexIndex
!2 = !{!3}
!3 = !{i32 11, i32 0} ; BuiltIn Position
