; A constrained operation with fpexcept.strict must run although its result is unused (4 is FE_DIVBYZERO).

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
@zero = internal global double 0.0
define i32 @main() strictfp {
  call i32 @feclearexcept(i32 61) strictfp
  %z = load volatile double, ptr @zero
  %unused = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double %z, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %raised = call i32 @fetestexcept(i32 4) strictfp
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %raised) strictfp
  ret i32 0
}

; CHECK: 4
