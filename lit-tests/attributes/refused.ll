; What would change the code, and is not implemented, is an error that names it.
; RUN: split-file %s . && for file in 1 2 3 4 5; do exits 1 icefold $file.ll; done 2>&1 | FileCheck %s
; RUN: icefold declared.ll

; CHECK: 1.ll:1:18: error: the attribute 'safestack' is not supported
; CHECK: 2.ll:2:30: error: the attribute 'no_callee_saved_registers' is not supported
; CHECK: 3.ll:1:30: error: the attribute 'trap-func-name' is not supported
; CHECK: 4.ll:1:18: error: the metadata 'pcsections' is not supported
; CHECK: 5.ll:2:{{.*}} the module flag 'kcfi' is not supported

;--- 1.ll
define void @f() safestack { ret void }
;--- 2.ll
declare void @g() "no_callee_saved_registers"
define void @f() { call void @g() ret void }
;--- 3.ll
define void @f() { call void @llvm.trap() "trap-func-name"="stop" unreachable }
;--- 4.ll
define void @f() !pcsections !{} { ret void }
;--- 5.ll
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"kcfi", i32 1}
;--- declared.ll
declare void @g() safestack
define void @f() { call void @g() "trap-func-name"="stop" ret void }
