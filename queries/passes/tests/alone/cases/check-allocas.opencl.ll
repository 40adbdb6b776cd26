define void @dead_by_the_next_turn(i1 %again) {
entry:
  br label %loop
loop:
  %local = alloca i32
  store i32 1, ptr %local
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @carried(i1 %again) {
entry:
  br label %loop
loop:
  %last = phi ptr [ null, %entry ], [ %local, %loop ]
  %local = alloca ptr
  store ptr %last, ptr %local
  br i1 %again, label %loop, label %done
done:
  ret void
}
