; A musttail call is a jump, whatever legalisation does to its result.
; RUN: icefold -O0 --verify-each %s -o - | FileCheck %s --implicit-check-not=call
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s --implicit-check-not=call

; CHECK: jmp {{.*}}to_half
define half @of_half(half %a) {
  %r = musttail call half @to_half(half %a)
  ret half %r
}

; CHECK: jmp {{.*}}to_extended
define signext i40 @of_extended(i40 signext %a) {
  %r = musttail call signext i40 @to_extended(i40 signext %a)
  ret i40 %r
}

; CHECK: jmp {{.*}}to_pair
define { i64, double } @of_pair(i64 %a) {
  %r = musttail call { i64, double } @to_pair(i64 %a)
  ret { i64, double } %r
}

; CHECK: jmp {{.*}}to_memory
define [1000 x i32] @of_memory() {
  %r = musttail call [1000 x i32] @to_memory()
  ret [1000 x i32] %r
}

declare half @to_half(half)
declare signext i40 @to_extended(i40 signext)
declare { i64, double } @to_pair(i64)
declare [1000 x i32] @to_memory()
