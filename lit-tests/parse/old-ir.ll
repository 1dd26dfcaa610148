; What llc still upgrades: memset with an alignment, and a data layout that does not align i128.
; RUN: icefold -O0 -filetype=exe %s -o %t && exits 0 %t
; RUN: icefold -O2 %s -o - | FileCheck %s
target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i32, i1)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)

; CHECK-LABEL: second:
; CHECK: movl 20(%esp), %eax
define i32 @second(i32 %a, i128 %b) {
  %low = trunc i128 %b to i32
  ret i32 %low
}

define i32 @main() {
  %a = alloca i32
  store i32 -1, i32* %a
  %bytes = bitcast i32* %a to i8*
  call void @llvm.memset.p0i8.i32(i8* %bytes, i8 0, i32 4, i32 4, i1 false)
  %v = load i32, i32* %a
  ret i32 %v
}
