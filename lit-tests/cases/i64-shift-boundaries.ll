; i64 shifts are right for counts 0, 1, 31, 32, 33 and 63, constant or variable,
; also when two shifts are chained or the value is its own count.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      shl_variable 17b7a7e6
; CHECK-NEXT: shl_constant 13567480
; CHECK-NEXT: lshr_variable 3fbaf6bb
; CHECK-NEXT: lshr_constant be004413
; CHECK-NEXT: ashr_variable a7d14202
; CHECK-NEXT: ashr_constant 09fc8a8a
; CHECK-NEXT: extended_source ac77e280

target triple = "i386-pc-linux-gnu"

define internal void @shl_variable(i64 %a, i64 %b) noinline {
entry:
  %n = and i64 %b, 63
  %out1 = shl i64 %a, %n
  call void @put64(i64 %out1)
  %out2 = shl i64 %n, %n
  call void @put64(i64 %out2)
  %out3 = shl i64 -9223372036854775807, %n
  call void @put64(i64 %out3)
  %s = shl i64 %a, %n
  %out4 = trunc i64 %s to i32
  call void @put32(i32 %out4)
  call void @put64(i64 %n)
  ret void
}

define internal void @shl_constant(i64 %a, i64 %b) noinline {
entry:
  %out1 = shl i64 %a, 0
  call void @put64(i64 %out1)
  %out2 = shl i64 %a, 1
  call void @put64(i64 %out2)
  %out3 = shl i64 %a, 31
  call void @put64(i64 %out3)
  %out4 = shl i64 %a, 32
  call void @put64(i64 %out4)
  %out5 = shl i64 %a, 33
  call void @put64(i64 %out5)
  %out6 = shl i64 %a, 63
  call void @put64(i64 %out6)
  %s = shl i64 %a, 4
  %out7 = shl i64 %s, 28
  call void @put64(i64 %out7)
  %out8 = shl i64 %s, 60
  call void @put64(i64 %out8)
  ret void
}

define internal void @lshr_variable(i64 %a, i64 %b) noinline {
entry:
  %n = and i64 %b, 63
  %out1 = lshr i64 %a, %n
  call void @put64(i64 %out1)
  %out2 = lshr i64 %n, %n
  call void @put64(i64 %out2)
  %out3 = lshr i64 -9223372036854775807, %n
  call void @put64(i64 %out3)
  %s = lshr i64 %a, %n
  %out4 = trunc i64 %s to i32
  call void @put32(i32 %out4)
  call void @put64(i64 %n)
  ret void
}

define internal void @lshr_constant(i64 %a, i64 %b) noinline {
entry:
  %out1 = lshr i64 %a, 0
  call void @put64(i64 %out1)
  %out2 = lshr i64 %a, 1
  call void @put64(i64 %out2)
  %out3 = lshr i64 %a, 31
  call void @put64(i64 %out3)
  %out4 = lshr i64 %a, 32
  call void @put64(i64 %out4)
  %out5 = lshr i64 %a, 33
  call void @put64(i64 %out5)
  %out6 = lshr i64 %a, 63
  call void @put64(i64 %out6)
  %s = lshr i64 %a, 4
  %out7 = lshr i64 %s, 28
  call void @put64(i64 %out7)
  %out8 = lshr i64 %s, 60
  call void @put64(i64 %out8)
  ret void
}

define internal void @ashr_variable(i64 %a, i64 %b) noinline {
entry:
  %n = and i64 %b, 63
  %out1 = ashr i64 %a, %n
  call void @put64(i64 %out1)
  %out2 = ashr i64 %n, %n
  call void @put64(i64 %out2)
  %out3 = ashr i64 -9223372036854775807, %n
  call void @put64(i64 %out3)
  %s = ashr i64 %a, %n
  %out4 = trunc i64 %s to i32
  call void @put32(i32 %out4)
  call void @put64(i64 %n)
  ret void
}

