; ModuleID = 'particles.compute.hlsl'
source_filename = "particles.compute.hlsl"
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-compute"

%__cblayout_Step = type <{ <3 x float>, float, i32, i32 }>
%struct.Particle = type { <3 x float>, float, <3 x float>, i32 }

@.str = private unnamed_addr constant [10 x i8] c"particles\00", align 1
@.str.2 = private unnamed_addr constant [11 x i8] c"attractors\00", align 1
@.str.4 = private unnamed_addr constant [5 x i8] c"dead\00", align 1
@Step.cb = internal global target("spirv.VulkanBuffer", %__cblayout_Step, 2, 0) poison
@gravity = external hidden local_unnamed_addr addrspace(12) global <3 x float>, align 4
@seconds = external hidden local_unnamed_addr addrspace(12) global float, align 4
@particle_count = external hidden local_unnamed_addr addrspace(12) global i32, align 4
@attractor_count = external hidden local_unnamed_addr addrspace(12) global i32, align 4
@Step.str = private unnamed_addr constant [5 x i8] c"Step\00", align 1
@cached = external hidden local_unnamed_addr addrspace(3) global [32 x <4 x float>], align 4
@llvm.compiler.used = appending addrspace(10) global [1 x ptr] [ptr @Step.cb], section "llvm.metadata"

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Step, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Steps_2_0t(i32, i32, i32, i32, ptr) #1

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none, target_mem: none)
define hidden spir_func void @_Z7advanceR8Particle(ptr noalias nofree noundef nonnull align 1 captures(none) dereferenceable(32) %0) local_unnamed_addr #2 {
  %2 = load <3 x float>, ptr addrspace(12) @gravity, align 4, !tbaa !7
  %3 = load i32, ptr addrspace(12) @attractor_count, align 4, !tbaa !8
  %4 = icmp eq i32 %3, 0
  %5 = load <3 x float>, ptr %0, align 1, !tbaa !7
  br i1 %4, label %8, label %6

6:                                                ; preds = %1
  %7 = zext i32 %3 to i64
  br label %19

8:                                                ; preds = %19, %1
  %9 = phi <3 x float> [ %2, %1 ], [ %32, %19 ]
  %10 = load float, ptr addrspace(12) @seconds, align 4, !tbaa !9
  %11 = insertelement <3 x float> poison, float %10, i64 0
  %12 = shufflevector <3 x float> %11, <3 x float> poison, <3 x i32> zeroinitializer
  %13 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %14 = load <3 x float>, ptr %13, align 1, !tbaa !7
  %15 = tail call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %9, <3 x float> %12, <3 x float> %14)
  store <3 x float> %15, ptr %13, align 1, !tbaa !7
  %16 = tail call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %15, <3 x float> %12, <3 x float> %5)
  store <3 x float> %16, ptr %0, align 1, !tbaa !7
  %17 = extractelement <3 x float> %16, i64 1
  %18 = fcmp reassoc nnan ninf nsz arcp afn olt float %17, 0.000000e+00
  br i1 %18, label %35, label %44

19:                                               ; preds = %6, %19
  %20 = phi i64 [ 0, %6 ], [ %33, %19 ]
  %21 = phi <3 x float> [ %2, %6 ], [ %32, %19 ]
  %22 = getelementptr inbounds nuw [16 x i8], ptr addrspace(3) @cached, i64 %20
  %23 = load <4 x float>, ptr addrspace(3) %22, align 4
  %24 = shufflevector <4 x float> %23, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %25 = fsub reassoc nnan ninf nsz arcp afn <3 x float> %24, %5
  %26 = extractelement <4 x float> %23, i64 3
  %27 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.fdot.v3f32(<3 x float> nofpclass(nan inf) %25, <3 x float> nofpclass(nan inf) %25)
  %28 = fadd reassoc nnan ninf nsz arcp afn float %27, 1.000000e+00
  %29 = fdiv reassoc nnan ninf nsz arcp afn float %26, %28
  %30 = insertelement <3 x float> poison, float %29, i64 0
  %31 = shufflevector <3 x float> %30, <3 x float> poison, <3 x i32> zeroinitializer
  %32 = tail call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %25, <3 x float> %31, <3 x float> %21)
  %33 = add nuw nsw i64 %20, 1
  %34 = icmp eq i64 %33, %7
  br i1 %34, label %8, label %19, !llvm.loop !11

