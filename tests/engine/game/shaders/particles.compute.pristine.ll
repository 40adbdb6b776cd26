; ModuleID = 'particles.compute.hlsl'
source_filename = "particles.compute.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-compute"

%"class.hlsl::RWStructuredBuffer" = type { target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1), target("spirv.VulkanBuffer", i32, 12, 1) }
%struct.Particle = type { <3 x float>, float, <3 x float>, i32 }
%"class.hlsl::StructuredBuffer" = type { target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0) }
%"class.hlsl::RWStructuredBuffer.0" = type { target("spirv.VulkanBuffer", [0 x i32], 12, 1), target("spirv.VulkanBuffer", i32, 12, 1) }
%__cblayout_Step = type <{ <3 x float>, float, i32, i32 }>

$_ZN4hlsl18RWStructuredBufferI8ParticleE38__createFromBindingWithImplicitCounterEjjijPKcj = comdat any

$_ZN4hlsl16StructuredBufferIDv4_fE19__createFromBindingEjjijPKc = comdat any

$_ZN4hlsl18RWStructuredBufferIjE38__createFromBindingWithImplicitCounterEjjijPKcj = comdat any

$_ZN4hlsl3dotIfLi3EEET_DvT0__S1_S2_ = comdat any

$_ZNK4hlsl16StructuredBufferIDv4_fEixEj = comdat any

$_ZN4hlsl31GroupMemoryBarrierWithGroupSyncEv = comdat any

$_ZNK4hlsl18RWStructuredBufferI8ParticleEixEj = comdat any

$_ZNK4hlsl18RWStructuredBufferIjEixEj = comdat any

$_ZN4hlsl18RWStructuredBufferI8ParticleEC2Ev = comdat any

$_ZN4hlsl18RWStructuredBufferI8ParticleEC2ERKS2_ = comdat any

$_ZN4hlsl16StructuredBufferIDv4_fEC2Ev = comdat any

$_ZN4hlsl16StructuredBufferIDv4_fEC2ERKS2_ = comdat any

$_ZN4hlsl18RWStructuredBufferIjEC2Ev = comdat any

$_ZN4hlsl18RWStructuredBufferIjEC2ERKS1_ = comdat any

