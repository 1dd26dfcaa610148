; A result has the exponent range of its type: too large is infinity for every later use, and a subnormal is rounded once.

; REQUIRES: libc
; RUN: icefold -O0 -mcpu=i386 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=i486 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=pentium3 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

target triple = "i686-unknown-linux-gnu"

@format64 = private constant [28 x i8] c"%016llx %016llx %016llx %d\0A\00"
@format32 = private constant [19 x i8] c"%08x %08x %08x %d\0A\00"
@wide = global [8 x [2 x double]] [
  [2 x double] [double 1.0e300, double 1.0e100],                        ; the product overflows
  [2 x double] [double -1.0e-300, double 1.0e-100],                     ; the product is -0
  [2 x double] [double 0x20B52DF084DE1605, double 0x1F1B7F05E1FAD2DE],  ; subnormal products near a midpoint
  [2 x double] [double 0x20B62834D2722009, double 0x1F1BFFCDD915D5E8],
  [2 x double] [double 0x017150B8F369A3DD, double 0x3E6EAB3A4D9D5FDB],
  [2 x double] [double 0x1A74DAF1D3D07936, double 0x5A728E319046E2ED],  ; subnormal quotients near a midpoint
  [2 x double] [double 0x1A795D03B34B1F0F, double 0x5A714362CE31C813],
  [2 x double] [double 0x0176A5B2E1B829CD, double 0x41640A701E7571DE]]
@narrow = global [4 x [2 x float]] [
  [2 x float] [float 0x4638000000000000, float 0x4314000000000000],
  [2 x float] [float 0x39B8000000000000, float 0xBC34000000000000],
  [2 x float] [float 0x3C3C6CFAA0000000, float 0x3BAE827640000000],
  [2 x float] [float 0x3C3779E720000000, float 0x442345AB00000000]]

declare i32 @printf(ptr, ...)

define void @doubles(i32 %i) noinline {
  %first = getelementptr [2 x double], ptr @wide, i32 %i, i32 0
  %second = getelementptr [2 x double], ptr @wide, i32 %i, i32 1
  %a = load volatile double, ptr %first
  %b = load volatile double, ptr %second
  %product = fmul double %a, %b
  %quotient = fdiv double %a, %b
  %back = fdiv double %product, %b
  %infinite = fcmp oeq double %product, 0x7FF0000000000000
  %zero = fcmp oeq double %product, 0.0
  %either = or i1 %infinite, %zero
  %out1 = bitcast double %product to i64
  %out2 = bitcast double %quotient to i64
  %out3 = bitcast double %back to i64
  %out4 = zext i1 %either to i32
  call i32 (ptr, ...) @printf(ptr @format64, i64 %out1, i64 %out2, i64 %out3, i32 %out4)
  ret void
}

define void @floats(i32 %i) noinline {
  %first = getelementptr [2 x float], ptr @narrow, i32 %i, i32 0
  %second = getelementptr [2 x float], ptr @narrow, i32 %i, i32 1
  %a = load volatile float, ptr %first
  %b = load volatile float, ptr %second
  %product = fmul float %a, %b
  %quotient = fdiv float %a, %b
  %back = fdiv float %product, %b
  %infinite = fcmp oeq float %product, 0x7FF0000000000000
  %zero = fcmp oeq float %product, 0.0
  %either = or i1 %infinite, %zero
  %out1 = bitcast float %product to i32
  %out2 = bitcast float %quotient to i32
  %out3 = bitcast float %back to i32
  %out4 = zext i1 %either to i32
  call i32 (ptr, ...) @printf(ptr @format32, i32 %out1, i32 %out2, i32 %out3, i32 %out4)
  ret void
}

define i32 @main() {
entry:
  br label %first
first:
  %i = phi i32 [ 0, %entry ], [ %i1, %first ]
  call void @doubles(i32 %i)
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, 8
  br i1 %more, label %first, label %second
second:
  %j = phi i32 [ 0, %first ], [ %j1, %second ]
  call void @floats(i32 %j)
  %j1 = add i32 %j, 1
  %again = icmp ult i32 %j1, 4
  br i1 %again, label %second, label %done
done:
  ret i32 0
}

; CHECK: 7ff0000000000000 6974e718d7d7625a 7ff0000000000000 1
; CHECK-NEXT: 8000000000000000 96687e92154ef7ac 8000000000000000 1
; CHECK-NEXT: 0002465aa4ed29cb 4188a60aad9af33c 20b52df084de1600 0
; CHECK-NEXT: 00026c616fcbee2b 418952b2de3cb444 20b62834d272200e 0
; CHECK-NEXT: 0004261513359911 02f2111e752086c9 017150b8f369a3db 0
; CHECK-NEXT: 34f82fa7cb15e15d 00047eeacaa08475 1a74daf1d3d07936 0
; CHECK-NEXT: 34fb5da60e91bf67 0005e07915c8f945 1a795d03b34b1f0f 0
; CHECK-NEXT: 02ec5de5dcf45fa3 00090a5c7dd9c1db 0176a5b2e1b829cd 0
; CHECK-NEXT: 7f800000 5899999a 7f800000 1
; CHECK-NEXT: 80000000 ab99999a 00000000 1
; CHECK-NEXT: 0036341d 43ee83a7 21e367d3 0
; CHECK-NEXT: 436237d9 004df605 21bbcf39 0
