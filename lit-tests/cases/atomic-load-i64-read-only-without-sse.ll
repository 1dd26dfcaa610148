; Without SSE2 but with an x87, an atomic i64 load must not write: cmpxchg8b faults on read-only memory.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [6 x i8] c"%llx\0A\00"
@value = internal constant i64 4294967298, align 8
@where = internal global ptr @value
declare i32 @printf(ptr, ...)
define i32 @main() "target-cpu"="i686" "target-features"="+cx8,+x87,-sse,-sse2" {
  %p = load volatile ptr, ptr @where
  %v = load atomic i64, ptr %p acquire, align 8
  call i32 (ptr, ...) @printf(ptr @fmt, i64 %v)
  ret i32 0
}

; CHECK: 100000002
