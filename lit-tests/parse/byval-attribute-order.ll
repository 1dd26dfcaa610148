; A stated alignment holds against that of the type, on either side of byval.
; RUN: icefold -O2 %s -o - | FileCheck %s
; RUN: icefold -O2 --disable=fast-path %s -o - | FileCheck %s

; CHECK-LABEL: before:
; CHECK: movl 24(%esp), %eax
define i32 @before(i32 %a, ptr align 1 byval(<4 x i32>) %copy, i32 %b) {
  ret i32 %b
}

; CHECK-LABEL: after:
; CHECK: movl 24(%esp), %eax
define i32 @after(i32 %a, ptr byval(<4 x i32>) align 1 %copy, i32 %b) {
  ret i32 %b
}
