; ModuleID = 'blur.pixel.hlsl'
source_filename = "blur.pixel.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-pixel"

%"class.hlsl::Texture2D" = type { target("spirv.Image", float, 1, 2, 0, 0, 1, 0), %"struct.hlsl::Texture2D<>::mips_type" }
%"struct.hlsl::Texture2D<>::mips_type" = type { target("spirv.Image", float, 1, 2, 0, 0, 1, 0) }
%"class.hlsl::SamplerState" = type { target("spirv.Sampler") }
%__cblayout_Pass = type <{ <2 x float> }>

$_ZN4hlsl9Texture2DIDv4_fE19__createFromBindingEjjijPKc = comdat any

$_ZN4hlsl12SamplerState19__createFromBindingEjjijPKc = comdat any

$_ZN4hlsl3absIiEET_S1_ = comdat any

$_ZN4hlsl9Texture2DIDv4_fE11SampleLevelENS_12SamplerStateEDv2_ff = comdat any

$_ZN4hlsl12SamplerStateC2ERKS0_ = comdat any

$_ZN4hlsl9Texture2DIDv4_fEC2Ev = comdat any

$_ZN4hlsl9Texture2DIDv4_fEC2ERKS2_ = comdat any

$_ZN4hlsl9Texture2DIDv4_fE9mips_typeC2Ev = comdat any

$_ZN4hlsl9Texture2DIDv4_fE9mips_typeaSERKS3_ = comdat any

