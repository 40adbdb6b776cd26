@textures = external addrspace(11) constant [4 x i32], section "spvd:{\22resource\22:{\22name\22:\22textures\22,\22binding\22:1,\22count\22:4,\22descriptor\22:{\22image\22:{\22dim\22:\22Dim2D\22,\22channel\22:\22f32\22}}}}"
@first = external addrspace(11) constant i32, section "spvd:{\22resource\22:{\22name\22:\22first\22,\22binding\22:2,\22descriptor\22:{\22storage_buffer\22:{\22contents\22:{\22array\22:{\22element\22:{\22scalar\22:\22i32\22},\22stride\22:4}}}}}}"
@second = external addrspace(11) constant i32, section "spvd:{\22resource\22:{\22name\22:\22second\22,\22binding\22:3,\22descriptor\22:{\22storage_buffer\22:{\22contents\22:{\22array\22:{\22element\22:{\22scalar\22:\22i32\22},\22stride\22:16}}}}}}"

define <2 x i32> @indexed(i32 %which) {
  %place = getelementptr i32, ptr addrspace(11) @textures, i32 %which
  %handle = load i32, ptr addrspace(11) %place
  %size = call <2 x i32> @__spvd_resource_getdimensions_xy(i32 %handle)
  ret <2 x i32> %size
}

define i32 @chosen(i1 %which) {
  %first = load i32, ptr addrspace(11) @first
  %second = load i32, ptr addrspace(11) @second
  %handle = select i1 %which, i32 %first, i32 %second
  %stride = call i32 @__spvd_resource_stride(i32 %handle)
  %element = call ptr @__spvd_resource_getpointer(i32 %handle, i32 %stride)
  %value = load i32, ptr %element
  ret i32 %value
}

define void @assigned() {
  store i32 0, ptr addrspace(11) @first
  ret void
}

define i32 @never_set(i32 %handle) {
  %stride = call i32 @__spvd_resource_stride(i32 %handle)
  ret i32 %stride
}
