%Node = type { ptr, i32 }
@head = external addrspace(13) global ptr

define i32 @second_value(i1 %skip) {
  %first = load ptr, ptr addrspace(13) @head
  %next = load ptr, ptr %first
  %node = select i1 %skip, ptr null, ptr %next
  %at = getelementptr %Node, ptr %node, i32 0, i32 1
  %value = load i32, ptr %at, align 2
  ret i32 %value
}

define i32 @mixed(i1 %local, i64 %address) {
  %variable = alloca i32
  %device = inttoptr i64 %address to ptr
  %at = select i1 %local, ptr %variable, ptr %device
  %value = load i32, ptr %at
  ret i32 %value
}