@_ZL6source = internal global %"class.hlsl::Texture2D" poison, align 8
@.str = private unnamed_addr constant [7 x i8] c"source\00", align 1
@_ZL7nearest = internal global %"class.hlsl::SamplerState" poison, align 8
@.str.2 = private unnamed_addr constant [8 x i8] c"nearest\00", align 1
@Pass.cb = internal global target("spirv.VulkanBuffer", %__cblayout_Pass, 2, 0) poison
@llvm.compiler.used = appending addrspace(10) global [1 x ptr] [ptr @Pass.cb], section "llvm.metadata"
@texel_step = external hidden addrspace(12) global <2 x float>, align 4
@Pass.str = private unnamed_addr constant [5 x i8] c"Pass\00", align 1
@_ZL7WEIGHTS = internal addrspace(10) constant [5 x float] [float 7.000000e+01, float 5.600000e+01, float 2.800000e+01, float 8.000000e+00, float 1.000000e+00], align 4
@TEXCOORD0 = external hidden thread_local addrspace(7) externally_initialized constant <2 x float>, !spirv.Decorations !0
@SV_Target0 = external hidden thread_local addrspace(8) global <4 x float>, !spirv.Decorations !0
@_ZL6RADIUS = internal addrspace(10) global i32 0, align 4

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @__cxx_global_var_init() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  call void @_ZN4hlsl9Texture2DIDv4_fE19__createFromBindingEjjijPKc(ptr dead_on_unwind writable sret(%"class.hlsl::Texture2D") align 8 @_ZL6source, i32 noundef 0, i32 noundef 0, i32 noundef 1, i32 noundef 0, ptr noundef @.str) #9 [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIDv4_fE19__createFromBindingEjjijPKc(ptr dead_on_unwind noalias writable sret(%"class.hlsl::Texture2D") align 8 %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, ptr noundef %5) #2 comdat align 2 {
  %7 = call token @llvm.experimental.convergence.entry()
  %8 = alloca ptr, align 8
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = alloca i32, align 4
  %13 = alloca ptr, align 8
  %14 = alloca %"class.hlsl::Texture2D", align 8
  store ptr %0, ptr %8, align 8
  store i32 %1, ptr %9, align 4
  store i32 %2, ptr %10, align 4
  store i32 %3, ptr %11, align 4
  store i32 %4, ptr %12, align 4
  store ptr %5, ptr %13, align 8
  call void @_ZN4hlsl9Texture2DIDv4_fEC2Ev(ptr noundef nonnull align 8 dereferenceable(16) %14) #9 [ "convergencectrl"(token %7) ]
  %15 = load i32, ptr %9, align 4
  %16 = load i32, ptr %10, align 4
  %17 = load i32, ptr %11, align 4
  %18 = load i32, ptr %12, align 4
  %19 = load ptr, ptr %13, align 8
  %20 = call target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_1_2_0_0_1_0t(i32 %16, i32 %15, i32 %17, i32 %18, ptr %19)
  %21 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %14, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %20, ptr %21, align 8
  %22 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %14, i32 0, i32 0
  %23 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr %22, align 8
  %24 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %14, i32 0, i32 1
  %25 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<>::mips_type", ptr %24, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %23, ptr %25, align 8
  call void @_ZN4hlsl9Texture2DIDv4_fEC2ERKS2_(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %14) #9 [ "convergencectrl"(token %7) ]
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @__cxx_global_var_init.1() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  call void @_ZN4hlsl12SamplerState19__createFromBindingEjjijPKc(ptr dead_on_unwind writable sret(%"class.hlsl::SamplerState") align 8 @_ZL7nearest, i32 noundef 1, i32 noundef 0, i32 noundef 1, i32 noundef 0, ptr noundef @.str.2) #9 [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl12SamplerState19__createFromBindingEjjijPKc(ptr dead_on_unwind noalias writable sret(%"class.hlsl::SamplerState") align 8 %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, ptr noundef %5) #2 comdat align 2 {
  %7 = call token @llvm.experimental.convergence.entry()
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = alloca ptr, align 8
  %13 = alloca %"class.hlsl::SamplerState", align 8
  store i32 %1, ptr %8, align 4
  store i32 %2, ptr %9, align 4
  store i32 %3, ptr %10, align 4
  store i32 %4, ptr %11, align 4
  store ptr %5, ptr %12, align 8
  %14 = load i32, ptr %8, align 4
  %15 = load i32, ptr %9, align 4
  %16 = load i32, ptr %10, align 4
  %17 = load i32, ptr %11, align 4
  %18 = load ptr, ptr %12, align 8
  %19 = call target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32 %15, i32 %14, i32 %16, i32 %17, ptr %18)
  %20 = getelementptr inbounds nuw %"class.hlsl::SamplerState", ptr %13, i32 0, i32 0
  store target("spirv.Sampler") %19, ptr %20, align 8
  call void @_ZN4hlsl12SamplerStateC2ERKS0_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %13) #9 [ "convergencectrl"(token %7) ]
  ret void
}

