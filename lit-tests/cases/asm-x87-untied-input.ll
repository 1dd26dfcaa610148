; An output in {st} replaces an input in {st}, so the x87 stack neither faults nor moves.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 3.000000 0 top=0

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [14 x i8] c"%f %d top=%d\0A\00"
@v = global double 9.0
declare i32 @printf(ptr, ...)
define internal void @root() noinline {
  %v = load volatile double, ptr @v
  %r = call double asm sideeffect "fsqrt", "={st},{st},~{dirflag},~{fpsr},~{flags}"(double %v)
  store volatile double %r, ptr @v
  ret void
}
define i32 @main() {
  call void @root()
  %sw = call i16 asm sideeffect "fnstsw $0", "={ax}"()
  %r = load volatile double, ptr @v
  %w = zext i16 %sw to i32
  %faults = and i32 %w, 65
  %s = lshr i32 %w, 11
  %top = and i32 %s, 7
  call i32 (ptr, ...) @printf(ptr @fmt, double %r, i32 %faults, i32 %top)
  ret i32 0
}
