target triple = "spirv-unknown-vulkan1.3-compute"

%Words = type target("spirv.VulkanBuffer", [0 x i32], 12, 1)
@name = private unnamed_addr constant [7 x i8] c"counts\00"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="64,1,1" {
entry:
  %id = call i32 @llvm.spv.thread.id.i32(i32 0)
  %is_odd = trunc i32 %id to i1
  br i1 %is_odd, label %count, label %done
count:
  %counts = call %Words @llvm.spv.resource.handlefromimplicitbinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %at = call ptr addrspace(11) @llvm.spv.resource.getpointer(%Words %counts, i32 0)
  %old = atomicrmw add ptr addrspace(11) %at, i32 1 syncscope("device") monotonic
  br label %done
done:
  ret void
}
