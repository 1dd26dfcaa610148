; i64 division truncates towards zero and the remainder takes the sign of the dividend,
; for powers of two, divisors wider than 32 bits, the most negative value and variables.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      sdiv_constant 1c9d02b4
; CHECK-NEXT: srem_constant 97cd7775
; CHECK-NEXT: udiv_constant 0de718b1
; CHECK-NEXT: urem_constant 13996bb1
; CHECK-NEXT: variable 232eddce

target triple = "i386-pc-linux-gnu"

define internal void @sdiv_constant(i64 %a, i64 %b) noinline {
entry:
  %v = add i64 %a, %b
  %out1 = sdiv i64 %v, 1
  call void @put64(i64 %out1)
  %out2 = sdiv i64 %v, 2
  call void @put64(i64 %out2)
  %out3 = sdiv i64 %v, -2
  call void @put64(i64 %out3)
  %out4 = sdiv i64 %v, 3
  call void @put64(i64 %out4)
  %out5 = sdiv i64 %v, 10
  call void @put64(i64 %out5)
  %out6 = sdiv i64 %v, -7
  call void @put64(i64 %out6)
  %out7 = sdiv i64 %v, 2147483648
  call void @put64(i64 %out7)
  %out8 = sdiv i64 %v, 4294967295
  call void @put64(i64 %out8)
  %out9 = sdiv i64 %v, 4294967296
  call void @put64(i64 %out9)
  %out10 = sdiv i64 %v, -4294967296
  call void @put64(i64 %out10)
  %out11 = sdiv i64 %v, 4294967297
  call void @put64(i64 %out11)
  %out12 = sdiv i64 %v, -98765432109
  call void @put64(i64 %out12)
  %out13 = sdiv i64 %v, 9223372036854775807
  call void @put64(i64 %out13)
  %out14 = sdiv i64 %v, -9223372036854775808
  call void @put64(i64 %out14)
  ret void
}

define internal void @srem_constant(i64 %a, i64 %b) noinline {
entry:
  %v = add i64 %a, %b
  %out1 = srem i64 %v, 1
  call void @put64(i64 %out1)
  %out2 = srem i64 %v, 2
  call void @put64(i64 %out2)
  %out3 = srem i64 %v, -2
  call void @put64(i64 %out3)
  %out4 = srem i64 %v, 3
  call void @put64(i64 %out4)
  %out5 = srem i64 %v, 10
  call void @put64(i64 %out5)
  %out6 = srem i64 %v, -7
  call void @put64(i64 %out6)
  %out7 = srem i64 %v, 2147483648
  call void @put64(i64 %out7)
  %out8 = srem i64 %v, 4294967295
  call void @put64(i64 %out8)
  %out9 = srem i64 %v, 4294967296
  call void @put64(i64 %out9)
  %out10 = srem i64 %v, -4294967296
  call void @put64(i64 %out10)
  %out11 = srem i64 %v, 4294967297
  call void @put64(i64 %out11)
  %out12 = srem i64 %v, -98765432109
  call void @put64(i64 %out12)
  %out13 = srem i64 %v, 9223372036854775807
  call void @put64(i64 %out13)
  %out14 = srem i64 %v, -9223372036854775808
  call void @put64(i64 %out14)
  ret void
}

define internal void @udiv_constant(i64 %a, i64 %b) noinline {
entry:
  %v = add i64 %a, %b
  %out1 = udiv i64 %v, 1
  call void @put64(i64 %out1)
  %out2 = udiv i64 %v, 2
  call void @put64(i64 %out2)
  %out3 = udiv i64 %v, -2
  call void @put64(i64 %out3)
  %out4 = udiv i64 %v, 3
  call void @put64(i64 %out4)
  %out5 = udiv i64 %v, 10
  call void @put64(i64 %out5)
  %out6 = udiv i64 %v, -7
  call void @put64(i64 %out6)
  %out7 = udiv i64 %v, 2147483648
  call void @put64(i64 %out7)
  %out8 = udiv i64 %v, 4294967295
  call void @put64(i64 %out8)
  %out9 = udiv i64 %v, 4294967296
  call void @put64(i64 %out9)
  %out10 = udiv i64 %v, -4294967296
  call void @put64(i64 %out10)
  %out11 = udiv i64 %v, 4294967297
  call void @put64(i64 %out11)
  %out12 = udiv i64 %v, -98765432109
  call void @put64(i64 %out12)
  %out13 = udiv i64 %v, 9223372036854775807
  call void @put64(i64 %out13)
  %out14 = udiv i64 %v, -9223372036854775808
  call void @put64(i64 %out14)
  ret void
}

