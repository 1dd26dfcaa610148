; A section keeps its alignment when assembly text comes back to it.
; REQUIRES: i686-w64-mingw32-as, llvm-readobj-22
; RUN: icefold %s -o %t.s && i686-w64-mingw32-as %t.s -o %t.o && llvm-readobj-22 -S %t.o | FileCheck %s

; CHECK: Name: .rdata
; CHECK-NOT: Name:
; CHECK: IMAGE_SCN_ALIGN_64BYTES

target triple = "i686-w64-windows-gnu"

@wide = constant i32 1, align 64
@between = global i32 2
@narrow = constant i8 3
