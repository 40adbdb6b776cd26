define i24 @odd(i24 %x, i1 %flag) {
  %bit = zext i1 %flag to i24
  %sum = add i24 %x, %bit
  ret i24 %sum
}

define i128 @wide(i128 %x, i128 %y) {
  %sum = add i128 %x, %y
  ret i128 %sum
}
