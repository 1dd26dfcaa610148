; A load takes what was stored there, past all that the alias analysis can tell apart.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=load-forwarding --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @by_type(
; OFF: load

; CHECK-LABEL: @by_type(
; CHECK: ret i32 1
define i32 @by_type(ptr %i, ptr %f) {
  store i32 1, ptr %i, !tbaa !3
  store float 2.0, ptr %f, !tbaa !5
  %r = load i32, ptr %i, !tbaa !3
  ret i32 %r
}

; CHECK-LABEL: @by_noalias(
; CHECK: ret i32 1
define i32 @by_noalias(ptr noalias %a, ptr %b) {
  store i32 1, ptr %a
  store i32 2, ptr %b
  call void @anything(ptr %b)
  %r = load i32, ptr %a
  ret i32 %r
}

; CHECK-LABEL: @escaped(
; CHECK: %r = load
define i32 @escaped(ptr noalias %a) {
  call void @anything(ptr %a)
  store i32 1, ptr %a
  call void @anything(ptr null)
  %r = load i32, ptr %a
  ret i32 %r
}

; The weak table may be replaced when the program is linked.
; CHECK-LABEL: @tables(
; CHECK: %b = load
; CHECK-NEXT: add i32 %b, 20
@table = constant [2 x i32] [i32 10, i32 20]
@weak_table = weak constant [2 x i32] [i32 10, i32 20]
define i32 @tables() {
  %a = load i32, ptr getelementptr (i32, ptr @table, i32 1)
  %b = load i32, ptr getelementptr (i32, ptr @weak_table, i32 1)
  %r = add i32 %a, %b
  ret i32 %r
}

declare void @anything(ptr)

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"float", !1, i64 0}
!5 = !{!4, !4, i64 0}
