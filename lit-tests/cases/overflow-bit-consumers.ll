; The overflow bit of a checked add or subtract is right at every width and survives
; the zero operand of a select, a branch and later arithmetic on the result.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      sadd_i8 976d7680
; CHECK-NEXT: sadd_i32 6344e818
; CHECK-NEXT: sadd_i64 8bb997f1
; CHECK-NEXT: uadd_i8 ff9c8777
; CHECK-NEXT: uadd_i32 88836b54
; CHECK-NEXT: uadd_i64 63574ef7
; CHECK-NEXT: ssub_i8 0105c319
; CHECK-NEXT: ssub_i32 7e7f49bb
; CHECK-NEXT: ssub_i64 cc3ef7fd
; CHECK-NEXT: usub_i8 710a9547
; CHECK-NEXT: usub_i32 8be293aa
; CHECK-NEXT: usub_i64 f5558fe0

target triple = "i386-pc-linux-gnu"

define internal void @sadd_i8(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i8
  %y = trunc i64 %b to i8
  %r = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 %y)
  %o = extractvalue { i8, i1 } %r, 1
  %out1 = select i1 %o, i8 99, i8 0
  %ext2 = zext i8 %out1 to i32
  call void @put32(i32 %ext2)
  %k = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 1)
  %v = extractvalue { i8, i1 } %k, 0
  %w = xor i8 %v, %y
  %p = extractvalue { i8, i1 } %k, 1
  br i1 %p, label %taken3, label %next3
taken3:
  call void @put32(i32 3)
  br label %next3
next3:
  %ext4 = zext i8 %w to i32
  call void @put32(i32 %ext4)
  ret void
}

define internal void @sadd_i32(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %r = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 %y)
  %o = extractvalue { i32, i1 } %r, 1
  %out1 = select i1 %o, i32 99, i32 0
  call void @put32(i32 %out1)
  %k = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 1)
  %v = extractvalue { i32, i1 } %k, 0
  %w = xor i32 %v, %y
  %p = extractvalue { i32, i1 } %k, 1
  br i1 %p, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  call void @put32(i32 %w)
  ret void
}

define internal void @sadd_i64(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to i64
  %y = bitcast i64 %b to i64
  %r = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %x, i64 %y)
  %o = extractvalue { i64, i1 } %r, 1
  %out1 = select i1 %o, i64 99, i64 0
  call void @put64(i64 %out1)
  %k = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %x, i64 1)
  %v = extractvalue { i64, i1 } %k, 0
  %w = xor i64 %v, %y
  %p = extractvalue { i64, i1 } %k, 1
  br i1 %p, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  call void @put64(i64 %w)
  ret void
}

define internal void @uadd_i8(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i8
  %y = trunc i64 %b to i8
  %r = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 %y)
  %o = extractvalue { i8, i1 } %r, 1
  %out1 = select i1 %o, i8 99, i8 0
  %ext2 = zext i8 %out1 to i32
  call void @put32(i32 %ext2)
  %k = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 1)
  %v = extractvalue { i8, i1 } %k, 0
  %w = xor i8 %v, %y
  %p = extractvalue { i8, i1 } %k, 1
  br i1 %p, label %taken3, label %next3
taken3:
  call void @put32(i32 3)
  br label %next3
next3:
  %ext4 = zext i8 %w to i32
  call void @put32(i32 %ext4)
  ret void
}

define internal void @uadd_i32(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %r = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 %y)
  %o = extractvalue { i32, i1 } %r, 1
  %out1 = select i1 %o, i32 99, i32 0
  call void @put32(i32 %out1)
  %k = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 1)
  %v = extractvalue { i32, i1 } %k, 0
  %w = xor i32 %v, %y
  %p = extractvalue { i32, i1 } %k, 1
  br i1 %p, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  call void @put32(i32 %w)
  ret void
}

define internal void @uadd_i64(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to i64
  %y = bitcast i64 %b to i64
  %r = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %x, i64 %y)
  %o = extractvalue { i64, i1 } %r, 1
  %out1 = select i1 %o, i64 99, i64 0
  call void @put64(i64 %out1)
  %k = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %x, i64 1)
  %v = extractvalue { i64, i1 } %k, 0
  %w = xor i64 %v, %y
  %p = extractvalue { i64, i1 } %k, 1
  br i1 %p, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  call void @put64(i64 %w)
  ret void
}

define internal void @ssub_i8(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i8
  %y = trunc i64 %b to i8
  %r = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %x, i8 %y)
  %o = extractvalue { i8, i1 } %r, 1
  %out1 = select i1 %o, i8 99, i8 0
  %ext2 = zext i8 %out1 to i32
  call void @put32(i32 %ext2)
  %k = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %x, i8 -128)
  %v = extractvalue { i8, i1 } %k, 0
  %w = xor i8 %v, %y
  %p = extractvalue { i8, i1 } %k, 1
  br i1 %p, label %taken3, label %next3
taken3:
  call void @put32(i32 3)
  br label %next3
next3:
  %ext4 = zext i8 %w to i32
  call void @put32(i32 %ext4)
  ret void
}

define internal void @ssub_i32(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %r = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %x, i32 %y)
  %o = extractvalue { i32, i1 } %r, 1
  %out1 = select i1 %o, i32 99, i32 0
  call void @put32(i32 %out1)
  %k = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %x, i32 -2147483648)
  %v = extractvalue { i32, i1 } %k, 0
  %w = xor i32 %v, %y
  %p = extractvalue { i32, i1 } %k, 1
  br i1 %p, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  call void @put32(i32 %w)
  ret void
}

