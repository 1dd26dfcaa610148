; Constrained.fcmps must raise FE_INVALID (1) for a quiet NaN, in SSE and on the x87.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=i486 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)
@nan = internal global double 0x7FF8000000000000
@long_nan = internal global x86_fp80 0xK7FFFC000000000000000
@sink = internal global i1 false
define i32 @main() strictfp {
  call i32 @feclearexcept(i32 61) strictfp
  %x = load volatile double, ptr @nan
  %less = call i1 @llvm.experimental.constrained.fcmps.f64(double %x, double 1.0, metadata !"olt", metadata !"fpexcept.strict") strictfp
  store volatile i1 %less, ptr @sink
  %first = call i32 @fetestexcept(i32 1) strictfp
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %first) strictfp
  call i32 @feclearexcept(i32 61) strictfp
  %y = load volatile x86_fp80, ptr @long_nan
  %more = call i1 @llvm.experimental.constrained.fcmps.f80(x86_fp80 %y, x86_fp80 %y, metadata !"oge", metadata !"fpexcept.strict") strictfp
  store volatile i1 %more, ptr @sink
  %second = call i32 @fetestexcept(i32 1) strictfp
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %second) strictfp
  ret i32 0
}

; CHECK: 1
; CHECK-NEXT: 1
