define void @calls(ptr addrspace(1) %counter, i32 %n, float %x) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %signed = call i32 @_Z3maxii(i32 %n, i32 1)
  %unsigned = call i32 @_Z3maxjj(i32 %n, i32 1)
  %users = call i32 @_Z3max5LevelS_(i32 %n, i32 1)
  %byte = call i8 @_Z21convert_uchar_sat_rtef(float %x)
  %old = call i32 @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1) %counter, i32 %n)
  %sum = call float @_Z20sub_group_reduce_addf(float %x)
  ret void
}

define i32 @misnamed(float %x) {
  %int = call i32 @_Z12convert_longf(float %x)
  ret i32 %int
}

declare i64 @_Z13get_global_idj(i32)
declare i32 @_Z3maxii(i32, i32)
declare i32 @_Z3maxjj(i32, i32)
declare i32 @_Z3max5LevelS_(i32, i32)
declare i8 @_Z21convert_uchar_sat_rtef(float)
declare i32 @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1), i32)
declare float @_Z20sub_group_reduce_addf(float)
declare i32 @_Z12convert_longf(float)
