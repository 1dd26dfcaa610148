; Under -mregparm the runtime routines take their arguments in registers too.
; RUN: icefold -O2 %s -o - | FileCheck %s

; CHECK-LABEL: clear:
; CHECK-DAG: movl $1000, %ecx
; CHECK-DAG: movl $7, %edx
; CHECK: memset
define void @clear(ptr %to) {
  call void @llvm.memset.p0.i32(ptr %to, i8 7, i32 1000, i1 false)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"NumRegisterParameters", i32 3}
