define i32 @trapping(i1 %fails) {
  br i1 %fails, label %fail, label %pass
fail:
  call void @llvm.trap()
  unreachable
pass:
  ret i32 1
}

define i32 @caller(i1 %fails) {
  %r = call i32 @trapping(i1 %fails)
  ret i32 %r
}