@_ZL9particles = internal global %"class.hlsl::RWStructuredBuffer" poison, align 8
@.str = private unnamed_addr constant [10 x i8] c"particles\00", align 1
@_ZL10attractors = internal global %"class.hlsl::StructuredBuffer" poison, align 8
@.str.2 = private unnamed_addr constant [11 x i8] c"attractors\00", align 1
@_ZL4dead = internal global %"class.hlsl::RWStructuredBuffer.0" poison, align 8
@.str.4 = private unnamed_addr constant [5 x i8] c"dead\00", align 1
@Step.cb = internal global target("spirv.VulkanBuffer", %__cblayout_Step, 2, 0) poison
@llvm.compiler.used = appending addrspace(10) global [1 x ptr] [ptr @Step.cb], section "llvm.metadata"
@gravity = external hidden addrspace(12) global <3 x float>, align 4
@seconds = external hidden addrspace(12) global float, align 4
@particle_count = external hidden addrspace(12) global i32, align 4
@attractor_count = external hidden addrspace(12) global i32, align 4
@Step.str = private unnamed_addr constant [5 x i8] c"Step\00", align 1
@cached = external hidden addrspace(3) global [32 x <4 x float>], align 4

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @__cxx_global_var_init() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  call void @_ZN4hlsl18RWStructuredBufferI8ParticleE38__createFromBindingWithImplicitCounterEjjijPKcj(ptr dead_on_unwind writable sret(%"class.hlsl::RWStructuredBuffer") align 8 @_ZL9particles, i32 noundef 0, i32 noundef 0, i32 noundef 1, i32 noundef 0, ptr noundef @.str, i32 noundef 0) #10 [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl18RWStructuredBufferI8ParticleE38__createFromBindingWithImplicitCounterEjjijPKcj(ptr dead_on_unwind noalias writable sret(%"class.hlsl::RWStructuredBuffer") align 8 %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, ptr noundef %5, i32 noundef %6) #2 comdat align 2 {
  %8 = call token @llvm.experimental.convergence.entry()
  %9 = alloca ptr, align 8
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = alloca i32, align 4
  %13 = alloca i32, align 4
  %14 = alloca ptr, align 8
  %15 = alloca i32, align 4
  %16 = alloca %"class.hlsl::RWStructuredBuffer", align 8
  store ptr %0, ptr %9, align 8
  store i32 %1, ptr %10, align 4
  store i32 %2, ptr %11, align 4
  store i32 %3, ptr %12, align 4
  store i32 %4, ptr %13, align 4
  store ptr %5, ptr %14, align 8
  store i32 %6, ptr %15, align 4
  call void @_ZN4hlsl18RWStructuredBufferI8ParticleEC2Ev(ptr noundef nonnull align 8 dereferenceable(16) %16) #10 [ "convergencectrl"(token %8) ]
  %17 = load i32, ptr %10, align 4
  %18 = load i32, ptr %11, align 4
  %19 = load i32, ptr %12, align 4
  %20 = load i32, ptr %13, align 4
  %21 = load ptr, ptr %14, align 8
  %22 = call target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t(i32 %18, i32 %17, i32 %19, i32 %20, ptr %21)
  %23 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer", ptr %16, i32 0, i32 0
  store target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) %22, ptr %23, align 8
  %24 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer", ptr %16, i32 0, i32 0
  %25 = load target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1), ptr %24, align 8
  %26 = load i32, ptr %15, align 4
  %27 = load i32, ptr %11, align 4
  %28 = call target("spirv.VulkanBuffer", i32, 12, 1) @llvm.spv.resource.counterhandlefromimplicitbinding.tspirv.VulkanBuffer_i32_12_1t.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t(target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) %25, i32 %26, i32 %27) [ "convergencectrl"(token %8) ]
  %29 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer", ptr %16, i32 0, i32 1
  store target("spirv.VulkanBuffer", i32, 12, 1) %28, ptr %29, align 8
  call void @_ZN4hlsl18RWStructuredBufferI8ParticleEC2ERKS2_(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %16) #10 [ "convergencectrl"(token %8) ]
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @__cxx_global_var_init.1() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  call void @_ZN4hlsl16StructuredBufferIDv4_fE19__createFromBindingEjjijPKc(ptr dead_on_unwind writable sret(%"class.hlsl::StructuredBuffer") align 8 @_ZL10attractors, i32 noundef 1, i32 noundef 0, i32 noundef 1, i32 noundef 0, ptr noundef @.str.2) #10 [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl16StructuredBufferIDv4_fE19__createFromBindingEjjijPKc(ptr dead_on_unwind noalias writable sret(%"class.hlsl::StructuredBuffer") align 8 %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, ptr noundef %5) #2 comdat align 2 {
  %7 = call token @llvm.experimental.convergence.entry()
  %8 = alloca ptr, align 8
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = alloca i32, align 4
  %13 = alloca ptr, align 8
  %14 = alloca %"class.hlsl::StructuredBuffer", align 8
  store ptr %0, ptr %8, align 8
  store i32 %1, ptr %9, align 4
  store i32 %2, ptr %10, align 4
  store i32 %3, ptr %11, align 4
  store i32 %4, ptr %12, align 4
  store ptr %5, ptr %13, align 8
  call void @_ZN4hlsl16StructuredBufferIDv4_fEC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %14) #10 [ "convergencectrl"(token %7) ]
  %15 = load i32, ptr %9, align 4
  %16 = load i32, ptr %10, align 4
  %17 = load i32, ptr %11, align 4
  %18 = load i32, ptr %12, align 4
  %19 = load ptr, ptr %13, align 8
  %20 = call target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0v4f32_12_0t(i32 %16, i32 %15, i32 %17, i32 %18, ptr %19)
  %21 = getelementptr inbounds nuw %"class.hlsl::StructuredBuffer", ptr %14, i32 0, i32 0
  store target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0) %20, ptr %21, align 8
  call void @_ZN4hlsl16StructuredBufferIDv4_fEC2ERKS2_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %14) #10 [ "convergencectrl"(token %7) ]
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @__cxx_global_var_init.3() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  call void @_ZN4hlsl18RWStructuredBufferIjE38__createFromBindingWithImplicitCounterEjjijPKcj(ptr dead_on_unwind writable sret(%"class.hlsl::RWStructuredBuffer.0") align 8 @_ZL4dead, i32 noundef 2, i32 noundef 0, i32 noundef 1, i32 noundef 0, ptr noundef @.str.4, i32 noundef 1) #10 [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl18RWStructuredBufferIjE38__createFromBindingWithImplicitCounterEjjijPKcj(ptr dead_on_unwind noalias writable sret(%"class.hlsl::RWStructuredBuffer.0") align 8 %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, ptr noundef %5, i32 noundef %6) #2 comdat align 2 {
  %8 = call token @llvm.experimental.convergence.entry()
  %9 = alloca ptr, align 8
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = alloca i32, align 4
  %13 = alloca i32, align 4
  %14 = alloca ptr, align 8
  %15 = alloca i32, align 4
  %16 = alloca %"class.hlsl::RWStructuredBuffer.0", align 8
  store ptr %0, ptr %9, align 8
  store i32 %1, ptr %10, align 4
  store i32 %2, ptr %11, align 4
  store i32 %3, ptr %12, align 4
  store i32 %4, ptr %13, align 4
  store ptr %5, ptr %14, align 8
  store i32 %6, ptr %15, align 4
  call void @_ZN4hlsl18RWStructuredBufferIjEC2Ev(ptr noundef nonnull align 8 dereferenceable(16) %16) #10 [ "convergencectrl"(token %8) ]
  %17 = load i32, ptr %10, align 4
  %18 = load i32, ptr %11, align 4
  %19 = load i32, ptr %12, align 4
  %20 = load i32, ptr %13, align 4
  %21 = load ptr, ptr %14, align 8
  %22 = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0i32_12_1t(i32 %18, i32 %17, i32 %19, i32 %20, ptr %21)
  %23 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer.0", ptr %16, i32 0, i32 0
  store target("spirv.VulkanBuffer", [0 x i32], 12, 1) %22, ptr %23, align 8
  %24 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer.0", ptr %16, i32 0, i32 0
  %25 = load target("spirv.VulkanBuffer", [0 x i32], 12, 1), ptr %24, align 8
  %26 = load i32, ptr %15, align 4
  %27 = load i32, ptr %11, align 4
  %28 = call target("spirv.VulkanBuffer", i32, 12, 1) @llvm.spv.resource.counterhandlefromimplicitbinding.tspirv.VulkanBuffer_i32_12_1t.tspirv.VulkanBuffer_a0i32_12_1t(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %25, i32 %26, i32 %27) [ "convergencectrl"(token %8) ]
  %29 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer.0", ptr %16, i32 0, i32 1
  store target("spirv.VulkanBuffer", i32, 12, 1) %28, ptr %29, align 8
  call void @_ZN4hlsl18RWStructuredBufferIjEC2ERKS1_(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %16) #10 [ "convergencectrl"(token %8) ]
  ret void
}

