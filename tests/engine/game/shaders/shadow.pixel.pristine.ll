; ModuleID = 'shadow.pixel.hlsl'
source_filename = "shadow.pixel.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-pixel"

%struct.Light = type { [4 x <4 x float>], <2 x float>, float }
%"class.hlsl::Texture2D" = type { target("spirv.Image", float, 1, 2, 0, 0, 1, 0), %"struct.hlsl::Texture2D<float>::mips_type" }
%"struct.hlsl::Texture2D<float>::mips_type" = type { target("spirv.Image", float, 1, 2, 0, 0, 1, 0) }
%"class.hlsl::SamplerComparisonState" = type { target("spirv.Sampler") }

$_ZN4hlsl9Texture2DIfE19__createFromBindingEjjijPKc = comdat any

$_ZN4hlsl22SamplerComparisonState19__createFromBindingEjjijPKc = comdat any

$_ZN4hlsl9Texture2DIfE18SampleCmpLevelZeroENS_22SamplerComparisonStateEDv2_ff = comdat any

$_ZN4hlsl22SamplerComparisonStateC2ERKS0_ = comdat any

$_ZN4hlsl3mulILi4ELi4EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f = comdat any

$_ZN4hlsl4clipIfEEvT_ = comdat any

$_ZN4hlsl9Texture2DIfEC2Ev = comdat any

$_ZN4hlsl9Texture2DIfEC2ERKS1_ = comdat any

$_ZN4hlsl9Texture2DIfE9mips_typeC2Ev = comdat any

$_ZN4hlsl9Texture2DIfE9mips_typeaSERKS2_ = comdat any

@light = external hidden addrspace(13) externally_initialized global %struct.Light, align 1
@_ZL10shadow_map = internal global %"class.hlsl::Texture2D" poison, align 8
@.str = private unnamed_addr constant [11 x i8] c"shadow_map\00", align 1
@_ZL7at_most = internal global %"class.hlsl::SamplerComparisonState" poison, align 8
@.str.2 = private unnamed_addr constant [8 x i8] c"at_most\00", align 1
@TEXCOORD0 = external hidden thread_local addrspace(7) externally_initialized constant <2 x float>, !spirv.Decorations !0
@SV_Target0 = external hidden thread_local addrspace(8) global <4 x float>, !spirv.Decorations !0

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @__cxx_global_var_init() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  call void @_ZN4hlsl9Texture2DIfE19__createFromBindingEjjijPKc(ptr dead_on_unwind writable sret(%"class.hlsl::Texture2D") align 8 @_ZL10shadow_map, i32 noundef 0, i32 noundef 0, i32 noundef 1, i32 noundef 0, ptr noundef @.str) #9 [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIfE19__createFromBindingEjjijPKc(ptr dead_on_unwind noalias writable sret(%"class.hlsl::Texture2D") align 8 %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, ptr noundef %5) #2 comdat align 2 {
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
  call void @_ZN4hlsl9Texture2DIfEC2Ev(ptr noundef nonnull align 8 dereferenceable(16) %14) #9 [ "convergencectrl"(token %7) ]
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
  %25 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<float>::mips_type", ptr %24, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %23, ptr %25, align 8
  call void @_ZN4hlsl9Texture2DIfEC2ERKS1_(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %14) #9 [ "convergencectrl"(token %7) ]
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @__cxx_global_var_init.1() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  call void @_ZN4hlsl22SamplerComparisonState19__createFromBindingEjjijPKc(ptr dead_on_unwind writable sret(%"class.hlsl::SamplerComparisonState") align 8 @_ZL7at_most, i32 noundef 1, i32 noundef 0, i32 noundef 1, i32 noundef 0, ptr noundef @.str.2) #9 [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl22SamplerComparisonState19__createFromBindingEjjijPKc(ptr dead_on_unwind noalias writable sret(%"class.hlsl::SamplerComparisonState") align 8 %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, ptr noundef %5) #2 comdat align 2 {
  %7 = call token @llvm.experimental.convergence.entry()
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = alloca ptr, align 8
  %13 = alloca %"class.hlsl::SamplerComparisonState", align 8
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
  %20 = getelementptr inbounds nuw %"class.hlsl::SamplerComparisonState", ptr %13, i32 0, i32 0
  store target("spirv.Sampler") %19, ptr %20, align 8
  call void @_ZN4hlsl22SamplerComparisonStateC2ERKS0_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %13) #9 [ "convergencectrl"(token %7) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define hidden spir_func noundef nofpclass(nan inf) float @_Z10visibilityDv3_f(<3 x float> noundef nofpclass(nan inf) %0) #2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca <3 x float>, align 4
  %4 = alloca float, align 4
  %5 = alloca float, align 4
  %6 = alloca float, align 4
  %7 = alloca %"class.hlsl::SamplerComparisonState", align 8
  store <3 x float> %0, ptr %3, align 4
  store float 0.000000e+00, ptr %4, align 4
  store float -1.000000e+00, ptr %5, align 4
  br label %8