define internal void @ssub_i64(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to i64
  %y = bitcast i64 %b to i64
  %r = call { i64, i1 } @llvm.ssub.with.overflow.i64(i64 %x, i64 %y)
  %o = extractvalue { i64, i1 } %r, 1
  %out1 = select i1 %o, i64 99, i64 0
  call void @put64(i64 %out1)
  %k = call { i64, i1 } @llvm.ssub.with.overflow.i64(i64 %x, i64 -9223372036854775808)
  %v = extractvalue { i64, i1 } %k, 0
  %w = xor i64 %v, %y
  %p = extractvalue { i64, i1 } %k, 1
  br i1 %p, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  call void @put64(i64 %w)
  ret void
}

define internal void @usub_i8(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i8
  %y = trunc i64 %b to i8
  %r = call { i8, i1 } @llvm.usub.with.overflow.i8(i8 %x, i8 %y)
  %o = extractvalue { i8, i1 } %r, 1
  %out1 = select i1 %o, i8 99, i8 0
  %ext2 = zext i8 %out1 to i32
  call void @put32(i32 %ext2)
  %k = call { i8, i1 } @llvm.usub.with.overflow.i8(i8 %x, i8 -128)
  %v = extractvalue { i8, i1 } %k, 0
  %w = xor i8 %v, %y
  %p = extractvalue { i8, i1 } %k, 1
  br i1 %p, label %taken3, label %next3
taken3:
  call void @put32(i32 3)
  br label %next3
next3:
  %ext4 = zext i8 %w to i32
  call void @put32(i32 %ext4)
  ret void
}

define internal void @usub_i32(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %r = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %x, i32 %y)
  %o = extractvalue { i32, i1 } %r, 1
  %out1 = select i1 %o, i32 99, i32 0
  call void @put32(i32 %out1)
  %k = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %x, i32 -2147483648)
  %v = extractvalue { i32, i1 } %k, 0
  %w = xor i32 %v, %y
  %p = extractvalue { i32, i1 } %k, 1
  br i1 %p, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  call void @put32(i32 %w)
  ret void
}

define internal void @usub_i64(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to i64
  %y = bitcast i64 %b to i64
  %r = call { i64, i1 } @llvm.usub.with.overflow.i64(i64 %x, i64 %y)
  %o = extractvalue { i64, i1 } %r, 1
  %out1 = select i1 %o, i64 99, i64 0
  call void @put64(i64 %out1)
  %k = call { i64, i1 } @llvm.usub.with.overflow.i64(i64 %x, i64 -9223372036854775808)
  %v = extractvalue { i64, i1 } %k, 0
  %w = xor i64 %v, %y
  %p = extractvalue { i64, i1 } %k, 1
  br i1 %p, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  call void @put64(i64 %w)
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
@name.sadd_i8 = private constant [8 x i8] c"sadd_i8\00"
@name.sadd_i32 = private constant [9 x i8] c"sadd_i32\00"
@name.sadd_i64 = private constant [9 x i8] c"sadd_i64\00"
@name.uadd_i8 = private constant [8 x i8] c"uadd_i8\00"
@name.uadd_i32 = private constant [9 x i8] c"uadd_i32\00"
@name.uadd_i64 = private constant [9 x i8] c"uadd_i64\00"
@name.ssub_i8 = private constant [8 x i8] c"ssub_i8\00"
@name.ssub_i32 = private constant [9 x i8] c"ssub_i32\00"
@name.ssub_i64 = private constant [9 x i8] c"ssub_i64\00"
@name.usub_i8 = private constant [8 x i8] c"usub_i8\00"
@name.usub_i32 = private constant [9 x i8] c"usub_i32\00"
@name.usub_i64 = private constant [9 x i8] c"usub_i64\00"

declare i32 @printf(ptr, ...)
declare { i8, i1 } @llvm.sadd.with.overflow.i8(i8, i8)
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
declare { i64, i1 } @llvm.sadd.with.overflow.i64(i64, i64)
declare { i8, i1 } @llvm.uadd.with.overflow.i8(i8, i8)
declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
declare { i64, i1 } @llvm.uadd.with.overflow.i64(i64, i64)
declare { i8, i1 } @llvm.ssub.with.overflow.i8(i8, i8)
declare { i32, i1 } @llvm.ssub.with.overflow.i32(i32, i32)
declare { i64, i1 } @llvm.ssub.with.overflow.i64(i64, i64)
declare { i8, i1 } @llvm.usub.with.overflow.i8(i8, i8)
declare { i32, i1 } @llvm.usub.with.overflow.i32(i32, i32)
declare { i64, i1 } @llvm.usub.with.overflow.i64(i64, i64)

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
  call void @check(ptr @name.sadd_i8, ptr @sadd_i8)
  call void @check(ptr @name.sadd_i32, ptr @sadd_i32)
  call void @check(ptr @name.sadd_i64, ptr @sadd_i64)
  call void @check(ptr @name.uadd_i8, ptr @uadd_i8)
  call void @check(ptr @name.uadd_i32, ptr @uadd_i32)
  call void @check(ptr @name.uadd_i64, ptr @uadd_i64)
  call void @check(ptr @name.ssub_i8, ptr @ssub_i8)
  call void @check(ptr @name.ssub_i32, ptr @ssub_i32)
  call void @check(ptr @name.ssub_i64, ptr @ssub_i64)
  call void @check(ptr @name.usub_i8, ptr @usub_i8)
  call void @check(ptr @name.usub_i32, ptr @usub_i32)
  call void @check(ptr @name.usub_i64, ptr @usub_i64)
  ret i32 0
}
