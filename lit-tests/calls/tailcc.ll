; With tailcc, or fastcc and -tailcallopt, ten million tail calls between unlike prototypes take no stack.
; Either half may come from llc.
; REQUIRES: libc, llc-22
; RUN: split-file %s %t && cd %t && for half in even odd; do sed s/tailcc/fastcc/g $half.ll > fast-$half.ll; done
; RUN: cd %t && for kind in "" fast-; do for pair in "icefold icefold" "icefold llc-22" "llc-22 icefold"; do for level in -O0 -O2; do \
; RUN:   set -- $pair && flags="$level -mattr=+sse2 -filetype=obj ${kind:+-tailcallopt}" && \
; RUN:   $1 $flags ${kind}even.ll -o even.o && $2 $flags ${kind}odd.ll -o odd.o && \
; RUN:   %cc -no-pie even.o odd.o -o run && ./run | FileCheck %s || exit 1; done; done; done
; RUN: icefold -O0 --verify-each -relocation-model=pic %t/even.ll -o /dev/null
; RUN: icefold -O2 --verify-each -relocation-model=pic %t/odd.ll -o /dev/null
; CHECK: 25000000 misaligned 0

;--- even.ll
target triple = "i686-unknown-linux-gnu"
@format = private constant [18 x i8] c"%d misaligned %d\0A\00"
@misaligned = global i32 0
@next = global ptr @odd
declare i32 @printf(ptr, ...)
declare tailcc i32 @odd(i32, i32, i64, double, i8 signext, i32, i32, i32, i32, i32, i32)

define tailcc i32 @even(i32 %n, i32 %sum, i32 %step) "frame-pointer"="all" {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %stop, label %go
stop:
  ret i32 %sum
go:
  %less = sub i32 %n, 1
  %target = load volatile ptr, ptr @next
  %r = tail call tailcc i32 %target(i32 %less, i32 %sum, i64 4294967296, double 2.0, i8 signext -1, i32 0, i32 0, i32 0, i32 0, i32 0, i32 %step)
  ret i32 %r
}

define i32 @main() {
  %sum = call tailcc i32 @even(i32 10000000, i32 0, i32 3)
  %bits = load i32, ptr @misaligned
  %low = and i32 %bits, 15
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum, i32 %low)
  ret i32 0
}

;--- odd.ll
target triple = "i686-unknown-linux-gnu"
@misaligned = external global i32
declare tailcc i32 @even(i32, i32, i32)

define tailcc i32 @odd(i32 %n, i32 %sum, i64 %wide, double %two, i8 signext %minus, i32, i32, i32, i32, i32, i32 %step) {
  %local = alloca i32, align 16
  %address = call i32 asm "", "=r,0"(ptr %local)
  %old = load i32, ptr @misaligned
  %new = or i32 %old, %address
  store i32 %new, ptr @misaligned
  %shifted = lshr i64 %wide, 32
  %a = trunc i64 %shifted to i32
  %b = fptosi double %two to i32
  %c = sext i8 %minus to i32
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %gain = add i32 %abc, %step
  %total = add i32 %sum, %gain
  %less = sub i32 %n, 1
  %r = tail call tailcc i32 @even(i32 %less, i32 %total, i32 %step)
  ret i32 %r
}
