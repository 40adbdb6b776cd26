; Clang's HLSL: the conversion that it left without flags is fast too.
define float @fast(i32 %i, float %x) "no-signed-zeros-fp-math"="true" {
  %f = sitofp i32 %i to float
  %r = fadd reassoc nnan ninf nsz arcp afn float %f, %x
  ret float %r
}

; The sum is `precise`.
define float @left_to_device(i32 %i, float %x) "spvd.device-floats" {
  %f = sitofp i32 %i to float
  %r = fadd nsz afn float %f, %x
  ret float %r
}

; Only the sign of zero does not matter.
define float @strict(i32 %i, float %x) "no-signed-zeros-fp-math"="true" {
  %f = sitofp i32 %i to float
  %r = fadd nsz float %f, %x
  ret float %r
}

; Clang's HLSL, once the inliner has merged the attributes.
define i32 @merged(float %x) "no-signed-zeros-fp-math"="false" {
  %r = fadd reassoc nnan ninf nsz arcp afn float %x, %x
  %i = fptoui float %r to i32
  ret i32 %i
}
