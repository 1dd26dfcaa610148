; All sixteen fcmp predicates are right for NaN, infinities and signed zeros,
; whether the result feeds br, select, zext or sext.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      double_false a95e8e68
; CHECK-NEXT: double_oeq 96c906bc
; CHECK-NEXT: double_ogt 845e4a1e
; CHECK-NEXT: double_oge 9ba61e85
; CHECK-NEXT: double_olt 4b3acc7b
; CHECK-NEXT: double_ole 278eb0f3
; CHECK-NEXT: double_one b1196e5f
; CHECK-NEXT: double_ord bbeffe78
; CHECK-NEXT: double_ueq 71fda2d7
; CHECK-NEXT: double_ugt 152e62e2
; CHECK-NEXT: double_uge cfe41039
; CHECK-NEXT: double_ult d46af508
; CHECK-NEXT: double_ule 098c4d8e
; CHECK-NEXT: double_une 7ec7e742
; CHECK-NEXT: double_uno ee72f418
; CHECK-NEXT: double_true 3beb3f54
; CHECK-NEXT: float_all f56dc300
; CHECK-NEXT: same_operand 33de9c16

target triple = "i386-pc-linux-gnu"

define internal void @double_false(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp false double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp false double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp false double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp false double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_oeq(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp oeq double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp oeq double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp oeq double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp oeq double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_ogt(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp ogt double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp ogt double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp ogt double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp ogt double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_oge(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp oge double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp oge double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp oge double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp oge double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_olt(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp olt double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp olt double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp olt double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp olt double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_ole(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp ole double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp ole double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp ole double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp ole double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_one(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp one double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp one double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp one double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp one double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_ord(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp ord double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp ord double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp ord double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp ord double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_ueq(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp ueq double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp ueq double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp ueq double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp ueq double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_ugt(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp ugt double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp ugt double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp ugt double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp ugt double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_uge(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp uge double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp uge double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp uge double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp uge double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_ult(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp ult double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp ult double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp ult double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp ult double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_ule(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp ule double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp ule double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp ule double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp ule double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_une(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp une double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp une double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp une double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp une double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_uno(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp uno double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp uno double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp uno double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp uno double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @double_true(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp true double %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp true double %x, %y
  %out4 = select i1 %cond3, i32 0, i32 -77
  call void @put32(i32 %out4)
  %cond5 = fcmp true double %x, %y
  %out6 = zext i1 %cond5 to i32
  call void @put32(i32 %out6)
  %cond7 = fcmp true double %x, %y
  %out8 = sext i1 %cond7 to i64
  call void @put64(i64 %out8)
  ret void
}

define internal void @float_all(i64 %a, i64 %b) noinline {
entry:
  %x.wide = bitcast i64 %a to double
  %x = fptrunc double %x.wide to float
  %y.wide = bitcast i64 %b to double
  %y = fptrunc double %y.wide to float
  %cond1 = fcmp oeq float %x, %y
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp oeq float %x, %y
  %out4 = zext i1 %cond3 to i32
  call void @put32(i32 %out4)
  %cond5 = fcmp ogt float %x, %y
  br i1 %cond5, label %taken6, label %next6
taken6:
  call void @put32(i32 6)
  br label %next6
next6:
  %cond7 = fcmp ogt float %x, %y
  %out8 = zext i1 %cond7 to i32
  call void @put32(i32 %out8)
  %cond9 = fcmp oge float %x, %y
  br i1 %cond9, label %taken10, label %next10
taken10:
  call void @put32(i32 10)
  br label %next10
next10:
  %cond11 = fcmp oge float %x, %y
  %out12 = zext i1 %cond11 to i32
  call void @put32(i32 %out12)
  %cond13 = fcmp olt float %x, %y
  br i1 %cond13, label %taken14, label %next14
taken14:
  call void @put32(i32 14)
  br label %next14
next14:
  %cond15 = fcmp olt float %x, %y
  %out16 = zext i1 %cond15 to i32
  call void @put32(i32 %out16)
  %cond17 = fcmp ole float %x, %y
  br i1 %cond17, label %taken18, label %next18
taken18:
  call void @put32(i32 18)
  br label %next18
next18:
  %cond19 = fcmp ole float %x, %y
  %out20 = zext i1 %cond19 to i32
  call void @put32(i32 %out20)
  %cond21 = fcmp one float %x, %y
  br i1 %cond21, label %taken22, label %next22
taken22:
  call void @put32(i32 22)
  br label %next22
next22:
  %cond23 = fcmp one float %x, %y
  %out24 = zext i1 %cond23 to i32
  call void @put32(i32 %out24)
  %cond25 = fcmp ord float %x, %y
  br i1 %cond25, label %taken26, label %next26
taken26:
  call void @put32(i32 26)
  br label %next26
next26:
  %cond27 = fcmp ord float %x, %y
  %out28 = zext i1 %cond27 to i32
  call void @put32(i32 %out28)
  %cond29 = fcmp ueq float %x, %y
  br i1 %cond29, label %taken30, label %next30
taken30:
  call void @put32(i32 30)
  br label %next30
next30:
  %cond31 = fcmp ueq float %x, %y
  %out32 = zext i1 %cond31 to i32
  call void @put32(i32 %out32)
  %cond33 = fcmp ugt float %x, %y
  br i1 %cond33, label %taken34, label %next34
taken34:
  call void @put32(i32 34)
  br label %next34
next34:
  %cond35 = fcmp ugt float %x, %y
  %out36 = zext i1 %cond35 to i32
  call void @put32(i32 %out36)
  %cond37 = fcmp uge float %x, %y
  br i1 %cond37, label %taken38, label %next38
taken38:
  call void @put32(i32 38)
  br label %next38
next38:
  %cond39 = fcmp uge float %x, %y
  %out40 = zext i1 %cond39 to i32
  call void @put32(i32 %out40)
  %cond41 = fcmp ult float %x, %y
  br i1 %cond41, label %taken42, label %next42
taken42:
  call void @put32(i32 42)
  br label %next42
next42:
  %cond43 = fcmp ult float %x, %y
  %out44 = zext i1 %cond43 to i32
  call void @put32(i32 %out44)
  %cond45 = fcmp ule float %x, %y
  br i1 %cond45, label %taken46, label %next46
taken46:
  call void @put32(i32 46)
  br label %next46
next46:
  %cond47 = fcmp ule float %x, %y
  %out48 = zext i1 %cond47 to i32
  call void @put32(i32 %out48)
  %cond49 = fcmp une float %x, %y
  br i1 %cond49, label %taken50, label %next50
taken50:
  call void @put32(i32 50)
  br label %next50
next50:
  %cond51 = fcmp une float %x, %y
  %out52 = zext i1 %cond51 to i32
  call void @put32(i32 %out52)
  %cond53 = fcmp uno float %x, %y
  br i1 %cond53, label %taken54, label %next54
taken54:
  call void @put32(i32 54)
  br label %next54
next54:
  %cond55 = fcmp uno float %x, %y
  %out56 = zext i1 %cond55 to i32
  call void @put32(i32 %out56)
  ret void
}

define internal void @same_operand(i64 %a, i64 %b) noinline {
entry:
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %cond1 = fcmp oeq double %x, %x
  br i1 %cond1, label %taken2, label %next2
taken2:
  call void @put32(i32 2)
  br label %next2
next2:
  %cond3 = fcmp oeq double %x, %x
  %out4 = zext i1 %cond3 to i32
  call void @put32(i32 %out4)
  %cond5 = fcmp une double %x, %x
  br i1 %cond5, label %taken6, label %next6
taken6:
  call void @put32(i32 6)
  br label %next6
next6:
  %cond7 = fcmp une double %x, %x
  %out8 = zext i1 %cond7 to i32
  call void @put32(i32 %out8)
  %cond9 = fcmp ole double %x, %x
  br i1 %cond9, label %taken10, label %next10
taken10:
  call void @put32(i32 10)
  br label %next10
next10:
  %cond11 = fcmp ole double %x, %x
  %out12 = zext i1 %cond11 to i32
  call void @put32(i32 %out12)
  %cond13 = fcmp ult double %x, %x
  br i1 %cond13, label %taken14, label %next14
taken14:
  call void @put32(i32 14)
  br label %next14
next14:
  %cond15 = fcmp ult double %x, %x
  %out16 = zext i1 %cond15 to i32
  call void @put32(i32 %out16)
  ret void
}

; Driver: run each function on every pair of inputs and print a hash of what it put.

@inputs = internal global [12 x i64] [
  i64 0, i64 -9223372036854775808, i64 4607182418800017408, i64 -4616189618054758400,
  i64 4609434218613702656, i64 4607182418800021504, i64 1, i64 9094988921128908188,
  i64 9218868437227405312, i64 -4503599627370496, i64 9221120237041090560, i64 -2251799813685248
]
@hash = internal global i32 0
@format = private constant [9 x i8] c"%s %08x\0A\00"
@name.double_false = private constant [13 x i8] c"double_false\00"
@name.double_oeq = private constant [11 x i8] c"double_oeq\00"
@name.double_ogt = private constant [11 x i8] c"double_ogt\00"
@name.double_oge = private constant [11 x i8] c"double_oge\00"
@name.double_olt = private constant [11 x i8] c"double_olt\00"
@name.double_ole = private constant [11 x i8] c"double_ole\00"
@name.double_one = private constant [11 x i8] c"double_one\00"
@name.double_ord = private constant [11 x i8] c"double_ord\00"
@name.double_ueq = private constant [11 x i8] c"double_ueq\00"
@name.double_ugt = private constant [11 x i8] c"double_ugt\00"
@name.double_uge = private constant [11 x i8] c"double_uge\00"
@name.double_ult = private constant [11 x i8] c"double_ult\00"
@name.double_ule = private constant [11 x i8] c"double_ule\00"
@name.double_une = private constant [11 x i8] c"double_une\00"
@name.double_uno = private constant [11 x i8] c"double_uno\00"
@name.double_true = private constant [12 x i8] c"double_true\00"
@name.float_all = private constant [10 x i8] c"float_all\00"
@name.same_operand = private constant [13 x i8] c"same_operand\00"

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
  %i = udiv i32 %pair, 12
  %j = urem i32 %pair, 12
  %a.address = getelementptr i64, ptr @inputs, i32 %i
  %b.address = getelementptr i64, ptr @inputs, i32 %j
  %a = load volatile i64, ptr %a.address
  %b = load volatile i64, ptr %b.address
  call void %function(i64 %a, i64 %b)
  call void @put32(i32 %pair)
  %next = add i32 %pair, 1
  %more = icmp ult i32 %next, 144
  br i1 %more, label %loop, label %done
done:
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i32 %hash)
  ret void
}

define i32 @main() {
  call void @check(ptr @name.double_false, ptr @double_false)
  call void @check(ptr @name.double_oeq, ptr @double_oeq)
  call void @check(ptr @name.double_ogt, ptr @double_ogt)
  call void @check(ptr @name.double_oge, ptr @double_oge)
  call void @check(ptr @name.double_olt, ptr @double_olt)
  call void @check(ptr @name.double_ole, ptr @double_ole)
  call void @check(ptr @name.double_one, ptr @double_one)
  call void @check(ptr @name.double_ord, ptr @double_ord)
  call void @check(ptr @name.double_ueq, ptr @double_ueq)
  call void @check(ptr @name.double_ugt, ptr @double_ugt)
  call void @check(ptr @name.double_uge, ptr @double_uge)
  call void @check(ptr @name.double_ult, ptr @double_ult)
  call void @check(ptr @name.double_ule, ptr @double_ule)
  call void @check(ptr @name.double_une, ptr @double_une)
  call void @check(ptr @name.double_uno, ptr @double_uno)
  call void @check(ptr @name.double_true, ptr @double_true)
  call void @check(ptr @name.float_all, ptr @float_all)
  call void @check(ptr @name.same_operand, ptr @same_operand)
  ret i32 0
}
