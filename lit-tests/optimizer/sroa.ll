; A struct that is accessed at constant offsets, copied and filled becomes values.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=sroa --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @copied(
; OFF: @llvm.memcpy

; CHECK-LABEL: @copied(
; CHECK-NOT: {{load|store|call}}
; CHECK: ret i32 %x
define i32 @copied(i32 %x) {
  %a = alloca [10 x i32]
  %b = alloca [10 x i32]
  call void @llvm.memset.p0.i32(ptr %a, i8 0, i32 40, i1 false)
  %field = getelementptr i32, ptr %a, i32 1
  store i32 %x, ptr %field
  call void @llvm.memcpy.p0.p0.i32(ptr %b, ptr %a, i32 12, i1 false)
  %first = load i32, ptr %b
  %other = getelementptr i32, ptr %b, i32 1
  %second = load i32, ptr %other
  %sum = add i32 %first, %second
  ret i32 %sum
}

; The address of one slot is held in another.
; CHECK-LABEL: @held(
; CHECK-NOT: {{load|store}}
; CHECK: ret i32 %x
define i32 @held(i32 %x) {
  %value = alloca i32
  %pointer = alloca ptr
  store ptr %value, ptr %pointer
  %p = load ptr, ptr %pointer
  store i32 %x, ptr %p
  %r = load i32, ptr %value
  ret i32 %r
}

; CHECK-LABEL: @union(
; CHECK-NOT: {{load|store}}
; CHECK: bitcast double %x to i64
define i32 @union(double %x) {
  %u = alloca double
  store double %x, ptr %u
  %upper = getelementptr i32, ptr %u, i32 1
  %r = load i32, ptr %upper
  ret i32 %r
}

; CHECK-LABEL: @indexed(
; CHECK: store i32 5
; CHECK: load i32
define i32 @indexed(i32 %i) {
  %array = alloca [2 x i32]
  store i32 5, ptr %array
  %element = getelementptr i32, ptr %array, i32 %i
  %r = load i32, ptr %element
  ret i32 %r
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