; Function Attrs: alwaysinline
define internal void @_init_buffer_Pass.cb() #3 {
  %1 = call target("spirv.VulkanBuffer", %__cblayout_Pass, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Passs_2_0t(i32 0, i32 2, i32 1, i32 0, ptr @Pass.str)
  store target("spirv.VulkanBuffer", %__cblayout_Pass, 2, 0) %1, ptr @Pass.cb, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Pass, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Passs_2_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define hidden spir_func void @_Z7add_tapRDv4_fRfDv2_fi(ptr noalias noundef nonnull align 4 dereferenceable(16) %0, ptr noalias noundef nonnull align 4 dereferenceable(4) %1, <2 x float> noundef nofpclass(nan inf) %2, i32 noundef %3) #2 {
  %5 = call token @llvm.experimental.convergence.entry()
  %6 = alloca ptr, align 8
  %7 = alloca ptr, align 8
  %8 = alloca <2 x float>, align 4
  %9 = alloca i32, align 4
  %10 = alloca float, align 4
  %11 = alloca %"class.hlsl::SamplerState", align 8
  store ptr %0, ptr %6, align 8
  store ptr %1, ptr %7, align 8
  store <2 x float> %2, ptr %8, align 4
  store i32 %3, ptr %9, align 4
  %12 = load i32, ptr %9, align 4
  %13 = call spir_func noundef i32 @_ZN4hlsl3absIiEET_S1_(i32 noundef %12) #9 [ "convergencectrl"(token %5) ]
  %14 = sext i32 %13 to i64
  %15 = getelementptr inbounds [5 x float], ptr addrspace(10) @_ZL7WEIGHTS, i64 0, i64 %14
  %16 = load float, ptr addrspace(10) %15, align 4
  store float %16, ptr %10, align 4
  call void @_ZN4hlsl12SamplerStateC2ERKS0_(ptr noundef nonnull align 8 dereferenceable(8) %11, ptr noundef nonnull align 8 dereferenceable(8) @_ZL7nearest) #9 [ "convergencectrl"(token %5) ]
  %17 = load <2 x float>, ptr %8, align 4
  %18 = load <2 x float>, ptr addrspace(12) @texel_step, align 4
  %19 = load i32, ptr %9, align 4
  %20 = sitofp reassoc nnan ninf nsz arcp afn i32 %19 to float
  %21 = insertelement <2 x float> poison, float %20, i64 0
  %22 = shufflevector <2 x float> %21, <2 x float> poison, <2 x i32> zeroinitializer
  %23 = call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %18, <2 x float> %22, <2 x float> %17)
  %24 = call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <4 x float> @_ZN4hlsl9Texture2DIDv4_fE11SampleLevelENS_12SamplerStateEDv2_ff(ptr noundef nonnull align 8 dereferenceable(16) @_ZL6source, ptr noundef byval(%"class.hlsl::SamplerState") align 8 %11, <2 x float> noundef nofpclass(nan inf) %23, float noundef nofpclass(nan inf) 0.000000e+00) #9 [ "convergencectrl"(token %5) ]
  %25 = load float, ptr %10, align 4
  %26 = insertelement <4 x float> poison, float %25, i64 0
  %27 = shufflevector <4 x float> %26, <4 x float> poison, <4 x i32> zeroinitializer
  %28 = load ptr, ptr %6, align 8, !nonnull !5, !align !6
  %29 = load <4 x float>, ptr %28, align 4
  %30 = call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %24, <4 x float> %27, <4 x float> %29)
  store <4 x float> %30, ptr %28, align 4
  %31 = load float, ptr %10, align 4
  %32 = load ptr, ptr %7, align 8, !nonnull !5, !align !6
  %33 = load float, ptr %32, align 4
  %34 = fadd reassoc nnan ninf nsz arcp afn float %33, %31
  store float %34, ptr %32, align 4
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func noundef i32 @_ZN4hlsl3absIiEET_S1_(i32 noundef %0) #2 comdat {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca i32, align 4
  store i32 %0, ptr %3, align 4
  %4 = load i32, ptr %3, align 4
  %5 = call i32 @llvm.abs.i32(i32 %4, i1 false)
  ret i32 %5
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden noundef nofpclass(nan inf) <4 x float> @_ZN4hlsl9Texture2DIDv4_fE11SampleLevelENS_12SamplerStateEDv2_ff(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef byval(%"class.hlsl::SamplerState") align 8 %1, <2 x float> noundef nofpclass(nan inf) %2, float noundef nofpclass(nan inf) %3) #2 comdat align 2 {
  %5 = call token @llvm.experimental.convergence.entry()
  %6 = alloca ptr, align 8
  %7 = alloca <2 x float>, align 4
  %8 = alloca float, align 4
  store ptr %0, ptr %6, align 8
  store <2 x float> %2, ptr %7, align 4
  store float %3, ptr %8, align 4
  %9 = load ptr, ptr %6, align 8
  %10 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %9, i32 0, i32 0
  %11 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr %10, align 8
  %12 = getelementptr inbounds nuw %"class.hlsl::SamplerState", ptr %1, i32 0, i32 0
  %13 = load target("spirv.Sampler"), ptr %12, align 8
  %14 = load <2 x float>, ptr %7, align 4
  %15 = load float, ptr %8, align 4
  %16 = fpext reassoc nnan ninf nsz arcp afn float %15 to double
  %17 = fptrunc reassoc nnan ninf nsz arcp afn double %16 to float
  %18 = call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.spv.resource.samplelevel.v4f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %11, target("spirv.Sampler") %13, <2 x float> %14, float %17, <2 x i32> zeroinitializer)
  ret <4 x float> %18
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl12SamplerStateC2ERKS0_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %1) unnamed_addr #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = load ptr, ptr %5, align 8, !nonnull !5, !align !7
  %8 = getelementptr inbounds nuw %"class.hlsl::SamplerState", ptr %7, i32 0, i32 0
  %9 = load target("spirv.Sampler"), ptr %8, align 8
  %10 = getelementptr inbounds nuw %"class.hlsl::SamplerState", ptr %6, i32 0, i32 0
  store target("spirv.Sampler") %9, ptr %10, align 8
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x float> @llvm.fmuladd.v2f32(<2 x float>, <2 x float>, <2 x float>) #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #5

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define internal spir_func noundef nofpclass(nan inf) <4 x float> @_Z4mainDv2_f(<2 x float> noundef nofpclass(nan inf) %0) #2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca <2 x float>, align 4
  %4 = alloca <4 x float>, align 4
  %5 = alloca float, align 4
  %6 = alloca i32, align 4
  %7 = alloca <4 x float>, align 4
  %8 = alloca float, align 4
  store <2 x float> %0, ptr %3, align 4
  store <4 x float> zeroinitializer, ptr %4, align 4
  store float 0.000000e+00, ptr %5, align 4
  %9 = load i32, ptr addrspace(10) @_ZL6RADIUS, align 4
  %10 = sub nsw i32 0, %9
  store i32 %10, ptr %6, align 4
  br label %11

