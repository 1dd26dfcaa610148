; Integer to floating-point conversion rounds once, to nearest even: values just beside
; a tie must not be rounded twice, and unsigned values with the top bit set stay positive.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      uitofp_float 863e8ccd
; CHECK-NEXT: uitofp_double 21e049d0
; CHECK-NEXT: sitofp_float 193198f4
; CHECK-NEXT: sitofp_double 8e0572e6

target triple = "i386-pc-linux-gnu"

define internal void @uitofp_float(i64 %a, i64 %b) noinline {
entry:
  %v = add i64 %a, %b
  %out1 = uitofp i64 %v to float
  %bits2 = bitcast float %out1 to i32
  call void @put32(i32 %bits2)
  %i32 = trunc i64 %v to i32
  %out3 = uitofp i32 %i32 to float
  %bits4 = bitcast float %out3 to i32
  call void @put32(i32 %bits4)
  %i16 = trunc i64 %v to i16
  %out5 = uitofp i16 %i16 to float
  %bits6 = bitcast float %out5 to i32
  call void @put32(i32 %bits6)
  %i8 = trunc i64 %v to i8
  %out7 = uitofp i8 %i8 to float
  %bits8 = bitcast float %out7 to i32
  call void @put32(i32 %bits8)
  %i1 = trunc i64 %v to i1
  %out9 = uitofp i1 %i1 to float
  %bits10 = bitcast float %out9 to i32
  call void @put32(i32 %bits10)
  ret void
}

define internal void @uitofp_double(i64 %a, i64 %b) noinline {
entry:
  %v = add i64 %a, %b
  %out1 = uitofp i64 %v to double
  %bits2 = bitcast double %out1 to i64
  call void @put64(i64 %bits2)
  %i32 = trunc i64 %v to i32
  %out3 = uitofp i32 %i32 to double
  %bits4 = bitcast double %out3 to i64
  call void @put64(i64 %bits4)
  %i16 = trunc i64 %v to i16
  %out5 = uitofp i16 %i16 to double
  %bits6 = bitcast double %out5 to i64
  call void @put64(i64 %bits6)
  %i8 = trunc i64 %v to i8
  %out7 = uitofp i8 %i8 to double
  %bits8 = bitcast double %out7 to i64
  call void @put64(i64 %bits8)
  %i1 = trunc i64 %v to i1
  %out9 = uitofp i1 %i1 to double
  %bits10 = bitcast double %out9 to i64
  call void @put64(i64 %bits10)
  ret void
}

define internal void @sitofp_float(i64 %a, i64 %b) noinline {
entry:
  %v = add i64 %a, %b
  %out1 = sitofp i64 %v to float
  %bits2 = bitcast float %out1 to i32
  call void @put32(i32 %bits2)
  %i32 = trunc i64 %v to i32
  %out3 = sitofp i32 %i32 to float
  %bits4 = bitcast float %out3 to i32
  call void @put32(i32 %bits4)
  %i16 = trunc i64 %v to i16
  %out5 = sitofp i16 %i16 to float
  %bits6 = bitcast float %out5 to i32
  call void @put32(i32 %bits6)
  %i8 = trunc i64 %v to i8
  %out7 = sitofp i8 %i8 to float
  %bits8 = bitcast float %out7 to i32
  call void @put32(i32 %bits8)
  %i1 = trunc i64 %v to i1
  %out9 = sitofp i1 %i1 to float
  %bits10 = bitcast float %out9 to i32
  call void @put32(i32 %bits10)
  ret void
}

define internal void @sitofp_double(i64 %a, i64 %b) noinline {
entry:
  %v = add i64 %a, %b
  %out1 = sitofp i64 %v to double
  %bits2 = bitcast double %out1 to i64
  call void @put64(i64 %bits2)
  %i32 = trunc i64 %v to i32
  %out3 = sitofp i32 %i32 to double
  %bits4 = bitcast double %out3 to i64
  call void @put64(i64 %bits4)
  %i16 = trunc i64 %v to i16
  %out5 = sitofp i16 %i16 to double
  %bits6 = bitcast double %out5 to i64
  call void @put64(i64 %bits6)
  %i8 = trunc i64 %v to i8
  %out7 = sitofp i8 %i8 to double
  %bits8 = bitcast double %out7 to i64
  call void @put64(i64 %bits8)
  %i1 = trunc i64 %v to i1
  %out9 = sitofp i1 %i1 to double
  %bits10 = bitcast double %out9 to i64
  call void @put64(i64 %bits10)
  ret void
}

; Driver: run each function on every pair of inputs and print a hash of what it put.

@inputs = internal global [16 x i64] [
  i64 0, i64 1, i64 -1, i64 2,
  i64 16777217, i64 2147483776, i64 4294967168, i64 9007199254740993,
  i64 36028799166447616, i64 4611686293305294848, i64 4611686843061108736, i64 -9223372036854775808,
  i64 -9223372036854774784, i64 -9223371487098961920, i64 -9223370387587334144, i64 -2305843146652647424
]
@hash = internal global i32 0
@format = private constant [9 x i8] c"%s %08x\0A\00"
@name.uitofp_float = private constant [13 x i8] c"uitofp_float\00"
@name.uitofp_double = private constant [14 x i8] c"uitofp_double\00"
@name.sitofp_float = private constant [13 x i8] c"sitofp_float\00"
@name.sitofp_double = private constant [14 x i8] c"sitofp_double\00"

declare i32 @printf(ptr, ...)

define internal void @put32(i32 %value) noinline {
  %old = load i32, ptr @hash
  %sum = add i32 %old, %value
  %product = mul i32 %sum, 16777619
  %top = lshr i32 %product, 15
  %new = xor i32 %product, %top
  store i32 %new, ptr @hash
  ret void
}

define internal void @put64(i64 %value) noinline {
  %low = trunc i64 %value to i32
  %shifted = lshr i64 %value, 32
  %high = trunc i64 %shifted to i32
  call void @put32(i32 %low)
  call void @put32(i32 %high)
  ret void
}

define internal void @check(ptr %name, ptr %function) noinline {
entry:
  store i32 1, ptr @hash
  br label %loop
loop:
  %pair = phi i32 [ 0, %entry ], [ %next, %loop ]
  %i = udiv i32 %pair, 16
  %j = urem i32 %pair, 16
  %a.address = getelementptr i64, ptr @inputs, i32 %i
  %b.address = getelementptr i64, ptr @inputs, i32 %j
  %a = load volatile i64, ptr %a.address
  %b = load volatile i64, ptr %b.address
  call void %function(i64 %a, i64 %b)
  call void @put32(i32 %pair)
  %next = add i32 %pair, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %loop, label %done
done:
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i32 %hash)
  ret void
}

define i32 @main() {
  call void @check(ptr @name.uitofp_float, ptr @uitofp_float)
  call void @check(ptr @name.uitofp_double, ptr @uitofp_double)
  call void @check(ptr @name.sitofp_float, ptr @sitofp_float)
  call void @check(ptr @name.sitofp_double, ptr @sitofp_double)
  ret i32 0
}
