define float @expanded(float %x, i16 %n) {
  %bits = call i16 @llvm.ctpop.i16(i16 %n)
  %log = call float @llvm.log10.f32(float %x)
  ret float %log
}
