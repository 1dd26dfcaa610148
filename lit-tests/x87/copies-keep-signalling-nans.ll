; Load, store, bitcast, select, phi and passing an argument change no bit of a float or double, so a signalling NaN stays one.

; REQUIRES: libc
; RUN: icefold -O0 -mcpu=i386 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=i486 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=pentium3 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

target triple = "i686-unknown-linux-gnu"

@format = private constant [14 x i8] c"%08x %016llx\0A\00"
@floats = global [2 x i32] [i32 u0x7F800001, i32 u0xFFA5A5A5]
@doubles = global [2 x i64] [i64 u0x7FF0000000000001, i64 u0xFFF4A5A5A5A5A5A5]
@slot32 = global i32 0
@slot64 = global i64 0
@one = global float 1.0

declare i32 @printf(ptr, ...)

define void @show(float %f, double %d) noinline {
  %out1 = bitcast float %f to i32
  %out2 = bitcast double %d to i64
  call i32 (ptr, ...) @printf(ptr @format, i32 %out1, i64 %out2)
  ret void
}

define void @copies(i32 %i) noinline {
entry:
  %p32 = getelementptr i32, ptr @floats, i32 %i
  %p64 = getelementptr i64, ptr @doubles, i32 %i
  %f = load volatile float, ptr %p32
  %d = load volatile double, ptr %p64
  store volatile float %f, ptr @slot32
  store volatile double %d, ptr @slot64
  %bits32 = load volatile i32, ptr @slot32
  %bits64 = load volatile i64, ptr @slot64
  call i32 (ptr, ...) @printf(ptr @format, i32 %bits32, i64 %bits64)
  ; As arguments, after living across a call.
  call void @show(float %f, double %d)
  ; From integers.
  %raw32 = load volatile i32, ptr %p32
  %raw64 = load volatile i64, ptr %p64
  %cast32 = bitcast i32 %raw32 to float
  %cast64 = bitcast i64 %raw64 to double
  call void @show(float %cast32, double %cast64)
  ; Chosen against the result of arithmetic.
  %one = load volatile float, ptr @one
  %two = fadd float %one, %one
  %wide = fpext float %two to double
  %first = icmp eq i32 %i, 0
  %chosen32 = select i1 %first, float %f, float %two
  %chosen64 = select i1 %first, double %wide, double %d
  call void @show(float %chosen32, double %chosen64)
  br i1 %first, label %left, label %right
left:
  %square32 = fmul float %two, %two
  %other64 = load volatile double, ptr %p64
  br label %join
right:
  %other32 = load volatile float, ptr %p32
  %square64 = fmul double %wide, %wide
  br label %join
join:
  %joined32 = phi float [ %square32, %left ], [ %other32, %right ]
  %joined64 = phi double [ %other64, %left ], [ %square64, %right ]
  call void @show(float %joined32, double %joined64)
  ret void
}

define i32 @main() {
  call void @copies(i32 0)
  call void @copies(i32 1)
  ret i32 0
}

; CHECK: 7f800001 7ff0000000000001
; CHECK-NEXT: 7f800001 7ff0000000000001
; CHECK-NEXT: 7f800001 7ff0000000000001
; CHECK-NEXT: 7f800001 4000000000000000
; CHECK-NEXT: 40800000 7ff0000000000001
; CHECK-NEXT: ffa5a5a5 fff4a5a5a5a5a5a5
; CHECK-NEXT: ffa5a5a5 fff4a5a5a5a5a5a5
; CHECK-NEXT: ffa5a5a5 fff4a5a5a5a5a5a5
; CHECK-NEXT: 40000000 fff4a5a5a5a5a5a5
; CHECK-NEXT: ffa5a5a5 4010000000000000
