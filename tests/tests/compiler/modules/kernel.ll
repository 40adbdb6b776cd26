target triple = "spirv64-unknown-unknown"

define spir_kernel void @scale(ptr addrspace(1) %values, float %factor) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %at = getelementptr inbounds float, ptr addrspace(1) %values, i64 %id
  %old = load float, ptr addrspace(1) %at, align 4
  %root = call float @_Z4sqrtf(float %old)
  %new = fmul float %root, %factor
  store float %new, ptr addrspace(1) %at, align 4
  ret void
}

declare i64 @_Z13get_global_idj(i32)
declare float @_Z4sqrtf(float)
