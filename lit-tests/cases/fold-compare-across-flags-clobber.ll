; A compare still decides its consumer when other work that writes EFLAGS lies between them:
; carry chains, shifts, division, calls, other compares and zeroed phi inputs.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      across_carry_chain 3b2d51bd
; CHECK-NEXT: across_shift 9ea0ddde
; CHECK-NEXT: across_divide 30ac4f72
; CHECK-NEXT: across_call 35c78b68
; CHECK-NEXT: across_other_compare 292aece3
; CHECK-NEXT: zero_phi_inputs bbd40ea4

target triple = "i386-pc-linux-gnu"

define internal i32 @opaque(i32 %v) noinline {
entry:
  %r = mul i32 %v, -3
  ret i32 %r
}

define internal void @across_carry_chain(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %c.br = icmp ult i32 %x, %y
  %w.br = sub i64 %b, %a
  br i1 %c.br, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  call void @put64(i64 %w.br)
  %c.select = icmp ult i32 %x, %y
  %w.select = sub i64 %b, %a
  %out2 = select i1 %c.select, i32 0, i32 -77
  call void @put32(i32 %out2)
  call void @put64(i64 %w.select)
  %c.zext = icmp ult i32 %x, %y
  %w.zext = sub i64 %b, %a
  %out3 = zext i1 %c.zext to i32
  call void @put32(i32 %out3)
  call void @put64(i64 %w.zext)
  %c.sext = icmp ult i32 %x, %y
  %w.sext = sub i64 %b, %a
  %out4 = sext i1 %c.sext to i64
  call void @put64(i64 %out4)
  call void @put64(i64 %w.sext)
  ret void
}

define internal void @across_shift(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %c.br = icmp ult i32 %x, %y
  %n.br = and i64 %b, 63
  %w.br = ashr i64 %a, %n.br
  br i1 %c.br, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  call void @put64(i64 %w.br)
  %c.select = icmp ult i32 %x, %y
  %n.select = and i64 %b, 63
  %w.select = ashr i64 %a, %n.select
  %out2 = select i1 %c.select, i32 0, i32 -77
  call void @put32(i32 %out2)
  call void @put64(i64 %w.select)
  %c.zext = icmp ult i32 %x, %y
  %n.zext = and i64 %b, 63
  %w.zext = ashr i64 %a, %n.zext
  %out3 = zext i1 %c.zext to i32
  call void @put32(i32 %out3)
  call void @put64(i64 %w.zext)
  %c.sext = icmp ult i32 %x, %y
  %n.sext = and i64 %b, 63
  %w.sext = ashr i64 %a, %n.sext
  %out4 = sext i1 %c.sext to i64
  call void @put64(i64 %out4)
  call void @put64(i64 %w.sext)
  ret void
}

define internal void @across_divide(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %c.br = icmp ult i32 %x, %y
  %d.br = or i32 %y, 1
  %w.br = urem i32 %x, %d.br
  br i1 %c.br, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  call void @put32(i32 %w.br)
  %c.select = icmp ult i32 %x, %y
  %d.select = or i32 %y, 1
  %w.select = urem i32 %x, %d.select
  %out2 = select i1 %c.select, i32 0, i32 -77
  call void @put32(i32 %out2)
  call void @put32(i32 %w.select)
  %c.zext = icmp ult i32 %x, %y
  %d.zext = or i32 %y, 1
  %w.zext = urem i32 %x, %d.zext
  %out3 = zext i1 %c.zext to i32
  call void @put32(i32 %out3)
  call void @put32(i32 %w.zext)
  %c.sext = icmp ult i32 %x, %y
  %d.sext = or i32 %y, 1
  %w.sext = urem i32 %x, %d.sext
  %out4 = sext i1 %c.sext to i64
  call void @put64(i64 %out4)
  call void @put32(i32 %w.sext)
  ret void
}

define internal void @across_call(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %c.br = icmp ult i32 %x, %y
  %w.br = call i32 @opaque(i32 %y)
  br i1 %c.br, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  call void @put32(i32 %w.br)
  %c.select = icmp ult i32 %x, %y
  %w.select = call i32 @opaque(i32 %y)
  %out2 = select i1 %c.select, i32 0, i32 -77
  call void @put32(i32 %out2)
  call void @put32(i32 %w.select)
  %c.zext = icmp ult i32 %x, %y
  %w.zext = call i32 @opaque(i32 %y)
  %out3 = zext i1 %c.zext to i32
  call void @put32(i32 %out3)
  call void @put32(i32 %w.zext)
  %c.sext = icmp ult i32 %x, %y
  %w.sext = call i32 @opaque(i32 %y)
  %out4 = sext i1 %c.sext to i64
  call void @put64(i64 %out4)
  call void @put32(i32 %w.sext)
  ret void
}

define internal void @across_other_compare(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %c.br = icmp ult i32 %x, %y
  %d.br = icmp sgt i64 %a, %b
  %w.br = select i1 %d.br, i64 %a, i64 0
  br i1 %c.br, label %taken1, label %next1
taken1:
  call void @put32(i32 1)
  br label %next1
next1:
  call void @put64(i64 %w.br)
  %c.select = icmp ult i32 %x, %y
  %d.select = icmp sgt i64 %a, %b
  %w.select = select i1 %d.select, i64 %a, i64 0
  %out2 = select i1 %c.select, i32 0, i32 -77
  call void @put32(i32 %out2)
  call void @put64(i64 %w.select)
  %c.zext = icmp ult i32 %x, %y
  %d.zext = icmp sgt i64 %a, %b
  %w.zext = select i1 %d.zext, i64 %a, i64 0
  %out3 = zext i1 %c.zext to i32
  call void @put32(i32 %out3)
  call void @put64(i64 %w.zext)
  %c.sext = icmp ult i32 %x, %y
  %d.sext = icmp sgt i64 %a, %b
  %w.sext = select i1 %d.sext, i64 %a, i64 0
  %out4 = sext i1 %c.sext to i64
  call void @put64(i64 %out4)
  call void @put64(i64 %w.sext)
  ret void
}

define internal void @zero_phi_inputs(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %c = icmp sle i32 %x, %y
  br i1 %c, label %join, label %other
other:
  %d = icmp ugt i64 %a, %b
  br i1 %d, label %join, label %last
last:
  br label %join
join:
  %p = phi i32 [ 0, %entry ], [ -1, %other ], [ %x, %last ]
  %q = phi i64 [ 4294967296, %entry ], [ 0, %other ], [ %b, %last ]
  call void @put32(i32 %p)
  call void @put64(i64 %q)
  %out1 = select i1 %c, i32 0, i32 -77
  call void @put32(i32 %out1)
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
@name.across_carry_chain = private constant [19 x i8] c"across_carry_chain\00"
@name.across_shift = private constant [13 x i8] c"across_shift\00"
@name.across_divide = private constant [14 x i8] c"across_divide\00"
@name.across_call = private constant [12 x i8] c"across_call\00"
@name.across_other_compare = private constant [21 x i8] c"across_other_compare\00"
@name.zero_phi_inputs = private constant [16 x i8] c"zero_phi_inputs\00"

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
  call void @check(ptr @name.across_carry_chain, ptr @across_carry_chain)
  call void @check(ptr @name.across_shift, ptr @across_shift)
  call void @check(ptr @name.across_divide, ptr @across_divide)
  call void @check(ptr @name.across_call, ptr @across_call)
  call void @check(ptr @name.across_other_compare, ptr @across_other_compare)
  call void @check(ptr @name.zero_phi_inputs, ptr @zero_phi_inputs)
  ret i32 0
}
