; What -O2 folds besides the sixteen cells: logic on conditions, overflow bits and masks.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s --implicit-check-not='set{{[a-z]+}} %'
; RUN: icefold -O2 --disable=fold-logic %s -o - | FileCheck %s --check-prefix=OFF

; OFF-LABEL: negated:
; OFF: set

; CHECK-LABEL: negated:
; CHECK: cmpl
; CHECK-NEXT: j
define i32 @negated(i32 %a, i32 %b) {
  %c = icmp ult i32 %a, %b
  %not = xor i1 %c, true
  br i1 %not, label %yes, label %no
yes:
  ret i32 3
no:
  ret i32 9
}

; CHECK-LABEL: both:
; CHECK: cmpl $5
; CHECK-NEXT: j
; CHECK: cmpl $8
; CHECK-NEXT: j
define i32 @both(i32 %a, i32 %b) {
  %c = icmp ult i32 %a, 5
  %d = icmp ugt i32 %b, 8
  %and = select i1 %c, i1 %d, i1 false
  br i1 %and, label %yes, label %no
yes:
  ret i32 3
no:
  ret i32 9
}

; CHECK-LABEL: either:
; CHECK-COUNT-2: cmov
define i32 @either(i32 %a, i32 %b, i32 %x, i32 %y) {
  %c = icmp ult i32 %a, 5
  %d = icmp ugt i32 %b, 8
  %or = or i1 %c, %d
  %r = select i1 %or, i32 %x, i32 %y
  ret i32 %r
}

; One addition gives both the sum and the flag.
; CHECK-LABEL: checked:
; CHECK: addl
; CHECK-NEXT: j{{n?o}}
; CHECK-NOT: addl
define i32 @checked(i32 %a, i32 %b) {
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %sum = extractvalue { i32, i1 } %pair, 0
  %over = extractvalue { i32, i1 } %pair, 1
  br i1 %over, label %fail, label %done
done:
  ret i32 %sum
fail:
  ret i32 0
}

; CHECK-LABEL: mask:
; CHECK: testb $4, 1(%e{{..}})
; CHECK-NEXT: j
define i32 @mask(ptr %p) {
  %bits = load i32, ptr %p
  %masked = and i32 %bits, 1024
  %c = icmp eq i32 %masked, 0
  br i1 %c, label %yes, label %no
yes:
  ret i32 3
no:
  ret i32 9
}

declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
