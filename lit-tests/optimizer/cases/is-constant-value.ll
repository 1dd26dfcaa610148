; Right: is.constant of 5 is true, and llc finds the size of @buf (1 10). icefold gives 0 -1.
; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 1 10

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [7 x i8] c"%d %d\0A\00"
@buf = global [10 x i8] zeroinitializer
declare i32 @printf(ptr, ...)
define i32 @main() {
  %c = call i1 @llvm.is.constant.i32(i32 5)
  %z = zext i1 %c to i32
  %s = call i32 @llvm.objectsize.i32.p0(ptr @buf, i1 false, i1 true, i1 false)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %z, i32 %s)
  ret i32 0
}
