; An induction variable without nsw or nuw wraps at its own width, and a rotated loop runs its header as often as before and leaves with the header's values.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 18 2 13 12 1
; CHECK-NEXT: 369 13 13 21 2
; CHECK-NEXT: -384 1 13 12 5

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [16 x i8] c"%d %d %d %d %d\0A\00"
@tests = internal global i32 0
declare i32 @printf(ptr, ...)

; The extended counter is no induction variable of its own: it jumps from 127 to -128.
define i32 @narrow_counter(i8 %from, i8 %to) noinline {
entry:
  br label %loop
loop:
  %i = phi i8 [ %from, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.2, %loop ]
  %wide = sext i8 %i to i32
  %scaled = mul nsw i32 %wide, 3
  %sum.2 = add nsw i32 %sum, %scaled
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, %to
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum.2
}

; The step passes over the limit and wraps, so the count is not (limit - start) / step.
define internal i32 @steps_over_limit(i32 %limit) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %count.2, %loop ]
  %count.2 = add i32 %count, 1
  %next = add i32 %i, u0x30000000
  %more = icmp slt i32 %next, %limit
  br i1 %more, label %loop, label %done
done:
  ret i32 %count.2
}

; The header has an effect, its phis exchange their values, and one of its results is used after the loop.
define i32 @busy_header(i32 %n, i32 %x, i32 %y) noinline {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %a = phi i32 [ %x, %entry ], [ %b, %body ]
  %b = phi i32 [ %y, %entry ], [ %a, %body ]
  %old = load i32, ptr @tests
  %new = add i32 %old, 1
  store i32 %new, ptr @tests
  %tens = mul i32 %a, 10
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %test
done:
  %r = add i32 %tens, %b
  ret i32 %r
}

define void @row(i8 %from, i8 %to, i32 %limit, i32 %n) noinline {
  store i32 0, ptr @tests
  %sum = call i32 @narrow_counter(i8 %from, i8 %to)
  %count = call i32 @steps_over_limit(i32 %limit)
  %known = call i32 @steps_over_limit(i32 u0x68000000)
  %pair = call i32 @busy_header(i32 %n, i32 1, i32 2)
  %tested = load i32, ptr @tests
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %sum, i32 %count, i32 %known, i32 %pair, i32 %tested)
  ret void
}

define i32 @main() {
  call void @row(i8 1, i8 4, i32 u0x60000000, i32 0)
  call void @row(i8 125, i8 -126, i32 u0x60000001, i32 1)
  call void @row(i8 9, i8 9, i32 -5, i32 4)
  ret i32 0
}
