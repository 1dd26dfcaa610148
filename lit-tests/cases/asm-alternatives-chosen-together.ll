; All operands take the same alternative: r|m with m|r never gives memory for both.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 7

target triple = "i686-unknown-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@x = internal global i32 0
define i32 @main(i32 %argc) {
  %v = add i32 %argc, 6
  call void asm "movl $1, $0", "=*r|m,m|r,~{ecx},~{edx}"(ptr elementtype(i32) @x, i32 %v)
  %r = load i32, ptr @x
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