35:                                               ; preds = %8
  %36 = fneg reassoc nnan ninf nsz arcp afn float %17
  %37 = getelementptr inbounds nuw i8, ptr %0, i64 4
  store float %36, ptr %37, align 4
  %38 = extractelement <3 x float> %15, i64 1
  %39 = fmul reassoc nnan ninf nsz arcp afn float %38, -5.000000e-01
  %40 = getelementptr inbounds nuw i8, ptr %0, i64 20
  store float %39, ptr %40, align 4
  %41 = getelementptr inbounds nuw i8, ptr %0, i64 28
  %42 = load i32, ptr %41, align 4, !tbaa !13
  %43 = add i32 %42, 1
  store i32 %43, ptr %41, align 4, !tbaa !13
  br label %44

44:                                               ; preds = %35, %8
  %45 = getelementptr inbounds nuw i8, ptr %0, i64 12
  %46 = load float, ptr %45, align 1, !tbaa !15
  %47 = fsub reassoc nnan ninf nsz arcp afn float %46, %10
  store float %47, ptr %45, align 1, !tbaa !15
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <3 x float> @llvm.fmuladd.v3f32(<3 x float>, <3 x float>, <3 x float>) #3

; Function Attrs: convergent nofree noinline norecurse nosync nounwind
define void @main() local_unnamed_addr #4 {
  %1 = tail call token @llvm.experimental.convergence.entry()
  %2 = tail call target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %3 = tail call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0i32_12_1t(i32 0, i32 2, i32 1, i32 0, ptr nonnull @.str.4)
  %4 = tail call target("spirv.VulkanBuffer", %__cblayout_Step, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Steps_2_0t(i32 0, i32 3, i32 1, i32 0, ptr nonnull @Step.str)
  store target("spirv.VulkanBuffer", %__cblayout_Step, 2, 0) %4, ptr @Step.cb, align 8
  %5 = tail call i32 @llvm.spv.thread.id.i32(i32 0)
  %6 = tail call i32 @llvm.spv.flattened.thread.id.in.group()
  %7 = load i32, ptr addrspace(12) @attractor_count, align 4, !tbaa !8
  %8 = icmp ult i32 %6, %7
  br i1 %8, label %9, label %15

9:                                                ; preds = %0
  %10 = tail call target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0v4f32_12_0t(i32 0, i32 1, i32 1, i32 0, ptr nonnull @.str.2)
  %11 = call noundef align 4 dereferenceable(16) ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0v4f32_12_0t.i32(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0) %10, i32 %6) [ "convergencectrl"(token %1) ]
  %12 = load <4 x float>, ptr addrspace(11) %11, align 4, !tbaa !7
  %13 = zext i32 %6 to i64
  %14 = getelementptr inbounds nuw [16 x i8], ptr addrspace(3) @cached, i64 %13
  store <4 x float> %12, ptr addrspace(3) %14, align 4, !tbaa !7
  br label %15

15:                                               ; preds = %9, %0
  call void @llvm.spv.group.memory.barrier.with.group.sync() [ "convergencectrl"(token %1) ]
  %16 = load i32, ptr addrspace(12) @particle_count, align 4, !tbaa !8
  %17 = icmp ult i32 %5, %16
  br i1 %17, label %18, label %84

18:                                               ; preds = %15
  %19 = call noundef align 1 dereferenceable(32) ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t.i32(target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) %2, i32 %5) [ "convergencectrl"(token %1) ]
  %20 = getelementptr inbounds nuw i8, ptr addrspace(11) %19, i64 12
  %21 = load float, ptr addrspace(11) %20, align 1, !tbaa !15
  %22 = fcmp reassoc nnan ninf nsz arcp afn ugt float %21, 0.000000e+00
  br i1 %22, label %23, label %84

