define void @clip(ptr addrspace(8) %colour) {
  call void @llvm.spv.discard()
  store float 1.0, ptr addrspace(8) %colour
  ret void
}
