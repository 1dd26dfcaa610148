; The comi intrinsics raise FE_INVALID for a quiet NaN.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 1

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
@v = global <2 x double> <double 0x7FF8000000000000, double 0.0>
@sink = global i32 0
declare i32 @printf(ptr, ...)
declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)
define internal void @cmp() noinline {
  %v = load volatile <2 x double>, ptr @v
  %c = call i32 @llvm.x86.sse2.comilt.sd(<2 x double> %v, <2 x double> zeroinitializer)
  store volatile i32 %c, ptr @sink
  ret void
}
define i32 @main() {
  call i32 @feclearexcept(i32 61)
  call void @cmp()
  %e = call i32 @fetestexcept(i32 1)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %e)
  ret i32 0
}