define internal void @ashr_constant(i64 %a, i64 %b) noinline {
entry:
  %out1 = ashr i64 %a, 0
  call void @put64(i64 %out1)
  %out2 = ashr i64 %a, 1
  call void @put64(i64 %out2)
  %out3 = ashr i64 %a, 31
  call void @put64(i64 %out3)
  %out4 = ashr i64 %a, 32
  call void @put64(i64 %out4)
  %out5 = ashr i64 %a, 33
  call void @put64(i64 %out5)
  %out6 = ashr i64 %a, 63
  call void @put64(i64 %out6)
  %s = ashr i64 %a, 4
  %out7 = ashr i64 %s, 28
  call void @put64(i64 %out7)
  %out8 = ashr i64 %s, 60
  call void @put64(i64 %out8)
  ret void
}

define internal void @extended_source(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %z = zext i32 %x to i64
  %s = sext i32 %x to i64
  %out1 = lshr i64 %z, 31
  call void @put64(i64 %out1)
  %out2 = lshr i64 %z, 32
  call void @put64(i64 %out2)
  %out3 = lshr i64 %z, 56
  call void @put64(i64 %out3)
  %out4 = lshr i64 %s, 31
  call void @put64(i64 %out4)
  %out5 = lshr i64 %s, 32
  call void @put64(i64 %out5)
  %out6 = lshr i64 %s, 56
  call void @put64(i64 %out6)
  %out7 = ashr i64 %z, 31
  call void @put64(i64 %out7)
  %out8 = ashr i64 %z, 32
  call void @put64(i64 %out8)
  %out9 = ashr i64 %z, 56
  call void @put64(i64 %out9)
  %out10 = ashr i64 %s, 31
  call void @put64(i64 %out10)
  %out11 = ashr i64 %s, 32
  call void @put64(i64 %out11)
  %out12 = ashr i64 %s, 56
  call void @put64(i64 %out12)
  ret void
}

; Driver: run each function on every pair of inputs and print a hash of what it put.

@inputs = internal global [12 x i64] [
  i64 0, i64 1, i64 31, i64 32,
  i64 33, i64 63, i64 -1, i64 -9223372036854775808,
  i64 2147483648, i64 1311768467463790304, i64 -81985529216486895, i64 9223372034707292191
]
@hash = internal global i32 0
@format = private constant [9 x i8] c"%s %08x\0A\00"
@name.shl_variable = private constant [13 x i8] c"shl_variable\00"
@name.shl_constant = private constant [13 x i8] c"shl_constant\00"
@name.lshr_variable = private constant [14 x i8] c"lshr_variable\00"
@name.lshr_constant = private constant [14 x i8] c"lshr_constant\00"
@name.ashr_variable = private constant [14 x i8] c"ashr_variable\00"
@name.ashr_constant = private constant [14 x i8] c"ashr_constant\00"
@name.extended_source = private constant [16 x i8] c"extended_source\00"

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
  %i = udiv i32 %pair, 12
  %j = urem i32 %pair, 12
  %a.address = getelementptr i64, ptr @inputs, i32 %i
  %b.address = getelementptr i64, ptr @inputs, i32 %j
  %a = load volatile i64, ptr %a.address
  %b = load volatile i64, ptr %b.address
  call void %function(i64 %a, i64 %b)
  call void @put32(i32 %pair)
  %next = add i32 %pair, 1
  %more = icmp ult i32 %next, 144
  br i1 %more, label %loop, label %done
done:
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i32 %hash)
  ret void
}

define i32 @main() {
  call void @check(ptr @name.shl_variable, ptr @shl_variable)
  call void @check(ptr @name.shl_constant, ptr @shl_constant)
  call void @check(ptr @name.lshr_variable, ptr @lshr_variable)
  call void @check(ptr @name.lshr_constant, ptr @lshr_constant)
  call void @check(ptr @name.ashr_variable, ptr @ashr_variable)
  call void @check(ptr @name.ashr_constant, ptr @ashr_constant)
  call void @check(ptr @name.extended_source, ptr @extended_source)
  ret i32 0
}
