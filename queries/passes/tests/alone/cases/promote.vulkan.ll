define i32 @caller(i1 %twice) {
entry:
  %value = alloca i32
  store i32 3, ptr %value
  br i1 %twice, label %then, label %done
then:
  call void @double(ptr %value)
  br label %done
done:
  %result = load i32, ptr %value
  ret i32 %result
}

define void @double(ptr %at) {
  %old = load i32, ptr %at
  %new = shl i32 %old, 1
  store i32 %new, ptr %at
  ret void
}
