; A load that is sure to run, and that nothing in the loop overwrites, leaves the loop.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=licm --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @f(
; OFF: phi
; OFF: load

; CHECK-LABEL: @f(
; CHECK: load
; CHECK: phi
define void @f(ptr noalias %to, ptr %from, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %value = load i32, ptr %from
  %element = getelementptr i32, ptr %to, i32 %i
  store i32 %value, ptr %element
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

; The call may never return, and then the pointer need not be valid.
; CHECK-LABEL: @after_a_call(
; CHECK: @check
; CHECK-NEXT: load
define void @after_a_call(ptr noalias %p) {
entry:
  br label %loop
loop:
  call void @check(i32 0)
  %value = load i32, ptr %p
  call void @check(i32 %value)
  br label %loop
}

declare void @check(i32)
