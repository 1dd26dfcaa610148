; A call whose vector result (xmm0) is returned as a float or a double (st0) is no jump.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 2.5
; CHECK-NEXT: 3.5

target triple = "i686-unknown-linux-gnu"

@fmt = private constant [4 x i8] c"%g\0A\00"
declare i32 @printf(ptr, ...)

define internal <4 x float> @floats() noinline {
  ret <4 x float> <float 2.5, float 1.0, float 1.0, float 1.0>
}
define internal <2 x double> @doubles() noinline {
  ret <2 x double> <double 3.5, double 1.0>
}
define internal float @first_float() noinline {
  %v = tail call <4 x float> @floats()
  %x = extractelement <4 x float> %v, i32 0
  ret float %x
}
define internal double @first_double() noinline {
  %v = tail call <2 x double> @doubles()
  %x = extractelement <2 x double> %v, i32 0
  ret double %x
}
define i32 @main() {
  %f = call float @first_float()
  %wide = fpext float %f to double
  call i32 (ptr, ...) @printf(ptr @fmt, double %wide)
  %d = call double @first_double()
  call i32 (ptr, ...) @printf(ptr @fmt, double %d)
  ret i32 0
}
