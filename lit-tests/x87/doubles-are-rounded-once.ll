; Fadd, fsub, fmul, fdiv and sqrt of doubles round the exact result once, to 53 bits, and never first to 64 bits.
; In each row, the marked result lies so near the midpoint of two doubles that 64 bits cannot tell it from a tie.

; REQUIRES: libc
; RUN: icefold -O0 -mcpu=i386 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=i486 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -mcpu=pentium3 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

target triple = "i686-unknown-linux-gnu"

@format = private constant [41 x i8] c"%016llx %016llx %016llx %016llx %016llx\0A\00"
@rows = global [12 x [2 x double]] [
  [2 x double] [double 1.0, double 0x3CA0000000000001],                 ; fadd
  [2 x double] [double 0x402194D745444BA1, double 0x3F3255DCE7D73FFB],  ; fadd
  [2 x double] [double 0x4340000000000001, double 0x3FEFFFFFFFFFFFFF],  ; fadd and fsub
  [2 x double] [double 0x41363BE4FAD86FC1, double 0x4031595C55C07FFB],  ; fsub
  [2 x double] [double 0x413C2DB6F3591E28, double 0x403F507AC6688007],  ; fsub
  [2 x double] [double 0x404454DF4E113B57, double 0xBF6B3D763E57B221],  ; fmul
  [2 x double] [double 0x4045EE6C6809D42B, double 0xBF6782956402F0A9],  ; fmul
  [2 x double] [double 0x401443FDF4473414, double 0x406001AAD3A2FE29],  ; fdiv
  [2 x double] [double 0x4015A343B12CCB8B, double 0x406FC2F36C42BF2E],  ; fdiv
  [2 x double] [double 0x3FF15E0F4C5CC217, double 3.0],                 ; sqrt
  [2 x double] [double 0x406A22C0BDB175C7, double -7.0],                ; sqrt
  [2 x double] [double 1.0, double 0x3CA0000000000000]]                 ; a true tie, which goes to even

declare i32 @printf(ptr, ...)
declare double @llvm.sqrt.f64(double)

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = getelementptr [2 x double], ptr @rows, i32 %i, i32 0
  %second = getelementptr [2 x double], ptr @rows, i32 %i, i32 1
  %a = load volatile double, ptr %first
  %b = load volatile double, ptr %second
  %sum = fadd double %a, %b
  %difference = fsub double %a, %b
  %product = fmul double %a, %b
  %quotient = fdiv double %a, %b
  %root = call double @llvm.sqrt.f64(double %a)
  %out0 = bitcast double %sum to i64
  %out1 = bitcast double %difference to i64
  %out2 = bitcast double %product to i64
  %out3 = bitcast double %quotient to i64
  %out4 = bitcast double %root to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %out0, i64 %out1, i64 %out2, i64 %out3, i64 %out4)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 12
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

; CHECK: 3ff0000000000001 3fefffffffffffff 3ca0000000000001 433ffffffffffffe 3ff0000000000000
; CHECK-NEXT: 402194fbf0fe1b4f 402194b2998a7bf3 3f6425cba2de32a5 40deaf207a200b82 4007b823ef359705
; CHECK-NEXT: 4340000000000001 4340000000000001 4340000000000000 4340000000000002 4196a09e667f3bcd
; CHECK-NEXT: 41363bf65434c581 41363bd3a17c1a01 41781bd0c3c79e10 40f4814ac8f78274 4092dc75101e8599
; CHECK-NEXT: 413c2dd643d3e491 413c2d97a2de57bf 418b9327a21f1517 40eccba8979e1550 40953bbfeecccadf
; CHECK-NEXT: 40445472583841f8 4044554c43ea34b6 bfc14ea9541ef35d c0c7e25e43b011df 401981cd4ddc59e0
; CHECK-NEXT: 4045ee0e5db4441f 4045eeca725f6437 bfc01cdce5e19377 c0cdd9e3fd321520 401a7dd719cb56b4
; CHECK-NEXT: 4060a3cac34537ca c05ebf15c8018911 4084461a929fd358 3fa441e18e3e9d77 400201c61d4d894d
; CHECK-NEXT: 40703806c4e612c5 c06f15d94eb958d2 409579fbf703b4a4 3f95ccdac3a9cb9f 40029b476e34bcc3
; CHECK-NEXT: 40105783d3173086 bffea1f0b3a33de9 400a0d16f28b2322 3fd7281465d102c9 3ff0ab7123737c45
; CHECK-NEXT: 406942c0bdb175c7 406b02c0bdb175c7 c096de68a5fb470e c03dde9321ef6208 402ceb6bddb57021
; CHECK-NEXT: 3ff0000000000000 3fefffffffffffff 3ca0000000000000 4340000000000000 3ff0000000000000
