; ModuleID = 'mesh.pixel.hlsl'
source_filename = "mesh.pixel.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-pixel"

%__cblayout_Scene = type <{ [4 x <4 x float>], [4 x <4 x float>], <3 x float>, float, <2 x float>, target("spirv.Padding", 8), <3 x float> }>
%"class.hlsl::Texture2D" = type { target("spirv.Image", float, 1, 2, 0, 0, 1, 0), %"struct.hlsl::Texture2D<>::mips_type" }
%"struct.hlsl::Texture2D<>::mips_type" = type { target("spirv.Image", float, 1, 2, 0, 0, 1, 0) }
%"class.hlsl::SamplerState" = type { target("spirv.Sampler") }
%struct.Surface = type { <4 x float>, <3 x float>, <2 x float> }

$_ZN4hlsl9Texture2DIDv4_fE19__createFromBindingEjjijPKc = comdat any

$_ZN4hlsl12SamplerState19__createFromBindingEjjijPKc = comdat any

$_ZN4hlsl8saturateIfEET_S1_ = comdat any

$_ZN4hlsl3dotIfLi3EEET_DvT0__S1_S2_ = comdat any

$_ZN4hlsl9normalizeIDv3_fEET_S2_ = comdat any

$_ZN4hlsl9Texture2DIDv4_fE6SampleENS_12SamplerStateEDv2_f = comdat any

$_ZN4hlsl12SamplerStateC2ERKS0_ = comdat any

$_ZN4hlsl9Texture2DIDv4_fEC2Ev = comdat any

$_ZN4hlsl9Texture2DIDv4_fEC2ERKS2_ = comdat any

$_ZN4hlsl9Texture2DIDv4_fE9mips_typeC2Ev = comdat any

$_ZN4hlsl9Texture2DIDv4_fE9mips_typeaSERKS3_ = comdat any

@Scene.cb = internal global target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) poison
@llvm.compiler.used = appending addrspace(10) global [1 x ptr] [ptr @Scene.cb], section "llvm.metadata"
@view_projection = external hidden addrspace(12) global [4 x <4 x float>], align 4
@model = external hidden addrspace(12) global [4 x <4 x float>], align 4
@to_light = external hidden addrspace(12) global <3 x float>, align 4
@ambient = external hidden addrspace(12) global float, align 4
@uv_scale = external hidden addrspace(12) global <2 x float>, align 4
@light_colour = external hidden addrspace(12) global <3 x float>, align 4
@Scene.str = private unnamed_addr constant [6 x i8] c"Scene\00", align 1
@_ZL6albedo = internal global %"class.hlsl::Texture2D" poison, align 8
@.str = private unnamed_addr constant [7 x i8] c"albedo\00", align 1
@_ZL8bilinear = internal global %"class.hlsl::SamplerState" poison, align 8
@.str.2 = private unnamed_addr constant [9 x i8] c"bilinear\00", align 1
@SV_Position = external hidden thread_local addrspace(7) externally_initialized constant <4 x float>, !spirv.Decorations !0
@NORMAL0 = external hidden thread_local addrspace(7) externally_initialized constant <3 x float>, !spirv.Decorations !2
@TEXCOORD0 = external hidden thread_local addrspace(7) externally_initialized constant <2 x float>, !spirv.Decorations !4
@SV_Target0 = external hidden thread_local addrspace(8) global <4 x float>, !spirv.Decorations !2

