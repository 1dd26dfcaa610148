; With no unit for a format, libgcc computes, and a float travels as an integer does.
; RUN: icefold -O2 --verify-each -mattr=+soft-float %s -o - | FileCheck %s --implicit-check-not=xmm --implicit-check-not=fld
; RUN: icefold -O0 --verify-each -mcpu=i486 -mattr=-x87 %s -o - | FileCheck %s --implicit-check-not=xmm --implicit-check-not=fld
; RUN: icefold -O2 --verify-each -mattr=+sse2,-x87 %s -o - | FileCheck %s --check-prefix=SSE --implicit-check-not=fld --implicit-check-not=fild

target triple = "i686-unknown-linux-gnu"

; CHECK-LABEL: mix:
; CHECK: __extendsfdf2
; CHECK: __floatundidf
; CHECK: __muldf3
; CHECK: __ltdf2
; CHECK: __fixdfdi
; CHECK: __floatdidf
; SSE-LABEL: mix:
; SSE-NOT: call
; SSE: mulsd
; SSE-NOT: call
; SSE: movd {{.*}}, %edx
define double @mix(float %a, i64 %b) {
  %wide = fpext float %a to double
  %number = uitofp i64 %b to double
  %product = fmul double %wide, %number
  %less = fcmp olt double %product, 1.0
  %chosen = select i1 %less, double %wide, double %product
  %whole = fptosi double %chosen to i64
  %back = sitofp i64 %whole to double
  ret double %back
}

; CHECK-LABEL: one:
; CHECK: movl $1065353216, %eax
define float @one() {
  ret float 1.0
}
