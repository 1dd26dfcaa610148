; What -O0 keeps in the frame.
; RUN: icefold -O0 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O0 --disable=arguments-in-place %s -o - | FileCheck %s --check-prefix=OFF
; RUN: icefold -O0 --verify-each -filetype=exe %s -o %t && exits 27 %t

; A variable that starts as an argument lives in the argument's place.
; CHECK-LABEL: in_place:
; CHECK-NOT: subl
; CHECK: addl $5, 4(%esp)
; OFF-LABEL: in_place:
; OFF: subl $4, %esp
define i32 @in_place(i32 %x) {
  %x.addr = alloca i32
  store i32 %x, ptr %x.addr
  %old = load i32, ptr %x.addr
  %new = add i32 %old, 5
  store i32 %new, ptr %x.addr
  %r = load i32, ptr %x.addr
  ret i32 %r
}

; Not if the variable is written first, or the argument is read again.
define i32 @not_in_place(i32 %x, i32 %y) {
  %x.addr = alloca i32
  %y.addr = alloca i32
  store i32 100, ptr %x.addr
  store i32 %x, ptr %x.addr
  store i32 %y, ptr %y.addr
  store i32 100, ptr %y.addr
  %a = load i32, ptr %x.addr
  %r = add i32 %a, %y
  ret i32 %r
}

; Phis that trade places: after three trips, a is 2 and b is 1.
define i32 @main() {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 3
  br i1 %more, label %loop, label %done
done:
  %tens = mul i32 %a, 10
  %sum = call i32 @not_in_place(i32 %tens, i32 2)
  %r = call i32 @in_place(i32 %sum)
  ret i32 %r
}
