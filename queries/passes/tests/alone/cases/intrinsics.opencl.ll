define i32 @expanded(i32 %x, ptr addrspace(1) %at) {
  call void @llvm.assume(i1 true)
  %sum = call i32 @llvm.uadd.sat.i32(i32 %x, i32 7)
  %kept = call i32 @llvm.ctpop.i32(i32 %sum)
  %old = atomicrmw nand ptr addrspace(1) %at, i32 %kept monotonic
  ret i32 %old
}

define float @mistyped(i32 %x) {
  %root = call float @llvm.sqrt.f32(i32 %x)
  ret float %root
}
