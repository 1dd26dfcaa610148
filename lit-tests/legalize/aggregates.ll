; Aggregates in phis, selects and calls; results in memory, also past a musttail; va_arg; two-result intrinsics.
; REQUIRES: libc
; RUN: icefold -O0 --verify-each -filetype=obj %s -o %t.o && %cc -no-pie %t.o -lm -o %t && %t | FileCheck %s
; RUN: icefold -O2 --verify-each -filetype=obj %s -o %t.o && %cc -no-pie %t.o -lm -o %t && %t | FileCheck %s

%record = type { i8, {}, [2 x i64], { double, half } }
@format = constant [14 x i8] c"%lld %lld %g\0A\00"

define void @show(i64 %a, i64 %b, double %c) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, double %c)
  ret void
}

define %record @fibonacci(i32 %steps) {
entry:
  br label %loop
loop:
  %state = phi %record [ { i8 0, {} zeroinitializer, [2 x i64] [i64 0, i64 1], { double, half } { double 0.5, half undef } }, %entry ], [ %next, %loop ]
  %step = phi i32 [ 1, %entry ], [ %following, %loop ]
  %a = extractvalue %record %state, 2, 0
  %b = extractvalue %record %state, 2, 1
  %sum = add i64 %a, %b
  %moved = insertvalue %record %state, i64 %b, 2, 0
  %next = insertvalue %record %moved, i64 %sum, 2, 1
  %following = add i32 %step, 1
  %more = icmp ult i32 %step, %steps
  br i1 %more, label %loop, label %done
done:
  %chosen = select i1 %more, %record zeroinitializer, %record %next
  ret %record %chosen
}

define %record @forward(i32 %steps) {
  %r = musttail call %record @fibonacci(i32 %steps)
  ret %record %r
}

define void @variadic(i32 %first, ...) {
  %list = alloca ptr
  %copy = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %a = va_arg ptr %list, i64
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  %wide = va_arg ptr %copy, i128
  %c = va_arg ptr %copy, double
  %high = lshr i128 %wide, 64
  %b = trunc i128 %high to i64
  call void @show(i64 %a, i64 %b, double %c)
  ret void
}

define i32 @main() {
  ; CHECK: 23416728348467685 37889062373143906 0.5
  %record = call %record @forward(i32 80)
  %a = extractvalue %record %record, 2, 0
  %b = extractvalue %record %record, 2, 1
  %c = extractvalue %record %record, 3, 0
  call void @show(i64 %a, i64 %b, double %c)

  ; CHECK-NEXT: -5000000000 3 2.25
  call void (i32, ...) @variadic(i32 0, i64 -5000000000, i128 55340232221128654848, double 2.25)

  ; CHECK-NEXT: 6 -3 0.75
  %split = call { double, i32 } @llvm.frexp.f64.i32(double 48.0)
  %fraction = extractvalue { double, i32 } %split, 0
  %exponent = extractvalue { double, i32 } %split, 1
  %exponent.wide = sext i32 %exponent to i64
  %parts = call { half, half } @llvm.modf.f16(half -3.5)
  %whole = extractvalue { half, half } %parts, 1
  %whole.int = fptosi half %whole to i64
  call void @show(i64 %exponent.wide, i64 %whole.int, double %fraction)

  ; CHECK-NEXT: 1 -3 1
  %mode = call i32 @llvm.get.rounding()
  %mode.wide = zext i32 %mode to i64
  %rounded = call i64 @llvm.llround.i64.f32(float -2.5)
  %angles = call { double, double } @llvm.sincos.f64(double 0.0)
  %cosine = extractvalue { double, double } %angles, 1
  call void @show(i64 %mode.wide, i64 %rounded, double %cosine)
  ret i32 0
}

declare i32 @printf(ptr, ...)
