; An i64 compare takes its sign from the high halves alone; equal high halves
; leave an unsigned compare of the low halves. Constants may be on either side.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      compare_eq 11d8f37b
; CHECK-NEXT: compare_ne 3c344401
; CHECK-NEXT: compare_ult 1f1353dd
; CHECK-NEXT: compare_ule c68e2f96
; CHECK-NEXT: compare_ugt 56167f39
; CHECK-NEXT: compare_uge a9978d02
; CHECK-NEXT: compare_slt 7f658fd0
; CHECK-NEXT: compare_sle 11696bdb
; CHECK-NEXT: compare_sgt 617e583b
; CHECK-NEXT: compare_sge a94ae523
; CHECK-NEXT: constants cd0483a5

target triple = "i386-pc-linux-gnu"

define internal void @compare_eq(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp eq i64 %a, %b
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp eq i64 %a, %b
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = icmp eq i64 %a, %b
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = icmp eq i64 %a, %b
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @compare_ne(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp ne i64 %a, %b
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp ne i64 %a, %b
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = icmp ne i64 %a, %b
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = icmp ne i64 %a, %b
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @compare_ult(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp ult i64 %a, %b
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp ult i64 %a, %b
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = icmp ult i64 %a, %b
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = icmp ult i64 %a, %b
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @compare_ule(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp ule i64 %a, %b
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp ule i64 %a, %b
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = icmp ule i64 %a, %b
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = icmp ule i64 %a, %b
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @compare_ugt(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp ugt i64 %a, %b
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp ugt i64 %a, %b
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = icmp ugt i64 %a, %b
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = icmp ugt i64 %a, %b
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @compare_uge(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp uge i64 %a, %b
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp uge i64 %a, %b
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = icmp uge i64 %a, %b
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = icmp uge i64 %a, %b
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @compare_slt(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp slt i64 %a, %b
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp slt i64 %a, %b
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = icmp slt i64 %a, %b
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = icmp slt i64 %a, %b
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @compare_sle(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp sle i64 %a, %b
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp sle i64 %a, %b
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = icmp sle i64 %a, %b
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = icmp sle i64 %a, %b
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @compare_sgt(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp sgt i64 %a, %b
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp sgt i64 %a, %b
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = icmp sgt i64 %a, %b
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = icmp sgt i64 %a, %b
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @compare_sge(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp sge i64 %a, %b
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp sge i64 %a, %b
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = icmp sge i64 %a, %b
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = icmp sge i64 %a, %b
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @constants(i64 %a, i64 %b) noinline {
entry:
  %cond1 = icmp slt i64 %a, 0
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = icmp slt i64 %a, 0
  %out4 = zext i1 %cond3 to i32
  call void @put32(i32 %out4)
  %cond5 = icmp sgt i64 %a, 0
  br i1 %cond5, label %taken6, label %next6
taken6:
  call void @put32(i32 6)
  br label %next6
next6:
  %cond7 = icmp sgt i64 %a, 0
  %out8 = zext i1 %cond7 to i32
  call void @put32(i32 %out8)
  %cond9 = icmp sgt i64 %a, -1
  br i1 %cond9, label %taken10, label %next10
taken10:
  call void @put32(i32 10)
  br label %next10
next10:
  %cond11 = icmp sgt i64 %a, -1
  %out12 = zext i1 %cond11 to i32
  call void @put32(i32 %out12)
  %cond13 = icmp sle i64 %a, 2147483648
  br i1 %cond13, label %taken14, label %next14
taken14:
  call void @put32(i32 14)
  br label %next14
next14:
  %cond15 = icmp sle i64 %a, 2147483648
  %out16 = zext i1 %cond15 to i32
  call void @put32(i32 %out16)
  %cond17 = icmp ult i64 %a, 4294967296
  br i1 %cond17, label %taken18, label %next18
taken18:
  call void @put32(i32 18)
  br label %next18
next18:
  %cond19 = icmp ult i64 %a, 4294967296
  %out20 = zext i1 %cond19 to i32
  call void @put32(i32 %out20)
  %cond21 = icmp ugt i64 %a, 4294967295
  br i1 %cond21, label %taken22, label %next22
taken22:
  call void @put32(i32 22)
  br label %next22
next22:
  %cond23 = icmp ugt i64 %a, 4294967295
  %out24 = zext i1 %cond23 to i32
  call void @put32(i32 %out24)
  %cond25 = icmp eq i64 %a, 4294967295
  br i1 %cond25, label %taken26, label %next26
taken26:
  call void @put32(i32 26)
  br label %next26
next26:
  %cond27 = icmp eq i64 %a, 4294967295
  %out28 = zext i1 %cond27 to i32
  call void @put32(i32 %out28)
  %cond29 = icmp ne i64 %a, -1
  br i1 %cond29, label %taken30, label %next30
taken30:
  call void @put32(i32 30)
  br label %next30
next30:
  %cond31 = icmp ne i64 %a, -1
  %out32 = zext i1 %cond31 to i32
  call void @put32(i32 %out32)
  %cond33 = icmp sge i64 -2147483648, %a
  br i1 %cond33, label %taken34, label %next34
taken34:
  call void @put32(i32 34)
  br label %next34
next34:
  %cond35 = icmp sge i64 -2147483648, %a
  %out36 = zext i1 %cond35 to i32
  call void @put32(i32 %out36)
  %cond37 = icmp ule i64 %a, -1
  br i1 %cond37, label %taken38, label %next38
taken38:
  call void @put32(i32 38)
  br label %next38
next38:
  %cond39 = icmp ule i64 %a, -1
  %out40 = zext i1 %cond39 to i32
  call void @put32(i32 %out40)
  %cond41 = icmp sgt i64 %a, 9223372036854775807
  br i1 %cond41, label %taken42, label %next42
taken42:
  call void @put32(i32 42)
  br label %next42
next42:
  %cond43 = icmp sgt i64 %a, 9223372036854775807
  %out44 = zext i1 %cond43 to i32
  call void @put32(i32 %out44)
  %cond45 = icmp slt i64 -9223372036854775808, %a
  br i1 %cond45, label %taken46, label %next46
taken46:
  call void @put32(i32 46)
  br label %next46
next46:
  %cond47 = icmp slt i64 -9223372036854775808, %a
  %out48 = zext i1 %cond47 to i32
  call void @put32(i32 %out48)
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
@name.compare_eq = private constant [11 x i8] c"compare_eq\00"
@name.compare_ne = private constant [11 x i8] c"compare_ne\00"
@name.compare_ult = private constant [12 x i8] c"compare_ult\00"
@name.compare_ule = private constant [12 x i8] c"compare_ule\00"
@name.compare_ugt = private constant [12 x i8] c"compare_ugt\00"
@name.compare_uge = private constant [12 x i8] c"compare_uge\00"
@name.compare_slt = private constant [12 x i8] c"compare_slt\00"
@name.compare_sle = private constant [12 x i8] c"compare_sle\00"
@name.compare_sgt = private constant [12 x i8] c"compare_sgt\00"
@name.compare_sge = private constant [12 x i8] c"compare_sge\00"
@name.constants = private constant [10 x i8] c"constants\00"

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
  call void @check(ptr @name.compare_eq, ptr @compare_eq)
  call void @check(ptr @name.compare_ne, ptr @compare_ne)
  call void @check(ptr @name.compare_ult, ptr @compare_ult)
  call void @check(ptr @name.compare_ule, ptr @compare_ule)
  call void @check(ptr @name.compare_ugt, ptr @compare_ugt)
  call void @check(ptr @name.compare_uge, ptr @compare_uge)
  call void @check(ptr @name.compare_slt, ptr @compare_slt)
  call void @check(ptr @name.compare_sle, ptr @compare_sle)
  call void @check(ptr @name.compare_sgt, ptr @compare_sgt)
  call void @check(ptr @name.compare_sge, ptr @compare_sge)
  call void @check(ptr @name.constants, ptr @constants)
  ret i32 0
}
