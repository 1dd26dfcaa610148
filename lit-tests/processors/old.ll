; Each processor gets only the instructions that it has. GNU as is the judge, where there is one.
; REQUIRES: libc
; RUN: icefold -O2 --verify-each -mcpu=i386 %s -o %t.s && as --32 -march=i386+387 %t.s -o %t.o
; RUN: FileCheck %s --check-prefixes=CHECK,I386 < %t.s
; RUN: icefold -O2 --verify-each -mcpu=i486 %s -o %t.s && as --32 -march=i486+387 %t.s -o %t.o
; RUN: FileCheck %s --check-prefixes=CHECK,I486 < %t.s
; RUN: icefold -O0 --verify-each -mcpu=pentium %s -o %t.s && as --32 -march=i586+387 %t.s -o %t.o
; RUN: icefold -O2 --verify-each -mcpu=pentium3 %s -o %t.s && as --32 -march=pentiumiii %t.s -o %t.o
; RUN: icefold -O2 -mcpu=i386 -filetype=obj %s -o %t.o && %cc -no-pie %t.o -latomic -o %t && %t
; RUN: icefold -O2 -mcpu=pentium -filetype=obj %s -o %t.o && objdump -d %t.o | not grep -E 'nop[lw]'

target triple = "i686-unknown-linux-gnu"

@word = global i32 5
@pair = global i64 7, align 8

; CHECK-LABEL: swap:
; I386: rolw $8
; I486: bswap
define i32 @swap(i32 %x) {
  %swapped = call i32 @llvm.bswap.i32(i32 %x)
  ret i32 %swapped
}

; CHECK-LABEL: count:
; I386: __atomic_compare_exchange
; I486: lock xadd
; CHECK: __atomic_load
define i64 @count() {
  %old = atomicrmw add ptr @word, i32 1 seq_cst
  %wide = load atomic i64, ptr @pair seq_cst, align 8
  ret i64 %wide
}

; CHECK-LABEL: choose:
; CHECK: fnstsw
; CHECK-NEXT: sahf
define i32 @choose(double %a, float %b, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  store volatile i32 %next, ptr @word
  %more = icmp ult i32 %next, %x
  br i1 %more, label %loop, label %done
done:
  %wide = fpext float %b to double
  %less = fcmp olt double %a, %wide
  %low = call i32 @llvm.cttz.i32(i32 %x, i1 true)
  %high = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %chosen = select i1 %less, i32 %low, i32 %high
  ret i32 %chosen
}

define i32 @main() {
  %swapped = call i32 @swap(i32 u0x01020304)
  %wide = call i64 @count()
  %count = load i32, ptr @word
  %low = call i32 @choose(double 1.0, float 2.0, i32 8)
  %high = call i32 @choose(double 3.0, float 2.0, i32 0)
  %seven = trunc i64 %wide to i32
  %a = add i32 %swapped, %seven
  %b = add i32 %a, %count
  %c = add i32 %b, %low
  %d = add i32 %c, %high
  %wrong = icmp ne i32 %d, u0x04030231
  %status = zext i1 %wrong to i32
  ret i32 %status
}
