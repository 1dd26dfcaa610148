; RUN: split-file %s %t
; RUN: not icefold -mtriple=i686-linux-gnu -mattr=-x87 %t/x87.ll -o - 2>&1 | FileCheck %s --check-prefix=X87
; RUN: not icefold -mtriple=i686-linux-gnu -mcpu=i686 %t/sse.ll -o - 2>&1 | FileCheck %s --check-prefix=SSE
; RUN: not icefold -mtriple=i686-linux-gnu -mattr=+soft-float %t/sse.ll -o - 2>&1 | FileCheck %s --check-prefix=SSE
; RUN: not icefold -mtriple=i686-linux-gnu %t/struct.ll -o - 2>&1 | FileCheck %s --check-prefix=ADDRESS
; RUN: not icefold -mtriple=i686-linux-gnu %t/vector.ll -o - 2>&1 | FileCheck %s --check-prefix=ADDRESS

; X87: x87.ll:2:{{[0-9]+}}: error: an operand on the x87 stack, which this processor lacks, is not supported
; SSE: sse.ll:2:{{[0-9]+}}: error: a float in an SSE register that this processor lacks is not supported
; ADDRESS: .ll:2:{{[0-9]+}}: error: an operand is too large for a register

;--- x87.ll
define void @f(double %x) {
  call void asm sideeffect "# $0", "f"(double %x)
  ret void
}
;--- sse.ll
define void @f(double %x) {
  call void asm sideeffect "# $0", "x"(double %x)
  ret void
}
;--- struct.ll
define void @f({ i32, i32 } %x) {
  call void asm sideeffect "# $0", "p"({ i32, i32 } %x)
  ret void
}
;--- vector.ll
define void @f(<512 x i32> %x) {
  call void asm sideeffect "# $0", "p"(<512 x i32> %x)
  ret void
}
