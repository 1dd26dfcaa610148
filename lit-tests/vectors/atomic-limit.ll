; An atomic vector moves as one integer, and so may be no wider than those.
; RUN: split-file %s %t
; RUN: icefold -mtriple=i686-linux-gnu --verify-each %t/widest.ll -o - | FileCheck %s
; RUN: not icefold -mtriple=i686-linux-gnu %t/load.ll -o - 2>&1 | FileCheck %s --check-prefix=ERROR
; RUN: not icefold -mtriple=i686-linux-gnu %t/store.ll -o - 2>&1 | FileCheck %s --check-prefix=ERROR

; CHECK: calll __atomic_load
; CHECK: calll __atomic_store
; ERROR: .ll:2:{{[0-9]+}}: error: an atomic access to a vector of more than 4096 bits is not supported

;--- widest.ll
define void @f(ptr %from, ptr %to) {
  %lanes = load atomic <128 x i32>, ptr %from seq_cst, align 4
  store atomic <128 x i32> %lanes, ptr %to seq_cst, align 4
  ret void
}
;--- load.ll
define <512 x i32> @f(ptr %from) {
  %lanes = load atomic <512 x i32>, ptr %from seq_cst, align 4
  ret <512 x i32> %lanes
}
;--- store.ll
define void @f(ptr %to) {
  store atomic <256 x i32> zeroinitializer, ptr %to seq_cst, align 4
  ret void
}