; Function Attrs: alwaysinline
define internal void @_init_buffer_Step.cb() #3 {
  %1 = call target("spirv.VulkanBuffer", %__cblayout_Step, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Steps_2_0t(i32 0, i32 3, i32 1, i32 0, ptr @Step.str)
  store target("spirv.VulkanBuffer", %__cblayout_Step, 2, 0) %1, ptr @Step.cb, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Step, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Steps_2_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define hidden spir_func void @_Z7advanceR8Particle(ptr noalias noundef nonnull align 1 dereferenceable(32) %0) #2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  %4 = alloca <3 x float>, align 4
  %5 = alloca i32, align 4
  %6 = alloca <3 x float>, align 4
  store ptr %0, ptr %3, align 8
  %7 = load <3 x float>, ptr addrspace(12) @gravity, align 4
  store <3 x float> %7, ptr %4, align 4
  store i32 0, ptr %5, align 4
  br label %8

8:                                                ; preds = %38, %1
  %9 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %2) ]
  %10 = load i32, ptr %5, align 4
  %11 = load i32, ptr addrspace(12) @attractor_count, align 4
  %12 = icmp ult i32 %10, %11
  br i1 %12, label %13, label %41

13:                                               ; preds = %8
  %14 = load i32, ptr %5, align 4
  %15 = zext i32 %14 to i64
  %16 = getelementptr inbounds nuw [32 x <4 x float>], ptr addrspace(3) @cached, i64 0, i64 %15
  %17 = load <4 x float>, ptr addrspace(3) %16, align 4
  %18 = shufflevector <4 x float> %17, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %19 = load ptr, ptr %3, align 8, !nonnull !3
  %20 = getelementptr inbounds nuw %struct.Particle, ptr %19, i32 0, i32 0
  %21 = load <3 x float>, ptr %20, align 1
  %22 = fsub reassoc nnan ninf nsz arcp afn <3 x float> %18, %21
  store <3 x float> %22, ptr %6, align 4
  %23 = load <3 x float>, ptr %6, align 4
  %24 = load i32, ptr %5, align 4
  %25 = zext i32 %24 to i64
  %26 = getelementptr inbounds nuw [32 x <4 x float>], ptr addrspace(3) @cached, i64 0, i64 %25
  %27 = load <4 x float>, ptr addrspace(3) %26, align 4
  %28 = extractelement <4 x float> %27, i64 3
  %29 = load <3 x float>, ptr %6, align 4
  %30 = load <3 x float>, ptr %6, align 4
  %31 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) float @_ZN4hlsl3dotIfLi3EEET_DvT0__S1_S2_(<3 x float> noundef nofpclass(nan inf) %29, <3 x float> noundef nofpclass(nan inf) %30) #10 [ "convergencectrl"(token %9) ]
  %32 = fadd reassoc nnan ninf nsz arcp afn float %31, 1.000000e+00
  %33 = fdiv reassoc nnan ninf nsz arcp afn float %28, %32
  %34 = insertelement <3 x float> poison, float %33, i64 0
  %35 = shufflevector <3 x float> %34, <3 x float> poison, <3 x i32> zeroinitializer
  %36 = load <3 x float>, ptr %4, align 4
  %37 = call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %23, <3 x float> %35, <3 x float> %36)
  store <3 x float> %37, ptr %4, align 4
  br label %38

