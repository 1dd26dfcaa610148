; In a realigned frame, memory operands that name aligned locals take no register.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 7

target triple = "i686-unknown-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define i32 @main() "stackrealign" {
  %a = alloca i32, align 16
  %b = alloca i32, align 16
  %c = alloca i32, align 16
  store i32 1, ptr %a
  store i32 2, ptr %b
  store i32 4, ptr %c
  %r = call i32 asm "movl $1, $0; addl $2, $0; addl $3, $0", "=&{eax},*m,*m,*m,~{ecx},~{edx},~{edi},~{flags}"(ptr elementtype(i32) %a, ptr elementtype(i32) %b, ptr elementtype(i32) %c)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
