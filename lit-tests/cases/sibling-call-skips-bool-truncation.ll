; A sibling call does not skip the narrowing of its result: a zeroext i1 is 0 or 1 in all of al.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 0

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
@seed = internal global i8 6
declare i32 @printf(ptr, ...)

define internal zeroext i8 @flags() noinline {
  %v = load volatile i8, ptr @seed
  ret i8 %v
}
define internal zeroext i1 @is_odd() noinline {
  %v = tail call zeroext i8 @flags()
  %bit = trunc i8 %v to i1
  ret i1 %bit
}
; The assembly stands for a caller that gcc or llc compiled, which reads all of al.
define i32 @main() {
  %al = call i32 asm sideeffect alignstack "call *%eax; movzbl %al, %eax", "={eax},0,~{ecx},~{edx},~{memory},~{flags}"(ptr @is_odd)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %al)
  ret i32 0
}
