; In a frame with over-aligned slots and run-time sized allocas, incoming arguments, spills,
; slots and a large byval copy all stay reachable, and every slot has its alignment.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      dynamic_in_loop df3dbc03
; CHECK-NEXT: constant_alloca_in_loop a1d1815d

target triple = "i386-pc-linux-gnu"

define internal void @put_misalignment(ptr %p, i32 %mask) noinline {
entry:
  %address = ptrtoint ptr %p to i32
  %out1 = and i32 %address, %mask
  call void @put32(i32 %out1)
  ret void
}

define internal void @take(i32 %before, ptr byval([320 x i8]) align 4 %p, i64 %after) noinline {
entry:
  %local = alloca i32, align 16
  call void @put_misalignment(ptr %local, i32 15)
  call void @put32(i32 %before)
  %out1 = load i64, ptr %p
  call void @put64(i64 %out1)
  %last = getelementptr i8, ptr %p, i32 312
  %out2 = load i64, ptr %last
  call void @put64(i64 %out2)
  call void @put64(i64 %after)
  ret void
}

define internal void @dynamic_in_loop(i64 %a, i64 %b) noinline {
entry:
  %fixed = alloca [320 x i8], align 128
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %fill = trunc i64 %b to i8
  call void @llvm.memset.p0.i32(ptr %fixed, i8 %fill, i32 320, i1 false)
  store i64 %a, ptr %fixed
  %base = and i32 %x, 127
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %sum = phi i64 [ %a, %entry ], [ %sum.next, %loop ]
  %size = add i32 %base, %i
  %saved = call ptr @llvm.stacksave.p0()
  %first = alloca i8, i32 %size, align 64
  %second = alloca i16, i32 %size, align 2
  %twice = shl i32 %size, 1
  call void @llvm.memset.p0.i32(ptr %first, i8 17, i32 %size, i1 false)
  call void @llvm.memset.p0.i32(ptr %second, i8 %fill, i32 %twice, i1 false)
  call void @take(i32 %y, ptr byval([320 x i8]) align 4 %fixed, i64 %sum)
  call void @put_misalignment(ptr %first, i32 63)
  call void @put_misalignment(ptr %fixed, i32 127)
  %out1 = load volatile i8, ptr %first
  %ext2 = zext i8 %out1 to i32
  call void @put32(i32 %ext2)
  %out3 = load volatile i16, ptr %second
  %ext4 = zext i16 %out3 to i32
  call void @put32(i32 %ext4)
  call void @llvm.stackrestore.p0(ptr %saved)
  %sum.next = add i64 %sum, %b
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 3
  br i1 %more, label %loop, label %exit
exit:
  %out5 = load volatile i64, ptr %fixed
  call void @put64(i64 %out5)
  call void @put64(i64 %a)
  call void @put64(i64 %b)
  ret void
}

define internal void @constant_alloca_in_loop(i64 %a, i64 %b) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %previous = phi ptr [ null, %entry ], [ %node, %loop ]
  %v = phi i64 [ %a, %entry ], [ %v.next, %loop ]
  %node = alloca i64, align 32
  store volatile i64 %v, ptr %node
  call void @put_misalignment(ptr %node, i32 31)
  %v.next = add i64 %v, %b
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 2
  br i1 %more, label %loop, label %exit
exit:
  %out1 = load volatile i64, ptr %previous
  call void @put64(i64 %out1)
  %out2 = load volatile i64, ptr %node
  call void @put64(i64 %out2)
  ret void
}

; Driver: run each function on every pair of inputs and print a hash of what it put.

@inputs = internal global [8 x i64] [
  i64 0, i64 1, i64 5, i64 16,
  i64 33, i64 -1, i64 1311768467463790320, i64 4294967396
]
@hash = internal global i32 0
@format = private constant [9 x i8] c"%s %08x\0A\00"
@name.dynamic_in_loop = private constant [16 x i8] c"dynamic_in_loop\00"
@name.constant_alloca_in_loop = private constant [24 x i8] c"constant_alloca_in_loop\00"

declare i32 @printf(ptr, ...)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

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
  %i = udiv i32 %pair, 8
  %j = urem i32 %pair, 8
  %a.address = getelementptr i64, ptr @inputs, i32 %i
  %b.address = getelementptr i64, ptr @inputs, i32 %j
  %a = load volatile i64, ptr %a.address
  %b = load volatile i64, ptr %b.address
  call void %function(i64 %a, i64 %b)
  call void @put32(i32 %pair)
  %next = add i32 %pair, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %done
done:
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i32 %hash)
  ret void
}

define i32 @main() {
  call void @check(ptr @name.dynamic_in_loop, ptr @dynamic_in_loop)
  call void @check(ptr @name.constant_alloca_in_loop, ptr @constant_alloca_in_loop)
  ret i32 0
}
