; What each i64 operation becomes, and that a known or unused half costs nothing.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s --implicit-check-not=call
; RUN: icefold -O0 --verify-each %s -o - | FileCheck %s --implicit-check-not=call

; CHECK-LABEL: sum:
; CHECK: addl
; CHECK: adcl
define i64 @sum(i64 %a, i64 %b) {
  %r = add i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: low_half_only:
; CHECK-NOT: adc
define i32 @low_half_only(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  %r = trunc i64 %sum to i32
  ret i32 %r
}

; CHECK-LABEL: no_carry_from_zero:
; CHECK-NOT: adc
define i64 @no_carry_from_zero(i64 %a) {
  %r = add i64 %a, 4294967296
  ret i64 %r
}

; CHECK-LABEL: pack:
; CHECK-NOT: {{or|sh}}
; CHECK: ret
define i64 @pack(i32 %low, i32 %high) {
  %l = zext i32 %low to i64
  %h = zext i32 %high to i64
  %raised = shl i64 %h, 32
  %r = or i64 %raised, %l
  ret i64 %r
}

; CHECK-LABEL: unsigned_product:
; CHECK: {{[^i]}}mull
; CHECK-NOT: mul
define i64 @unsigned_product(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}

; CHECK-LABEL: signed_product:
; CHECK-NOT: sar
; CHECK: imull
; CHECK-NOT: mul
define i64 @signed_product(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}

; CHECK-LABEL: equal:
; CHECK: xorl
; CHECK: xorl
; CHECK: {{[^x]}}orl
; CHECK: sete
define i1 @equal(i64 %a, i64 %b) {
  %r = icmp eq i64 %a, %b
  ret i1 %r
}

; CHECK-LABEL: minimum:
; CHECK: cmpl
; CHECK: sbbl
; CHECK-NOT: {{cmp|set|test}}
; CHECK: cmov
; CHECK-NOT: {{cmp|set|test}}
; CHECK: cmov
define i64 @minimum(i64 %a, i64 %b) {
  %less = icmp slt i64 %a, %b
  %r = select i1 %less, i64 %a, i64 %b
  ret i64 %r
}

; CHECK-LABEL: is_negative:
; CHECK-NOT: sbb
define i1 @is_negative(i64 %a) {
  %r = icmp slt i64 %a, 0
  ret i1 %r
}

; CHECK-LABEL: compare_extended:
; CHECK-NOT: {{sar|sbb}}
define i1 @compare_extended(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %r = icmp slt i64 %x, %y
  ret i1 %r
}

; CHECK-LABEL: shift_by_variable:
; CHECK: shldl %cl
; CHECK: $32
; CHECK: cmov
; CHECK: cmov
define i64 @shift_by_variable(i64 %a, i64 %count) {
  %r = shl i64 %a, %count
  ret i64 %r
}

; CHECK-LABEL: shift_by_less_than_32:
; CHECK-NOT: cmov
define i64 @shift_by_less_than_32(i64 %a, i64 %count) {
  %small = and i64 %count, 31
  %r = lshr i64 %a, %small
  ret i64 %r
}

; CHECK-LABEL: rotate:
; CHECK: shldl $13
; CHECK: shldl $13
; CHECK-NOT: or
; CHECK: ret
define i64 @rotate(i64 %a) {
  %r = call i64 @llvm.fshl.i64(i64 %a, i64 %a, i64 45)
  ret i64 %r
}

; CHECK-LABEL: divide_by_word:
; CHECK: divl
define i64 @divide_by_word(i64 %a, i32 %b) {
  %divisor = zext i32 %b to i64
  %r = udiv i64 %a, %divisor
  ret i64 %r
}

; CHECK-LABEL: divide_i128:
; CHECK: divl
define i128 @divide_i128(i128 %a, i128 %b) {
  %r = sdiv i128 %a, %b
  ret i128 %r
}
