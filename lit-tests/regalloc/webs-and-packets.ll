; What Ion is shown: runs of instructions as one, and no fixed register on a value that must outlive a call.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O2 --stats -filetype=null %s 2>&1 | FileCheck %s --check-prefix=STATS --implicit-check-not='regalloc2: {{loads|stores}}'
; RUN: icefold -O2 --stats --disable=packets -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF --implicit-check-not=packets
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 31 %t
; STATS: packets: instructions that joined one
; OFF: fold:

; CHECK-LABEL: copy:
; CHECK: movl (%{{...}}), [[T:%...]]
; CHECK-NEXT: xorl $1, [[T]]
; CHECK-NEXT: movl [[T]], 4(%{{...}})
; CHECK-NEXT: movl 8(%{{...}}), [[T]]
; CHECK-NEXT: movl [[T]], 12(%{{...}})
define void @copy(ptr %p) {
  %a = load i32, ptr %p
  %b = xor i32 %a, 1
  %p4 = getelementptr i8, ptr %p, i32 4
  store i32 %b, ptr %p4
  %p8 = getelementptr i8, ptr %p, i32 8
  %c = load i32, ptr %p8
  %p12 = getelementptr i8, ptr %p, i32 12
  store i32 %c, ptr %p12
  ret void
}

define fastcc i32 @next(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

; The sum comes in eax, goes in ecx and lives across calls, yet never visits memory.
; CHECK-LABEL: sum:
; CHECK-NOT: , {{[0-9]*}}(%esp)
; CHECK-LABEL: main:
define i32 @sum() {
entry:
  %first = call fastcc i32 @next(i32 0)
  br label %loop
loop:
  %total = phi i32 [ %first, %entry ], [ %more, %loop ]
  %step = call fastcc i32 @next(i32 3)
  %added = add i32 %total, %step
  %more = call fastcc i32 @next(i32 %added)
  %other = call fastcc i32 @next(i32 29)
  %again = icmp ult i32 %more, %other
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

define i32 @main() {
  %r = call i32 @sum()
  ret i32 %r
}
