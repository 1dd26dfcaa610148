; When two operations become one, only the flags that both had remain, and a rule that needs a flag is not applied without it.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 1 -1 12 6 1 2 0 0
; CHECK-NEXT: 1 247 0 -9 -2 -1 1 1
; CHECK-NEXT: 0 255 0 -1 536870911 3 1 0
; CHECK-NEXT: 1 0 0 0 -536870912 0 1 0
; CHECK-NEXT: 1 35 0 -1073741533 268435528 3 0 0

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [25 x i8] c"%d %d %d %d %d %d %d %d\0A\00"
@sink = global i32 0
declare i32 @printf(ptr, ...)

; The flagged sum dominates its plain twin, and is discarded whenever it is poison.
define i32 @dominating_twin(i32 %x) noinline {
  %flagged = add nsw i32 %x, 1
  %safe = icmp ne i32 %x, 2147483647
  %kept = select i1 %safe, i32 %flagged, i32 0
  store i32 %kept, ptr @sink
  %plain = add i32 %x, 1
  %grew = icmp sgt i32 %plain, %x
  %r = zext i1 %grew to i32
  ret i32 %r
}

; Both arms begin with the same shift, which tempts the compiler to hoist it.
define i32 @common_to_both_arms(i32 %x) noinline {
entry:
  %small = icmp ult i32 %x, 256
  br i1 %small, label %fits, label %any
fits:
  %flagged = shl nuw i32 %x, 24
  store i32 %flagged, ptr @sink
  ret i32 -1
any:
  %plain = shl i32 %x, 24
  %back = lshr i32 %plain, 24
  ret i32 %back
}

; The callee's flag is true only under its own test.
define internal i32 @double_if_small(i32 %x) {
entry:
  %small = icmp ult i32 %x, 1000
  br i1 %small, label %multiply, label %done
multiply:
  %flagged = mul nsw i32 %x, 2
  br label %done
done:
  %r = phi i32 [ %flagged, %multiply ], [ 0, %entry ]
  ret i32 %r
}

define void @row(i32 %x) noinline {
  %r1 = call i32 @dominating_twin(i32 %x)
  %r2 = call i32 @common_to_both_arms(i32 %x)
  %r3 = call i32 @double_if_small(i32 %x)
  %doubled = mul i32 %x, 2
  %r4 = sdiv i32 %doubled, 2
  %r5 = sdiv i32 %x, 4
  %r6 = srem i32 %x, 4
  %moved = add i32 %x, 10
  %below = icmp slt i32 %moved, 3
  %r7 = zext i1 %below to i32
  %negated = sub i32 0, %x
  %positive = icmp sgt i32 %negated, 0
  %r8 = zext i1 %positive to i32
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r1, i32 %r2, i32 %r3, i32 %r4, i32 %r5, i32 %r6, i32 %r7, i32 %r8)
  ret void
}

define i32 @main() {
  call void @row(i32 6)
  call void @row(i32 -9)
  call void @row(i32 2147483647)
  call void @row(i32 -2147483648)
  call void @row(i32 u0x40000123)
  ret i32 0
}
