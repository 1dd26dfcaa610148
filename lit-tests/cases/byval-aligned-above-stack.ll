; The copy of a byval argument has its stated alignment, also above that of the stack.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 0

target triple = "i686-unknown-linux-gnu"
%S = type { [8 x i32] }
@fmt = private constant [4 x i8] c"%d\0A\00"
@s = global %S zeroinitializer, align 32
declare i32 @printf(ptr, ...)
define i32 @offset(ptr byval(%S) align 32 %p) noinline {
  %q = call ptr asm "", "=r,0"(ptr %p)
  %a = ptrtoint ptr %q to i32
  %r = and i32 %a, 31
  ret i32 %r
}
define i32 @caller() noinline {
  %r = call i32 @offset(ptr byval(%S) align 32 @s)
  ret i32 %r
}
define i32 @deeper(i32 %n) noinline {
  %pad = alloca i8, i32 %n, align 16
  store volatile i8 0, ptr %pad
  %r = call i32 @caller()
  ret i32 %r
}
define i32 @main() {
  %a = call i32 @deeper(i32 16)
  %b = call i32 @deeper(i32 32)
  %r = or i32 %a, %b
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
