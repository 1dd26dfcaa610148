; A memory output and a later register input with the same pointer need one register between them.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 63

target triple = "i686-unknown-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@x = internal global i32 1
define internal void @add(ptr %p, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e) noinline "frame-pointer"="all" {
  call void asm sideeffect "addl $2, ($1); addl $3, ($1); addl $4, ($1); addl $5, ($1); addl $6, ($1)", "=*m,r,r,r,r,r,r,*m,~{flags}"(ptr elementtype(i32) %p, ptr %p, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, ptr elementtype(i32) %p)
  ret void
}
define i32 @main() {
  call void @add(ptr @x, i32 2, i32 4, i32 8, i32 16, i32 32)
  %r = load i32, ptr @x
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
