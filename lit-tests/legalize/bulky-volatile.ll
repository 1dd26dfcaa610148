; A volatile access to a large aggregate touches each member.
; RUN: icefold %s -o - | FileCheck %s
; RUN: icefold -O0 %s -o - | FileCheck %s

@device = external dso_local global [65 x i32]

; CHECK-LABEL: to_device:
; CHECK-NOT: call
; CHECK: movl {{.*}}, device+256
define void @to_device(ptr %from) {
  %value = load [65 x i32], ptr %from
  store volatile [65 x i32] %value, ptr @device
  ret void
}

; CHECK-LABEL: unused:
; CHECK: movl device+256, %
define void @unused() {
  load volatile [65 x i32], ptr @device
  ret void
}