38:                                               ; preds = %13
  %39 = load i32, ptr %5, align 4
  %40 = add i32 %39, 1
  store i32 %40, ptr %5, align 4
  br label %8, !llvm.loop !4

41:                                               ; preds = %8
  %42 = load <3 x float>, ptr %4, align 4
  %43 = load float, ptr addrspace(12) @seconds, align 4
  %44 = insertelement <3 x float> poison, float %43, i64 0
  %45 = shufflevector <3 x float> %44, <3 x float> poison, <3 x i32> zeroinitializer
  %46 = load ptr, ptr %3, align 8, !nonnull !3
  %47 = getelementptr inbounds nuw %struct.Particle, ptr %46, i32 0, i32 2
  %48 = load <3 x float>, ptr %47, align 1
  %49 = call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %42, <3 x float> %45, <3 x float> %48)
  store <3 x float> %49, ptr %47, align 1
  %50 = load ptr, ptr %3, align 8, !nonnull !3
  %51 = getelementptr inbounds nuw %struct.Particle, ptr %50, i32 0, i32 2
  %52 = load <3 x float>, ptr %51, align 1
  %53 = load float, ptr addrspace(12) @seconds, align 4
  %54 = insertelement <3 x float> poison, float %53, i64 0
  %55 = shufflevector <3 x float> %54, <3 x float> poison, <3 x i32> zeroinitializer
  %56 = load ptr, ptr %3, align 8, !nonnull !3
  %57 = getelementptr inbounds nuw %struct.Particle, ptr %56, i32 0, i32 0
  %58 = load <3 x float>, ptr %57, align 1
  %59 = call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %52, <3 x float> %55, <3 x float> %58)
  store <3 x float> %59, ptr %57, align 1
  %60 = load ptr, ptr %3, align 8, !nonnull !3
  %61 = getelementptr inbounds nuw %struct.Particle, ptr %60, i32 0, i32 0
  %62 = load <3 x float>, ptr %61, align 1
  %63 = extractelement <3 x float> %62, i64 1
  %64 = fcmp reassoc nnan ninf nsz arcp afn olt float %63, 0.000000e+00
  br i1 %64, label %65, label %84

65:                                               ; preds = %41
  %66 = load ptr, ptr %3, align 8, !nonnull !3
  %67 = getelementptr inbounds nuw %struct.Particle, ptr %66, i32 0, i32 0
  %68 = load <3 x float>, ptr %67, align 1
  %69 = extractelement <3 x float> %68, i64 1
  %70 = fneg reassoc nnan ninf nsz arcp afn float %69
  %71 = load ptr, ptr %3, align 8, !nonnull !3
  %72 = getelementptr inbounds nuw %struct.Particle, ptr %71, i32 0, i32 0
  %73 = getelementptr <3 x float>, ptr %72, i32 0, i32 1
  store float %70, ptr %73, align 4
  %74 = load ptr, ptr %3, align 8, !nonnull !3
  %75 = getelementptr inbounds nuw %struct.Particle, ptr %74, i32 0, i32 2
  %76 = load <3 x float>, ptr %75, align 1
  %77 = extractelement <3 x float> %76, i64 1
  %78 = fmul reassoc nnan ninf nsz arcp afn float %77, -5.000000e-01
  %79 = getelementptr <3 x float>, ptr %75, i32 0, i32 1
  store float %78, ptr %79, align 4
  %80 = load ptr, ptr %3, align 8, !nonnull !3
  %81 = getelementptr inbounds nuw %struct.Particle, ptr %80, i32 0, i32 3
  %82 = load i32, ptr %81, align 1
  %83 = add i32 %82, 1
  store i32 %83, ptr %81, align 1
  br label %84

