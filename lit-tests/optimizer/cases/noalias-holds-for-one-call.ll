; A noalias parameter is apart from other pointers during one call only, and never from pointers that are based on it.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 53 19683 6 8

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [13 x i8] c"%d %d %d %d\0A\00"
@a = internal global i32 1
@b = internal global i32 2
@row = internal global [6 x i32] [i32 1, i32 0, i32 0, i32 0, i32 0, i32 0]
@stash = internal global ptr null
declare i32 @printf(ptr, ...)

define internal void @grow(ptr noalias %to, ptr noalias %from) {
  %v = load i32, ptr %from
  %w = mul i32 %v, 3
  store i32 %w, ptr %to
  ret void
}

; Called with %p = %s and %q = %r: each call reads what the one before it wrote, and so does the caller.
define i32 @back_and_forth(ptr %p, ptr %q, ptr %r, ptr %s) noinline {
  %before = load i32, ptr %s
  call void @grow(ptr %p, ptr %q)
  call void @grow(ptr %r, ptr %s)
  call void @grow(ptr %p, ptr %q)
  %after = load i32, ptr %s
  %result = sub i32 %after, %before
  ret i32 %result
}

; Called with %source = %base, so the source changes in every turn although its address does not.
define i32 @in_a_loop(ptr %base, ptr %source, i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i32, ptr %base, i32 %i
  call void @grow(ptr %slot, ptr %source)
  call void @grow(ptr %base, ptr %slot)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %result = load i32, ptr %slot
  ret i32 %result
}

define i32 @based_through_select(ptr noalias %p, ptr %other, i1 %choose) noinline {
  %q = select i1 %choose, ptr %p, ptr %other
  store i32 5, ptr %p
  store i32 6, ptr %q
  %result = load i32, ptr %p
  ret i32 %result
}

define i32 @based_through_memory(ptr noalias %p) noinline {
  store volatile ptr %p, ptr @stash
  %q = load volatile ptr, ptr @stash
  store i32 7, ptr %p
  store i32 8, ptr %q
  %result = load i32, ptr %p
  ret i32 %result
}

define i32 @main(i32 %argc) {
  %yes = icmp sgt i32 %argc, 0
  %n = select i1 %yes, i32 6, i32 2
  %r1 = call i32 @back_and_forth(ptr @a, ptr @b, ptr @b, ptr @a)
  %r2 = call i32 @in_a_loop(ptr @row, ptr @row, i32 %n)
  %r3 = call i32 @based_through_select(ptr @a, ptr @b, i1 %yes)
  %r4 = call i32 @based_through_memory(ptr @a)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r1, i32 %r2, i32 %r3, i32 %r4)
  ret i32 0
}
