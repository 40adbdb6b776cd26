define i32 @long_vector(<5 x i32> %x) {
  %doubled = add <5 x i32> %x, %x
  %last = extractelement <5 x i32> %doubled, i32 4
  ret i32 %last
}

define i32 @index(i32 %x) {
  %long = zext i32 %x to i64
  %next = add i64 %long, 1
  %short = trunc i64 %next to i32
  ret i32 %short
}
