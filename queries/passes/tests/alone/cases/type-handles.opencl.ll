define <4 x float> @read(ptr addrspace(1) %image) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %image, ptr %slot
  %kept = load ptr addrspace(1), ptr %slot
  %texel = call <4 x float> @_Z11read_imagef14ocl_image1d_ro11ocl_sampleri(ptr addrspace(1) %kept, i32 16, i32 0)
  ret <4 x float> %texel
}

declare <4 x float> @_Z11read_imagef14ocl_image1d_ro11ocl_sampleri(ptr addrspace(1), i32, i32)
