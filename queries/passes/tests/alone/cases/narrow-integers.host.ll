; The counter stays below a word, so it has no high half.
define i32 @counter(i32 %count) {
entry:
  %end = zext i32 %count to i64
  br label %head
head:
  %index = phi i64 [ 0, %entry ], [ %next, %body ]
  %has_more = icmp ult i64 %index, %end
  br i1 %has_more, label %body, label %done
body:
  %next = add i64 %index, 1
  br label %head
done:
  %third = udiv i64 %index, 3
  %result = trunc i64 %third to i32
  ret i32 %result
}

define i32 @carry(i32 %a, i32 %b) {
  %wide_a = zext i32 %a to i64
  %wide_b = zext i32 %b to i64
  %sum = add i64 %wide_a, %wide_b
  %high = lshr i64 %sum, 32
  %result = trunc i64 %high to i32
  ret i32 %result
}

define i32 @byte(i32 %a) {
  %byte = trunc i32 %a to i8
  %half = ashr i8 %byte, 1
  %result = zext i8 %half to i32
  ret i32 %result
}
