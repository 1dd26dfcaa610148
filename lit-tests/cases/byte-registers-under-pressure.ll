; Only EAX, EBX, ECX and EDX have a low byte. Byte stores, setcc, extensions, division
; and shifts stay right with more bytes and words live than there are registers.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      stores 87e0e20e
; CHECK-NEXT: conditions a39c0bbe
; CHECK-NEXT: extensions badf1bc5
; CHECK-NEXT: fixed_registers e88be792

target triple = "i386-pc-linux-gnu"

@bytes = internal global [8 x i8] zeroinitializer, align 8

define internal void @stores(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %w0 = add i32 %x, 0
  %w1 = add i32 %y, 19088744
  %w2 = add i32 %x, 38177488
  %w3 = add i32 %y, 57266232
  %w4 = add i32 %x, 76354976
  %w5 = add i32 %y, 95443720
  %w6 = add i32 %x, 114532464
  %w7 = add i32 %y, 133621208
  %b0 = trunc i32 %w0 to i8
  %b1 = trunc i32 %w1 to i8
  %b2 = trunc i32 %w2 to i8
  %b3 = trunc i32 %w3 to i8
  %b4 = trunc i32 %w4 to i8
  %b5 = trunc i32 %w5 to i8
  %b6 = trunc i32 %w6 to i8
  %b7 = trunc i32 %w7 to i8
  %p0 = getelementptr i8, ptr @bytes, i32 0
  store volatile i8 %b0, ptr %p0
  %p1 = getelementptr i8, ptr @bytes, i32 1
  store volatile i8 %b1, ptr %p1
  %p2 = getelementptr i8, ptr @bytes, i32 2
  store volatile i8 %b2, ptr %p2
  %p3 = getelementptr i8, ptr @bytes, i32 3
  store volatile i8 %b3, ptr %p3
  %p4 = getelementptr i8, ptr @bytes, i32 4
  store volatile i8 %b4, ptr %p4
  %p5 = getelementptr i8, ptr @bytes, i32 5
  store volatile i8 %b5, ptr %p5
  %p6 = getelementptr i8, ptr @bytes, i32 6
  store volatile i8 %b6, ptr %p6
  %p7 = getelementptr i8, ptr @bytes, i32 7
  store volatile i8 %b7, ptr %p7
  %out1 = load volatile i64, ptr @bytes
  call void @put64(i64 %out1)
  call void @put32(i32 %w0)
  call void @put32(i32 %w1)
  call void @put32(i32 %w2)
  call void @put32(i32 %w3)
  call void @put32(i32 %w4)
  call void @put32(i32 %w5)
  call void @put32(i32 %w6)
  call void @put32(i32 %w7)
  ret void
}

define internal void @conditions(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %w0 = add i32 %x, 0
  %w1 = add i32 %y, 19088744
  %w2 = add i32 %x, 38177488
  %w3 = add i32 %y, 57266232
  %w4 = add i32 %x, 76354976
  %w5 = add i32 %y, 95443720
  %w6 = add i32 %x, 114532464
  %w7 = add i32 %y, 133621208
  %c0 = icmp ult i32 %w0, %w3
  %z0 = zext i1 %c0 to i8
  %c1 = icmp ule i32 %w1, %w4
  %z1 = zext i1 %c1 to i8
  %c2 = icmp ugt i32 %w2, %w5
  %z2 = zext i1 %c2 to i8
  %c3 = icmp uge i32 %w3, %w6
  %z3 = zext i1 %c3 to i8
  %c4 = icmp slt i32 %w4, %w7
  %z4 = zext i1 %c4 to i8
  %c5 = icmp sle i32 %w5, %w0
  %z5 = zext i1 %c5 to i8
  %c6 = icmp sgt i32 %w6, %w1
  %z6 = zext i1 %c6 to i8
  %c7 = icmp sge i32 %w7, %w2
  %z7 = zext i1 %c7 to i8
  %p0 = getelementptr i8, ptr @bytes, i32 0
  store volatile i8 %z0, ptr %p0
  %p1 = getelementptr i8, ptr @bytes, i32 1
  store volatile i8 %z1, ptr %p1
  %p2 = getelementptr i8, ptr @bytes, i32 2
  store volatile i8 %z2, ptr %p2
  %p3 = getelementptr i8, ptr @bytes, i32 3
  store volatile i8 %z3, ptr %p3
  %p4 = getelementptr i8, ptr @bytes, i32 4
  store volatile i8 %z4, ptr %p4
  %p5 = getelementptr i8, ptr @bytes, i32 5
  store volatile i8 %z5, ptr %p5
  %p6 = getelementptr i8, ptr @bytes, i32 6
  store volatile i8 %z6, ptr %p6
  %p7 = getelementptr i8, ptr @bytes, i32 7
  store volatile i8 %z7, ptr %p7
  %out1 = load volatile i64, ptr @bytes
  call void @put64(i64 %out1)
  call void @put32(i32 %w0)
  call void @put32(i32 %w1)
  call void @put32(i32 %w2)
  call void @put32(i32 %w3)
  call void @put32(i32 %w4)
  call void @put32(i32 %w5)
  call void @put32(i32 %w6)
  call void @put32(i32 %w7)
  ret void
}

