define i32 @trapping(i32 %x) {
  call void @llvm.trap()
  ret i32 %x
}

define i32 @caller() {
  %r = call i32 @trapping(i32 1)
  ret i32 %r
}