84:                                               ; preds = %65, %41
  %85 = load float, ptr addrspace(12) @seconds, align 4
  %86 = load ptr, ptr %3, align 8, !nonnull !3
  %87 = getelementptr inbounds nuw %struct.Particle, ptr %86, i32 0, i32 1
  %88 = load float, ptr %87, align 1
  %89 = fsub reassoc nnan ninf nsz arcp afn float %88, %85
  store float %89, ptr %87, align 1
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.loop() #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func noundef nofpclass(nan inf) float @_ZN4hlsl3dotIfLi3EEET_DvT0__S1_S2_(<3 x float> noundef nofpclass(nan inf) %0, <3 x float> noundef nofpclass(nan inf) %1) #2 comdat {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca <3 x float>, align 4
  %5 = alloca <3 x float>, align 4
  store <3 x float> %0, ptr %4, align 4
  store <3 x float> %1, ptr %5, align 4
  %6 = load <3 x float>, ptr %4, align 4
  %7 = load <3 x float>, ptr %5, align 4
  %8 = call reassoc nnan ninf nsz arcp afn float @llvm.spv.fdot.v3f32(<3 x float> %6, <3 x float> %7)
  ret float %8
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <3 x float> @llvm.fmuladd.v3f32(<3 x float>, <3 x float>, <3 x float>) #5

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define internal spir_func void @_Z4mainDv3_jj(<3 x i32> noundef %0, i32 noundef %1) #2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca <3 x i32>, align 4
  %5 = alloca i32, align 4
  %6 = alloca %struct.Particle, align 1
  %7 = alloca %struct.Particle, align 1
  %8 = alloca %struct.Particle, align 1
  %9 = alloca %struct.Particle, align 1
  %10 = alloca i32, align 4
  store <3 x i32> %0, ptr %4, align 4
  store i32 %1, ptr %5, align 4
  %11 = load i32, ptr %5, align 4
  %12 = load i32, ptr addrspace(12) @attractor_count, align 4
  %13 = icmp ult i32 %11, %12
  br i1 %13, label %14, label %21

14:                                               ; preds = %2
  %15 = load i32, ptr %5, align 4
  %16 = call noundef align 4 dereferenceable(16) ptr addrspace(11) @_ZNK4hlsl16StructuredBufferIDv4_fEixEj(ptr noundef nonnull align 8 dereferenceable(8) @_ZL10attractors, i32 noundef %15) #10 [ "convergencectrl"(token %3) ]
  %17 = load <4 x float>, ptr addrspace(11) %16, align 4
  %18 = load i32, ptr %5, align 4
  %19 = zext i32 %18 to i64
  %20 = getelementptr inbounds nuw [32 x <4 x float>], ptr addrspace(3) @cached, i64 0, i64 %19
  store <4 x float> %17, ptr addrspace(3) %20, align 4
  br label %21

21:                                               ; preds = %14, %2
  call spir_func void @_ZN4hlsl31GroupMemoryBarrierWithGroupSyncEv() #10 [ "convergencectrl"(token %3) ]
  %22 = load <3 x i32>, ptr %4, align 4
  %23 = extractelement <3 x i32> %22, i64 0
  %24 = load i32, ptr addrspace(12) @particle_count, align 4
  %25 = icmp uge i32 %23, %24
  br i1 %25, label %33, label %26

