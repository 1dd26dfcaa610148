; A store goes if nothing can see it.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=dse --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @overwritten(
; OFF: store i32 1

; CHECK-LABEL: @overwritten(
; CHECK-NOT: store i32 1
; CHECK: store i32 2
define void @overwritten(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i8 0, ptr %q
  store i32 2, ptr %p
  ret void
}

; Whoever catches an exception sees the first value.
; CHECK-LABEL: @may_throw(
; CHECK: store i32 1
define void @may_throw(ptr noalias %p) {
  store i32 1, ptr %p
  call void @anything()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @never_read(
; CHECK-NOT: store
; CHECK: ret
define void @never_read(i32 %i) {
  %array = alloca [8 x i32]
  %element = getelementptr i32, ptr %array, i32 %i
  store i32 1, ptr %element
  call void @anything()
  ret void
}

declare void @anything()
