; A float or double result arrives in st(0) and must be popped even if it is unused,
; or used on one path only; eight leaked results turn later ones into NaN.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      ignored 82aaaa6a
; CHECK-NEXT: ignored_indirect f505c59f
; CHECK-NEXT: ignored_library 734fc6f4
; CHECK-NEXT: dead_user f505c59f
; CHECK-NEXT: one_path b6394fbd
; CHECK-NEXT: ten_live 22b1d4ee

target triple = "i386-pc-linux-gnu"

declare double @ldexp(double, i32)
@indirect = internal global ptr @as_float

define internal float @as_float(i64 %v) noinline {
entry:
  call void @put64(i64 %v)
  %r = sitofp i64 %v to float
  ret float %r
}

define internal double @as_double(i64 %v) noinline {
entry:
  call void @put64(i64 %v)
  %r = sitofp i64 %v to double
  ret double %r
}

define internal void @ignored(i64 %a, i64 %b) noinline {
entry:
  call double @as_double(i64 %a)
  call float @as_float(i64 %a)
  %out1 = call double @as_double(i64 %b)
  %bits2 = bitcast double %out1 to i64
  call void @put64(i64 %bits2)
  ret void
}

define internal void @ignored_indirect(i64 %a, i64 %b) noinline {
entry:
  %f = load volatile ptr, ptr @indirect
  call float %f(i64 %a)
  %out1 = call double @as_double(i64 %b)
  %bits2 = bitcast double %out1 to i64
  call void @put64(i64 %bits2)
  ret void
}

define internal void @ignored_library(i64 %a, i64 %b) noinline {
entry:
  %x = sitofp i64 %a to double
  call double @ldexp(double %x, i32 3)
  %unused = frem double %x, 7.0
  %out1 = frem double %x, 3.0
  %bits2 = bitcast double %out1 to i64
  call void @put64(i64 %bits2)
  %out3 = call double @as_double(i64 %b)
  %bits4 = bitcast double %out3 to i64
  call void @put64(i64 %bits4)
  ret void
}

define internal void @dead_user(i64 %a, i64 %b) noinline {
entry:
  %r = call double @as_double(i64 %a)
  %unused = fadd double %r, 1.0
  %out1 = call double @as_double(i64 %b)
  %bits2 = bitcast double %out1 to i64
  call void @put64(i64 %bits2)
  ret void
}

define internal void @one_path(i64 %a, i64 %b) noinline {
entry:
  %r = call double @as_double(i64 %a)
  %c = icmp eq i64 %a, %b
  br i1 %c, label %used, label %join
used:
  %bits1 = bitcast double %r to i64
  call void @put64(i64 %bits1)
  br label %join
join:
  %out2 = call double @as_double(i64 %b)
  %bits3 = bitcast double %out2 to i64
  call void @put64(i64 %bits3)
  ret void
}

define internal void @ten_live(i64 %a, i64 %b) noinline {
entry:
  %n0 = add i64 %a, 0
  %r0 = call double @as_double(i64 %n0)
  %n1 = add i64 %a, 1
  %r1 = call double @as_double(i64 %n1)
  %n2 = add i64 %a, 2
  %r2 = call double @as_double(i64 %n2)
  %n3 = add i64 %a, 3
  %r3 = call double @as_double(i64 %n3)
  %n4 = add i64 %a, 4
  %r4 = call double @as_double(i64 %n4)
  %n5 = add i64 %a, 5
  %r5 = call double @as_double(i64 %n5)
  %n6 = add i64 %a, 6
  %r6 = call double @as_double(i64 %n6)
  %n7 = add i64 %a, 7
  %r7 = call double @as_double(i64 %n7)
  %n8 = add i64 %a, 8
  %r8 = call double @as_double(i64 %n8)
  %n9 = add i64 %a, 9
  %r9 = call double @as_double(i64 %n9)
  %bits1 = bitcast double %r0 to i64
  call void @put64(i64 %bits1)
  %bits2 = bitcast double %r1 to i64
  call void @put64(i64 %bits2)
  %bits3 = bitcast double %r2 to i64
  call void @put64(i64 %bits3)
  %bits4 = bitcast double %r3 to i64
  call void @put64(i64 %bits4)
  %bits5 = bitcast double %r4 to i64
  call void @put64(i64 %bits5)
  %bits6 = bitcast double %r5 to i64
  call void @put64(i64 %bits6)
  %bits7 = bitcast double %r6 to i64
  call void @put64(i64 %bits7)
  %bits8 = bitcast double %r7 to i64
  call void @put64(i64 %bits8)
  %bits9 = bitcast double %r8 to i64
  call void @put64(i64 %bits9)
  %bits10 = bitcast double %r9 to i64
  call void @put64(i64 %bits10)
  ret void
}

; Driver: run each function on every pair of inputs and print a hash of what it put.

@inputs = internal global [6 x i64] [
  i64 0, i64 1, i64 -3, i64 1000,
  i64 1099511627777, i64 -4503599627370496
]
@hash = internal global i32 0
@format = private constant [9 x i8] c"%s %08x\0A\00"
@name.ignored = private constant [8 x i8] c"ignored\00"
@name.ignored_indirect = private constant [17 x i8] c"ignored_indirect\00"
@name.ignored_library = private constant [16 x i8] c"ignored_library\00"
@name.dead_user = private constant [10 x i8] c"dead_user\00"
@name.one_path = private constant [9 x i8] c"one_path\00"
@name.ten_live = private constant [9 x i8] c"ten_live\00"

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
  %i = udiv i32 %pair, 6
  %j = urem i32 %pair, 6
  %a.address = getelementptr i64, ptr @inputs, i32 %i
  %b.address = getelementptr i64, ptr @inputs, i32 %j
  %a = load volatile i64, ptr %a.address
  %b = load volatile i64, ptr %b.address
  call void %function(i64 %a, i64 %b)
  call void @put32(i32 %pair)
  %next = add i32 %pair, 1
  %more = icmp ult i32 %next, 36
  br i1 %more, label %loop, label %done
done:
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i32 %hash)
  ret void
}

define i32 @main() {
  call void @check(ptr @name.ignored, ptr @ignored)
  call void @check(ptr @name.ignored_indirect, ptr @ignored_indirect)
  call void @check(ptr @name.ignored_library, ptr @ignored_library)
  call void @check(ptr @name.dead_user, ptr @dead_user)
  call void @check(ptr @name.one_path, ptr @one_path)
  call void @check(ptr @name.ten_live, ptr @ten_live)
  ret i32 0
}
