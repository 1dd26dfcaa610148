; An operand that may be on the x87 stack, but goes elsewhere, takes no entry and is not popped.
; RUN: icefold -O0 --verify-each %s -o - | FileCheck %s --implicit-check-not=fstp
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s --implicit-check-not=fstp

target triple = "i686-unknown-linux-gnu"

; CHECK-LABEL: in_memory:
; CHECK: # {{[0-9]*}}(%esp)
define void @in_memory(i32 %x) {
  call void asm sideeffect "# $0", "fm"(i32 %x)
  ret void
}

; CHECK-LABEL: constant:
; CHECK: # $3
define void @constant() {
  call void asm sideeffect "# $0", "fi"(i32 3)
  ret void
}

; CHECK-LABEL: beside_a_float:
; CHECK: # $3 %st{{(\(0\))?$}}
; CHECK: fstp
define void @beside_a_float(double %x) {
  call void asm sideeffect "# $0 $1", "fi,f"(i32 3, double %x)
  ret void
}

; CHECK-LABEL: rather_than_mmx:
; CHECK: # %st
; CHECK: fstp
define void @rather_than_mmx(double %x) {
  call void asm sideeffect "# $0", "fy"(double %x)
  ret void
}
