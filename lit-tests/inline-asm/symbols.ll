; Assembly text shares symbols, sections and labels with the rest of the module.
; REQUIRES: as, libc
; RUN: for level in 0 2; do icefold -O$level -filetype=obj %s -o %t.o && %cc -no-pie %t.o -o %t && %t | FileCheck %s || exit 1; done
; RUN: icefold %s -o %t.s && %cc -no-pie %t.s -o %t && %t | FileCheck %s
; RUN: readelf -sW %t.o | FileCheck %s --check-prefix=SYMBOLS
; CHECK: 5 6 7 8 1 9 3 0 4 11
; SYMBOLS-DAG: FUNC GLOBAL DEFAULT {{[0-9]+}} other_name
; SYMBOLS-DAG: UND strlen@GLIBC_2.0
; SYMBOLS-NOT: icefold

module asm ".globl other_name"
module asm ".set other_name, five"
module asm ".symver strlen, strlen@GLIBC_2.0"
module asm ".macro load value, to"
module asm "mov $\\value, \\to"
module asm ".endm"
module asm ".data"
module asm ".globl from_text"
module asm "from_text: .long 6"
module asm ".set absolute, 11"

@format = private constant [32 x i8] c"%d %d %d %d %d %d %d %d %d %d\0A\00\00"
@word = private constant [5 x i8] c"four\00"
@hidden_away = internal global i32 7
@from_text = external global i32
@absolute = external global i8
@__start_notes = external global i32

declare i32 @printf(ptr, ...)
declare i32 @other_name()
declare i32 @strlen(ptr)

define internal i32 @five() {
  ret i32 5
}

define internal i32 @bare(i32 %unused) naked noinline {
  call void asm sideeffect "mov 4(%esp), %eax; inc %eax; ret", ""()
  unreachable
}

define i32 @main() {
  %a = call i32 @other_name()
  %b = load i32, ptr @from_text
  %c = call i32 asm "mov hidden_away, $0", "=r"()
  %d = call i32 asm "load 8, $0", "=r"()
  ; A label of one statement is the target of another.
  %here = call ptr asm sideeffect "mov $$1f, $0; jmp 1f; ud2", "=r"()
  call void asm sideeffect "1:\0A.pushsection notes, \22a\22\0A.long 1b\0A.popsection", ""()
  %noted = load ptr, ptr @__start_notes
  %same = icmp eq ptr %here, %noted
  %e = zext i1 %same to i32
  %f = call i32 @bare(i32 8)
  %g = call i32 asm "mov $$1, $0; jmp 2f\0A.subsection 1\0A2: add $$2, $0; jmp 3f\0A.previous\0A3:\0A.data\0A.long 0\0A.text", "=r"()
  %h = call i32 asm ".p2align 6\0A4: mov $$4b, $0; and $$63, $0", "=r"()
  %i = call i32 @strlen(ptr @word)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h, i32 %i, ptr @absolute)
  ret i32 0
}
