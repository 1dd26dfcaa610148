; A volatile copy or fill touches each byte once, so its last piece does not overlap the others.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; CHECK-LABEL: f:
; CHECK:       movw {{.*}}, 4(
; CHECK:       movb {{.*}}, 6(
; CHECK-LABEL: g:
; CHECK:       movl {{.*}}, 8(
; CHECK:       movw {{.*}}, 12(
target triple = "i686-unknown-linux-gnu"
define void @f(ptr %d, ptr %s) {
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %d, ptr align 4 %s, i32 7, i1 true)
  ret void
}
define void @g(ptr %d) {
  call void @llvm.memset.p0.i32(ptr align 4 %d, i8 0, i32 14, i1 true)
  ret void
}
