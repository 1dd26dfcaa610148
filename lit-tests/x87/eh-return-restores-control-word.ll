; The handler gets the caller's precision back, as after any other return.
; RUN: icefold -O2 --verify-each -mcpu=i686 %s -o - | FileCheck %s

; CHECK: fnstcw{{w?}} [[AMBIENT:.*]]
; CHECK: fldcw
; CHECK: fadd
; CHECK: fldcw{{w?}} [[AMBIENT]]
; CHECK: retl
define void @unwind(ptr %p, i32 %offset, ptr %handler) {
  call void @llvm.eh.unwind.init()
  %a = load double, ptr %p
  %b = fadd double %a, %a
  store double %b, ptr %p
  call void @llvm.eh.return.i32(i32 %offset, ptr %handler)
  unreachable
}
