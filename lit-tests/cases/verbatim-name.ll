; @foo and @"\01foo" are one symbol.

; REQUIRES: libc
; RUN: icefold -O0 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t
; RUN: icefold -O2 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t
; RUN: icefold -O2 -relocation-model=pic %s -o %t.s && %cc %t.s -o %t && %t

target triple = "i686-unknown-linux-gnu"
declare i32 @"\01foo"()
define internal i32 @foo() { ret i32 0 }
define i32 @main() { %r = call i32 @"\01foo"()
 ret i32 %r }
