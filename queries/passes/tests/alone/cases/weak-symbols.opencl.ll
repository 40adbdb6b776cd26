declare extern_weak void @hook()

define void @guarded() {
  %exists = icmp ne ptr @hook, null
  br i1 %exists, label %call, label %done
call:
  call void @hook()
  br label %done
done:
  ret void
}
