; Only bit 0 of an i1 counts: a trunc of 2 or 254 is false, also after the value
; is inverted, stored, passed, returned or merged by a phi.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      trunc_i8 ea44d41b
; CHECK-NEXT: trunc_i32 ea44d41b
; CHECK-NEXT: trunc_i64 ea44d41b
; CHECK-NEXT: logic 5a9fb189
; CHECK-NEXT: call_and_return 5a8401ef
; CHECK-NEXT: memory ea44d41b
; CHECK-NEXT: merged 2d474b90

target triple = "i386-pc-linux-gnu"

define internal void @trunc_i8(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i8
  %y = trunc i64 %b to i8
  %cond1 = trunc i8 %x to i1
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = trunc i8 %x to i1
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = trunc i8 %x to i1
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = trunc i8 %x to i1
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @trunc_i32(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %cond1 = trunc i32 %x to i1
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = trunc i32 %x to i1
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = trunc i32 %x to i1
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = trunc i32 %x to i1
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @trunc_i64(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to i64
  %y = bitcast i64 %b to i64
  %cond1 = trunc i64 %x to i1
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = trunc i64 %x to i1
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = trunc i64 %x to i1
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = trunc i64 %x to i1
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @logic(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i1
  %y = trunc i64 %b to i1
  %cond1 = xor i1 %x, true
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = xor i1 %x, true
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = xor i1 %x, true
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = xor i1 %x, true
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  %cond9 = and i1 %x, %y
  br i1 %cond9, label %taken10, label %next10
taken10:
  call void @put32(i32 10)
  br label %next10
next10:
  %cond11 = and i1 %x, %y
  %out12 = zext i1 %cond11 to i32
  call void @put32(i32 %out12)
  %cond13 = or i1 %x, %y
  br i1 %cond13, label %taken14, label %next14
taken14:
  call void @put32(i32 14)
  br label %next14
next14:
  %cond15 = or i1 %x, %y
  %out16 = zext i1 %cond15 to i32
  call void @put32(i32 %out16)
  %cond17 = icmp eq i1 %x, %y
  br i1 %cond17, label %taken18, label %next18
taken18:
  call void @put32(i32 18)
  br label %next18
next18:
  %cond19 = icmp eq i1 %x, %y
  %out20 = zext i1 %cond19 to i32
  call void @put32(i32 %out20)
  %cond21 = select i1 %x, i1 %y, i1 false
  br i1 %cond21, label %taken22, label %next22
taken22:
  call void @put32(i32 22)
  br label %next22
next22:
  %cond23 = select i1 %x, i1 %y, i1 false
  %out24 = zext i1 %cond23 to i32
  call void @put32(i32 %out24)
  ret void
}

define internal i1 @pass(i1 %plain, i1 zeroext %extended, i32 %v) noinline {
entry:
  br i1 %plain, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  %out2 = zext i1 %extended to i32
  call void @put32(i32 %out2)
  %r = trunc i32 %v to i1
  ret i1 %r
}

define internal void @call_and_return(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i1
  %y = trunc i64 %b to i1
  %v = trunc i64 %a to i32
  %r = call i1 @pass(i1 %x, i1 %y, i32 %v)
  br i1 %r, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  %out2 = select i1 %r, i32 0, i32 -77
  call void @put32(i32 %out2)
  %out3 = zext i1 %r to i32
  call void @put32(i32 %out3)
  %out4 = sext i1 %r to i64
  call void @put64(i64 %out4)
  ret void
}

define internal void @memory(i64 %a, i64 %b) noinline {
entry:
  %slot = alloca i1
  %x = trunc i64 %a to i1
  %y = trunc i64 %b to i1
  store volatile i1 %x, ptr %slot
  %cond1 = load volatile i1, ptr %slot
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = load volatile i1, ptr %slot
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = load volatile i1, ptr %slot
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = load volatile i1, ptr %slot
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @merged(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i1
  %y = trunc i64 %b to i1
  %c = icmp ult i64 %a, %b
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i1 [ %x, %entry ], [ %y, %other ]
  br i1 %p, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  %out2 = select i1 %p, i32 0, i32 -77
  call void @put32(i32 %out2)
  %out3 = zext i1 %p to i32
  call void @put32(i32 %out3)
  %out4 = sext i1 %p to i64
  call void @put64(i64 %out4)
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
@name.trunc_i8 = private constant [9 x i8] c"trunc_i8\00"
@name.trunc_i32 = private constant [10 x i8] c"trunc_i32\00"
@name.trunc_i64 = private constant [10 x i8] c"trunc_i64\00"
@name.logic = private constant [6 x i8] c"logic\00"
@name.call_and_return = private constant [16 x i8] c"call_and_return\00"
@name.memory = private constant [7 x i8] c"memory\00"
@name.merged = private constant [7 x i8] c"merged\00"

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
  call void @check(ptr @name.trunc_i8, ptr @trunc_i8)
  call void @check(ptr @name.trunc_i32, ptr @trunc_i32)
  call void @check(ptr @name.trunc_i64, ptr @trunc_i64)
  call void @check(ptr @name.logic, ptr @logic)
  call void @check(ptr @name.call_and_return, ptr @call_and_return)
  call void @check(ptr @name.memory, ptr @memory)
  call void @check(ptr @name.merged, ptr @merged)
  ret i32 0
}
