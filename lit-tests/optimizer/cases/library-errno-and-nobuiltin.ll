; A simplified library call keeps its result, its writes and its errno, and a call marked nobuiltin is not a library call at all.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 33 34 33
; CHECK-NEXT: 100%
; CHECK-NEXT: hello
; CHECK-NEXT: 995 2 6
; CHECK-NEXT: 1 1 1
; CHECK-NEXT: 0 -1 97

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [10 x i8] c"%d %d %d\0A\00"
@line = private constant [7 x i8] c"hello\0A\00"
@percent = private constant [7 x i8] c"100%%\0A\00"
@high = private constant [4 x i8] c"a\81c\00"
@left = private constant [4 x i8] c"a\00b\00"
@right = private constant [4 x i8] c"a\00c\00"
@minus.one = internal global double -1.0
@letter = internal global i32 -127
@calls = internal global i32 0
declare i32 @printf(ptr, ...)
declare ptr @__errno_location() nounwind willreturn memory(none)
declare double @sqrt(double) nounwind
declare double @exp(double) nounwind
declare ptr @strchr(ptr, i32)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i32)
declare i32 @strlen(ptr)
declare ptr @strncpy(ptr, ptr, i32)

; The program's own function, which only shares a name with the library's.
define i32 @abs(i32 %x) noinline nobuiltin {
  %old = load i32, ptr @calls
  %new = add i32 %old, 1
  store i32 %new, ptr @calls
  %r = add i32 %x, 1000
  ret i32 %r
}

define i32 @main() {
  %buffer = alloca i32
  ; 33 is EDOM and 34 is ERANGE. Neither result is used.
  %errno = call ptr @__errno_location()
  %negative = load volatile double, ptr @minus.one
  store i32 0, ptr %errno
  call double @sqrt(double %negative)
  %domain = load i32, ptr %errno
  store i32 0, ptr %errno
  call double @exp(double 1000.0)
  %range = load i32, ptr %errno
  store i32 0, ptr %errno
  call double @sqrt(double %negative)
  %again = load i32, ptr %errno
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %domain, i32 %range, i32 %again)

  %own = call i32 @abs(i32 -5) nobuiltin
  call i32 @abs(i32 0) nobuiltin
  %count = load i32, ptr @calls
  call i32 (ptr, ...) @printf(ptr @percent)
  %printed = call i32 (ptr, ...) @printf(ptr @line)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %own, i32 %count, i32 %printed)

  ; strchr converts its argument to a char, and finds the terminator too.
  %c = load volatile i32, ptr @letter
  %hit = call ptr @strchr(ptr @high, i32 %c)
  %is.found = icmp ne ptr %hit, null
  %found = zext i1 %is.found to i32
  %end = call ptr @strchr(ptr @high, i32 256)
  %is.end = icmp eq ptr %end, getelementptr (i8, ptr @high, i32 3)
  %at.end = zext i1 %is.end to i32
  %length = call i32 @strlen(ptr @left)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %found, i32 %at.end, i32 %length)

  ; strcmp stops at a NUL and memcmp does not; strncpy fills the rest with zeros.
  %strings = call i32 @strcmp(ptr @left, ptr @right)
  %bytes = call i32 @memcmp(ptr @left, ptr @right, i32 4)
  %sign = ashr i32 %bytes, 31
  store i32 -1, ptr %buffer
  call ptr @strncpy(ptr %buffer, ptr @left, i32 4)
  %padded = load i32, ptr %buffer
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %strings, i32 %sign, i32 %padded)
  ret i32 0
}
