; REQUIRES: as
; RUN: icefold %s -o - 2>&1 | FileCheck %s --implicit-check-not=warning

; CHECK:      .globl first
; CHECK-NEXT: .globl second
module asm(target_features: "+sse2", target_cpu: "pentium4")
    ".globl first"
    ".globl second"

@bytes = global [2 x b8] c"ab"

; What -fembed-bitcode adds.
@llvm.embedded.module = private constant [1 x i8] c"x", section ".llvmbc", align 1
@llvm.compiler.used = appending global [1 x ptr] [ptr @llvm.embedded.module], section "llvm.metadata"

; CHECK-LABEL: convert:
; CHECK: cvtsi2sd
define double @convert(i32 %a) nooutline denormal_fpenv(preservesign|ieee) memory(read, target_mem: write) prefalign(32) {
  %v = sitofp fast i32 %a to double
  %w = uitofp nneg nsz i32 %a to double
  ret double %v
}

; CHECK-LABEL: through_bytes:
; CHECK: movl (%e{{..}}), %eax
define ptr @through_bytes(ptr dead_on_return(4) %p) {
  %bits = bitcast ptr %p to b32
  %same = bitcast b32 %bits to ptr
  %v = load b32, ptr %same
  %r = bitcast b32 %v to ptr
  ret ptr %r
}
; CHECK: .section .llvmbc
