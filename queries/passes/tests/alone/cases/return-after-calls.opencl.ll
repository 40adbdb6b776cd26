define i32 @checked(i32 %x) {
entry:
  switch i32 %x, label %impossible [ i32 0, label %fail i32 1, label %done ]
fail:
  call void @abort()
  unreachable
impossible:
  unreachable
done:
  ret i32 %x
}

declare void @abort()
