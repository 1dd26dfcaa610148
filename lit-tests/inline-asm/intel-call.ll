; A call in Intel syntax whose author chose its registers keeps them all.
; RUN: icefold -O2 %s -o - | FileCheck %s

; CHECK: call g
declare void @g()
define i32 @f(i32 %x) {
  %r = call i32 asm sideeffect inteldialect "call ${1:P}", "=r,i,r,r,r,r,r"(ptr @g, i32 %x, i32 1, i32 2, i32 3, i32 4)
  ret i32 %r
}
