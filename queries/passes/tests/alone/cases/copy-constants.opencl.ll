@table = internal constant [2 x i32] [i32 1, i32 2]

define i32 @only_read(i64 %index) {
  %at = getelementptr i32, ptr @table, i64 %index
  %value = load i32, ptr %at
  ret i32 %value
}

define void @passed_on(i64 %index) {
  %at = getelementptr i32, ptr @table, i64 %index
  call void @take(ptr %at)
  ret void
}

define ptr @outliving() {
  ret ptr @table
}

declare void @take(ptr)
