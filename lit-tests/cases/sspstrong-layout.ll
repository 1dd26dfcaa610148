; Arrays lie nearer to the guard than anything larger that is no array.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 1

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
@sink = global ptr null
declare i32 @printf(ptr, ...)
define i32 @main() sspstrong {
  %array = alloca [8 x i8]
  %hooks = alloca { ptr, ptr, ptr, ptr }
  store volatile ptr %array, ptr @sink
  %a = load volatile ptr, ptr @sink
  store volatile ptr %hooks, ptr @sink
  %h = load volatile ptr, ptr @sink
  %c = icmp ugt ptr %a, %h
  %z = zext i1 %c to i32
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %z)
  ret i32 0
}