define internal void @extensions(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %w0 = add i32 %x, 0
  %w1 = add i32 %y, 19088744
  %w2 = add i32 %x, 38177488
  %w3 = add i32 %y, 57266232
  %w4 = add i32 %x, 76354976
  %w5 = add i32 %y, 95443720
  %w6 = add i32 %x, 114532464
  %w7 = add i32 %y, 133621208
  %b0 = trunc i32 %w0 to i8
  %b1 = trunc i32 %w1 to i8
  %b2 = trunc i32 %w2 to i8
  %b3 = trunc i32 %w3 to i8
  %b4 = trunc i32 %w4 to i8
  %b5 = trunc i32 %w5 to i8
  %b6 = trunc i32 %w6 to i8
  %b7 = trunc i32 %w7 to i8
  %e0 = sext i8 %b0 to i32
  %e1 = sext i8 %b1 to i32
  %e2 = sext i8 %b2 to i32
  %e3 = sext i8 %b3 to i32
  %e4 = zext i8 %b4 to i32
  %e5 = zext i8 %b5 to i32
  %e6 = zext i8 %b6 to i32
  %e7 = zext i8 %b7 to i32
  %s0 = sub i32 %e0, %w7
  %s1 = sub i32 %e1, %w6
  %s2 = sub i32 %e2, %w5
  %s3 = sub i32 %e3, %w4
  %s4 = sub i32 %e4, %w3
  %s5 = sub i32 %e5, %w2
  %s6 = sub i32 %e6, %w1
  %s7 = sub i32 %e7, %w0
  call void @put32(i32 %s0)
  call void @put32(i32 %s1)
  call void @put32(i32 %s2)
  call void @put32(i32 %s3)
  call void @put32(i32 %s4)
  call void @put32(i32 %s5)
  call void @put32(i32 %s6)
  call void @put32(i32 %s7)
  ret void
}

define internal void @fixed_registers(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %w0 = add i32 %x, 0
  %w1 = add i32 %y, 19088744
  %w2 = add i32 %x, 38177488
  %w3 = add i32 %y, 57266232
  %w4 = add i32 %x, 76354976
  %w5 = add i32 %y, 95443720
  %w6 = add i32 %x, 114532464
  %w7 = add i32 %y, 133621208
  %b0 = trunc i32 %w0 to i8
  %b1 = trunc i32 %w1 to i8
  %b2 = trunc i32 %w2 to i8
  %b3 = trunc i32 %w3 to i8
  %b4 = trunc i32 %w4 to i8
  %b5 = trunc i32 %w5 to i8
  %b6 = trunc i32 %w6 to i8
  %b7 = trunc i32 %w7 to i8
  %n = and i8 %b1, 7
  %m = and i8 %b3, -2
  %d = or i8 %m, 4
  %r0 = mul i8 %b0, %b1
  %r1 = udiv i8 %b2, %d
  %r2 = urem i8 %b4, %d
  %r3 = sdiv i8 %b5, %d
  %r4 = srem i8 %b6, %d
  %r5 = ashr i8 %b7, %n
  %r6 = lshr i8 %b0, %n
  %c = icmp slt i8 %b2, %b3
  %r7 = select i1 %c, i8 %b4, i8 %b5
  %p0 = getelementptr i8, ptr @bytes, i32 0
  store volatile i8 %r0, ptr %p0
  %p1 = getelementptr i8, ptr @bytes, i32 1
  store volatile i8 %r1, ptr %p1
  %p2 = getelementptr i8, ptr @bytes, i32 2
  store volatile i8 %r2, ptr %p2
  %p3 = getelementptr i8, ptr @bytes, i32 3
  store volatile i8 %r3, ptr %p3
  %p4 = getelementptr i8, ptr @bytes, i32 4
  store volatile i8 %r4, ptr %p4
  %p5 = getelementptr i8, ptr @bytes, i32 5
  store volatile i8 %r5, ptr %p5
  %p6 = getelementptr i8, ptr @bytes, i32 6
  store volatile i8 %r6, ptr %p6
  %p7 = getelementptr i8, ptr @bytes, i32 7
  store volatile i8 %r7, ptr %p7
  %out1 = load volatile i64, ptr @bytes
  call void @put64(i64 %out1)
  call void @put32(i32 %w0)
  call void @put32(i32 %w1)
  call void @put32(i32 %w2)
  call void @put32(i32 %w3)
  call void @put32(i32 %w4)
  call void @put32(i32 %w5)
  call void @put32(i32 %w6)
  call void @put32(i32 %w7)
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
@name.stores = private constant [7 x i8] c"stores\00"
@name.conditions = private constant [11 x i8] c"conditions\00"
@name.extensions = private constant [11 x i8] c"extensions\00"
@name.fixed_registers = private constant [16 x i8] c"fixed_registers\00"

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
  call void @check(ptr @name.stores, ptr @stores)
  call void @check(ptr @name.conditions, ptr @conditions)
  call void @check(ptr @name.extensions, ptr @extensions)
  call void @check(ptr @name.fixed_registers, ptr @fixed_registers)
  ret i32 0
}