23:                                               ; preds = %18
  %24 = call noundef align 1 dereferenceable(32) ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t.i32(target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) %2, i32 %5) [ "convergencectrl"(token %1) ]
  %25 = load <3 x float>, ptr addrspace(11) %24, align 1, !tbaa !7
  %26 = getelementptr inbounds nuw i8, ptr addrspace(11) %24, i64 12
  %27 = load float, ptr addrspace(11) %26, align 1, !tbaa !9
  %28 = getelementptr inbounds nuw i8, ptr addrspace(11) %24, i64 16
  %29 = load <3 x float>, ptr addrspace(11) %28, align 1, !tbaa !7
  %30 = getelementptr inbounds nuw i8, ptr addrspace(11) %24, i64 28
  %31 = load i32, ptr addrspace(11) %30, align 1, !tbaa !8
  %32 = load <3 x float>, ptr addrspace(12) @gravity, align 4, !tbaa !7, !noalias !16
  %33 = load i32, ptr addrspace(12) @attractor_count, align 4, !tbaa !8, !noalias !16
  %34 = icmp eq i32 %33, 0
  br i1 %34, label %37, label %35

35:                                               ; preds = %23
  %36 = zext i32 %33 to i64
  br label %46

37:                                               ; preds = %46, %23
  %38 = phi <3 x float> [ %32, %23 ], [ %59, %46 ]
  %39 = load float, ptr addrspace(12) @seconds, align 4, !tbaa !9, !noalias !16
  %40 = insertelement <3 x float> poison, float %39, i64 0
  %41 = shufflevector <3 x float> %40, <3 x float> poison, <3 x i32> zeroinitializer
  %42 = tail call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %38, <3 x float> %41, <3 x float> %29)
  %43 = tail call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %42, <3 x float> %41, <3 x float> %25)
  %44 = extractelement <3 x float> %43, i64 1
  %45 = fcmp reassoc nnan ninf nsz arcp afn olt float %44, 0.000000e+00
  br i1 %45, label %62, label %69

46:                                               ; preds = %35, %46
  %47 = phi i64 [ 0, %35 ], [ %60, %46 ]
  %48 = phi <3 x float> [ %32, %35 ], [ %59, %46 ]
  %49 = getelementptr inbounds nuw [16 x i8], ptr addrspace(3) @cached, i64 %47
  %50 = load <4 x float>, ptr addrspace(3) %49, align 4, !noalias !16
  %51 = shufflevector <4 x float> %50, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %52 = fsub reassoc nnan ninf nsz arcp afn <3 x float> %51, %25
  %53 = extractelement <4 x float> %50, i64 3
  %54 = tail call reassoc nnan ninf nsz arcp afn noundef nofpclass(nan inf) float @llvm.spv.fdot.v3f32(<3 x float> nofpclass(nan inf) %52, <3 x float> nofpclass(nan inf) %52)
  %55 = fadd reassoc nnan ninf nsz arcp afn float %54, 1.000000e+00
  %56 = fdiv reassoc nnan ninf nsz arcp afn float %53, %55
  %57 = insertelement <3 x float> poison, float %56, i64 0
  %58 = shufflevector <3 x float> %57, <3 x float> poison, <3 x i32> zeroinitializer
  %59 = tail call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.fmuladd.v3f32(<3 x float> %52, <3 x float> %58, <3 x float> %48)
  %60 = add nuw nsw i64 %47, 1
  %61 = icmp eq i64 %60, %36
  br i1 %61, label %37, label %46, !llvm.loop !11

62:                                               ; preds = %37
  %63 = fneg reassoc nnan ninf nsz arcp afn float %44
  %64 = insertelement <3 x float> %43, float %63, i64 1
  %65 = extractelement <3 x float> %42, i64 1
  %66 = fmul reassoc nnan ninf nsz arcp afn float %65, -5.000000e-01
  %67 = insertelement <3 x float> %42, float %66, i64 1
  %68 = add i32 %31, 1
  br label %69

