; A function that only this module calls takes its arguments in registers.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=fastcc --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-NOT: fastcc
; OFF: @hidden(

; CHECK-LABEL: @caller(
; CHECK: call fastcc void @hidden(
; CHECK: call void @exposed(
define void @caller() {
  call void @hidden(ptr @exposed)
  call void @exposed(ptr null)
  ret void
}

define internal void @hidden(ptr %p) noinline {
  call void @use(ptr %p)
  ret void
}

define internal void @exposed(ptr %p) noinline {
  call void @use(ptr %p)
  ret void
}

declare void @use(ptr)
