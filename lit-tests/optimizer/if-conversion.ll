; Short arms that cannot trap become a select.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=if-conversion --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @step(
; OFF: phi

; CHECK-LABEL: @step(
; CHECK: select i1 %c
define i32 @step(i1 %c, i32 %x) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %more = add i32 %x, 9
  br label %join
join:
  %r = phi i32 [ %more, %arm ], [ %x, %entry ]
  ret i32 %r
}

; CHECK-LABEL: @guarded(
; CHECK: br i1 %c
; CHECK: udiv
define i32 @guarded(i1 %c, i32 %x) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %part = udiv i32 100, %x
  br label %join
join:
  %r = phi i32 [ %part, %arm ], [ 0, %entry ]
  ret i32 %r
}