11:                                               ; preds = %23, %1
  %12 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %2) ]
  %13 = load i32, ptr %6, align 4
  %14 = load i32, ptr addrspace(10) @_ZL6RADIUS, align 4
  %15 = icmp sle i32 %13, %14
  br i1 %15, label %16, label %26

16:                                               ; preds = %11
  %17 = load <4 x float>, ptr %4, align 4
  store <4 x float> %17, ptr %7, align 4
  %18 = load float, ptr %5, align 4
  store float %18, ptr %8, align 4
  %19 = load <2 x float>, ptr %3, align 4
  %20 = load i32, ptr %6, align 4
  call spir_func void @_Z7add_tapRDv4_fRfDv2_fi(ptr noalias noundef nonnull align 4 dereferenceable(16) %7, ptr noalias noundef nonnull align 4 dereferenceable(4) %8, <2 x float> noundef nofpclass(nan inf) %19, i32 noundef %20) #9 [ "convergencectrl"(token %12) ]
  %21 = load <4 x float>, ptr %7, align 4
  store <4 x float> %21, ptr %4, align 4
  %22 = load float, ptr %8, align 4
  store float %22, ptr %5, align 4
  br label %23

23:                                               ; preds = %16
  %24 = load i32, ptr %6, align 4
  %25 = add nsw i32 %24, 1
  store i32 %25, ptr %6, align 4
  br label %11, !llvm.loop !8

26:                                               ; preds = %11
  %27 = load <4 x float>, ptr %4, align 4
  %28 = load float, ptr %5, align 4
  %29 = insertelement <4 x float> poison, float %28, i64 0
  %30 = shufflevector <4 x float> %29, <4 x float> poison, <4 x i32> zeroinitializer
  %31 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %27, %30
  ret <4 x float> %31
}

