; "no-builtin-NAME" keeps the calls to that one function.
; RUN: icefold -O2 %s -o - | FileCheck %s
declare double @sqrt(double)
declare float @sqrtf(float)

; CHECK-LABEL: f:
; CHECK-NOT: sqrtsd
; CHECK: call{{.*}} sqrt
; CHECK: sqrtss
define float @f(double %a) "no-builtin-sqrt" {
  %wide = call double @sqrt(double %a)
  %narrow = fptrunc double %wide to float
  %root = call float @sqrtf(float %narrow)
  ret float %root
}
