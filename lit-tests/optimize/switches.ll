; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O2 --disable=jump-tables,bit-tests %s -o - | FileCheck %s --check-prefix=OFF
; RUN: icefold -O0 --verify-each -filetype=exe %s -o %t && exits 57 %t
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 57 %t

; OFF-NOT: {{jmpl? \*|btl}}

; CHECK-LABEL: dense:
; CHECK: jmp{{l?}} *{{.*}},4)
define i32 @dense(i32 %key) {
  switch i32 %key, label %other [ i32 -2, label %a  i32 -1, label %b  i32 1, label %c  i32 2, label %d ]
a:
  ret i32 1
b:
  ret i32 2
c:
  ret i32 3
d:
  ret i32 4
other:
  ret i32 0
}

; CHECK-LABEL: is_space:
; CHECK: btl
define i32 @is_space(i8 %key) {
  switch i8 %key, label %no [ i8 9, label %yes  i8 10, label %yes  i8 13, label %yes  i8 32, label %yes ]
yes:
  ret i32 10
no:
  ret i32 0
}

; CHECK-LABEL: sparse:
; CHECK-NOT: jmp{{l?}} *
; CHECK: j{{l|ge}}
define i32 @sparse(i32 %key) {
  switch i32 %key, label %no [
    i32 -2147483648, label %a  i32 -100, label %b  i32 100, label %a  i32 5000, label %b  i32 2147483647, label %a
  ]
a:
  ret i32 1
b:
  ret i32 5
no:
  ret i32 0
}

; Every key from -128 to 127: 10 + 4 * 10 + 1 + 5, and the greatest key adds 1.
define i32 @main() {
entry:
  %edge = call i32 @sparse(i32 2147483647)
  br label %loop
loop:
  %key = phi i32 [ -128, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %edge, %entry ], [ %total, %loop ]
  %byte = trunc i32 %key to i8
  %a = call i32 @dense(i32 %key)
  %b = call i32 @is_space(i8 %byte)
  %c = call i32 @sparse(i32 %key)
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %total = add i32 %sum, %abc
  %next = add i32 %key, 1
  %more = icmp slt i32 %next, 128
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}
