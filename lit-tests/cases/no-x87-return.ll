; With "-x87" (clang -mno-80387) a float returns in eax (1).

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
module asm ".text; .globl read_eax; .hidden read_eax; read_eax: xorl %eax, %eax; jmp give"
declare hidden i32 @read_eax()
define hidden float @give() noinline "target-features"="+sse2,-x87" {
  ret float 1.0
}
define i32 @main() {
  %eax = call i32 @read_eax()
  %is = icmp eq i32 %eax, 1065353216
  %z = zext i1 %is to i32
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %z)
  ret i32 0
}

; CHECK: 1