; Function Attrs: alwaysinline
define internal void @_init_buffer_Scene.cb() #0 {
  %1 = call target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Scenes_2_0t(i32 0, i32 0, i32 1, i32 0, ptr @Scene.str)
  store target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) %1, ptr @Scene.cb, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Scene, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Scenes_2_0t(i32, i32, i32, i32, ptr) #1

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @__cxx_global_var_init() #2 {
  %1 = call token @llvm.experimental.convergence.entry()
  call void @_ZN4hlsl9Texture2DIDv4_fE19__createFromBindingEjjijPKc(ptr dead_on_unwind writable sret(%"class.hlsl::Texture2D") align 8 @_ZL6albedo, i32 noundef 0, i32 noundef 1, i32 noundef 1, i32 noundef 0, ptr noundef @.str) #8 [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #3

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIDv4_fE19__createFromBindingEjjijPKc(ptr dead_on_unwind noalias writable sret(%"class.hlsl::Texture2D") align 8 %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, ptr noundef %5) #4 comdat align 2 {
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
  call void @_ZN4hlsl9Texture2DIDv4_fEC2Ev(ptr noundef nonnull align 8 dereferenceable(16) %14) #8 [ "convergencectrl"(token %7) ]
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
  call void @_ZN4hlsl9Texture2DIDv4_fEC2ERKS2_(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %14) #8 [ "convergencectrl"(token %7) ]
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @__cxx_global_var_init.1() #2 {
  %1 = call token @llvm.experimental.convergence.entry()
  call void @_ZN4hlsl12SamplerState19__createFromBindingEjjijPKc(ptr dead_on_unwind writable sret(%"class.hlsl::SamplerState") align 8 @_ZL8bilinear, i32 noundef 1, i32 noundef 1, i32 noundef 1, i32 noundef 0, ptr noundef @.str.2) #8 [ "convergencectrl"(token %1) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl12SamplerState19__createFromBindingEjjijPKc(ptr dead_on_unwind noalias writable sret(%"class.hlsl::SamplerState") align 8 %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, ptr noundef %5) #4 comdat align 2 {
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
  call void @_ZN4hlsl12SamplerStateC2ERKS0_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %13) #8 [ "convergencectrl"(token %7) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define hidden spir_func noundef nofpclass(nan inf) <3 x float> @_Z8lightingDv3_f(<3 x float> noundef nofpclass(nan inf) %0) #4 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca <3 x float>, align 4
  store <3 x float> %0, ptr %3, align 4
  %4 = load float, ptr addrspace(12) @ambient, align 4
  %5 = insertelement <3 x float> poison, float %4, i64 0
  %6 = shufflevector <3 x float> %5, <3 x float> poison, <3 x i32> zeroinitializer
  %7 = load <3 x float>, ptr addrspace(12) @light_colour, align 4
  %8 = load <3 x float>, ptr %3, align 4
  %9 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) <3 x float> @_ZN4hlsl9normalizeIDv3_fEET_S2_(<3 x float> noundef nofpclass(nan inf) %8) #8 [ "convergencectrl"(token %2) ]
  %10 = load <3 x float>, ptr addrspace(12) @to_light, align 4
  %11 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) float @_ZN4hlsl3dotIfLi3EEET_DvT0__S1_S2_(<3 x float> noundef nofpclass(nan inf) %9, <3 x float> noundef nofpclass(nan inf) %10) #8 [ "convergencectrl"(token %2) ]
  %12 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) float @_ZN4hlsl8saturateIfEET_S1_(float noundef nofpclass(nan inf) %11) #8 [ "convergencectrl"(token %2) ]
  %13 = insertelement <3 x float> poison, float %12, i64 0
  %14 = shufflevector <3 x float> %13, <3 x float> poison, <3 x i32> zeroinitializer
  %15 = call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %7, <3 x float> %14, <3 x float> %6)
  ret <3 x float> %15
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func noundef nofpclass(nan inf) float @_ZN4hlsl8saturateIfEET_S1_(float noundef nofpclass(nan inf) %0) #4 comdat {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca float, align 4
  store float %0, ptr %3, align 4
  %4 = load float, ptr %3, align 4
  %5 = call reassoc nnan ninf nsz arcp afn float @llvm.spv.saturate.f32(float %4)
  ret float %5
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func noundef nofpclass(nan inf) float @_ZN4hlsl3dotIfLi3EEET_DvT0__S1_S2_(<3 x float> noundef nofpclass(nan inf) %0, <3 x float> noundef nofpclass(nan inf) %1) #4 comdat {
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

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden spir_func noundef nofpclass(nan inf) <3 x float> @_ZN4hlsl9normalizeIDv3_fEET_S2_(<3 x float> noundef nofpclass(nan inf) %0) #4 comdat {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca <3 x float>, align 4
  store <3 x float> %0, ptr %3, align 4
  %4 = load <3 x float>, ptr %3, align 4
  %5 = call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.spv.normalize.v3f32(<3 x float> %4)
  ret <3 x float> %5
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <3 x float> @llvm.fmuladd.v3f32(<3 x float>, <3 x float>, <3 x float>) #5

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define internal spir_func noundef nofpclass(nan inf) <4 x float> @_Z4main7Surface(ptr noundef align 1 dead_on_return %0) #4 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  %4 = alloca <4 x float>, align 4
  %5 = alloca %"class.hlsl::SamplerState", align 8
  %6 = alloca <3 x float>, align 4
  %7 = alloca <3 x float>, align 4
  %8 = alloca <3 x float>, align 4
  store ptr %0, ptr %3, align 8
  call void @_ZN4hlsl12SamplerStateC2ERKS0_(ptr noundef nonnull align 8 dereferenceable(8) %5, ptr noundef nonnull align 8 dereferenceable(8) @_ZL8bilinear) #8 [ "convergencectrl"(token %2) ]
  %9 = getelementptr inbounds nuw %struct.Surface, ptr %0, i32 0, i32 2
  %10 = load <2 x float>, ptr %9, align 1
  %11 = call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) <4 x float> @_ZN4hlsl9Texture2DIDv4_fE6SampleENS_12SamplerStateEDv2_f(ptr noundef nonnull align 8 dereferenceable(16) @_ZL6albedo, ptr noundef byval(%"class.hlsl::SamplerState") align 8 %5, <2 x float> noundef nofpclass(nan inf) %10) #8 [ "convergencectrl"(token %2) ]
  store <4 x float> %11, ptr %4, align 4
  %12 = load <4 x float>, ptr %4, align 4
  %13 = shufflevector <4 x float> %12, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %14 = getelementptr inbounds nuw %struct.Surface, ptr %0, i32 0, i32 1
  %15 = load <3 x float>, ptr %14, align 1
  %16 = call reassoc nnan ninf nsz arcp afn spir_func noundef nofpclass(nan inf) <3 x float> @_Z8lightingDv3_f(<3 x float> noundef nofpclass(nan inf) %15) #8 [ "convergencectrl"(token %2) ]
  %17 = fmul reassoc nnan ninf nsz arcp afn <3 x float> %13, %16
  store <3 x float> %17, ptr %6, align 4
  %18 = load <3 x float>, ptr %6, align 4
  %19 = extractelement <3 x float> %18, i32 0
  %20 = insertelement <4 x float> poison, float %19, i32 0
  store <3 x float> %17, ptr %7, align 4
  %21 = load <3 x float>, ptr %7, align 4
  %22 = extractelement <3 x float> %21, i32 1
  %23 = insertelement <4 x float> %20, float %22, i32 1
  store <3 x float> %17, ptr %8, align 4
  %24 = load <3 x float>, ptr %8, align 4
  %25 = extractelement <3 x float> %24, i32 2
  %26 = insertelement <4 x float> %23, float %25, i32 2
  %27 = load <4 x float>, ptr %4, align 4
  %28 = extractelement <4 x float> %27, i64 3
  %29 = insertelement <4 x float> %26, float %28, i32 3
  ret <4 x float> %29
}