26:                                               ; preds = %21
  %27 = load <3 x i32>, ptr %4, align 4
  %28 = extractelement <3 x i32> %27, i64 0
  %29 = call noundef align 1 dereferenceable(32) ptr addrspace(11) @_ZNK4hlsl18RWStructuredBufferI8ParticleEixEj(ptr noundef nonnull align 8 dereferenceable(16) @_ZL9particles, i32 noundef %28) #10 [ "convergencectrl"(token %3) ]
  %30 = getelementptr inbounds nuw %struct.Particle, ptr addrspace(11) %29, i32 0, i32 1
  %31 = load float, ptr addrspace(11) %30, align 1
  %32 = fcmp reassoc nnan ninf nsz arcp afn ole float %31, 0.000000e+00
  br i1 %32, label %33, label %34

33:                                               ; preds = %26, %21
  br label %52

34:                                               ; preds = %26
  %35 = load <3 x i32>, ptr %4, align 4
  %36 = extractelement <3 x i32> %35, i64 0
  %37 = call noundef align 1 dereferenceable(32) ptr addrspace(11) @_ZNK4hlsl18RWStructuredBufferI8ParticleEixEj(ptr noundef nonnull align 8 dereferenceable(16) @_ZL9particles, i32 noundef %36) #10 [ "convergencectrl"(token %3) ]
  call void @llvm.memcpy.p0.p11.i64(ptr align 1 %6, ptr addrspace(11) align 1 %37, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %7, ptr align 1 %6, i64 32, i1 false)
  call spir_func void @_Z7advanceR8Particle(ptr noalias noundef nonnull align 1 dereferenceable(32) %7) #10 [ "convergencectrl"(token %3) ]
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %6, ptr align 1 %7, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %8, ptr align 1 %6, i64 32, i1 false)
  %38 = load <3 x i32>, ptr %4, align 4
  %39 = extractelement <3 x i32> %38, i64 0
  %40 = call noundef align 1 dereferenceable(32) ptr addrspace(11) @_ZNK4hlsl18RWStructuredBufferI8ParticleEixEj(ptr noundef nonnull align 8 dereferenceable(16) @_ZL9particles, i32 noundef %39) #10 [ "convergencectrl"(token %3) ]
  call void @llvm.memcpy.p11.p0.i64(ptr addrspace(11) align 1 %40, ptr align 1 %6, i64 32, i1 false)
  call void @llvm.memcpy.p0.p11.i64(ptr align 1 %9, ptr addrspace(11) align 1 %40, i64 32, i1 false)
  %41 = getelementptr inbounds nuw %struct.Particle, ptr %6, i32 0, i32 1
  %42 = load float, ptr %41, align 1
  %43 = fcmp reassoc nnan ninf nsz arcp afn ole float %42, 0.000000e+00
  br i1 %43, label %44, label %52

44:                                               ; preds = %34
  %45 = call noundef align 4 dereferenceable(4) ptr addrspace(11) @_ZNK4hlsl18RWStructuredBufferIjEixEj(ptr noundef nonnull align 8 dereferenceable(16) @_ZL4dead, i32 noundef 0) #10 [ "convergencectrl"(token %3) ]
  %46 = call spir_func i32 @llvm.spv.interlocked.add.i32.p11(ptr addrspace(11) %45, i32 1)
  store i32 %46, ptr %10, align 4
  %47 = load <3 x i32>, ptr %4, align 4
  %48 = extractelement <3 x i32> %47, i64 0
  %49 = load i32, ptr %10, align 4
  %50 = add i32 1, %49
  %51 = call noundef align 4 dereferenceable(4) ptr addrspace(11) @_ZNK4hlsl18RWStructuredBufferIjEixEj(ptr noundef nonnull align 8 dereferenceable(16) @_ZL4dead, i32 noundef %50) #10 [ "convergencectrl"(token %3) ]
  store i32 %48, ptr addrspace(11) %51, align 4
  br label %52

52:                                               ; preds = %33, %44, %34
  ret void
}

