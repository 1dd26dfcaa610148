; Integers of 3, 17, 24, 33, 48 and 63 bits wrap at their own width before a compare,
; division, right shift or extension, and a store writes only the bytes of its type.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      arithmetic_i3 bea330cd
; CHECK-NEXT: arithmetic_i17 dd9c48dd
; CHECK-NEXT: arithmetic_i24 965e9a12
; CHECK-NEXT: arithmetic_i33 c1adc6d6
; CHECK-NEXT: arithmetic_i48 8f91dee3
; CHECK-NEXT: arithmetic_i63 7d2348b8
; CHECK-NEXT: neighbours_survive bf4ffe28

target triple = "i386-pc-linux-gnu"

define internal void @arithmetic_i3(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i3
  %y = trunc i64 %b to i3
  %s = add i3 %x, %y
  %m = mul i3 %x, %y
  %n = urem i3 %y, 3
  %even = and i3 %y, -2
  %d = or i3 %even, 2
  %out1 = sext i3 %s to i64
  call void @put64(i64 %out1)
  %ext2 = zext i3 %m to i32
  call void @put32(i32 %ext2)
  %out3 = lshr i3 %s, %n
  %ext4 = zext i3 %out3 to i32
  call void @put32(i32 %ext4)
  %out5 = ashr i3 %s, %n
  %ext6 = zext i3 %out5 to i32
  call void @put32(i32 %ext6)
  %out7 = shl i3 %s, %n
  %ext8 = zext i3 %out7 to i32
  call void @put32(i32 %ext8)
  %out9 = udiv i3 %s, %d
  %ext10 = zext i3 %out9 to i32
  call void @put32(i32 %ext10)
  %out11 = srem i3 %s, %d
  %ext12 = zext i3 %out11 to i32
  call void @put32(i32 %ext12)
  %out13 = icmp eq i3 %s, %m
  %ext14 = zext i1 %out13 to i32
  call void @put32(i32 %ext14)
  %out15 = icmp ult i3 %s, %m
  %ext16 = zext i1 %out15 to i32
  call void @put32(i32 %ext16)
  %out17 = icmp slt i3 %s, %m
  %ext18 = zext i1 %out17 to i32
  call void @put32(i32 %ext18)
  ret void
}

define internal void @arithmetic_i17(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i17
  %y = trunc i64 %b to i17
  %s = add i17 %x, %y
  %m = mul i17 %x, %y
  %n = urem i17 %y, 17
  %even = and i17 %y, -2
  %d = or i17 %even, 2
  %out1 = sext i17 %s to i64
  call void @put64(i64 %out1)
  %ext2 = zext i17 %m to i32
  call void @put32(i32 %ext2)
  %out3 = lshr i17 %s, %n
  %ext4 = zext i17 %out3 to i32
  call void @put32(i32 %ext4)
  %out5 = ashr i17 %s, %n
  %ext6 = zext i17 %out5 to i32
  call void @put32(i32 %ext6)
  %out7 = shl i17 %s, %n
  %ext8 = zext i17 %out7 to i32
  call void @put32(i32 %ext8)
  %out9 = udiv i17 %s, %d
  %ext10 = zext i17 %out9 to i32
  call void @put32(i32 %ext10)
  %out11 = srem i17 %s, %d
  %ext12 = zext i17 %out11 to i32
  call void @put32(i32 %ext12)
  %out13 = icmp eq i17 %s, %m
  %ext14 = zext i1 %out13 to i32
  call void @put32(i32 %ext14)
  %out15 = icmp ult i17 %s, %m
  %ext16 = zext i1 %out15 to i32
  call void @put32(i32 %ext16)
  %out17 = icmp slt i17 %s, %m
  %ext18 = zext i1 %out17 to i32
  call void @put32(i32 %ext18)
  ret void
}