8:                                                ; preds = %37, %1
  %9 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %2) ]
  %10 = load float, ptr %5, align 4
  %11 = fcmp reassoc nnan ninf nsz arcp afn ole float %10, 1.000000e+00
  br i1 %11, label %12, label %40

12:                                               ; preds = %8
  store float -1.000000e+00, ptr %6, align 4
  br label %13

13:                                               ; preds = %33, %12
  %14 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %9) ]
  %15 = load float, ptr %6, align 4
  %16 = fcmp reassoc nnan ninf nsz arcp afn ole float %15, 1.000000e+00
  br i1 %16, label %17, label %36

17:                                               ; preds = %13
  call void @_ZN4hlsl22SamplerComparisonStateC2ERKS0_(ptr noundef nonnull align 8 dereferenceable(8) %7, ptr noundef nonnull align 8 dereferenceable(8) @_ZL7at_most) #9 [ "convergencectrl"(token %14) ]
  %18 = load <3 x float>, ptr %3, align 4
  %19 = shufflevector <3 x float> %18, <3 x float> poison, <2 x i32> <i32 0, i32 1>
  %20 = load float, ptr %6, align 4
  %21 = insertelement <2 x float> poison, float %20, i32 0
  %22 = load float, ptr %5, align 4
  %23 = insertelement <2 x float> %21, float %22, i32 1
  %24 = load <2 x float>, ptr addrspace(13) getelementptr inbounds nuw (i8, ptr addrspace(13) @light, i64 64), align 1
  %25 = call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.fmuladd.v2f32(<2 x float> %23, <2 x float> %24, <2 x float> %19)
  %26 = load <3 x float>, ptr %3, align 4
  %27 = extractelement <3 x float> %26, i64 2
  %28 = load float, ptr addrspace(13) getelementptr inbounds nuw (i8, ptr addrspace(13) @light, i64 72), align 1
  %29 = fsub reassoc nnan ninf nsz arcp afn float %27, %28
  %30 = call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @_ZN4hlsl9Texture2DIfE18SampleCmpLevelZeroENS_22SamplerComparisonStateEDv2_ff(ptr noundef nonnull align 8 dereferenceable(16) @_ZL10shadow_map, ptr noundef byval(%"class.hlsl::SamplerComparisonState") align 8 %7, <2 x float> noundef nofpclass(nan inf) %25, float noundef nofpclass(nan inf) %29) #9 [ "convergencectrl"(token %14) ]
  %31 = load float, ptr %4, align 4
  %32 = fadd reassoc nnan ninf nsz arcp afn float %31, %30
  store float %32, ptr %4, align 4
  br label %33

33:                                               ; preds = %17
  %34 = load float, ptr %6, align 4
  %35 = fadd reassoc nnan ninf nsz arcp afn float %34, 1.000000e+00
  store float %35, ptr %6, align 4
  br label %13, !llvm.loop !4

36:                                               ; preds = %13
  br label %37

37:                                               ; preds = %36
  %38 = load float, ptr %5, align 4
  %39 = fadd reassoc nnan ninf nsz arcp afn float %38, 1.000000e+00
  store float %39, ptr %5, align 4
  br label %8, !llvm.loop !6

