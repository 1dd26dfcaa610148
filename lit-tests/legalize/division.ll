; The optimisations of division, and the switches that turn them off.
; RUN: icefold -O2 %s -o - | FileCheck %s
; RUN: icefold -O2 --disable=divide-by-constant,short-division %s -o - | FileCheck %s --check-prefix=OFF

; CHECK-LABEL: by_seven:
; CHECK-NOT: div
; CHECK: $-1840700269
; OFF-LABEL: by_seven:
; OFF: idivl
define i32 @by_seven(i32 %a) {
  %r = sdiv i32 %a, 7
  ret i32 %r
}

; CHECK-LABEL: exactly:
; CHECK: sarl $2
; CHECK: imull $-1431655765
define i32 @exactly(i32 %a) {
  %r = sdiv exact i32 %a, 12
  ret i32 %r
}

; CHECK-LABEL: by_thousand:
; CHECK: mull
; CHECK: divl
; CHECK-NOT: {{div|call}}
define i64 @by_thousand(i64 %a) {
  %r = urem i64 %a, 1000
  ret i64 %r
}

; CHECK-LABEL: by_ten_billion:
; CHECK-NOT: {{div|call}}
; OFF-LABEL: by_ten_billion:
; OFF: __divdi3
define i64 @by_ten_billion(i64 %a) {
  %r = sdiv i64 %a, 10000000000
  ret i64 %r
}

; CHECK-LABEL: by_variable:
; CHECK-DAG: divl
; CHECK-DAG: __udivdi3
; OFF-LABEL: by_variable:
; OFF-NOT: divl
; OFF: __udivdi3
define i64 @by_variable(i64 %a, i64 %b) {
  %r = udiv i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: next_digit:
; CHECK: {{[^i]}}mull
; CHECK-NOT: {{[^i]}}mull
define i32 @next_digit(i32 %a, ptr %digit) {
  %rest = urem i32 %a, 10
  store i32 %rest, ptr %digit
  %r = udiv i32 %a, 10
  ret i32 %r
}

; CHECK-LABEL: next_place:
; CHECK: divl
; CHECK-NOT: divl
define i32 @next_place(i32 %a, i32 %base, ptr %digit) {
  %rest = urem i32 %a, %base
  store i32 %rest, ptr %digit
  %r = udiv i32 %a, %base
  ret i32 %r
}
