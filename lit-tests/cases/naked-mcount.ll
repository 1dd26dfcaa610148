; A naked function gets no call to mcount.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 7 0

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [7 x i8] c"%d %d\0A\00"
@calls = internal global i32 0
declare i32 @printf(ptr, ...)
define hidden void @mcount() {
  store volatile i32 1, ptr @calls
  ret void
}
define internal i32 @seven() naked noinline "instrument-function-entry-inlined"="mcount" {
  call void asm sideeffect "movl $$7, %eax; ret", ""()
  unreachable
}
define i32 @main() {
  %v = call i32 @seven()
  %n = load volatile i32, ptr @calls
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %v, i32 %n)
  ret i32 0
}