40:                                               ; preds = %8
  %41 = load float, ptr %4, align 4
  %42 = fdiv reassoc nnan ninf nsz arcp afn float %41, 9.000000e+00
  ret float %42
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.loop() #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden noundef nofpclass(nan inf) float @_ZN4hlsl9Texture2DIfE18SampleCmpLevelZeroENS_22SamplerComparisonStateEDv2_ff(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef byval(%"class.hlsl::SamplerComparisonState") align 8 %1, <2 x float> noundef nofpclass(nan inf) %2, float noundef nofpclass(nan inf) %3) #2 comdat align 2 {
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
  %12 = getelementptr inbounds nuw %"class.hlsl::SamplerComparisonState", ptr %1, i32 0, i32 0
  %13 = load target("spirv.Sampler"), ptr %12, align 8
  %14 = load <2 x float>, ptr %7, align 4
  %15 = load float, ptr %8, align 4
  %16 = fpext reassoc nnan ninf nsz arcp afn float %15 to double
  %17 = fptrunc reassoc nnan ninf nsz arcp afn double %16 to float
  %18 = call reassoc nnan ninf nsz arcp afn float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %11, target("spirv.Sampler") %13, <2 x float> %14, float %17, <2 x i32> zeroinitializer)
  ret float %18
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl22SamplerComparisonStateC2ERKS0_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %1) unnamed_addr #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = load ptr, ptr %5, align 8, !nonnull !7, !align !8
  %8 = getelementptr inbounds nuw %"class.hlsl::SamplerComparisonState", ptr %7, i32 0, i32 0
  %9 = load target("spirv.Sampler"), ptr %8, align 8
  %10 = getelementptr inbounds nuw %"class.hlsl::SamplerComparisonState", ptr %6, i32 0, i32 0
  store target("spirv.Sampler") %9, ptr %10, align 8
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x float> @llvm.fmuladd.v2f32(<2 x float>, <2 x float>, <2 x float>) #3

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define internal spir_func noundef nofpclass(nan inf) <4 x float> @_Z4mainDv2_f(<2 x float> noundef nofpclass(nan inf) %0) #2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca <2 x float>, align 4
  %4 = alloca <4 x float>, align 4
  %5 = alloca <3 x float>, align 4
  store <2 x float> %0, ptr %3, align 4
  %6 = load <16 x float>, ptr addrspace(13) @light, align 1
  %7 = load <2 x float>, ptr %3, align 4
  %8 = extractelement <2 x float> %7, i32 0
  %9 = insertelement <4 x float> poison, float %8, i32 0
  %10 = load <2 x float>, ptr %3, align 4
  %11 = extractelement <2 x float> %10, i32 1
  %12 = insertelement <4 x float> %9, float %11, i32 1
  %13 = insertelement <4 x float> %12, float 0.000000e+00, i32 2
  %14 = insertelement <4 x float> %13, float 1.000000e+00, i32 3
  %15 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) <4 x float> @_ZN4hlsl3mulILi4ELi4EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f(<16 x float> noundef nofpclass(nan inf) %6, <4 x float> noundef nofpclass(nan inf) %14) #9 [ "convergencectrl"(token %2) ]
  store <4 x float> %15, ptr %4, align 4
  %16 = load <4 x float>, ptr %4, align 4
  %17 = shufflevector <4 x float> %16, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %18 = load <4 x float>, ptr %4, align 4
  %19 = extractelement <4 x float> %18, i64 3
  %20 = insertelement <3 x float> poison, float %19, i64 0
  %21 = shufflevector <3 x float> %20, <3 x float> poison, <3 x i32> zeroinitializer
  %22 = fdiv reassoc nnan ninf nsz arcp afn <3 x float> %17, %21
  store <3 x float> %22, ptr %5, align 4
  %23 = load <3 x float>, ptr %5, align 4
  %24 = extractelement <3 x float> %23, i64 2
  %25 = fsub reassoc nnan ninf nsz arcp afn float 1.000000e+00, %24
  call spir_func void @_ZN4hlsl4clipIfEEvT_(float noundef nofpclass(nan inf) %25) #9 [ "convergencectrl"(token %2) ]
  %26 = load <3 x float>, ptr %5, align 4
  %27 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) float @_Z10visibilityDv3_f(<3 x float> noundef nofpclass(nan inf) %26) #9 [ "convergencectrl"(token %2) ]
  %28 = insertelement <4 x float> poison, float %27, i32 0
  %29 = load <3 x float>, ptr %5, align 4
  %30 = extractelement <3 x float> %29, i64 2
  %31 = insertelement <4 x float> %28, float %30, i32 1
  %32 = insertelement <4 x float> %31, float 0.000000e+00, i32 2
  %33 = insertelement <4 x float> %32, float 1.000000e+00, i32 3
  ret <4 x float> %33
}

; Function Attrs: convergent noinline norecurse
define void @main() #4 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @_GLOBAL__sub_I_shadow.pixel.hlsl() [ "convergencectrl"(token %1) ]
  %2 = load <2 x float>, ptr addrspace(7) @TEXCOORD0, align 4
  %3 = call spir_func <4 x float> @_Z4mainDv2_f(<2 x float> %2) [ "convergencectrl"(token %1) ]
  store <4 x float> %3, ptr addrspace(8) @SV_Target0, align 4
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func noundef nofpclass(nan inf) <4 x float> @_ZN4hlsl3mulILi4ELi4EEEDvT__fu11matrix_typeIXT_EXT0_EfEDvT0__f(<16 x float> noundef nofpclass(nan inf) %0, <4 x float> noundef nofpclass(nan inf) %1) #2 comdat {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca [4 x <4 x float>], align 4
  %5 = alloca <4 x float>, align 4
  store <16 x float> %0, ptr %4, align 4
  store <4 x float> %1, ptr %5, align 4
  %6 = load <16 x float>, ptr %4, align 4
  %7 = load <4 x float>, ptr %5, align 4
  %8 = call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float> %6, <4 x float> %7, i32 4, i32 4, i32 1)
  ret <4 x float> %8
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func void @_ZN4hlsl4clipIfEEvT_(float noundef nofpclass(nan inf) %0) #2 comdat {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca float, align 4
  store float %0, ptr %3, align 4
  %4 = load float, ptr %3, align 4
  %5 = fcmp reassoc nnan ninf nsz arcp afn olt float %4, 0.000000e+00
  br i1 %5, label %6, label %7

