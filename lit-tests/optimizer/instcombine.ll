; The algebraic rules, and the simplification of addresses.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=instcombine --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @rotation(
; OFF-NOT: fshl
; OFF: ret

; CHECK-LABEL: @rotation(
; CHECK: @llvm.fshl(i32 %x, i32 %x, i32 5)
define i32 @rotation(i32 %x) {
  %low = lshr i32 %x, 27
  %high = shl i32 %x, 5
  %r = or i32 %low, %high
  ret i32 %r
}

; CHECK-LABEL: @known_bits(
; CHECK: and i32 {{.*}}, 7
define i32 @known_bits(i8 %byte) {
  %x = zext i8 %byte to i32
  %r = srem i32 %x, 8
  ret i32 %r
}

; CHECK-LABEL: @may_be_negative(
; CHECK: srem i32 %x, 8
define i32 @may_be_negative(i32 %x) {
  %r = srem i32 %x, 8
  ret i32 %r
}

; CHECK-LABEL: @length(
; CHECK-NOT: ptrtoint
; CHECK: ret i32 %n
define i32 @length(ptr %start, i32 %n) {
  %end = getelementptr i8, ptr %start, i32 %n
  %a = ptrtoint ptr %end to i32
  %b = ptrtoint ptr %start to i32
  %r = sub i32 %a, %b
  ret i32 %r
}
