; Fptosi and fptoui truncate, the arithmetic around them rounds to nearest, x86_fp80 keeps 64 bits, and a callee sees the usual control word.

; REQUIRES: libc
; RUN: icefold -O0 -mcpu=i386 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=i486 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=pentium3 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

target triple = "i686-unknown-linux-gnu"

@integers = private constant [29 x i8] c"%08x %08x %016llx %016llx | \00"
@floats = private constant [32 x i8] c"%016llx %08x %016llx %08x %04x\0A\00"
@values = global [5 x double] [double 2.75, double 0.7, double 32767.9, double 1234.5678, double 5.5]
@counts = global [5 x i64] [i64 u0x8000008000000001, i64 u0xFFFFFF7FFFFFFFFF, i64 u0x0020000020000001, i64 u0xC000018000000000, i64 16777219]
@ten = global double 10.0

declare i32 @printf(ptr, ...)
declare i32 @fegetenv(ptr)

define void @convert(double %x, i64 %count) noinline {
  %environment = alloca [32 x i8], align 4
  %ten = load volatile double, ptr @ten
  %minus = fneg double %x
  %short = fptosi double %minus to i16
  %tenth = fdiv double %x, %ten
  %scaled = fmul double %x, 131072.0
  %unsigned = fptoui double %scaled to i32
  %single = fptrunc double %tenth to float
  %large = fmul double %minus, 1.0e9
  %long = fptosi double %large to i64
  ; The long double quotient comes straight after double arithmetic and a conversion.
  %x80 = fpext double %x to x86_fp80
  %third = fdiv x86_fp80 %x80, 0xK4000C000000000000000
  %huge = fmul double %x, 0x4300000000000000
  %wide = fptoui double %huge to i64
  ; An unsigned 64-bit integer is rounded to float directly, and not by way of double.
  %rounded = uitofp i64 %count to float
  call i32 @fegetenv(ptr %environment)
  %out1 = sext i16 %short to i32
  call i32 (ptr, ...) @printf(ptr @integers, i32 %out1, i32 %unsigned, i64 %long, i64 %wide)
  %out2 = bitcast double %tenth to i64
  %out3 = bitcast float %single to i32
  %out4 = bitcast x86_fp80 %third to i80
  %out5 = trunc i80 %out4 to i64
  %out6 = bitcast float %rounded to i32
  %out7 = load i16, ptr %environment
  %out8 = zext i16 %out7 to i32
  call i32 (ptr, ...) @printf(ptr @floats, i64 %out2, i32 %out3, i64 %out5, i32 %out6, i32 %out8)
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = getelementptr double, ptr @values, i32 %i
  %place = getelementptr i64, ptr @counts, i32 %i
  %x = load volatile double, ptr %value
  %count = load volatile i64, ptr %place
  call void @convert(double %x, i64 %count)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 5
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

; CHECK: fffffffe 00058000 ffffffff5c165480 0005800000000000 | 3fd199999999999a 3e8ccccd eaaaaaaaaaaaaaab 5f000001 037f
; CHECK-NEXT: 00000000 00016666 ffffffffd646d900 0001666666666666 | 3fb1eb851eb851eb 3d8f5c29 eeeeeeeeeeeeeaab 5f7fffff 037f
; CHECK-NEXT: ffff8001 ffffcccc ffffe232a0f5e100 ffffccccccccd000 | 40a999947ae147ae 454ccca4 aaaa888888888aab 5a000001 037f
; CHECK-NEXT: fffffb2e 09a522b6 fffffee08e065b40 09a522b6ae7d5680 | 405edd3be22e5de2 42f6e9df cdc2e48e8a71e000 5f400002 037f
; CHECK-NEXT: fffffffb 000b0000 fffffffeb82ca900 000b000000000000 | 3fe199999999999a 3f0ccccd eaaaaaaaaaaaaaab 4b800002 037f
