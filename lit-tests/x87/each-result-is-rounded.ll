; Each float and double result is rounded to its type before it is used, so it is the same in a register, in memory and after a call.

; REQUIRES: libc
; RUN: icefold -O0 -mcpu=i386 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=i486 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=pentium3 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

target triple = "i686-unknown-linux-gnu"

@format32 = private constant [24 x i8] c"%08x %08x %016llx %d%d \00"
@format64 = private constant [23 x i8] c"%016llx %016llx %d %d \00"
@format = private constant [14 x i8] c"%08x %016llx\0A\00"
@narrow = global [4 x [2 x i32]] [[2 x i32] [i32 u0x3F800000, i32 u0x30800000], [2 x i32] [i32 u0x4B800000, i32 u0x40400000],
  [2 x i32] [i32 u0x3DCCCCCD, i32 u0x41300000], [2 x i32] [i32 u0xC2F6E979, i32 u0x3A83126F]]
@wide = global [4 x [2 x double]] [[2 x double] [double 1.0, double 0x3C30000000000000], [2 x double] [double 0x4340000000000000, double 3.0],
  [2 x double] [double 0.1, double 11.0], [2 x double] [double -123.456, double 0.001]]
@slot32 = global float 0.0
@slot64 = global double 0.0

declare i32 @printf(ptr, ...)

define float @floats(ptr %row) noinline {
  %second = getelementptr float, ptr %row, i32 1
  %a = load volatile float, ptr %row
  %b = load volatile float, ptr %second
  %sum = fadd float %a, %b
  %back = fsub float %sum, %a
  %product = fmul float %a, %b
  store volatile float %product, ptr @slot32
  %stored = load volatile float, ptr @slot32
  %error = fsub float %product, %stored
  %quotient = fdiv float %a, %b
  %extended = fpext float %quotient to double
  %same = fcmp oeq float %product, %stored
  %absorbed = fcmp oeq float %sum, %a
  %out0 = bitcast float %back to i32
  %out1 = bitcast float %error to i32
  %out2 = bitcast double %extended to i64
  %out3 = zext i1 %same to i32
  %out4 = zext i1 %absorbed to i32
  call i32 (ptr, ...) @printf(ptr @format32, i32 %out0, i32 %out1, i64 %out2, i32 %out3, i32 %out4)
  %again = load volatile float, ptr %row
  %before = fsub float %sum, %again
  %cube = fmul float %before, %product
  %result = fmul float %cube, %quotient
  ret float %result
}

define double @doubles(ptr %row) noinline {
  %second = getelementptr double, ptr %row, i32 1
  %a = load volatile double, ptr %row
  %b = load volatile double, ptr %second
  %sum = fadd double %a, %b
  %back = fsub double %sum, %a
  %quotient = fdiv double %a, %b
  %whole = fmul double %quotient, %b
  %error = fsub double %whole, %a
  store volatile double %quotient, ptr @slot64
  %stored = load volatile double, ptr @slot64
  %same = fcmp oeq double %quotient, %stored
  %grew = fcmp ogt double %sum, %a
  %out0 = bitcast double %back to i64
  %out1 = bitcast double %error to i64
  %out2 = zext i1 %same to i32
  %out3 = zext i1 %grew to i32
  call i32 (ptr, ...) @printf(ptr @format64, i64 %out0, i64 %out1, i32 %out2, i32 %out3)
  ; One quotient lived across the call, and the other is new.
  %again = load volatile double, ptr %row
  %fresh = fdiv double %again, %b
  %result = fsub double %fresh, %quotient
  ret double %result
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row32 = getelementptr [2 x i32], ptr @narrow, i32 %i
  %row64 = getelementptr [2 x double], ptr @wide, i32 %i
  %f = call float @floats(ptr %row32)
  %d = call double @doubles(ptr %row64)
  %out0 = bitcast float %f to i32
  %out1 = bitcast double %d to i64
  call i32 (ptr, ...) @printf(ptr @format, i32 %out0, i64 %out1)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

; CHECK: 00000000 00000000 41d0000000000000 11 0000000000000000 0000000000000000 1 0 00000000 0000000000000000
; CHECK-NEXT: 40800000 00000000 4155555560000000 10 4010000000000000 0000000000000000 1 1 58800000 0000000000000000
; CHECK-NEXT: 41300000 00000000 3f829e4120000000 10 4026000000000000 3c70000000000000 1 1 3de147ae 0000000000000000
; CHECK-NEXT: 3a830000 00000000 c0fe23ffe0000000 10 3f50624dd2f20000 0000000000000000 1 1 4173ba6a 0000000000000000
