define spir_kernel void @k(ptr addrspace(4) %out, i1 %flag, i128 %wide) {
  %value = select i1 %flag, i128 %wide, i128 0
  store i128 %value, ptr addrspace(4) %out
  ret void
}
