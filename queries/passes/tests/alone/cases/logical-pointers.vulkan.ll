%Pairs = type target("spirv.VulkanBuffer", [0 x { i32, float }], 12, 1)
@shared = internal addrspace(3) global [4 x i32] undef

define void @punned(i32 %index) {
  %pairs = call %Pairs @llvm.spv.resource.handlefrombinding(i32 0, i32 2, i32 1, i32 0, ptr null)
  %pair = call ptr addrspace(11) @llvm.spv.resource.getpointer(%Pairs %pairs, i32 %index)
  %second = getelementptr i8, ptr addrspace(11) %pair, i64 4
  store i32 %index, ptr addrspace(11) %second
  ret void
}

define i32 @chosen(i1 %first) {
  %last = getelementptr i32, ptr addrspace(3) @shared, i32 3
  %at = select i1 %first, ptr addrspace(3) @shared, ptr addrspace(3) %last
  %value = load i32, ptr addrspace(3) %at
  ret i32 %value
}
