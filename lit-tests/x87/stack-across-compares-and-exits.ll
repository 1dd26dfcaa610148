; Ten live doubles survive a loop whose exits depend on compares (false for a NaN), and every exit leaves the x87 stack empty.

; REQUIRES: libc
; RUN: icefold -O0 -mcpu=i386 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=i486 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=pentium3 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

target triple = "i686-unknown-linux-gnu"

@format = private constant [19 x i8] c"%016llx %08x %04x\0A\00"
@limits = global [10 x double] [double 0.0, double 5.0, double 0x7FF8000000000000, double 7.0, double -0.0, double 100.0,
  double 0xFFF0000000000000, double 0x7FF0000000000000, double 20.0, double -3.0]
@unit = global double 1.0
@hash = global i32 0

declare i32 @printf(ptr, ...)
declare i32 @fegetenv(ptr)

define double @turn(double %limit) noinline {
entry:
  %unit = load volatile double, ptr @unit
  br label %loop
loop:
  %n = phi i32 [ 1, %entry ], [ %n1, %latch ]
  %h = phi i32 [ 17, %entry ], [ %h2, %latch ]
  %a = phi double [ %unit, %entry ], [ %b, %latch ]
  %b = phi double [ 3.0, %entry ], [ %c, %latch ]
  %c = phi double [ 2.0, %entry ], [ %d, %latch ]
  %d = phi double [ 5.0, %entry ], [ %e, %latch ]
  %e = phi double [ 4.0, %entry ], [ %f, %latch ]
  %f = phi double [ 9.0, %entry ], [ %g, %latch ]
  %g = phi double [ 6.0, %entry ], [ %k, %latch ]
  %k = phi double [ 11.0, %entry ], [ %l, %latch ]
  %l = phi double [ 8.0, %entry ], [ %m, %latch ]
  %m = phi double [ 13.0, %entry ], [ %new, %latch ]
  %h1 = mul i32 %h, 31
  %equal = fcmp oeq double %a, %limit
  br i1 %equal, label %hit, label %differs
differs:
  %gap = fsub double %limit, %l
  %below = fcmp olt double %gap, -8.0
  br i1 %below, label %out, label %test
test:
  %large = fcmp ugt double %gap, %c
  br i1 %large, label %grow, label %latch
grow:
  %sum = fadd double %a, %m
  br label %latch
latch:
  %new = phi double [ %sum, %grow ], [ %e, %test ]
  %less = fcmp ole double %limit, %new
  %bit = zext i1 %less to i32
  %h2 = add i32 %h1, %bit
  %n1 = add i32 %n, 1
  %more = icmp ult i32 %n, 30
  br i1 %more, label %loop, label %end
hit:
  %ratio = fdiv double %g, 4.0
  br label %out
end:
  %cross = fmul double %b, %k
  %total = fsub double %f, %cross
  br label %out
out:
  %result = phi double [ %ratio, %hit ], [ %d, %differs ], [ %total, %end ]
  %mixed = xor i32 %h1, %n
  store volatile i32 %mixed, ptr @hash
  ret double %result
}

define i32 @main() {
entry:
  %environment = alloca [32 x i8], align 4
  %tags = getelementptr i8, ptr %environment, i32 8
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr double, ptr @limits, i32 %i
  %limit = load volatile double, ptr %place
  %result = call double @turn(double %limit)
  call i32 @fegetenv(ptr %environment)
  %out0 = bitcast double %result to i64
  %out1 = load volatile i32, ptr @hash
  %out2 = load i16, ptr %tags
  %out3 = zext i16 %out2 to i32
  call i32 (ptr, ...) @printf(ptr @format, i64 %out0, i32 %out1, i32 %out3)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

; CHECK: 4010000000000000 00003ff2 ffff
; CHECK-NEXT: 400a000000000000 00ef9375 ffff
; CHECK-NEXT: c1299d1e00000000 63754c4f ffff
; CHECK-NEXT: c040000000000000 991b6624 ffff
; CHECK-NEXT: 4010000000000000 00003ff2 ffff
; CHECK-NEXT: 4052c00000000000 c580fe99 ffff
; CHECK-NEXT: 4014000000000000 0000020e ffff
; CHECK-NEXT: c1299d1e00000000 63754c4f ffff
; CHECK-NEXT: 4031000000000000 faafbf9f ffff
; CHECK-NEXT: 4014000000000000 0000020e ffff
