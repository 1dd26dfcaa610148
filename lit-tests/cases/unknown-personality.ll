; A personality routine that LLVM does not know is called also for a function with no invoke.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: calls 1

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [10 x i8] c"calls %d\0A\00"
@count = global i32 0
@ex = global [32 x i8] zeroinitializer, align 16
declare i32 @printf(ptr, ...)
declare i32 @_Unwind_RaiseException(ptr)
define i32 @my_personality(i32 %version, i32 %actions, i64 %class, ptr %ex, ptr %context) {
  %n = load i32, ptr @count
  %m = add i32 %n, 1
  store i32 %m, ptr @count
  ret i32 8
}
define internal i32 @frame() noinline personality ptr @my_personality {
  %r = call i32 @_Unwind_RaiseException(ptr @ex)
  %s = add i32 %r, 1
  ret i32 %s
}
define i32 @main() {
  call i32 @frame()
  %n = load i32, ptr @count
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %n)
  ret i32 0
}
