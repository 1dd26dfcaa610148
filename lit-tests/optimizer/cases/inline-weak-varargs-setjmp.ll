; A body may be copied into its caller only if it is the one that will run and needs no frame of its own: weak linkage, va_start and setjmp each forbid it.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 0 20001 1 105 15

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [16 x i8] c"%d %x %d %d %d\0A\00"
@marker = internal global i32 0
@five = internal global i32 5
@env = internal global [64 x i32] zeroinitializer
@absent = extern_weak global i32
declare i32 @printf(ptr, ...)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

; glibc's start files define both of these, and win: their constant is 0x20001, and their _fini does nothing.
@_IO_stdin_used = weak constant i32 7
define weak void @_fini() {
  store i32 1, ptr @marker
  ret void
}

define internal i32 @first_extra(i32 %n, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %v = va_arg ptr %list, i32
  call void @llvm.va_end.p0(ptr %list)
  %r = add i32 %v, %n
  ret i32 %r
}

; This caller is variadic too, so a copied va_start would quietly read the wrong list.
define i32 @variadic_caller(i32 %n, ...) noinline {
  %r = call i32 (i32, ...) @first_extra(i32 %n, i32 100)
  ret i32 %r
}

define internal void @leave() noinline {
  call void @longjmp(ptr @env, i32 1)
  unreachable
}

define internal void @triple_and_leave(ptr %p) {
entry:
  %again = call i32 @_setjmp(ptr @env) returns_twice
  %first = icmp eq i32 %again, 0
  br i1 %first, label %work, label %done
work:
  %old = load i32, ptr %p
  %new = mul i32 %old, 3
  store i32 %new, ptr %p
  call void @leave()
  br label %done
done:
  ret void
}

; %local is no variable of the function that calls setjmp, so it keeps its last value without being volatile.
define i32 @owner(i32 %x) noinline {
  %local = alloca i32
  store i32 %x, ptr %local
  call void @triple_and_leave(ptr %local)
  %r = load i32, ptr %local
  ret i32 %r
}

define i32 @main() {
  %x = load volatile i32, ptr @five
  call void @_fini()
  %marked = load i32, ptr @marker
  %constant = load i32, ptr @_IO_stdin_used
  %is.null = icmp eq ptr @absent, null
  %null = zext i1 %is.null to i32
  %extra = call i32 (i32, ...) @variadic_caller(i32 %x, i32 900)
  %kept = call i32 @owner(i32 %x)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %marked, i32 %constant, i32 %null, i32 %extra, i32 %kept)
  ret i32 0
}
