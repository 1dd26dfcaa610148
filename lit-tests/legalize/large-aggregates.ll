; Aggregates too large to flatten keep their value semantics in memory, and compile to little code.
; REQUIRES: libc
; RUN: icefold -O0 --verify-each -filetype=obj %s -o %t.o && %cc -no-pie %t.o -o %t && exits 77 %t
; RUN: icefold -O2 --verify-each -filetype=obj %s -o %t.o && %cc -no-pie %t.o -o %t && exits 77 %t
; RUN: icefold -O2 %s -o - | FileCheck %s
; RUN: test $(wc -c < %t.o) -lt 20000

%big = type { i32, [60000 x i8], [100 x i32] }
@a = global %big zeroinitializer
@b = global %big zeroinitializer

; CHECK-LABEL: copy:
; CHECK: memmove
; CHECK-NOT: memmove
; CHECK-LABEL: make:
define void @copy(ptr %to, ptr %from) {
  %value = load %big, ptr %from
  store %big %value, ptr %to
  ret void
}

define %big @make(i32 %tag) {
  %tagged = insertvalue %big zeroinitializer, i32 %tag, 0
  %whole = insertvalue %big %tagged, i32 %tag, 2, 99
  ret %big %whole
}

define i32 @last([100 x i32] %numbers) {
  %last = extractvalue [100 x i32] %numbers, 99
  ret i32 %last
}

define i32 @main() {
entry:
  %three = call %big @make(i32 3)
  store %big %three, ptr @a
  call void @copy(ptr @b, ptr @a)
  %snapshot = load %big, ptr @b
  store i32 100, ptr @b
  br label %swap

swap:
  %x = phi %big [ %snapshot, %entry ], [ %y, %swap ]
  %y = phi %big [ { i32 7, [60000 x i8] undef, [100 x i32] zeroinitializer }, %entry ], [ %x, %swap ]
  %round = phi i32 [ 0, %entry ], [ %next, %swap ]
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, 4
  br i1 %again, label %swap, label %done

done:
  ; Three swaps: x has the tag 7, and y is the snapshot.
  %changed = insertvalue %big %x, i32 1, 0
  %seven = extractvalue %big %x, 0
  %one = extractvalue %big %changed, 0
  %chosen = select i1 %again, %big %x, %big %y
  %tag = extractvalue %big %chosen, 0
  %numbers = extractvalue %big %chosen, 2
  %last = call i32 @last([100 x i32] %numbers)
  %tens = mul i32 %seven, 10
  %sum.1 = add i32 %tens, %one
  %sum.2 = add i32 %sum.1, %tag
  %sum.3 = add i32 %sum.2, %last
  ret i32 %sum.3
}
