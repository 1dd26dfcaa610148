; What x87 code looks like: where values stay, and what rounding costs.
; RUN: icefold -O2 --verify-each -mcpu=i686 %s -o - | FileCheck %s

target triple = "i686-unknown-linux-gnu"

; The sum never leaves the stack, and under fast-math nothing is rounded.
; CHECK-LABEL: fast_sum:
; CHECK-NOT: {{fldcw|fst[sl]|fstp[sl]}}
; CHECK: faddl
; CHECK-NOT: {{fldcw|fst[sl]|fstp[sl]}}
; CHECK: .size
define double @fast_sum(ptr %numbers, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %new, %loop ]
  %at = getelementptr double, ptr %numbers, i32 %i
  %number = load double, ptr %at
  %new = fadd fast double %sum, %number
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret double %new
}

; The precision is set once, outside the loop, and an unusual result is mended out of line.
; CHECK-LABEL: exact_sum:
; CHECK: fldcw
; CHECK-NOT: fldcw
; CHECK: faddl
; CHECK-NEXT: fstl
; CHECK-NEXT: testb $96
; CHECK-NEXT: jp
; CHECK-NOT: fldcw
; CHECK: jb
; CHECK: fldcw
; CHECK: ret
define double @exact_sum(ptr %numbers, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %new, %loop ]
  %at = getelementptr double, ptr %numbers, i32 %i
  %number = load double, ptr %at
  %new = fadd double %sum, %number
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret double %new
}

; With SSE2 too, a long double stays on the x87.
; CHECK-LABEL: polynomial:
; CHECK-NOT: {{xmm|fstpt}}
; CHECK: ret
define x86_fp80 @polynomial(x86_fp80 %x) "target-cpu"="pentium4" {
  %a = fmul x86_fp80 %x, 0xK4001D333333333333333
  %b = fadd x86_fp80 %a, 0xK4001B000000000000000
  %c = fmul x86_fp80 %x, %b
  ret x86_fp80 %c
}

; CHECK-LABEL: copy:
; CHECK: fildll
; CHECK-NOT: fld
; CHECK: fistpll
define void @copy(ptr %to, ptr %from) {
  %value = load double, ptr %from
  store double %value, ptr %to
  ret void
}
