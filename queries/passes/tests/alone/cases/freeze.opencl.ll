; The first sum loses its promise, and the second keeps it.
define spir_kernel void @seen(ptr addrspace(1) %out, i32 %x) {
  %sum = add nsw i32 %x, 1
  %frozen = freeze i32 %sum
  %next = add nsw i32 %frozen, 1
  store i32 %next, ptr addrspace(1) %out
  ret void
}

define i32 @unseen(i32 %x) {
  %frozen = freeze i32 %x
  ret i32 %frozen
}
