; The two words of !func_sanitize stand before the function.

; REQUIRES: libc
; RUN: icefold -O0 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -relocation-model=pic %s -o %t.s && %cc %t.s -o %t && %t | FileCheck --match-full-lines %s
; CHECK: 1

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define void @before() {
  ret void
}
define void @f() !func_sanitize !0 {
  ret void
}
@p = global ptr @f
define i32 @main() {
  %f = load volatile ptr, ptr @p
  %at = getelementptr i8, ptr %f, i32 -4
  %hash = load i32, ptr %at, align 1
  %is = icmp eq i32 %hash, 123456
  %z = zext i1 %is to i32
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %z)
  ret i32 0
}
!0 = !{i32 -1056584962, i32 123456}
