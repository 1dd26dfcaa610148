; Block layout, loop shape and the ends of functions.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O2 --disable=layout,align-loops,sibling-calls,copy-dispatch,merge-blocks,sink %s -o - | FileCheck %s --check-prefix=OFF

; CHECK-LABEL: failure_goes_last:
; CHECK: ret
; CHECK: call{{l?}} abort
; OFF-LABEL: failure_goes_last:
; OFF: call{{l?}} abort
; OFF: ret
define i32 @failure_goes_last(i32 %x) {
  %bad = icmp ugt i32 %x, 100
  br i1 %bad, label %fail, label %good
fail:
  call void @abort()
  unreachable
good:
  ret i32 %x
}

; CHECK-LABEL: weighed:
; CHECK: movl $22, %eax
; CHECK: movl $11, %eax
define i32 @weighed(i32 %x) {
  %c = icmp ugt i32 %x, 100
  br i1 %c, label %rare, label %usual, !prof !0
rare:
  ret i32 11
usual:
  ret i32 22
}

; The step comes after the last use of the old count, and its flags close the loop.
; CHECK-LABEL: count_down:
; CHECK: .p2align 4
; CHECK-NEXT: [[TOP:.L[A-Za-z0-9_.]+]]:
; CHECK-NEXT: movl %[[I:e..]], (%e{{..}},%[[I]],4)
; CHECK-NEXT: decl %[[I]]
; CHECK-NEXT: jne [[TOP]]
; OFF-LABEL: count_down:
; OFF: leal -1(
define void @count_down(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %next = add i32 %i, -1
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: sibling:
; CHECK-NOT: push
; CHECK: jmp{{l?}} weighed
; OFF-LABEL: sibling:
; OFF: call{{l?}} weighed
define i32 @sibling(i32 %x) {
  %r = tail call i32 @weighed(i32 %x)
  ret i32 %r
}

; CHECK-LABEL: twins:
; CHECK: movl $77, %eax
; CHECK-NOT: $77
; OFF-LABEL: twins:
; OFF-COUNT-2: movl $77, %eax
define i32 @twins(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, 1
  br i1 %c, label %first, label %again
first:
  ret i32 77
again:
  %d = icmp eq i32 %y, 2
  br i1 %d, label %second, label %other
second:
  ret i32 77
other:
  ret i32 0
}

; CHECK-LABEL: interpreter:
; CHECK-COUNT-3: jmp{{l?}} *
; OFF-LABEL: interpreter:
; OFF: jmp{{l?}} *
; OFF-NOT: jmp{{l?}} *
define void @interpreter(ptr %next) {
entry:
  br label %dispatch
dispatch:
  %handler = load ptr, ptr %next
  indirectbr ptr %handler, [label %a, label %b, label %done]
a:
  store ptr blockaddress(@interpreter, %b), ptr %next
  br label %dispatch
b:
  store ptr blockaddress(@interpreter, %done), ptr %next
  br label %dispatch
done:
  ret void
}

declare void @abort() noreturn

!0 = !{!"branch_weights", i32 1, i32 2000}
