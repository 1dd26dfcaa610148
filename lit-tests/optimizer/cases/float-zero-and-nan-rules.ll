; Without fast-math flags, a floating-point rule must hold for -0.0, infinities and NaN, and must round as the original does.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK:  0 0 0 0 nan 0 0 1 1 inf
; CHECK-NEXT:  0 -0 0 0 nan -0 0 1 1 -inf
; CHECK-NEXT:  3 0 -3 0 1 0.29999999999999999 0 1 1
; CHECK-NEXT:  inf nan -inf nan nan inf inf 1 1
; CHECK-NEXT:  -inf nan inf nan nan -inf -inf 1 1
; CHECK-NEXT:  nan nan nan nan nan nan nan 0 0

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [7 x i8] c" %.17g\00"
@nan = private constant [5 x i8] c" nan\00"
@inputs = internal global [6 x double] [double 0.0, double -0.0, double 3.0, double 0x7FF0000000000000, double 0xFFF0000000000000, double 0x7FF8000000000000]
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

; The sign of a computed NaN is free, so it is not printed.
define internal void @show(double %v) noinline {
  %bits = bitcast double %v to i64
  %magnitude = and i64 %bits, u0x7FFFFFFFFFFFFFFF
  %is.nan = icmp ugt i64 %magnitude, u0x7FF0000000000000
  %format = select i1 %is.nan, ptr @nan, ptr @fmt
  call i32 (ptr, ...) @printf(ptr %format, double %v)
  ret void
}

define internal double @affine(double %x, double %scale, double %offset) {
  %product = fmul double %x, %scale
  %sum = fadd double %product, %offset
  ret double %sum
}

define void @row(double %x) noinline {
entry:
  %plus.zero = call double @affine(double %x, double 1.0, double 0.0)
  call void @show(double %plus.zero)
  %times.zero = call double @affine(double %x, double 0.0, double -0.0)
  call void @show(double %times.zero)
  %from.zero = fsub double 0.0, %x
  call void @show(double %from.zero)
  %minus.self = fsub double %x, %x
  call void @show(double %minus.self)
  %over.self = fdiv double %x, %x
  call void @show(double %over.self)
  %tenth = fdiv double %x, 10.0
  call void @show(double %tenth)
  %raised = fadd double %x, 1.0e17
  %lowered = fsub double %raised, 1.0e17
  call void @show(double %lowered)
  %equal = fcmp oeq double %x, %x
  %equal.value = uitofp i1 %equal to double
  call void @show(double %equal.value)
  %less = fcmp olt double %x, 1.0
  %at.least = fcmp oge double %x, 1.0
  %either = or i1 %less, %at.least
  %either.value = uitofp i1 %either to double
  call void @show(double %either.value)
  %is.zero = fcmp oeq double %x, 0.0
  br i1 %is.zero, label %zero, label %done
zero:
  ; Equal to 0.0 is not the same as being 0.0.
  %inverse = fdiv double 1.0, %x
  call void @show(double %inverse)
  br label %done
done:
  call i32 @putchar(i32 10)
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr inbounds double, ptr @inputs, i32 %i
  %x = load volatile double, ptr %address
  call void @row(double %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}
