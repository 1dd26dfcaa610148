; The prefetch instructions came with SSE. Before that the hint is dropped.
; RUN: icefold -O2 --verify-each -mcpu=pentium3 %s -o - | FileCheck %s --check-prefix=SSE
; RUN: icefold -O2 --verify-each -mcpu=pentium2 %s -o - | FileCheck %s --check-prefix=OLD

target triple = "i686-unknown-linux-gnu"

; SSE: prefetcht0
; OLD-NOT: prefetcht0
define void @f(ptr %p) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  ret void
}
