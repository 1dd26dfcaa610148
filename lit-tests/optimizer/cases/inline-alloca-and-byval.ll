; An inlined call still frees its allocas when it returns, and still works on its own copy of each byval argument.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 900000 17 17 1 7 7

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

%pair = type { i32, i32 }
@fmt = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"
@size = internal global i32 65536
@seven = internal global i32 7
@sink = internal global ptr null
@shared = internal global %pair { i32 1, i32 2 }
declare i32 @printf(ptr, ...)

define internal i32 @touch(ptr %p, i32 %v) noinline {
  store volatile ptr %p, ptr @sink
  store volatile i32 %v, ptr %p
  %r = load volatile i32, ptr %p
  ret i32 %r
}
define internal i32 @variable_buffer(i32 %bytes, i32 %v) alwaysinline {
  %buffer = alloca i8, i32 %bytes, align 4
  %r = call i32 @touch(ptr %buffer, i32 %v)
  ret i32 %r
}
define internal i32 @fixed_buffer(i32 %v) {
  %buffer = alloca [128 x i32]
  %r = call i32 @touch(ptr %buffer, i32 %v)
  ret i32 %r
}

; Kept until the loop ends, either buffer would need more than 100 MB of stack.
define i32 @many_calls(i32 %bytes) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.2, %loop ]
  %a = call i32 @variable_buffer(i32 %bytes, i32 1)
  %b = call i32 @fixed_buffer(i32 2)
  %sum.1 = add i32 %sum, %a
  %sum.2 = add i32 %sum.1, %b
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 300000
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum.2
}

define internal i32 @writes_its_copy(ptr byval(%pair) align 4 %p) {
  %old = load i32, ptr %p
  %new = add i32 %old, 10
  store i32 %new, ptr %p
  %r = load i32, ptr %p
  ret i32 %r
}
; The copy is only read, but the original changes meanwhile.
define internal i32 @writes_the_original(ptr readonly byval(%pair) align 4 %p) {
  store i32 50, ptr @shared
  %r = load i32, ptr %p
  ret i32 %r
}
define internal i32 @two_copies(ptr byval(%pair) align 4 %p, ptr byval(%pair) align 4 %q) {
  store i32 -1, ptr %p
  %r = load i32, ptr %q
  ret i32 %r
}

define i32 @main() {
  %local = alloca %pair, align 4
  %bytes = load volatile i32, ptr @size
  %x = load volatile i32, ptr @seven
  %sum = call i32 @many_calls(i32 %bytes)
  store %pair zeroinitializer, ptr %local
  store i32 %x, ptr %local
  %once = call i32 @writes_its_copy(ptr byval(%pair) align 4 %local)
  %twice = call i32 @writes_its_copy(ptr byval(%pair) align 4 %local)
  %before = call i32 @writes_the_original(ptr byval(%pair) align 4 @shared)
  %other = call i32 @two_copies(ptr byval(%pair) align 4 %local, ptr byval(%pair) align 4 %local)
  %after = load i32, ptr %local
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %sum, i32 %once, i32 %twice, i32 %before, i32 %other, i32 %after)
  ret i32 0
}