6:                                                ; preds = %1
  call void @llvm.spv.discard()
  br label %7

7:                                                ; preds = %6, %1
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIfEC2Ev(ptr noundef nonnull align 8 dereferenceable(16) %0) unnamed_addr #2 comdat align 2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8
  %4 = load ptr, ptr %3, align 8
  %5 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %4, i32 0, i32 1
  call void @_ZN4hlsl9Texture2DIfE9mips_typeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %5) #9 [ "convergencectrl"(token %2) ]
  %6 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %4, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) poison, ptr %6, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_1_2_0_0_1_0t(i32, i32, i32, i32, ptr) #5

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIfEC2ERKS1_(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %1) unnamed_addr #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %6, i32 0, i32 1
  call void @_ZN4hlsl9Texture2DIfE9mips_typeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %7) #9 [ "convergencectrl"(token %3) ]
  %8 = load ptr, ptr %5, align 8, !nonnull !7, !align !8
  %9 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %8, i32 0, i32 0
  %10 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr %9, align 8
  %11 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %6, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %10, ptr %11, align 8
  %12 = load ptr, ptr %5, align 8, !nonnull !7, !align !8
  %13 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %12, i32 0, i32 1
  %14 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %6, i32 0, i32 1
  %15 = call noundef nonnull align 8 dereferenceable(8) ptr @_ZN4hlsl9Texture2DIfE9mips_typeaSERKS2_(ptr noundef nonnull align 8 dereferenceable(8) %14, ptr noundef nonnull align 8 dereferenceable(8) %13) #9 [ "convergencectrl"(token %3) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIfE9mips_typeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %0) unnamed_addr #2 comdat align 2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8
  %4 = load ptr, ptr %3, align 8
  %5 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<float>::mips_type", ptr %4, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) poison, ptr %5, align 8
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden noundef nonnull align 8 dereferenceable(8) ptr @_ZN4hlsl9Texture2DIfE9mips_typeaSERKS2_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %1) #2 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = load ptr, ptr %5, align 8, !nonnull !7, !align !8
  %8 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<float>::mips_type", ptr %7, i32 0, i32 0
  %9 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr %8, align 8
  %10 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<float>::mips_type", ptr %6, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %9, ptr %10, align 8
  ret ptr %6
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32, i32, i32, i32, ptr) #5

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(read)
declare float @llvm.spv.resource.samplecmplevelzero.f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0), target("spirv.Sampler"), <2 x float>, float, <2 x i32>) #6

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.matrix.multiply.v4f32.v16f32.v4f32(<16 x float>, <4 x float>, i32 immarg, i32 immarg, i32 immarg) #7

; Function Attrs: nocallback nofree nosync nounwind willreturn
declare void @llvm.spv.discard() #8

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @_GLOBAL__sub_I_shadow.pixel.hlsl() #0 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @__cxx_global_var_init() [ "convergencectrl"(token %1) ]
  call spir_func void @__cxx_global_var_init.1() [ "convergencectrl"(token %1) ]
  ret void
}

attributes #0 = { alwaysinline convergent nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { alwaysinline convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { convergent noinline norecurse "frame-pointer"="all" "hlsl.shader"="pixel" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #5 = { nocallback nofree nosync nounwind willreturn memory(none) }
attributes #6 = { nocallback nofree nosync nounwind willreturn memory(read) }
attributes #7 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #8 = { nocallback nofree nosync nounwind willreturn }
attributes #9 = { convergent }

!llvm.module.flags = !{!2, !3}

!0 = !{!1}
!1 = !{i32 30, i32 0}
!2 = !{i32 4, !"dx.disable_optimizations", i32 1}
!3 = !{i32 7, !"frame-pointer", i32 2}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.mustprogress"}
!6 = distinct !{!6, !5}
!7 = !{}
!8 = !{i64 8}
