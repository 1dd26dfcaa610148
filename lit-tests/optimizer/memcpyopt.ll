; Bytes are read where they came from, and not from a copy.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=memcpyopt --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

@wide = private constant [12 x i8] c"abcdefghijkl", align 1

; OFF-LABEL: @look_up(
; OFF: memcpy

; CHECK-LABEL: @look_up(
; CHECK-NOT: memcpy
; CHECK: @wide
define i8 @look_up(i32 %i) {
  %copy = alloca [12 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr @wide, i32 12, i1 false)
  %at = getelementptr i8, ptr %copy, i32 %i
  %byte = load i8, ptr %at
  ret i8 %byte
}

; CHECK-LABEL: @written(
; CHECK: memcpy
define i8 @written(i32 %i) {
  %copy = alloca [12 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr @wide, i32 12, i1 false)
  %at = getelementptr i8, ptr %copy, i32 %i
  store i8 0, ptr %at
  %byte = load i8, ptr %copy
  ret i8 %byte
}

; CHECK-LABEL: @lent(
; CHECK: memcpy
define void @lent() {
  %copy = alloca [12 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr @wide, i32 12, i1 false)
  call void @use(ptr nocapture %copy)
  ret void
}

; The copy has an address of its own.
; CHECK-LABEL: @compared(
; CHECK: memcpy
define i1 @compared(ptr %p) {
  %copy = alloca [12 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr @wide, i32 12, i1 false)
  call void @use(ptr nocapture readonly %copy)
  %same = icmp eq ptr %copy, %p
  ret i1 %same
}

; CHECK-LABEL: @more_aligned(
; CHECK: memcpy
define void @more_aligned() {
  %copy = alloca [12 x i8], align 16
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr @wide, i32 12, i1 false)
  call void @use(ptr nocapture readonly %copy)
  ret void
}

; CHECK-LABEL: @moved_twice(
; CHECK: memcpy
; CHECK-NEXT: ret
define void @moved_twice(ptr noalias %to, ptr %from) {
  %copy = alloca [400 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %from, i32 400, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %copy, i32 400, i1 false)
  ret void
}

; CHECK-LABEL: @may_overlap(
; CHECK: memcpy
; CHECK: memcpy
define void @may_overlap(ptr %to, ptr %from) {
  %copy = alloca [400 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %from, i32 400, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %copy, i32 400, i1 false)
  ret void
}

; CHECK-LABEL: @source_changes(
; CHECK: memcpy
; CHECK: memcpy
define void @source_changes(ptr noalias %to, ptr %from) {
  %copy = alloca [400 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %from, i32 400, i1 false)
  store i8 0, ptr %from
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %copy, i32 400, i1 false)
  ret void
}

; CHECK-LABEL: @source_is_freed(
; CHECK: memcpy
; CHECK: memcpy
define void @source_is_freed(ptr noalias %to, i32 %size) {
  %copy = alloca [400 x i8]
  %top = call ptr @llvm.stacksave.p0()
  %from = alloca i8, i32 %size
  call void @use(ptr nocapture %from)
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %from, i32 400, i1 false)
  call void @llvm.stackrestore.p0(ptr %top)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %copy, i32 400, i1 false)
  ret void
}

declare void @use(ptr)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
