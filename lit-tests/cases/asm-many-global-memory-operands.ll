; Memory operands that name globals share one register for the GOT, also at -O0.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 127

target triple = "i686-unknown-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@g0 = internal global i32 1
@g1 = internal global i32 2
@g2 = internal global i32 4
@g3 = internal global i32 8
@g4 = internal global i32 16
@g5 = internal global i32 32
@g6 = internal global i32 64
define i32 @main() {
  %r = call i32 asm "movl $1, $0; addl $2, $0; addl $3, $0; addl $4, $0; addl $5, $0; addl $6, $0; addl $7, $0", "=&r,*m,*m,*m,*m,*m,*m,*m,~{flags}"(ptr elementtype(i32) @g0, ptr elementtype(i32) @g1, ptr elementtype(i32) @g2, ptr elementtype(i32) @g3, ptr elementtype(i32) @g4, ptr elementtype(i32) @g5, ptr elementtype(i32) @g6)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
