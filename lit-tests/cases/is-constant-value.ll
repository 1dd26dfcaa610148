; llvm.is.constant and llvm.objectsize are answered.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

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
