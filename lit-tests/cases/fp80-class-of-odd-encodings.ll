; An x86_fp80 whose integer bit disagrees with its exponent is a NaN, but not a signalling one (is.fpclass masks 1 and 3).

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

target triple = "i386-pc-linux-gnu"

@format = private constant [7 x i8] c"%d %d\0A\00"
@odd = global [4 x i80] [i80 u0x7FFF3FFFFFFFFFFFFFFF, i80 u0x7FFF4000000000000001, i80 u0x7FFF0000000000000000, i80 u0x7FFF8000000000000001]

declare i32 @printf(ptr, ...)
declare i1 @llvm.is.fpclass.f80(x86_fp80, i32)

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr [4 x i80], ptr @odd, i32 0, i32 %i
  %x = load x86_fp80, ptr %place, align 4
  %signalling = call i1 @llvm.is.fpclass.f80(x86_fp80 %x, i32 1)
  %nan = call i1 @llvm.is.fpclass.f80(x86_fp80 %x, i32 3)
  %a = zext i1 %signalling to i32
  %b = zext i1 %nan to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

; CHECK: 0 1
; CHECK-NEXT: 0 1
; CHECK-NEXT: 0 1
; CHECK-NEXT: 1 1
