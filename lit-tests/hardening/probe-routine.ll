; "probe-stack" may name a routine. It gets the bytes of a frame of a page or more in eax, and leaves esp alone.
; REQUIRES: libc
; RUN: for level in -O0 -O2; do icefold $level --verify-each -filetype=obj %s -o %t.o && \
; RUN:   %cc -no-pie %t.o -o %t && %t | FileCheck %s || exit 1; done
; CHECK: 2 calls, 24 pages, 42
target triple = "i686-unknown-linux-gnu"
module asm ".text; probe: incl calls; movl %eax, bytes; ret"
@calls = global i32 0
@bytes = global i32 0
@format = private constant [24 x i8] c"%d calls, %d pages, %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @realigned(i32 inreg %n) noinline "probe-stack"="probe" alignstack(64) {
  %frame = alloca [5000 x i8]
  store volatile i32 %n, ptr %frame
  ret i32 %n
}
define i32 @large(i32 inreg %n) noinline "probe-stack"="probe" {
  %frame = alloca [100000 x i8]
  store volatile i32 %n, ptr %frame
  ret i32 %n
}
define i32 @main() "probe-stack"="probe" {
  %m = call i32 @realigned(i32 inreg 42)
  %n = call i32 @large(i32 inreg %m)
  %calls = load volatile i32, ptr @calls
  %bytes = load volatile i32, ptr @bytes
  %pages = lshr i32 %bytes, 12
  call i32 (ptr, ...) @printf(ptr @format, i32 %calls, i32 %pages, i32 %n)
  ret i32 0
}
