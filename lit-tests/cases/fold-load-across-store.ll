; A condition computed from a load keeps the value memory had at the load,
; even if a store or a call changes that memory before the compare or its consumer.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      store_after_compare_i8 e8b39a9e
; CHECK-NEXT: store_after_compare_i32 1fa510b2
; CHECK-NEXT: store_after_compare_i64 650d4cac
; CHECK-NEXT: call_before_compare 9558b60e
; CHECK-NEXT: stack_slot_trunc e8660f47
; CHECK-NEXT: double_with_many_consumers 219654e7
; CHECK-NEXT: high_half_overwritten 6bf9af67

target triple = "i386-pc-linux-gnu"

@cell = internal global i64 0, align 8
@alias = internal global ptr @cell

define internal void @overwrite(i64 %v) noinline {
entry:
  store i64 %v, ptr @cell
  ret void
}

define internal void @store_after_compare_i8(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i8
  %y = trunc i64 %b to i8
  %p = load volatile ptr, ptr @alias
  store i8 %x, ptr %p
  %l.br = load i8, ptr @cell
  %c.br = icmp slt i8 %l.br, %y
  store i8 %y, ptr %p
  br i1 %c.br, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  store i8 %x, ptr %p
  %l.select = load i8, ptr @cell
  %c.select = icmp slt i8 %l.select, %y
  store i8 %y, ptr %p
  %out2 = select i1 %c.select, i32 0, i32 -77
  call void @put32(i32 %out2)
  store i8 %x, ptr %p
  %l.zext = load i8, ptr @cell
  %c.zext = icmp slt i8 %l.zext, %y
  store i8 %y, ptr %p
  %out3 = zext i1 %c.zext to i32
  call void @put32(i32 %out3)
  store i8 %x, ptr %p
  %l.sext = load i8, ptr @cell
  %c.sext = icmp slt i8 %l.sext, %y
  store i8 %y, ptr %p
  %out4 = sext i1 %c.sext to i64
  call void @put64(i64 %out4)
  ret void
}

define internal void @store_after_compare_i32(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %p = load volatile ptr, ptr @alias
  store i32 %x, ptr %p
  %l.br = load i32, ptr @cell
  %c.br = icmp slt i32 %l.br, %y
  store i32 %y, ptr %p
  br i1 %c.br, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  store i32 %x, ptr %p
  %l.select = load i32, ptr @cell
  %c.select = icmp slt i32 %l.select, %y
  store i32 %y, ptr %p
  %out2 = select i1 %c.select, i32 0, i32 -77
  call void @put32(i32 %out2)
  store i32 %x, ptr %p
  %l.zext = load i32, ptr @cell
  %c.zext = icmp slt i32 %l.zext, %y
  store i32 %y, ptr %p
  %out3 = zext i1 %c.zext to i32
  call void @put32(i32 %out3)
  store i32 %x, ptr %p
  %l.sext = load i32, ptr @cell
  %c.sext = icmp slt i32 %l.sext, %y
  store i32 %y, ptr %p
  %out4 = sext i1 %c.sext to i64
  call void @put64(i64 %out4)
  ret void
}

define internal void @store_after_compare_i64(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to i64
  %y = bitcast i64 %b to i64
  %p = load volatile ptr, ptr @alias
  store i64 %x, ptr %p
  %l.br = load i64, ptr @cell
  %c.br = icmp slt i64 %l.br, %y
  store i64 %y, ptr %p
  br i1 %c.br, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  store i64 %x, ptr %p
  %l.select = load i64, ptr @cell
  %c.select = icmp slt i64 %l.select, %y
  store i64 %y, ptr %p
  %out2 = select i1 %c.select, i32 0, i32 -77
  call void @put32(i32 %out2)
  store i64 %x, ptr %p
  %l.zext = load i64, ptr @cell
  %c.zext = icmp slt i64 %l.zext, %y
  store i64 %y, ptr %p
  %out3 = zext i1 %c.zext to i32
  call void @put32(i32 %out3)
  store i64 %x, ptr %p
  %l.sext = load i64, ptr @cell
  %c.sext = icmp slt i64 %l.sext, %y
  store i64 %y, ptr %p
  %out4 = sext i1 %c.sext to i64
  call void @put64(i64 %out4)
  ret void
}

