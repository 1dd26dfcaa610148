; The branch on llvm.is.constant must be folded at every level: its dead arm holds assembly that only takes a constant.
; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 24

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define i32 @main(i32 %argc) {
entry:
  %n = add i32 %argc, 2
  %known = call i1 @llvm.is.constant.i32(i32 %n)
  br i1 %known, label %fixed, label %variable
fixed:
  %a = call i32 asm "shll $2, $0", "=r,0,I"(i32 3, i32 %n)
  br label %done
variable:
  %b = shl i32 3, %n
  br label %done
done:
  %r = phi i32 [ %a, %fixed ], [ %b, %variable ]
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
