; A division, load or store that the program skips must not be run by hoisting it from a loop or by turning its branch into a select.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 0 1 11 77
; CHECK-NEXT: 1 156 24 3

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [13 x i8] c"%d %d %d %d\0A\00"
@read.only = constant i32 11
@counter = internal global i32 4
declare i32 @printf(ptr, ...)

define i32 @zero_trips(i32 %n, i32 %divisor, ptr %p) noinline {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 1, %entry ], [ %sum.2, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %quotient = sdiv i32 1000, %divisor
  %loaded = load i32, ptr %p
  %mixed = xor i32 %sum, %quotient
  %sum.2 = add i32 %mixed, %loaded
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret i32 %sum
}

; The loop always runs, but its guarded block may not. An odd divisor is not zero, yet it can be -1.
define i32 @guarded_in_loop(i32 %n, i32 %from, i32 %x, i32 %y, ptr %p) noinline {
entry:
  %odd = or i32 %y, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %seen = load i32, ptr %p
  %wanted = icmp sge i32 %i, %from
  br i1 %wanted, label %guarded, label %latch
guarded:
  %quotient = sdiv i32 %x, %odd
  %new = add i32 %seen, %quotient
  store i32 %new, ptr %p
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %seen
}

define i32 @diamonds(ptr %p, i32 %divisor) noinline {
entry:
  %present = icmp ne ptr %p, null
  br i1 %present, label %read, label %middle
read:
  %loaded = load i32, ptr %p
  br label %middle
middle:
  %value = phi i32 [ %loaded, %read ], [ 77, %entry ]
  %usable = icmp ne i32 %divisor, 0
  br i1 %usable, label %divide, label %done
divide:
  %rest = urem i32 %value, %divisor
  br label %done
done:
  %r = phi i32 [ %rest, %divide ], [ %value, %middle ]
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @zero_trips(i32 0, i32 0, ptr null)
  %b = call i32 @guarded_in_loop(i32 5, i32 9, i32 -2147483648, i32 -1, ptr @read.only)
  %c = call i32 @diamonds(ptr null, i32 0)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 0, i32 %a, i32 %b, i32 %c)
  %d = call i32 @zero_trips(i32 3, i32 7, ptr @read.only)
  %e = call i32 @guarded_in_loop(i32 5, i32 2, i32 30, i32 2, ptr @counter)
  %f = call i32 @diamonds(ptr @read.only, i32 4)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 1, i32 %d, i32 %e, i32 %f)
  ret i32 0
}
