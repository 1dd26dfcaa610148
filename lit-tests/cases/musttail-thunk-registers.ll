; A variadic musttail thunk forwards the arguments in registers too.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 1 2

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)
define internal x86_fastcallcc void @real(i32 inreg %a, i32 inreg %b) noinline {
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %a, i32 %b)
  ret void
}
define internal void @note() noinline {
  call void asm sideeffect "xorl %edx, %edx; xorl %ecx, %ecx", "~{ecx},~{edx},~{flags}"()
  ret void
}
define internal x86_fastcallcc void @thunk(...) noinline "thunk" {
  call void @note()
  musttail call x86_fastcallcc void (...) @real(...)
  ret void
}
define i32 @main() {
  call x86_fastcallcc void @thunk(i32 inreg 1, i32 inreg 2)
  ret i32 0
}
