; The callee pops the hidden sret pointer, in this module and in the C library alike,
; and a byval argument is a private copy padded to four bytes.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      sret_in_loop 08e62e15
; CHECK-NEXT: byval_copies 5becd95e

target triple = "i386-pc-linux-gnu"

declare void @div(ptr sret([2 x i32]), i32, i32)
declare void @lldiv(ptr sret([2 x i64]), i64, i64)
@indirect = internal global ptr @make_pair

define internal void @make_pair(ptr sret([2 x i64]) %result, i8 %tag, i64 %v) noinline {
entry:
  %wide = sext i8 %tag to i64
  store i64 %wide, ptr %result
  %second = getelementptr i64, ptr %result, i32 1
  store i64 %v, ptr %second
  ret void
}

define internal void @forward(ptr sret([2 x i64]) %result, i64 %n, i64 %d) noinline {
entry:
  call void @lldiv(ptr sret([2 x i64]) %result, i64 %n, i64 %d)
  ret void
}

define internal void @sret_in_loop(i64 %a, i64 %b) noinline {
entry:
  %pair = alloca [2 x i64]
  %small = alloca [2 x i32]
  %second = getelementptr i64, ptr %pair, i32 1
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %tag = trunc i64 %b to i8
  br label %loop
loop:
  %i = phi i32 [ 2, %entry ], [ %next, %loop ]
  call void @div(ptr sret([2 x i32]) %small, i32 %x, i32 %i)
  %out1 = load i64, ptr %small, align 4
  call void @put64(i64 %out1)
  %f = load volatile ptr, ptr @indirect
  call void %f(ptr sret([2 x i64]) %pair, i8 %tag, i64 %a)
  %out2 = load i64, ptr %pair
  call void @put64(i64 %out2)
  %out3 = load i64, ptr %second
  call void @put64(i64 %out3)
  %d = zext i32 %i to i64
  call void @forward(ptr sret([2 x i64]) %pair, i64 %b, i64 %d)
  %out4 = load i64, ptr %pair
  call void @put64(i64 %out4)
  %out5 = load i64, ptr %second
  call void @put64(i64 %out5)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 7
  br i1 %more, label %loop, label %exit
exit:
  call void @put32(i32 %y)
  ret void
}

define internal void @take(ptr byval([3 x i8]) align 4 %p, i16 %between, ptr byval([13 x i8]) align 4 %q, i64 %after) noinline {
entry:
  %out1 = load i24, ptr %p, align 1
  %ext2 = zext i24 %out1 to i32
  call void @put32(i32 %ext2)
  %tail = getelementptr i8, ptr %q, i32 5
  %out3 = load i64, ptr %tail, align 1
  call void @put64(i64 %out3)
  store volatile i8 85, ptr %p
  store volatile i64 -1, ptr %q, align 1
  %ext4 = zext i16 %between to i32
  call void @put32(i32 %ext4)
  call void @put64(i64 %after)
  ret void
}

define internal void @byval_copies(i64 %a, i64 %b) noinline {
entry:
  %pair = alloca [2 x i64], align 4
  %second = getelementptr i64, ptr %pair, i32 1
  store i64 %a, ptr %pair
  store i64 %b, ptr %second
  %x = trunc i64 %a to i16
  %y = trunc i64 %b to i16
  call void @take(ptr byval([3 x i8]) align 4 %second, i16 %x, ptr byval([13 x i8]) align 4 %pair, i64 %b)
  %out1 = load i64, ptr %pair
  call void @put64(i64 %out1)
  %out2 = load i64, ptr %second
  call void @put64(i64 %out2)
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
@name.sret_in_loop = private constant [13 x i8] c"sret_in_loop\00"
@name.byval_copies = private constant [13 x i8] c"byval_copies\00"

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
  call void @check(ptr @name.sret_in_loop, ptr @sret_in_loop)
  call void @check(ptr @name.byval_copies, ptr @byval_copies)
  ret i32 0
}