define internal void @arithmetic_i24(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i24
  %y = trunc i64 %b to i24
  %s = add i24 %x, %y
  %m = mul i24 %x, %y
  %n = urem i24 %y, 24
  %even = and i24 %y, -2
  %d = or i24 %even, 2
  %out1 = sext i24 %s to i64
  call void @put64(i64 %out1)
  %ext2 = zext i24 %m to i32
  call void @put32(i32 %ext2)
  %out3 = lshr i24 %s, %n
  %ext4 = zext i24 %out3 to i32
  call void @put32(i32 %ext4)
  %out5 = ashr i24 %s, %n
  %ext6 = zext i24 %out5 to i32
  call void @put32(i32 %ext6)
  %out7 = shl i24 %s, %n
  %ext8 = zext i24 %out7 to i32
  call void @put32(i32 %ext8)
  %out9 = udiv i24 %s, %d
  %ext10 = zext i24 %out9 to i32
  call void @put32(i32 %ext10)
  %out11 = srem i24 %s, %d
  %ext12 = zext i24 %out11 to i32
  call void @put32(i32 %ext12)
  %out13 = icmp eq i24 %s, %m
  %ext14 = zext i1 %out13 to i32
  call void @put32(i32 %ext14)
  %out15 = icmp ult i24 %s, %m
  %ext16 = zext i1 %out15 to i32
  call void @put32(i32 %ext16)
  %out17 = icmp slt i24 %s, %m
  %ext18 = zext i1 %out17 to i32
  call void @put32(i32 %ext18)
  ret void
}

define internal void @arithmetic_i33(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i33
  %y = trunc i64 %b to i33
  %s = add i33 %x, %y
  %m = mul i33 %x, %y
  %n = urem i33 %y, 33
  %even = and i33 %y, -2
  %d = or i33 %even, 2
  %out1 = sext i33 %s to i64
  call void @put64(i64 %out1)
  %ext2 = zext i33 %m to i64
  call void @put64(i64 %ext2)
  %out3 = lshr i33 %s, %n
  %ext4 = zext i33 %out3 to i64
  call void @put64(i64 %ext4)
  %out5 = ashr i33 %s, %n
  %ext6 = zext i33 %out5 to i64
  call void @put64(i64 %ext6)
  %out7 = shl i33 %s, %n
  %ext8 = zext i33 %out7 to i64
  call void @put64(i64 %ext8)
  %out9 = udiv i33 %s, %d
  %ext10 = zext i33 %out9 to i64
  call void @put64(i64 %ext10)
  %out11 = srem i33 %s, %d
  %ext12 = zext i33 %out11 to i64
  call void @put64(i64 %ext12)
  %out13 = icmp eq i33 %s, %m
  %ext14 = zext i1 %out13 to i32
  call void @put32(i32 %ext14)
  %out15 = icmp ult i33 %s, %m
  %ext16 = zext i1 %out15 to i32
  call void @put32(i32 %ext16)
  %out17 = icmp slt i33 %s, %m
  %ext18 = zext i1 %out17 to i32
  call void @put32(i32 %ext18)
  ret void
}

define internal void @arithmetic_i48(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i48
  %y = trunc i64 %b to i48
  %s = add i48 %x, %y
  %m = mul i48 %x, %y
  %n = urem i48 %y, 48
  %even = and i48 %y, -2
  %d = or i48 %even, 2
  %out1 = sext i48 %s to i64
  call void @put64(i64 %out1)
  %ext2 = zext i48 %m to i64
  call void @put64(i64 %ext2)
  %out3 = lshr i48 %s, %n
  %ext4 = zext i48 %out3 to i64
  call void @put64(i64 %ext4)
  %out5 = ashr i48 %s, %n
  %ext6 = zext i48 %out5 to i64
  call void @put64(i64 %ext6)
  %out7 = shl i48 %s, %n
  %ext8 = zext i48 %out7 to i64
  call void @put64(i64 %ext8)
  %out9 = udiv i48 %s, %d
  %ext10 = zext i48 %out9 to i64
  call void @put64(i64 %ext10)
  %out11 = srem i48 %s, %d
  %ext12 = zext i48 %out11 to i64
  call void @put64(i64 %ext12)
  %out13 = icmp eq i48 %s, %m
  %ext14 = zext i1 %out13 to i32
  call void @put32(i32 %ext14)
  %out15 = icmp ult i48 %s, %m
  %ext16 = zext i1 %out15 to i32
  call void @put32(i32 %ext16)
  %out17 = icmp slt i48 %s, %m
  %ext18 = zext i1 %out17 to i32
  call void @put32(i32 %ext18)
  ret void
}