; Function Attrs: convergent noinline norecurse
define void @main() #6 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @_GLOBAL__sub_I_mesh.pixel.hlsl() [ "convergencectrl"(token %1) ]
  %2 = load <4 x float>, ptr addrspace(7) @SV_Position, align 4
  %3 = insertvalue %struct.Surface poison, <4 x float> %2, 0
  %4 = load <3 x float>, ptr addrspace(7) @NORMAL0, align 4
  %5 = insertvalue %struct.Surface %3, <3 x float> %4, 1
  %6 = load <2 x float>, ptr addrspace(7) @TEXCOORD0, align 4
  %7 = insertvalue %struct.Surface %5, <2 x float> %6, 2
  %8 = alloca %struct.Surface, align 8
  store %struct.Surface %7, ptr %8, align 4
  %9 = call spir_func <4 x float> @_Z4main7Surface(ptr %8) [ "convergencectrl"(token %1) ]
  store <4 x float> %9, ptr addrspace(8) @SV_Target0, align 4
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden noundef nofpclass(nan inf) <4 x float> @_ZN4hlsl9Texture2DIDv4_fE6SampleENS_12SamplerStateEDv2_f(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef byval(%"class.hlsl::SamplerState") align 8 %1, <2 x float> noundef nofpclass(nan inf) %2) #4 comdat align 2 {
  %4 = call token @llvm.experimental.convergence.entry()
  %5 = alloca ptr, align 8
  %6 = alloca <2 x float>, align 4
  store ptr %0, ptr %5, align 8
  store <2 x float> %2, ptr %6, align 4
  %7 = load ptr, ptr %5, align 8
  %8 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %7, i32 0, i32 0
  %9 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr %8, align 8
  %10 = getelementptr inbounds nuw %"class.hlsl::SamplerState", ptr %1, i32 0, i32 0
  %11 = load target("spirv.Sampler"), ptr %10, align 8
  %12 = load <2 x float>, ptr %6, align 4
  %13 = call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.spv.resource.sample.v4f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %9, target("spirv.Sampler") %11, <2 x float> %12, <2 x i32> zeroinitializer)
  ret <4 x float> %13
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl12SamplerStateC2ERKS0_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %1) unnamed_addr #4 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = load ptr, ptr %5, align 8, !nonnull !9, !align !10
  %8 = getelementptr inbounds nuw %"class.hlsl::SamplerState", ptr %7, i32 0, i32 0
  %9 = load target("spirv.Sampler"), ptr %8, align 8
  %10 = getelementptr inbounds nuw %"class.hlsl::SamplerState", ptr %6, i32 0, i32 0
  store target("spirv.Sampler") %9, ptr %10, align 8
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIDv4_fEC2Ev(ptr noundef nonnull align 8 dereferenceable(16) %0) unnamed_addr #4 comdat align 2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8
  %4 = load ptr, ptr %3, align 8
  %5 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %4, i32 0, i32 1
  call void @_ZN4hlsl9Texture2DIDv4_fE9mips_typeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %5) #8 [ "convergencectrl"(token %2) ]
  %6 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %4, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) poison, ptr %6, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_1_2_0_0_1_0t(i32, i32, i32, i32, ptr) #1

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIDv4_fEC2ERKS2_(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %1) unnamed_addr #4 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %6, i32 0, i32 1
  call void @_ZN4hlsl9Texture2DIDv4_fE9mips_typeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %7) #8 [ "convergencectrl"(token %3) ]
  %8 = load ptr, ptr %5, align 8, !nonnull !9, !align !10
  %9 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %8, i32 0, i32 0
  %10 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr %9, align 8
  %11 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %6, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %10, ptr %11, align 8
  %12 = load ptr, ptr %5, align 8, !nonnull !9, !align !10
  %13 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %12, i32 0, i32 1
  %14 = getelementptr inbounds nuw %"class.hlsl::Texture2D", ptr %6, i32 0, i32 1
  %15 = call noundef nonnull align 8 dereferenceable(8) ptr @_ZN4hlsl9Texture2DIDv4_fE9mips_typeaSERKS3_(ptr noundef nonnull align 8 dereferenceable(8) %14, ptr noundef nonnull align 8 dereferenceable(8) %13) #8 [ "convergencectrl"(token %3) ]
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden void @_ZN4hlsl9Texture2DIDv4_fE9mips_typeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %0) unnamed_addr #4 comdat align 2 {
  %2 = call token @llvm.experimental.convergence.entry()
  %3 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8
  %4 = load ptr, ptr %3, align 8
  %5 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<>::mips_type", ptr %4, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) poison, ptr %5, align 8
  ret void
}

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define linkonce_odr hidden noundef nonnull align 8 dereferenceable(8) ptr @_ZN4hlsl9Texture2DIDv4_fE9mips_typeaSERKS3_(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr noundef nonnull align 8 dereferenceable(8) %1) #4 comdat align 2 {
  %3 = call token @llvm.experimental.convergence.entry()
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  %6 = load ptr, ptr %4, align 8
  %7 = load ptr, ptr %5, align 8, !nonnull !9, !align !10
  %8 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<>::mips_type", ptr %7, i32 0, i32 0
  %9 = load target("spirv.Image", float, 1, 2, 0, 0, 1, 0), ptr %8, align 8
  %10 = getelementptr inbounds nuw %"struct.hlsl::Texture2D<>::mips_type", ptr %6, i32 0, i32 0
  store target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %9, ptr %10, align 8
  ret ptr %6
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32, i32, i32, i32, ptr) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare <3 x float> @llvm.spv.normalize.v3f32(<3 x float>) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare float @llvm.spv.fdot.v3f32(<3 x float>, <3 x float>) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare float @llvm.spv.saturate.f32(float) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(read)
declare <4 x float> @llvm.spv.resource.sample.v4f32.tspirv.Image_f32_1_2_0_0_1_0t.tspirv.Samplert.v2f32.v2i32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0), target("spirv.Sampler"), <2 x float>, <2 x i32>) #7

