; AddressSanitizer asks how far above esp the latest alloca lies.
; RUN: icefold -O2 %s -o - | FileCheck %s
; CHECK: xorl %eax, %eax
target triple = "i686-unknown-linux-gnu"
define i32 @f() {
  %r = call i32 @llvm.get.dynamic.area.offset.i32()
  ret i32 %r
}
