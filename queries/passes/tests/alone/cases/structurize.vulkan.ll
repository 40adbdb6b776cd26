define i32 @two_ways_out(i32 %limit) {
entry:
  br label %head
head:
  %n = phi i32 [ 0, %entry ], [ %next, %body ]
  %is_found = icmp eq i32 %n, 7
  br i1 %is_found, label %found, label %body
body:
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %head, label %done
found:
  %sum = call i32 @llvm.spv.wave.reduce.sum.i32(i32 %n)
  br label %done
done:
  %result = phi i32 [ %sum, %found ], [ -1, %body ]
  %twice = shl i32 %result, 1
  ret i32 %twice
}

define void @two_ways_in(i1 %a, i1 %b) {
entry:
  br i1 %a, label %left, label %right
left:
  br i1 %b, label %right, label %done
right:
  br label %left
done:
  ret void
}