define internal void @call_before_compare(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  call void @overwrite(i64 %a)
  %l.br = load i32, ptr @cell
  call void @overwrite(i64 %b)
  %c.br = icmp ne i32 %y, %l.br
  br i1 %c.br, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  call void @overwrite(i64 %a)
  %l.select = load i32, ptr @cell
  call void @overwrite(i64 %b)
  %c.select = icmp ne i32 %y, %l.select
  %out2 = select i1 %c.select, i32 0, i32 -77
  call void @put32(i32 %out2)
  call void @overwrite(i64 %a)
  %l.zext = load i32, ptr @cell
  call void @overwrite(i64 %b)
  %c.zext = icmp ne i32 %y, %l.zext
  %out3 = zext i1 %c.zext to i32
  call void @put32(i32 %out3)
  call void @overwrite(i64 %a)
  %l.sext = load i32, ptr @cell
  call void @overwrite(i64 %b)
  %c.sext = icmp ne i32 %y, %l.sext
  %out4 = sext i1 %c.sext to i64
  call void @put64(i64 %out4)
  ret void
}

define internal void @stack_slot_trunc(i64 %a, i64 %b) noinline {
entry:
  %slot = alloca i8
  %x = trunc i64 %a to i8
  %y = trunc i64 %b to i8
  store i8 %x, ptr %slot
  %l.br = load i8, ptr %slot
  %c.br = trunc i8 %l.br to i1
  store i8 %y, ptr %slot
  br i1 %c.br, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  store i8 %x, ptr %slot
  %l.select = load i8, ptr %slot
  %c.select = trunc i8 %l.select to i1
  store i8 %y, ptr %slot
  %out2 = select i1 %c.select, i32 0, i32 -77
  call void @put32(i32 %out2)
  store i8 %x, ptr %slot
  %l.zext = load i8, ptr %slot
  %c.zext = trunc i8 %l.zext to i1
  store i8 %y, ptr %slot
  %out3 = zext i1 %c.zext to i32
  call void @put32(i32 %out3)
  store i8 %x, ptr %slot
  %l.sext = load i8, ptr %slot
  %c.sext = trunc i8 %l.sext to i1
  store i8 %y, ptr %slot
  %out4 = sext i1 %c.sext to i64
  call void @put64(i64 %out4)
  ret void
}

define internal void @double_with_many_consumers(i64 %a, i64 %b) noinline {
entry:
  %x = sitofp i64 %a to double
  %y = sitofp i64 %b to double
  %p = load volatile ptr, ptr @alias
  store double %x, ptr %p
  %l = load double, ptr @cell
  %c = fcmp olt double %y, %l
  %out1 = zext i1 %c to i32
  call void @put32(i32 %out1)
  store double %y, ptr %p
  br i1 %c, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %out3 = select i1 %c, i32 0, i32 -77
  call void @put32(i32 %out3)
  %out4 = zext i1 %c to i32
  call void @put32(i32 %out4)
  %out5 = sext i1 %c to i64
  call void @put64(i64 %out5)
  ret void
}

define internal void @high_half_overwritten(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  call void @overwrite(i64 %a)
  %l = load i64, ptr @cell
  %high = getelementptr i8, ptr @cell, i32 4
  store i32 %y, ptr %high
  %sum = add i64 %l, 1
  store i64 %sum, ptr @cell
  %out1 = load volatile i64, ptr @cell
  call void @put64(i64 %out1)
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
@name.store_after_compare_i8 = private constant [23 x i8] c"store_after_compare_i8\00"
@name.store_after_compare_i32 = private constant [24 x i8] c"store_after_compare_i32\00"
@name.store_after_compare_i64 = private constant [24 x i8] c"store_after_compare_i64\00"
@name.call_before_compare = private constant [20 x i8] c"call_before_compare\00"
@name.stack_slot_trunc = private constant [17 x i8] c"stack_slot_trunc\00"
@name.double_with_many_consumers = private constant [27 x i8] c"double_with_many_consumers\00"
@name.high_half_overwritten = private constant [22 x i8] c"high_half_overwritten\00"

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
  call void @check(ptr @name.store_after_compare_i8, ptr @store_after_compare_i8)
  call void @check(ptr @name.store_after_compare_i32, ptr @store_after_compare_i32)
  call void @check(ptr @name.store_after_compare_i64, ptr @store_after_compare_i64)
  call void @check(ptr @name.call_before_compare, ptr @call_before_compare)
  call void @check(ptr @name.stack_slot_trunc, ptr @stack_slot_trunc)
  call void @check(ptr @name.double_with_many_consumers, ptr @double_with_many_consumers)
  call void @check(ptr @name.high_half_overwritten, ptr @high_half_overwritten)
  ret i32 0
}
