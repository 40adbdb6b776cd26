define void @unrolled(i1 %again) {
entry:
  br label %head
head:
  br i1 %again, label %latch, label %done
latch:
  br label %head, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.full"}
