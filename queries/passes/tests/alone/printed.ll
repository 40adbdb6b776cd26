; In the printer's own spelling.
define { i32, i1 } @all(i32 %p0, float %p1, ptr addrspace(1) %p2, <2 x i32> %p3) {
b0:
  %v0 = call token @llvm.experimental.convergence.entry()
  %v1 = alloca [2 x i16], i32 3, align 8
  %v2 = add nuw nsw i32 %p0, -1
  %v3 = fmul fast float %p1, 0.5
  %v4 = fadd nnan contract float %v3, f0x7FC00001
  %v5 = fneg double 0xFFF0000000000000
  %v6 = fcmp olt half 1.5, f0x7C00
  %v7 = freeze i128 u0x00000000000000010000000000000002
  %v8 = select i1 %v6, <2 x i32> %p3, <2 x i32> <i32 1, i32 poison>
  %v9 = extractelement <2 x i32> %v8, i32 %p0
  %v10 = insertelement <2 x i32> %v8, i32 %v9, i32 1
  %v11 = shufflevector <2 x i32> %v10, <2 x i32> poison, <2 x i32> zeroinitializer
  %v12 = insertvalue <{ i8, [1 x float] }> <{ i8 1, [1 x float] [float -0.0] }>, i8 2, 0
  %v13 = getelementptr inbounds { i32, i64 }, ptr addrspace(1) %p2, i32 %v2, i32 1
  %v14 = load atomic volatile i64, ptr addrspace(1) %v13 syncscope("workgroup") acquire, align 8
  store ptr @.literal.0, ptr addrspace(1) @"a name", !nontemporal !{i32 1}
  %v15 = atomicrmw umax ptr addrspace(1) %p2, i32 %p0 monotonic, align 4
  %v16 = cmpxchg ptr addrspace(1) %p2, i32 0, i32 %v15 syncscope("device") acq_rel acquire, align 4
  fence seq_cst
  call void @llvm.memcpy(ptr align 8 %v1, ptr addrspace(1) %p2, i64 %v14, i1 false)
  %v17 = call float @llvm.experimental.constrained.fptrunc(double %v5, metadata !"round.upward")
  %v18 = call i32 @other(ptr null, i32 1) [ "convergencectrl"(token %v0) ]
  %v19 = ptrtoint ptr %v1 to i32, !spirv.Decorations !{!{i32 5635, !"a\22b"}}
  switch i32 %v19, label %b1 [ i32 1, label %b2 i32 7, label %b3 ]
b1:
  unreachable
b2:
  ret { i32, i1 } %v16
b3:
  ret { i32, i1 } { i32 1, i1 true }
}

@.literal.0 = private unnamed_addr constant [3 x i8] c"a\0A\00", align 1
@"a name" = external addrspace(1) global ptr
declare i32 @other(ptr, ...)
