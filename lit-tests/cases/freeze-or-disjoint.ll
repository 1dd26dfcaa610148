; All uses of a freeze see one value, although an address could add where the store takes the `or`.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 3 3

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [7 x i8] c"%d %d\0A\00"
@table = global [8 x i8] c"\00\01\02\03\04\05\06\07"
declare i32 @printf(ptr, ...)
define internal i32 @two_uses(i32 %a, ptr %out) noinline {
  %o = or disjoint i32 %a, 3
  %f = freeze i32 %o
  store volatile i32 %f, ptr %out
  %p = getelementptr i8, ptr @table, i32 %f
  %v = load volatile i8, ptr %p
  %z = zext i8 %v to i32
  ret i32 %z
}
define i32 @main() {
  %o = alloca i32
  %r = call i32 @two_uses(i32 3, ptr %o)
  %s = load i32, ptr %o
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %s, i32 %r)
  ret i32 0
}
