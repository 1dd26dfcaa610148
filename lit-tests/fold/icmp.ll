; Each consumer takes a 32-bit `icmp` whole, at both levels, past an instruction that changes the flags
; and memory.
; RUN: icefold -O0 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O0 --print-after=fold -filetype=null %s 2>&1 | FileCheck %s --check-prefix=DEAD
; RUN: icefold -O2 --no-fold --print-after=fold -filetype=null %s 2>&1 | FileCheck %s --check-prefix=ALIVE

; DEAD-COUNT-4: dead
; ALIVE-NOT: dead

@counter = global i32 0

; CHECK-LABEL: into_br:
; CHECK-NOT: set{{[a-z]+}} %
; CHECK: addl $7, counter
; CHECK-NOT: set{{[a-z]+}} %
; CHECK: cmpl
; CHECK-NEXT: j{{(l|ge|g|le)}}
define i32 @into_br(i32 %a, i32 %b) {
  %c = icmp slt i32 %a, %b
  %old = load i32, ptr @counter
  %new = add i32 %old, 7
  store i32 %new, ptr @counter
  br i1 %c, label %yes, label %no
yes:
  ret i32 3
no:
  ret i32 9
}

; CHECK-LABEL: into_select:
; CHECK-NOT: set{{[a-z]+}} %
; CHECK: addl $7, counter
; CHECK-NOT: set{{[a-z]+}} %
; CHECK: cmpl
; CHECK-NEXT: cmov{{(l|ge|g|le)}}
define i32 @into_select(i32 %a, i32 %b, i32 %x, i32 %y) {
  %c = icmp slt i32 %a, %b
  %old = load i32, ptr @counter
  %new = add i32 %old, 7
  store i32 %new, ptr @counter
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

; CHECK-LABEL: into_sext:
; CHECK-NOT: set{{[a-z]+}} %
; CHECK: addl $7, counter
; CHECK: cmpl
; CHECK-NEXT: set{{(l|ge|g|le)}}
; CHECK-NEXT: movzbl
; CHECK-NEXT: negl
define i32 @into_sext(i32 %a, i32 %b) {
  %c = icmp slt i32 %a, %b
  %old = load i32, ptr @counter
  %new = add i32 %old, 7
  store i32 %new, ptr @counter
  %r = sext i1 %c to i32
  ret i32 %r
}

; CHECK-LABEL: into_zext:
; CHECK-NOT: set{{[a-z]+}} %
; CHECK: addl $7, counter
; CHECK: cmpl
; CHECK-NEXT: set{{(l|ge|g|le)}}
; CHECK-NEXT: movzbl
; CHECK-NOT: negl
; CHECK: ret
define i32 @into_zext(i32 %a, i32 %b) {
  %c = icmp slt i32 %a, %b
  %old = load i32, ptr @counter
  %new = add i32 %old, 7
  store i32 %new, ptr @counter
  %r = zext i1 %c to i32
  ret i32 %r
}