define internal void @urem_constant(i64 %a, i64 %b) noinline {
entry:
  %v = add i64 %a, %b
  %out1 = urem i64 %v, 1
  call void @put64(i64 %out1)
  %out2 = urem i64 %v, 2
  call void @put64(i64 %out2)
  %out3 = urem i64 %v, -2
  call void @put64(i64 %out3)
  %out4 = urem i64 %v, 3
  call void @put64(i64 %out4)
  %out5 = urem i64 %v, 10
  call void @put64(i64 %out5)
  %out6 = urem i64 %v, -7
  call void @put64(i64 %out6)
  %out7 = urem i64 %v, 2147483648
  call void @put64(i64 %out7)
  %out8 = urem i64 %v, 4294967295
  call void @put64(i64 %out8)
  %out9 = urem i64 %v, 4294967296
  call void @put64(i64 %out9)
  %out10 = urem i64 %v, -4294967296
  call void @put64(i64 %out10)
  %out11 = urem i64 %v, 4294967297
  call void @put64(i64 %out11)
  %out12 = urem i64 %v, -98765432109
  call void @put64(i64 %out12)
  %out13 = urem i64 %v, 9223372036854775807
  call void @put64(i64 %out13)
  %out14 = urem i64 %v, -9223372036854775808
  call void @put64(i64 %out14)
  ret void
}

define internal void @variable(i64 %a, i64 %b) noinline {
entry:
  %zero = icmp eq i64 %b, 0
  %u = select i1 %zero, i64 5, i64 %b
  %minus = icmp eq i64 %u, -1
  %s = select i1 %minus, i64 -5, i64 %u
  %q = sdiv i64 %a, %s
  %r = srem i64 %a, %s
  %uq = udiv i64 %a, %u
  %ur = urem i64 %a, %u
  call void @put64(i64 %q)
  call void @put64(i64 %r)
  call void @put64(i64 %uq)
  call void @put64(i64 %ur)
  ret void
}

; Driver: run each function on every pair of inputs and print a hash of what it put.

@inputs = internal global [21 x i64] [
  i64 0, i64 1, i64 2, i64 -1,
  i64 -2, i64 127, i64 128, i64 254,
  i64 32767, i64 32768, i64 2147483647, i64 2147483648,
  i64 4294967295, i64 4294967296, i64 8589934591, i64 -2147483648,
  i64 -2147483649, i64 9223372036854775807, i64 -9223372036854775808, i64 1311768467463790320,
  i64 -81985529216486895
]
@hash = internal global i32 0
@format = private constant [9 x i8] c"%s %08x\0A\00"
@name.sdiv_constant = private constant [14 x i8] c"sdiv_constant\00"
@name.srem_constant = private constant [14 x i8] c"srem_constant\00"
@name.udiv_constant = private constant [14 x i8] c"udiv_constant\00"
@name.urem_constant = private constant [14 x i8] c"urem_constant\00"
@name.variable = private constant [9 x i8] c"variable\00"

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
  %i = udiv i32 %pair, 21
  %j = urem i32 %pair, 21
  %a.address = getelementptr i64, ptr @inputs, i32 %i
  %b.address = getelementptr i64, ptr @inputs, i32 %j
  %a = load volatile i64, ptr %a.address
  %b = load volatile i64, ptr %b.address
  call void %function(i64 %a, i64 %b)
  call void @put32(i32 %pair)
  %next = add i32 %pair, 1
  %more = icmp ult i32 %next, 441
  br i1 %more, label %loop, label %done
done:
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i32 %hash)
  ret void
}

define i32 @main() {
  call void @check(ptr @name.sdiv_constant, ptr @sdiv_constant)
  call void @check(ptr @name.srem_constant, ptr @srem_constant)
  call void @check(ptr @name.udiv_constant, ptr @udiv_constant)
  call void @check(ptr @name.urem_constant, ptr @urem_constant)
  call void @check(ptr @name.variable, ptr @variable)
  ret i32 0
}
