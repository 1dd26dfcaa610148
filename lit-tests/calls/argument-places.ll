; Where arguments lie, as llc has it. The first stack argument is at 4(%esp).
; RUN: icefold -O2 %s -o - | FileCheck %s
target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

; CHECK-LABEL: stack_alignment:
; CHECK: {{20|0x14}}(%esp), %eax
define i32 @stack_alignment(ptr byval(i32) alignstack(16) %x, ptr byval(i32) alignstack(16) align 4 %y) {
  %v = load i32, ptr %y
  ret i32 %v
}

; CHECK-LABEL: lower_stack_alignment:
; CHECK: 8(%esp), %eax
define i32 @lower_stack_alignment(i32 %x, ptr byval(i32) alignstack(4) align 16 %y) {
  %v = load i32, ptr %y
  ret i32 %v
}

; CHECK-LABEL: not_by_value:
; CHECK: 8(%esp), %eax
define i32 @not_by_value(i32 %x, i32 alignstack(16) %y) {
  ret i32 %y
}

; The data layout is one from before i128 was aligned.
; CHECK-LABEL: wide:
; CHECK: {{20|0x14}}(%esp), %eax
define i32 @wide(i32 %a, i128 %b) {
  %t = trunc i128 %b to i32
  ret i32 %t
}
