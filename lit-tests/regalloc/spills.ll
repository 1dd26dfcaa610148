; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s

; An argument already has a place on the stack, so none is stored again.
; CHECK-LABEL: arguments_stay:
; CHECK-NOT: movl %e{{..}}, {{[0-9]*}}(%esp)
; CHECK: ret
define void @arguments_stay(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f) {
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f)
  call void (...) @use(i32 %f, i32 %e, i32 %d, i32 %c, i32 %b, i32 %a)
  ret void
}

; What the loop does not use waits in memory, and the loop touches no stack.
; CHECK-LABEL: loop_comes_first:
; CHECK: .p2align 4
; CHECK-NOT: %esp
; CHECK: jne
define void @loop_comes_first(ptr %p) {
entry:
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %p
  %c = load volatile i32, ptr %p
  %d = load volatile i32, ptr %p
  %e = load volatile i32, ptr %p
  %f = load volatile i32, ptr %p
  %g = load volatile i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  %v = load i32, ptr %at
  %square = mul i32 %v, %v
  %total = add i32 %sum, %square
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %total)
  ret void
}

declare void @use(...)