; Function Attrs: alwaysinline convergent nounwind
define internal spir_func void @_GLOBAL__sub_I_mesh.pixel.hlsl() #2 {
  %1 = call token @llvm.experimental.convergence.entry()
  call spir_func void @_init_buffer_Scene.cb()
  call spir_func void @__cxx_global_var_init() [ "convergencectrl"(token %1) ]
  call spir_func void @__cxx_global_var_init.1() [ "convergencectrl"(token %1) ]
  ret void
}

attributes #0 = { alwaysinline }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { alwaysinline convergent nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
attributes #4 = { alwaysinline convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #5 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { convergent noinline norecurse "frame-pointer"="all" "hlsl.shader"="pixel" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { nocallback nofree nosync nounwind willreturn memory(read) }
attributes #8 = { convergent }

!hlsl.cbs = !{!6}
!llvm.module.flags = !{!7, !8}

!0 = !{!1}
!1 = !{i32 11, i32 15}
!2 = !{!3}
!3 = !{i32 30, i32 0}
!4 = !{!5}
!5 = !{i32 30, i32 1}
!6 = !{ptr @Scene.cb, ptr addrspace(12) @view_projection, ptr addrspace(12) @model, ptr addrspace(12) @to_light, ptr addrspace(12) @ambient, ptr addrspace(12) @uv_scale, ptr addrspace(12) @light_colour}
!7 = !{i32 4, !"dx.disable_optimizations", i32 1}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = !{}
!10 = !{i64 8}