69:                                               ; preds = %62, %37
  %70 = phi i32 [ %68, %62 ], [ %31, %37 ]
  %71 = phi <3 x float> [ %67, %62 ], [ %42, %37 ]
  %72 = phi <3 x float> [ %64, %62 ], [ %43, %37 ]
  %73 = fsub reassoc nnan ninf nsz arcp afn float %27, %39
  %74 = call noundef align 1 dereferenceable(32) ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t.i32(target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) %2, i32 %5) [ "convergencectrl"(token %1) ]
  store <3 x float> %72, ptr addrspace(11) %74, align 1, !tbaa !7
  %75 = getelementptr inbounds nuw i8, ptr addrspace(11) %74, i64 12
  store float %73, ptr addrspace(11) %75, align 1, !tbaa !9
  %76 = getelementptr inbounds nuw i8, ptr addrspace(11) %74, i64 16
  store <3 x float> %71, ptr addrspace(11) %76, align 1, !tbaa !7
  %77 = getelementptr inbounds nuw i8, ptr addrspace(11) %74, i64 28
  store i32 %70, ptr addrspace(11) %77, align 1, !tbaa !8
  %78 = fcmp reassoc nnan ninf nsz arcp afn ugt float %73, 0.000000e+00
  br i1 %78, label %84, label %79

79:                                               ; preds = %69
  %80 = call noundef align 4 dereferenceable(4) ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0i32_12_1t.i32(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %3, i32 0) [ "convergencectrl"(token %1) ]
  %81 = tail call spir_func i32 @llvm.spv.interlocked.add.i32.p11(ptr addrspace(11) %80, i32 1)
  %82 = add i32 %81, 1
  %83 = call noundef align 4 dereferenceable(4) ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0i32_12_1t.i32(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %3, i32 %82) [ "convergencectrl"(token %1) ]
  store i32 %5, ptr addrspace(11) %83, align 4, !tbaa !8
  br label %84

84:                                               ; preds = %69, %79, %15, %18
  ret void
}

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.spv.thread.id.i32(i32) #5

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.spv.flattened.thread.id.in.group() #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare i32 @llvm.spv.interlocked.add.i32.p11(ptr addrspace(11), i32) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t(i32, i32, i32, i32, ptr) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0v4f32_12_0t(i32, i32, i32, i32, ptr) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0i32_12_1t(i32, i32, i32, i32, ptr) #1

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.spv.group.memory.barrier.with.group.sync() #7

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare float @llvm.spv.fdot.v3f32(<3 x float>, <3 x float>) #1

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0v4f32_12_0t.i32(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 0), i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t.i32(target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1), i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0i32_12_1t.i32(target("spirv.VulkanBuffer", [0 x i32], 12, 1), i32) #0

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { alwaysinline mustprogress nofree norecurse nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none, target_mem: none) "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { convergent nofree noinline norecurse nosync nounwind "frame-pointer"="all" "hlsl.numthreads"="32,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="false" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #5 = { mustprogress nofree nosync nounwind willreturn memory(none) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #7 = { convergent mustprogress nocallback nofree nosync nounwind willreturn }

!hlsl.cbs = !{!0}
!llvm.module.flags = !{!1}
!llvm.errno.tbaa = !{!2}

!0 = !{ptr @Step.cb, ptr addrspace(12) @gravity, ptr addrspace(12) @seconds, ptr addrspace(12) @particle_count, ptr addrspace(12) @attractor_count}
!1 = !{i32 7, !"frame-pointer", i32 2}
!2 = !{!3, !4, i64 0}
!3 = !{!"__libc_errno", !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C++ TBAA"}
!7 = !{!5, !5, i64 0}
!8 = !{!4, !4, i64 0}
!9 = !{!10, !10, i64 0}
!10 = !{!"float", !5, i64 0}
!11 = distinct !{!11, !12}
!12 = !{!"llvm.loop.mustprogress"}
!13 = !{!14, !4, i64 28}
!14 = !{!"_ZTS8Particle", !5, i64 0, !10, i64 12, !5, i64 16, !4, i64 28}
!15 = !{!14, !10, i64 12}
!16 = !{!17}
!17 = distinct !{!17, !18, !"_Z7advanceR8Particle: argument 0"}
!18 = distinct !{!18, !"_Z7advanceR8Particle"}
