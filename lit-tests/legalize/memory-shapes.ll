; Small copies are loads and stores, as wide as the function may use.
; RUN: icefold -O2 %s -o - | FileCheck %s
; RUN: icefold -O2 -mattr=-sse2 %s -o - | FileCheck %s --check-prefix=NO-SSE --implicit-check-not=xmm
; RUN: icefold -O2 --disable=inline-memory %s -o - | FileCheck %s --check-prefix=OFF

; CHECK-LABEL: overlapping_tail:
; CHECK-COUNT-4: movups
; CHECK-NOT: mov
; CHECK: ret
; NO-SSE-LABEL: overlapping_tail:
; NO-SSE: 24(%
; OFF-LABEL: overlapping_tail:
; OFF: memcpy
define void @overlapping_tail(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 28, i1 false)
  ret void
}

; CHECK-LABEL: large:
; CHECK: memset
define void @large(ptr %to) {
  call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 4096, i1 false)
  ret void
}

; CHECK-LABEL: copy_i64:
; CHECK-COUNT-2: movsd
define void @copy_i64(ptr %to, ptr %from) {
  %value = load i64, ptr %from
  store i64 %value, ptr %to
  ret void
}

; CHECK-LABEL: same_bytes:
; CHECK-NOT: bcmp
; OFF-LABEL: same_bytes:
; OFF: bcmp
define i1 @same_bytes(ptr %a, ptr %b) {
  %difference = call i32 @bcmp(ptr %a, ptr %b, i32 7)
  %r = icmp eq i32 %difference, 0
  ret i1 %r
}

; CHECK-LABEL: atomic_i64:
; CHECK: movsd
; NO-SSE-LABEL: atomic_i64:
; NO-SSE: fildll
define i64 @atomic_i64(ptr %from) {
  %r = load atomic i64, ptr %from acquire, align 8
  ret i64 %r
}

declare i32 @bcmp(ptr, ptr, i32)