; Function Attrs: convergent noinline norecurse
define void @main() #6 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @_GLOBAL__sub_I_blur.pixel.hlsl() [ "convergencectrl"(token %1) ]
  %2 = load <2 x float>, ptr addrspace(7) @TEXCOORD0, align 4
  %3 = call spir_func <4 x float> @_Z4mainDv2_f(<2 x float> %2) [ "convergencectrl"(token %1) ]
  store <4 x float> %3, ptr addrspace(8) @SV_Target0, align 4
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.loop() #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIDv4_fEC2Ev(ptr noundef nonnull align 8 dereferenceable(16) %0) unnamed_addr #2 comdat align 2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8
  %4 = load ptr, ptr %3, align 8
  %5 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %4, i32 0, i32 1
  call void @_ZN4hlsl9Texture2DIDv4_fE9mips_typeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %5) #9 [ "convergencectrl"(token %2) ]
  %6 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %4, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) poison, ptr %6, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_1_2_0_0_1_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIDv4_fEC2ERKS2_(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %1) unnamed_addr #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %6, i32 0, i32 1
  call void @_ZN4hlsl9Texture2DIDv4_fE9mips_typeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %7) #9 [ "convergencectrl"(token %3) ]
  %8 = load ptr, ptr %5, align 8, !nonnull !5, !align !7
  %9 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %8, i32 0, i32 0
  %10 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr %9, align 8
  %11 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %6, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %10, ptr %11, align 8
  %12 = load ptr, ptr %5, align 8, !nonnull !5, !align !7
  %13 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %12, i32 0, i32 1
  %14 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %6, i32 0, i32 1
  %15 = call noundef nonnull align 8 dereferenceable(8) ptr @_ZN4hlsl9Texture2DIDv4_fE9mips_typeaSERKS3_(ptr noundef nonnull align 8 dereferenceable(8) %14, ptr noundef nonnull align 8 dereferenceable(8) %13) #9 [ "convergencectrl"(token %3) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIDv4_fE9mips_typeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %0) unnamed_addr #2 comdat align 2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8
  %4 = load ptr, ptr %3, align 8
  %5 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<>::mips_type", ptr %4, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) poison, ptr %5, align 8
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden noundef nonnull align 8 dereferenceable(8) ptr @_ZN4hlsl9Texture2DIDv4_fE9mips_typeaSERKS3_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %1) #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = load ptr, ptr %5, align 8, !nonnull !5, !align !7
  %8 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<>::mips_type", ptr %7, i32 0, i32 0
  %9 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr %8, align 8
  %10 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<>::mips_type", ptr %6, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %9, ptr %10, align 8
  ret ptr %6
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32, i32, i32, i32, ptr) #4

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @__cxx_global_var_init.3() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  %2 = call i32 @_Z20__spirv_SpecConstantii(i32 3, i32 4)
  store i32 %2, ptr addrspace(10) @_ZL6RADIUS, align 4
  ret void
}

declare i32 @_Z20__spirv_SpecConstantii(i32, i32)

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #7

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(read)
declare <4 x float> @llvm.spv.resource.samplelevel.v4f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0), target("spirv.Sampler"), <2 x float>, float, <2 x i32>) #8

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @_GLOBAL__sub_I_blur.pixel.hlsl() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @__cxx_global_var_init.3() [ "convergencectrl"(token %1) ]
  call spir_func void @__cxx_global_var_init() [ "convergencectrl"(token %1) ]
  call spir_func void @__cxx_global_var_init.1() [ "convergencectrl"(token %1) ]
  call spir_func void @_init_buffer_Pass.cb()
  ret void
}

attributes #0 = { alwaysinline convergent nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { alwaysinline convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { alwaysinline }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(none) }
attributes #5 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { convergent noinline norecurse "frame-pointer"="all" "hlsl.shader"="pixel" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #8 = { nocallback nofree nosync nounwind willreturn memory(read) }
attributes #9 = { convergent }

!hlsl.cbs = !{!2}
!llvm.module.flags = !{!3, !4}

!0 = !{!1}
!1 = !{i32 30, i32 0}
!2 = !{ptr @Pass.cb, ptr addrspace(12) @texel_step}
!3 = !{i32 4, !"dx.disable_optimizations", i32 1}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = !{}
!6 = !{i64 4}
!7 = !{i64 8}
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.mustprogress"}
