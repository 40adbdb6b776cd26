define i24 @odd(ptr addrspace(1) %at, i64 %index) {
  %element = getelementptr i24, ptr addrspace(1) %at, i64 %index
  %value = load i24, ptr addrspace(1) %element
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %at, i8 1, i64 6, i1 false)
  ret i24 %value
}