define internal void @arithmetic_i63(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i63
  %y = trunc i64 %b to i63
  %s = add i63 %x, %y
  %m = mul i63 %x, %y
  %n = urem i63 %y, 63
  %even = and i63 %y, -2
  %d = or i63 %even, 2
  %out1 = sext i63 %s to i64
  call void @put64(i64 %out1)
  %ext2 = zext i63 %m to i64
  call void @put64(i64 %ext2)
  %out3 = lshr i63 %s, %n
  %ext4 = zext i63 %out3 to i64
  call void @put64(i64 %ext4)
  %out5 = ashr i63 %s, %n
  %ext6 = zext i63 %out5 to i64
  call void @put64(i64 %ext6)
  %out7 = shl i63 %s, %n
  %ext8 = zext i63 %out7 to i64
  call void @put64(i64 %ext8)
  %out9 = udiv i63 %s, %d
  %ext10 = zext i63 %out9 to i64
  call void @put64(i64 %ext10)
  %out11 = srem i63 %s, %d
  %ext12 = zext i63 %out11 to i64
  call void @put64(i64 %ext12)
  %out13 = icmp eq i63 %s, %m
  %ext14 = zext i1 %out13 to i32
  call void @put32(i32 %ext14)
  %out15 = icmp ult i63 %s, %m
  %ext16 = zext i1 %out15 to i32
  call void @put32(i32 %ext16)
  %out17 = icmp slt i63 %s, %m
  %ext18 = zext i1 %out17 to i32
  call void @put32(i32 %ext18)
  ret void
}

define internal void @neighbours_survive(i64 %a, i64 %b) noinline {
entry:
  %slot = alloca i64, align 8
  %inner = getelementptr i8, ptr %slot, i32 1
  store volatile i64 %a, ptr %slot
  %v24 = trunc i64 %b to i24
  store volatile i24 %v24, ptr %inner, align 1
  %out1 = load volatile i64, ptr %slot
  call void @put64(i64 %out1)
  %l24 = load volatile i24, ptr %inner, align 1
  %out2 = sext i24 %l24 to i64
  call void @put64(i64 %out2)
  store volatile i64 %a, ptr %slot
  %v40 = trunc i64 %b to i40
  store volatile i40 %v40, ptr %inner, align 1
  %out3 = load volatile i64, ptr %slot
  call void @put64(i64 %out3)
  %l40 = load volatile i40, ptr %inner, align 1
  %out4 = sext i40 %l40 to i64
  call void @put64(i64 %out4)
  store volatile i64 %a, ptr %slot
  %v48 = trunc i64 %b to i48
  store volatile i48 %v48, ptr %inner, align 1
  %out5 = load volatile i64, ptr %slot
  call void @put64(i64 %out5)
  %l48 = load volatile i48, ptr %inner, align 1
  %out6 = sext i48 %l48 to i64
  call void @put64(i64 %out6)
  store volatile i64 %a, ptr %slot
  %v56 = trunc i64 %b to i56
  store volatile i56 %v56, ptr %inner, align 1
  %out7 = load volatile i64, ptr %slot
  call void @put64(i64 %out7)
  %l56 = load volatile i56, ptr %inner, align 1
  %out8 = sext i56 %l56 to i64
  call void @put64(i64 %out8)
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
@name.arithmetic_i3 = private constant [14 x i8] c"arithmetic_i3\00"
@name.arithmetic_i17 = private constant [15 x i8] c"arithmetic_i17\00"
@name.arithmetic_i24 = private constant [15 x i8] c"arithmetic_i24\00"
@name.arithmetic_i33 = private constant [15 x i8] c"arithmetic_i33\00"
@name.arithmetic_i48 = private constant [15 x i8] c"arithmetic_i48\00"
@name.arithmetic_i63 = private constant [15 x i8] c"arithmetic_i63\00"
@name.neighbours_survive = private constant [19 x i8] c"neighbours_survive\00"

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
  call void @check(ptr @name.arithmetic_i3, ptr @arithmetic_i3)
  call void @check(ptr @name.arithmetic_i17, ptr @arithmetic_i17)
  call void @check(ptr @name.arithmetic_i24, ptr @arithmetic_i24)
  call void @check(ptr @name.arithmetic_i33, ptr @arithmetic_i33)
  call void @check(ptr @name.arithmetic_i48, ptr @arithmetic_i48)
  call void @check(ptr @name.arithmetic_i63, ptr @arithmetic_i63)
  call void @check(ptr @name.neighbours_survive, ptr @neighbours_survive)
  ret i32 0
}
