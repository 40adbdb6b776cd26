target triple = "spirv-unknown-vulkan1.3-pixel"

%Texture = type target("spirv.Image", float, 1, 2, 0, 0, 1, 0)
%Sampler = type target("spirv.Sampler")
@uv = external addrspace(7) constant <2 x float>, !spirv.Decorations !0
@colour = external addrspace(8) global <4 x float>, !spirv.Decorations !0

define void @main() "hlsl.shader"="pixel" {
  %texture = call %Texture @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %sampler = call %Sampler @llvm.spv.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
  %at = load <2 x float>, ptr addrspace(7) @uv
  %texel = call <4 x float> @llvm.spv.resource.sample(%Texture %texture, %Sampler %sampler, <2 x float> %at, <2 x i32> zeroinitializer)
  store <4 x float> %texel, ptr addrspace(8) @colour
  ret void
}

!0 = !{!1}
!1 = !{i32 30, i32 0}
