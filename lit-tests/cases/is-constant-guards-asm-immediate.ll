; The branch on llvm.is.constant goes at every level: its dead arm holds assembly that takes only a constant.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 24

target triple = "i686-unknown-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define i32 @main(i32 %argc) {
entry:
  %n = add i32 %argc, 2
  %known = call i1 @llvm.is.constant.i32(i32 %n)
  br i1 %known, label %fixed, label %variable
fixed:
  %a = call i32 asm "shll $2, $0", "=r,0,I"(i32 3, i32 %n)
  br label %done
variable:
  %b = shl i32 3, %n
  br label %done
done:
  %r = phi i32 [ %a, %fixed ], [ %b, %variable ]
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
