declare float @sinf(float)
declare void @abort()
declare ptr @malloc(i64)

; The word that it reads goes in, and that which it writes goes in and out.
define void @scale(ptr %pair) {
  %second = getelementptr i8, ptr %pair, i64 4
  %x = load float, ptr %pair
  %sine = call float @sinf(float %x)
  store float %sine, ptr %second
  ret void
}

define i8 @checked(i8 %x) {
  %is_zero = icmp eq i8 %x, 0
  br i1 %is_zero, label %fail, label %done
fail:
  call void @abort()
  unreachable
done:
  ret i8 %x
}

define float @caller(float %x, i8 %y) {
  %pair = alloca [8 x i8]
  %copy = alloca [8 x i8]
  store float %x, ptr %pair
  call void @scale(ptr %pair)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %pair, i64 8, i1 false)
  call i8 @checked(i8 %y)
  %second = getelementptr i8, ptr %copy, i64 4
  %result = load float, ptr %second
  ret float %result
}

define i32 @allocates() {
  %memory = call ptr @malloc(i64 4)
  %value = load i32, ptr %memory
  ret i32 %value
}
