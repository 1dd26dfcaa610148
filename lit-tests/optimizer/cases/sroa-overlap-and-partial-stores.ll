; Splitting an alloca keeps every byte: an overlapping move reads before it writes, a narrow store changes only its bytes, and a copy includes padding.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 03020100 03020100 07060504
; CHECK-NEXT: 06050403 07090807 0b0a0908
; CHECK-NEXT: 03028000 ee060504 0b0aeeee
; CHECK-NEXT: 05040100 09080706 0b0a0b0a
; CHECK-NEXT: 03020100 ffffffff 0b0a0908
; CHECK-NEXT: 03020100 03020155 07060504

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

%triple = type { i32, i32, i32 }
%padded = type { i8, i32 }
@fmt = private constant [16 x i8] c"%08x %08x %08x\0A\00"
@input = internal global [3 x i32] [i32 u0x03020100, i32 u0x07060504, i32 u0x0b0a0908]
declare i32 @printf(ptr, ...)

define internal void @fill(ptr %s) alwaysinline {
  %a = load volatile i32, ptr @input
  %b = load volatile i32, ptr getelementptr (i32, ptr @input, i32 1)
  %c = load volatile i32, ptr getelementptr (i32, ptr @input, i32 2)
  %s.b = getelementptr inbounds %triple, ptr %s, i32 0, i32 1
  %s.c = getelementptr inbounds %triple, ptr %s, i32 0, i32 2
  store i32 %a, ptr %s
  store i32 %b, ptr %s.b
  store i32 %c, ptr %s.c
  ret void
}
define internal void @show(ptr %s) alwaysinline {
  %s.b = getelementptr inbounds %triple, ptr %s, i32 0, i32 1
  %s.c = getelementptr inbounds %triple, ptr %s, i32 0, i32 2
  %a = load i32, ptr %s
  %b = load i32, ptr %s.b
  %c = load i32, ptr %s.c
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %a, i32 %b, i32 %c)
  ret void
}

define i32 @main(i32 %argc) {
  %up = alloca %triple
  %down = alloca %triple
  %narrow = alloca %triple
  %across = alloca %triple
  %indexed = alloca %triple
  %outer = alloca %triple
  %middle = alloca %padded

  call void @fill(ptr %up)
  %up.4 = getelementptr inbounds i8, ptr %up, i32 4
  call void @llvm.memmove.p0.p0.i32(ptr %up.4, ptr %up, i32 8, i1 false)
  call void @show(ptr %up)

  call void @fill(ptr %down)
  %down.3 = getelementptr inbounds i8, ptr %down, i32 3
  call void @llvm.memmove.p0.p0.i32(ptr %down, ptr %down.3, i32 7, i1 false)
  call void @show(ptr %down)

  call void @fill(ptr %narrow)
  %narrow.1 = getelementptr inbounds i8, ptr %narrow, i32 1
  %narrow.7 = getelementptr inbounds i8, ptr %narrow, i32 7
  store i8 -128, ptr %narrow.1
  call void @llvm.memset.p0.i32(ptr %narrow.7, i8 -18, i32 3, i1 false)
  call void @show(ptr %narrow)

  call void @fill(ptr %across)
  %across.2 = getelementptr inbounds i8, ptr %across, i32 2
  %across.4 = getelementptr inbounds i8, ptr %across, i32 4
  %wide = load i64, ptr %across.4, align 4
  store i64 %wide, ptr %across.2, align 2
  call void @show(ptr %across)

  call void @fill(ptr %indexed)
  %element = getelementptr inbounds i32, ptr %indexed, i32 %argc
  store i32 -1, ptr %element
  call void @show(ptr %indexed)

  call void @fill(ptr %outer)
  call void @llvm.memcpy.p0.p0.i32(ptr %middle, ptr %outer, i32 8, i1 false)
  store i8 85, ptr %middle
  %outer.4 = getelementptr inbounds i8, ptr %outer, i32 4
  call void @llvm.memcpy.p0.p0.i32(ptr %outer.4, ptr %middle, i32 8, i1 false)
  call void @show(ptr %outer)
  ret i32 0
}
