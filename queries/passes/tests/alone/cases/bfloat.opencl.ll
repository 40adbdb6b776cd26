define bfloat @sum(bfloat %x) {
  %r = fadd bfloat %x, 0xR3F80
  ret bfloat %r
}

define i1 @less(bfloat %x, bfloat %y) {
  %r = fcmp olt bfloat %x, %y
  ret i1 %r
}
