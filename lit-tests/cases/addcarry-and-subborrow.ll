; Add-with-carry and subtract-with-borrow need nothing above the 386, and any carry byte but zero counts as one.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 0 1 ffffffff 1

target triple = "i686-unknown-linux-gnu"

@fmt = private constant [13 x i8] c"%x %d %x %d\0A\00"
declare i32 @printf(ptr, ...)
define i32 @main(i32 %one) {
  %carry = trunc i32 %one to i8
  %sum = call { i8, i32 } @llvm.x86.addcarry.32(i8 128, i32 -2, i32 %one)
  %difference = call { i8, i32 } @llvm.x86.subborrow.32(i8 %carry, i32 %one, i32 1)
  %s = extractvalue { i8, i32 } %sum, 1
  %sc = extractvalue { i8, i32 } %sum, 0
  %d = extractvalue { i8, i32 } %difference, 1
  %db = extractvalue { i8, i32 } %difference, 0
  %c = zext i8 %sc to i32
  %b = zext i8 %db to i32
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %s, i32 %c, i32 %d, i32 %b)
  ret i32 0
}
