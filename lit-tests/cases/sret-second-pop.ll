; The callee pops the sret pointer only if it is the first parameter.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 0

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
module asm ".text; .globl popped; .hidden popped; popped: pushl %ebp; movl %esp, %ebp; subl $4, %esp; pushl %esp; call fill; leal 8(%esp), %eax; subl %ebp, %eax; leave; ret"
declare hidden i32 @popped()
declare i32 @printf(ptr, ...)
define hidden void @fill(i32 inreg %a, ptr sret(i32) %out) noinline {
  store i32 %a, ptr %out
  ret void
}
define i32 @main() {
  %n = call i32 @popped()
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %n)
  ret i32 0
}
