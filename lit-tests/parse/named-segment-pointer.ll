; A name for a pointer type keeps its address space.
; RUN: icefold -O2 %s -o - | FileCheck %s

%again = type %in_gs
%in_gs = type ptr addrspace(256)
%plain = type ptr

; CHECK-LABEL: through_gs:
; CHECK: movl %gs:(
define i32 @through_gs(%again %p) {
  %word = load i32, %again %p
  ret i32 %word
}

; CHECK-LABEL: through_ds:
; CHECK-NOT: %gs
; CHECK: ret
define i32 @through_ds(%plain %p) {
  %word = load i32, %plain %p
  ret i32 %word
}
