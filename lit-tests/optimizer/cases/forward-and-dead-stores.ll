; A load takes an earlier value only if nothing between can write any of its bytes, and a store is dead only if nothing can read any of them.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: ff223344 109 11 22 2 5 6

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [22 x i8] c"%x %x %x %x %x %x %x\0A\00"
@cell = internal global [2 x i32] zeroinitializer
@stash = internal global ptr null
declare i32 @printf(ptr, ...)

define i32 @bytes_overlap(ptr %p, i32 %x) noinline {
  %p.3 = getelementptr inbounds i8, ptr %p, i32 3
  store i32 %x, ptr %p
  store i16 -1, ptr %p.3, align 1
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @char_aliases_int(ptr %p, ptr %q) noinline {
  store i32 256, ptr %p, !tbaa !3
  store i8 9, ptr %q, !tbaa !4
  %r = load i32, ptr %p, !tbaa !3
  ret i32 %r
}
define i32 @read_between_stores(ptr %p, ptr %q) noinline {
  store i32 17, ptr %p
  %r = load i32, ptr %q
  store i32 34, ptr %p
  ret i32 %r
}
define void @restores_old_value(ptr %p, ptr %q) noinline {
  %old = load i32, ptr %p
  store i32 99, ptr %q
  store i32 %old, ptr %p
  ret void
}
define i32 @store_on_one_path(ptr %p, ptr %q, i1 %c) noinline {
entry:
  store i32 1, ptr %p
  br i1 %c, label %side, label %join
side:
  store i32 2, ptr %q
  br label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
}

define internal void @remember(ptr %p) noinline {
  store ptr %p, ptr @stash
  ret void
}
define internal i32 @exchange_remembered(i32 %new) noinline {
  %p = load ptr, ptr @stash
  %old = load i32, ptr %p
  store i32 %new, ptr %p
  ret i32 %old
}

define i32 @main(i32 %argc) {
  %local = alloca i32
  %yes = icmp sgt i32 %argc, 0
  %r1 = call i32 @bytes_overlap(ptr @cell, i32 u0x11223344)
  %r2 = call i32 @char_aliases_int(ptr @cell, ptr @cell)
  %r3 = call i32 @read_between_stores(ptr @cell, ptr @cell)
  call void @restores_old_value(ptr @cell, ptr @cell)
  %r4 = load i32, ptr @cell
  %r5 = call i32 @store_on_one_path(ptr @cell, ptr @cell, i1 %yes)
  ; Once it has escaped, %local is read and written by a call that does not name it.
  call void @remember(ptr %local)
  store i32 5, ptr %local
  %r6 = call i32 @exchange_remembered(i32 6)
  %r7 = load i32, ptr %local
  store i32 0, ptr %local
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r1, i32 %r2, i32 %r3, i32 %r4, i32 %r5, i32 %r6, i32 %r7)
  ret i32 0
}

!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!1, !1, i64 0}
