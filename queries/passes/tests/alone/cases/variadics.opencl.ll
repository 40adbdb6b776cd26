define i64 @next(ptr %list) {
  %value = va_arg ptr %list, i64
  ret i64 %value
}
