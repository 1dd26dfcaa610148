; The phis of a block read their inputs all at once, also when they form cycles
; longer than the register file, share a source or exchange the halves of an i64.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      swap_i64 216b9416
; CHECK-NEXT: rotate_i64 74d794a7
; CHECK-NEXT: cycles_with_tails daeeacc5
; CHECK-NEXT: mixed_classes 16903920
; CHECK-NEXT: exchange_halves 7f4566c6

target triple = "i386-pc-linux-gnu"

define internal void @swap_i64(i64 %a, i64 %b) noinline {
entry:
  %y = trunc i64 %b to i32
  %trips = urem i32 %y, 11
  %p0.init = add i64 %a, 134173391265
  %p1.init = add i64 %b, 268346782530
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p0 = phi i64 [ %p0.init, %entry ], [ %p1, %loop ]
  %p1 = phi i64 [ %p1.init, %entry ], [ %p0, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %trips
  br i1 %more, label %loop, label %exit
exit:
  call void @put64(i64 %p0)
  call void @put64(i64 %p1)
  ret void
}

define internal void @rotate_i64(i64 %a, i64 %b) noinline {
entry:
  %y = trunc i64 %b to i32
  %trips = urem i32 %y, 11
  %p0.init = add i64 %a, 134173391265
  %p1.init = add i64 %b, 268346782530
  %p2.init = add i64 %a, 402520173795
  %p3.init = add i64 %b, 536693565060
  %p4.init = add i64 %a, 670866956325
  %p5.init = add i64 %b, 805040347590
  %p6.init = add i64 %a, 939213738855
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p0 = phi i64 [ %p0.init, %entry ], [ %p1, %loop ]
  %p1 = phi i64 [ %p1.init, %entry ], [ %p2, %loop ]
  %p2 = phi i64 [ %p2.init, %entry ], [ %p3, %loop ]
  %p3 = phi i64 [ %p3.init, %entry ], [ %p4, %loop ]
  %p4 = phi i64 [ %p4.init, %entry ], [ %p5, %loop ]
  %p5 = phi i64 [ %p5.init, %entry ], [ %p6, %loop ]
  %p6 = phi i64 [ %p6.init, %entry ], [ %p0, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %trips
  br i1 %more, label %loop, label %exit
exit:
  call void @put64(i64 %p0)
  call void @put64(i64 %p1)
  call void @put64(i64 %p2)
  call void @put64(i64 %p3)
  call void @put64(i64 %p4)
  call void @put64(i64 %p5)
  call void @put64(i64 %p6)
  ret void
}

define internal void @cycles_with_tails(i64 %a, i64 %b) noinline {
entry:
  %y = trunc i64 %b to i32
  %trips = urem i32 %y, 11
  %p0.init = add i64 %a, 134173391265
  %p1.init = add i64 %b, 268346782530
  %p2.init = add i64 %a, 402520173795
  %p3.init = add i64 %b, 536693565060
  %p4.init = add i64 %a, 670866956325
  %p5.init = add i64 %b, 805040347590
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p0 = phi i64 [ %p0.init, %entry ], [ %p1, %loop ]
  %p1 = phi i64 [ %p1.init, %entry ], [ %p2, %loop ]
  %p2 = phi i64 [ %p2.init, %entry ], [ %p0, %loop ]
  %p3 = phi i64 [ %p3.init, %entry ], [ %p0, %loop ]
  %p4 = phi i64 [ %p4.init, %entry ], [ %p3, %loop ]
  %p5 = phi i64 [ %p5.init, %entry ], [ %p5, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %trips
  br i1 %more, label %loop, label %exit
exit:
  call void @put64(i64 %p0)
  call void @put64(i64 %p1)
  call void @put64(i64 %p2)
  call void @put64(i64 %p3)
  call void @put64(i64 %p4)
  call void @put64(i64 %p5)
  ret void
}

define internal void @mixed_classes(i64 %a, i64 %b) noinline {
entry:
  %y = trunc i64 %b to i32
  %trips = urem i32 %y, 11
  %p0.init.wide = add i64 %a, 134173391265
  %p0.init = sitofp i64 %p0.init.wide to double
  %p1.init.wide = add i64 %b, 268346782530
  %p1.init = sitofp i64 %p1.init.wide to double
  %p2.init.wide = add i64 %a, 402520173795
  %p2.init = sitofp i64 %p2.init.wide to double
  %p3.init.wide = add i64 %b, 536693565060
  %p3.init = sitofp i64 %p3.init.wide to double
  %p4.init.wide = add i64 %a, 670866956325
  %p4.init = sitofp i64 %p4.init.wide to double
  %p5.init.wide = add i64 %b, 805040347590
  %p5.init = sitofp i64 %p5.init.wide to double
  %p6.init.wide = add i64 %a, 939213738855
  %p6.init = sitofp i64 %p6.init.wide to double
  %p7.init.wide = add i64 %b, 1073387130120
  %p7.init = sitofp i64 %p7.init.wide to double
  %p8.init.wide = add i64 %a, 1207560521385
  %p8.init = sitofp i64 %p8.init.wide to double
  %p9.init.wide = add i64 %b, 1341733912650
  %p9.init = sitofp i64 %p9.init.wide to double
  %q0.init.wide = add i64 %a, 134173391265
  %q0.init = trunc i64 %q0.init.wide to i32
  %q1.init.wide = add i64 %b, 268346782530
  %q1.init = trunc i64 %q1.init.wide to i32
  %q2.init.wide = add i64 %a, 402520173795
  %q2.init = trunc i64 %q2.init.wide to i32
  %q3.init.wide = add i64 %b, 536693565060
  %q3.init = trunc i64 %q3.init.wide to i32
  %q4.init.wide = add i64 %a, 670866956325
  %q4.init = trunc i64 %q4.init.wide to i32
  %r0.init.wide = add i64 %a, 134173391265
  %r0.init = trunc i64 %r0.init.wide to i8
  %r1.init.wide = add i64 %b, 268346782530
  %r1.init = trunc i64 %r1.init.wide to i8
  %r2.init.wide = add i64 %a, 402520173795
  %r2.init = trunc i64 %r2.init.wide to i8
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p0 = phi double [ %p0.init, %entry ], [ %p1, %loop ]
  %p1 = phi double [ %p1.init, %entry ], [ %p2, %loop ]
  %p2 = phi double [ %p2.init, %entry ], [ %p3, %loop ]
  %p3 = phi double [ %p3.init, %entry ], [ %p4, %loop ]
  %p4 = phi double [ %p4.init, %entry ], [ %p5, %loop ]
  %p5 = phi double [ %p5.init, %entry ], [ %p6, %loop ]
  %p6 = phi double [ %p6.init, %entry ], [ %p7, %loop ]
  %p7 = phi double [ %p7.init, %entry ], [ %p8, %loop ]
  %p8 = phi double [ %p8.init, %entry ], [ %p9, %loop ]
  %p9 = phi double [ %p9.init, %entry ], [ %p0, %loop ]
  %q0 = phi i32 [ %q0.init, %entry ], [ %q1, %loop ]
  %q1 = phi i32 [ %q1.init, %entry ], [ %q2, %loop ]
  %q2 = phi i32 [ %q2.init, %entry ], [ %q3, %loop ]
  %q3 = phi i32 [ %q3.init, %entry ], [ %q4, %loop ]
  %q4 = phi i32 [ %q4.init, %entry ], [ %q0, %loop ]
  %r0 = phi i8 [ %r0.init, %entry ], [ %r1, %loop ]
  %r1 = phi i8 [ %r1.init, %entry ], [ %r2, %loop ]
  %r2 = phi i8 [ %r2.init, %entry ], [ %r0, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %trips
  br i1 %more, label %loop, label %exit
exit:
  %bits1 = bitcast double %p0 to i64
  call void @put64(i64 %bits1)
  %bits2 = bitcast double %p1 to i64
  call void @put64(i64 %bits2)
  %bits3 = bitcast double %p2 to i64
  call void @put64(i64 %bits3)
  %bits4 = bitcast double %p3 to i64
  call void @put64(i64 %bits4)
  %bits5 = bitcast double %p4 to i64
  call void @put64(i64 %bits5)
  %bits6 = bitcast double %p5 to i64
  call void @put64(i64 %bits6)
  %bits7 = bitcast double %p6 to i64
  call void @put64(i64 %bits7)
  %bits8 = bitcast double %p7 to i64
  call void @put64(i64 %bits8)
  %bits9 = bitcast double %p8 to i64
  call void @put64(i64 %bits9)
  %bits10 = bitcast double %p9 to i64
  call void @put64(i64 %bits10)
  call void @put32(i32 %q0)
  call void @put32(i32 %q1)
  call void @put32(i32 %q2)
  call void @put32(i32 %q3)
  call void @put32(i32 %q4)
  %ext11 = zext i8 %r0 to i32
  call void @put32(i32 %ext11)
  %ext12 = zext i8 %r1 to i32
  call void @put32(i32 %ext12)
  %ext13 = zext i8 %r2 to i32
  call void @put32(i32 %ext13)
  ret void
}

define internal void @exchange_halves(i64 %a, i64 %b) noinline {
entry:
  %y = trunc i64 %b to i32
  %trips = urem i32 %y, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = phi i64 [ %a, %entry ], [ %mixed, %loop ]
  %q = phi i64 [ %b, %entry ], [ %p, %loop ]
  %high = shl i64 %q, 32
  %low = lshr i64 %q, 32
  %mixed = or i64 %high, %low
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %trips
  br i1 %more, label %loop, label %exit
exit:
  call void @put64(i64 %p)
  call void @put64(i64 %q)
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
@name.swap_i64 = private constant [9 x i8] c"swap_i64\00"
@name.rotate_i64 = private constant [11 x i8] c"rotate_i64\00"
@name.cycles_with_tails = private constant [18 x i8] c"cycles_with_tails\00"
@name.mixed_classes = private constant [14 x i8] c"mixed_classes\00"
@name.exchange_halves = private constant [16 x i8] c"exchange_halves\00"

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
  call void @check(ptr @name.swap_i64, ptr @swap_i64)
  call void @check(ptr @name.rotate_i64, ptr @rotate_i64)
  call void @check(ptr @name.cycles_with_tails, ptr @cycles_with_tails)
  call void @check(ptr @name.mixed_classes, ptr @mixed_classes)
  call void @check(ptr @name.exchange_halves, ptr @exchange_halves)
  ret i32 0
}