; Function Attrs: convergent noinline norecurse
define void @main() #6 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @_GLOBAL__sub_I_particles.compute.hlsl() [ "convergencectrl"(token %1) ]
  %2 = call i32 @llvm.spv.thread.id.i32(i32 0)
  %3 = insertelement <3 x i32> poison, i32 %2, i64 0
  %4 = call i32 @llvm.spv.thread.id.i32(i32 1)
  %5 = insertelement <3 x i32> %3, i32 %4, i64 1
  %6 = call i32 @llvm.spv.thread.id.i32(i32 2)
  %7 = insertelement <3 x i32> %5, i32 %6, i64 2
  %8 = call i32 @llvm.spv.flattened.thread.id.in.group()
  call spir_func void @_Z4mainDv3_jj(<3 x i32> %7, i32 %8) [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: nounwind willreturn memory(none)
declare i32 @llvm.spv.thread.id.i32(i32) #7

; Function Attrs: nounwind willreturn memory(none)
declare i32 @llvm.spv.flattened.thread.id.in.group() #7

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden noundef align 4 dereferenceable(16) ptr addrspace(11) @_ZNK4hlsl16StructuredBufferIDv4_fEixEj(ptr noundef nonnull align 8 dereferenceable(8) %0, i32 noundef %1) #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca i32, align 4
  store ptr %0, ptr %4, align 8
  store i32 %1, ptr %5, align 4
  %6 = load ptr, ptr %4, align 8
  %7 = getelementptr inbounds nuw %"class.hlsl::StructuredBuffer", ptr %6, i32 0, i32 0
  %8 = load target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0), ptr %7, align 8
  %9 = load i32, ptr %5, align 4
  %10 = call ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0v4f32_12_0t.i32(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0) %8, i32 %9) [ "convergencectrl"(token %3) ]
  ret ptr addrspace(11) %10
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func void @_ZN4hlsl31GroupMemoryBarrierWithGroupSyncEv() #2 comdat {
  %1 = call token @llvm.experimental.convergence.entry()
  call void @llvm.spv.group.memory.barrier.with.group.sync() [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden noundef align 1 dereferenceable(32) ptr addrspace(11) @_ZNK4hlsl18RWStructuredBufferI8ParticleEixEj(ptr noundef nonnull align 8 dereferenceable(16) %0, i32 noundef %1) #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca i32, align 4
  store ptr %0, ptr %4, align 8
  store i32 %1, ptr %5, align 4
  %6 = load ptr, ptr %4, align 8
  %7 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer", ptr %6, i32 0, i32 0
  %8 = load target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1), ptr %7, align 8
  %9 = load i32, ptr %5, align 4
  %10 = call ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t.i32(target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) %8, i32 %9) [ "convergencectrl"(token %3) ]
  ret ptr addrspace(11) %10
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p11.i64(ptr noalias writeonly captures(none), ptr addrspace(11) noalias readonly captures(none), i64, i1 immarg) #8

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #8

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p11.p0.i64(ptr addrspace(11) noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #8

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden noundef align 4 dereferenceable(4) ptr addrspace(11) @_ZNK4hlsl18RWStructuredBufferIjEixEj(ptr noundef nonnull align 8 dereferenceable(16) %0, i32 noundef %1) #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca i32, align 4
  store ptr %0, ptr %4, align 8
  store i32 %1, ptr %5, align 4
  %6 = load ptr, ptr %4, align 8
  %7 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer.0", ptr %6, i32 0, i32 0
  %8 = load target("spirv.VulkanBuffer", [0 x i32], 12, 1), ptr %7, align 8
  %9 = load i32, ptr %5, align 4
  %10 = call ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0i32_12_1t.i32(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %8, i32 %9) [ "convergencectrl"(token %3) ]
  ret ptr addrspace(11) %10
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare i32 @llvm.spv.interlocked.add.i32.p11(ptr addrspace(11), i32) #8

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl18RWStructuredBufferI8ParticleEC2Ev(ptr noundef nonnull align 8 dereferenceable(16) %0) unnamed_addr #2 comdat align 2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8
  %4 = load ptr, ptr %3, align 8
  %5 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer", ptr %4, i32 0, i32 0
  store target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) poison, ptr %5, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t(i32, i32, i32, i32, ptr) #4

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", i32, 12, 1) @llvm.spv.resource.counterhandlefromimplicitbinding.tspirv.VulkanBuffer_i32_12_1t.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t(target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1), i32, i32) #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl18RWStructuredBufferI8ParticleEC2ERKS2_(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %1) unnamed_addr #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = load ptr, ptr %5, align 8, !nonnull !3, !align !6
  %8 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer", ptr %7, i32 0, i32 0
  %9 = load target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1), ptr %8, align 8
  %10 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer", ptr %6, i32 0, i32 0
  store target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) %9, ptr %10, align 8
  %11 = load ptr, ptr %5, align 8, !nonnull !3, !align !6
  %12 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer", ptr %11, i32 0, i32 1
  %13 = load target("spirv.VulkanBuffer", i32, 12, 1), ptr %12, align 8
  %14 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer", ptr %6, i32 0, i32 1
  store target("spirv.VulkanBuffer", i32, 12, 1) %13, ptr %14, align 8
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl16StructuredBufferIDv4_fEC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %0) unnamed_addr #2 comdat align 2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8
  %4 = load ptr, ptr %3, align 8
  %5 = getelementptr inbounds nuw %"class.hlsl::StructuredBuffer", ptr %4, i32 0, i32 0
  store target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0) poison, ptr %5, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0v4f32_12_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl16StructuredBufferIDv4_fEC2ERKS2_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %1) unnamed_addr #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = load ptr, ptr %5, align 8, !nonnull !3, !align !6
  %8 = getelementptr inbounds nuw %"class.hlsl::StructuredBuffer", ptr %7, i32 0, i32 0
  %9 = load target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0), ptr %8, align 8
  %10 = getelementptr inbounds nuw %"class.hlsl::StructuredBuffer", ptr %6, i32 0, i32 0
  store target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0) %9, ptr %10, align 8
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl18RWStructuredBufferIjEC2Ev(ptr noundef nonnull align 8 dereferenceable(16) %0) unnamed_addr #2 comdat align 2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8
  %4 = load ptr, ptr %3, align 8
  %5 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer.0", ptr %4, i32 0, i32 0
  store target("spirv.VulkanBuffer", [0 x i32], 12, 1) poison, ptr %5, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0i32_12_1t(i32, i32, i32, i32, ptr) #4

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", i32, 12, 1) @llvm.spv.resource.counterhandlefromimplicitbinding.tspirv.VulkanBuffer_i32_12_1t.tspirv.VulkanBuffer_a0i32_12_1t(target("spirv.VulkanBuffer", [0 x i32], 12, 1), i32, i32) #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl18RWStructuredBufferIjEC2ERKS1_(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %1) unnamed_addr #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = load ptr, ptr %5, align 8, !nonnull !3, !align !6
  %8 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer.0", ptr %7, i32 0, i32 0
  %9 = load target("spirv.VulkanBuffer", [0 x i32], 12, 1), ptr %8, align 8
  %10 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer.0", ptr %6, i32 0, i32 0
  store target("spirv.VulkanBuffer", [0 x i32], 12, 1) %9, ptr %10, align 8
  %11 = load ptr, ptr %5, align 8, !nonnull !3, !align !6
  %12 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer.0", ptr %11, i32 0, i32 1
  %13 = load target("spirv.VulkanBuffer", i32, 12, 1), ptr %12, align 8
  %14 = getelementptr inbounds nuw %"class.hlsl::RWStructuredBuffer.0", ptr %6, i32 0, i32 1
  store target("spirv.VulkanBuffer", i32, 12, 1) %13, ptr %14, align 8
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn
declare void @llvm.spv.group.memory.barrier.with.group.sync() #9

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare float @llvm.spv.fdot.v3f32(<3 x float>, <3 x float>) #4

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0v4f32_12_0t.i32(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0), i32) #1

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t.i32(target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1), i32) #1

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0i32_12_1t.i32(target("spirv.VulkanBuffer", [0 x i32], 12, 1), i32) #1

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @_GLOBAL__sub_I_particles.compute.hlsl() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @__cxx_global_var_init() [ "convergencectrl"(token %1) ]
  call spir_func void @__cxx_global_var_init.1() [ "convergencectrl"(token %1) ]
  call spir_func void @__cxx_global_var_init.3() [ "convergencectrl"(token %1) ]
  call spir_func void @_init_buffer_Step.cb()
  ret void
}

attributes #0 = { alwaysinline convergent nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { alwaysinline convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { alwaysinline }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(none) }
attributes #5 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { convergent noinline norecurse "frame-pointer"="all" "hlsl.numthreads"="32,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { nounwind willreturn memory(none) }
attributes #8 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #9 = { convergent nocallback nofree nosync nounwind willreturn }
attributes #10 = { convergent }

!hlsl.cbs = !{!0}
!llvm.module.flags = !{!1, !2}

!0 = !{ptr @Step.cb, ptr addrspace(12) @gravity, ptr addrspace(12) @seconds, ptr addrspace(12) @particle_count, ptr addrspace(12) @attractor_count}
!1 = !{i32 4, !"dx.disable_optimizations", i32 1}
!2 = !{i32 7, !"frame-pointer", i32 2}
!3 = !{}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.mustprogress"}
!6 = !{i64 8}
