declare i32 @__atomic_add_fetch_4(ptr addrspace(1), i32, i32)
declare i1 @__atomic_compare_exchange(i64, ptr addrspace(1), ptr, ptr, i32, i32)

define i32 @sized(ptr addrspace(1) %p) {
  %new = call i32 @__atomic_add_fetch_4(ptr addrspace(1) %p, i32 3, i32 2)
  ret i32 %new
}

define i1 @generic(ptr addrspace(1) %p, ptr %expected, ptr %desired) {
  %done = call i1 @__atomic_compare_exchange(i64 8, ptr addrspace(1) %p, ptr %expected, ptr %desired, i32 3, i32 0)
  ret i1 %done
}
