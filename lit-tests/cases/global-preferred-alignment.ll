; A variable that states no alignment gets its preferred one, on which LLVM's optimiser counts.

; REQUIRES: libc
; RUN: icefold -O0 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -relocation-model=pic %s -o %t.s && %cc %t.s -o %t && %t | FileCheck --match-full-lines %s
; CHECK: 5

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
@pad = global i32 1, align 16
@a = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8]
declare i32 @printf(ptr, ...)
define internal i32 @sum(<4 x i32> %k) noinline {
  %v = load <4 x i32>, ptr @a, align 16
  %w = add <4 x i32> %k, %v
  %e = extractelement <4 x i32> %w, i32 3
  ret i32 %e
}
define i32 @main() {
  %v = call i32 @sum(<4 x i32> splat (i32 1))
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %v)
  ret i32 0
}
