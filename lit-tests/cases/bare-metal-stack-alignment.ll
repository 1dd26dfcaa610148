; Outside Linux the stack is aligned to four bytes only.

; REQUIRES: libc
; RUN: icefold -O0 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -relocation-model=pic %s -o %t.s && %cc %t.s -o %t && %t | FileCheck --match-full-lines %s
; CHECK: 0

target triple = "i386-unknown-none-elf"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
module asm ".text; .globl enter; .hidden enter; enter: pushl %ebp; movl %esp, %ebp; andl $-16, %esp; subl $4, %esp; call low_bits; leave; ret"
declare hidden i32 @enter()
define hidden i32 @low_bits() noinline {
  %buffer = alloca [16 x i8], align 16
  %slot = alloca ptr
  store volatile ptr %buffer, ptr %slot
  %p = load volatile ptr, ptr %slot
  %i = ptrtoint ptr %p to i32
  %m = and i32 %i, 15
  ret i32 %m
}
define i32 @main() "stackrealign" alignstack(16) {
  %r = call i32 @enter()
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
