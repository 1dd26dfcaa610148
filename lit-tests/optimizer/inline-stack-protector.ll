; A caller takes over the stack protector of a callee whose buffer it now holds.
; RUN: icefold --optimize %s -o - | FileCheck %s

; CHECK-LABEL: caller:
; CHECK-NOT: protected
; CHECK: __stack_chk_fail
define void @caller() {
  call void @protected()
  ret void
}

define internal void @protected() sspstrong {
  %buffer = alloca [64 x i8]
  call void @fill(ptr %buffer)
  ret void
}

declare void @fill(ptr)
