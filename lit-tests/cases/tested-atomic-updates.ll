; Zig prints its IR after LLVM's code generator has joined atomic updates with the tests of their results.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

@format = private constant [6 x i8] c"%lld\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i64 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}

define i32 @main() {
  %p = alloca i8
  store i8 2, ptr %p
  ; CHECK: 0
  %r0 = call i8 @llvm.x86.atomic.sub.cc.i8(ptr %p, i8 1, i32 4)
  %w0 = zext i8 %r0 to i64
  call void @show(i64 %w0)
  ; CHECK-NEXT: 1
  %r1 = call i8 @llvm.x86.atomic.sub.cc.i8(ptr %p, i8 1, i32 4)
  %w1 = zext i8 %r1 to i64
  call void @show(i64 %w1)
  ; CHECK-NEXT: 1
  %r2 = call i8 @llvm.x86.atomic.add.cc.i8(ptr %p, i8 -1, i32 8)
  %w2 = zext i8 %r2 to i64
  call void @show(i64 %w2)
  ; CHECK-NEXT: 1
  %r3 = call i8 @llvm.x86.atomic.and.cc.i8(ptr %p, i8 127, i32 9)
  %w3 = zext i8 %r3 to i64
  call void @show(i64 %w3)
  ; CHECK-NEXT: 0
  %r4 = call i8 @llvm.x86.atomic.xor.cc.i8(ptr %p, i8 127, i32 5)
  %w4 = zext i8 %r4 to i64
  call void @show(i64 %w4)
  ; CHECK-NEXT: 0
  %r5 = call i8 @llvm.x86.atomic.or.cc.i8(ptr %p, i8 -128, i32 9)
  %w5 = zext i8 %r5 to i64
  call void @show(i64 %w5)
  ret i32 0
}
