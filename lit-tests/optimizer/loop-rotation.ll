; The test of a loop is copied in front of it, and the loop ends in its branch.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=loop-rotation --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-NOT: icmp sgt
; OFF: icmp slt i32 %i, %n

; CHECK: icmp sgt i32 %n, 0
; CHECK: store
; CHECK: icmp slt i32 %next, %n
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
