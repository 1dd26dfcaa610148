; Fixed-point products round down, and wrap or saturate. Zig writes `*|` as one.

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
  ; CHECK: -2
  %r0 = call i8 @llvm.smul.fix.i8(i8 -3, i8 1, i32 1)
  %w0 = sext i8 %r0 to i64
  call void @show(i64 %w0)
  ; CHECK-NEXT: 156
  %r1 = call i8 @llvm.umul.fix.i8(i8 200, i8 200, i32 8)
  %w1 = zext i8 %r1 to i64
  call void @show(i64 %w1)
  ; CHECK-NEXT: 44
  %r2 = call i8 @llvm.smul.fix.i8(i8 100, i8 3, i32 0)
  %w2 = sext i8 %r2 to i64
  call void @show(i64 %w2)
  ; CHECK-NEXT: 127
  %r3 = call i8 @llvm.smul.fix.sat.i8(i8 100, i8 3, i32 0)
  %w3 = sext i8 %r3 to i64
  call void @show(i64 %w3)
  ; CHECK-NEXT: -128
  %r4 = call i8 @llvm.smul.fix.sat.i8(i8 100, i8 -3, i32 0)
  %w4 = sext i8 %r4 to i64
  call void @show(i64 %w4)
  ; CHECK-NEXT: -42
  %r5 = call i32 @llvm.smul.fix.sat.i32(i32 -6, i32 7, i32 0)
  %w5 = sext i32 %r5 to i64
  call void @show(i64 %w5)
  ; CHECK-NEXT: 4294967295
  %r6 = call i32 @llvm.umul.fix.sat.i32(i32 65536, i32 65536, i32 0)
  %w6 = zext i32 %r6 to i64
  call void @show(i64 %w6)
  ; CHECK-NEXT: 2147483648
  %r7 = call i32 @llvm.umul.fix.sat.i32(i32 65536, i32 65536, i32 1)
  %w7 = zext i32 %r7 to i64
  call void @show(i64 %w7)
  ; CHECK-NEXT: -9223372036854775808
  %v = call <2 x i64> @llvm.smul.fix.sat.v2i64(<2 x i64> <i64 1, i64 -4294967296>, <2 x i64> splat (i64 4294967296), i32 0)
  %lane = extractelement <2 x i64> %v, i32 1
  call void @show(i64 %lane)
  ret i32 0
}
