; What LLVM 23 writes anew. tests/readers compares its text with its bitcode.
;
; RUN: icefold %s -o - | FileCheck %s

; Only nneg allows a signed conversion, and it shares a field with the fast-math flags.
; CHECK-LABEL: unsigned:
; CHECK-NOT:   cvtsi2ss
; CHECK-LABEL: signed:
; CHECK:       cvtsi2ss
define float @unsigned(i32 %x) {
  %result = uitofp nnan i32 %x to float
  ret float %result
}

define float @signed(i32 %x) {
  %result = uitofp fast nneg i32 %x to float
  ret float %result
}

define ptr @bytes(ptr %p) {
  %held = bitcast ptr %p to b32
  store b8 7, ptr %p
  %old = atomicrmw elementwise add ptr %p, <2 x i32> splat (i32 1) monotonic, align 8
  %back = bitcast b32 %held to ptr
  ret ptr %back
}

@integers = global <2 x i128> splat (i128 -5)
@quads = global <2 x fp128> splat (fp128 1.0)
@extended = global <2 x x86_fp80> splat (x86_fp80 1.5)
@string = global [2 x b8] [b8 1, b8 2]
